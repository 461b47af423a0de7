"""Which workloads lost a process to the kernel's killer when memory ran out.

Only a cgroup's own count is evidence. A kill that no count lays to one workload is told of none.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import NamedTuple

from corewatch.host.cgroups import CgroupReader
from corewatch.host.files import HostPaths, read_file
from corewatch.host.procfs.taskfiles import read_stat
from corewatch.model.memory import WatchedCommand
from corewatch.model.processes import ProcessReading
from corewatch.model.workloads import OTHER, LiveWorkload, Workload

_KILLS = re.compile(rb"\noom_kill (\d{1,20})")
Counts = dict[int, int]  # as CgroupReader.oom_kills gives them


class Kill(NamedTuple):
    workload: Workload
    number: int
    limit_bytes: int | None


class KillReader:
    """Until the node's own count rises, a group is read only once.

    `last_counts` are those of groups that may be gone by now. `root` is what `run` watches under.
    """

    def __init__(
        self,
        paths: HostPaths,
        cgroups: CgroupReader,
        last_counts: Callable[[], Mapping[str, Counts]],
        root: int | None,
        command: WatchedCommand | None,
    ) -> None:
        self._procfs, self._cgroups = paths.procfs, cgroups
        self._last_counts, self._root, self._command = last_counts, root, command
        self._counts: dict[str, Counts] = {}
        self._limits: dict[str, int | None] = {}
        self._last: Mapping[str, LiveWorkload] = {}
        self._grouping: int | None = None
        self._count = _node_count(command.vmstat) if command else None
        self._unclaimed: dict[str, int | None] = {}  # the limits of groups with a kill of nobody's
        self._homes: set[str] = set()  # the groups in which the command was last seen

    def read(
        self, now: Mapping[str, LiveWorkload], vmstat: bytes, grouping: int | None = None
    ) -> list[Kill]:
        """`grouping` is the same for as long as each workload has the same processes."""
        count, late = _node_count(vmstat), self._last_counts()
        unclaimed, self._unclaimed = self._unclaimed, {}
        same, self._grouping = grouping is not None and grouping == self._grouping, grouping
        if same and count == self._count and not late:
            self._last = now
            return []
        if self._command:
            self._follow(now[self._command.workload], now)
        new = 0 if self._count is None else (count or 0) - self._count
        kills = self._victims(now, late) if new > 0 or (late and self._last) else []
        if not self._last:  # no group's count was read before, and it may hold older kills
            kills = [kill._replace(number=min(kill.number, new)) for kill in kills]
        owned, places = self._owners(now), {}
        # Its death by SIGKILL names the command as the victim of a kill in its group just then.
        if self._command and self._command.got_sigkill and not owned:
            unclaimed |= self._unclaimed
            for path in sorted(self._homes & unclaimed.keys())[:1]:
                kills.append(Kill(now[self._command.workload].workload, 1, unclaimed[path]))
        for live in now.values():
            own = live.workload.cgroup and live.workload.cgroup.memory
            places.update({path: own if own in owned else path for path in _places(live)})
        self._counts = {
            path: self._counts[path]
            if path in self._counts
            else self._cgroups.oom_kills(path, below=path in owned)
            for path in {*filter(None, places.values()), *owned}
        }
        self._limits = {
            path: self._limits[path] if path in self._limits else self._limit(path)
            for path in places
        }
        self._last, self._count = now, count
        return kills

    def _victims(self, now: Mapping[str, LiveWorkload], late: Mapping[str, Counts]) -> list[Kill]:
        kills = []
        owned = self._owners(now) | self._owners(self._last)
        shared: dict[str, list[LiveWorkload]] = defaultdict(list)
        for live in {**now, **self._last}.values():
            if not (live.workload.cgroup and live.workload.cgroup.memory in owned):
                for path in _places(live):
                    shared[path].append(live)
        before = {group: n for counts in self._counts.values() for group, n in counts.items()}
        for path in {*owned, *shared}:
            counts = late.get(path, {}) | self._cgroups.oom_kills(path, below=path in owned)
            self._counts[path] = self._counts.get(path, {}) | counts
            rise = sum(max(number - before.get(group, 0), 0) for group, number in counts.items())
            loser = (owned.get(path) or self._only_loser(path, shared[path], now)) if rise else None
            if loser and loser.workload != OTHER:
                largest = max(loser.processes, key=lambda p: p.resident_bytes, default=None)
                home = largest.cgroups.memory if largest else min(self._homes, default=None)
                place = (path in owned and home) or path
                limit = self._limit(place) or self._limits.get(place)
                kills.append(Kill(loser.workload, rise, limit))
            elif rise or not self._cgroups.memory_events(path):  # a group that is gone has no count
                self._unclaimed[path] = self._limit(path) or self._limits.get(path)
        return kills

    def _follow(self, command: LiveWorkload, now: Mapping[str, LiveWorkload]) -> None:
        """One that was never seen began in the group of its supervisor."""
        every = (process for live in now.values() for process in live.processes)
        first = {p.cgroups.memory for p in every if p.pid == self._root and p.cgroups.memory}
        self._homes = _places(command) or self._homes or first

    def _owners(self, workloads: Mapping[str, LiveWorkload]) -> dict[str, LiveWorkload]:
        """A command shares the group of the container or service in which it was started."""
        return {
            group.memory: live
            for name, live in workloads.items()
            if (group := live.workload.cgroup) and group.memory
            if not self._command or name == self._command.workload
        }

    def _only_loser(
        self, path: str, sharers: list[LiveWorkload], now: Mapping[str, LiveWorkload]
    ) -> LiveWorkload | None:
        """In a shared group, the one workload that may have lost a process, if no other can have.

        Whoever has reaped a child may have lost one that was never seen.
        """
        alive = {p[:2]: p for live in now.values() for p in live.processes}
        seen = {pid for pid, _ in alive}
        listed = read_file(f"{self._cgroups.memory_directory(path)}/cgroup.procs") or b""
        for pid in set(map(int, listed.split())) - seen:
            stat = read_stat(f"{self._procfs}/{pid}")
            if stat and stat.resident_pages and stat.parent not in seen:
                return None  # part of the group is not watched

        def may_have_lost(process: ProcessReading, new: bool) -> bool:
            stat = read_stat(f"{self._procfs}/{process.pid}")  # it may have died since the scan
            if not (stat and stat.resident_pages and (present := alive.get(process[:2]))):
                return True
            return _reaped(present) != (0 if new else _reaped(process))

        others = [live for live in sharers if all(p.pid != self._root for p in live.processes)]
        losers = [
            live
            for live in others
            if len(others) == 1
            or any(
                may_have_lost(process, live.workload.name not in self._last)
                for process in live.processes
                if process.resident_bytes and process.cgroups.memory == path
            )
        ]
        return losers[0] if len(losers) == 1 else None

    def _limit(self, path: str) -> int | None:
        events = self._cgroups.memory_events(path)
        return events.limit_bytes if events else None


def _node_count(vmstat: bytes) -> int | None:
    return int(found[1]) if (found := _KILLS.search(vmstat)) else None


def _places(live: LiveWorkload) -> set[str]:
    return {path for process in live.processes if (path := process.cgroups.memory)}


def _reaped(process: ProcessReading) -> float:
    return process.reaped_user_seconds + process.reaped_system_seconds
