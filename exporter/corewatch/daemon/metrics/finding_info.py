"""The words of troubled workloads' findings, which the alerts look up.

Words in labels cost a new series each time that they change. So a workload is followed only while
it shows a sign of trouble, and each finding is worded soon after that begins, and then once a
window.
"""

import functools
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

from corewatch.daemon.metrics.catalogue import to_scrape
from corewatch.findings.judge import NEAR, wordings
from corewatch.findings.thresholds import in_force
from corewatch.model.account import IDLE, RESERVED, UNKNOWN, USEFUL
from corewatch.model.config import Config
from corewatch.model.findings import Wording
from corewatch.model.snapshot import Snapshot
from corewatch.model.workloads import WorkloadFigures
from corewatch.workloads.managers import BATCH_SYSTEMS

_WINDOW_SECONDS = 300.0
_FAST_SECONDS, _FAST_WINDOW = 3.0, 30  # sweeps that are this frequent go with short windows
_FIRST_SWEEPS = 3  # on which a first wording rests
_KEPT_IN_A_WINDOW = 6  # snapshots
_Sign = tuple[str, str]  # a workload, and what it shows


class _Totals(NamedTuple):
    figures: Mapping[str, WorkloadFigures]
    accounts: Mapping[str, Mapping[str, float]]


@dataclass
class _Trouble:
    since: float
    last: float
    sweeps: int = 0
    judged_at: float | None = None


class FindingWords:
    """It is given snapshots as they are served, so its words hide whatever those hide."""

    def __init__(self) -> None:
        self._config: Config | None = None
        self._sweeps = 0
        self._totals = _Totals({}, {})
        self._shown: dict[_Sign, None] = {}  # in the last sweep
        self._troubles: dict[_Sign, _Trouble] = {}
        self._snapshots: list[Snapshot] = []
        self._served: dict[tuple[str, str], tuple[Wording, float]] = {}

    def added_to(self, snapshot: Snapshot, config: Config) -> Snapshot:
        if config != self._config:  # the old words may hold names that are now to be hidden
            self._config, self._troubles, self._snapshots, self._served = config, {}, [], {}
        now, pace = snapshot.time, snapshot.observed_seconds / (self._sweeps or 1)
        window = _FAST_WINDOW * pace if pace < _FAST_SECONDS else _WINDOW_SECONDS
        window = max(window, _FIRST_SWEEPS * pace)  # or rare scrapes would give no rate
        self._sweeps += 1
        self._follow(snapshot, config, window, pace)
        followed = {name for name, _ in self._troubles}
        self._keep(_only(snapshot, followed), window)
        self._served = {key: each for key, each in self._served.items() if key[0] in followed}
        for start, names in self._due(now, window).items():
            scrapes = [to_scrape(_only(s, names)) for s in self._snapshots if s.time >= start]
            found = {(w.workload, w.alert): (w, now) for w in wordings(scrapes, config.alerts)}
            fresh = {key: each for key, each in self._served.items() if now - each[1] < window}
            if start <= now - window:  # what a whole window does not bear out has ended
                self._served = {k: each for k, each in self._served.items() if k[0] not in names}
            self._served |= found | fresh
        return replace(snapshot, wordings=tuple(each for each, _ in self._served.values()))

    def _follow(self, snapshot: Snapshot, config: Config, window: float, pace: float) -> None:
        """A sign that was brief is soon forgotten, and none outlasts its alert."""
        now, before, self._totals = snapshot.time, self._totals, _totals(snapshot)
        kept = [sign for sign in self._shown if sign[0] in snapshot.steady]
        self._shown = dict.fromkeys(
            (*kept, *_signs(snapshot, before, self._totals, in_force(config.alerts)))
        )
        for sign in self._shown:
            self._troubles.setdefault(sign, _Trouble(now, now)).last = now
        alive = {*self._totals.figures, *(each.workload.name for each in snapshot.shortages)}
        self._troubles = {
            sign: each
            for sign, each in self._troubles.items()
            if sign[0] in alive
            and now - each.last <= min(each.last - each.since + _FIRST_SWEEPS * pace, window)
        }

    def _keep(self, snapshot: Snapshot, window: float) -> None:
        kept = self._snapshots if self._troubles else []
        kept = [each for each in (*kept, snapshot) if each.time >= snapshot.time - window]
        if len(kept) > _FIRST_SWEEPS + 1:
            older, newer = kept[-_FIRST_SWEEPS - 2 : -_FIRST_SWEEPS]
            if newer.time - older.time < window / _KEPT_IN_A_WINDOW:
                del kept[-_FIRST_SWEEPS - 1]
        self._snapshots = kept

    def _due(self, now: float, window: float) -> dict[float, set[str]]:
        """The workloads to judge, by the time from which to judge them."""
        due, worded = defaultdict(set), {name for name, _ in self._served}
        for (name, _), each in self._troubles.items():
            each.sweeps += 1
            # A trouble that began haltingly may have been too small at first.
            again = each.sweeps == 2 * _FIRST_SWEEPS and each.last == now and name not in worded
            if each.sweeps == _FIRST_SWEEPS or again or now - (each.judged_at or now) >= window:
                each.judged_at = now
                due[max(each.since, now - window)].add(name)
        return due


def _totals(snapshot: Snapshot) -> _Totals:
    return _Totals(
        {each.workload.name: each for each in snapshot.workloads},
        {each.workload: each.seconds for each in snapshot.accounts},
    )


def _signs(
    snapshot: Snapshot, before: _Totals, now: _Totals, limits: Mapping[str, float]
) -> Iterator[_Sign]:
    """A far wider test than any finding's, which costs a healthy node next to nothing."""
    least = NEAR * min(limits["lost_cpus"], limits["working_cpus"]) * (snapshot.interval or 0.0)
    node_is_full = functools.cache(lambda: _is_oversubscribed(snapshot, before, limits))
    for name in sorted(now.figures.keys() & before.figures.keys() - snapshot.steady):
        new, old = now.figures[name], before.figures[name]
        user = (new.user_seconds or 0.0) - (old.user_seconds or 0.0)
        system = (new.system_seconds or 0.0) - (old.system_seconds or 0.0)
        queued = (new.queue_seconds or 0.0) - (old.queue_seconds or 0.0)
        account, earlier = now.accounts.get(name, {}), before.accounts.get(name, {})
        if not (user or system or queued) and account == earlier:
            continue
        # It queues only because the node is oversubscribed, which is the node's finding.
        fits = not new.quota_cpus and (new.busy_threads or 0) <= (new.usable_cpus or 0)
        if system > max(NEAR * limits["system_ratio"] * (user + system), least):
            yield name, "system"
        queues = queued > max(NEAR * limits["queue_ratio"] * (user + system + queued), least)
        if queues and not (fits and node_is_full()):
            yield name, "queue"
        spared = (RESERVED,) if new.workload.manager in BATCH_SYSTEMS else (RESERVED, IDLE)
        rises = {c: v - earlier.get(c, 0.0) for c, v in account.items() if c not in spared}
        lost = {cause: each for cause, each in rises.items() if cause not in (USEFUL, UNKNOWN)}
        if sum(lost.values()) > max(NEAR * limits["lost_ratio"] * sum(rises.values()), least):
            large = (c for c, each in lost.items() if each > max(lost.values()) / 2)
            # Queueing is counted late, so some of it seems idle.
            sleepless = new.voluntary_switches == old.voluntary_switches
            late = new.busy_threads == new.allocated_cpus and (sleepless or queues)
            waits = ("neighbor", IDLE) if late else ("neighbor",)
            yield from ((name, c) for c in large if not (c in waits and fits and node_is_full()))
    yield from ((each.workload.name, f"kills {each.kills}") for each in snapshot.shortages)
    yield from ((a.workload, "request") for a in snapshot.accounts if a.suggestion.request_cpus)
    yield from ((each.workload, "remote memory") for each in snapshot.remote_memory)
    for held in snapshot.gpus.holdings if snapshot.gpus else ():
        signs = (held.utilization or 0) > 0.5, bool(held.stalled_seconds), *held.awaited_seconds
        yield held.workload, f"GPU {signs}"


def _is_oversubscribed(snapshot: Snapshot, before: _Totals, limits: Mapping[str, float]) -> bool:
    interval, cpus = snapshot.interval or 0.0, len(snapshot.node.cores) if snapshot.node else 0
    queued = sum(
        min((w.queue_seconds or 0.0) - (old.queue_seconds or 0.0), (w.usable_cpus or 0) * interval)
        for w in snapshot.workloads
        if (old := before.figures.get(w.workload.name))
    )
    return queued > limits["host_queue_ratio"] * cpus * interval > 0


def _only(snapshot: Snapshot, names: Collection[str]) -> Snapshot:
    return Snapshot(
        snapshot.time,
        snapshot.interval,
        snapshot.observed_seconds,
        snapshot.node,
        workloads=tuple(each for each in snapshot.workloads if each.workload.name in names),
        peers=tuple(each for each in snapshot.peers if each.workload in names),
        accounts=tuple(each for each in snapshot.accounts if each.workload in names),
        shortages=tuple(each for each in snapshot.shortages if each.workload.name in names),
        setups=tuple(each for each in snapshot.setups if each.workload in names),
        remote_memory=tuple(each for each in snapshot.remote_memory if each.workload in names),
        code=tuple(each for each in snapshot.code if each.workload in names),
        gpus=snapshot.gpus,
        with_evidence=frozenset(names),
    )
