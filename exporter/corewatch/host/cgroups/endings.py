"""Takes a last look at a memory cgroup, between its last process's end and its removal.

That is a matter of milliseconds, so a thread waits for the oldest process of each step of a job.
Slurm may make a job's group anew for each step, so that thread also sees every group being made.
"""

import functools
import logging
import math
import os
import threading
import time
from collections.abc import Callable, Container, Mapping
from dataclasses import dataclass, field

from corewatch.host.cgroups.cgroup_reader import CgroupReader
from corewatch.host.cgroups.hierarchies import subdirectories
from corewatch.host.cgroups.job_groups import leads_to_jobs
from corewatch.host.files import HostPaths, read_file, read_once
from corewatch.host.notices import Notices
from corewatch.host.procfs.taskfiles import parse_status, read_stat
from corewatch.model.cgroups import Membership, MemoryMark, is_within
from corewatch.model.workloads import LiveWorkload
from corewatch.workloads.managers import BATCH_DAEMONS, BATCH_SYSTEMS, MANAGERS
from corewatch.workloads.managers.manager import Key

MAX_ENDED_JOBS = 128
# Nothing tells of a process that joins a group, so one that is empty is polled, ever more slowly.
_LEAST_PAUSE, _MOST_PAUSE, _PAUSE_SHARE = 0.005, 0.2, 0.25
_STEP_SECONDS, _GROUP_SECONDS = 2.0, 60.0  # for so long
_LONGEST_GAP = 0.5  # from the last look to the removal. A whole step might hide in a longer one

log = logging.getLogger(__name__)


@dataclass(slots=True, eq=False)
class _Job:
    """What all of a batch job's groups on this node have shown."""

    manager: str
    mark: int = 0
    less_cache: int = 0  # the largest last mark, less the cache that was left then
    from_start: bool = False
    lasting: bool = False  # its group stays until the job ends
    missed: bool = False  # some of its memory was in no mark that was read
    groups: list["_Group"] = field(default_factory=list)
    ended_at: float | None = None


@dataclass(slots=True, eq=False)
class _Group:
    path: str
    directory: str
    job: _Job | None  # None for a container or a service, of which only the kills matter
    changed_at: float
    swapped_out: int  # pages, by the whole node, before this group was made
    looked_at: float = -math.inf
    mark: int = 0
    waits: dict[str, int] = field(default_factory=dict)  # a process's descriptor, by step
    vacant_steps: bool = True
    empty: bool = False  # but for the batch system's daemons
    daemons: bool = False
    was_used: bool = False

    def due(self) -> float:
        age = self.looked_at - self.changed_at
        if age < 0:
            return 0.0
        waited_for = self.empty and self.job and (self.daemons or age < _GROUP_SECONDS)
        if waited_for or (self.vacant_steps and age < _STEP_SECONDS):
            return self.looked_at + min(max(_PAUSE_SHARE * age, _LEAST_PAUSE), _MOST_PAUSE)
        return math.inf


class EndingWatcher:
    """Only where it `serves` does it see the groups that come and go between two sweeps."""

    def __init__(self, paths: HostPaths, cgroups: CgroupReader, serves: bool) -> None:
        self._procfs, self._cgroups = paths.procfs, cgroups
        self._lock = threading.Lock()
        self._groups: dict[str, _Group] = {}
        self._jobs: dict[Key, _Job] = {}
        self._named: dict[str, _Job] = {}
        self._alive: set[str] = set()
        self._kills: dict[str, dict[int, int]] = {}
        self._waits: dict[int, tuple[_Group, str]] = {}
        self._notices = notices = Notices(serves) if paths.shows_own_pids() else None
        if serves:
            self._discover("", made=False)
        if notices:
            threading.Thread(target=self._run, args=[notices], name="endings", daemon=True).start()

    def close(self) -> None:
        with self._lock:
            if self._notices:
                self._notices.interrupt()
            self._notices = None

    def follow(self, workloads: Mapping[str, LiveWorkload], unmoved: Container[str] = ()) -> None:
        """Call once a sweep. The `unmoved` have the processes and the peak that they had.

        The lock is held briefly, since the thread cannot wait long.
        """
        alive, swapped_out = set(), functools.cache(self._cgroups.swapped_out)
        for name, live in workloads.items():
            path = live.workload.cgroup and live.workload.cgroup.memory
            if path in self._alive and name in unmoved and self._is_told_of(path):
                alive.add(path)
                continue
            batch = live.workload.manager in BATCH_SYSTEMS
            if batch:
                key = _job_key(path or "") or (live.workload.manager, name.partition("/")[2])
                strays = _has_strays(live, path)
                with self._lock:
                    job = self._named[name] = self._job(key)
                    job.missed |= strays
            if path and (batch or self._notices):
                alive.add(path)
                with self._lock:
                    self._keep_up(path, swapped_out)
        for path in self._alive - alive:
            with self._lock:
                if group := self._groups.get(path):
                    (self._look if group.job else self._remove)(group)
        self._alive = alive
        with self._lock:
            self._forget_old_jobs()

    def mark(self, name: str) -> MemoryMark | None:
        """None for what is no batch job, or is long gone."""
        if not (job := self._named.get(name)):
            return None
        with self._lock:
            watched = job.lasting or bool(self._notices and self._notices.complete)
            whole = job.from_start and watched and not job.missed
            ended = all(group.empty for group in job.groups)
            return MemoryMark(job.mark if whole else None, ended, job.ended_at, job.less_cache)

    def doubt(self, name: str) -> None:
        """Some of the job's work may have run outside its group."""
        if job := self._named.get(name):
            job.missed = True

    def take_kills(self) -> dict[str, dict[int, int]]:
        """What `CgroupReader.oom_kills` gave for each group since the last call."""
        with self._lock:
            kills, self._kills = self._kills, {}
        return kills

    def _is_told_of(self, path: str) -> bool:
        """Whether the thread would hear of any change in the group."""
        group, notices = self._groups.get(path), self._notices
        return bool(group and not group.vacant_steps and notices and notices.complete)

    def _keep_up(self, path: str, swapped_out: Callable[[], int]) -> None:
        group = self._groups.get(path)
        if not group and os.path.isdir(self._cgroups.memory_directory(path) or ""):
            group = self._add(path, made=False)
        if group and (group.vacant_steps or (self._notices and not self._notices.complete)):
            self._look(group)
        if group and group.job:
            self._read_mark(group, swapped_out)

    def _run(self, notices: Notices) -> None:
        due = 0.0
        try:
            while True:
                notices.wait(None if due == math.inf else max(due - time.monotonic(), 0.0))
                with self._lock:
                    if not self._notices:
                        return
                    self._take_notices(notices)
                    due = min((group.due() for group in self._groups.values()), default=math.inf)
        except Exception:
            log.exception("the ends of jobs are no longer watched")
        finally:
            with self._lock:
                self._notices = None
                notices.close()
                for descriptor, (group, _) in self._waits.items():
                    os.close(descriptor)
                    group.waits.clear()
                    group.vacant_steps = True

    def _take_notices(self, notices: Notices) -> None:
        now = time.monotonic()
        for descriptor in notices.wait(0):
            if wait := self._waits.pop(descriptor, None):
                group, step = wait
                notices.forget_process(group.waits.pop(step))
                group.changed_at = now
                self._look(group, ended=True)
        for parent, entry, made in notices.changes():
            path = f"{parent}/{entry}"
            if parent in self._groups:
                self._groups[parent].changed_at = time.monotonic()
            elif made:
                self._discover(path, made=True)
            elif path in self._groups:
                self._remove(self._groups[path])
            else:
                notices.forget_directory(path)
        now = time.monotonic()
        for group in [each for each in self._groups.values() if each.due() <= now]:
            self._look(group)

    def _discover(self, path: str, made: bool) -> None:
        """Follow a job's group, or watch a directory in which one may appear."""
        directory = self._cgroups.memory_directory(path or "/")
        if not self._notices or not directory or path in self._groups:
            return
        if _job_key(path):
            self._add(path, made)
        elif leads_to_jobs(path):
            self._notices.watch_directory(path, directory)
            for child in subdirectories(directory):
                self._discover(f"{path}/{os.path.basename(child)}", made)

    def _job(self, key: Key) -> _Job:
        self._jobs[key] = self._jobs.pop(key, _Job(key[0]))  # the latest last
        return self._jobs[key]

    def _add(self, path: str, made: bool) -> _Group:
        key, directory = _job_key(path), self._cgroups.memory_directory(path) or ""
        swapped_out = self._cgroups.swapped_out() if made else 0
        job = self._job(key) if key else None
        group = self._groups[path] = _Group(path, directory, job, time.monotonic(), swapped_out)
        if job:
            job.groups.append(group)
            if self._notices:
                self._notices.watch_directory(path, directory)
        return group

    def _remove(self, group: _Group) -> None:
        del self._groups[group.path]
        if self._notices:
            self._notices.forget_directory(group.path)
            for descriptor in group.waits.values():
                self._notices.forget_process(descriptor)
                del self._waits[descriptor]
        if job := group.job:
            job.groups.remove(group)
            now = time.monotonic()
            just_now = self._notices and now - group.looked_at < _LONGEST_GAP
            job.missed |= not (group.empty and (just_now or (group.was_used and not group.daemons)))
            if self._notices and not group.empty:
                job.ended_at = now

    def _look(self, group: _Group, ended: bool = False) -> None:
        """The members come before the mark, so that an empty group's mark is final."""
        if ended and (kills := self._cgroups.oom_kills(group.path)):
            self._kills.setdefault(group.path, {}).update(kills)
        now, steps = time.monotonic(), subdirectories(group.directory) if group.job else []
        group.daemons, mark_before = False, group.mark
        vacant = [step for step in (group.directory, *steps) if not self._occupied(group, step)]
        empty = len(vacant) > len(steps)
        if empty and group.job:
            exists = self._read_mark(group, self._cgroups.swapped_out)
        else:
            exists = os.path.isdir(group.directory)
        if not exists:
            self._remove(group)
            return
        if job := group.job:
            system, names = BATCH_SYSTEMS[job.manager], set(map(os.path.basename, steps))
            job.lasting |= not system.first_step or not names.isdisjoint(system.lasting_steps)
            job.from_start |= job.lasting or system.first_step in names
            # Only while the mark is new: the cache may be dropped once the job has left.
            if empty and group.mark and (not group.empty or group.mark > mark_before):
                cache = self._cgroups.memory_cache(group.path)
                job.less_cache = max(job.less_cache, 0 if cache is None else group.mark - cache)
            if empty and group.was_used and not group.empty and self._notices:
                job.ended_at = now
        group.looked_at, group.empty = now, empty
        # A process may have ended before it could be waited for.
        unawaited = self._notices and len(group.waits) + len(vacant) <= len(steps)
        group.vacant_steps = bool(empty or unawaited or set(vacant) - {group.directory})
        group.was_used |= not empty

    def _read_mark(self, group: _Group, swapped_out: Callable[[], int]) -> bool:
        """False if the group is gone."""
        mark = self._cgroups.memory_mark(group.path, lambda: swapped_out() > group.swapped_out)
        if mark is None and not os.path.isdir(group.directory):
            return False
        if job := group.job:
            # A mark that falls has been reset.
            job.missed |= mark is None or mark < group.mark
            group.mark = mark or 0
            job.mark = max(job.mark, group.mark)
        return True

    def _occupied(self, group: _Group, step: str) -> bool:
        """Whether the step holds a process of the job. If so, its oldest is waited for."""
        if step in group.waits:
            return True
        flat = group.job and step == group.directory
        for folder in [step] if flat else (each[0] for each in os.walk(step)):
            members = []
            for pid in map(int, (read_file(f"{folder}/cgroup.procs") or b"").split()):
                stat = read_stat(f"{self._procfs}/{pid}")
                if stat and stat.name.decode(errors="replace") in BATCH_DAEMONS and self._root(pid):
                    group.daemons = True
                elif not (stat and stat.state == b"Z" and stat.threads == 1):
                    members.append((stat.start if stat else math.inf, pid))
            if members:
                if self._notices and (wait := self._notices.watch_process(min(members)[1])):
                    group.waits[step], self._waits[wait] = wait, (group, step)
                return True
        return False

    def _root(self, pid: int) -> bool:
        return parse_status(read_once(f"{self._procfs}/{pid}/status")).uid == 0

    def _forget_old_jobs(self) -> None:
        """Those go first that cannot come back with another step."""
        gone = [key for key, job in self._jobs.items() if not job.groups]
        if len(gone) > 2 * MAX_ENDED_JOBS:
            old = sorted(gone[:-MAX_ENDED_JOBS], key=lambda key: not self._jobs[key].lasting)
            dropped = {self._jobs.pop(key) for key in old[: -MAX_ENDED_JOBS // 2]}
            self._named = {name: job for name, job in self._named.items() if job not in dropped}


@functools.lru_cache(1024)
def _job_key(path: str) -> Key | None:
    claims = (MANAGERS[name].claim(Membership(memory=path)) for name in BATCH_SYSTEMS)
    return next((c.key for c in claims if c and c.cgroup and c.cgroup.memory == path), None)


def _has_strays(live: LiveWorkload, path: str | None) -> bool:
    """A process that has ended holds no memory, and may be shown in no group."""
    places = {
        p.cgroups.memory for p in live.processes if not p.exiting and p.command not in BATCH_DAEMONS
    }
    return any(not path or not is_within(place, path) for place in places)
