"""Series that only dashboards read: each live workload's cores, with its user."""

from corewatch.checks.signal import WORKLOAD, Signal
from corewatch.checks.signals.batch import UNWANTED
from corewatch.checks.signals.node import SYSTEM as NODE_SYSTEM
from corewatch.checks.signals.node import USEFUL
from corewatch.checks.signals.workloads import ALLOCATED, KNOWN_SPIN, OWNER, QUEUED, SPINNING, USED

WASTED = Signal(
    "workload:wasted_cpus",
    WORKLOAD,
    "Spinning, plus a batch job's idle cores.",
    f"{KNOWN_SPIN} + {UNWANTED} or {KNOWN_SPIN}",
    lambda _, spin, idle: {key: value + idle.get(key, 0) for key, value in spin.items()},
    (KNOWN_SPIN, UNWANTED),
)


def _with_user(signal: Signal) -> Signal:
    return Signal(
        signal.name.replace("workload:", "user_workload:"),
        OWNER.labels,
        f"`{signal}` of live workloads, with the user.",
        f"{signal} * ignoring (user) group_left (user) {OWNER}",
        lambda _, values, owners: {key: values[key[:1]] for key in owners if key[:1] in values},
        (signal, OWNER),
    )


SIGNALS = (USEFUL, NODE_SYSTEM, *map(_with_user, (USED, SPINNING, QUEUED, ALLOCATED, WASTED)))
