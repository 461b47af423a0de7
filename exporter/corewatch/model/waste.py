"""Work that achieves nothing."""

from typing import Literal, NamedTuple

# What a thread's samples show it to ask about. A read is a question only if it brings nothing.
# The last is asked by a loop that counts as spinning.
Question = Literal["events", "files", "clock", "reads", "memory", "flag"]
# The marks of Python code in a loop that only asks. The last two may be bringing something.
POLL_MARKS = POLLS, POLLS_OR_READS, POLLS_OR_TAKES = "polls", "polls_or_reads", "polls_or_takes"


class Asking(NamedTuple):
    about: Question
    share: float | None = None  # of a thread's time, where its runtime gives it other tasks too


class LoneRanks(NamedTuple):
    """Copies of one program whose MPI library did not find the launcher that started them."""

    library: str  # the name of its runtime
    by_srun: bool
    own_launcher: str  # the path of that library's, if it was found
    repeating: frozenset[int]  # the processes of every rank but the first
