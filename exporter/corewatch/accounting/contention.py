"""Who else is on a workload's cores, and what lies unused beside it."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from corewatch.model.account import Contention
from corewatch.model.cpus import NodeFigures
from corewatch.model.processes import BusyThread
from corewatch.model.workloads import Allocation, LiveWorkload

# Shares of the interval: that a thread queues when it is held up, and that an eager one wants.
_QUEUED_SHARE = 0.15
_EAGER_SHARE = 0.4
_POOLED_SHARE = 0.5
_NAMED_NEIGHBORS = 3
_NOTABLE_NEIGHBOR_CPUS = 0.05


class _Present(NamedTuple):
    """The workloads on some CPUs."""

    cores: Mapping[str, float]
    total: float
    largest: dict[str, float]  # of those that are notable, in falling order

    def beside(self, workload: str) -> float:
        return self.total - self.cores.get(workload, 0.0)


class NodeUse:
    """The node's CPUs in one interval, in cores. A thread's time is credited to its last CPU."""

    def __init__(
        self, node: NodeFigures, workloads: Mapping[str, LiveWorkload], interval: float
    ) -> None:
        self._interval = interval
        self._unused = {core.cpu: core.idle_ratio or 0.0 for core in node.cores}
        self._stolen = {core.cpu: core.steal_ratio or 0.0 for core in node.cores}
        self._ran = {cpu: 1 - self._unused[cpu] - self._stolen[cpu] for cpu in self._unused}
        # For each second that a CPU ran.
        self.steal = {
            cpu: stolen / max(self._ran[cpu], _NOTABLE_NEIGHBOR_CPUS)
            for cpu, stolen in self._stolen.items()
            if stolen
        }
        self._isolated = {core.cpu for core in node.cores if core.topology.isolated}
        self._core = {
            c.cpu: c.cpu if c.topology.core is None else c.topology.core for c in node.cores
        }
        self._users: dict[int, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._present: dict[frozenset[int], _Present] = {}
        self._spare: dict[frozenset[int], float] = {}
        for name, live in workloads.items():
            for thread in [thread for process in live.processes for thread in process.busy]:
                cpu, share = thread.last_cpu, thread.run_seconds / interval
                if not thread.background:
                    self._users[cpu][name] += share
                elif cpu in self._unused:
                    # Background work gives way, so its core is there for the taking.
                    self._unused[cpu] = min(self._unused[cpu] + share, 1.0)

    def unused(self, cpus: Iterable[int]) -> float:
        return sum(self._unused.get(cpu, 0.0) for cpu in cpus)

    def spare(self, allocation: Allocation, running: float) -> float:
        reach = allocation.reach or frozenset()
        if (spare := self._spare.get(reach)) is None:
            spare = self._spare[reach] = self.unused(reach)
        quota = allocation.limits.quota_cpus
        return min(spare, max(0.0, quota - running)) if quota else spare

    def stranded(self, threads: Iterable[BusyThread], allowed: frozenset[int]) -> float:
        held_up = [
            thread
            for thread in threads
            if thread.queue_seconds >= _QUEUED_SHARE * self._interval
            and 0 < len(thread.affinity & allowed) < len(allowed)
        ]
        if not held_up:
            return 0.0
        out_of_reach = allowed.difference(self._isolated, *{thread.affinity for thread in held_up})
        return min(self._queued(held_up), self.unused(out_of_reach))

    def named_neighbors(self, live: LiveWorkload, allocation: Allocation) -> dict[str, float]:
        if sum([thread.queue_seconds for _, thread in live.busy]) < _QUEUED_SHARE * self._interval:
            return {}
        largest = self._on(allocation.reach or frozenset()).largest.copy()
        largest.pop(live.workload.name, None)
        if len(largest) > _NAMED_NEIGHBORS:
            largest.popitem()
        return largest

    def threads_per_core(self, cpus: Collection[int]) -> float:
        return len(cpus) / len({self._core.get(cpu, cpu) for cpu in cpus})

    def contention(
        self,
        live: LiveWorkload,
        allowed: frozenset[int],
        reach: frozenset[int],
        running: float | None = None,
    ) -> Contention:
        """On the CPUs in `reach`. `running` is all its use of them, where that is known."""
        threads = [thread for _, thread in live.busy if thread.last_cpu in reach]
        eager = [
            t for t in threads if t.run_seconds + t.queue_seconds > _EAGER_SHARE * self._interval
        ]
        own = max(running or 0.0, sum(thread.run_seconds for thread in threads) / self._interval)
        # Background work counts here: if a thread queues behind it, it did not give way.
        others = sum(self._ran.get(cpu, 0.0) for cpu in reach) - own
        queued, stranded = self._queued(threads), self.stranded(threads, allowed)
        stolen = sum(t.run_seconds * self.steal.get(t.last_cpu, 0.0) for t in threads)
        taken = max(0.0, min(queued - stranded, others))
        return Contention(
            queued=queued,
            stolen=stolen / self._interval,
            stranded=stranded,
            packed=self._packed(eager, allowed),
            taken=taken,
            neighbors=self._on(reach).beside(live.workload.name) if taken else 0.0,
            surplus=len(eager) - len(reach),
            free=self.unused(allowed),
        )

    def _packed(self, eager: Collection[BusyThread], allowed: frozenset[int]) -> float:
        """Whole cores that idle out of reach, as many as there are threads that share a core."""
        on_core = Counter(self._core.get(cpu) for cpu in {thread.last_cpu for thread in eager})
        sharing = [thread for thread in eager if on_core[self._core.get(thread.last_cpu)] > 1]
        if not sharing:
            return 0.0
        reached = {self._core.get(cpu) for mask in {t.affinity for t in sharing} for cpu in mask}
        cores = defaultdict(list)
        for cpu in allowed - self._isolated:
            if cpu in self._core and self._core[cpu] not in reached:
                cores[self._core[cpu]].append(self._unused[cpu])
        # A core is idle only while all of its siblings are.
        idle = [len(each) * max(0.0, sum(each) - len(each) + 1) for each in cores.values()]
        return sum(heapq.nlargest(on_core.total() - len(on_core), idle))

    def _on(self, cpus: frozenset[int]) -> _Present:
        """Worked out once, or workloads that share CPUs would each go through all the others."""
        if cpus not in self._present:
            cores: dict[str, float] = defaultdict(float)
            for cpu in cpus:
                for name, share in self._users.get(cpu, {}).items():
                    cores[name] += share
            largest = heapq.nlargest(_NAMED_NEIGHBORS + 1, cores, key=cores.__getitem__)
            notable = {n: cores[n] for n in largest if cores[n] >= _NOTABLE_NEIGHBOR_CPUS}
            self._present[cpus] = _Present(cores, sum(cores.values()), notable)
        return self._present[cpus]

    def _queued(self, threads: Iterable[BusyThread]) -> float:
        return sum(thread.queue_seconds for thread in threads) / self._interval


def pooled_processes(live: LiveWorkload, interval: float) -> int:
    eager = Counter(
        process.pid
        for process, thread in live.busy
        if thread.run_seconds + thread.queue_seconds > _POOLED_SHARE * interval
    )
    return sum(count > 1 for count in eager.values())
