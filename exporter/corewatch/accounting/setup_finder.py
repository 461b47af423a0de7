"""Reads how each busy workload was set up, so that advice can fit it."""

from collections import deque
from collections.abc import Callable, Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from itertools import takewhile
from statistics import median_high

from corewatch.accounting.thread_settings import thread_setting
from corewatch.model.peers import NOTICEABLE
from corewatch.model.processes import ProcessReading
from corewatch.model.setups import Setup, ThreadSetting
from corewatch.model.snapshot import Snapshot
from corewatch.model.spin import ProcessSpin
from corewatch.model.workloads import OTHER, LiveWorkload, WorkloadFigures
from corewatch.runtimes import RUNTIMES
from corewatch.runtimes.general import PRINTED
from corewatch.runtimes.pinners import PINNERS, Pinned
from corewatch.runtimes.runtime import Kind, Runtime
from corewatch.runtimes.settings import number, values_in

_HOLD_SECONDS = 120.0  # after it was last busy, so that advice does not change with a pause
_SWEEPS = 5  # over which its callers are counted
_MAX_ANCESTORS = 12
_UNUSED_CPUS = 0.5
_UNSEEN = ProcessSpin()


@dataclass(slots=True)
class _Known:
    setup: Setup
    busy_at: float
    callers: deque[int]


class SetupTracker:
    """`mask_of` reads a process's affinity mask, which a sweep has only for busy threads."""

    def __init__(self, mask_of: Callable[[int], str]) -> None:
        self._mask_of = mask_of
        self._known: dict[str, _Known] = {}

    def update(self, snapshot: Snapshot) -> tuple[Setup, ...]:
        sweep, before, self._known = _Sweep(snapshot, self._mask_of), self._known, {}
        for figures in snapshot.workloads:
            name = figures.workload.name
            live, known = snapshot.live_workloads.get(name), before.get(name)
            if known and name in snapshot.steady:
                self._known[name], known.busy_at = known, snapshot.time
                continue
            if live and live.active and figures.workload != OTHER:
                setup = sweep.setup(live, figures)
                callers = known.callers if known else deque(maxlen=_SWEEPS)
                callers.append(setup.callers)
                known = _Known(setup._replace(callers=median_high(callers)), snapshot.time, callers)
            if known and snapshot.time - known.busy_at < _HOLD_SECONDS:
                self._known[name] = known
        return tuple(known.setup for known in self._known.values())


class _Sweep:
    def __init__(self, snapshot: Snapshot, mask_of: Callable[[int], str]) -> None:
        self._mask_of = mask_of
        self._interval = snapshot.interval or 0.0
        self._spins = snapshot.spin.processes if snapshot.spin else {}
        self._cores = snapshot.node.cores if snapshot.node else ()
        lives = snapshot.live_workloads.values()
        self._by_pid = cache(lambda: {p.pid: p for live in lives for p in live.processes})

    def setup(self, live: LiveWorkload, figures: WorkloadFigures) -> Setup:
        """The busiest process of its runtime speaks for it."""
        working = [p for p in live.processes if p.busy or p.thread_totals] or live.processes
        process = max(
            working, key=lambda p: (self._spin(p).runtime == figures.runtime, len(p.busy))
        )
        runtime, sign = RUNTIMES.get(figures.runtime), ""
        if runtime:
            signs = self._spin(process).mapped_runtimes.union(process.environment)
            sign = next((sign for sign in runtime.variants if sign in signs), "")
            runtime = runtime.variants.get(sign, runtime)
        request = live.workload.request
        return Setup(
            live.workload.name,
            sign,
            self._pinner(live, figures),
            bool(request and request.array_task),
            self._callers(process, runtime) if runtime and runtime.kind is Kind.KERNELS else 1,
            dict(sorted(values_in(process, PRINTED[figures.runtime, sign]))),
            self._threads(live, figures),
        )

    def _threads(self, live: LiveWorkload, figures: WorkloadFigures) -> ThreadSetting | None:
        """Only while it leaves cores unused."""
        cpus = figures.allocated_cpus or (figures.allocation and len(figures.allocation.allowed))
        if not cpus or not live.busy or len(live.busy) > 2 * cpus:
            return None
        busy = sum(t.run_seconds + t.queue_seconds for _, t in live.busy) / (self._interval or 1)
        if busy > cpus - _UNUSED_CPUS:
            return None
        busy = max(busy, sum(t.run_seconds > NOTICEABLE * self._interval for _, t in live.busy))
        process, _ = max(live.busy, key=lambda pair: pair[1].run_seconds)
        by_pid, members = self._by_pid(), {p.pid for p in live.processes}
        lineage = [process, *_ancestors(process, by_pid, by_pid)]
        return thread_setting(lineage, members, self._spin(process), max(busy, 1), cpus)

    def _spin(self, process: ProcessReading) -> ProcessSpin:
        return self._spins.get(process.pid, _UNSEEN)

    def _callers(self, process: ProcessReading, pool: Runtime) -> int:
        """One caller keeps no more threads busy than the pool has."""
        least = NOTICEABLE * self._interval
        eager = [t for t in process.busy if t.run_seconds + t.queue_seconds > least]
        if len(eager) < 2:
            return 1
        cpus = frozenset().union(*{thread.affinity for thread in eager})
        asked = next(filter(None, (number(process.environment, n) for n in pool.sized_by)), None)
        if pool.one_pool:
            return max(len(eager) - min(asked or len(cpus), len(cpus)) + 1, 1) if cpus else 1
        # Python's main thread rests while an executor works. Otherwise the team was enlarged.
        if "python" in self._spin(process).mapped_runtimes and any(
            thread.tid == process.pid for thread in eager
        ):
            return 1
        # Most teams have a thread for each whole core.
        cores = {
            core.cpu if core.topology.core is None else core.topology.core
            for core in self._cores
            if core.cpu in cpus
        }
        return max(round(len(eager) / (asked or len(cores) or len(eager))), 1)

    def _pinner(self, live: LiveWorkload, figures: WorkloadFigures) -> str:
        """Of the pinned thread that queues most, or else the first."""
        allowed = figures.allocation.allowed if figures.allocation else frozenset()
        narrow = {m for m in {t.affinity for _, t in live.busy} if m and not m >= allowed}
        if not narrow:
            return ""
        held = (pair for pair in live.busy if pair[1].affinity in narrow)
        process, _ = max(held, key=lambda pair: pair[1].queue_seconds)
        ancestors = [*_ancestors(process, {p.pid for p in live.processes}, self._by_pid())]
        mask = self._mask_of(process.pid)
        inherited = [*takewhile(lambda above: self._mask_of(above.pid) == mask, ancestors)]
        pinned = Pinned(process, ancestors, len(inherited), self._spin(process).mapped_runtimes)
        return next((pinner.name for pinner in PINNERS if pinner.did(pinned)), "")


def _ancestors(
    process: ProcessReading, members: Container[int], by_pid: Mapping[int, ProcessReading]
) -> Iterator[ProcessReading]:
    for _ in range(_MAX_ANCESTORS):
        if process.pid not in members or not (parent := by_pid.get(process.parent)):
            return
        yield (process := parent)
