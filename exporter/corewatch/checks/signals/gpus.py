"""What GPUs do. A holding is one GPU under its main holder; peers are a workload's holdings."""

from collections import defaultdict
from collections.abc import Callable
from typing import Literal

from corewatch.checks.signal import Signal, derived, either, project, rate, ratio, raw, total
from corewatch.checks.signals import workloads
from corewatch.checks.window import Key, Values, Window

GPU = ("gpu",)
HOLDING = ("workload", "gpu")
_SUMMARIES: dict[str, Callable[[list[float]], float]] = {"min": min, "max": max, "count": len}
_SLOWDOWNS = ("thermal", "power_brake", "hardware_slowdown")


def _across(
    name: str, help: str, how: Literal["min", "max", "count"], signal: Signal, over: str = "gpu"
) -> Signal:
    labels = tuple(label for label in signal.labels if label != over)

    def compute(_: Window, values: Values) -> Values:
        groups: dict[Key, list[float]] = defaultdict(list)
        for key, value in values.items():
            groups[project(key, signal.labels, labels)].append(value)
        return {key: _SUMMARIES[how](group) for key, group in groups.items()}

    return Signal(name, labels, help, f"{how} without ({over}) ({signal})", compute, (signal,))


def _share_of_limit(name: str, help: str, metric: str, limit: str, **match: str) -> Signal:
    """A GPU's mean over its own limit, so that different models compare."""
    selector = "".join(f'{{{label}="{value}"}}' for label, value in match.items())
    promql = (
        f"avg_over_time(corewatch_{metric}{selector}[$window])\n"
        f"/ (max_over_time(corewatch_{limit}{selector}[$window]) > 0)"
    )

    def compute(window: Window) -> Values:
        limits = window.peak(limit, GPU, **match)
        means = window.mean(metric, GPU, **match)
        return {key: mean / limits[key] for key, mean in means.items() if limits.get(key)}

    if match:
        promql = f"sum without ({', '.join(match)}) (\n{promql}\n)"
    return Signal(name, GPU, help, promql, compute)


# Each GPU

DOWN = Signal(
    "gpu:down",
    GPU,
    "Always 1. GPUs that did not answer when last scraped.",
    "1 - last_over_time(corewatch_gpu_up[$window]) > 0",
    lambda window: {key: 1 for key, up in window.last("gpu_up", GPU).items() if not up},
)
IDENTITY = raw("gpu_info", ("gpu", "index", "name"))
HOLDERS = raw("workload_gpu_held", HOLDING)
TEMPERATURE = raw("gpu_temperature_celsius", GPU)
DEVICE_BUSY = rate("gpu:busy_ratio", "Share of time running.", "gpu_busy_seconds_total", GPU)
CLOCK = _share_of_limit(
    "gpu:clock_ratio",
    "SM clock over its top.",
    "gpu_clock_hertz",
    "gpu_clock_max_hertz",
    clock="sm",
)
POWER = _share_of_limit(
    "gpu:power_ratio", "Power over its limit.", "gpu_power_watts", "gpu_power_limit_watts"
)
REASONS = rate(
    "gpu_reason:throttled_ratio",
    "Share of time that each reason held the clocks down.",
    "gpu_throttled_seconds_total",
    ("gpu", "reason"),
)
SLOWED = Signal(
    "gpu:slowed_ratio",
    GPU,
    "Share of time slowed by heat, the power brake or the hardware. A power cap is normal.",
    f'max without (reason) ({REASONS}{{reason=~"{"|".join(_SLOWDOWNS)}"}})',
    lambda _, reasons: {
        (gpu,): max(reasons.get((gpu, why), 0) for why in _SLOWDOWNS) for gpu, _ in reasons
    },
    (REASONS,),
)
_CLOCK_LOSS = derived(
    "gpu:clock_loss_ratio",
    "Share of its top clock that it lacks.",
    f"clamp_min(1 - {CLOCK}, 0)",
    lambda clock: max(1 - clock, 0),
    CLOCK,
)
SLOWDOWN = either(
    "gpu:slowdown_ratio", "The clock's loss, or else the time slowed.", _CLOCK_LOSS, SLOWED
)

# Each workload's GPUs. Idle time is counted only while known, so a gap never looks idle.

IDLE = rate(
    "workload_gpu:idle_ratio",
    "Share of time that the GPU ran no kernel.",
    "workload_gpu_idle_seconds_total",
    HOLDING,
)
BUSY = derived(
    "workload_gpu:busy_ratio",
    "Share of time not known to be idle.",
    f"clamp_min(1 - {IDLE}, 0)",
    lambda idle: max(1 - idle, 0),
    IDLE,
)
UNUSED = derived(
    "workload_gpu:unused_ratio",
    "The idle share where it is over nine tenths, to name those GPUs in an alert.",
    f"{IDLE} > 0.9",
    lambda idle: idle if idle > 0.9 else None,
    IDLE,
)
HELD = _across("workload:held_gpus", "GPUs whose utilisation is known.", "count", IDLE)
SEVERAL = derived(
    "workload:several_gpus",
    "The same, where it is more than a pair.",
    f"{HELD} > 2",
    lambda held: held if held > 2 else None,
    HELD,
)
IDLE_GPUS = total("workload:idle_gpus", "Idle time of its GPUs.", IDLE, over="gpu")
MOST_IDLE = _across("workload:most_idle_gpu_ratio", "Of its idlest GPU.", "max", IDLE)
MOST_BUSY = _across("workload:most_busy_gpu_ratio", "Of its busiest GPU.", "max", BUSY)
_UNUSED_GPUS = _across("workload:unused_gpus", "GPUs that are nearly all idle.", "count", UNUSED)
NEEDED = derived(
    "workload:needed_gpus",
    "GPUs in use, where some are and some are not.",
    f"{HELD} - {_UNUSED_GPUS} > 0",
    lambda held, unused: held - unused or None,
    HELD,
    _UNUSED_GPUS,
)
THREAD_LOAD = ratio(
    "workload:busy_thread_load_ratio",
    "Share of time that its busy threads run or queue.",
    workloads.DEMAND,
    workloads.BUSY,
)

# A holding against its peers. Below 1, each of these says that it holds them up.

_EACH = "ignoring (gpu) group_left ()"


def _of_holding(name: str, signal: Signal) -> Signal:
    promql = f"{IDLE} * 0 + ignoring (workload) group_left () {signal}"
    return derived(name, f"`{signal}` under its holder.", promql, lambda _, x: x, IDLE, signal)


def _of_peers(name: str, signal: Signal) -> Signal:
    def compute(_: Window, values: Values) -> Values:
        peers = {k: [v for p, v in values.items() if p[0] == k[0] and p != k] for k in values}
        return {key: sum(others) / len(others) for key, others in peers.items() if others}

    promql = (
        f"(-{signal} + {_EACH} sum without (gpu) ({signal}))\n"
        f"/ {_EACH} (count without (gpu) ({signal}) - 1 > 0)"
    )
    return Signal(name, HOLDING, f"The mean `{signal}` of its peers.", promql, compute, (signal,))


_CLOCK = _of_holding("workload_gpu:clock_ratio", CLOCK)
_POWER = _of_holding("workload_gpu:power_ratio", POWER)
_PEER_CLOCK = _of_peers("workload_gpu:peer_clock_ratio", _CLOCK)
PEER_POWER = _of_peers("workload_gpu:peer_power_ratio", _POWER)
PEER_BUSY = _of_peers("workload_gpu:peer_busy_ratio", BUSY)
OWN_SPEED = ratio("workload_gpu:own_speed_ratio", "Its clock over its peers'.", _CLOCK, _PEER_CLOCK)
OWN_WORK = ratio("workload_gpu:own_work_ratio", "Its busy time over its peers'.", BUSY, PEER_BUSY)
PEER_WORK = ratio("workload_gpu:peer_work_ratio", "Peers' busy time over its.", PEER_BUSY, BUSY)
PEER_DRAW = ratio("workload_gpu:peer_draw_ratio", "Peers' power over its.", PEER_POWER, _POWER)
SLOWEST = _across("workload:slowest_gpu_ratio", "Of its slowest GPU.", "min", OWN_SPEED)
NEWCOMER_SPEED = Signal(
    "workload_gpu:newcomer_speed_ratio",
    HOLDING,
    "Its clock over its peers', while the workload is too new to be judged.",
    f"{OWN_SPEED} unless ignoring (gpu, user) {workloads.JUDGED}",
    lambda _, speeds, judged: {
        key: speed for key, speed in speeds.items() if all(key[0] != old[0] for old in judged)
    },
    (OWN_SPEED, workloads.JUDGED),
)

_LAGS = (OWN_SPEED, OWN_WORK, PEER_WORK, PEER_DRAW)
_LAG = Signal(
    "workload_gpu:lag_ratio",
    HOLDING,
    "The lowest of its ratios to its peers.",
    "min without (ratio) (\n  "
    + "\n  or ".join(f'label_replace({s}, "ratio", "{i}", "", "")' for i, s in enumerate(_LAGS))
    + "\n)",
    lambda _, *ratios: {key: min(r[key] for r in ratios if key in r) for r in ratios for key in r},
    _LAGS,
)
WAITING_GPUS = derived(
    "workload_gpu:waiting_gpus",
    "An estimate of the time that its peers lose.",
    f"(1 - {_LAG}) * {_EACH} ({HELD} - 1)",
    lambda lag, held: (1 - lag) * (held - 1),
    _LAG,
    HELD,
)
