"""One sweep: run the sources, account for what they read, and return a snapshot."""

import contextlib
import functools
import logging
import os
import time
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace

from corewatch.accounting.cores import CoreLedger
from corewatch.accounting.flows import FlowLedger, Flows
from corewatch.accounting.gpus import GpuLedger
from corewatch.accounting.meters import sole_tenants
from corewatch.accounting.peers.ledger import PeerLedger
from corewatch.accounting.privacy import without_names
from corewatch.accounting.processes import ProcessLedger
from corewatch.accounting.spin import spin_seconds
from corewatch.accounting.workloads import WorkloadLedger, WorkloadReadings
from corewatch.model.config import Config
from corewatch.model.cpus import CpuReading
from corewatch.model.processes import ProcessReading
from corewatch.model.snapshot import COLLECTORS, CollectorStatus, Snapshot
from corewatch.model.workloads import OTHER, Roster
from corewatch.sources.cgroups import CgroupReader
from corewatch.sources.cpus import CpuSource
from corewatch.sources.gpu.source import GpuSource
from corewatch.sources.host import HostPaths
from corewatch.sources.offload import Offload
from corewatch.sources.pods import PodNameReader
from corewatch.sources.processes import ProcessScanner
from corewatch.sources.spin.sampler import SpinSampler
from corewatch.sources.visibility import process_visibility
from corewatch.sources.waits import WaitReader
from corewatch.workloads.assign import Assigner

log = logging.getLogger(__name__)


@dataclass
class _Census:
    """The processes of one sweep, each in its workload, and what they used."""

    processes: Mapping[int, ProcessReading]
    rosters: Mapping[str, Roster]
    metered: set[str]
    flows: Flows
    interval: float | None
    spun: Mapping[int, float] = field(default_factory=dict)


class _Outcomes:
    """Times each collector's steps, and keeps a fault in one from costing the others."""

    def __init__(self, enabled: Collection[str]) -> None:
        self._enabled = [name for name in COLLECTORS if name in enabled]
        self._seconds = dict.fromkeys(COLLECTORS, 0.0)
        self._failed: set[str] = set()
        self._failed_before: set[str] = set()

    @contextlib.contextmanager
    def step(self, collector: str, *dependents: str) -> Iterator[None]:
        start = time.monotonic()
        try:
            yield
        except Exception as error:
            if collector not in self._failed_before:
                unforeseen = not isinstance(error, OSError)
                log.error("the %s collector failed: %s", collector, error, exc_info=unforeseen)
            self.fail(collector, *dependents)
        self._seconds[collector] += time.monotonic() - start

    def fail(self, *collectors: str) -> None:
        self._failed.update(collectors)

    def finish(self) -> tuple[CollectorStatus, ...]:
        statuses = tuple(
            CollectorStatus(name, name not in self._failed, self._seconds[name])
            for name in self._enabled
        )
        self._seconds = dict.fromkeys(COLLECTORS, 0.0)
        self._failed_before, self._failed = self._failed, set()
        return statuses


class Sweeper:
    """Holds all that lasts from one sweep to the next. `config` may be replaced at any time.

    With `functions`, sampling names functions too. `regroup` has the last word on the rosters.
    """

    def __init__(
        self,
        paths: HostPaths,
        collectors: Collection[str],
        config: Config,
        *,
        functions: bool = False,
        regroup: Callable[[Mapping[str, Roster]], Mapping[str, Roster]] = lambda rosters: rosters,
    ) -> None:
        self.config = config
        self._regroup = regroup
        self._enabled = frozenset(collectors)
        self._outcomes = _Outcomes(collectors)
        self._own_pid = os.getpid() if paths.shows_own_pids() else None
        offload = Offload()
        self._cpus = CpuSource(paths)
        self._cgroups = CgroupReader(paths)
        self._pods = PodNameReader(paths)
        self._scanner = ProcessScanner(paths, offload, self._cgroups.membership)
        self._sampler = SpinSampler(paths, offload, "spin" in collectors, functions)
        self._waits = WaitReader(paths)
        self._gpus = GpuSource(paths) if "gpu" in collectors else None
        self._assigner = Assigner()
        self._flow_ledger = FlowLedger()
        self._core_ledger = CoreLedger()
        self._process_ledger = ProcessLedger()
        self._workload_ledger = WorkloadLedger()
        self._peer_ledger = PeerLedger()
        self._gpu_ledger = GpuLedger()
        self._observed = 0.0
        self._swept: float | None = None
        self._counted: float | None = None  # the last sweep whose census did not fail

    def sweep(self) -> Snapshot:
        now, config, step = time.monotonic(), self.config, self._outcomes.step
        interval = _since(self._swept, now)
        self._observed += interval or 0.0
        snapshot = Snapshot(now, interval, self._observed)
        self._swept = now
        cpus = census = None
        with step("cpu"):
            cpus = self._cpus.read()
        with step("process", "workload", "spin"):
            census = self._take_census(config, now)
        if cpus:
            with step("cpu"):
                snapshot = self._add_cores(snapshot, cpus, census)
        if census:
            visibility = process_visibility(census.processes, self._own_pid)
            snapshot = replace(snapshot, rosters=census.rosters, visibility=visibility)
            with step("spin"):
                snapshot = self._add_spin(snapshot, census)
            with step("process"):
                snapshot = self._add_processes(snapshot, census, config.limits.processes)
            with step("workload"):
                snapshot = self._add_workloads(snapshot, census, config.limits.workloads)
            with step("workload"):
                snapshot = self._add_peers(snapshot, census)
        with step("gpu"):
            snapshot = self._add_gpus(snapshot)
        node = snapshot.node if "cpu" in self._enabled else None
        snapshot = replace(snapshot, node=node, collectors=self._outcomes.finish())
        return without_names(snapshot) if config.hide_names else snapshot

    def close(self) -> None:
        """Ends sampling and the NVML child. Safe while a sweep is under way on another thread."""
        if self._gpus:
            self._gpus.close()
        self._sampler.close()

    def _take_census(self, config: Config, now: float) -> _Census | None:
        if self._enabled <= {"cpu"}:
            return None
        interval = _since(self._counted, now)
        processes = self._scanner.scan(interval)
        self._counted = now
        jobs = self._cgroups.job_groups()
        rosters = self._regroup(self._assigner.assign(processes, config, self._pods.names(), jobs))
        metered = sole_tenants(rosters)
        flows = self._flow_ledger.update(rosters, metered)
        return _Census(processes, rosters, metered, flows, interval)

    def _add_cores(self, snapshot: Snapshot, cpus: CpuReading, census: _Census | None) -> Snapshot:
        busy = None
        if census and any(process.scheduled for process in census.processes.values()):
            busy = [thread for process in census.processes.values() for thread in process.busy]
        node = self._core_ledger.update(cpus, busy, snapshot.time, snapshot.interval)
        return replace(snapshot, node=node)

    def _add_spin(self, snapshot: Snapshot, census: _Census) -> Snapshot:
        spin = self._sampler.read([p for p in census.processes.values() if p.busy])
        census.spun = spin_seconds(census.processes, spin)
        visibility = (*snapshot.visibility, self._sampler.visibility())
        return replace(snapshot, spin=spin, visibility=visibility)

    def _add_processes(self, snapshot: Snapshot, census: _Census, limit: int) -> Snapshot:
        if "process" not in self._enabled:
            return snapshot
        accounts, omitted = self._process_ledger.update(
            census.rosters, census.flows, census.spun, census.interval, limit
        )
        return replace(snapshot, processes=accounts, omitted={"process": omitted})

    def _add_workloads(self, snapshot: Snapshot, census: _Census, limit: int) -> Snapshot:
        if "workload" not in self._enabled:
            return snapshot
        readings = WorkloadReadings(
            rosters=census.rosters,
            flows=census.flows,
            metered=census.metered,
            usages={
                name: self._cgroups.usage(roster.workload.cgroup)
                for name, roster in census.rosters.items()
                if roster.workload.cgroup
            },
            limits=functools.cache(self._cgroups.limits),
            node=snapshot.node,
            spin=snapshot.spin,
            spun=census.spun,
            interval=census.interval,
            gpu_holders=self._gpu_ledger.holders,
        )
        accounts, omitted = self._workload_ledger.update(readings, limit)
        return replace(
            snapshot, workloads=accounts, omitted={**snapshot.omitted, "workload": omitted}
        )

    def _add_peers(self, snapshot: Snapshot, census: _Census) -> Snapshot:
        rosters = [census.rosters[name] for name in _shown(snapshot)]
        peers = self._peer_ledger.update(
            rosters, self._waits.read(rosters), snapshot.spin, snapshot.time, census.interval
        )
        return replace(snapshot, peers=peers)

    def _add_gpus(self, snapshot: Snapshot) -> Snapshot:
        if not self._gpus:
            return snapshot
        reading = self._gpus.read()
        snapshot = replace(snapshot, visibility=(*snapshot.visibility, self._gpus.visibility()))
        if reading is None:
            return snapshot
        if reading.failed:
            self._outcomes.fail("gpu")
        shown = set(_shown(snapshot))
        report = self._gpu_ledger.update(reading, snapshot.rosters, shown, snapshot.interval)
        return replace(snapshot, gpus=report)


def _since(then: float | None, now: float) -> float | None:
    return None if then is None else now - then


def _shown(snapshot: Snapshot) -> list[str]:
    return [account.workload.name for account in snapshot.workloads if account.workload != OTHER]
