"""Keeps each workload's peers from sweep to sweep."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from corewatch.accounting.peers.balance import Member, weigh
from corewatch.accounting.peers.history import Effort, History, effort_of
from corewatch.accounting.peers.launches import Launch, Worker, find_launches
from corewatch.accounting.peers.threads import Findings, ThreadPools
from corewatch.model.peers import Balance, PeerAccount, Wait, WaitReading
from corewatch.model.spin import ProcessSpin, SpinReading
from corewatch.model.workloads import OTHER, Roster


@dataclass(slots=True)
class _Crew:
    """One launch. Workers go by the id of the process that was launched."""

    history: History = field(default_factory=History)
    waits: dict[int, Wait] = field(default_factory=dict)  # where each was last seen asleep


@dataclass(slots=True)
class _Book:
    """One workload."""

    pools: dict[tuple[int, int, int], ThreadPools] = field(default_factory=dict)
    crews: dict[tuple[int, str], _Crew] = field(default_factory=dict)
    stalled_seconds: float | None = None
    launcher: str = ""

    def histories(self) -> list[History]:
        return [p.history for p in self.pools.values()] + [c.history for c in self.crews.values()]


class PeerLedger:
    def __init__(self) -> None:
        self._books: dict[str, _Book] = {}

    def update(
        self,
        rosters: Sequence[Roster],
        waits: WaitReading,
        spin: SpinReading | None,
        now: float,
        interval: float | None,
    ) -> tuple[PeerAccount, ...]:
        spins = spin.processes if spin else {}
        books, accounts = {}, []
        for roster in rosters:
            name = roster.workload.name
            book = self._books.get(name)
            if roster.busy and interval and name != OTHER.name:
                books[name] = book = book or _Book()
                accounts.append(_account(book, roster, waits, spins, interval))
            elif book:
                books[name] = book
                for history in book.histories():
                    history.pause()
                accounts.append(PeerAccount(name, (), book.launcher, book.stalled_seconds))
        self._books = books
        return tuple(accounts)


def _account(
    book: _Book,
    roster: Roster,
    waits: WaitReading,
    spins: Mapping[int, ProcessSpin],
    interval: float,
) -> PeerAccount:
    findings = _follow_threads(book, roster, waits, spins, interval)
    if stalls := [found.stalled for found in findings if found.stalled is not None]:
        book.stalled_seconds = (book.stalled_seconds or 0.0) + sum(stalls) * interval
    launches = find_launches(roster.processes)
    book.crews = {launch[:2]: book.crews.get(launch[:2]) or _Crew() for launch in launches}
    if working := [launch for launch in launches if any(map(_is_busy, launch.workers))]:
        book.launcher = min(working, key=lambda launch: launch.launcher == "fork").launcher
    levels = (
        _worst(balance for found in findings for balance in found.balances),
        _worst(_follow(book.crews[each[:2]], each, waits, spins, interval) for each in launches),
    )
    return PeerAccount(
        roster.workload.name,
        tuple(filter(None, levels)),
        book.launcher,
        book.stalled_seconds,
        domains=max((found.domains for found in findings if found.domains), default=None),
    )


def _worst(balances: Iterable[Balance | None]) -> Balance | None:
    return max(
        filter(None, balances),
        key=lambda balance: (balance.waiting if balance.laggards else 0.0, balance.peers),
        default=None,
    )


def _follow_threads(
    book: _Book,
    roster: Roster,
    waits: WaitReading,
    spins: Mapping[int, ProcessSpin],
    interval: float,
) -> list[Findings]:
    findings, followed = [], {}
    for process in roster.processes:
        key = (process.pid, process.start_ticks, process.image)
        pools = book.pools.get(key)
        if facts := waits.threads.get(process.pid):
            followed[key] = pools = pools or ThreadPools()
            spin = spins.get(process.pid)
            findings.append(pools.update(process, facts, spin, interval, waits.uptime))
        elif pools:
            followed[key] = pools
            pools.history.pause()
    book.pools = followed
    return findings


def _is_busy(worker: Worker) -> bool:
    return any(not t.background for process in worker.processes for t in process.busy)


def _follow(
    crew: _Crew,
    launch: Launch,
    waits: WaitReading,
    spins: Mapping[int, ProcessSpin],
    interval: float,
) -> Balance | None:
    if len(launch.workers) < 2 or not any(map(_is_busy, launch.workers)):
        crew.history.pause()
        return None
    workers = {worker.processes[0].pid: worker for worker in launch.workers}
    lifetimes, efforts, widths = {}, {}, {}
    for pid, worker in workers.items():
        lifetimes[pid] = sum(
            p.usage.user_seconds + p.usage.system_seconds for p in worker.processes
        )
        threads = [effort_of(t, spins.get(p.pid)) for p in worker.processes for t in p.busy]
        if threads:
            efforts[pid], widths[pid] = _lead(threads)
    crew.waits = {
        pid: wait
        for pid, worker in workers.items()
        for seen in [(waits.processes.get(p.pid) for p in worker.processes)]
        if (wait := next(filter(None, seen), crew.waits.get(pid)))
    }
    rates = crew.history.add(interval, lifetimes, efforts)
    members = [
        Member(
            pid,
            None,
            worker.rank,
            rates[pid],
            rates[pid].useful * widths.get(pid, 1.0),
            crew.waits.get(pid),
            crew.history.tenures[pid],
        )
        for pid, worker in workers.items()
    ]
    return weigh("process", members, launch.bond)


def _lead(threads: Sequence[Effort]) -> tuple[Effort, float]:
    """The thread that speaks for a process, and the process's useful time in units of its own.

    A process waits for its peers only as much as its least waiting thread does.
    """
    lead = max(threads, key=lambda effort: effort.demand * (1 - (effort.spin_ratio or 0.0)))
    return lead, sum(effort.useful for effort in threads) / lead.useful if lead.useful else 1.0
