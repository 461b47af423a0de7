"""Where a node's time goes, from its totals: no rule reads a series for each core."""

from corewatch.checks.signal import NODE, WORKLOAD, Signal, derived, gauge, smaller, total
from corewatch.checks.signals.workloads import DEMAND, SPINNING, USABLE
from corewatch.checks.window import Values, Window

CPUS = gauge("node:cpus", "Online CPUs.", "node_cpus", NODE, how="last")


def _modes(name: str, help: str, *modes: str) -> Signal:
    """A share of all time, times the CPUs, so that the modes add up whatever was missed."""

    def compute(window: Window, cpus: Values) -> Values:
        rates = window.rate("node_cpu_seconds_total", ("mode",))
        if not cpus or not (whole := sum(rates.values())):
            return {}
        return {(): cpus[()] * sum(rates.get((mode,), 0) for mode in modes) / whole}

    metric = "corewatch_node_cpu_seconds_total"
    promql = (
        f'{CPUS} * sum without (mode) (rate({metric}{{mode=~"{"|".join(modes)}"}}[$window]))\n'
        f"/ (sum without (mode) (rate({metric}[$window])) > 0)"
    )
    return Signal(name, NODE, help, promql, compute, (CPUS,))


def _for_each_cpu(name: str, help: str, signal: Signal) -> Signal:
    return derived(name, help, f"{signal} / {CPUS}", lambda a, cpus: a / cpus, signal, CPUS)


USER = _modes("node:user_cpus", "Time outside the kernel.", "user", "nice")
SYSTEM = _modes("node:system_cpus", "Time in the kernel.", "system", "irq", "softirq")
STOLEN = _modes("node:stolen_cpus", "Time that the hypervisor took.", "steal")
IDLE = _modes("node:idle_cpus", "Idle time, with that waiting for I/O.", "idle", "iowait")


def _spinning(_: Window, user: Values, spinning: Values) -> Values:
    return {key: min(value, sum(spinning.values())) for key, value in user.items()}


NODE_SPINNING = Signal(
    "node:spinning_cpus",
    NODE,
    "The part of user time that was seen busy-waiting.",
    f"sum without (workload) ({SPINNING}) < {USER}\n"
    f"or ({USER} and ignoring (workload) {SPINNING})\nor {USER} * 0",
    _spinning,
    (USER, SPINNING),
)
USEFUL = derived(
    "node:useful_cpus",
    "User time less spinning. With spinning, system, stolen and idle it adds up to the CPUs.",
    f"{USER} - {NODE_SPINNING}",
    lambda user, spinning: user - spinning,
    USER,
    NODE_SPINNING,
)
BUSY_RATIO = derived(
    "node:busy_ratio",
    "Share of all time that was not idle.",
    f"1 - {IDLE} / {CPUS}",
    lambda idle, cpus: 1 - idle / cpus,
    IDLE,
    CPUS,
)
STEAL_RATIO = derived(
    "node:steal_ratio",
    "Share of the time that the node wanted which the hypervisor took.",
    f"{STOLEN} / ({CPUS} - {IDLE} > 0)",
    lambda stolen, cpus, idle: stolen / (cpus - idle) if cpus > idle else None,
    STOLEN,
    CPUS,
    IDLE,
)
NODE_SPIN_RATIO = _for_each_cpu("node:spin_ratio", "Share of all time spinning.", NODE_SPINNING)

NODE_DEMAND = total("node:demand_cpus", "Threads running or queued.", DEMAND)
NODE_LOAD = _for_each_cpu("node:load_ratio", "Demand over CPUs.", NODE_DEMAND)
NODE_QUEUED = derived(
    "node:excess_cpus",
    "Demand beyond the CPUs.",
    f"clamp_min({NODE_DEMAND} - {CPUS}, 0)",
    lambda demand, cpus: max(demand - cpus, 0),
    NODE_DEMAND,
    CPUS,
)
CROWDING = _for_each_cpu(
    "node:crowding_ratio",
    "Demand over CPUs with each workload capped at its usable cores, so that none explains it.",
    total(
        "node:capped_demand_cpus",
        "The sum of that capped demand.",
        smaller("workload:capped_demand_cpus", "Demand, at most the usable cores.", DEMAND, USABLE),
    ),
)


def _queueing_now(window: Window, usable: Values, cpus: Values) -> Values:
    queued = window.last_rate("workload_queue_seconds_total", WORKLOAD)
    capped = [min(value, usable[key]) for key, value in queued.items() if key in usable]
    return {(): sum(capped) / cpus[()]} if capped and cpus else {}


_QUEUED_NOW = "irate(corewatch_workload_queue_seconds_total[$window])"
QUEUEING_NOW = Signal(
    "node:last_queue_ratio",
    NODE,
    "Queued threads over CPUs between the last two scrapes, capped in the same way.",
    f"sum without (workload) (\n  {USABLE} < {_QUEUED_NOW}\n  or ({_QUEUED_NOW} and {USABLE})\n)"
    f" / {CPUS}",
    _queueing_now,
    (USABLE, CPUS),
)
