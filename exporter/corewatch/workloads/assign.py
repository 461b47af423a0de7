"""Puts every process in exactly one workload."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from corewatch.model.cgroups import Membership, PodNames
from corewatch.model.config import Config
from corewatch.model.processes import ProcessReading
from corewatch.model.workloads import OTHER, LiveWorkload, Workload
from corewatch.workloads import exclusive, launches
from corewatch.workloads.identity import Identity
from corewatch.workloads.managers import kubernetes
from corewatch.workloads.managers.manager import Key
from corewatch.workloads.placement import Place, Placement, cgroup_claim


@dataclass(slots=True)
class _Entry:
    workload: Workload
    identity: Identity
    places: list[Place]


class _Resting(LiveWorkload):
    """Known not to be active, which spares each step of a sweep a pass over its processes."""

    __slots__ = ()
    active = False


class Assigner:
    """A sweep in which nothing was born, died or moved classifies nothing."""

    def __init__(self) -> None:
        self.grouping = 0  # rises whenever a process is born, dies or moves
        self._placement = Placement()
        self._config = Config()
        self._pod_names = PodNames()
        self._job_groups: Sequence[Membership] = ()
        self._identities: dict[Key, Identity] = {}
        self._entries: dict[str, _Entry] = {}

    def assign(
        self,
        processes: Mapping[int, ProcessReading],
        config: Config,
        pod_names: PodNames,
        job_groups: Sequence[Membership],
    ) -> dict[str, LiveWorkload]:
        """The workloads by name. A job whose processes are hidden has none."""
        touched = self._placement.update(processes, config, jobs_listed=bool(job_groups))
        given = (config, pod_names, job_groups)
        if touched or given != (self._config, self._pod_names, self._job_groups):
            self._config, self._pod_names, self._job_groups = given
            self._describe(self._regroup(touched))
            self.grouping += 1
        return {name: self._live(entry) for name, entry in self._entries.items()}

    def _regroup(self, touched: set[Key]) -> dict[Key, list[Place]]:
        listed = {claim.key: claim for claim in map(cgroup_claim, self._job_groups) if claim}
        members: dict[Key, list[Place]] = defaultdict(list, {key: [] for key in listed})
        for place in self._placement.places.values():
            members[place.claim.key].append(place)
        known, self._identities = self._identities, {}
        for key, places in members.items():
            identity = self._identities[key] = known.get(key) or Identity(*key)
            if key in touched or not places:
                claims = [place.claim for place in places] or [listed[key]]
                identity.cgroup = exclusive.common_group({claim.cgroup for claim in claims})
                identity.learn(sorted((place.process for place in places), key=_birth))
        return members

    def _describe(self, members: Mapping[Key, list[Place]]) -> None:
        groups = {key: who.cgroup for key, who in self._identities.items() if who.cgroup}
        own_groups = exclusive.exclusive_groups(groups, members)
        split = exclusive.split_jobs(self._placement.places.values())
        self._entries = {}
        for key, who in self._identities.items():
            name = self._name(who)
            if twin := self._entries.get(name):
                # Such as a restarted container whose last run has not quite ended.
                twin.workload = twin.workload._replace(cgroup=None)
                twin.places += members[key]
                continue
            cgroup, request = (None, None) if key in split else (own_groups.get(key), who.request)
            workload = Workload(name, who.manager, who.user, who.command, cgroup, request)
            if who.manager == OTHER.manager:
                workload = OTHER
            elif self._config.hide_names:
                request = request and request._replace(account="", name="")
                workload = workload._replace(user="", command="", request=request)
            self._entries[name] = _Entry(workload, who, members[key])

    def _name(self, who: Identity) -> str:
        if who.manager == launches.MANAGER:
            return f"{who.manager}/{'-' if self._config.hide_names else who.command}/{who.root_pid}"
        if who.manager == kubernetes.MANAGER:
            return f"{who.manager}/{kubernetes.readable_name(who.key, self._pod_names)}"
        if who.manager == OTHER.manager:
            return OTHER.name
        # A number from a job's environment must not merge it with another job.
        if who.job_number and (who.manager, who.job_number) not in self._identities:
            name = f"{who.manager}/{who.job_number}"
            if name not in self._entries:
                return name
        return f"{who.manager}/{who.key}"

    def _live(self, entry: _Entry) -> LiveWorkload:
        processes = [place.process for place in entry.places]
        if not (at_work := [p for p in processes if p.thread_totals or p.busy]):
            return _Resting(entry.workload, processes)
        busy = []
        for process in at_work:
            for thread in process.busy:
                if not thread.background:
                    busy.append((process, thread))
            if process.busy and entry.workload.command and entry.identity.consider(process):
                who = entry.identity
                entry.workload = entry.workload._replace(user=who.user, command=who.command)
        return LiveWorkload(entry.workload, processes, busy)


def _birth(process: ProcessReading) -> tuple[int, int]:
    return process.start_ticks, process.pid
