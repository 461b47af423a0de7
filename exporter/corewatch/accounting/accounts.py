"""Keeps each workload's account from sweep to sweep."""

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

from msgspec.structs import replace

from corewatch.accounting.allocation import with_idle_request
from corewatch.accounting.contention import NodeUse
from corewatch.accounting.details.activity import Activity
from corewatch.accounting.details.finder import DetailFinder, notable
from corewatch.accounting.kept_split import KeptSplit, is_well, needs_every_look
from corewatch.accounting.observation import Surroundings, observe
from corewatch.accounting.outside_work import OutsideWork
from corewatch.accounting.sizing import JobNeeds
from corewatch.accounting.split import split
from corewatch.accounting.suspensions import Suspensions
from corewatch.model.account import (
    USEFUL,
    Account,
    AccountFigures,
    Claim,
    Detail,
    Observation,
    Suggestion,
)
from corewatch.model.memory import Shortage
from corewatch.model.peers import PeerWaits, WaitReading
from corewatch.model.processes import Usage
from corewatch.model.sleeps import SleepReading
from corewatch.model.snapshot import Snapshot
from corewatch.model.waste import LoneRanks
from corewatch.model.workloads import LiveWorkload, WorkloadFigures
from corewatch.workloads.managers import BATCH_SYSTEMS, MANAGERS

_YOUNG_SECONDS = 10.0
Claimer = Callable[[Observation], list[Claim]]  # the time that each cause takes


class Readings(NamedTuple):
    """What a sweep read beside its snapshot."""

    waits: WaitReading
    use: NodeUse | None
    deltas: Mapping[int, Usage]  # by PID
    sleeps: SleepReading
    absent_seconds: float = 0.0  # for which the watcher itself was suspended
    own_pid: int | None = None
    lone_ranks: Mapping[str, Sequence[LoneRanks]] = MappingProxyType({})  # by workload


@dataclass(slots=True)
class _Totals:
    claims: Claimer
    last: WorkloadFigures
    needs: JobNeeds
    seconds: Account
    suspensions: Suspensions
    out_of_sight: bool = False
    withheld: float = 0.0
    unsampled: float = 0.0
    unsampled_cpus: float = 0.0  # at its last look
    finder: DetailFinder | None = None
    details: tuple[Detail, ...] = ()
    started: float | None = None  # seconds after boot, for a batch job
    kept: KeptSplit | None = None  # of its last look, if that found no trouble
    figures: AccountFigures | None = None  # as last worked out in full

    def add(
        self, seen: Observation, now: WorkloadFigures, activity: Activity, outside: OutsideWork
    ) -> None:
        self.finder, interval = self.finder or DetailFinder(), activity.interval
        seen = seen._replace(details=self.finder.find(activity, seen))
        account = with_idle_request(split(seen, self.claims(seen)), now.allocation)
        if now.allocation and outside.may_fill(activity.live, now.allocation.allowed, account):
            self.out_of_sight, account = True, Account()
            seen = seen._replace(details=(), workers=math.ceil(seen.given or 0))  # it may need all
        self.suspensions.note_usual(_wanted_seconds(self.last, now) / interval, account)
        if now.requested_cpus:
            self.needs.pod.add(account, interval)
        self.seconds = self.seconds.plus(account, interval)
        self.unsampled_cpus = account.get(USEFUL, 0.0) * _unsampled_share(activity, seen)
        self.unsampled += self.unsampled_cpus * interval
        self.details = notable(seen.details, account) if seen.details else ()
        if seen.throttled:
            self.withheld += interval * max(
                0.0, min(seen.contention.queued, seen.allowed - seen.running)
            )
        if now.workload.request:
            self.needs.add(seen, now.workload.request, interval)
        troubled = self.details or seen.throttled or seen.thrashing or self.out_of_sight
        troubled = troubled or needs_every_look(seen, activity)
        if activity.live.busy and not troubled and is_well(account, activity.live):
            self.kept = KeptSplit(seen, account)

    def keep_split(
        self, kept: KeptSplit, now: WorkloadFigures, interval: float, short: Shortage | None
    ) -> None:
        self.seconds = self.seconds.plus(kept.account_of(self.last, now, interval), interval)
        self.unsampled += self.unsampled_cpus * interval
        if short:
            self.needs.ran_short(short)
        if short or now.memory_peak_bytes != self.last.memory_peak_bytes:
            self.figures = None

    def end_kept_split(self) -> None:
        """What it needs cannot change while it is steady, so that time is added in one go."""
        kept, self.kept, last = self.kept, None, self.last
        if kept and kept.seconds and last.requested_cpus:
            self.needs.pod.add(kept.account, kept.seconds)
        if kept and kept.seconds and last.workload.request:
            self.needs.add(kept.seen, last.workload.request, kept.seconds)


class AccountTracker:
    """An account starts at 0 when its workload is first seen. The kernel's threads have none."""

    def __init__(self, claims: Claimer) -> None:
        self._claims = claims
        self._totals: dict[str, _Totals] = {}

    def update(self, snapshot: Snapshot, read: Readings) -> tuple[AccountFigures, ...]:
        node, interval = snapshot.node, snapshot.interval
        around = None
        if node and read.use and interval:
            around = Surroundings(interval, node, read.use, read.waits, snapshot.spin, read.sleeps)
        peers = {figures.workload: figures.waits for figures in snapshot.peers}
        shortages = {shortage.workload.name: shortage for shortage in snapshot.shortages}
        gpus = snapshot.gpus
        held = Counter(h.workload for h in gpus.holdings if h.held) if gpus else Counter[str]()
        outside = OutsideWork(snapshot.live_workloads.values(), interval or 0.0, read.own_pid)
        before, self._totals = self._totals, {}
        for now in snapshot.workloads:
            name, allocation = now.workload.name, now.allocation
            if not allocation or not allocation.allowed or now.user_seconds is None:
                continue
            totals = before.get(name)
            if interval and totals and totals.kept and name in snapshot.steady:
                totals.keep_split(totals.kept, now, interval, shortages.get(name))
                totals.last, self._totals[name] = now, totals
                continue
            live = snapshot.live_workloads[name]
            if live.processes and live.processes[0].kernel_thread:
                continue
            suspended = name in snapshot.suspended
            if totals:
                totals.end_kept_split()
                totals.details, totals.out_of_sight, totals.figures = (), False, None
            if totals is None:
                needs = JobNeeds(_mean_cpus(live, now, read.waits.uptime))
                totals = _Totals(
                    self._claims, now, needs, Account({USEFUL: 0.0}), Suspensions(suspended)
                )
            elif interval and (
                suspended or totals.suspensions.now or _was_absent(live, read, interval)
            ):
                wanted = _wanted_seconds(totals.last, now) / interval
                ran = totals.suspensions.split(
                    suspended, wanted, _busiest(live) / interval, interval
                )
                totals.seconds = totals.seconds.plus(ran)
            elif around and (
                allocation.allocated_cpus
                or now.requested_cpus
                or _may_lose(live, totals.last, now, read)
            ):
                share = held[name] / len(gpus.gpus) if gpus and held[name] else 0.0
                seen = observe(
                    live, totals.last, now, allocation, peers.get(name, PeerWaits()), share, around
                )
                seen = seen._replace(thrashing=name in shortages and shortages[name].thrashing)
                totals.add(seen, now, _activity(live, around, read, bool(share)), outside)
            else:
                totals.suspensions.note_usual(0.0, Account())
            if shortage := shortages.get(name):
                totals.needs.ran_short(shortage)
            if totals.started is None and now.workload.manager in BATCH_SYSTEMS:
                totals.started = min((p.start_seconds for p in live.processes), default=None)
            totals.last, self._totals[name] = now, totals
        memory = node.memory_bytes if node else None
        return tuple(_figures(each, memory, read.waits.uptime) for each in self._totals.values())

    def well(self) -> dict[str, KeptSplit]:
        """Those that may keep their split."""
        return {
            name: kept for name, own in self._totals.items() if (kept := own.kept) and kept.fits
        }


def _activity(live: LiveWorkload, around: Surroundings, read: Readings, gpus: bool) -> Activity:
    manager = MANAGERS.get(live.workload.manager)
    spins, serves = around.spin.processes if around.spin else {}, bool(manager and manager.serves)
    seen, uptime = read.sleeps.processes, read.waits.uptime
    looks = [(process, look) for process in live.processes if (look := seen.get(process.pid))]
    lone = read.lone_ranks.get(live.workload.name, ())
    return Activity(
        live, around.interval, uptime, read.deltas, read.sleeps, spins, serves, gpus, looks, lone
    )


def _unsampled_share(now: Activity, seen: Observation) -> float:
    """Of its run time. Threads that are not busy, and brief processes, are never sampled."""
    spins = ((now.spins.get(process.pid), thread) for process, thread in now.live.busy)
    sampled = sum(t.run_seconds for spin, t in spins if spin and t.tid in spin.samples)
    return max(1 - sampled / (seen.running * now.interval), 0.0) if seen.running else 0.0


def _wanted_seconds(last: WorkloadFigures, now: WorkloadFigures) -> float:
    before, after = (
        (each.user_seconds or 0.0) + (each.system_seconds or 0.0) + (each.queue_seconds or 0.0)
        for each in (last, now)
    )
    return max(after - before, 0.0)


def _busiest(live: LiveWorkload) -> float:
    return max((thread.run_seconds + thread.queue_seconds for _, thread in live.busy), default=0.0)


def _was_absent(live: LiveWorkload, read: Readings, interval: float) -> bool:
    """Whether it stood still along with the watcher, which then saw nothing of that."""
    return bool(read.absent_seconds) and _busiest(live) < interval - read.absent_seconds / 2


def _may_lose(
    live: LiveWorkload, last: WorkloadFigures, now: WorkloadFigures, read: Readings
) -> bool:
    """Most workloads of a node sleep, and have no capacity to split."""
    ran = (now.user_seconds, now.system_seconds) != (last.user_seconds, last.system_seconds)
    looks = read.sleeps.processes
    return ran or any(
        p.busy or p.on_disk or (p.pid in looks and looks[p.pid].held_up) for p in live.processes
    )


def _mean_cpus(live: LiveWorkload, now: WorkloadFigures, uptime: float) -> float:
    """Over its life until now, unless it is too young for that to matter."""
    age = uptime - min((p.start_seconds for p in live.processes), default=uptime)
    return (
        ((now.user_seconds or 0.0) + (now.system_seconds or 0.0)) / age
        if age > _YOUNG_SECONDS
        else 0.0
    )


def _figures(totals: _Totals, node_memory: int | None, uptime: float) -> AccountFigures:
    last, elapsed = (
        totals.last,
        None if totals.started is None else max(uptime - totals.started, 0.0),
    )
    if totals.figures:
        return replace(
            totals.figures,
            seconds=totals.seconds,
            elapsed_seconds=elapsed,
            unsampled_seconds=totals.unsampled,
        )
    batch = last.workload.manager in BATCH_SYSTEMS
    totals.figures = AccountFigures(
        last.workload.name,
        totals.seconds,
        totals.withheld if last.quota_cpus else None,
        totals.needs.suggestion(last, node_memory)
        if batch
        else Suggestion(request_cpus=totals.needs.pod.smaller_request(last.requested_cpus)),
        totals.details,
        elapsed,
        suspended_seconds=totals.suspensions.seconds,
        unsampled_seconds=totals.unsampled,
        out_of_sight=totals.out_of_sight,
    )
    return totals.figures
