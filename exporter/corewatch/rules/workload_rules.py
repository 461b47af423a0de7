"""Alerts about a workload that are no entry in its account: context, and its requests."""

from corewatch.rules.annotations import do, looked_up, number
from corewatch.rules.owners import KILLS, owned
from corewatch.rules.rule import Alert, diagnosis_of, of_finding


def worded(name: str, expr: str, cost: str = "") -> Alert:
    """An alert about a workload, whose words the exporter serves."""
    description, now, next_time = looked_up(diagnosis_of(name), cost)
    texts = {"description": description, "now": now, "next_time": next_time}
    return of_finding(name, ("workload",), expr, **texts)


_IDLE_REQUEST = """
corewatch_workload_requested_cpus - corewatch:window:used_cpus > <allocation_idle_cpus>
and corewatch:window:used_cpus / corewatch_workload_requested_cpus < <allocation_used_ratio>
and corewatch_workload_needed_request_cpus
"""
_QUEUEING = """
corewatch:window:demand_cpus - corewatch:window:used_cpus
and corewatch:window:demand_cpus / (corewatch:window:usable_cpus > 0) > <heavy_overload>
and corewatch:window:used_cpus > <working_cpus>
# The kernel's own threads have no account, and are not judged.
and ignoring (cause) corewatch:window:cause_cpus
unless sum without (cause) (corewatch:window:cause_cpus{cause=~"quota|affinity|oversubscription"})
  > 0.05 * sum without (cause) (corewatch:window:cause_cpus)
unless corewatch:window:throttled_ratio > <throttled_ratio>
"""
_SYSTEM_TIME = """
sum without (mode) (corewatch:window:mode_cpus{mode="system"})
  > <lost_cpus>
  > <system_ratio> * (corewatch:window:used_cpus > <working_cpus>)
and ignoring (cause) corewatch:window:cause_cpus
"""
_UNUSED_MEMORY = """
corewatch:window:limit_bytes{workload=~"(<batch>)/.*"}
> on (<same_job>) group_left <peak> + <memory_unused_bytes>
> on (<same_job>) group_left <peak> / <memory_used_ratio>
# A node that is out of sight may use more,
unless corewatch:window:nodes > on (<same_job>) group_left
  count by (<same_job>) (corewatch:window:peak_bytes)
# and a job that was once short of memory did not show its peak.
unless corewatch:window:limit_bytes <= on (<same_job>) group_left
  max by (<same_job>) (last_over_time(corewatch_workload_needed_memory_bytes[<window>]))
"""
# A third of a cluster's jobs can have this alert, so its text asks Prometheus nothing: the value is
# the peak, and `key`, which only the text sees, is the request.
_PEAK_OF_REQUEST = (
    "<peak> / 2^30 * on (<same_job>) group_right\n"
    f'count_values without () ("key", round({owned(_UNUSED_MEMORY)} / 2^30, 0.01))'
).replace("<peak>", "max by (<same_job>) (corewatch:window:peak_bytes)")
_REMOTE_MEMORY = "corewatch_workload_remote_memory_ratio > <remote_memory_ratio>"
_USED_SO_FAR = (
    f"So far it has used at most {number()} of the {do('$labels.key')} GiB that it asked for on a "
    "node. No other job can have the rest."
)

ALERTS = (
    worded(
        "IdleAllocation",
        owned(_IDLE_REQUEST),
        f" The scheduler places no other pod on the idle {number()}.",
    ),
    worded("OutOfMemory", owned(KILLS, by="corewatch:account:subject_info") + "<exempt>"),
    worded("CpuQueueing", owned(_QUEUEING)),
    worded("HighSystemTime", owned(_SYSTEM_TIME)),
    of_finding("RemoteMemory", ("workload",), owned(_REMOTE_MEMORY)),
    of_finding("MemoryOverRequested", ("workload",), _PEAK_OF_REQUEST, description=_USED_SO_FAR),
)
