"""Takes command names out of a snapshot. Workloads have had theirs left out already."""

from dataclasses import replace

from corewatch.model.snapshot import Snapshot


def without_names(snapshot: Snapshot) -> Snapshot:
    gpus = snapshot.gpus
    if gpus:
        gpus = replace(gpus, processes=tuple(replace(p, command="") for p in gpus.processes))
    processes = tuple(process._replace(command="") for process in snapshot.processes)
    return replace(snapshot, processes=processes, gpus=gpus)
