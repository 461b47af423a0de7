"""What it takes to word a request for a batch job or a pod."""

from collections.abc import Iterator

from corewatch.daemon.metrics.declare import LabelValues, Metric, Table
from corewatch.model.jobs import NO_NAMES
from corewatch.model.snapshot import Snapshot
from corewatch.model.workloads import Request


def _requests(snapshot: Snapshot) -> Iterator[tuple[LabelValues, Request]]:
    for each in snapshot.workloads:
        if request := each.workload.request:
            yield (each.workload.name,), request


def _environments(snapshot: Snapshot) -> Iterator[tuple[LabelValues, None]]:
    for each in snapshot.workloads:
        if (request := each.workload.request) and request.parallel_environment:
            yield (each.workload.name, request.parallel_environment), None


def _names(snapshot: Snapshot) -> Iterator[tuple[LabelValues, None]]:
    for each in snapshot.workloads:
        if (request := each.workload.request) and request.name not in NO_NAMES:
            yield (each.workload.name, request.name), None


def _pods(snapshot: Snapshot) -> Iterator[tuple[LabelValues, tuple[float, float | None]]]:
    needed = {each.workload: each.suggestion.request_cpus for each in snapshot.accounts}
    for each in snapshot.workloads:
        if each.requested_cpus:
            yield (each.workload.name,), (each.requested_cpus, needed.get(each.workload.name))


TABLES = (
    Table[Request](
        "Workloads",
        ("workload",),
        _requests,
        (
            Metric(
                "workload_asked_memory_per_gpu",
                "1 if a batch job's memory was granted for each GPU, and otherwise absent.",
                lambda request: 1 if request.memory_follows_gpus else None,
            ),
            Metric(
                "workload_asked_cpus_per_gpu",
                "1 if a batch job's CPUs were granted for each GPU, and otherwise absent.",
                lambda request: 1 if request.cpus_follow_gpus else None,
            ),
            Metric(
                "workload_asked_interactively",
                "1 if a batch job is a session with no script, and otherwise absent.",
                lambda request: 1 if request.interactive else None,
            ),
            Metric(
                "workload_asked_array_tasks",
                "The tasks of the whole array to which a batch job belongs.",
                lambda request: request.array_tasks,
            ),
            Metric(
                "workload_asked_spread_tasks",
                "The most tasks on one node, where a batch job has several nodes and its request "
                "leaves that open. Only on its script's node.",
                lambda request: request.spread_tasks,
            ),
            Metric(
                "workload_asked_parts",
                "The parts of the heterogeneous job to which a batch job belongs.",
                lambda request: request.parts if request.parts > 1 else None,
            ),
        ),
        lasting=True,
    ),
    Table[None](
        "Workloads",
        ("workload", "name"),
        _environments,
        (
            Metric(
                "workload_parallel_environment_info",
                "Always 1. The parallel environment in which a Grid Engine job has its slots.",
                lambda _: 1,
            ),
        ),
        lasting=True,
    ),
    Table[None](
        "Workloads",
        ("workload", "job_name"),
        _names,
        (
            Metric(
                "workload_name_info",
                "Always 1. The name that a Slurm job's owner gave it.",
                lambda _: 1,
            ),
        ),
        lasting=True,
    ),
    Table[tuple[float, float | None]](
        "Workloads",
        ("workload",),
        _pods,
        (
            Metric(
                "workload_requested_cpus",
                "The CPU request of a pod's container that has no limit, from half a core up.",
                lambda cpus: cpus[0],
            ),
            Metric(
                "workload_needed_request_cpus",
                "The cores that it wanted 95% of its time so far, with a quarter to spare. Only "
                "where that is at least half a core below its request.",
                lambda cpus: cpus[1],
            ),
        ),
    ),
)
