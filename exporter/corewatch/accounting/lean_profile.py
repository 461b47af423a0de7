"""The lean profile: which workloads matter, which are in trouble, and which causes count."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from msgspec import structs

from corewatch.accounting.deltas import NOTHING
from corewatch.accounting.workload_totals import Interval, WorkloadTotals
from corewatch.model.account import IDLE, RESERVED, UNKNOWN, USEFUL, Account
from corewatch.model.snapshot import Snapshot
from corewatch.model.workloads import OTHER, LiveWorkload, Workload, WorkloadFigures
from corewatch.workloads.managers import BATCH_SYSTEMS

_MEMORY_SECONDS = 60.0
_LEAST_SECONDS = 10.0  # a shorter life is judged as if the rest of this had been quiet
_LEAST_CPUS = 0.1
# Shares of an alert's threshold: evidence appears at the first, and goes below the second.
_APPEARS, _GOES = 2 / 3, 1 / 3
# Shares of `lost_ratio` at which a cause gets a series.
_CAUSE, _CAUSE_IN_TROUBLE = 1 / 4, 1 / 16
_NO_OTHER = WorkloadTotals().advance(
    Interval(LiveWorkload(OTHER), NOTHING, False, None), None, None, None
)


@dataclass(slots=True)
class _Served:
    """What has been served of one workload, and what it has lately done."""

    totals: Mapping[str, float] = field(default_factory=dict)  # by cause, mode and "queue"
    lately: Counter[str] = field(default_factory=Counter)  # their rises, fading
    seconds: float = 0.0  # that those span
    causes: set[str] = field(default_factory=lambda: {USEFUL, UNKNOWN})
    account: Account = field(default_factory=Account)
    matters: bool = False
    troubled: bool = False
    summed: tuple[float, float] = (0.0, 0.0)  # its user and system time that went to `other`

    def add(self, figures: WorkloadFigures, account: Account, interval: float) -> dict[str, float]:
        """Gives the rises."""
        totals = {
            **account,
            "user": figures.user_seconds or 0.0,
            "system": figures.system_seconds or 0.0,
            "queue": figures.queue_seconds or 0.0,
        }
        rises = {key: max(value - self.totals.get(key, 0.0), 0.0) for key, value in totals.items()}
        if self.totals:  # the first reading may hold a whole life
            fade = math.exp(-interval / _MEMORY_SECONDS)
            self.lately = Counter({key: self.lately[key] * fade + r for key, r in rises.items()})
            self.seconds = self.seconds * fade + interval
        self.totals = totals
        return rises

    def judge(self, causes: set[str], batch: bool, thresholds: Mapping[str, float]) -> None:
        lately, span = self.lately, max(self.seconds, _LEAST_SECONDS)
        pad, least = span / (self.seconds or span), _LEAST_CPUS * span
        harmless = {RESERVED} if batch else {RESERVED, IDLE}
        at_stake = sum(lately[cause] for cause in causes - harmless)
        used = lately["user"] + lately["system"]
        signs = {
            "lost_ratio": (at_stake - lately[USEFUL], at_stake),
            "queue_ratio": (lately["queue"], used + lately["queue"]),
            "system_ratio": (lately["system"], used),
        }
        near = pad * (_GOES if self.troubled else _APPEARS)
        self.troubled = any(
            part > max(near * thresholds[name] * whole, least)
            for name, (part, whole) in signs.items()
        )
        self.matters = self.matters or max(at_stake, used + lately["queue"]) > least
        share = thresholds["lost_ratio"] * (_CAUSE_IN_TROUBLE if self.troubled else _CAUSE)
        self.causes.update(c for c in causes if lately[c] > share * pad * at_stake)


class LeanProfile:
    """Counters never fall and still add up: what had no series at the time stays where it went."""

    def __init__(self) -> None:
        self._served: dict[str, _Served] = {}
        self._summed = (0.0, 0.0)

    def apply(self, snapshot: Snapshot, thresholds: Mapping[str, float]) -> Snapshot:
        holders = {each.workload for each in snapshot.gpus.holdings} if snapshot.gpus else set()
        wanted = holders | {each.workload.name for each in snapshot.shortages}
        wanted |= {f.workload.name for f in snapshot.workloads if may_span_nodes(f.workload)}
        wanted |= {each.workload for each in snapshot.accounts if each.suggestion.request_cpus}
        self._follow(snapshot, wanted, thresholds)
        served = self._served
        accounts, ended = (
            tuple(
                structs.replace(each, seconds=own.account or each.seconds) if own else each
                for each in figures
                if ((own := served.get(each.workload)) and own.matters) or not each.seconds
            )
            for figures in (snapshot.accounts, snapshot.ended)
        )
        troubled = {name for name, each in served.items() if each.troubled and each.matters}
        return replace(
            snapshot,
            workloads=tuple(self._workloads(snapshot)),
            accounts=accounts,
            ended=ended,
            with_evidence=frozenset(wanted | troubled),
        )

    def _follow(
        self, snapshot: Snapshot, wanted: set[str], thresholds: Mapping[str, float]
    ) -> None:
        accounts = {each.workload: each.seconds for each in snapshot.accounts}
        before, names = self._served, {each.workload for each in snapshot.ended}
        if snapshot.workloads:  # a collector that failed keeps its totals, and so must these
            self._served = {name: before[name] for name in names & before.keys()}
        for figures in snapshot.workloads:
            name, batch = figures.workload.name, figures.workload.manager in BATCH_SYSTEMS
            own = self._served[name] = before.get(name) or _Served()
            account = accounts.get(name, Account())
            rises = own.add(figures, account, snapshot.interval or 0.0)
            own.judge(set(account), batch, thresholds)
            own.matters = own.matters or batch or name in wanted or name == OTHER.name
            if not own.matters:
                own.summed = own.totals["user"], own.totals["system"]
                self._summed = self._summed[0] + rises["user"], self._summed[1] + rises["system"]
                continue
            for cause in account:
                kept = cause if cause in own.causes else UNKNOWN
                own.account = own.account.plus({kept: rises[cause]})

    def _workloads(self, snapshot: Snapshot) -> Iterator[WorkloadFigures]:
        other = _NO_OTHER
        for figures in snapshot.workloads:
            own = self._served[figures.workload.name]
            user, system = figures.user_seconds, figures.system_seconds
            if figures.workload.name == OTHER.name:
                other = figures
            elif own.matters and user is not None and system is not None:
                user, system = user - own.summed[0], system - own.summed[1]
                yield structs.replace(figures, user_seconds=user, system_seconds=system)
            elif own.matters:
                yield figures
        if snapshot.workloads:
            user = (other.user_seconds or 0.0) + self._summed[0]
            system = (other.system_seconds or 0.0) + self._summed[1]
            yield structs.replace(other, user_seconds=user, system_seconds=system)


def may_span_nodes(workload: Workload) -> bool:
    """The node that holds the others up looks healthy by itself."""
    if workload.manager in BATCH_SYSTEMS:
        return not workload.request or workload.request.known_nodes != 1
    return workload.manager == "group"
