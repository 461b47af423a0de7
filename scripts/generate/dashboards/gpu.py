"""GPU, for one node or all."""

from scripts.generate.dashboards import colours
from scripts.generate.dashboards.board import NODES, SCOPE, any_of, board
from scripts.generate.dashboards.panels import BYTES, COUNT, RATIO, Line, figure, graph, leaders
from scripts.generate.dashboards.tables import (
    NODE,
    USER,
    WORKLOAD_ON_NODE,
    Column,
    Label,
    alerts,
    only,
    table,
)

_ROWS = 100
_INDEX = Label("index", "GPU", 60)


def build():
    return board(
        "gpu",
        "Which devices are idle, starved or slow, and who holds them?",
        (any_of("instance", "Node", f"corewatch_gpu_up{{{SCOPE}}}"),),
        *_figures(),
        _holders(),
        alerts(NODES, NODE, WORKLOAD_ON_NODE, name="CorewatchGpu.+", width=10),
        _devices(),
        "Over time",
        *_graphs(),
    )


def _series(name):
    return f"corewatch{name}{{{NODES}}}"


def _named(query):
    """People know a GPU by its index in nvidia-smi, not by its UUID."""
    info = f"max by (instance, gpu, index, name) ({_series('_gpu_info')})"
    return f"({query}) * on (instance, gpu) group_left (index, name) {info}"


def _figures():
    def count(title, description, query, colour=colours.NEUTRAL):
        counted = f"count({query}) or 0 * count({_series('_gpu_up')})"
        return figure(title, description, COUNT, counted, colour, decimals=0, absent="no GPUs")

    starved = f"{_series(':workload:held_gpus')} and {_series(':check:gpu_starved')}"
    yield count(
        "GPUs", "Devices that answer. Bad: fewer than you own.", f"{_series('_gpu_up')} > 0"
    )
    yield count(
        "Held",
        "Allocated to a workload, or with its CUDA context. Bad: all of them while many idle.",
        f"group by (instance, gpu) ({_series('_workload_gpu_held')})",
    )
    yield count(
        "Held and unused",
        "Held, and ran no kernel for nine tenths of the rules' window. Bad: any, for long.",
        f"{_series(':workload_gpu:unused_ratio')} and {_series('_workload_gpu_held')}",
        colours.IDLE,
    )
    yield figure(
        "Starved",
        "GPUs of workloads whose CPU side is full while the GPUs wait for it. Bad: any.",
        COUNT,
        f"sum({starved}) or 0 * count({_series('_gpu_up')})",
        colours.WAITING,
        decimals=0,
        absent="no GPUs",
    )
    yield count(
        "Slowed",
        "Busy, with clocks held down by heat or a power brake. Bad: any; check cooling and power.",
        _series(":check:gpu_throttled"),
        colours.THROTTLED,
    )
    yield count(
        "Lost",
        "Devices that no longer answer. Bad: any.",
        f"{_series('_gpu_up')} == 0",
        colours.TROUBLE,
    )


def _holders():
    held = (
        f"{_series('_workload_gpu_held')} * ignoring (gpu, user) group_left (user) "
        f"{_series(':workload:owner')}"
    )

    def column(title, query, *style, ignoring=""):
        joined = f"{held} * ignoring (user{ignoring}) group_left () ({query})"
        by = "instance, index, workload, user"
        return Column(title, f"max by ({by}) ({_named(joined)})", *style)

    idle = _series(":workload_gpu:idle_ratio")
    cpu_side = _series(":workload:busy_thread_load_ratio")
    every = column("", f"{idle} or 0 * {_series('_workload_gpu_held')}")
    return table(
        "Who holds them",
        f"The {_ROWS} idlest. CPU side is how much of the time the holder's busy threads run or "
        "queue. Bad: idle near 100%; or partly idle with the CPU side near 100%, which starves it.",
        (NODE._replace(width=130), _INDEX, WORKLOAD_ON_NODE, USER),
        *only(
            f"topk({_ROWS}, {every.query})",
            column("Idle", idle, colours.IDLE, RATIO, 0, 70),
            column("CPU side", cpu_side, colours.NEUTRAL, RATIO, 0, ignoring=", gpu"),
            column("Memory", _series("_workload_gpu_memory_bytes"), colours.MEMORY, BYTES),
        ),
        width=14,
    )


def _devices():
    def column(title, query, colour, unit=RATIO):
        return Column(title, f"max by (instance, index, name) ({_named(query)})", colour, unit, 0)

    lost = f"1 - {_series('_gpu_up')}"
    trouble = f"{lost} > 0 or {_series(':gpu:slowed_ratio')} or {lost}"
    memory = f"{_series('_gpu_memory_used_bytes')} / {_series('_gpu_memory_total_bytes')}"
    every = column("Lost or slowed", trouble, colours.TROUBLE)._replace(width=130)
    return table(
        "Devices",
        f"The {_ROWS} worst. Slowed is time held down by heat or a power brake; clock, power and "
        "memory are shares of their limits. Bad: lost or slowed at all, or busy at a low clock.",
        (NODE, _INDEX, Label("name", "Model")),
        *only(
            f"topk({_ROWS}, {every.query})",
            every,
            column("Busy", _series(":gpu:busy_ratio"), colours.USEFUL),
            column("Clock", _series(":gpu:clock_ratio"), colours.NEUTRAL),
            column("Power", _series(":gpu:power_ratio"), colours.NEUTRAL),
            column("Heat", _series("_gpu_temperature_celsius"), colours.NEUTRAL, "celsius"),
            column("Memory", memory, colours.MEMORY),
        ),
        width=24,
    )


def _graphs():
    def worst(title, description, name, colour):
        above_zero = f"({leaders(_series(name), 4)}) > 0"
        query = f"max by (instance, index) ({_named(above_zero)})"
        line = Line("{{instance}} GPU {{index}}", query, colour)
        return graph(title, description, RATIO, line, width=8, absent="None")

    yield worst(
        "Held and idle",
        "The 4 held GPUs that ran no kernel for longest. Bad: a line that stays high.",
        ":workload_gpu:idle_ratio",
        colours.IDLE,
    )
    yield worst(
        "Slowed by heat or power brake",
        "Share of the time, for the 4 worst. A power cap is normal and left out. Bad: any line.",
        ":gpu:slowed_ratio",
        colours.THROTTLED,
    )
    yield worst(
        "Clock below its top speed",
        "The 4 worst. An idle GPU may lower its clock. Bad: a busy one that loses over a fifth.",
        ":gpu:clock_loss_ratio",
        colours.THROTTLED,
    )
