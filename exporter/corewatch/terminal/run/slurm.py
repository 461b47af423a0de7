"""What a run inside a Slurm job needs: the time that is left, and the request for next time."""

import math
import os
import re
import time
from collections.abc import Sequence

from corewatch.checks import sizing
from corewatch.terminal.run.history import Slice

# Fewer cores than a run's peak are suggested only if it would take at most this much longer.
_SLOWDOWN = 1.05
_STEP_CPUS = 0.25


def seconds_left() -> float:
    """Slurm states the time limit from 23.02. Its controller is never asked."""
    end = os.environ.get("SLURM_JOB_END_TIME", "")
    return int(end) - time.time() if end.isdecimal() else math.inf


def ranks_on_node() -> int:
    """The most that any node of the job has: SLURM_TASKS_PER_NODE reads like `4(x2),3`."""
    counts = re.findall(r"(?:^|,)(\d+)", os.environ.get("SLURM_TASKS_PER_NODE", ""))
    return max([1, *map(int, counts)])


def wanted_cpus(slices: Sequence[Slice]) -> float:
    """More than the mean demand where a parallel phase needs it."""
    demands = [((s.used_cpus or 0.0) + (s.queued_cpus or 0.0), s.seconds) for s in slices]
    whole = sum(seconds for _, seconds in demands)
    cpus = max(sum(demand * seconds for demand, seconds in demands) / whole, _STEP_CPUS)
    while sum(seconds * max(1, demand / cpus) for demand, seconds in demands) > _SLOWDOWN * whole:
        cpus += _STEP_CPUS
    return cpus


def request_lines(
    wanted: float, allocated: float, cpus_per_task: int | None, ranks: int, peak_bytes: int | None
) -> list[str]:
    """A launcher's ranks stay as many as they were, or the program would not be the same."""
    if ranks == 1:
        return sizing.sbatch_lines(wanted, allocated, cpus_per_task, peak_bytes)
    _, *each = sizing.sbatch_lines(wanted / ranks, max(1, allocated // ranks), None, peak_bytes)
    return [f"#SBATCH --ntasks-per-node={ranks}", *each]
