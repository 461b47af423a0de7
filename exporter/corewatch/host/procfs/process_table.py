"""Every process on the host, at a cost that follows what ran."""

import os
from collections import deque
from collections.abc import Callable, Collection, Container, Iterable, Mapping
from itertools import filterfalse

from corewatch.host.descriptors import MAX_KEPT_BYTES, KeptDescriptors
from corewatch.host.files import HostPaths, cpu_clock, list_pids
from corewatch.host.offload import Offload
from corewatch.host.procfs.births import Births
from corewatch.host.procfs.details import DetailsReader
from corewatch.host.procfs.process import Readers, TrackedProcess
from corewatch.host.procfs.taskfiles import read_stat
from corewatch.model.cgroups import Membership
from corewatch.model.processes import ProcessReading

# A sleeping process can be moved to another cgroup, so each sweep rechecks a share of them in turn.
_RECHECKED_SHARE, _LEAST_RECHECKS, _MOST_RECHECKS = 1 / 32, 4, 16
LIGHT_TURN = 4  # sweeps
_LIGHT_SHARE = 0.01  # of a core. A whole turn of that is less than one busy interval


class ProcessScanner:
    def __init__(
        self,
        paths: HostPaths,
        offload: Offload,
        membership: Callable[[bytes], Membership],
        on_time: Callable[[], float] = lambda: 1.0,
        descriptor_bytes: float = MAX_KEPT_BYTES,
    ) -> None:
        self._procfs = paths.procfs
        self._own_pids = paths.shows_own_pids() and cpu_clock(os.getpid()) is not None
        self._births = Births(paths.procfs)
        # In a tree of plain files, a kept descriptor would miss that its file was replaced.
        live = os.path.islink(f"{paths.procfs}/thread-self")
        self.descriptors = KeptDescriptors(descriptor_bytes if live else 0)
        self._readers = Readers(self.descriptors, DetailsReader(offload), membership, on_time)
        self._tracked: dict[int, TrackedProcess] = {}
        self._readings: dict[int, ProcessReading] = {}
        # CPU clocks at the last visit, or -1 to visit whatever the clock says.
        self._visited_at: dict[int, int] = {}
        self._awaiting_answers: set[int] = set()
        self._unread: set[int] = set()
        self.hung = 0  # processes whose details two sweeps in a row have waited for
        self._young: list[int] = []
        self._sweep = 0
        self._behind: set[int] = set()  # light ones that ran in the last sweep, and were not read
        self._reapers: set[int] = set()  # their counters must rise while the dead are remembered
        self._steady: Container[int] = ()
        self._turns: deque[int] = deque()

    def scan(
        self,
        interval: float | None,
        only: list[int] | None = None,
        older: Collection[int] = (),
        steady: Container[int] = (),
        light: Container[int] = (),
    ) -> dict[int, ProcessReading]:
        """`older` were alive before this interval, so a first reading of one is only a baseline.

        Of the `steady`, only the counters are read. The `light` are read in turn, for as long as
        their clocks show that they hardly run.
        """
        self._steady = steady
        clocks, tracked = self._clocks(only), self._tracked
        recheck = self._drop_all_but(clocks) | self._take_turns() | self._revisit_young()
        reaped, visited_at = False, self._visited_at.get
        self._sweep += 1
        behind, self._behind = self._behind, set()
        reapers, self._reapers = self._reapers, set()
        little_ns = _LIGHT_SHARE * 1e9 * (interval or 0.0)
        for pid, clock in clocks.items():
            before = visited_at(pid, -1)
            if not (ran := clock != before or pid in behind) and pid not in recheck:
                continue
            if pid in steady and self._goes_on(pid, clock, interval, pid in recheck):
                continue
            spared = pid in light and (pid + self._sweep) % LIGHT_TURN and pid not in recheck
            spared = spared and pid not in reapers
            if spared and clock and before > 0 and 0 < clock - before < little_ns:
                self._readings[pid], self._visited_at[pid] = tracked[pid].woke(), clock
                self._behind.add(pid)
            else:
                since = None if pid in older and pid not in tracked else interval
                reaped |= self._visit(pid, clock, since, ran, pid in recheck)
        if reaped:
            # A child that was read, then reaped before its parent was read, would count twice.
            self._drop_all_but(
                self._living(tracked) if self._own_pids else {*list_pids(self._procfs)}
            )
        self._readers.details.settle()
        for pid in self._awaiting_answers.copy():
            if pid not in tracked or tracked[pid].take_answers():
                self._awaiting_answers.remove(pid)
            if pid in tracked:
                self._readings[pid] = tracked[pid].reading
        unread = {pid for pid in self._awaiting_answers if self._tracked[pid].awaits_details}
        self.hung, self._unread = len(unread & self._unread), unread
        return self._readings.copy()

    def _goes_on(self, pid: int, clock: int | None, interval: float | None, recheck: bool) -> bool:
        process = self._tracked.get(pid)
        if recheck or not (process and clock and interval and process.go_on(interval, clock)):
            return False
        self._readings[pid] = process.reading
        self._visited_at[pid] = -1 if process.restless else clock
        return True

    def close(self) -> None:
        self._drop_all_but([])

    def _clocks(self, only: list[int] | None) -> Mapping[int, int | None]:
        """Every process, with its CPU clock where that can be read."""
        if not self._own_pids:
            return dict.fromkeys(only or list_pids(self._procfs))
        if only or (born := self._births.recent(len(self._tracked))) is None:
            return self._living(only or list_pids(self._procfs))
        return self._living([*self._tracked, *born])

    @staticmethod
    def _living(pids: Iterable[int]) -> dict[int, int]:
        return {pid: clock for pid in pids if (clock := cpu_clock(pid)) is not None}

    def _visit(
        self, pid: int, clock: int | None, interval: float | None, ran: bool, recheck: bool
    ) -> bool:
        """Bring one process up to date. True if it has reaped a child."""
        process = self._tracked.get(pid)
        stat = process.read_stat(keep=ran) if process else read_stat(f"{self._procfs}/{pid}")
        if stat is None:
            return False  # a known process keeps its last reading until it leaves the list
        if process and clock and ran and not recheck and process.only_woke(stat, interval):
            self._readings[pid], self._visited_at[pid] = process.reading, clock
            return False
        if process is None or stat.start != process.stat.start:
            if process:
                process.close()
            process = TrackedProcess(f"{self._procfs}/{pid}", pid, stat, self._readers)
            self._tracked[pid] = process
            self._young.append(pid)
        before, old = process.stat, process.reading
        recheck |= not self._own_pids
        process.update(stat, interval, ran, recheck, pid in self._steady, clock)
        self._readings[pid] = process.reading
        self._visited_at[pid] = -1 if clock is None or process.restless else clock
        if process.awaits_details or process.reading.uid != old.uid:
            self._awaiting_answers.add(pid)
        return stat.reaped_user != before.reaped_user or stat.reaped_system != before.reaped_system

    def _drop_all_but(self, listed: Container[int]) -> set[int]:
        """Forget the dead. Returns their children, whose parent has changed."""
        dead = set(filterfalse(listed.__contains__, self._tracked))
        if not dead:
            return set()
        for pid in dead:
            self._reapers.add(self._tracked[pid].stat.parent)
            self._tracked.pop(pid).close()
            del self._readings[pid], self._visited_at[pid]
        return {pid for pid, process in self._tracked.items() if process.stat.parent in dead}

    def _take_turns(self) -> set[int]:
        if not self._turns:
            self._turns.extend(
                pid for pid, process in self._tracked.items() if not process.stat.kernel_thread
            )
        share = max(int(_RECHECKED_SHARE * len(self._tracked)), _LEAST_RECHECKS)
        due = [self._turns.popleft() for _ in range(min(share, _MOST_RECHECKS, len(self._turns)))]
        # One that works is rechecked with each look at its job.
        return {pid for pid in due if not (pid in self._steady and self._visited_at.get(pid) == -1)}

    def _revisit_young(self) -> set[int]:
        """Just after its start, a process often moves to its cgroup and rewrites its title."""
        young = {pid for pid in self._young if pid in self._tracked}
        self._young = []
        for pid in young:
            self._tracked[pid].request_details()
        self._awaiting_answers |= young
        return young
