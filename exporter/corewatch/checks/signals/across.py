"""One workload across its nodes. These read only recorded series, and need Prometheus."""

from corewatch.checks.signal import SAME_JOB, WORKLOAD, Signal, gauge
from corewatch.checks.signals.node import STEAL_RATIO
from corewatch.checks.signals.peers import RANKS
from corewatch.checks.signals.workloads import (
    ALLOCATED,
    DEMAND,
    KNOWN_SPIN,
    OWNER,
    SPARE,
    USABLE,
    USED,
)


def _across(name: str, help: str, promql: str, *inputs: Signal) -> Signal:
    """One node's scrapes say nothing of the others, so the Python twin is empty."""
    return Signal(f"workload:{name}", WORKLOAD, help, promql, lambda *_: {}, inputs, True)


def _sum(signal: Signal) -> str:
    return f"on ({SAME_JOB}) group_left () sum by ({SAME_JOB}) ({signal})"


_SHARED = f'{USED}{{workload=~"(slurm|group)/.*"}}'
_LIVE = f"({_SHARED} and ignoring (user) {OWNER})"

NODES = _across(
    "nodes",
    "Nodes of a `slurm/` or `group/` workload, on each of them, where there are several.",
    f"{_LIVE} * 0\n+ on ({SAME_JOB}) group_left () (count by ({SAME_JOB}) {_LIVE} > 1)",
    USED,
    OWNER,
)
USEFUL = _across(
    "useful_cpus",
    "CPU time less spinning, on such a node.",
    f"{USED} - {KNOWN_SPIN} and {NODES}",
    NODES,
    KNOWN_SPIN,
)
# A node that sleeps has no idle core to show for it where other work fills the gaps.
ASLEEP = _across(
    "asleep_cpus",
    "Its spare cores or, if more, the usable ones that are neither stolen nor in demand.",
    f"(\n  {USABLE} * ignoring (workload) group_left () (1 - {STEAL_RATIO})\n"
    f"  - {DEMAND} > {SPARE}\n  or {SPARE}\n)\nand {NODES}",
    NODES,
    USABLE,
    STEAL_RATIO,
    DEMAND,
    SPARE,
)
SLACK = _across(
    "slack_cpus",
    "Those plus spinning: the cores that it waits with.",
    f"{ASLEEP} + {KNOWN_SPIN}",
    ASLEEP,
    KNOWN_SPIN,
)
SLACK_RATIO = _across(
    "slack_ratio",
    "Slack over slack plus useful time.",
    f"{SLACK} / ({SLACK} + {USEFUL} > 0)",
    SLACK,
    USEFUL,
)
SPARE_RATIO = _across(
    "node_spare_ratio",
    "Cores asleep over slack plus useful time.",
    f"{ASLEEP} / ({SLACK} + {USEFUL} > 0)",
    SLACK,
    USEFUL,
)
SPIN_RATIO = _across(
    "node_spin_ratio",
    "Spinning over slack plus useful time.",
    f"{KNOWN_SPIN} / ({SLACK} + {USEFUL} > 0)",
    SLACK,
    USEFUL,
)


def _others_mean(name: str, help: str, signal: Signal) -> Signal:
    promql = f"(-{signal} + {_sum(signal)})\n/ ({NODES} - 1)"
    return _across(name, help, promql, signal, NODES)


OTHERS_SLACK_RATIO = _others_mean("others_slack_ratio", "Its other nodes' mean slack.", SLACK_RATIO)
OTHERS_SPARE_RATIO = _others_mean("others_spare_ratio", "Their mean spare ratio.", SPARE_RATIO)
OTHERS_SPIN_RATIO = _others_mean("others_spin_ratio", "Their mean spin ratio.", SPIN_RATIO)
SLACK_GAP = _across(
    "slack_gap_ratio",
    "Their mean slack less this node's.",
    f"{OTHERS_SLACK_RATIO} - {SLACK_RATIO}",
    OTHERS_SLACK_RATIO,
    SLACK_RATIO,
)
OTHERS_SLACK = _across(
    "others_slack_cpus", "Their slack in all.", f"-{SLACK} + {_sum(SLACK)}", SLACK
)
UNREACHED_NODES = gauge(
    "workload:unreached_nodes",
    "A batch job's other nodes, if it started nothing on them in the whole window.",
    "workload_unreached_nodes",
    how="min",
)
UNREACHED = _across(
    "unreached_cpus",
    "Their cores, taken to be as many as here, unless the job shows on another node.",
    f"({UNREACHED_NODES} > 0) * ({ALLOCATED} or {USABLE})\nunless {NODES}",
    UNREACHED_NODES,
    ALLOCATED,
    USABLE,
    NODES,
)
HELD_UP = _across(
    "held_up_cpus",
    "The other nodes' slack, or all their cores if they are unreached.",
    f"{OTHERS_SLACK} or {UNREACHED}",
    OTHERS_SLACK,
    UNREACHED,
)
WORK_SHARE = _across(
    "work_share_ratio",
    "This node's share of the useful time of all its nodes.",
    f"({USEFUL} > 0) / {_sum(USEFUL)}",
    USEFUL,
)
LARGEST = _across(
    "largest_usable_cpus",
    "The usable cores of its largest node.",
    f"{NODES} * 0\n+ on ({SAME_JOB}) group_left () max by ({SAME_JOB}) ({USABLE} and {NODES})",
    NODES,
    USABLE,
)
SIZE_RATIO = _across(
    "size_ratio", "This node's usable cores over those.", f"{USABLE} / ({LARGEST} > 0)", LARGEST
)
_HAS_LAGGARD = _across(
    "has_laggard",
    "1 if a rank lags on this node, and otherwise 0.",
    f"(group without (peer) ({RANKS.lagging}) and {NODES}) or {NODES} * 0",
    RANKS.lagging,
    NODES,
)
OTHERS_LAGGING = _others_mean("others_lagging_ratio", "Share of the others with one.", _HAS_LAGGARD)
