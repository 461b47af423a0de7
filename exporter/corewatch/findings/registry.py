"""Every diagnosis, and every entry of the account."""

from importlib import import_module
from typing import Any

from corewatch.findings import file_locks, unexplained
from corewatch.findings.diagnosis import ALL, Diagnosis
from corewatch.model.account import UNKNOWN, Claim, Observation
from corewatch.model.config import AlertSettings
from corewatch.model.findings import PREFIX

_FILES = (
    # Where two causes claim the same time, the first has it.
    "stuck",
    "memory_thrashing",
    "cpu_throttled",
    "affinity_conflict",
    "thread_oversubscription",
    "noisy_neighbor",
    "cpu_steal",
    "thread_straggler",
    "rank_straggler",
    "garbage_collection",
    "serial_bottleneck",
    "sync_stall",
    "io_bound",
    "wasted_work",
    "high_overhead",
    "slow_code",
    "idle_allocation",
    # Those beside the account.
    "out_of_memory",
    "node_straggler",
    "host_oversubscribed",
    "cpu_queueing",
    "high_system_time",
    "memory_over_requested",
    "remote_memory",
    "gpu_stuck",
    "gpu_idle",
    "gpu_starved",
    "gpu_straggler",
    "gpu_throttled",
    "gpu_lost",
    "gpu_hardware_error",
    "exporter_down",
    "collector_failing",
    "limited_visibility",
)
DIAGNOSES: tuple[Diagnosis[Any], ...] = tuple(
    each
    for file in _FILES
    for each in vars(import_module(f"{__package__}.{file}")).values()
    if isinstance(each, Diagnosis) and each.alerts
)
ALERT_NAMES = tuple(dict.fromkeys(each.name for each in DIAGNOSES))
CAUSES = {each.cause.name: each for each in DIAGNOSES if each.cause}
# What cannot be explained raises no alert, and has only the time that all the others leave.
ENTRIES = {each.cause.name: each.cause for each in DIAGNOSES if each.cause}
ENTRIES[UNKNOWN] = unexplained.CAUSE
WAITS = tuple(name for name, cause in ENTRIES.items() if cause.waits)


def claims(seen: Observation) -> list[Claim]:
    """Inside a quota that is used up, a laggard only shows who was stopped last.

    At a file's lock, it only shows who has it, and beside pollers, who is none.
    """
    own = [
        Claim(name, time, cores)
        for name, cause in ENTRIES.items()
        for time, cores in cause.claims(seen)
        if cores
    ]
    locked = seen.details and seen.cores_of("sync", *file_locks.KINDS)
    polled = seen.details and seen.cores_of("wasted_work", "flag") > seen.waiting / 2
    holdups = () if seen.throttled or locked or polled else seen.holdups
    if seen.thrashing:  # then that is what a laggard reads from the disk
        holdups = tuple(c._replace(cause="memory") if c.cause == "io" else c for c in holdups)
    return sorted([*holdups, *own], key=lambda claim: claim.cores == ALL)


def enabled(settings: AlertSettings) -> list[str]:
    return [name for name in ALERT_NAMES if not {name, PREFIX + name} & settings.disabled]
