"""The first part of a sweep: every process, in its workload, and which of them are spared."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field

from corewatch.accounting.cgroup_time import alone_in_cgroup
from corewatch.accounting.contention import NodeUse
from corewatch.accounting.deltas import NOTHING, DeltaTracker, UsageDeltas
from corewatch.accounting.kept_split import KeptSplit
from corewatch.accounting.light_workloads import light_processes
from corewatch.accounting.newcomers import Clock, Newcomers
from corewatch.accounting.steady_jobs import SteadyJobs, Turns
from corewatch.host.cgroups import CgroupReader
from corewatch.host.descriptors import MAX_KEPT_BYTES
from corewatch.host.files import HostPaths, read_uptime
from corewatch.host.offload import Offload
from corewatch.host.pods import PodNameReader
from corewatch.host.procfs.job_scope import JobScope, can_be_narrowed
from corewatch.host.procfs.process_table import ProcessScanner
from corewatch.model.config import Config
from corewatch.model.peers import WaitReading
from corewatch.model.processes import ProcessReading
from corewatch.model.snapshot import LEAN, Snapshot
from corewatch.model.workloads import LiveWorkload
from corewatch.workloads.assign import Assigner

_HELD_UP_CPUS = 0.1
Regroup = Callable[[Mapping[str, LiveWorkload]], Mapping[str, LiveWorkload]]


@dataclass
class Scan:
    """The processes of one sweep, each in its workload, and what they used."""

    processes: Mapping[int, ProcessReading]
    hung: int  # processes whose details two sweeps in a row have waited for
    live_workloads: Mapping[str, LiveWorkload]
    newcomers: Newcomers
    cgroup_timed: set[str]
    deltas: UsageDeltas
    interval: float | None
    turns: Turns
    grouping: int | None  # the same for as long as each workload has the same processes
    # Later steps of the sweep add to these.
    spun: dict[int, float]  # seconds, by PID
    use: NodeUse | None = None
    waits: WaitReading = field(default_factory=WaitReading)


class WorkloadScanner:
    """Its options are the Sweeper's."""

    def __init__(
        self,
        paths: HostPaths,
        cgroups: CgroupReader,
        offload: Offload,
        on_time: Callable[[], float],
        *,
        descriptor_share: float,
        root: int | None,
        profile: str | None,
        regroup: Regroup,
    ) -> None:
        self._procfs, self._cgroups = paths.procfs, cgroups
        self._profile, self._regroup = profile, regroup
        limit = cgroups.usage(cgroups.own()).memory_limit_bytes
        room = min(descriptor_share * limit, MAX_KEPT_BYTES) if limit else MAX_KEPT_BYTES
        self._scanner = ProcessScanner(
            paths, offload, cgroups.membership, on_time, 0 if root else room
        )
        self._scope = None
        if root and can_be_narrowed(paths):
            self._scope = JobScope(paths, cgroups, offload, root)
        self._pods, self._assigner = PodNameReader(paths), Assigner()
        self._delta_tracker, self._newcomers = DeltaTracker(), Newcomers()
        self._steady_jobs = SteadyJobs(cgroups.grant_files, cgroups.kept.read)
        self._light: set[int] = set()
        self._cgroup_timed: tuple[int | None, set[str]] = None, set()  # with its grouping
        self._counted: float | None = None  # the last scan that did not fail

    def scan(self, config: Config, now: float) -> Scan:
        interval = None if self._counted is None else now - self._counted
        scope = self._scope
        only, older = (scope.pids(interval), scope.older) if scope else (None, ())
        spared = self._steady_jobs.spared()
        processes = self._scanner.scan(interval, only, older, spared, self._light)
        self._counted = now
        self._cgroups.kept.begin_sweep(self._scanner.descriptors)
        populated = self._steady_jobs.populated(processes)
        jobs = scope.job_groups() if scope else self._cgroups.job_groups(None, populated)
        live_workloads = self._regroup(
            self._assigner.assign(processes, config, self._pods.names(), jobs)
        )
        grouping = self._assigner.grouping if self._profile else None
        if grouping is None or grouping != self._cgroup_timed[0]:
            self._cgroup_timed = grouping, alone_in_cgroup(live_workloads)
        cgroup_timed = self._cgroup_timed[1]
        deltas = self._delta_tracker.update(live_workloads, cgroup_timed, older)
        if self._profile:
            clock = Clock(now, read_uptime(self._procfs), interval)
            alive = None if self._profile == LEAN else deltas.alive
            self._newcomers.update(live_workloads, clock, alive)
        turns = self._steady_jobs.choose(live_workloads, deltas, now, interval or 1.0)
        spun = self._steady_jobs.spin_seconds(turns, deltas)
        hung, new = self._scanner.hung, self._newcomers
        found = processes, hung, live_workloads, new, cgroup_timed
        return Scan(*found, deltas, interval, turns, grouping, spun)

    def plan_turns(
        self, snapshot: Snapshot, scan: Scan, well: Mapping[str, KeptSplit], gpus: Collection[str]
    ) -> None:
        """Only a scraped exporter spares jobs, and none after a sweep that failed in part."""
        spares = self._profile and snapshot.accounts
        may = scan.cgroup_timed if spares and snapshot.peers else ()
        well = {name: kept for name, kept in well.items() if name in may and name not in gpus}
        self._steady_jobs.learn(snapshot, well, scan.deltas, scan.spun)
        self._light = light_processes(snapshot, gpus) if spares else set()

    def look_around_if_held_up(self, snapshot: Snapshot, scan: Scan) -> None:
        """Threads that queue only behind each other are no reason to look."""
        if not (self._scope and scan.use and scan.interval):
            return
        for figures in snapshot.workloads:
            live, given = scan.live_workloads.get(figures.workload.name), figures.allocation
            if live and given and any(p.pid in self._scope.own for p, _ in live.busy):
                used = scan.deltas.workloads.get(figures.workload.name, NOTHING).cpu_seconds
                reach = given.reach or given.allowed
                there = scan.use.contention(live, given.allowed, reach, used / scan.interval)
                if there.taken + there.stranded > _HELD_UP_CPUS:
                    self._scope.look_around()
