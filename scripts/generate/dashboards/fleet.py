"""Fleet. It reads only recorded series and ALERTS, so that it stays quick on a thousand nodes."""

from scripts.generate.dashboards import colours
from scripts.generate.dashboards.board import SCOPE, board
from scripts.generate.dashboards.cores import core_time
from scripts.generate.dashboards.panels import CORES, COUNT, GPUS, RATIO, Line, figure, graph
from scripts.generate.dashboards.tables import (
    NODE,
    USER,
    WORKLOAD,
    WORKLOAD_ON_NODE,
    Column,
    Label,
    alerts,
    only,
    table,
)

_ROWS = 20
_CLUSTER = Label("cluster", "Cluster", 80)  # job numbers repeat from one to the next


def build():
    return board(
        "fleet",
        "Where are cores and GPUs being wasted?",
        (),
        *_figures(),
        core_time(SCOPE),
        _gpu_time(),
        "Who wastes them?",
        _worst("Worst workloads", _CLUSTER, WORKLOAD, USER, width=14),
        _worst("Worst users", USER._replace(width=None), width=10),
        _gpu_holders(),
        _nodes(),
        alerts(SCOPE, NODE, WORKLOAD_ON_NODE, width=24),
    )


def _sum(name, by=""):
    grouping = f" by ({by}) " if by else ""
    return f"sum{grouping}(corewatch:{name}{{{SCOPE}}})"


def _figures():
    warnings = f'ALERTS{{alertstate="firing", alertname=~"Corewatch.+", severity!="info", {SCOPE}}}'
    yield figure(
        "Cores",
        "Online CPUs of the nodes that report. Bad: fewer than you own, as an exporter is down.",
        "locale",
        _sum("node:cpus"),
        decimals=0,
    )
    yield figure(
        "Useful",
        "Share of all cores that runs programs and is not seen to spin. Bad: low while jobs wait.",
        RATIO,
        f"{_sum('node:useful_cpus')} / {_sum('node:cpus')}",
        colours.USEFUL,
        decimals=0,
    )
    yield figure(
        "Spinning",
        "Cores that busy-wait, where sampling is allowed. Bad: more than a few in a hundred.",
        CORES,
        _sum("workload:spinning_cpus"),
        colours.SPINNING,
        absent="not sampled",
    )
    yield figure(
        "Allocated and idle",
        "Cores that batch jobs hold and do not want. Bad: any large share, as no one else can "
        "have them.",
        CORES,
        _sum("workload:idle_cpus"),
        colours.IDLE,
        absent="no batch jobs",
    )
    yield figure(
        "Held and idle",
        "GPU time in which a held GPU runs no kernel. Bad: more than a small share of all GPUs.",
        GPUS,
        _sum("workload:idle_gpus"),
        colours.IDLE,
        absent="no GPUs held",
    )
    yield figure(
        "Warnings",
        "Firing alerts above info. Bad: any, as each is measured loss.",
        COUNT,
        f"count({warnings}) or 0 * {_sum('node:cpus')}",
        colours.TROUBLE,
        decimals=0,
    )


def _gpu_time():
    return graph(
        "Where GPU time goes",
        "The gap under the dashed line is GPUs that no one holds. Bad: a wide band that is held "
        "and idle. GPUs in MIG mode report no busy time, and are left out.",
        GPUS,
        Line("Busy", _sum("gpu:busy_ratio"), colours.USEFUL),
        Line("Held and idle", _sum("workload:idle_gpus"), colours.IDLE),
        Line("All", f"count(corewatch:gpu:busy_ratio{{{SCOPE}}})", limit=True),
        stacked=True,
        absent="No GPUs",
    )


def _worst(title, *labels, width):
    by = ", ".join(label.name for label in labels)

    def cores(name):
        return _sum(f"user_workload:{name}_cpus", by)

    # Among those that waste nothing, the largest come first.
    ranking = f"topk({_ROWS}, {cores('wasted')} + {cores('used')} / 1000)"
    columns = only(
        ranking,
        Column("Wasted", cores("wasted"), colours.TROUBLE),
        Column("Spinning", cores("spinning"), colours.SPINNING),
        Column("Queued", cores("queued"), colours.QUEUED),
        Column("Used", cores("used"), width=80),
        Column("Allocated", cores("allocated")),
    )
    description = (
        f"The worst {_ROWS}, in cores, summed over nodes. Wasted is spinning plus a batch job's "
        "idle cores. Bad: wasted is a large part of used or allocated."
    )
    return table(f"{title}, in cores", description, labels, *columns, width=width)


def _nodes():
    def share(name):
        return f"{_sum(f'{name}_cpus', 'instance')} / {_sum('node:cpus', 'instance')}"

    return table(
        "Most loaded nodes",
        "Load is threads running or queued for each core; the rest are shares of the node. "
        "Bad: load well above 100%, or much system or stolen time.",
        (NODE,),
        *only(
            f"topk({_ROWS}, {share('node:demand')})",
            Column("Load", share("node:demand"), colours.QUEUED, RATIO, 0),
            Column("Spinning", share("workload:spinning"), colours.SPINNING, RATIO, 0),
            Column("System", share("node:system"), colours.SYSTEM, RATIO, 0),
            Column("Stolen", share("node:stolen"), colours.STOLEN, RATIO, 0),
        ),
        width=10,
    )


def _gpu_holders():
    by = "cluster, workload, user"

    def gpus(name):
        held, owner = (f"corewatch:workload:{n}{{{SCOPE}}}" for n in (name, "owner"))
        return f"sum by ({by}) ({held} * ignoring (user) group_left (user) {owner})"

    return table(
        "Worst workloads, in GPUs",
        "GPU time that workloads hold and leave idle. Bad: idle is a large part of held.",
        (_CLUSTER, WORKLOAD, USER),
        *only(
            f"topk({_ROWS}, {gpus('idle_gpus')})",
            Column("Idle", gpus("idle_gpus"), colours.IDLE),
            Column("Held", gpus("held_gpus"), decimals=0),
        ),
        width=14,
    )
