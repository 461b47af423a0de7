"""Workload, summed over the chosen nodes."""

from scripts.generate.dashboards import colours
from scripts.generate.dashboards.board import NODES, SCOPE, any_of, board, one_of
from scripts.generate.dashboards.panels import (
    BYTES,
    CORES,
    COUNT,
    GPUS,
    RATIO,
    Line,
    figure,
    graph,
    leaders,
    per_second,
)
from scripts.generate.dashboards.tables import NODE, USER, Column, Label, alerts, table

# A name is someone else's text. Between backticks PromQL takes it as it is, whereas Grafana's
# escaping of quotes differs from version to version.
_NAME = "workload=`${workload:raw}`"
_IT = f"{NODES}, {_NAME}"
_EVERYWHERE = f"{SCOPE}, {_NAME}"


def build():
    return board(
        "workload",
        "Why is this job slow, and what should it ask for?",
        (
            any_of("instance", "Node", f"corewatch_build_info{{{SCOPE}}}"),
            one_of("workload", "Workload", f"corewatch_workload_threads{{{NODES}}}"),
        ),
        *_request(),
        _time(),
        _threads(),
        alerts(_IT, NODE, width=7, height=8),
        _kernel_work(),
        _laggards(),
        "Is the work shared evenly?",
        *_balance(),
        _nodes(),
        "Does it use the memory and GPUs that it holds?",
        _memory(),
        _gpus(),
    )


def _recorded(name, matchers=_IT):
    return f"corewatch:workload:{name}{{{matchers}}}"


def _exported(name):
    return f"corewatch_workload_{name}{{{_IT}}}"


def _rate(name):
    return per_second(_exported(name), NODES, "workload", "gpu")


def _peak(name, across="max"):
    """Over the time range, so that a job that has ended still gets an answer."""
    return f"{across}(max_over_time({_recorded(name)}[$__range]))"


def _request():
    yield figure(
        "Most cores wanted",
        "The peak of running plus queued in the time range. Bad: far from the cores allocated.",
        CORES,
        _peak("demand_cpus", "sum"),
    )
    yield figure(
        "Cores allocated",
        "What Slurm, a cpuset or a quota gave it. Bad: far from the most that it wanted.",
        CORES,
        _peak("allocated_cpus", "sum"),
        absent="no allocation",
    )
    yield figure(
        "Spinning",
        "Share of its CPU time in the time range that was busy-waiting. Bad: above a tenth.",
        RATIO,
        f"sum(increase({_exported('spin_seconds_total')}[$__range]))"
        f" / (sum(increase({_exported('cpu_seconds_total')}[$__range])) > 0)",
        colours.SPINNING,
        decimals=0,
        absent="not sampled",
    )
    enough = f"{_peak('suggested_cpus_per_task')} * {_peak('suggested_tasks')}"
    yield figure(
        "Ask for: cores on each node",
        "For a Slurm job: its peak demand and a tenth more, but no more than it had. Bad: far "
        "below what it asked for; the IdleAllocation alert then gives the #SBATCH lines.",
        "none",
        f"{enough} < {_peak('reserved_cpus')} or {_peak('reserved_cpus')}",
        decimals=0,
        absent="no batch job",
    )
    yield figure(
        "Ask for: --mem",
        "Its peak on any one node, and a quarter more. Bad: far below its limit.",
        "suffix:M",
        _peak("suggested_memory_mebibytes"),
        colours.MEMORY,
        decimals=0,
    )
    yield figure(
        "Ask for: --gpus",
        "Of the GPUs that it held, those that ran a kernel for it. Bad: fewer than it held.",
        "none",
        f"sum(increase({_exported('gpu_busy_seconds_total')}[$__range]) > bool 0)",
        decimals=0,
        absent="no GPUs held",
    )


def _time():
    used, queued = _recorded("used_cpus"), _recorded("queued_cpus")
    allocated = _exported("allocated_cpus")  # the recorded one outlives the job by a window
    # The kernel counts a spinner's system calls in both, and throttled time as queued too.
    working = f"{used} - {_recorded('known_spinning_cpus')}"
    useful = f"clamp_min({working} - {_recorded('system_cpus')}, 0)"
    unthrottled = f"clamp_min({queued} - {_rate('throttled_seconds_total')}, 0)"
    return graph(
        "Where its time goes",
        "Up to the dashed line is its allocation; queued and throttled lie on top, as cores that "
        "it wanted and did not get. Bad: any wide band but the useful one.",
        CORES,
        Line("Useful", f"sum({useful})", colours.USEFUL),
        Line("Spinning", f"sum({_recorded('spinning_cpus')})", colours.SPINNING),
        Line("System", f"sum(clamp_min({working} - {useful}, 0))", colours.SYSTEM),
        Line("Idle", f"sum(clamp_min({allocated} - {used}, 0))", colours.IDLE),
        Line("Queued", f"sum({unthrottled} or {queued})", colours.QUEUED),
        Line("Throttled", f"sum({queued} - {unthrottled})", colours.THROTTLED),
        Line("Allocated", f"sum({allocated})", limit=True),
        stacked=True,
    )


def _threads():
    return graph(
        "Busy threads against usable cores",
        "Bad: busy threads far above usable cores (too many threads) or far below (too few), or "
        "threads that sleep for each other on a lock or barrier.",
        COUNT,
        Line("Busy threads", f"sum({_recorded('busy_threads')})"),
        Line("Asleep for each other", f"sum({_recorded('stalled_cpus')})", colours.WAITING),
        Line("Usable cores", f"sum({_recorded('usable_cpus')})", limit=True),
    )


def _kernel_work():
    return graph(
        "What it asks of the kernel",
        "Events for each CPU-second, on the node with most. Bad: tens of thousands of switches "
        "(too many threads, or a busy lock) or of page faults, with much system time.",
        COUNT,
        Line("Context switches", f"max({_recorded('switches_per_cpu_second')})", colours.SYSTEM),
        Line("Page faults", f"max({_recorded('faults_per_cpu_second')})", colours.MEMORY),
        width=8,
    )


def _laggards():
    def seen(name):
        return f"count_over_time({_exported(name)}[$__range])"

    return table(
        "Who holds up the rest",
        "Threads and ranks that their peers waited for, and for how much of the time range. The "
        "cause is more work, a shared core or being blocked. Bad: the same peer most of the time.",
        (Label("peer", "Peer", 140), Label("cause", "Cause", 120), NODE),
        Column(
            "Of the time",
            f"topk(20, max by (instance, peer, cause) ({seen('laggard_info')}"
            f" / ignoring (level, peer, cause) group_left () {seen('threads')}))",
            colours.WAITING,
            RATIO,
            0,
            120,
        ),
        width=9,
        height=8,
    )


def _balance():
    for level, peers in (("thread", "threads"), ("process", "ranks")):
        yield graph(
            f"Across {peers}",
            f"The {peers} that share one task, and how many wait for the others, asleep or "
            "spinning. Bad: many wait while a few work.",
            COUNT,
            Line(
                "Working",
                f"sum({_recorded(f'{level}_peers')} - {_recorded(f'{level}_waiting_peers')})",
                colours.USEFUL,
            ),
            Line("Waiting", f"sum({_recorded(f'{level}_waiting_peers')})", colours.WAITING),
            stacked=True,
            width=8,
            absent=f"No pool of {peers}",
        )
    yield graph(
        "Across nodes: time to spare",
        "Share of its cores on each node that idle or spin, for the 8 nodes with least. Bad: one "
        "node near 0 while the others have plenty; that one holds them up.",
        RATIO,
        Line(
            "{{instance}}",
            leaders(_recorded("slack_ratio", _EVERYWHERE), rank="bottomk"),
            colours.WAITING,
        ),
        width=8,
        absent="On one node only",
    )


def _nodes():
    def on_node(name):
        return f"max by (instance) ({_recorded(name, _EVERYWHERE)})"

    who = _recorded("info", _EVERYWHERE)
    return table(
        "On each node, in cores",
        "Every node that has a workload of this name. Bad: nodes that differ in usable cores, or "
        "one that queues while the others spin.",
        (NODE, USER, Label("command", "Command", 160), Label("runtime", "Runtime", 160)),
        Column(
            "Used",
            f"max by (instance, user, command, runtime) ({_recorded('used_cpus', _EVERYWHERE)}"
            f" * ignoring (manager, user, command, runtime) group_right () {who})",
        ),
        Column("Spinning", on_node("spinning_cpus"), colours.SPINNING),
        Column("System", on_node("system_cpus"), colours.SYSTEM),
        Column("Queued", on_node("queued_cpus"), colours.QUEUED),
        Column("Usable", on_node("usable_cpus")),
        Column("Busy threads", on_node("busy_threads"), width=120),
        width=24,
        height=6,
    )


def _memory():
    return graph(
        "Memory against the request",
        "On the node where each is highest. Bad: use stays far below the request, or touches it.",
        BYTES,
        Line("In use", f"max({_exported('memory_bytes')})", colours.MEMORY),
        Line("Request or limit", f"max({_exported('memory_limit_bytes')})", limit=True),
    )


def _gpus():
    return graph(
        "GPUs against the request",
        "Time in which its GPUs ran its kernels, or none at all. Bad: a wide idle band.",
        GPUS,
        Line("Busy", f"sum({_rate('gpu_busy_seconds_total')})", colours.USEFUL),
        Line("Idle", f"sum({_recorded('idle_gpus')})", colours.IDLE),
        Line("Held", f"sum({_exported('gpu_held')})", limit=True),
        stacked=True,
        absent="No GPUs held",
    )
