"""A batch job's request against its use, and the request that would fit."""

from corewatch.checks import sizing
from corewatch.checks.signal import WORKLOAD, Signal, derived, gauge, ratio
from corewatch.checks.signals.node import STEAL_RATIO
from corewatch.checks.signals.workloads import ALLOCATED, DEMAND, INFO
from corewatch.checks.window import Values, Window

BATCH_MANAGERS = "slurm"


def _reserved(_: Window, allocated: Values, info: Values) -> Values:
    batch = {key[:1] for key in info if key[1] in BATCH_MANAGERS.split("|")}
    return {key: value for key, value in allocated.items() if key in batch}


RESERVED = Signal(
    "workload:reserved_cpus",
    WORKLOAD,
    "A batch job's cores. Unlike a quota, nobody else can have them.",
    f"{ALLOCATED}\n"
    f'and ignoring (manager, user, command, runtime) {INFO}{{manager=~"{BATCH_MANAGERS}"}}',
    _reserved,
    (ALLOCATED, INFO),
)


def _wanted(_: Window, demand: Values, reserved: Values, steal: Values) -> Values:
    left = 1 - steal.get((), 0)
    return {key: demand[key] / (left if left > 0 else 1) for key in demand if key in reserved}


# Time that a hypervisor takes from a running thread is neither CPU time nor queueing.
WANTED = Signal(
    "workload:wanted_cpus",
    WORKLOAD,
    "A batch job's demand, with what was stolen from it.",
    f"({DEMAND} / ignoring (workload) group_left () (1 - {STEAL_RATIO} > 0)\nor {DEMAND})\n"
    f"and {RESERVED}",
    _wanted,
    (DEMAND, RESERVED, STEAL_RATIO),
)
UNWANTED = derived(
    "workload:idle_cpus",
    "A batch job's cores beyond those.",
    f"clamp_min({RESERVED} - {WANTED}, 0)",
    lambda reserved, demand: max(reserved - demand, 0),
    RESERVED,
    WANTED,
)
WANTED_RATIO = ratio("workload:wanted_ratio", "Their share of its cores.", WANTED, RESERVED)


def _tasks(window: Window, reserved: Values) -> Values:
    each = window.last("workload_cpus_per_task", WORKLOAD)
    return {key: sizing.tasks(cpus, each.get(key)) for key, cpus in reserved.items()}


TASKS = Signal(
    "workload:suggested_tasks",
    WORKLOAD,
    "Tasks on this node to ask for.",
    f"{RESERVED} / (last_over_time(corewatch_workload_cpus_per_task[$window]) > 1)\n"
    f"or {RESERVED} * 0 + 1",
    _tasks,
    (RESERVED,),
)
CPUS_PER_TASK = derived(
    "workload:suggested_cpus_per_task",
    "Cores for each task to ask for, with headroom.",
    f"clamp_min(ceil({WANTED} / ({TASKS} > 0) * {sizing.CPU_HEADROOM}"
    f" - {sizing.CPU_TOLERANCE}), 1)",
    lambda demand, tasks: sizing.cpus(demand / tasks) if tasks else None,
    WANTED,
    TASKS,
)

MEMORY_PEAK = gauge(
    "workload:memory_peak_bytes", "Its peak.", "workload_memory_peak_bytes", how="last"
)
MEMORY_LIMIT = gauge(
    "workload:memory_limit_bytes", "Its limit.", "workload_memory_limit_bytes", how="last"
)
MEMORY_RATIO = ratio(
    "workload:memory_peak_ratio", "Peak memory over the limit.", MEMORY_PEAK, MEMORY_LIMIT
)
MEMORY_UNUSED = derived(
    "workload:memory_unused_bytes",
    "The limit less the peak.",
    f"{MEMORY_LIMIT} - {MEMORY_PEAK}",
    lambda limit, peak: limit - peak,
    MEMORY_LIMIT,
    MEMORY_PEAK,
)
MEMORY_MIB = derived(
    "workload:suggested_memory_mebibytes",
    "Memory to ask for, with headroom.",
    f"clamp_min(ceil({MEMORY_PEAK} * {sizing.MEMORY_HEADROOM}"
    f" / ({sizing.MEMORY_STEP_MIB} * 2^20)), 1) * {sizing.MEMORY_STEP_MIB}",
    sizing.memory_mib,
    MEMORY_PEAK,
)
