"""Takes commands, mounts and servers out of a snapshot. Workloads have been renamed already."""

from dataclasses import replace

from corewatch.model.account import Detail
from corewatch.model.snapshot import Snapshot


def without_slow_files(snapshot: Snapshot) -> Snapshot:
    """The file or package that holds slow code is a name of code, as a function's is."""
    accounts = tuple(
        structs.replace(account, details=tuple(map(_without_file, account.details)))
        if account.details
        else account
        for account in snapshot.accounts
    )
    return replace(snapshot, accounts=accounts)


def _without_file(detail: Detail) -> Detail:
    return detail._replace(name="") if detail.cause == "slow_code" else detail


def without_names(snapshot: Snapshot) -> Snapshot:
    gpus = snapshot.gpus
    if gpus:
        gpus = replace(gpus, processes=tuple(replace(p, command="") for p in gpus.processes))
    processes = tuple(process._replace(command="") for process in snapshot.processes)
    accounts = tuple(
        structs.replace(
            account, details=tuple(detail._replace(name="") for detail in account.details)
        )
        for account in snapshot.accounts
    )
    setups = tuple(
        setup._replace(threads=setup.threads and setup.threads._replace(program=""))
        for setup in snapshot.setups
    )
    return replace(snapshot, processes=processes, gpus=gpus, accounts=accounts, setups=setups)
