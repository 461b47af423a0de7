"""Which jobs keep their split from sweep to sweep, and when each gets the full look again.

Some faults, such as ranks that begin to spin, move no cheap figure. So every job is looked at in
turn, and none goes without a look for longer than it has been known to be well.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from corewatch.accounting.deltas import NOTHING, UsageDeltas
from corewatch.accounting.kept_split import KeptSplit
from corewatch.model.cgroups import Membership
from corewatch.model.processes import ProcessReading, Usage, queues_otherwise
from corewatch.model.snapshot import Snapshot
from corewatch.model.workloads import LiveWorkload
from corewatch.workloads.managers import BATCH_SYSTEMS

LONGEST_TURN_SWEEPS, LONGEST_TURN_SECONDS = 16, 240.0  # both are within the alerts' window
FIRST_LOOKS = 3
LOOKS_AFTER_A_SURPRISE = 20  # a job whose trouble comes and goes unannounced stays in sight
_MOVE_SHARE, _LEAST_MOVE = 0.05, 0.05  # of its capacity, and in cores
_FEW_EVENTS = 100.0  # a second
_FEW_MAJOR_FAULTS = 1.0
_SURELY_SAMPLED_SECONDS = 0.25
# Cache can give way to a job's own memory with no change in its cgroup's charge.
_GROWTH, _LITTLE_MEMORY = 1.1, 16 << 20


class Turns(NamedTuple):
    """What one sweep spares."""

    steady: frozenset[str] = frozenset()
    unsampled: frozenset[str] = frozenset()  # of those. The rest get their look in the next sweep
    woken: frozenset[str] = frozenset()  # would have been steady, and may have no samples


@dataclass(slots=True)
class _Job:
    members: list[tuple[int, int, int]] = field(default_factory=list)
    cgroup: str = ""
    usual: Usage = NOTHING  # for each second
    least_move: float = 0.0
    most_resident: float = 0.0
    grant_files: tuple[str, ...] = ()
    grant: list[bytes] = field(default_factory=list)
    gives_way: bool = False
    spin_ratios: Mapping[int, float] = field(default_factory=dict)  # by PID
    was_sampled: bool = False
    well_for: int = 0  # sweeps, as are the next two
    looks_due: int = FIRST_LOOKS
    spared_for: int = 0
    look_at: float = 0.0
    in_turn: bool = False  # its look has come with nothing to announce it

    def has_moved(self, live: LiveWorkload, used: Usage, interval: float) -> bool:
        usual, least = self.usual, self.least_move
        queued, threads = _queued(live, used, interval), len(live.busy) or 1
        more_work = used.user_seconds / interval - usual.user_seconds
        if self.gives_way:  # its neighbours decide how much of what it wants it gets
            queued, more_work = max(queued + more_work, 0.0), 0.0
        return (
            abs(more_work) > least
            or abs(used.system_seconds / interval - usual.system_seconds) > least
            or queues_otherwise(queued, usual.queue_seconds, threads, interval, least)
            or _differs(used.voluntary_switches / interval, usual.voluntary_switches)
            or used.major_faults / interval > _FEW_MAJOR_FAULTS
            or self._has_other_members(live)
        )

    def _has_other_members(self, live: LiveWorkload) -> bool:
        """Or the same ones with more memory."""
        members, resident = _members(live)
        return members != self.members or resident > self.most_resident


class SteadyJobs:
    """It takes `CgroupReader.grant_files` and `KeptFiles.read`."""

    def __init__(
        self,
        grant_files: Callable[[Membership, bool], tuple[str, ...]],
        read: Callable[[tuple[str, ...]], list[bytes]],
    ) -> None:
        self._grant_files, self._read = grant_files, read
        self._jobs: dict[str, _Job] = {}

    def spared(self) -> set[int]:
        """The processes of the jobs that the next sweep may spare."""
        return {each[0] for job in self._jobs.values() if job.spared_for for each in job.members}

    def populated(self, processes: Mapping[int, ProcessReading]) -> set[str]:
        """The cgroups of the jobs that were well, where a process of theirs lives on."""
        return {
            job.cgroup
            for job in self._jobs.values()
            if job.members and (first := processes.get(job.members[0][0])) and not first.exiting
        }

    def choose(
        self, workloads: Mapping[str, LiveWorkload], deltas: UsageDeltas, now: float, pace: float
    ) -> Turns:
        """Call once the processes have been read. `pace` is the interval."""
        steady, unsampled, woken = [], [], []
        for name, job in self._jobs.items():
            if not job.spared_for:
                continue
            live = workloads.get(name)
            used = deltas.workloads.get(name, NOTHING)
            if not live or job.has_moved(live, used, pace) or self._is_resized(job):
                woken.append(name)
                job.spared_for, job.well_for, job.looks_due = 0, 0, FIRST_LOOKS
                continue
            steady.append(name)
            job.well_for += 1
            job.spared_for = 0 if now + 2 * pace > job.look_at else job.spared_for - 1
            if job.spared_for:
                unsampled.append(name)
            else:
                job.in_turn = True
        return Turns(frozenset(steady), frozenset(unsampled), frozenset(woken))

    def spin_seconds(self, turns: Turns, deltas: UsageDeltas) -> dict[int, float]:
        """By PID, at the share that was last sampled."""
        return {
            pid: ratio * deltas.processes.get(pid, NOTHING).cpu_seconds
            for name in (*turns.steady, *turns.woken)
            for pid, ratio in self._jobs[name].spin_ratios.items()
            if pid in deltas.alive
        }

    def learn(
        self,
        snapshot: Snapshot,
        well: Mapping[str, KeptSplit],
        deltas: UsageDeltas,
        spun: Mapping[int, float],
    ) -> None:
        """`well` has each job that may keep its split."""
        before, self._jobs, blamed = self._jobs, {}, _blamed(snapshot)
        for name in before.keys() & snapshot.live_workloads.keys() | well.keys():
            job = self._jobs[name] = before.get(name) or _Job()
            if name not in well or name in blamed:
                surprise = job.in_turn and name not in snapshot.steady and name not in well
                looks = LOOKS_AFTER_A_SURPRISE if surprise else FIRST_LOOKS
                self._jobs[name] = _Job(looks_due=max(looks, job.looks_due))
            elif name not in snapshot.steady:
                job.least_move = max(_MOVE_SHARE * well[name].account.capacity, _LEAST_MOVE)
                _looked_at(job, live := snapshot.live_workloads[name], snapshot, deltas, spun)
                job.gives_way = well[name].gives_way
                if job.spared_for and (group := live.workload.cgroup):
                    # A batch system resizes a job by its cpuset alone.
                    shares = live.workload.manager not in BATCH_SYSTEMS
                    job.grant_files = self._grant_files(group, shares)
                    job.grant = self._read(job.grant_files)

    def _is_resized(self, job: _Job) -> bool:
        return bool(job.grant_files) and self._read(job.grant_files) != job.grant


def _looked_at(
    job: _Job,
    live: LiveWorkload,
    snapshot: Snapshot,
    deltas: UsageDeltas,
    spun: Mapping[int, float],
) -> None:
    pace, used = snapshot.interval or 1.0, deltas.workloads.get(live.workload.name, NOTHING)
    if job.members and job.has_moved(live, used, pace):
        job.well_for, job.looks_due = 0, max(job.looks_due, FIRST_LOOKS)
    (job.members, resident), job.usual = _members(live), Usage._make(each / pace for each in used)
    job.usual = job.usual._replace(queue_seconds=_queued(live, used, pace))
    job.most_resident = _GROWTH * resident + _LITTLE_MEMORY
    job.cgroup = (live.workload.cgroup and live.workload.cgroup.cpuacct) or ""
    ran = {p.pid: deltas.processes.get(p.pid, NOTHING).cpu_seconds for p in live.processes}
    job.spin_ratios = {p: min(spun[p] / ran[p], 1.0) for p in ran if p in spun and ran[p]}
    job.well_for += 1
    job.looks_due -= 1
    # Its first samples may still wait for their files to be read.
    awaits_samples = job.was_sampled and not job.spin_ratios and job.looks_due > -FIRST_LOOKS
    undecided = snapshot.spin and not snapshot.spin.undecided.isdisjoint(ran)
    if job.looks_due > 0 or awaits_samples or undecided:
        return
    job.was_sampled = bool(job.spin_ratios) and used.cpu_seconds > _SURELY_SAMPLED_SECONDS
    job.in_turn, job.looks_due = False, 0
    job.look_at = snapshot.time + LONGEST_TURN_SECONDS
    if 2 * pace <= LONGEST_TURN_SECONDS:
        job.spared_for = min(job.well_for, LONGEST_TURN_SWEEPS - 1)


def _members(live: LiveWorkload) -> tuple[list[tuple[int, int, int]], int]:
    """With their resident bytes."""
    members, resident = [], 0
    for each in live.processes:
        members.append((each.pid, each.image, each.threads))
        resident += each.resident_bytes
    return members, resident


def _queued(live: LiveWorkload, used: Usage, interval: float) -> float:
    """In cores. The wait of a thread that got no CPU at all has yet to be counted."""
    starved = 0
    for _, thread in live.busy:
        starved += thread.runnable and not thread.run_seconds
    return max(used.queue_seconds / interval, starved)


def _differs(rate: float, usual: float) -> bool:
    return rate > 2 * usual + _FEW_EVENTS or usual > 2 * rate + _FEW_EVENTS


def _blamed(snapshot: Snapshot) -> set[str]:
    """Neighbours whose blame rests on which CPUs they were on, which only a look shows."""
    if not (victims := [each for each in snapshot.workloads if each.neighbors]):
        return set()
    reach = {w.workload.name: w.allocation.reach for w in snapshot.workloads if w.allocation}
    return {
        name
        for victim in victims
        for name in victim.neighbors
        if not (reach.get(name) or frozenset()) <= (reach[victim.workload.name] or frozenset())
    }
