"""Every workload's share of a sweep: the ones with series of their own, and the rest summed."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from corewatch.accounting.allocation import (
    Allocation,
    allocate,
    busy_mask,
    resting_group,
    working_group,
)
from corewatch.accounting.contention import Contention
from corewatch.accounting.flows import NOTHING, Flows, total
from corewatch.accounting.meters import Meters
from corewatch.accounting.selection import Activity, most_deserving
from corewatch.accounting.workload import Interval, WorkloadTotals
from corewatch.model.cgroups import CgroupLimits, CgroupUsage, Membership
from corewatch.model.cpus import NodeAccount
from corewatch.model.processes import Usage
from corewatch.model.spin import SpinReading
from corewatch.model.workloads import OTHER, Roster, WorkloadAccount

# Ranked as if they used this many more cores: an idle batch job or GPU is a finding, and an idle
# pod is not.
_BATCH_BONUS = 1.0
_ALLOCATION_BONUS = 0.05
_NO_LIMITS = CgroupLimits()
_NO_USAGE = CgroupUsage()


@dataclass(frozen=True, slots=True)
class WorkloadReadings:
    rosters: Mapping[str, Roster]
    flows: Flows
    metered: set[str]  # workloads alone in a cgroup of their own
    usages: Mapping[str, CgroupUsage]  # of those with a cgroup of their own
    limits: Callable[[Membership], CgroupLimits]
    node: NodeAccount | None
    spin: SpinReading | None
    spun: Mapping[int, float]  # seconds, by PID
    interval: float | None
    gpu_holders: Collection[str] = ()


class WorkloadLedger:
    """A workload's counters hold what it used while it had series, so all series add up."""

    def __init__(self) -> None:
        self._meters = Meters()
        self._activity = Activity[str]()
        self._totals: dict[str, WorkloadTotals] = {}
        self._other: WorkloadTotals | None = None
        # Where each workload's threads were when it was last busy.
        self._places: dict[str, tuple[Membership, frozenset[int]]] = {}

    def update(
        self, readings: WorkloadReadings, limit: int
    ) -> tuple[tuple[WorkloadAccount, ...], int]:
        """The accounts, and how many workloads were left out."""
        rosters, interval = readings.rosters, readings.interval
        flows, metered = self._flows(readings)
        allocations = self._allocations(readings)
        shown = self._choose(readings, flows, allocations, limit)
        self._totals = {name: self._totals.get(name) or WorkloadTotals() for name in sorted(shown)}
        contention = (
            Contention(readings.node, rosters, interval) if readings.node and interval else None
        )
        accounts = []
        for name, totals in self._totals.items():
            step = Interval(
                rosters[name],
                flows.get(name, NOTHING),
                name in metered,
                _spin_seconds(rosters[name], readings.spun),
                allocations[name],
                readings.usages.get(name, _NO_USAGE),
            )
            accounts.append(totals.advance(step, contention, readings.spin, interval))
        rest = [name for name in rosters if name not in shown]
        if rest or self._other:
            self._other = self._other or WorkloadTotals()
            step = _sum_up([rosters[name] for name in rest], flows, readings.spun)
            accounts.append(self._other.advance(step, None, None, interval))
        return tuple(accounts), len(allocations) - len(shown)

    def _flows(self, readings: WorkloadReadings) -> tuple[dict[str, Usage], set[str]]:
        """CPU time comes from a workload's cgroup where it can, and else from its processes."""
        flows = dict(readings.flows.workloads)
        rises = self._meters.update(readings.rosters, readings.usages)
        metered = (rises.keys() & readings.metered) - readings.flows.disturbed
        for name in metered:
            user, system = rises[name]
            flows[name] = flows.get(name, NOTHING)._replace(
                user_seconds=user, system_seconds=system
            )
        return flows, metered

    def _allocations(self, readings: WorkloadReadings) -> dict[str, Allocation]:
        online = frozenset(core.cpu for core in readings.node.cores) if readings.node else None
        places, self._places = self._places, {}
        allocations = {}
        for name, roster in readings.rosters.items():
            if name == OTHER.name:
                continue
            if busy_group := working_group(roster):
                places[name] = (busy_group, busy_mask(roster))
            group, mask = places.get(name, (None, frozenset[int]()))
            if group is not None:
                self._places[name] = places[name]
            if not any(process.cgroups == group for process in roster.processes):
                group = resting_group(roster)
            own = roster.workload.cgroup
            allocations[name] = allocate(
                roster.workload,
                readings.limits(own) if own else _NO_LIMITS,
                readings.limits(group) if group else _NO_LIMITS,
                mask,
                online or mask,
            )
        return allocations

    def _choose(
        self,
        readings: WorkloadReadings,
        flows: Mapping[str, Usage],
        allocations: Mapping[str, Allocation],
        limit: int,
    ) -> set[str]:
        activity = self._activity.update(readings.rosters, flows, readings.interval)
        scores = {
            name: activity[name]
            + _BATCH_BONUS * (readings.rosters[name].workload.manager == "slurm")
            + _BATCH_BONUS * (name in readings.gpu_holders)
            + _ALLOCATION_BONUS * (allocation.allocated_cpus is not None)
            for name, allocation in allocations.items()
        }
        return most_deserving(scores, self._totals, limit)


def _sum_up(
    rosters: list[Roster], flows: Mapping[str, Usage], spun: Mapping[int, float]
) -> Interval:
    together = Roster(OTHER)
    for roster in rosters:
        together.processes.extend(roster.processes)
        together.busy.extend(roster.busy)
    flow = total([flows.get(roster.workload.name, NOTHING) for roster in rosters])
    return Interval(together, flow, False, _spin_seconds(together, spun))


def _spin_seconds(roster: Roster, spun: Mapping[int, float]) -> float | None:
    seconds = [spun[p.pid] for p in roster.processes if p.pid in spun] if spun else []
    return sum(seconds) if seconds else None
