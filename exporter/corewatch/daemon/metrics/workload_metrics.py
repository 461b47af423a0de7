"""Metrics of workloads."""

from collections.abc import Iterator, Sequence

from corewatch.daemon.metrics.declare import LabelValues, Metric, Table
from corewatch.model.snapshot import Snapshot
from corewatch.model.workloads import WorkloadFigures


def _identities(snapshot: Snapshot) -> Iterator[tuple[LabelValues, None]]:
    for account in snapshot.workloads:
        who = account.workload
        yield (who.name, who.manager, who.user, who.command, account.runtime), None


def _requests(snapshot: Snapshot) -> Iterator[tuple[LabelValues, None]]:
    for account in snapshot.workloads:
        if request := account.workload.request:
            yield (account.workload.name, request.account, request.partition), None


def _array_tasks(snapshot: Snapshot) -> Iterator[tuple[LabelValues, None]]:
    for account in snapshot.workloads:
        if (request := account.workload.request) and request.array_job:
            yield (account.workload.name, request.array_job, request.array_task), None


def _peaks(snapshot: Snapshot) -> Sequence[tuple[LabelValues, int | None]]:
    alive = [((each.workload.name,), each.memory_peak_bytes) for each in snapshot.workloads]
    return alive + [((each.workload,), each.memory_peak_bytes) for each in snapshot.ended]


_TIME: tuple[Metric[WorkloadFigures], ...] = (
    Metric(
        "workload_cpu_seconds_total",
        "CPU time, with that of children which lived between two scrapes.",
        lambda w: {"user": w.user_seconds, "system": w.system_seconds},
        by="mode",
    ),
    Metric(
        "workload_queue_seconds_total",
        "Time that threads below nice 10 waited for a core. Throttling adds to it.",
        lambda w: w.queue_seconds,
    ),
    Metric(
        "workload_spin_seconds_total",
        "CPU time spent busy-waiting, from samples.",
        lambda w: w.spin_seconds,
    ),
    Metric(
        "workload_spare_seconds_total",
        "Core time that its busy threads could reach and no one used, within the quota left. "
        "Time of background work counts as unused.",
        lambda w: w.spare_seconds,
    ),
    Metric(
        "workload_stranded_seconds_total",
        "Time that its threads queued behind an affinity mask while cores they could have idled.",
        lambda w: w.stranded_seconds,
    ),
    Metric(
        "workload_context_switches_total",
        "Switches of all threads. The split is estimated for threads that are not busy.",
        lambda w: {"voluntary": w.voluntary_switches, "involuntary": w.involuntary_switches},
        by="switch",
    ),
    Metric("workload_page_faults_total", "Minor and major page faults.", lambda w: w.page_faults),
)

_SHAPE: tuple[Metric[WorkloadFigures], ...] = (
    Metric("workload_processes", "Live processes.", lambda w: w.processes),
    Metric("workload_threads", "All threads.", lambda w: w.threads),
    Metric(
        "workload_busy_threads",
        "Threads that ran or queued for 5% of the last interval, below nice 10.",
        lambda w: w.busy_threads,
    ),
    Metric("workload_busy_processes", "Processes with a busy thread.", lambda w: w.busy_processes),
    Metric(
        "workload_pooled_processes",
        "Processes with several threads that want a core most of the time. Two or more are "
        "nested pools.",
        lambda w: w.pooled_processes,
    ),
    Metric(
        "workload_neighbor_cpus",
        "Cores that another workload used among this one's in the last interval. The three "
        "largest, and only while this one queues.",
        lambda w: w.neighbors,
        by="neighbor",
    ),
)

_GIVEN: tuple[Metric[WorkloadFigures], ...] = (
    Metric(
        "workload_allocated_cpus",
        "CPUs given by Slurm, a cpuset or a quota. Absent where nobody gave it any.",
        lambda w: w.allocated_cpus,
    ),
    Metric(
        "workload_usable_cpus",
        "CPUs that its busy threads can reach: their affinity masks, within cpuset and quota.",
        lambda w: w.usable_cpus,
    ),
    Metric(
        "workload_cpus_per_task",
        "CPUs that a batch job asked for each task.",
        lambda w: w.workload.request.cpus_per_task if w.workload.request else None,
    ),
    Metric(
        "workload_nodes",
        "Nodes that a batch job was given.",
        lambda w: w.workload.request.known_nodes if w.workload.request else None,
    ),
    Metric(
        "workload_memory_follows_cpus",
        "1 if a batch job's memory was granted for each CPU, and otherwise absent.",
        lambda w: 1 if w.workload.request and w.workload.request.memory_follows_cpus else None,
    ),
    Metric(
        "workload_unreached_nodes",
        "A batch job's other nodes while its script runs no srun, mpirun or ssh, and otherwise 0. "
        "Only on the first of several nodes.",
        lambda w: w.workload.request.unreached_nodes if w.workload.request else None,
    ),
    Metric(
        "workload_remote_shells",
        "A batch job's ssh and rsh processes. What they start on other nodes may run outside the "
        "job. Absent while it is 0.",
        lambda w: w.remote_shells or None,
    ),
    Metric("workload_quota_cpus", "The tightest CPU quota above it.", lambda w: w.quota_cpus),
    Metric(
        "workload_throttled_seconds_total",
        "Time that the quota held it back, summed over CPUs.",
        lambda w: w.throttled_seconds,
    ),
    Metric(
        "workload_quota_periods_total",
        "Quota periods in which it ran.",
        lambda w: w.quota_periods,
    ),
    Metric(
        "workload_throttled_periods_total",
        "Quota periods in which it was held back.",
        lambda w: w.throttled_periods,
    ),
    Metric(
        "workload_memory_bytes",
        "Memory in use without reclaimable cache; with no cgroup of its own, resident memory "
        "summed over its processes.",
        lambda w: w.memory_bytes,
    ),
    Metric(
        "workload_memory_limit_bytes",
        "The tightest memory limit above it, or a batch job's request.",
        lambda w: w.memory_limit_bytes,
    ),
)

TABLES = (
    Table[None](
        "Workloads",
        ("workload", "manager", "user", "command", "runtime"),
        _identities,
        (Metric("workload_info", "Always 1. Who the workload is.", lambda _: 1),),
    ),
    Table[None](
        "Workloads",
        ("workload", "account", "partition"),
        _requests,
        (Metric("workload_batch_info", "Always 1. Where a batch job is booked.", lambda _: 1),),
        lasting=True,
    ),
    Table[None](
        "Workloads",
        ("workload", "array_job", "array_task"),
        _array_tasks,
        (
            Metric(
                "workload_array_info",
                "Always 1. The id and the index by which its owner knows a task of an array.",
                lambda _: 1,
            ),
        ),
        lasting=True,
    ),
    Table[WorkloadFigures](
        "Workloads",
        ("workload",),
        lambda snapshot: (((w.workload.name,), w) for w in snapshot.workloads),
        (*_TIME, *_SHAPE, *_GIVEN),
    ),
    Table[int | None](
        "Workloads",
        ("workload",),
        _peaks,
        (
            Metric(
                "workload_memory_peak_bytes",
                "The most memory that it was seen to use. A short peak may be missed.",
                lambda peak: peak,
            ),
        ),
    ),
)
