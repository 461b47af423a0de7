"""Which workloads have been stopped or frozen as a whole."""

from collections.abc import Callable, Iterable, Mapping

from corewatch.model.cgroups import Membership
from corewatch.model.processes import ProcessReading
from corewatch.model.workloads import OTHER, LiveWorkload, WorkloadFigures
from corewatch.workloads.identity import is_program
from corewatch.workloads.launches import is_interactive_shell
from corewatch.workloads.managers import BATCH_DAEMONS


class SuspendedWorkloads:
    def __init__(self, is_frozen: Callable[[ProcessReading], bool]) -> None:
        self._is_frozen = is_frozen
        self._names = frozenset[str]()

    def update(
        self, workloads: Mapping[str, LiveWorkload], shown: Iterable[WorkloadFigures]
    ) -> frozenset[str]:
        self._names = frozenset(
            each.workload.name
            for each in shown
            if each.workload != OTHER and self._is_suspended(workloads[each.workload.name], each)
        )
        return self._names

    def _is_suspended(self, live: LiveWorkload, figures: WorkloadFigures) -> bool:
        """Scripts and launchers that only wait for the rest need not have been stopped too."""
        for _, thread in live.busy:
            if thread.runnable:
                return False
        # Most workloads rest and have no cores to lose, and then no freezer is read.
        at_stake = figures.allocated_cpus or figures.requested_cpus or live.active
        at_stake = at_stake or live.workload.name in self._names
        if not (at_stake or any(process.stopped or process.on_disk for process in live.processes)):
            return False
        frozen: dict[Membership, bool] = {}
        found = False
        for process in live.processes:
            if process.exiting or process.command in BATCH_DAEMONS:
                continue
            if process.cgroups not in frozen:
                frozen[process.cgroups] = self._is_frozen(process)
            if process.stopped or frozen[process.cgroups]:
                found = True
            elif not _only_waits(process, live):
                return False
        return found


def _only_waits(process: ProcessReading, live: LiveWorkload) -> bool:
    if process.command == "sleep":  # the batch system may hold a job's place with one
        return any(p.pid == process.parent and p.command in BATCH_DAEMONS for p in live.processes)
    return not (process.busy or is_program(process.command) or is_interactive_shell(process))
