"""Every workload's share of a sweep: the ones with series of their own, and the rest summed."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass

from msgspec.structs import replace

from corewatch.accounting.allocation import allocate, busy_mask, resting_group, working_group
from corewatch.accounting.cgroup_time import CgroupTimes
from corewatch.accounting.contention import NodeUse
from corewatch.accounting.deltas import NOTHING, UsageDeltas, total
from corewatch.accounting.selection import RecentDemand, most_deserving
from corewatch.accounting.workload_totals import Interval, WorkloadTotals
from corewatch.model.cgroups import CgroupLimits, CgroupUsage, Membership, MemoryMark
from corewatch.model.cpus import NodeFigures
from corewatch.model.processes import Usage
from corewatch.model.spin import SpinReading
from corewatch.model.workloads import NAMELESS, OTHER, Allocation, LiveWorkload, WorkloadFigures
from corewatch.workloads.managers import BATCH_SYSTEMS

# Ranked as if they used this many more cores: an idle batch job or GPU is a finding, and an idle
# pod is not.
_BATCH_BONUS = 1.0
_ALLOCATION_BONUS = 0.05
_IDLE_WEIGHT = 3.0  # of a batch job's idle core against a used one: enough to unseat a busy job
_NO_LIMITS = CgroupLimits()
_NO_USAGE = CgroupUsage()


@dataclass(frozen=True, slots=True)
class WorkloadReadings:
    live_workloads: Mapping[str, LiveWorkload]
    deltas: UsageDeltas
    cgroup_timed: set[str]  # workloads alone in a cgroup of their own
    usages: Mapping[str, CgroupUsage]  # of those with a cgroup of their own
    limits: Callable[[Membership], CgroupLimits]
    node: NodeFigures | None
    spin: SpinReading | None
    spun: Mapping[int, float]  # seconds, by PID
    interval: float | None
    gpu_holders: Collection[str] = ()
    use: NodeUse | None = None
    newcomers: Collection[str] = ()  # too young for series, unless a manager names them
    marks: Callable[[str], MemoryMark | None] = lambda _: None
    steady: Collection[str] = ()


class WorkloadTracker:
    """A workload's counters hold what it used while it had series, so all series add up."""

    def __init__(self) -> None:
        self.waiting: set[str] = set()  # nameless newcomers, as last seen
        self.waiting_cpus = 0.0
        self._cgroup_times = CgroupTimes()
        self._activity = RecentDemand[str]()
        self._totals: dict[str, WorkloadTotals] = {}
        self._other: WorkloadTotals | None = None
        self._last: dict[str, tuple[WorkloadFigures, tuple[int, int]]] = {}  # with its charges
        # Where each workload's threads were when it was last busy.
        self._places: dict[str, tuple[Membership, frozenset[int]]] = {}

    def update(
        self, readings: WorkloadReadings, limit: int
    ) -> tuple[tuple[WorkloadFigures, ...], int]:
        """The accounts, and how many workloads were left out for want of room."""
        live_workloads, interval = readings.live_workloads, readings.interval
        deltas, cgroup_timed = self._deltas(readings)
        allocations = self._allocations(readings)
        self.waiting = {
            name for name in readings.newcomers if live_workloads[name].workload.manager == NAMELESS
        }
        waiting = {name: allocations.pop(name) for name in self.waiting}
        self.waiting_cpus = _demand(waiting, deltas, interval) if interval else 0.0
        shown = self._choose(readings, deltas, allocations, limit)
        self._totals = {name: self._totals.get(name) or WorkloadTotals() for name in sorted(shown)}
        accounts, before, self._last = [], self._last, {}
        for name, totals in self._totals.items():
            live, delta, usage = (
                live_workloads[name],
                deltas.get(name, NOTHING),
                readings.usages.get(name, _NO_USAGE),
            )
            spun, allocation = _spin_seconds(live, readings.spun), allocations[name]
            last, charged = before.get(name, (None, None))
            charges = usage.charged_bytes, usage.most_charged_bytes
            same = last and last.allocation is allocation and last.workload == live.workload
            if last and same and charged == charges and readings.use and interval:
                figures = totals.go_on(last, live, delta, spun, readings.use, interval)
            else:
                step = Interval(
                    live, delta, name in cgroup_timed, spun, allocation, usage, readings.marks(name)
                )
                figures = totals.advance(step, readings.use, readings.spin, interval)
            self._last[name] = figures, charges
            accounts.append(_without_neighbors(figures, self.waiting) if self.waiting else figures)
        rest = [name for name in live_workloads if name not in shown]
        if rest or self._other:
            self._other = self._other or WorkloadTotals()
            step = _sum_up([live_workloads[name] for name in rest], deltas, readings.spun)
            accounts.append(self._other.advance(step, None, None, interval))
        return tuple(accounts), len(allocations) - len(shown)

    def _deltas(self, readings: WorkloadReadings) -> tuple[dict[str, Usage], set[str]]:
        """CPU time comes from a workload's cgroup where it can, and else from its processes."""
        deltas = dict(readings.deltas.workloads)
        rises = self._cgroup_times.update(readings.live_workloads, readings.usages)
        cgroup_timed = (rises.keys() & readings.cgroup_timed) - readings.deltas.disturbed
        for name in cgroup_timed:
            deltas[name] = Usage._make(rises[name] + deltas.get(name, NOTHING)[2:])
        return deltas, cgroup_timed

    def _allocations(self, readings: WorkloadReadings) -> dict[str, Allocation]:
        online = frozenset(core.cpu for core in readings.node.cores) if readings.node else None
        places, self._places = self._places, {}
        allocations = {}
        for name, live in readings.live_workloads.items():
            if name == OTHER.name:
                continue
            # A quota's counters are read along with the limits.
            last = self._last[name][0].allocation if name in readings.steady else None
            if last and not last.limits.quota_cpus:
                allocations[name], self._places[name] = last, places[name]
                continue
            if busy_group := working_group(live):
                places[name] = (busy_group, busy_mask(live))
            group, mask = places.get(name, (None, frozenset[int]()))
            if group is not None:
                self._places[name] = places[name]
            if not any(process.cgroups == group for process in live.processes):
                group = resting_group(live)
            own = live.workload.cgroup
            allocations[name] = allocate(
                live.workload,
                readings.limits(own) if own else _NO_LIMITS,
                readings.limits(group) if group else _NO_LIMITS,
                mask,
                online or mask,
            )
        return allocations

    def _choose(
        self,
        readings: WorkloadReadings,
        deltas: Mapping[str, Usage],
        allocations: Mapping[str, Allocation],
        limit: int,
    ) -> set[str]:
        self._activity.update(readings.live_workloads, deltas, readings.interval)
        if len(allocations) <= limit:
            return set(allocations)
        scores = {}
        for name, allocation in allocations.items():
            given = allocation.allocated_cpus or 0.0
            scores[name] = self._activity.of(name) + _ALLOCATION_BONUS * bool(given)
            scores[name] += _BATCH_BONUS * (name in readings.gpu_holders)
            if readings.live_workloads[name].workload.manager in BATCH_SYSTEMS:
                delta = deltas.get(name, NOTHING)
                used = delta.cpu_seconds / readings.interval if readings.interval else given
                scores[name] += _BATCH_BONUS + _IDLE_WEIGHT * max(given - used, 0.0)
        return most_deserving(scores, self._totals, limit)


def _demand(
    allocations: Mapping[str, Allocation], deltas: Mapping[str, Usage], interval: float
) -> float:
    return sum(
        min((used.cpu_seconds + used.queue_seconds) / interval, allocation.usable_cpus or 1.0)
        for name, allocation in allocations.items()
        if (used := deltas.get(name))
    )


def _without_neighbors(figures: WorkloadFigures, names: set[str]) -> WorkloadFigures:
    """Their names would make new series as well."""
    if names.isdisjoint(figures.neighbors):
        return figures
    neighbors: dict[str, float] = defaultdict(float)
    for name, cores in figures.neighbors.items():
        neighbors[OTHER.name if name in names else name] += cores
    return replace(figures, neighbors=neighbors)


def _sum_up(
    live_workloads: list[LiveWorkload], deltas: Mapping[str, Usage], spun: Mapping[int, float]
) -> Interval:
    together = LiveWorkload(OTHER)
    for live in live_workloads:
        together.processes.extend(live.processes)
        together.busy.extend(live.busy)
    delta = total([deltas.get(live.workload.name, NOTHING) for live in live_workloads])
    return Interval(together, delta, False, _spin_seconds(together, spun))


def _spin_seconds(live: LiveWorkload, spun: Mapping[int, float]) -> float | None:
    seconds = [spun[p.pid] for p in live.processes if p.pid in spun] if spun else []
    return sum(seconds) if seconds else None
