"""The part of a sweep that gives each workload its figures, its peers and its account."""

import functools
import math
from collections.abc import Callable, Collection
from dataclasses import replace

from corewatch.accounting.accounts import AccountTracker, Readings
from corewatch.accounting.contention import NodeUse
from corewatch.accounting.deltas import NOTHING
from corewatch.accounting.ended import EndedJobs
from corewatch.accounting.kept_split import KeptSplit
from corewatch.accounting.outside_work import out_of_sight
from corewatch.accounting.peers.tracker import PeerTracker
from corewatch.accounting.setup_finder import SetupTracker
from corewatch.accounting.sizing import sized
from corewatch.accounting.workload_figures import WorkloadReadings, WorkloadTracker
from corewatch.daemon.scans import Scan
from corewatch.findings.registry import claims
from corewatch.host.cgroups import CgroupReader
from corewatch.host.cgroups.endings import EndingWatcher
from corewatch.host.files import HostPaths
from corewatch.host.kills import KillReader
from corewatch.host.mpi_worlds import WorldReader
from corewatch.host.numa import NumaReader
from corewatch.host.offload import Offload
from corewatch.host.procfs.masks import read_mask
from corewatch.host.shortages import MemoryReader
from corewatch.host.waits.file_locks import LockReader
from corewatch.host.waits.sleeping_processes import SleepReader
from corewatch.host.waits.sleeping_threads import WaitReader, WchanCheck
from corewatch.model.cgroups import CgroupUsage
from corewatch.model.config import Limits
from corewatch.model.memory import WatchedCommand
from corewatch.model.snapshot import Snapshot
from corewatch.model.workloads import OTHER
from corewatch.workloads.suspension import SuspendedWorkloads

_ABSENT_SECONDS = 2.0


class WorkloadSweeper:
    """Its steps come in the order below. Only where it `serves` does it watch between sweeps."""

    def __init__(
        self,
        paths: HostPaths,
        cgroups: CgroupReader,
        offload: Offload,
        on_time: Callable[[], float],
        *,
        own_pid: int | None,
        serves: bool,
        root: int | None,
        command: WatchedCommand | None,
    ) -> None:
        self._cgroups, self._on_time, self._own_pid = cgroups, on_time, own_pid
        self._endings = EndingWatcher(paths, cgroups, serves)
        self._usages: dict[str, CgroupUsage] = {}
        self._workload_tracker = WorkloadTracker()
        self._suspended = SuspendedWorkloads(cgroups.is_frozen)
        self._waits, self._wchan = WaitReader(paths), WchanCheck(paths)
        self._peer_tracker = PeerTracker()
        self._setup_tracker = SetupTracker(functools.partial(read_mask, paths))
        kills = KillReader(paths, cgroups, self._endings.take_kills, root, command)
        self._memory = MemoryReader(paths, cgroups, offload, kills)
        self._numa = NumaReader(paths, cgroups)
        self._sleeps = SleepReader(paths, offload, own_pid)
        self._worlds, self._locks = WorldReader(paths, offload), LockReader(paths)
        self._account_tracker = AccountTracker(claims)
        self._ended_jobs = EndedJobs()

    def add_workloads(
        self, snapshot: Snapshot, scan: Scan, limits: Limits, gpu_holders: Collection[str]
    ) -> Snapshot:
        if snapshot.node and scan.interval:
            scan.use = NodeUse(snapshot.node, scan.live_workloads, scan.interval)
        last, steady = self._usages, snapshot.steady
        self._usages = {
            name: self._cgroups.usage(
                group, last.get(name) if name in steady else None, self._on_time
            )
            for name, live in scan.live_workloads.items()
            if (group := live.workload.cgroup)
        }
        unmoved = {
            name
            for name in steady
            if self._usages[name].most_charged_bytes == last[name].most_charged_bytes
        }
        self._endings.follow(scan.live_workloads, unmoved)
        readings = WorkloadReadings(
            live_workloads=scan.live_workloads,
            deltas=scan.deltas,
            cgroup_timed=scan.cgroup_timed,
            usages=self._usages,
            limits=functools.cache(self._cgroups.limits),
            node=snapshot.node,
            spin=snapshot.spin,
            spun=scan.spun,
            interval=scan.interval,
            gpu_holders=gpu_holders,
            use=scan.use,
            newcomers=scan.newcomers.workloads,
            marks=self._endings.mark,
            steady=steady,
        )
        limit = limits.workloads_on(len(snapshot.node.cores) if snapshot.node else 0)
        accounts, omitted = self._workload_tracker.update(readings, limit)
        return replace(
            snapshot,
            workloads=accounts,
            suspended=self._suspended.update(scan.live_workloads, accounts),
            omitted={**snapshot.omitted, "workload": omitted},
            newcomer_cpus=self._workload_tracker.waiting_cpus,
        )

    def add_peers(self, snapshot: Snapshot, scan: Scan) -> Snapshot:
        shown = [scan.live_workloads[name] for name in shown_names(snapshot)]
        scan.waits = self._waits.read([w for w in shown if w.workload.name not in snapshot.steady])
        steal = scan.use.steal if scan.use else {}
        peers = self._peer_tracker.update(
            shown, scan.waits, snapshot.spin, scan.interval, steal, snapshot.steady
        )
        visibility = (*snapshot.visibility, self._wchan.visibility())
        return replace(snapshot, peers=peers, visibility=visibility)

    def add_setups(self, snapshot: Snapshot) -> Snapshot:
        return replace(snapshot, setups=self._setup_tracker.update(snapshot))

    def add_accounts(self, snapshot: Snapshot, scan: Scan, pause: float | None) -> Snapshot:
        shown = {name: scan.live_workloads[name] for name in shown_names(snapshot)}
        deltas, memory = (
            scan.deltas.processes,
            snapshot.node.memory_bytes if snapshot.node else None,
        )
        # A kill must be told, however young its victim.
        known = shown | {name: scan.live_workloads[name] for name in self._workload_tracker.waiting}
        interval = scan.interval or 0.0
        short = self._memory.read(scan.live_workloads, known, deltas, interval, scan.grouping)
        snapshot = replace(snapshot, shortages=tuple(sized(each, memory) for each in short))
        spared = snapshot.suspended | snapshot.steady
        remote = self._numa.read(shown.values(), snapshot.node, snapshot.time)
        snapshot = replace(snapshot, remote_memory=remote)
        awake = [live for name, live in shown.items() if name not in spared]
        groups = self._locks.read(awake, deltas, interval)
        sleeps = self._sleeps.read(awake, deltas)._replace(groups=groups)
        absent = self._absence(scan, pause)
        spins = snapshot.spin.processes if snapshot.spin else {}
        lone = self._worlds.read(awake, spins, scan.waits.uptime)
        read = Readings(scan.waits, scan.use, deltas, sleeps, absent, self._own_pid, lone)
        snapshot = replace(snapshot, accounts=self._account_tracker.update(snapshot, read))
        for name in out_of_sight(snapshot):
            self._endings.doubt(name)
        ended = self._ended_jobs.update(snapshot, self._endings.mark)
        return replace(snapshot, ended=ended, sleeps=read.sleeps)

    def well(self) -> dict[str, KeptSplit]:
        return self._account_tracker.well()

    def serve_on(self, port: int) -> None:
        self._sleeps.serve_on(port)

    def close(self) -> None:
        self._wchan.close()
        self._endings.close()

    def _absence(self, scan: Scan, pause: float | None) -> float:
        """The time beyond the pause in which this process neither ran nor waited for a core."""
        own = scan.deltas.processes.get(self._own_pid or 0, NOTHING)
        late = (scan.interval or 0.0) - (pause or math.inf) - own.cpu_seconds - own.queue_seconds
        return late if late > _ABSENT_SECONDS else 0.0


def shown_names(snapshot: Snapshot) -> list[str]:
    return [name for each in snapshot.workloads if (name := each.workload.name) != OTHER.name]
