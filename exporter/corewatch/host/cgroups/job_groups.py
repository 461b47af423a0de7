"""Lists batch jobs' directories, so that a job shows even where its processes do not."""

import fnmatch
import functools
import itertools
import os
import re
from collections.abc import Collection, Container, Mapping

from corewatch.host.cgroups.hierarchies import UNIFIED, Hierarchy, subdirectories
from corewatch.host.files import list_directory, read_file
from corewatch.model.cgroups import Membership, lineage
from corewatch.workloads.managers import BATCH_SYSTEMS, MANAGERS

_CONTROLLERS = ("cpu", "cpuacct", "cpuset", "memory")
_PARENTS = [each.split("/") for system in BATCH_SYSTEMS.values() for each in system.job_parents]
_MOST_JOBS = 1024  # whose paths are remembered
_Listings = dict[str, list[str]]  # the names in each group where jobs may be
_Found = tuple[Membership, dict[str, str]]  # a job, and its directory for each controller


class JobLister:
    def __init__(self, hierarchies: Mapping[str, Hierarchy]) -> None:
        self._mounts = {
            controller: hierarchies[controller].mount
            for controller in (UNIFIED, "freezer", *_CONTROLLERS)
            if controller in hierarchies
        }
        # For each v1 job, the group where a process was last found.
        self._occupied: dict[str, str] = {}
        self._listings: dict[str, _Listings] = {}  # by mount
        self._found: dict[str, _Found] = {}
        self._turns = itertools.cycle(self._mounts.values())

    def jobs(self, only: str | None = None, populated: Collection[str] = ()) -> list[Membership]:
        """Jobs that hold a process. A finished job's directory may stay behind."""
        if only or not populated or self._has_changed():
            self._list(only)
        return [
            group
            for path, (group, places) in self._found.items()
            if path in populated or self._is_populated(path, places)
        ]

    def _has_changed(self) -> bool:
        """A new job is where the others are, so the other hierarchies are listed in turn."""
        usual = next((self._mounts[next(iter(places))] for _, places in self._found.values()), None)
        mounts = {usual, next(self._turns)} if usual else self._mounts.values()
        return any(_listings(mount) != self._listings.get(mount) for mount in mounts)

    def _list(self, only: str | None) -> None:
        listings = {
            mount: _listing_of(mount, only) if only else _listings(mount)
            for mount in dict.fromkeys(self._mounts.values())
        }
        if listings != self._listings:
            self._listings, self._found = listings, self._jobs_in(listings)
            self._occupied = {p: group for p, group in self._occupied.items() if p in self._found}

    def _jobs_in(self, listings: Mapping[str, _Listings]) -> dict[str, _Found]:
        found: dict[str, dict[str, str]] = {}
        for controller, mount in self._mounts.items():
            for parent, names in listings[mount].items():
                for path in filter(_is_job, (f"{parent}/{name}" for name in names)):
                    found.setdefault(path, {})[controller] = mount + path
        return {path: (_group(path, places), places) for path, places in found.items()}

    def holding(self, membership: Membership) -> str | None:
        """The path of the job that a process is in, if that job's group can be read."""
        groups = (group for path in membership.paths() for group in reversed(lineage(path)))
        return next((group for group in groups if _is_job(group) and self.members(group)), None)

    def members(self, path: str) -> set[int]:
        groups = (each for mount in self._mounts.values() for each, _, _ in os.walk(mount + path))
        listings = (read_file(f"{group}/cgroup.procs") or b"" for group in groups)
        return {int(pid) for listing in listings for pid in listing.split()} - {0}

    def _is_populated(self, path: str, places: Mapping[str, str]) -> bool:
        if UNIFIED in places:
            return b"populated 0" not in (read_file(f"{places[UNIFIED]}/cgroup.events") or b"")
        if path in self._occupied and _holds_process(self._occupied[path]):
            return True
        pending = [*places.values()]
        while pending:
            group = pending.pop()
            if _holds_process(group):
                self._occupied[path] = group
                return True
            pending += subdirectories(group)
        return False


def _group(path: str, places: Container[str]) -> Membership:
    cpu, cpuacct, cpuset, memory = (
        path if UNIFIED in places or name in places else None for name in _CONTROLLERS
    )
    return Membership(cpu, cpuacct, cpuset, memory, others=(path,))


@functools.lru_cache(_MOST_JOBS)
def _is_job(path: str) -> bool:
    return any(each.batch and each.claim(Membership(others=(path,))) for each in MANAGERS.values())


def _holds_process(group: str) -> bool:
    return bool(read_file(f"{group}/cgroup.procs", limit=1))


def _listing_of(mount: str, job: str) -> _Listings:
    parent, _, name = job.rpartition("/")
    return {parent: [name]} if os.path.isdir(mount + job) else {}


def _listings(mount: str) -> _Listings:
    """One listing of each directory serves every batch system."""
    found, pending = {}, [""]
    for group in pending:
        names = list_directory(mount + group)
        is_parent, leads_on = _role(group)
        if is_parent:
            found[group] = names
        if leads_on:
            pending += (f"{group}/{name}" for name in filter(leads_on.match, names))
    return found


@functools.lru_cache(_MOST_JOBS)
def _role(group: str) -> tuple[bool, re.Pattern[str] | None]:
    """Whether jobs may be made in the group, and the names in it that lead to such a group."""
    names = group.split("/")[1:]
    rests = [
        pattern[len(names) :]
        for pattern in _PARENTS
        if len(names) <= len(pattern) and all(map(fnmatch.fnmatch, names, pattern))
    ]
    nexts = {fnmatch.translate(rest[0]) for rest in rests if rest}
    return [] in rests, re.compile("|".join(sorted(nexts))) if nexts else None


def leads_to_jobs(group: str) -> bool:
    return any(_role(group))
