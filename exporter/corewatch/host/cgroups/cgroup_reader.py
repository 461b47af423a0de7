"""Reads where a process is, what binds it there, and what a group has used."""

import contextlib
import functools
import os
import re
import time
from collections.abc import Callable, Collection, Iterator
from typing import NamedTuple

from corewatch.host.cgroups.hierarchies import (
    UNIFIED,
    Hierarchy,
    find_hierarchies,
    parse_memberships,
)
from corewatch.host.cgroups.job_groups import JobLister
from corewatch.host.cgroups.kept_files import KeptFiles
from corewatch.host.cgroups.pod_requests import RequestReader
from corewatch.host.files import TICKS_PER_SECOND, HostPaths, read_file, read_once
from corewatch.model.cgroups import CgroupLimits, CgroupUsage, Membership, MemoryEvents, lineage
from corewatch.model.cpus import parse_cpu_list
from corewatch.model.processes import ProcessReading

MAX_CACHED_MEMBERSHIPS = 2048
# Siblings share their ancestors' limits. This is long enough for one sweep, too short for two.
SHARED_READ_SECONDS = 0.2
_UNLIMITED_BYTES = 1 << 62  # v1 writes "no limit" as a number near 2**63
_NEAR_THE_LIMIT = 0.9
_UNMOVED = 0.01
_MEMORY = CgroupUsage._fields.index("memory_bytes")  # and all that follows it


class _MemoryNames(NamedTuple):
    used: str
    limit: str
    peak: str
    events: str
    cache: bytes  # a field of memory.stat, as are the next
    in_use: tuple[bytes, ...]


_MEMORY_V2 = _MemoryNames(
    "memory.current",
    "memory.max",
    "memory.peak",
    "memory.events",
    b"inactive_file",
    (b"anon", b"file_mapped"),
)
_MEMORY_V1 = _MemoryNames(
    "memory.usage_in_bytes",
    "memory.limit_in_bytes",
    "memory.max_usage_in_bytes",
    "memory.oom_control",
    b"total_inactive_file",
    (b"total_rss", b"total_mapped_file"),
)
_CHARGES_V2, _CHARGES_V1 = ((names.used, names.peak) for names in (_MEMORY_V2, _MEMORY_V1))
_CPU_V2, _CPU_V1 = ("cpu.stat",), ("cpuacct.usage", "cpuacct.stat")
_SHARES_V2, _SHARES_V1 = ("cpu.max", "cpu.weight"), ("cpu.cfs_quota_us", "cpu.shares")
_FREEZER_FILES = {"freezer": "freezer.state", UNIFIED: "cgroup.events"}
_FROZEN = re.compile(rb"FROZEN|FREEZING|frozen 1")
_REFAULTS = re.compile(rb"(?m)^workingset_refault(?:_anon|_file)? (\d{1,20})$")


def refaults(statistics: bytes) -> int | None:
    """From memory.stat or vmstat."""
    counts = _REFAULTS.findall(statistics)
    return sum(map(int, counts)) if counts else None


class CgroupReader:
    def __init__(self, paths: HostPaths) -> None:
        self._online_file = f"{paths.sysfs}/devices/system/cpu/online"
        self._own_file = f"{paths.procfs}/self/cgroup"
        self._hierarchies = find_hierarchies(paths)
        self._memory = self._hierarchies.get("memory") or self._hierarchies[UNIFIED]
        self._procfs = paths.procfs
        self._freezers: dict[Membership, list[str]] = {}
        self.jobs = JobLister(self._hierarchies)
        self._requests = RequestReader()
        self._shared: dict[str, bytes | None] = {}
        self._shared_until = 0.0
        self._in_legacy: set[tuple[str, str]] = set()
        self.kept = KeptFiles()
        # With the number of them that are for CPU time. The rest are for memory.
        self._counter_files: dict[Membership, tuple[tuple[str, ...], int]] = {}
        self.membership = functools.lru_cache(MAX_CACHED_MEMBERSHIPS)(self._membership)

    def _membership(self, raw: bytes) -> Membership:
        """Takes the content of /proc/PID/cgroup. v2 has the controllers that v1 has not."""
        paths = {
            name: self._hierarchies[name].host_path(path) if name in self._hierarchies else path
            for name, path in parse_memberships(raw.decode(errors="replace")).items()
        }
        cpu, cpuacct, cpuset, memory = (
            paths.get(name, paths.get(UNIFIED)) for name in ("cpu", "cpuacct", "cpuset", "memory")
        )
        names = (paths[name] for name in ("freezer", "systemd", UNIFIED) if name in paths)
        others = (path for path in names if path not in ("/", cpu, cpuacct, cpuset, memory))
        return Membership(cpu, cpuacct, cpuset, memory, tuple(dict.fromkeys(others)))

    def own(self) -> Membership:
        return self.membership(read_once(self._own_file) or b"")

    def is_frozen(self, process: ProcessReading) -> bool:
        """No process shows that by itself: under v1 it seems to wait for a disk, or to sleep."""
        if (files := self._freezers.get(process.cgroups)) is None:
            if not (raw := read_once(f"{self._procfs}/{process.pid}/cgroup")):
                return False
            if len(self._freezers) > MAX_CACHED_MEMBERSHIPS:
                self._freezers.clear()
            files = self._freezers[process.cgroups] = [
                f"{directory}/{_FREEZER_FILES[name]}"
                for name, path in parse_memberships(raw.decode(errors="replace")).items()
                if name in _FREEZER_FILES and (hierarchy := self._hierarchies.get(name))
                if (directory := hierarchy.directory(hierarchy.host_path(path)))
            ]
        return any(_FROZEN.search(read_once(file) or b"") for file in files)

    def job_groups(
        self, only: str | None = None, populated: Collection[str] = ()
    ) -> list[Membership]:
        return self.jobs.jobs(only, populated)

    def limits(self, membership: Membership) -> CgroupLimits:
        cpus = self._cpuset(membership.cpuset) if membership.cpuset else None
        if not membership.cpu:
            return CgroupLimits(cpus)
        hierarchy = self._hierarchy("cpu", membership.cpu)
        # Of equal quotas the outermost runs out first, since it also pays for the siblings.
        quotas = reversed([*self._quotas(hierarchy, membership.cpu)])
        quota, path = min(quotas, key=lambda found: found[0], default=(None, None))
        if path is None:
            directory = hierarchy.directory(membership.cpu) or ""
            return CgroupLimits(
                cpus, requested_cpus=self._requests.cpus(directory, hierarchy.unified)
            )
        stat = _read(hierarchy, path, "cpu.stat")
        throttled = (_field(stat, b"throttled_usec") or 0) / 1e6
        throttled += (_field(stat, b"throttled_time") or 0) / 1e9
        periods = _field(stat, b"nr_periods") or 0
        return CgroupLimits(
            cpus, quota, path, throttled, periods, _field(stat, b"nr_throttled") or 0
        )

    def usage(
        self,
        group: Membership,
        last: CgroupUsage | None = None,
        on_time: Callable[[], float] = lambda: 1.0,
    ) -> CgroupUsage:
        """The memory figures of `last` stand while the charge and its peak have hardly moved."""
        if not (last and (files := self._counter_files.get(group))):
            cpu_files = self._files("cpuacct", group.cpuacct, _CPU_V2, _CPU_V1)
            memory_files = self._files("memory", group.memory, _CHARGES_V2, _CHARGES_V1)
            if len(self._counter_files) > MAX_CACHED_MEMBERSHIPS:
                self._counter_files.clear()
            files = self._counter_files[group] = cpu_files + memory_files, len(cpu_files)
        contents = self.kept.read(files[0])
        cpu = (*_cpu_seconds(contents[: files[1]]), on_time())
        if not group.memory:
            return CgroupUsage(*cpu)
        used, peak = map(_number, contents[files[1] :] or (b"", b""))
        if last and used:
            moved = max(abs(used - last.charged_bytes), abs((peak or 0) - last.most_charged_bytes))
            if moved <= _UNMOVED * used:
                return CgroupUsage._make(cpu + last[_MEMORY:])
        return self._with_memory(CgroupUsage(*cpu), group.memory, used, peak or 0)

    def grant_files(self, group: Membership, shares: bool) -> tuple[str, ...]:
        """Those of the group's own cpuset and, with `shares`, of its quota and weight."""
        files = self._files("cpuset", group.cpuset, ("cpuset.cpus.effective",), ("cpuset.cpus",))
        return files + self._files("cpu", group.cpu if shares else None, _SHARES_V2, _SHARES_V1)

    def _files(
        self, controller: str, path: str | None, unified: tuple[str, ...], legacy: tuple[str, ...]
    ) -> tuple[str, ...]:
        hierarchy = self._hierarchy(controller, path) if path else None
        if not (path and hierarchy and (directory := hierarchy.directory(path))):
            return ()
        return tuple(f"{directory}/{name}" for name in (unified if hierarchy.unified else legacy))

    def _cpuset(self, path: str) -> frozenset[int] | None:
        hierarchy = self._hierarchy("cpuset", path)
        if hierarchy.unified:
            # The file is missing below the last group that enables the controller.
            lists = self._inherited(hierarchy, path, "cpuset.cpus.effective")
            cpus = next(filter(None, (_cpus(content) for _, content in lists)), None)
        else:
            cpus = _cpus(_read(hierarchy, path, "cpuset.effective_cpus"))
            cpus = cpus or _cpus(_read(hierarchy, path, "cpuset.cpus"))
        if not cpus or cpus != _cpus(self._read_shared(self._online_file)):
            return cpus or None
        # It has every CPU: by default, or because a job was given the whole node.
        if not hierarchy.unified:
            return cpus if path != "/" else None
        given = any(_cpus(text) for _, text in self._inherited(hierarchy, path, "cpuset.cpus"))
        return cpus if given else None

    def _quotas(self, hierarchy: Hierarchy, path: str) -> Iterator[tuple[float, str]]:
        name = "cpu.max" if hierarchy.unified else "cpu.cfs_quota_us"
        for owner, content in self._inherited(hierarchy, path, name):
            allowed, _, period = content.partition(b" ")
            if quota := _number(allowed):
                length = _number(period or _read(hierarchy, owner, "cpu.cfs_period_us"))
                if length:
                    yield quota / length, owner

    def _with_memory(
        self, usage: CgroupUsage, path: str, used: int | None, peak: int
    ) -> CgroupUsage:
        hierarchy = self._hierarchy("memory", path)
        names = _MEMORY_V2 if hierarchy.unified else _MEMORY_V1
        limit = self._memory_limit(hierarchy, path)
        statistics = _read(hierarchy, path, "memory.stat")
        cache = _field(statistics, names.cache)
        if used is None or cache is None:
            return usage._replace(memory_limit_bytes=limit)
        usage = usage._replace(
            memory_bytes=max(used - cache, 0),
            memory_limit_bytes=limit,
            charged_bytes=used,
            most_charged_bytes=peak,
        )
        if limit is None:
            return usage
        kills = 0
        if peak >= _NEAR_THE_LIMIT * limit or hierarchy.unified:
            kills = sum(self.oom_kills(path).values())
        # A mapped file that is in use may still count as inactive cache.
        in_use = sum(_field(statistics, name) or 0 for name in names.in_use)
        return usage._replace(memory_peak_bytes=max(peak - cache, in_use), oom_kills=kills)

    def memory_events(self, path: str) -> MemoryEvents | None:
        """None once the group is gone."""
        hierarchy = self._hierarchy("memory", path)
        if not (statistics := _read(hierarchy, path, "memory.stat")):
            return None
        return MemoryEvents(self._memory_limit(hierarchy, path), refaults(statistics))

    def memory_directory(self, path: str) -> str | None:
        return self._memory.directory(path)

    def memory_mark(self, path: str, node_swapped: Callable[[], bool]) -> int | None:
        """The most that it ever held, with page cache and swap."""
        hierarchy = self._memory
        if hierarchy.unified:
            peak = _number(_read(hierarchy, path, _MEMORY_V2.peak))
            swap = _number(_read(hierarchy, path, "memory.swap.peak"))
            if peak is None or swap is not None:
                return peak and peak + (swap or 0)
        elif both := _number(_read(hierarchy, path, "memory.memsw.max_usage_in_bytes")):
            return both
        else:
            peak = _number(_read(hierarchy, path, _MEMORY_V1.peak))
        # The kernel keeps no mark of its swap, so it must be known to have had none.
        if not node_swapped():
            return peak
        return peak if _field(_read(hierarchy, path, "memory.stat"), b"pgsteal") == 0 else None

    def memory_cache(self, path: str) -> int | None:
        """The page cache that it could give up now."""
        names = _MEMORY_V2 if self._memory.unified else _MEMORY_V1
        return _field(_read(self._memory, path, "memory.stat"), names.cache)

    def swapped_out(self) -> int:
        """Pages, by the whole node since it booted."""
        counts = read_file(f"{self._procfs}/vmstat") or b""
        return sum(_field(counts, name) or 0 for name in (b"pswpout", b"zswpout"))

    def oom_kills(self, path: str, below: bool = True) -> dict[int, int]:
        """Counts above 0, by the group's inode, since its path may be used again."""
        hierarchy, kills = self._memory, {}
        names = _MEMORY_V2 if hierarchy.unified else _MEMORY_V1
        # v1 counts a kill only in the victim's own group.
        groups = _with_descendants(hierarchy, path) if below and not hierarchy.unified else [path]
        for group in groups:
            if count := _field(_read(hierarchy, group, names.events), b"oom_kill"):
                with contextlib.suppress(OSError):
                    kills[os.stat(hierarchy.directory(group) or "").st_ino] = count
        return kills

    def _memory_limit(self, hierarchy: Hierarchy, path: str) -> int | None:
        name = (_MEMORY_V2 if hierarchy.unified else _MEMORY_V1).limit
        limits = (_number(text) for _, text in self._inherited(hierarchy, path, name))
        return min((n for n in limits if n and n < _UNLIMITED_BYTES), default=None)

    def _hierarchy(self, controller: str, path: str) -> Hierarchy:
        """The controller's v1 hierarchy if the group is there, or else v2."""
        legacy = self._hierarchies.get(controller)
        if legacy and (controller, path) not in self._in_legacy:
            if not os.path.isdir(legacy.directory(path) or ""):
                return self._hierarchies[UNIFIED]
            if len(self._in_legacy) > MAX_CACHED_MEMBERSHIPS:
                self._in_legacy.clear()
            self._in_legacy.add((controller, path))
        return legacy or self._hierarchies[UNIFIED]

    def _inherited(self, hierarchy: Hierarchy, path: str, name: str) -> Iterator[tuple[str, bytes]]:
        """A file of the group and of each ancestor that has it, with the owner's path."""
        for owner in lineage(path):
            directory = hierarchy.directory(owner)
            if directory is None:
                return
            read = read_once if owner == path else self._read_shared
            if content := read(f"{directory}/{name}"):
                yield owner, content

    def _read_shared(self, file: str) -> bytes | None:
        if (now := time.monotonic()) > self._shared_until:
            self._shared, self._shared_until = {}, now + SHARED_READ_SECONDS
        if file not in self._shared:
            self._shared[file] = read_once(file)
        return self._shared[file]


def _read(hierarchy: Hierarchy, path: str, name: str) -> bytes:
    directory = hierarchy.directory(path)
    return (read_once(f"{directory}/{name}") or b"") if directory else b""


def _cpu_seconds(contents: list[bytes]) -> tuple[float | None, float]:
    """All CPU time, and the system time within it."""
    if len(contents) == len(_CPU_V2):
        total, user = _field(contents[0], b"usage_usec"), _field(contents[0], b"user_usec")
        if total is None or user is None:
            return None, 0.0
        return total / 1e6, max(total - user, 0) / 1e6
    if not contents or (total := _number(contents[0])) is None:
        return None, 0.0
    return total / 1e9, min((_field(contents[1], b"system") or 0) / TICKS_PER_SECOND, total / 1e9)


def _with_descendants(hierarchy: Hierarchy, path: str) -> list[str]:
    top = hierarchy.directory(path) or ""
    return [path + directory.removeprefix(top) for directory, _, _ in os.walk(top)]


def _number(text: bytes) -> int | None:
    """None for `max`, -1 and anything malformed."""
    text = text.strip()
    return int(text) if text.isdigit() and len(text) <= 20 else None


def _field(content: bytes, name: bytes) -> int | None:
    """The number on the line `NAME NUMBER`."""
    _, _, rest = (b"\n" + content).partition(b"\n" + name + b" ")
    return _number(rest.partition(b"\n")[0])


@functools.lru_cache(256)
def _cpus(content: bytes | None) -> frozenset[int]:
    try:
        return parse_cpu_list((content or b"").decode())
    except ValueError:
        return frozenset()
