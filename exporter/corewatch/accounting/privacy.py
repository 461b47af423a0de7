"""Takes commands, mounts and servers out of a snapshot. Workloads have been renamed already."""

from collections.abc import Callable
from dataclasses import replace

from msgspec import structs

from corewatch.model.account import AccountFigures, Detail
from corewatch.model.snapshot import Snapshot


def without_slow_files(snapshot: Snapshot) -> Snapshot:
    """The file or package that holds slow code is a name of code, as a function's is."""
    return replace(snapshot, accounts=_with_details(snapshot, _without_file))


def _without_file(detail: Detail) -> Detail:
    return detail._replace(name="") if detail.cause == "slow_code" else detail


def without_names(snapshot: Snapshot) -> Snapshot:
    gpus = snapshot.gpus
    if gpus:
        gpus = replace(gpus, processes=tuple(replace(p, command="") for p in gpus.processes))
    processes = tuple(structs.replace(process, command="") for process in snapshot.processes)
    accounts = _with_details(snapshot, lambda detail: detail._replace(name=""))
    setups = tuple(
        setup._replace(threads=setup.threads and setup.threads._replace(program=""))
        for setup in snapshot.setups
    )
    return replace(snapshot, processes=processes, gpus=gpus, accounts=accounts, setups=setups)


def _with_details(
    snapshot: Snapshot, change: Callable[[Detail], Detail]
) -> tuple[AccountFigures, ...]:
    return tuple(
        structs.replace(each, details=tuple(map(change, each.details))) if each.details else each
        for each in snapshot.accounts
    )
