"""One sweep: run the sources, account for what they read, and return a snapshot."""

import os
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from corewatch.accounting.core_totals import CoreTracker
from corewatch.accounting.gpu_feeders import feeders_among
from corewatch.accounting.gpu_totals import GpuInterval, GpuTracker
from corewatch.accounting.lean_profile import LeanProfile
from corewatch.accounting.outside_work import without_partial_time
from corewatch.accounting.privacy import without_names, without_slow_files
from corewatch.accounting.process_totals import ProcessTracker
from corewatch.accounting.spin_seconds import spin_seconds
from corewatch.daemon.metrics.finding_info import FindingWords
from corewatch.daemon.scans import Regroup, Scan, WorkloadScanner
from corewatch.daemon.sweep_steps import Outcomes
from corewatch.daemon.workload_sweep import WorkloadSweeper, shown_names
from corewatch.findings.thresholds import in_force
from corewatch.host.cgroups import CgroupReader
from corewatch.host.files import HostPaths
from corewatch.host.gpu.devices import DeviceFiles
from corewatch.host.gpu.source import GpuSource
from corewatch.host.offload import Offload
from corewatch.host.procfs import cold_facts
from corewatch.host.procfs.core_times import CpuSource
from corewatch.host.procfs.visibility import process_visibility
from corewatch.host.sampling.access import library_visibility
from corewatch.host.sampling.sampler import SpinSampler
from corewatch.model.config import Config
from corewatch.model.cpus import CpuReading
from corewatch.model.memory import WatchedCommand
from corewatch.model.snapshot import LEAN, Snapshot, Visibility
from corewatch.model.workloads import LiveWorkload

if TYPE_CHECKING:
    from corewatch.daemon.code_sweep import CodeSweeper

_LATE_SHARE = 0.02  # of the interval; a read that is less late than this is taken as it is


class Sweeper:
    """Holds all that lasts from one sweep to the next. `config` may be replaced at any time.

    With `functions`, sampling names functions too. `code_of` selects workloads whose stacks are
    read, whatever the config says. `regroup` has the last word on the workloads.
    Kept descriptors may take `descriptor_share` of the memory limit that this process is under.
    With a `root`, it reads only that process's descendants, its job and neighbours that hold it up.
    With a `profile` it is scraped, so that newcomers wait for their series.
    """

    def __init__(
        self,
        paths: HostPaths,
        collectors: Collection[str],
        config: Config,
        *,
        functions: bool = False,
        code_of: Callable[[LiveWorkload], bool] | None = None,
        descriptor_share: float = 0.0,
        root: int | None = None,
        command: WatchedCommand | None = None,
        profile: str | None = None,
        regroup: Regroup = lambda live_workloads: live_workloads,
    ) -> None:
        self.config = config
        cold_facts.read_from(paths.procfs)
        self._paths, self._code_of, self._profile = paths, code_of, profile
        self._enabled, self._outcomes = frozenset(collectors), Outcomes(collectors)
        self._own_pid = os.getpid() if paths.shows_own_pids() else None
        offload, self._cgroups = Offload(), CgroupReader(paths)
        shared = paths, self._cgroups, offload, self._on_time
        self._cpus, self._core_tracker = CpuSource(paths), CoreTracker()
        self._scanner = WorkloadScanner(
            *shared, descriptor_share=descriptor_share, root=root, profile=profile, regroup=regroup
        )
        self._sampler = SpinSampler(paths, offload, "spin" in collectors, functions)
        self._process_tracker = ProcessTracker()
        serves = bool(profile and "workload" in collectors)
        self._workloads = WorkloadSweeper(
            *shared, own_pid=self._own_pid, serves=serves, root=root, command=command
        )
        self._gpus = GpuSource(paths) if "gpu" in collectors else None
        self._gpu_files, self._gpu_tracker = DeviceFiles(paths, offload), GpuTracker()
        self._code: CodeSweeper | None = None
        self._lean, self._words = LeanProfile(), FindingWords()
        self._visibility: tuple[object, tuple[Visibility, ...]] = None, ()  # with what it is of
        self._observed = 0.0
        self._swept: float | None = None
        self._interval: float | None = None

    def sweep(self, pause: float | None = None) -> Snapshot:
        """A caller that is suspended along with what it watches gives the `pause` it meant."""
        now, config, step = time.monotonic(), self.config, self._outcomes.step
        interval = _since(self._swept, now)
        self._observed += interval or 0.0
        snapshot = Snapshot(now, interval, self._observed)
        self._swept, self._interval = now, interval
        cpus = scan = None
        with step("cpu"):
            cpus = self._cpus.read()
        with step("process", "workload", "spin"):
            scan = None if self._enabled <= {"cpu"} else self._scanner.scan(config, now)
        if cpus:
            with step("cpu"):
                snapshot = self._add_cores(snapshot, cpus, scan)
        if scan:
            visibility = self._process_visibility(scan)
            snapshot = replace(
                snapshot,
                live_workloads=scan.live_workloads,
                visibility=visibility,
                steady=scan.turns.steady,
            )
            with step("spin"):
                snapshot = self._add_spin(snapshot, scan)
            with step("process"):
                snapshot = self._add_processes(snapshot, scan, config.limits.processes)
            with step("workload"):
                if "workload" in self._enabled:
                    holders = self._gpu_tracker.holders
                    snapshot = self._workloads.add_workloads(snapshot, scan, config.limits, holders)
            with step("workload"):
                snapshot = self._workloads.add_peers(snapshot, scan)
            with step("workload"):
                snapshot = self._workloads.add_setups(snapshot)
        with step("gpu"):
            snapshot = self._add_gpus(snapshot, scan)
        if scan:
            with step("workload"):
                snapshot = self._workloads.add_accounts(snapshot, scan, pause)
            with step("workload"):
                well, holders = self._workloads.well(), self._gpu_tracker.holders
                self._scanner.plan_turns(snapshot, scan, well, holders)
            with step("workload"):
                self._scanner.look_around_if_held_up(snapshot, scan)
            with step("workload"):
                snapshot = self._add_code(snapshot, config)
        if self._profile == LEAN:
            snapshot = self._lean.apply(snapshot, in_force(config.alerts))
        snapshot = without_partial_time(snapshot) if self._profile else snapshot
        snapshot = snapshot if self._names_code(config) else without_slow_files(snapshot)
        snapshot = without_names(snapshot) if config.hide_names else snapshot
        if self._profile and scan:
            with step("workload"):
                snapshot = self._words.added_to(snapshot, config)
        node = snapshot.node if "cpu" in self._enabled else None
        return replace(snapshot, node=node, collectors=self._outcomes.finish())

    def serve_on(self, port: int) -> None:
        """Tell it where the exporter listens."""
        self._workloads.serve_on(port)

    def close(self) -> None:
        """Ends sampling and the NVML child. Safe while a sweep is under way on another thread."""
        if self._gpus:
            self._gpus.close()
        if self._code:
            self._code.close()
        self._sampler.close()
        self._workloads.close()

    def _on_time(self) -> float:
        """The share of a counter's rise, as just read, that came before this sweep's time stamp.

        A starved sweep reads its counters long after the stamp. The rest is left for the next one.
        """
        interval, swept = self._interval, self._swept
        if not interval or swept is None:
            return 1.0
        if (late := time.monotonic() - swept) < _LATE_SHARE * interval:
            return 1.0
        return interval / (interval + late)

    def _process_visibility(self, scan: Scan) -> tuple[Visibility, ...]:
        facts = scan.grouping, scan.hung, scan.interval is None
        if scan.grouping is None or facts != self._visibility[0]:
            self._visibility = facts, process_visibility(scan.processes, self._own_pid, scan.hung)
        return self._visibility[1]

    def _add_cores(self, snapshot: Snapshot, cpus: CpuReading, scan: Scan | None) -> Snapshot:
        busy = None
        if scan and any(process.scheduled for process in scan.processes.values()):
            busy = [thread for process in scan.processes.values() for thread in process.busy]
        node = self._core_tracker.update(cpus, busy, snapshot.time, snapshot.interval)
        return replace(snapshot, node=node)

    def _add_spin(self, snapshot: Snapshot, scan: Scan) -> Snapshot:
        at_work = [
            w
            for name, w in scan.live_workloads.items()
            if name not in scan.turns.unsampled and any(p.thread_totals for p in w.processes)
        ]
        # The exporter is busy only as it starts, and its own code is not worth the reading.
        others = ([p for p in live.processes if p.pid != self._own_pid] for live in at_work)
        naming = self._code.room if self._code and self._names_code(self.config) else 0.0
        spared = [scan.live_workloads[name].processes for name in scan.turns.unsampled]
        spin = self._sampler.read(*others, spared=spared, naming=naming)
        for live in at_work:
            scan.spun |= spin_seconds(live, spin)
        visibility = (*snapshot.visibility, self._sampler.visibility(), library_visibility(spin))
        return replace(snapshot, spin=spin, visibility=visibility)

    def _add_processes(self, snapshot: Snapshot, scan: Scan, limit: int) -> Snapshot:
        if "process" not in self._enabled or self._profile == LEAN:
            return snapshot
        accounts, omitted = self._process_tracker.update(
            scan.live_workloads, scan.deltas, scan.spun, scan.interval, limit, scan.newcomers.pids
        )
        return replace(snapshot, processes=accounts, omitted={"process": omitted})

    def _names_code(self, config: Config) -> bool:
        return not config.hide_names and bool(config.name_code or self._code_of)

    def _add_code(self, snapshot: Snapshot, config: Config) -> Snapshot:
        if not self._names_code(config):
            if self._code:
                self._code.close()
                self._code = None
            return snapshot
        if not self._code:
            from corewatch.daemon.code_sweep import CodeSweeper

            events = "spin" in self._enabled
            self._code = CodeSweeper(self._paths, self._cgroups, events, self._code_of)
        return replace(snapshot, code=self._code.update(snapshot, config.alerts))

    def _add_gpus(self, snapshot: Snapshot, scan: Scan | None) -> Snapshot:
        if not self._gpus:
            return snapshot
        reading = self._gpus.read(held=bool(self._gpu_tracker.given))
        snapshot = replace(snapshot, visibility=(*snapshot.visibility, self._gpus.visibility()))
        if reading is None:
            return snapshot
        if reading.failed:
            self._outcomes.fail("gpu")
        limits, usages = in_force(self.config.alerts), scan.deltas.workloads if scan else {}
        swept = GpuInterval(
            snapshot.interval,
            snapshot.live_workloads,
            set(shown_names(snapshot)),
            limits,
            self._gpu_files.read(snapshot.live_workloads),
            snapshot.suspended,
            feeders_among(self._gpu_tracker.holders, snapshot, usages, limits),
        )
        return replace(snapshot, gpus=self._gpu_tracker.update(reading, swept))


def _since(then: float | None, now: float) -> float | None:
    return None if then is None else now - then
