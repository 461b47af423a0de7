"""One process, followed from sweep to sweep."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from operator import lt

from corewatch.host.descriptors import NOT_KEPT, KeptDescriptors
from corewatch.host.files import PAGE_BYTES, TICKS_PER_SECOND, list_directory, read_once
from corewatch.host.procfs.details import DetailsRead, DetailsReader
from corewatch.host.procfs.taskfiles import (
    Stat,
    Status,
    parse_counters,
    parse_stat,
    parse_status,
    read_stat,
)
from corewatch.host.procfs.threads import ThreadGroup
from corewatch.model.cgroups import Membership
from corewatch.model.processes import ProcessReading, ThreadTotals, Usage

# Cgroups and owner are read again after this much CPU time, which bounds what a move misplaces.
_RECHECK_TICKS = TICKS_PER_SECOND // 20
# `_replace` takes several times as long as these.
_RESIDENT, _USAGE, _BUSY, _TOTALS = map(
    ProcessReading._fields.index, ("resident_bytes", "usage", "busy", "thread_totals")
)
_NO_THREADS: dict[int, ThreadTotals] = {}


@dataclass(frozen=True)
class Readers:
    """What all tracked processes share."""

    descriptors: KeptDescriptors
    details: DetailsReader
    membership: Callable[[bytes], Membership]
    on_time: Callable[[], float]  # see Sweeper._on_time


class TrackedProcess:
    __slots__ = (
        "_checked_ticks",
        "_descriptor",
        "_details",
        "_folder",
        "_lasting",
        "_membership",
        "_readers",
        "_retitled",
        "_stat_text",
        "_status",
        "_status_at",
        "_threads",
        "reading",
        "restless",
        "stat",
    )

    def __init__(self, folder: str, pid: int, stat: Stat, readers: Readers) -> None:
        self._folder = folder
        self._readers = readers
        self._descriptor = NOT_KEPT
        self._threads = ThreadGroup(folder, pid, readers.descriptors, readers.on_time)
        self._details: DetailsRead | None = None
        self._status = Status()
        self._membership = Membership()
        self._checked_ticks = 0
        self._status_at: tuple[int, int] | None = None  # its ticks and faults at that read
        self._retitled = False
        self._lasting: tuple[bytes, ...] = ()  # of its stat file, in the last sweep of a steady job
        self._stat_text = b""  # that `stat` was parsed from, if it was kept
        self.stat = stat
        self.restless = True  # whether to visit it even if its CPU clock stands still
        self.reading = ProcessReading(
            pid=pid,
            start_ticks=stat.start,
            image=0,
            parent=stat.parent,
            session=stat.session,
            has_terminal=stat.has_terminal,
            kernel_thread=stat.kernel_thread,
            command="",
            uid=None,
            user="",
            threads=stat.threads,
            resident_bytes=0,
            usage=Usage(),
            scheduled=False,
            reaped_user_seconds=0.0,
            reaped_system_seconds=0.0,
            cgroups=self._membership,
            details=None,
        )

    def read_stat(self, keep: bool) -> Stat | None:
        """The stat file under this PID, which may belong to a new process by now."""
        if self._descriptor == NOT_KEPT and keep:
            self._descriptor = self._readers.descriptors.keep(f"{self._folder}/stat")
        if self._descriptor != NOT_KEPT:
            try:
                text = os.pread(self._descriptor, 2048, 0)
            except OSError:
                self._close_descriptors()
            else:
                if text == self._stat_text:
                    return self.stat
                stat = parse_stat(text)
                self._stat_text = text if stat and not stat.exiting else b""
                return stat
        self._stat_text = b""
        return read_stat(self._folder)

    def woke(self) -> ProcessReading:
        """A reading of all that its clock has shown: it switched at least once."""
        self._threads.count_a_switch()
        return self._with_waits()

    def only_woke(self, stat: Stat, interval: float | None) -> bool:
        """Take a new reading if nothing has changed but its queue time and switches."""
        if stat is not self.stat or self.restless or not self._threads.stay_quiet(stat, interval):
            return False
        self._with_waits()
        return True

    def _with_waits(self) -> ProcessReading:
        threads, old = self._threads, self.reading
        user, system, _, _, involuntary, faults, major = old.usage
        queue, voluntary = threads.queue_ns / 1e9, threads.switches - involuntary
        usage = Usage(user, system, queue, voluntary, involuntary, faults, major)
        self.reading = ProcessReading._make((*old[:_USAGE], usage, *old[_USAGE + 1 :]))
        return self.reading

    def go_on(self, interval: float, clock: int) -> bool:
        """In a steady job, take a new reading if nothing has changed but its counters."""
        try:
            lasting, counters = parse_counters(os.pread(self._descriptor, 2048, 0))
        except (OSError, IndexError, ValueError):
            return False
        minor, major, user, system, resident = counters
        old, threads, known = self.reading, self._threads, self._lasting
        self._lasting, self._stat_text = lasting, b""
        if lasting != known or not threads.steady or self._readers.on_time() < 1:
            return False
        threads.update(self.stat, interval, clock)
        self.restless = self.stat.runnable or threads.active
        usage = Usage(
            user / TICKS_PER_SECOND,
            system / TICKS_PER_SECOND,
            threads.queue_ns / 1e9,
            threads.switches - threads.involuntary,
            threads.involuntary,
            minor + major,
            major,
        )
        if any(map(lt, usage, old.usage)):
            usage = Usage._make(map(max, usage, old.usage))
        fields: list[object] = [*old]
        fields[_RESIDENT], fields[_USAGE] = resident * PAGE_BYTES, usage
        fields[_BUSY] = tuple(threads.busy)
        fields[_TOTALS] = threads.totals() if threads.active else _NO_THREADS
        self.reading = ProcessReading._make(fields)
        return True

    def update(
        self,
        stat: Stat,
        interval: float | None,
        ran: bool,
        recheck: bool,
        steady: bool = False,
        clock: int | None = None,
    ) -> None:
        """Take a new reading. `recheck` asks for the facts that seldom change, too."""
        self._threads.steady, self._lasting = steady, self._lasting if steady else ()
        old, on_time = self.reading, self._readers.on_time() if interval else 1.0
        usage, user, system = (
            old.usage,
            stat.user / TICKS_PER_SECOND,
            stat.system / TICKS_PER_SECOND,
        )
        if on_time < 1 or user < usage.user_seconds or system < usage.system_seconds:
            user = _rise(usage.user_seconds, user, on_time)
            system = _rise(usage.system_seconds, system, on_time)
        new_image = self._follow(stat, recheck)
        stat, threads = self.stat, self._threads
        if ran:
            threads.update(stat, interval, clock)
        held_back = stat.user + stat.system - (user + system) * TICKS_PER_SECOND > 0.5
        self.restless = stat.runnable or threads.active or held_back
        self.reading = ProcessReading(
            old.pid,
            stat.start,
            old.image + new_image,
            stat.parent,
            stat.session,
            stat.has_terminal,
            stat.kernel_thread,
            _command(stat) if new_image else old.command,
            self._status.uid,
            old.user,
            stat.threads,
            stat.resident_pages * PAGE_BYTES,
            Usage(
                user,
                system,
                threads.queue_ns / 1e9,
                threads.switches - threads.involuntary,
                threads.involuntary,
                max(stat.page_faults, usage.page_faults),
                max(stat.major_faults, usage.major_faults),
            ),
            threads.switches > 0,
            stat.reaped_user / TICKS_PER_SECOND,
            stat.reaped_system / TICKS_PER_SECOND,
            self._membership,
            None if new_image else old.details,
            tuple(threads.busy),
            threads.totals() if threads.active else _NO_THREADS,
            self._status.peak_resident_bytes,
            stat.process_group,
            stat.on_disk,
            stat.start / TICKS_PER_SECOND,
            stat.stopped,
            stat.exiting,
        )

    def _follow(self, stat: Stat, recheck: bool) -> bool:
        """Keep up with the facts that seldom change. True if it runs a new program."""
        first, before, code_size = not self.reading.image, self.stat, self._status.code_size
        if stat.exiting and (thread := read_stat(_living(self._folder))):
            stat = stat._replace(
                resident_pages=thread.resident_pages,
                stack_address=thread.stack_address,
                exiting=thread.exiting,
                stopped=thread.stopped,
            )
        self.stat = stat
        # A kernel worker is renamed for each job that it takes, and a zombie has no stack.
        alive = not (stat.kernel_thread or stat.exiting)
        renamed = alive and stat.name != before.name
        moved = alive and stat.stack_address != before.stack_address
        worked = stat.user + stat.system - self._checked_ticks > _RECHECK_TICKS
        if renamed or moved:
            self._status_at = None
        if first or renamed or moved or recheck or (worked and not self._threads.steady):
            self._read_slow_facts(stat)
        # Where the stack is hidden, only the size of its code tells an exec from a new title.
        new_image = first or moved or (renamed and self._status.code_size != code_size)
        if new_image or (renamed and not self._retitled):
            self._retitled = not new_image
            self.request_details()
        return new_image

    @property
    def awaits_details(self) -> bool:
        return self._details is not None

    def request_details(self) -> None:
        self._status_at = None
        if self.stat.kernel_thread or (self.stat.exiting and self.reading.image):
            return
        # A read that is stuck keeps its place: one process never ties up a second reader.
        if not (read := self._details) or not read.future or not read.future.running():
            self._cancel_details()
            self._details = self._readers.details.start(self._living_folder(), self._status.uid)

    def take_answers(self) -> bool:
        """Put what has been read off the sweep into the reading. False while more may come."""
        read, uid = self._details, self.reading.uid
        finished = not read or not read.future or read.future.done()
        details = (read and read.details) or self.reading.details
        user = "" if uid is None else self._readers.details.user_name(uid)
        if (details, user or str(uid)) != (self.reading.details, self.reading.user):
            self.reading = self.reading._replace(
                details=details, user=str(uid) if user is None else user
            )
        if finished:
            self._details = None
        return finished and user is not None

    def _close_descriptors(self) -> None:
        self._readers.descriptors.close(self._descriptor)
        self._descriptor = NOT_KEPT
        self._threads.close_descriptors()

    def close(self) -> None:
        self._close_descriptors()
        self._cancel_details()

    def _cancel_details(self) -> None:
        if self._details and self._details.future:
            self._details.future.cancel()

    def _read_slow_facts(self, stat: Stat) -> None:
        self._checked_ticks = stat.user + stat.system
        folder = self._living_folder()
        # Others can move it to another cgroup, but it must work to change its status.
        progress = self._checked_ticks, stat.page_faults
        if progress != self._status_at and (status := read_once(f"{folder}/status")):
            self._status, self._status_at = parse_status(status), progress
        if self._status.uid is not None:
            self._readers.details.user_name(self._status.uid)
        if not stat.kernel_thread:
            self._read_membership(folder)

    def _read_membership(self, folder: str) -> None:
        """Under cgroup v1, a task that has begun to exit is shown in the root group."""
        cgroups = read_once(f"{folder}/cgroup")
        if not cgroups or (shown := self._readers.membership(cgroups)) == self._membership:
            return
        in_root = any(path and not path.strip("/.") for path in shown[:4])
        if in_root and ((task := read_stat(folder)) is None or task.exiting):
            # It stays where it was, and if that was never seen, where its parent is.
            parent = f"{os.path.dirname(self._folder)}/{self.stat.parent}"
            cgroups = None if self.reading.image else read_once(f"{_living(parent)}/cgroup")
        if cgroups:
            self._membership = self._readers.membership(cgroups)

    def _living_folder(self) -> str:
        return _living(self._folder) if self.stat.state == b"Z" else self._folder


def _living(folder: str) -> str:
    """Once a process's main thread has exited, only its other threads show its facts."""
    if (main := read_stat(folder)) is None or not main.exiting:
        return folder
    others = (tid for tid in list_directory(f"{folder}/task") if tid != os.path.basename(folder))
    return next((f"{folder}/task/{tid}" for tid in others), folder)


def _rise(old: float, new: float, share: float) -> float:
    return max(old, new if share == 1 else old + share * (new - old))


def _command(stat: Stat) -> str:
    return stat.name.decode(errors="replace")
