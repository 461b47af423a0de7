"""What a batch job should ask for, given what it used. The rules repeat this in PromQL."""

import math

MIB = 2**20
CPU_HEADROOM = 1.1
# Rounding up is headroom too: a job that keeps one core busy should not be told to take two.
CPU_TOLERANCE = 0.25
MEMORY_HEADROOM = 1.25
MEMORY_STEP_MIB = 128


def cpus(wanted: float) -> int:
    return max(1, math.ceil(wanted * CPU_HEADROOM - CPU_TOLERANCE))


def memory_mib(peak_bytes: float) -> int:
    steps = math.ceil(peak_bytes * MEMORY_HEADROOM / (MEMORY_STEP_MIB * MIB))
    return max(1, steps) * MEMORY_STEP_MIB


def tasks(allocated_cpus: float, cpus_per_task: float | None) -> float:
    """A job that asked for single cores has no tasks worth keeping: it is sized as one task."""
    return allocated_cpus / cpus_per_task if cpus_per_task and cpus_per_task > 1 else 1


def sbatch_lines(
    wanted_cpus: float, allocated_cpus: float, cpus_per_task: int | None, peak_bytes: int | None
) -> list[str]:
    """The request for one node. It never asks for more cores than the job had."""
    count = tasks(allocated_cpus, cpus_per_task)
    each = min(cpus(wanted_cpus / count), allocated_cpus / count)
    lines = [f"#SBATCH --ntasks-per-node={count:.0f}", f"#SBATCH --cpus-per-task={each:.0f}"]
    return [*lines, f"#SBATCH --mem={memory_mib(peak_bytes)}M"] if peak_bytes else lines
