"""The records behind the Fleet dashboard, whose number does not grow with the number of jobs.

rate() misses much of a short job. These take the difference from a minute before instead, so that
the minutes add up to the counters themselves.
"""

from corewatch.findings.registry import WAITS
from corewatch.model.account import NODE_IMBALANCE, SITE_CAUSES
from corewatch.rules.rule import NODE, ON_NODE, SAME_JOB, Record, labelled

SLOW_NODE = "corewatch:job:slow_node_reason"
_ACCOUNT = "corewatch_workload_core_seconds_total"


def cause_of_waits(slow: str) -> str:
    """From `SLOW_NODE`: 1 for each job, with the cause of its nodes' waits as the label `waits`."""
    one = labelled(f"topk by ({SAME_JOB}) (1, {slow}) ^ 0", "waits", NODE_IMBALANCE)
    return f'label_replace({one}, "waits", "$1", "reason", "({"|".join(SITE_CAUSES)})")'


def marking_waiters(nodes: str, slow: str) -> str:
    """A job's nodes, with the label `waits` on all but the slow one, where it has one."""
    marked = f"{nodes} * on ({SAME_JOB}) group_left (waits) {cause_of_waits(slow)}"
    return f"({marked} unless on ({ON_NODE}) {slow} or on ({ON_NODE}) {nodes})"


def with_node_imbalance(account: str) -> str:
    """Gives the waiting of the nodes so marked its true cause."""
    joined = f'label_join({account}, "waits", "/", "waits", "unit", "cause")'
    pattern = f"(.+)//({'|'.join(WAITS)})"  # of cores, which have no unit
    return f'label_replace({joined}, "cause", "$1", "waits", "{pattern}")'


def _last(series: str, before: bool = False) -> str:
    return f"last_over_time({series}[5m]{' offset 1m' * before})"


def _one(series: str) -> str:
    """A label may have changed lately, and a join fails on two."""
    return f"topk by ({ON_NODE}) (1, {series})"


def _rise(counter: str) -> str:
    """A series that is new rose from 0. The minute in which an exporter restarts is lost."""
    before = labelled(f"-{_last(counter, before=True)}", "part", "before")
    return f"(sum without (part) ({_last(counter)} or {before}) >= 0)"


def _unseen() -> str:
    """A job's time before its first scrape and after its last, in the minute after it ended."""
    ended = f"(corewatch_workload_ended unless {_last('corewatch_workload_ended', before=True)})"
    # An exporter that is younger than the job has lost more than those moments.
    watched = f"max by ({NODE}) (corewatch_observed_seconds_total)"
    elapsed = "corewatch_workload_elapsed_seconds"
    suspended = "(corewatch_workload_suspended_seconds_total or 0 * corewatch_workload_ended)"
    whole = (
        f"(({elapsed} < on ({NODE}) group_left () {watched}) - {suspended})"
        f"\n* {_last('corewatch_workload_allocated_cpus')}"
    )
    # The account of a job that only one scrape saw is 0 of `useful`.
    seen = f"clamp_min({_ACCOUNT} and on (instance, workload) {ended}, 1e-9)"
    return f"{seen} * ignoring (cause) group_left () ({whole} / sum without (cause) ({seen}) - 1)"


def _owners() -> str:
    known = _last("corewatch_workload_info")
    booked = _one(marking_waiters(_last("corewatch_workload_batch_info"), SLOW_NODE))
    # After a gap in the scrapes every series would look new, unless the exporter is new too.
    watched = "corewatch_observed_seconds_total"
    unbroken = f"({_last(watched, before=True)} or {_last(watched)} < 120)"
    owners = f"{known} * on ({ON_NODE}) group_left (account, partition, waits) {booked}"
    owners += f"\nor on ({ON_NODE}) {known}"
    return f"({_one(owners)}\nand on ({NODE}) {unbroken})"


def _held() -> str:
    gpus = _rise("corewatch_workload_gpu_seconds_total")
    parts = (labelled(gpus, "unit", "gpu"), labelled(_unseen(), "part", "unseen"), _rise(_ACCOUNT))
    union, who = "\nor ".join(parts), "manager, user, account, partition"
    owned = f"({union})\n* on ({ON_NODE}) group_left ({who}, waits) {_owners()}"
    by = f"cluster, job, {who}, unit, cause"
    summed = f"sum by ({by}, waits) ({owned})"
    return f"sum by ({by}) ({with_node_imbalance(summed)}) / 60"


_WARNED = """
sum by (<same_job>, user, cause) (
  corewatch_workload_core_seconds_total * on (<same_job>) group_left (user) topk by (<same_job>) (1,
    ALERTS{alertstate="firing", severity="warning", user!="",
      alertname=~"Corewatch.+", alertname!="CorewatchNoisyNeighbor"}
    # What a neighbour or the hypervisor takes is the site's loss, also where it slows a whole job.
    unless (ALERTS{alertname="CorewatchNodeStraggler"}
      and on (<on_node>) ALERTS{alertname=~"Corewatch(NoisyNeighbor|CpuSteal)"})
  )
  # Outside a batch job, the cores that a workload leaves idle are free for others.
  unless on (<on_node>, cause)
  label_replace(corewatch_workload_info{manager!~"<batch>"}, "cause", "idle", "", "")
)
"""

RECORDS = (
    Record(
        "total:held",
        "account cause manager partition unit user",
        "Mean cores in the last minute, summed over workloads and nodes. GPUs have the unit gpu. "
        "The causes neighbor and steal are the site's loss, as is the wait for a node they slow.",
        _held(),
    ),
    Record(
        "total:warned_core_seconds",
        "cause user workload",
        "A workload's account so far, summed over its nodes, only while it has a warning that its "
        "owner can act on.",
        _WARNED,
    ),
    Record(
        "total:evaluated_timestamp_seconds",
        "",
        "When these were worked out. Its rise is the time that each of their samples stands for.",
        "group by (cluster, job) (corewatch_node_cpus) * time()",
    ),
)
