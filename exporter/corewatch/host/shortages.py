"""Which workloads keep reading back pages that they lost, or were killed for want of memory."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass

from corewatch.host.cgroups import CgroupReader
from corewatch.host.cgroups.cgroup_reader import refaults
from corewatch.host.files import HostPaths, read_file
from corewatch.host.kills import Kill, KillReader
from corewatch.host.offload import Offload
from corewatch.model.memory import Shortage
from corewatch.model.processes import ProcessReading, Usage
from corewatch.model.workloads import LiveWorkload

# A job may end with the kill, and its alert must still have the time to fire.
KILL_MEMORY_SECONDS = 900.0
MAX_KILLED_WORKLOADS = 256
MAX_SIZED_PROCESSES = 64
_RESIZE_SECONDS, _SETTLE_SECONDS = 30.0, 0.05
_LEAST_FAULTS = 10.0  # major ones, a second
_LEAST_REFAULTS = 0.5  # for each of them. A file that is read for the first time has none
_LEAST_SLEEPS = 0.05  # the share of its sleeps that they must explain
_MAPPED = re.compile(rb"(?m)^([0-9a-f]{1,16})-([0-9a-f]{1,16}) r... \w+ (\w+:\w+ [1-9]\d*) ")
_OWN_PAGES = re.compile(rb"\n(RssAnon|VmSwap):\s+(\d{1,20})")


@dataclass(slots=True)
class _Faulting:
    path: str
    refaults: int | None = None
    sizing: Future[int] | None = None
    resize_at: float = 0.0
    working_set: int = 0


class MemoryReader:
    def __init__(
        self, paths: HostPaths, cgroups: CgroupReader, offload: Offload, kills: KillReader
    ) -> None:
        self._procfs = paths.procfs
        self._cgroups = cgroups
        self._offload = offload
        self._kills = kills
        self._killed: dict[str, list[tuple[float, Kill]]] = {}
        self._faulting: dict[str, _Faulting] = {}
        self._now = 0.0  # the sum of the intervals

    def read(
        self,
        everything: Mapping[str, LiveWorkload],
        workloads: Mapping[str, LiveWorkload],
        deltas: Mapping[int, Usage],
        interval: float,
        grouping: int | None = None,
    ) -> list[Shortage]:
        self._now += interval
        vmstat = read_file(f"{self._procfs}/vmstat") or b""
        found = self._with_kills(self._kills.read(everything, vmstat, grouping))
        before, self._faulting = self._faulting, {}
        faults = {pid: used for pid, used in deltas.items() if used.major_faults}
        for name, live in workloads.items() if interval and faults else ():
            faulting = [process for process in live.processes if process.pid in faults]
            major = sum(faults[process.pid].major_faults for process in faulting)
            sleeps = sum(faults[process.pid].voluntary_switches for process in faulting)
            if major < max(_LEAST_FAULTS * interval, _LEAST_SLEEPS * sleeps):
                continue
            path = max(faulting, key=lambda p: faults[p.pid].major_faults).cgroups.memory or ""
            state = before[name] if name in before and before[name].path == path else None
            state = self._faulting[name] = state or _Faulting(path)
            if short := self._thrashing(live, state, major, vmstat):
                found[name] = short._replace(kills=found.get(name, short).kills)
        return list(found.values())

    def _with_kills(self, new: Sequence[Kill]) -> dict[str, Shortage]:
        for kill in new:
            self._killed.setdefault(kill.workload.name, []).append((self._now, kill))
        self._killed = {
            name: recent
            for name, kills in [*self._killed.items()][-MAX_KILLED_WORKLOADS:]
            if (recent := [each for each in kills if self._now - each[0] < KILL_MEMORY_SECONDS])
        }
        return {
            name: Shortage(last.workload, last.limit_bytes, sum(kill.number for _, kill in kills))
            for name, kills in self._killed.items()
            for _, last in kills[-1:]
        }

    def _thrashing(
        self, live: LiveWorkload, state: _Faulting, faults: int, vmstat: bytes
    ) -> Shortage | None:
        events = self._cgroups.memory_events(state.path) if state.path else None
        # Before Linux 5.9, cgroup v1 has no count of its own.
        count = refaults(vmstat) if not events or events.refaults is None else events.refaults
        earlier, state.refaults = state.refaults, count
        if earlier is None or (count or 0) - earlier < _LEAST_REFAULTS * faults:
            return None
        limit = events.limit_bytes if events else None
        self._size(
            state, [p for p in live.processes if p.cgroups.memory in (state.path, None)], limit
        )
        return Shortage(live.workload, limit, 0, True, state.working_set)

    def _size(self, state: _Faulting, members: list[ProcessReading], limit: int | None) -> None:
        if members and (not state.sizing or (state.sizing.done() and self._now > state.resize_at)):
            largest = sorted(members, key=lambda p: -p.resident_bytes)[:MAX_SIZED_PROCESSES]
            folders = [f"{self._procfs}/{process.pid}" for process in largest]
            state.sizing = self._offload.submit(lambda: working_set(folders, limit), members[0].uid)
            state.resize_at = self._now + _RESIZE_SECONDS
            self._offload.settle([state.sizing], _SETTLE_SECONDS)
        if state.sizing and state.sizing.done():
            state.working_set = state.sizing.result()


def working_set(folders: Sequence[str], limit: int | None) -> int:
    """The processes' own pages, swapped or not, and once each file that they map. May block."""
    own, files = Counter[bytes](), Counter[bytes]()
    for folder in folders:
        for field, kibibytes in _OWN_PAGES.findall(read_file(f"{folder}/status") or b""):
            own[field] += int(kibibytes) * 1024
        mapped = Counter[bytes]()
        for start, end, file in _MAPPED.findall(read_file(f"{folder}/maps") or b""):
            mapped[file] += int(end, 16) - int(start, 16)
        files |= mapped
    # Forked workers share pages that each of them counts.
    return min(own[b"RssAnon"], limit or own[b"RssAnon"]) + own[b"VmSwap"] + files.total()
