"""Where a workload's time goes. Figures named `_cpus` are in cores."""

from corewatch.checks.signal import (
    WORKLOAD,
    Signal,
    derived,
    either,
    gauge,
    rate,
    ratio,
    raw,
)
from corewatch.checks.window import Values, Window
from corewatch.model.workloads import OTHER

_WHO = ("workload", "manager", "user", "command", "runtime")
_OWNED = ("workload", "user")

UNREACHABLE = Signal(
    "node:unreachable",
    (),
    "The last scrape failed, but one in the window did not.",
    "up == 0 and ignoring (version) last_over_time(corewatch_build_info[$window])",
    lambda _: {},
)
# After Prometheus restarts, a workload's old and new identity can both be current.
INFO = Signal(
    "workload:info",
    _WHO,
    "Always 1. One series for each live workload, which outlasts a missed scrape.",
    "group without () (topk without (manager, user, command, runtime) "
    "(1, timestamp(corewatch_workload_info)))\n"
    "or ignoring (manager, user, command, runtime) (\n"
    f"  corewatch:workload:info and ignoring ({', '.join(_WHO)}) {UNREACHABLE}\n)",
    lambda window, _: window.now("workload_info", _WHO),
    (UNREACHABLE,),
)
OWNER = Signal(
    "workload:owner",
    _OWNED,
    "Always 1. The user of each live workload.",
    f"group without (manager, command, runtime) ({INFO})",
    lambda window, _: window.now("workload_info", _OWNED),
    (INFO,),
)


def _judged(window: Window, owners: Values) -> Values:
    before = window.seen_before("workload_cpu_seconds_total", WORKLOAD)
    return {key: 1 for key in owners if key[:1] in before and key[0] != OTHER.name}


JUDGED = Signal(
    "workload:judged",
    _OWNED,
    "Always 1. Live workloads that have been seen for a full window.",
    f'{OWNER}{{workload!="{OTHER.name}"}}\n'
    "and ignoring (user, mode)\n"
    'last_over_time(corewatch_workload_cpu_seconds_total{mode="user"}[$window] offset $window)',
    _judged,
    (OWNER,),
)

USED = rate("workload:used_cpus", "CPU time.", "workload_cpu_seconds_total", over="mode")
SYSTEM = rate(
    "workload:system_cpus",
    "CPU time in the kernel.",
    "workload_cpu_seconds_total",
    over="mode",
    mode="system",
)
QUEUED = rate("workload:queued_cpus", "Time waiting for a core.", "workload_queue_seconds_total")
SPINNING = rate("workload:spinning_cpus", "CPU time busy-waiting.", "workload_spin_seconds_total")
SPARE = rate("workload:spare_cpus", "Unused cores within reach.", "workload_spare_seconds_total")
STRANDED = rate(
    "workload:stranded_cpus",
    "Time queued behind an affinity mask while other cores idle.",
    "workload_stranded_seconds_total",
)

BUSY = gauge("workload:busy_threads", "Mean busy threads.", "workload_busy_threads")
PROCESSES = gauge("workload:busy_processes", "Mean busy processes.", "workload_busy_processes")
POOLED = gauge(
    "workload:pooled_processes", "Mean processes with a busy pool.", "workload_pooled_processes"
)
USABLE = gauge("workload:usable_cpus", "Mean cores within reach.", "workload_usable_cpus")
ALLOCATED = gauge("workload:allocated_cpus", "Cores given.", "workload_allocated_cpus", how="last")
QUOTA = raw("workload_quota_cpus", WORKLOAD)
NEIGHBORS = raw("workload_neighbor_cpus", ("workload", "neighbor"))

DEMAND = Signal(
    "workload:demand_cpus",
    WORKLOAD,
    "Running plus queued: the cores that it wants.",
    f"{USED} + {QUEUED} or {USED}",
    lambda _, used, queued: {key: value + queued.get(key, 0) for key, value in used.items()},
    (USED, QUEUED),
)
KNOWN_SPIN = either(
    "workload:known_spinning_cpus", "Spinning, or 0 where nothing is sampled.", SPINNING, USED, 0
)
TAKEN = derived(
    "workload:taken_cpus",
    "Usable cores that went to others.",
    f"clamp_min({USABLE} - {USED} - {SPARE}, 0)",
    lambda usable, used, spare: max(usable - used - spare, 0),
    USABLE,
    USED,
    SPARE,
)
TAKEN_RATIO = ratio("workload:taken_ratio", "Their share of the usable cores.", TAKEN, USABLE)
OVERHEAD = derived(
    "workload:overhead_cpus",
    "The larger of spinning and system time. They overlap where a waiter yields.",
    f"{KNOWN_SPIN} > {SYSTEM} or {SYSTEM}",
    max,
    KNOWN_SPIN,
    SYSTEM,
)
LOAD = ratio("workload:load_ratio", "Demand over usable cores.", DEMAND, USABLE)
BUSY_RATIO = ratio("workload:busy_threads_ratio", "Busy threads over usable cores.", BUSY, USABLE)
QUEUE_RATIO = ratio("workload:queue_ratio", "Share of demand spent queued.", QUEUED, DEMAND)
SPIN_RATIO = ratio("workload:spin_ratio", "Share of CPU time spent spinning.", SPINNING, USED)
SYSTEM_RATIO = ratio("workload:system_ratio", "Share of CPU time in the kernel.", SYSTEM, USED)
SPARE_RATIO = ratio("workload:spare_ratio", "Share of usable cores left unused.", SPARE, USABLE)


def _steady_neighbors(window: Window) -> Values:
    metric, labels = NEIGHBORS.name, NEIGHBORS.labels
    scrapes, counts = window.count("workload_threads", WORKLOAD), window.count(metric, labels)
    means = window.mean(metric, labels)
    return {
        key: means[key] * n / scrapes[key[:1]] for key, n in counts.items() if key[:1] in scrapes
    }


STEADY_NEIGHBORS = Signal(
    "neighbor:taken_cpus",
    NEIGHBORS.labels,
    "Mean cores that another workload used among this one's while it queued.",
    f"sum_over_time({NEIGHBORS}[$window])\n"
    "/ ignoring (neighbor) group_left () count_over_time(corewatch_workload_threads[$window])",
    _steady_neighbors,
)


def _throttled(window: Window) -> Values:
    periods = window.rate("workload_quota_periods_total", WORKLOAD)
    throttled = window.rate("workload_throttled_periods_total", WORKLOAD)
    return {key: value / periods[key] for key, value in throttled.items() if periods.get(key)}


THROTTLED_RATIO = Signal(
    "workload:throttled_ratio",
    WORKLOAD,
    "Share of quota periods in which it was held back.",
    "rate(corewatch_workload_throttled_periods_total[$window])\n"
    "/ (rate(corewatch_workload_quota_periods_total[$window]) > 0)",
    _throttled,
)


def _for_each_cpu_second(name: str, help: str, metric: str, over: str = "", **match: str) -> Signal:
    """One rule instead of two, since nothing reads the plain rate."""
    plain = rate(name, help, metric, WORKLOAD, over, **match)

    def compute(window: Window, coverage: Values, used: Values) -> Values:
        rates = plain.compute(window, coverage)
        return {key: value / used[key] for key, value in rates.items() if used.get(key)}

    promql = f"{plain.promql}\n/ ({USED} > 0)"
    return Signal(name, WORKLOAD, help, promql, compute, (*plain.inputs, USED))


SWITCHES = _for_each_cpu_second(
    "workload:switches_per_cpu_second",
    "Context switches for each second of CPU time.",
    "workload_context_switches_total",
    over="switch",
)
SLEEPS = _for_each_cpu_second(
    "workload:sleeps_per_cpu_second",
    "Voluntary switches for each second of CPU time.",
    "workload_context_switches_total",
    over="switch",
    switch="voluntary",
)
FAULTS = _for_each_cpu_second(
    "workload:faults_per_cpu_second",
    "Page faults for each second of CPU time.",
    "workload_page_faults_total",
)

THREADS_EACH = ratio(
    "workload:threads_per_process", "Busy threads for each busy process.", BUSY, PROCESSES
)
FITTING_THREADS = derived(
    "workload:fitting_threads",
    "Threads for each busy process that would fit the usable cores.",
    f"clamp_min(floor({USABLE} / clamp_min(round({PROCESSES}), 1) + 0.1), 1)",
    lambda usable, processes: max(int(usable / max(int(processes + 0.5), 1) + 0.1), 1),
    USABLE,
    PROCESSES,
)
