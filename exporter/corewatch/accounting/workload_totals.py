"""The totals of one workload, for as long as it has series."""

from dataclasses import dataclass
from operator import add

from msgspec.structs import replace

from corewatch.accounting.contention import NodeUse, pooled_processes
from corewatch.accounting.deltas import NOTHING
from corewatch.model.cgroups import CgroupLimits, CgroupUsage, MemoryMark, is_within
from corewatch.model.processes import Usage
from corewatch.model.spin import SpinReading
from corewatch.model.workloads import Allocation, LiveWorkload, WorkloadFigures
from corewatch.runtimes import RUNTIMES
from corewatch.runtimes.launchers import REMOTE_SHELLS
from corewatch.workloads.managers import BATCH_DAEMONS


@dataclass(frozen=True, slots=True)
class Interval:
    """What one workload did since the last sweep."""

    live: LiveWorkload
    delta: Usage
    cgroup_timed: bool  # whether its cgroup counted the CPU time
    spin_seconds: float | None
    allocation: Allocation | None = None
    cgroup: CgroupUsage = CgroupUsage()  # noqa: RUF009 (a tuple)
    mark: MemoryMark | None = None


class WorkloadTotals:
    def __init__(self) -> None:
        self._usage = NOTHING
        self._spin: float | None = None
        self._spare = self._stranded = 0.0
        self._throttling = CgroupLimits()  # only its counters, summed over every quota seen
        self._limits: CgroupLimits | None = None
        self._memory_peak = self._oom_kills = 0
        self._runtime = ""

    def advance(
        self,
        step: Interval,
        use: NodeUse | None,
        spin: SpinReading | None,
        interval: float | None,
    ) -> WorkloadFigures:
        live, allocation = step.live, step.allocation
        self._count(step.delta, step.spin_seconds)
        if spin and live.active:
            self._runtime = _runtime(live, spin) or self._runtime
        neighbors = {}
        if allocation:
            self._add_throttling(allocation.limits)
            if use and interval and allocation.reach:
                busy = (thread for _, thread in live.busy)
                self._spare += use.spare(allocation, step.delta.cpu_seconds / interval) * interval
                self._stranded += use.stranded(busy, allocation.allowed) * interval
                neighbors = use.named_neighbors(live, allocation)

        # Unseen is not idle: with no process in view, only the cgroup's figures stand.
        seen = bool(live.processes)
        scheduled = any(process.scheduled for process in live.processes)
        timed = interval if scheduled else None
        reaches = bool(allocation and allocation.reach)
        quota = allocation.limits.quota_cpus if allocation else None
        memory = self._memory(step)
        mark = step.mark and step.mark.peak_bytes
        request = live.workload.request
        usage, throttling = self._usage, self._throttling
        counted = seen or step.cgroup_timed or usage is not NOTHING
        return WorkloadFigures(
            workload=live.workload,
            runtime=self._runtime,
            processes=len(live.processes) if seen else None,
            threads=sum(process.threads for process in live.processes) if seen else None,
            user_seconds=usage.user_seconds if counted else None,
            system_seconds=usage.system_seconds if counted else None,
            page_faults=usage.page_faults if seen else None,
            memory_bytes=memory,
            memory_peak_bytes=None if memory is None else self._memory_peak,
            memory_limit_bytes=step.cgroup.memory_limit_bytes
            or (request.memory_bytes if request else None),
            queue_seconds=usage.queue_seconds if scheduled else None,
            voluntary_switches=usage.voluntary_switches if scheduled else None,
            involuntary_switches=usage.involuntary_switches if scheduled else None,
            spin_seconds=self._spin,
            busy_threads=len(live.busy) if timed else None,
            busy_processes=len({process.pid for process, _ in live.busy}) if timed else None,
            pooled_processes=pooled_processes(live, timed) if timed else None,
            allocated_cpus=allocation.allocated_cpus if allocation else None,
            usable_cpus=allocation.usable_cpus if allocation else None,
            quota_cpus=quota,
            throttled_seconds=throttling.throttled_seconds if quota else None,
            quota_periods=throttling.periods if quota else None,
            throttled_periods=throttling.throttled_periods if quota else None,
            spare_seconds=self._spare if reaches else None,
            stranded_seconds=self._stranded if reaches and scheduled else None,
            neighbors=neighbors,
            allocation=allocation,
            oom_kills=self._oom_kills,
            remote_shells=sum(p.command in REMOTE_SHELLS for p in live.processes) if request else 0,
            memory_mark_bytes=max(mark, self._memory_peak) if mark else None,
        )

    def go_on(
        self,
        last: WorkloadFigures,
        live: LiveWorkload,
        delta: Usage,
        spin_seconds: float | None,
        use: NodeUse,
        interval: float,
    ) -> WorkloadFigures:
        """For a steady job whose memory and limits are as they were: only counters rise."""
        usage = self._count(delta, spin_seconds)
        assert last.allocation
        self._spare += use.spare(last.allocation, delta.cpu_seconds / interval) * interval
        return replace(
            last,
            user_seconds=usage.user_seconds,
            system_seconds=usage.system_seconds,
            page_faults=usage.page_faults,
            queue_seconds=usage.queue_seconds,
            voluntary_switches=usage.voluntary_switches,
            involuntary_switches=usage.involuntary_switches,
            spin_seconds=self._spin,
            spare_seconds=self._spare,
            neighbors=last.neighbors and use.named_neighbors(live, last.allocation),
        )

    def _count(self, delta: Usage, spin_seconds: float | None) -> Usage:
        if delta is not NOTHING:
            self._usage = Usage(*map(add, self._usage, delta))
        if spin_seconds is not None:
            self._spin = (self._spin or 0.0) + spin_seconds
        return self._usage

    def _add_throttling(self, now: CgroupLimits) -> None:
        before = self._limits or CgroupLimits(quota_path=now.quota_path)
        self._limits = now
        if now.quota_path and now.quota_path == before.quota_path:
            sums = self._throttling
            self._throttling = CgroupLimits(
                throttled_seconds=sums.throttled_seconds
                + max(0.0, now.throttled_seconds - before.throttled_seconds),
                periods=sums.periods + max(0, now.periods - before.periods),
                throttled_periods=sums.throttled_periods
                + max(0, now.throttled_periods - before.throttled_periods),
            )

    def _memory(self, step: Interval) -> int | None:
        processes = step.live.processes
        memory = step.cgroup.memory_bytes
        if memory is None and processes:
            memory = sum(process.resident_bytes for process in processes)
        elif memory is not None and (group := step.live.workload.cgroup) and group.memory:
            outside = {p.cgroups.memory for p in processes if p.command not in BATCH_DAEMONS}
            if outside := {path for path in outside if not is_within(path, group.memory)}:
                memory += sum(p.resident_bytes for p in processes if p.cgroups.memory in outside)
        # The kernel's mark for each process catches a peak between two sweeps.
        marks = max((process.peak_resident_bytes for process in processes), default=0)
        marks = min(marks, step.cgroup.memory_limit_bytes or marks)
        self._memory_peak = max(
            self._memory_peak, memory or 0, marks, step.cgroup.memory_peak_bytes
        )
        self._oom_kills = max(self._oom_kills, step.cgroup.oom_kills)
        return memory


def _runtime(live: LiveWorkload, spin: SpinReading) -> str:
    """Of the runtimes that own its busy threads, the one that the table ranks first."""
    busy = {process.pid for process, _ in live.busy} or {process.pid for process in live.processes}
    pids = busy & spin.processes.keys()
    owners = {spin.processes[pid].runtime for pid in pids}
    return next((name for name in RUNTIMES if name in owners), "")
