"""Decides which threads are sampled, and how often, within a bounded number of events."""

import errno
import resource
from collections import deque

from corewatch.model.processes import BusyThread
from corewatch.sources.spin.estimate import Batch, Estimate, Window
from corewatch.sources.spin.events import Event, Pointers
from corewatch.sources.spin.image import Image

MAX_EVENTS = 256
SAMPLES_PER_SWEEP = 160  # half a ring
_MIN_PERIOD_MS, _MAX_PERIOD_MS = 10, 400
_ODD_FRACTION_MS = 0.618  # keeps the period out of step with loops that take a round time
_MAX_PENDING = 2 * SAMPLES_PER_SWEEP
_RETRY_SECONDS = 60.0
_EXHAUSTED = (errno.ENOMEM, errno.EMFILE, errno.ENFILE)


class Probe:
    """One busy thread: its event while it has one, and what its samples have shown."""

    def __init__(self, tid: int) -> None:
        self.tid = tid
        self.event: Event | None = None
        self.estimate: Estimate | None = None
        self.busy_at = 0.0
        self.turn_at = 0.0
        self.retry_at = 0.0
        self.pending = Pointers([], [])  # samples that wait for their files to be read
        self._window = Window()
        self._run_seconds = self._system_seconds = 0.0  # that the pending samples cover
        self._recent_runs: deque[float] = deque(maxlen=3)

    def collect(self, thread: BusyThread, now: float) -> None:
        self.busy_at = now
        self._recent_runs.append(thread.run_seconds)
        if self.event:
            user, kernel = self.event.drain()
            if len(self.pending.user) + len(self.pending.kernel) <= _MAX_PENDING:
                user += self.pending.user
                kernel += self.pending.kernel
            self.pending = Pointers(user, kernel)
            self._run_seconds += thread.run_seconds
            self._system_seconds += thread.system_seconds

    def tally(self, image: Image, now: float, kernel: bool) -> None:
        if not any(self.pending):
            return
        in_kernel = image.count(self.pending.kernel) if kernel else None
        user = image.count(self.pending.user)
        batch = Batch(now, user, in_kernel, self._run_seconds, self._system_seconds)
        self.estimate = self._window.add(batch) or self.estimate
        self.pending = Pointers([], [])
        self._run_seconds = self._system_seconds = 0.0

    def wanted_period(self) -> float:
        """In run time. The longest recent interval sets it, since two scrapers make them uneven."""
        milliseconds = round(1000 * max(self._recent_runs) / SAMPLES_PER_SWEEP)
        return (min(max(milliseconds, _MIN_PERIOD_MS), _MAX_PERIOD_MS) + _ODD_FRACTION_MS) / 1000


class Events:
    """The open events. When threads outnumber them, those that waited longest get a turn."""

    def __init__(self, kernel: bool) -> None:
        self.kernel = kernel
        descriptors, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        self._limit = self._room = min(MAX_EVENTS, descriptors // 4)
        self._open: set[Probe] = set()

    def assign(self, probes: list[Probe], now: float) -> None:
        """Sample these threads until the next sweep, or as many of them as there is room for."""
        self._room = min(self._room + 1, self._limit)
        probes = [probe for probe in probes if now >= probe.retry_at]
        if len(probes) > self._room:
            probes = sorted(probes, key=lambda probe: probe.turn_at)[: self._room]
        # A thread that pauses keeps its event while nobody else needs it.
        if len(self._open.union(probes)) > self._room:
            for probe in self._open.difference(probes):
                self.release(probe)
        for probe in probes:
            period = probe.wanted_period()
            if probe.event and not 0.55 < probe.event.period / period < 1.8:
                self.release(probe)
            if not probe.event and not self._start(probe, period, now):
                self._room = len(self._open)
                return
            probe.turn_at = now

    def release(self, probe: Probe) -> None:
        if probe.event:
            probe.event.close()
            probe.event = None
            self._open.remove(probe)

    def _start(self, probe: Probe, period: float, now: float) -> bool:
        """False when descriptors or locked memory have run out."""
        try:
            probe.event = Event(probe.tid, period, self.kernel)
            self._open.add(probe)
        except OSError as error:
            if error.errno in _EXHAUSTED:
                return False
            probe.retry_at = now + _RETRY_SECONDS  # it has ended, or is not ours to sample
        return True
