"""The threads of one process: `schedstat` for all of them, more only for the busy ones."""

import functools
import math
import os
from collections.abc import Callable

from corewatch.host.descriptors import NOT_KEPT, KeptDescriptors
from corewatch.host.files import TICKS_PER_SECOND, list_directory, read_once
from corewatch.host.procfs.inspected_threads import BUSY_SHARE, InspectedThread
from corewatch.host.procfs.quiet_threads import QuietThreads
from corewatch.host.procfs.taskfiles import Stat, parse_stat, parse_status
from corewatch.model.cpus import parse_cpu_list
from corewatch.model.processes import BusyThread, ThreadTotals

# A shorter interval is blended with the one before, so a second scraper changes no verdict.
_SHORTEST_VERDICT_SECONDS = 1.5
# A timer thread on a crowded core queues after each wake-up, but all it wants is this much.
_WAKING_RUN_SHARE = 0.003
# At first sight, threads that have run this long are worth a read of their switch counts.
_NOTABLE_LIFETIME_NS = 50_000_000
_SLACK_NS = 10_000_000  # for each second: what resting threads may run before they are read
_WEIGHT_OF_A_SLEEP = 0.3  # against those seen before


class _Thread:
    __slots__ = (
        "descriptor",
        "inspected",
        "on_disk",
        "queue",
        "ran",
        "run",
        "seen_busy",
        "share",
        "slices",
        "switched",
        "unread_ns",
    )

    def __init__(self) -> None:
        self.descriptor = NOT_KEPT
        self.run = self.queue = self.slices = 0  # as last read; times in ns
        self.ran = self.switched = 0  # since the read before
        self.unread_ns = 0  # run time since it was last inspected, before this interval
        self.on_disk: float | None = None
        self.inspected: InspectedThread | None = None  # if it was busy
        self.share = 0.0  # of the interval that it wanted a core; 0 unless busy
        # System ticks, voluntary and involuntary switches, as last read while it was busy.
        self.seen_busy: tuple[int, int, int] | None = None


class ThreadGroup:
    """Sums over the threads, those that have exited included."""

    __slots__ = (
        "_awake",
        "_clock_lead",
        "_descriptors",
        "_folder",
        "_on_time",
        "_pid",
        "_quiet",
        "_ran_ns",
        "_threads",
        "_totals",
        "_unread",
        "active",
        "busy",
        "involuntary",
        "queue_ns",
        "steady",
        "switches",
    )

    def __init__(
        self, folder: str, pid: int, descriptors: KeptDescriptors, on_time: Callable[[], float]
    ) -> None:
        self._folder = folder
        self._pid = pid
        self._descriptors = descriptors
        self._on_time = on_time
        self._threads: dict[int, _Thread] = {}
        self._awake: dict[int, _Thread] = {}  # in a steady job, when all were last read
        self._clock_lead = 0  # over their run times, then
        self._totals: dict[int, ThreadTotals] = {}
        self._quiet: QuietThreads | None = None
        self._unread = 0  # sweeps
        self.busy: list[BusyThread] = []
        self.active = False  # busy, be it only as a whole
        self.steady = False  # its job keeps its split, so only a thread that changes is inspected
        self._ran_ns = self.queue_ns = self.switches = self.involuntary = 0

    def stay_quiet(self, process: Stat, interval: float | None) -> bool:
        """Add what happened since the last call, if the same threads are still quiet."""
        same = self._quiet if process.threads == len(self._threads) else None
        notable_ns = BUSY_SHARE * 1e9 * (interval or 0.0) * (1 + self._unread)
        if not (same and interval and (rise := same.advance(notable_ns))):
            self._end_quiet()
            return False
        self.queue_ns += 0 if process.background else rise[0]
        self._add_switches(rise[1])
        return True

    def count_a_switch(self) -> None:
        """For a sweep that does not read them. The next read takes it into account."""
        self.switches += 1
        self._unread += 1

    def _add_switches(self, number: int) -> None:
        self.switches += max(number - self._unread, 0)
        self._unread = 0

    def update(self, process: Stat, interval: float | None, clock: int | None = None) -> None:
        """Add what happened since the last call. Without an interval, nothing is busy.

        In a steady job, threads that rested are not read while the others explain the `clock`.
        """
        if self._quiet and self.stay_quiet(process, interval):
            return
        self.busy = []
        known, ran_before = len(self._threads), self._ran_ns
        awake = self._awake if self.steady and clock and known == process.threads else {}
        inspected = bool(awake) and self._read(awake, process, interval, keep=True)
        unexplained = (clock or 0) - self._ran_ns - self._clock_lead
        if awake and known == len(self._threads) and unexplained < _SLACK_NS * (interval or 0.0):
            self._totals = self._totals | _totals_of(awake)
        else:
            rest = {tid: each for tid, each in self._threads.items() if tid not in awake}
            inspected |= self._read(rest, process, interval, keep=True)
            self._add_born(known, process, interval)
            self._clock_lead, self._totals = (clock or 0) - self._ran_ns, {}
            every = self._threads.items() if self.steady else ()
            self._awake = {tid: t for tid, t in every if t.switched or t.ran or t.share}
        ran = (self._ran_ns - ran_before) / 1e9
        self.active = bool(self.busy or (interval and ran >= BUSY_SHARE * interval))
        if not self.active:
            self._awake, self._totals = {}, {}
        if not (self.active or inspected):
            self._begin_quiet()

    def _add_born(self, known: int, process: Stat, interval: float | None) -> None:
        if not len(self._threads) == known == process.threads:
            listed = list_directory(f"{self._folder}/task")
            tids = [int(name) for name in listed if name.isdecimal()] or [self._pid]
            born = {tid: _Thread() for tid in tids if tid not in self._threads}
            self._read(born, process, interval, keep=False)
            self._threads.update(born)

    def totals(self) -> dict[int, ThreadTotals]:
        self._totals = self._totals or _totals_of(self._threads)
        return self._totals

    def close_descriptors(self) -> None:
        self._end_quiet()
        for thread in self._threads.values():
            self._descriptors.close(thread.descriptor)
            thread.descriptor = NOT_KEPT

    def _begin_quiet(self) -> None:
        threads = self._threads.values()
        descriptors = [thread.descriptor for thread in threads]
        if descriptors and NOT_KEPT not in descriptors:
            self._quiet = QuietThreads(descriptors, [(t.run, t.queue, t.slices) for t in threads])

    def _end_quiet(self) -> None:
        if self._quiet:
            for thread, own in zip(self._threads.values(), self._quiet.counters(), strict=True):
                thread.run, thread.queue, thread.slices = own
        self._quiet = None

    def _read(
        self, threads: dict[int, _Thread], process: Stat, interval: float | None, keep: bool
    ) -> bool:
        """Whether any may be busy. Threads that are gone are taken out of `threads`."""
        notable_ns = BUSY_SHARE * interval * 1e9 if interval else _NOTABLE_LIFETIME_NS
        pread = os.pread
        quiet_queue = switches = all_ran = 0
        gone, inspected = [], False
        for tid, thread in threads.items():
            try:
                if thread.descriptor != NOT_KEPT:
                    fields = pread(thread.descriptor, 96, 0).split()
                else:
                    fields = self._open_schedstat(tid, thread, keep).split()
                run, queue, slices = int(fields[0]), int(fields[1]), int(fields[2])
            except (OSError, ValueError, IndexError):
                if thread.descriptor != NOT_KEPT or not thread.slices or not self._exists(tid):
                    gone.append(tid)
                continue
            ran, queued, switched = run - thread.run, queue - thread.queue, slices - thread.slices
            if ran + queued >= notable_ns and interval and (share := self._on_time()) < 1:
                ran, queued = math.floor(ran * share), math.floor(queued * share)
                run, queue = thread.run + ran, thread.queue + queued
                switched = math.ceil(switched * share)
                slices = thread.slices + switched
            thread.run, thread.queue, thread.slices = run, queue, slices
            if ran < 0 or queued < 0 or switched < 0:
                continue  # the id now belongs to another thread
            switches += switched
            all_ran += ran
            thread.ran, thread.switched = ran, switched
            if thread.share or ran + queued >= notable_ns:
                if not (self.steady and interval and self._go_on(thread, queued, interval)):
                    self._inspect(tid, thread, process, ran, queued, switched, interval)
                inspected = True
            else:
                quiet_queue += queued
        for tid in gone:
            self._descriptors.close(threads.pop(tid).descriptor)
            self._threads.pop(tid, None)
        self._add_switches(switches)
        self._ran_ns += all_ran
        if not process.background:
            self.queue_ns += quiet_queue
        return inspected

    def _exists(self, tid: int) -> bool:
        """Forgetting a live thread over one failed read would count its whole life again."""
        return os.path.exists(f"{self._folder}/task/{tid}")

    def _open_schedstat(self, tid: int, thread: _Thread, keep: bool) -> bytes:
        if keep:
            thread.descriptor = self._descriptors.keep(f"{self._folder}/task/{tid}/schedstat")
            if thread.descriptor != NOT_KEPT:
                return os.pread(thread.descriptor, 96, 0)
        return self._read_file(tid, "schedstat") or b""

    def _read_file(self, tid: int, name: str) -> bytes | None:
        content = read_once(f"{self._folder}/task/{tid}/{name}")
        if content is None and tid == self._pid:
            return read_once(f"{self._folder}/{name}")  # a capture without task/
        return content

    def _go_on(self, thread: _Thread, queued: int, interval: float) -> bool:
        """Take a busy thread to be as it was last inspected, unless its time says otherwise."""
        was = thread.inspected
        if not (was and (now := was.after(thread.ran, queued, thread.switched, interval))):
            return False
        self.busy.append(now)
        self.involuntary += now.involuntary_switches
        self.queue_ns += 0 if now.background else queued
        thread.unread_ns += thread.ran
        return True

    def _inspect(
        self,
        tid: int,
        thread: _Thread,
        process: Stat,
        ran: int,
        queued: int,
        switched: int,
        interval: float | None,
    ) -> None:
        """Read the dearer files of a thread that may be busy."""
        stat = parse_stat(self._read_file(tid, "stat")) or process
        status = parse_status(self._read_file(tid, "status"))
        counts = (stat.system, *(status.switches or (thread.slices, 0)))
        since, thread.unread_ns, thread.inspected = thread.unread_ns + ran, 0, None
        system_share, involuntary = _split(counts, thread.seen_busy, stat, since, switched)
        self.involuntary += involuntary
        if not stat.background:
            self.queue_ns += queued
        if interval is None:
            return
        only_wakes = ran < _WAKING_RUN_SHARE * interval * 1e9 and 2 * involuntary < switched
        share = (ran if only_wakes else ran + queued) / 1e9 / interval
        if stat.runnable and not switched and not ran:
            share = 1.0  # starved: its queue time shows only when it next runs
        if thread.share > share and interval < _SHORTEST_VERDICT_SECONDS:
            share += (thread.share - share) * (1 - interval / _SHORTEST_VERDICT_SECONDS)
        if share < BUSY_SHARE:
            thread.share, thread.seen_busy = 0.0, None
            return
        thread.share, thread.seen_busy = min(share, 1.0), counts
        if not stat.runnable:
            before = stat.on_disk if thread.on_disk is None else thread.on_disk
            thread.on_disk = before + (stat.on_disk - before) * _WEIGHT_OF_A_SLEEP
        self.busy.append(
            BusyThread(
                tid=tid,
                name=stat.name.decode(errors="replace"),
                last_cpu=stat.last_cpu,
                affinity=_affinity(status.allowed_cpus),
                background=stat.background,
                run_seconds=ran / 1e9,
                queue_seconds=queued / 1e9,
                system_seconds=system_share * ran / 1e9,
                voluntary_switches=switched - involuntary,
                involuntary_switches=involuntary,
                runnable=stat.runnable,
                on_disk=thread.on_disk,
            )
        )
        thread.inspected = InspectedThread(self.busy[-1], interval)


def _totals_of(threads: dict[int, _Thread]) -> dict[int, ThreadTotals]:
    return {
        tid: ThreadTotals(thread.run / 1e9, thread.queue / 1e9, thread.ran / 1e9, thread.switched)
        for tid, thread in threads.items()
    }


def _split(
    counts: tuple[int, int, int],
    before: tuple[int, int, int] | None,
    stat: Stat,
    ran: int,
    switched: int,
) -> tuple[float, int]:
    """The system share of the run time, and the involuntary part of the switches.

    A thread that has just become busy has no earlier counts, so its whole life stands in.
    """
    if before is None:
        system, voluntary, involuntary = counts
        ticks: float = stat.user + stat.system
    else:
        system, voluntary, involuntary = (
            max(0, now - then) for now, then in zip(counts, before, strict=True)
        )
        ticks = ran / 1e9 * TICKS_PER_SECOND
    system_share = min(1.0, system / ticks) if ticks else 0.0
    return system_share, round(switched * involuntary / max(1, voluntary + involuntary))


@functools.lru_cache(maxsize=1024)
def _affinity(cpu_list: str) -> frozenset[int]:
    try:
        return parse_cpu_list(cpu_list)
    except ValueError:
        return frozenset()
