"""The alerts and the words that the blind sets expect of a report."""

import re
from functools import partial

from testbed.scoreboard.blind.trial import sick

fights, slow = partial(sick, "SyncStall"), partial(sick, "SlowCode")
wasted, serial = partial(sick, "WastedWork"), partial(sick, "SerialBottleneck")
held = partial(sick, "SerialBottleneck IdleAllocation")

CONTENDED = "cache.line|same memory|fight|conten[dt]"
SHARING, ATOMIC = f"false.sharing|{CONTENDED}", f"atomic|counter|{CONTENDED}"
LOCK = rf"\block|mutex|{ATOMIC}"
UNOPTIMISED, FLAG = "optimi[sz]|debug|-O0", "-O[123]|-Ofast"
FAST_BLAS = r"OpenBLAS|\bMKL\b|\bBLIS\b"
STAND_IN = r"pure.Python|in Python|Python (version|code)|fall.?back|stand-in|native|compiled"
LONE = r"(other|different|wrong) MPI|same work|rank 0|alone|MPICH|Open ?MPI"
LAUNCHER, POLLS = "mpirun|mpiexec", r"poll|sleep|spin|busy.wait"


def place(file, *names):
    """A line of that file, or one of these variables or library calls."""
    file = re.escape(file)
    return "|".join([rf"{file}\W+(line )?\d+", rf"line \d+ (of|in) \S*{file}", *names])
