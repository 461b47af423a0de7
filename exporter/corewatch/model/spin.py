"""What sampling saw the busy threads do."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from corewatch.model.waste import Asking


class ThreadCode(NamedTuple):
    """Where most of a thread's recent samples fell. File and function are its owner's text."""

    library: str  # a file's base name; empty for generated or unknown code
    runtime: str  # the runtime that this file belongs to, if any
    helper: bool  # nearly all samples were in code that serves the workers, such as a collector
    function: str = ""  # only on request, and only where the file has a symbol for it
    work: str = ""  # whose code it runs when it does not wait


class Innermost(NamedTuple):
    """Whose own instructions ran. File and function are its owner's text."""

    library: str  # a file's base name, GENERATED, or empty where it is not known
    function: str = ""
    in_kernel: bool = False  # on behalf of that function


class SampledTime(Protocol):
    def seconds(self) -> Mapping[Innermost, float]:
        """Of CPU time. It is worked out only for those who ask."""


FALSE_SHARING, ATOMIC, VARIABLE = "false_sharing", "atomic", "variable"


class Fight(NamedTuple):
    """Time in which threads run, but wait for memory that others of them keep writing to."""

    kind: str  # one of those, or a kind of lock in a library
    name: str  # of a variable and a line: its owner's text, and only on request
    share: float  # of the process's run time


# What one sweep's look at running code found: the share of it that bore each mark.
Look = Mapping[str, float]


@dataclass(frozen=True, slots=True)
class ProcessSpin:
    # Share of its run time that each busy thread spent waiting, by thread id. A thread with no
    # estimate is left out, so this is empty where only the mapped libraries could be read.
    spin_ratios: Mapping[int, float] = field(default_factory=dict)
    runtime: str = ""  # the runtime that owns the busy threads
    code: Mapping[int, ThreadCode] = field(default_factory=dict)  # for the same threads
    mapped_runtimes: frozenset[str] = frozenset()  # and their builds
    # Those in waiting code and all of them, by thread id, however few.
    samples: Mapping[int, tuple[float, int]] = field(default_factory=dict)
    unread: bool = False  # a busy thread runs in files that could not be read
    # Share of its run time that each busy thread spent in a garbage collector, where it has any.
    collecting_ratios: Mapping[int, float] = field(default_factory=dict)
    # The share of the main thread's recent work that was in code which no other thread has run.
    main_apart: float = field(default=0.0, kw_only=True)
    # Whether a thread that works alone is in a file built with OpenMP. None where that is unknown.
    in_openmp_code: bool | None = field(default=None, kw_only=True)
    # Since the last sweep: the threads seen in the program's own code, and each one's samples.
    in_program: frozenset[int] = frozenset()
    fresh_samples: Mapping[int, int] = field(default_factory=dict)
    batches: Mapping[int, SampledTime] = field(default_factory=dict)  # those samples
    asking: Mapping[int, Asking] = field(default_factory=dict)  # the threads that do little else
    # The recent looks at each busy thread's Python frames, oldest first.
    python_looks: Mapping[int, Sequence[Look]] = field(default_factory=dict)
    native_looks: Sequence[Look] = ()  # at its sampled instructions
    fights: Sequence[Fight] | None = None  # None until it has been looked at
    # The variables for threads that are named in the file in which a lone thread works.
    read_variables: frozenset[str] = field(default=frozenset(), kw_only=True)


class Counted(NamedTuple):
    """By the processor's own counters, for a moment of one thread."""

    pid: int
    instructions: int
    cycles: int


@dataclass(frozen=True, slots=True)
class SpinReading:
    """Processes of which nothing could be learned are left out."""

    processes: Mapping[int, ProcessSpin] = field(default_factory=dict)
    counts: Sequence[Counted] = ()
    # Processes of which the next sweep will tell more, so that they must not be spared yet.
    undecided: frozenset[int] = frozenset()
    unread: frozenset[int] = frozenset()  # those last sampled in files that cannot be read
