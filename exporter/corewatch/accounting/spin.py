"""Sampled shares of waiting, as seconds."""

from collections.abc import Mapping

from corewatch.model.processes import ProcessReading
from corewatch.model.spin import SpinReading


def spin_seconds(
    processes: Mapping[int, ProcessReading], spin: SpinReading | None
) -> dict[int, float]:
    """Time that each sampled process spun in the last interval."""
    seconds = {}
    for pid, sampled in spin.processes.items() if spin else ():
        if ratios := sampled.spin_ratios:
            # A thread that awaits its turn to be sampled is taken to be like its siblings.
            usual = sum(ratios.values()) / len(ratios)
            seconds[pid] = sum(
                ratios.get(thread.tid, usual) * thread.run_seconds for thread in processes[pid].busy
            )
    return seconds
