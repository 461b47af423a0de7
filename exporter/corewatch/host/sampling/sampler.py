"""The spin collector: each sweep, what the busy threads were doing since the one before."""

import functools
import threading
import time
from collections import deque
from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass, field

from corewatch.host.files import HostPaths
from corewatch.host.offload import Offload
from corewatch.host.sampling.access import find_access
from corewatch.host.sampling.alarm import Alarm
from corewatch.host.sampling.counters import Counters
from corewatch.host.sampling.estimate import MIN_SAMPLES
from corewatch.host.sampling.fight_finder import FightFinder, Member
from corewatch.host.sampling.image import Files, Image
from corewatch.host.sampling.inspector import Inspector, Samples
from corewatch.host.sampling.loader import Loader
from corewatch.host.sampling.main_thread import MainThreadCode
from corewatch.host.sampling.native_looks import NativeLooks
from corewatch.host.sampling.openmp_code import OpenMpCode
from corewatch.host.sampling.owner import Owner
from corewatch.host.sampling.process_fights import ProcessFights
from corewatch.host.sampling.read_variables import ReadVariables
from corewatch.host.sampling.sampled_threads import BURST_SHARES, Events, SampledThread
from corewatch.host.stacks.python_looks import PythonLooks
from corewatch.host.turns import interleaved
from corewatch.model.processes import BusyThread, ProcessReading
from corewatch.model.snapshot import Visibility
from corewatch.model.spin import ProcessSpin, SpinReading
from corewatch.runtimes.thread_variables import IN_FILES

IDLE_SECONDS = 330.0  # without a sweep, after which sampling stops
THREAD_MEMORY_SECONDS = 4.0  # beyond one interval, for a thread that is no longer busy
PROCESS_MEMORY_SECONDS = 300.0
MAX_RESTING_PROCESSES = 512
MAX_CACHED_ADDRESSES = 32_768  # over all processes
PATIENCE_SECONDS = 3.0  # for a file to be read, after which its name has to do
_BRIEF_SHARE = 0.02
_LONGEST_INTERVAL = 60.0
INSPECTORS: tuple[Callable[[], Inspector], ...] = (
    PythonLooks,
    NativeLooks,
    MainThreadCode,
    OpenMpCode,
    ReadVariables,
)


@dataclass(slots=True)
class _Process:
    image: Image
    fights: ProcessFights
    owner: Owner = field(default_factory=Owner)
    probes: dict[int, SampledThread] = field(default_factory=dict)
    wanted_at: float = 0.0  # when it was last busy, sampled or not
    tallied_at: float = 0.0
    unread: bool = False  # when it last had an estimate
    missing: list[int] = field(default_factory=list)  # sampled addresses not yet placed
    inspectors: list[Inspector] = field(default_factory=lambda: [each() for each in INSPECTORS])

    def samples(self) -> Samples:
        return {tid: probe.pending for tid, probe in self.probes.items() if any(probe.pending)}

    def busy_probes(self, now: float) -> list[SampledThread]:
        return [p for p in self.probes.values() if p.busy_at == now] if self.image.layout else []


class SpinSampler:
    """Without `sample` it only names runtimes. With `functions`, it names functions too."""

    def __init__(
        self, paths: HostPaths, offload: Offload, sample: bool, functions: bool = False
    ) -> None:
        self._procfs = paths.procfs
        self._access = find_access(paths, sample)
        self._events = Events(self._access.kernel)
        self._fights = FightFinder(self._access.kernel)
        self._counters = Counters(paths.sysfs)
        self._naming = 0.0
        self._files = Files(functions)
        self._loader = Loader(offload)
        self._processes: dict[tuple[int, int, int], _Process] = {}
        self._read_at = time.monotonic()
        self._lock = threading.Lock()
        self._intervals: deque[float] = deque(maxlen=3)
        self._burst_ends = {
            share: Alarm(self._lock, functools.partial(self._events.end_bursts, share))
            for share in BURST_SHARES
        }
        self._idle = Alarm(self._lock, self._stop)

    def visibility(self) -> Visibility:
        return self._access.visibility

    def read(
        self,
        *workloads: Sequence[ProcessReading],
        spared: Sequence[Sequence[ProcessReading]] = (),
        naming: float = 0.0,
    ) -> SpinReading:
        """Call once a sweep. A thread's first estimate comes a sweep after it is first busy.

        The `spared` workloads are not sampled, and what is known of them is kept.
        Given memory for `naming`, it names the variables and lines that threads fight over.
        """
        with self._lock:
            now = time.monotonic()
            interval, self._read_at = now - self._read_at, now
            self._intervals.append(interval)
            tracked = [
                [(r, self._track(r, now)) for r in own if _is_at_work(r)] for own in workloads
            ]
            busy = list(interleaved(tracked))
            self._forget(now, interval, {each.pid for own in spared for each in own})
            room = MAX_CACHED_ADDRESSES // max(len(busy), 1)
            for reading, process in busy:
                self._collect(reading, process, now, interval, room)
            self._naming = naming
            members = [[Member(r, p.fights, p.samples) for r, p in own] for own in tracked]
            self._fights.prepare(members if self._access.sample else (), now)
            self._load(busy, now)
            lent = self._fights.judge(now, self._events.to_lend)
            if fighting := [(r, p) for r, p in busy if p.fights.ask_for_names(naming)]:
                self._load(fighting, now)
            spins = {r.pid: self._conclude(r, p, now) for r, p in busy if p.image.layout}
            wanted = (interleaved(p.busy_probes(now) for _, p in own) for own in tracked)
            self._events.assign(wanted, now, lent)
            self._fights.start()
            self._plan_ahead()
            counts = self._counters.read(workloads, now, spared) if self._access.sample else ()
            waiting = (r.pid for r, p in busy if self._is_undecided(p, spins.get(r.pid)))
            unread = (
                pid
                for (pid, _, _), each in self._processes.items()
                if each.unread and each.wanted_at == now
            )
            undecided = self._fights.undecided(now).union(waiting)
            return SpinReading(spins, counts, undecided, frozenset(unread))

    def close(self) -> None:
        """Stop sampling. A later `read` starts afresh."""
        with self._lock:
            self._stop()

    def _track(self, reading: ProcessReading, now: float) -> _Process:
        key = reading.pid, reading.start_ticks, reading.image
        if (process := self._processes.get(key)) is None:
            image = Image(self._procfs, reading.pid, self._files)
            process = self._processes[key] = _Process(
                image, ProcessFights(image, now), tallied_at=now
            )
        process.wanted_at = now
        return process

    def _is_brief(self) -> bool:
        """Whether a second scraper has cut this interval short, so that it has few samples."""
        return self._intervals[-1] < max(self._intervals) / 2

    def _is_undecided(self, process: _Process, spin: ProcessSpin | None) -> bool:
        """A mark may show in only one look of several."""
        marked = spin and any(map(any, (spin.native_looks, *spin.python_looks.values())))
        return bool(marked) or self._is_brief() or self._loader.is_loading(process.image)

    def _forget(self, now: float, interval: float, spared: Container[int]) -> None:
        resting = []
        for key, process in self._processes.items():
            if process.wanted_at == now:
                continue
            if key[0] in spared:
                process.wanted_at, process.image.was_spared = now, True
            else:
                resting.append((process.wanted_at, key))
            if process.probes:
                process.image.forget_addresses()
                self._forget_threads(process, now - interval)
        for i, (wanted_at, key) in enumerate(sorted(resting, reverse=True)):
            if i >= MAX_RESTING_PROCESSES or now - wanted_at > PROCESS_MEMORY_SECONDS:
                self._drop(self._processes.pop(key))

    def _forget_threads(self, process: _Process, last_sweep: float) -> None:
        for probe in list(process.probes.values()):
            if last_sweep - probe.busy_at > THREAD_MEMORY_SECONDS:
                self._events.release(process.probes.pop(probe.tid))

    def _drop(self, process: _Process) -> None:
        self._loader.cancel(process.image)
        for probe in process.probes.values():
            self._events.release(probe)

    def _collect(
        self, reading: ProcessReading, process: _Process, now: float, interval: float, room: int
    ) -> None:
        addresses: list[int] = []
        for thread in reading.busy if self._access.sample else ():
            if _wakes_briefly(thread, interval):
                continue
            if (probe := process.probes.get(thread.tid)) is None:
                probe = process.probes[thread.tid] = SampledThread(thread.tid)
            probe.collect(thread, now, max(self._intervals))
            addresses += probe.pending.user
            addresses += probe.pending.kernel
        self._forget_threads(process, now - interval)
        process.missing = process.image.learn(addresses, len(process.probes), room)
        image, samples = process.image, process.samples()
        if image.layout and samples:
            image.is_limited = not reading.environment.keys().isdisjoint(IN_FILES)
            asked = ((each.read, each.wanted(image, samples, now)) for each in process.inspectors)
            image.asked = [(read, wanted) for read, wanted in asked if wanted]
            image.was_spared &= self._is_brief()

    def _load(self, busy: list[tuple[ProcessReading, _Process]], now: float) -> None:
        for reading, process in busy:
            if process.missing or process.image.asked or process.image.is_due(now):
                live_thread = reading.busy[0].tid if reading.busy else reading.pid
                self._loader.request(process.image, process.missing, live_thread)
        self._loader.run()

    def _conclude(self, reading: ProcessReading, process: _Process, now: float) -> ProcessSpin:
        image = process.image
        loading = bool(process.missing) and self._loader.is_loading(image)
        samples: Samples = {}
        if not loading or now - process.tallied_at > PATIENCE_SECONDS:
            process.tallied_at, samples = now, process.samples()
            for probe in process.probes.values():
                probe.tally(image, now, self._events.kernel)
        every = {p.tid: p.estimate for p in process.busy_probes(now) if p.estimate}
        estimates = {tid: e for tid, e in every.items() if e.samples >= MIN_SAMPLES}
        seen = {tid: estimate.runtimes for tid, estimate in estimates.items()}
        work = (estimate.code.work for estimate in estimates.values())
        spin = ProcessSpin(
            {tid: e.spin_ratio for tid, e in estimates.items() if e.spin_ratio is not None},
            process.owner.update(now, image.runtimes, seen, len(reading.busy) > 1, work),
            {tid: estimate.code for tid, estimate in estimates.items()},
            image.runtimes | image.builds(),
            {
                tid: (e.spin_ratio * e.samples, e.samples)
                for tid, e in every.items()
                if e.spin_ratio is not None
            },
            any(estimate.unread for estimate in estimates.values()),
            {tid: e.collecting_ratio for tid, e in every.items() if e.collecting_ratio},
            frozenset(tid for tid, e in every.items() if e.in_program),
            {tid: e.fresh for tid, e in every.items() if process.probes[tid].tallied_at == now},
            asking={tid: e.asks for tid, e in estimates.items() if e.asks},
            batches={t: p.window.latest for t, p in process.probes.items() if p.tallied_at == now},
            fights=process.fights.fights(samples, reading, self._events.kernel, bool(self._naming)),
        )
        process.unread = spin.unread if estimates else process.unread
        for inspector in process.inspectors:
            spin = inspector.add_to(spin, image, samples, now)
        return spin

    def _plan_ahead(self) -> None:
        """Until the next sweep, bursts must end, and all must stop if that sweep never comes."""
        for share in self._events.burst_shares():
            self._burst_ends[share].set(share * min(max(self._intervals), _LONGEST_INTERVAL))
        if self._processes:
            self._idle.set(IDLE_SECONDS)

    def _stop(self) -> None:
        for alarm in (*self._burst_ends.values(), self._idle):
            alarm.cancel()
        self._fights.close()
        self._counters.close()
        while self._processes:
            self._drop(self._processes.popitem()[1])


def _is_at_work(reading: ProcessReading) -> bool:
    return bool(reading.busy or reading.thread_totals) and not reading.kernel_thread


def _wakes_briefly(thread: BusyThread, interval: float) -> bool:
    """Such as a timer thread that counts as busy only because it queues."""
    return (
        thread.run_seconds < _BRIEF_SHARE * interval
        and thread.voluntary_switches > thread.involuntary_switches
    )
