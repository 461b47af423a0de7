"""How a busy workload was set up, as far as advice depends on it."""

from collections.abc import Mapping
from typing import NamedTuple


class ThreadSetting(NamedTuple):
    """It holds a program to one thread, or asks for far more than the program keeps busy."""

    name: str  # of a variable or an option
    number: int
    program: str = ""  # that was told so: its owner's text
    set_by: str = ""  # or, of an option, the variable that holds it
    sure: bool = True  # or else the option may mean something else in this program


class Setup(NamedTuple):
    """All its text is from corewatch's own tables, but for a program's name."""

    workload: str
    variant: str  # of its runtime
    pinned_by: str
    array_task: bool
    callers: int  # threads of one process that call a library's pool
    settings: Mapping[str, int]
    threads: ThreadSetting | None = None
