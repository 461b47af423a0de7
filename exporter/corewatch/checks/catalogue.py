"""Every check, in the order of precedence, and every signal that they read."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from corewatch.checks.check import Check, present
from corewatch.checks.definitions import exporter, gpus, sharing, stalls, stragglers, threads, usage
from corewatch.checks.signal import Signal
from corewatch.checks.signals import fleet
from corewatch.checks.signals.workloads import JUDGED

_CPU = (
    threads.CPU_THROTTLED,
    threads.AFFINITY_CONFLICT,
    threads.THREAD_OVERSUBSCRIPTION,
    threads.CPU_QUEUEING,
    sharing.NOISY_NEIGHBOR,
    sharing.HOST_OVERSUBSCRIBED,
    stragglers.THREAD_STRAGGLER,
    stragglers.RANK_STRAGGLER,
    stragglers.NODE_STRAGGLER,
    stalls.SYNC_STALL,
    usage.HIGH_SYSTEM_TIME,
    sharing.CPU_STEAL,
    usage.IDLE_ALLOCATION,
    usage.MEMORY_OVER_REQUESTED,
)
_EXPORTER = (exporter.EXPORTER_DOWN, exporter.COLLECTOR_FAILING, exporter.LIMITED_VISIBILITY)


def _first_warning_wins(checks: Iterable[Check]) -> Iterator[Check]:
    """Among the warnings about a workload on one node, each yields to all before it."""
    before: tuple[str, ...] = ()
    for check in checks:
        if check.severity == "warning" and _about_one_workload(check):
            yield replace(check, yields_to=(*before, *check.yields_to))
            before = (*before, check.name)
        else:
            yield check


def _after_a_full_window(check: Check) -> Check:
    if not _about_one_workload(check):
        return check
    return replace(check, requires=(present(JUDGED), *check.requires))


def _about_one_workload(check: Check) -> bool:
    return "workload" in check.cost.labels and not check.across_nodes


def _with_inputs(signals: Iterable[Signal]) -> Iterator[Signal]:
    for signal in signals:
        yield from _with_inputs(signal.inputs)
        yield signal


CHECKS = {
    check.name: _after_a_full_window(check)
    for check in (*_first_warning_wins(_CPU), *gpus.CHECKS, *_EXPORTER)
}
# Each comes after its inputs, which is the order that recording rules need.
SIGNALS = tuple(
    dict.fromkeys(
        _with_inputs([*(s for check in CHECKS.values() for s in check.signals()), *fleet.SIGNALS])
    )
)
