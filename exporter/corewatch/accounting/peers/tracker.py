"""Keeps each workload's peers from sweep to sweep."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from types import MappingProxyType

from corewatch.accounting.peers.balance import Member, weigh
from corewatch.accounting.peers.launched_peers import FORK, Launch, Worker, find_launches
from corewatch.accounting.peers.recent_work import History, effort_of
from corewatch.accounting.peers.thread_pools import Conditions, Pool, ThreadPools
from corewatch.model.peers import (
    Balance,
    Coupling,
    Effort,
    PeerFigures,
    PeerWaits,
    Wait,
    WaitReading,
)
from corewatch.model.processes import BusyThread
from corewatch.model.spin import ProcessSpin, SpinReading
from corewatch.model.workloads import LiveWorkload
from corewatch.workloads.managers import MANAGERS

_UNSAMPLED = ProcessSpin()


class PeerTracker:
    def __init__(self) -> None:
        self._workloads: dict[str, _WorkloadPeers] = {}
        self._steady: Collection[str] = ()

    def update(
        self,
        workloads: Sequence[LiveWorkload],
        waits: WaitReading,
        spin: SpinReading | None,
        interval: float | None,
        steal: Mapping[int, float] = MappingProxyType({}),
        steady: Collection[str] = (),
    ) -> tuple[PeerFigures, ...]:
        before, self._workloads = self._workloads, {}
        was_steady, self._steady = self._steady, steady
        figures: list[PeerFigures] = []
        for live in workloads:
            name, manager = live.workload.name, MANAGERS.get(live.workload.manager)
            if name in steady:
                peers = self._workloads[name] = before[name]
                if name not in was_steady:
                    peers.pause(name)
                figures += filter(None, [peers.last])
            elif interval and live.active:
                peers = self._workloads[name] = before.get(name) or _WorkloadPeers()
                now = Conditions(interval, waits.uptime, steal, bool(manager and manager.serves))
                peers.last = peers.update(live, waits, spin.processes if spin else {}, now)
                figures.append(peers.last)
            elif name in before:
                self._workloads[name] = before[name]
                figures.append(before[name].pause(name))
        return tuple(figures)


class _WorkloadPeers:
    def __init__(self) -> None:
        self._pools: dict[tuple[int, int, int], ThreadPools] = {}
        self._launches: dict[tuple[int, str], _Workers] = {}
        self._stalled_seconds: float | None = None
        self._launcher = ""
        self.last: PeerFigures | None = None

    def pause(self, name: str) -> PeerFigures:
        for pools in self._pools.values():
            pools.history.pause()
        for workers in self._launches.values():
            workers.history.pause()
        return PeerFigures(name, (), self._launcher, self._stalled_seconds)

    def update(
        self,
        live: LiveWorkload,
        waits: WaitReading,
        spins: Mapping[int, ProcessSpin],
        now: Conditions,
    ) -> PeerFigures:
        pools = self._follow_threads(live, waits, spins, now)
        facts = (waits.threads.get(process.pid, {}) for process in live.processes)
        seen_asleep = any(thread.wait for threads in facts for thread in threads.values())
        if seen_asleep:
            stalled = sum(pool.stall.asleep for pool in pools) * now.interval
            self._stalled_seconds = (self._stalled_seconds or 0.0) + stalled

        launches = find_launches(live.processes)
        self._launches = {x[:2]: self._launches.get(x[:2]) or _Workers() for x in launches}
        if working := [launch for launch in launches if any(map(_busy_threads, launch.workers))]:
            self._launcher = min(working, key=lambda launch: launch.launcher == FORK).launcher
        found = (self._launches[x[:2]].update(x, waits, spins, now) for x in launches)
        of_launches = list(filter(None, found))
        of_pools = [pool.balance for pool in pools if pool.balance]
        ranks = [w for launch in launches if launch.launcher != FORK for w in launch.workers]
        return PeerFigures(
            live.workload.name,
            tuple(filter(None, (_worst(of_pools), _worst(of_launches)))),
            self._launcher,
            self._stalled_seconds,
            max((pool.stall.domains for pool in pools if pool.stall.domains), default=None),
            _waits(pools, of_launches)._replace(
                seen_asleep=seen_asleep,
                ranks_wait=any(launch.coupling is Coupling.MPI for launch in working),
                ranks=len(ranks),
                widest_rank=max(map(_busy_threads, ranks), default=0),
            ),
        )

    def _follow_threads(
        self,
        live: LiveWorkload,
        waits: WaitReading,
        spins: Mapping[int, ProcessSpin],
        now: Conditions,
    ) -> list[Pool]:
        before, self._pools = self._pools, {}
        found = []
        for process in live.processes:
            key = (process.pid, process.start_ticks, process.image)
            if facts := waits.threads.get(process.pid):
                pools = self._pools[key] = before.get(key) or ThreadPools()
                found += pools.update(process, facts, spins.get(process.pid, _UNSAMPLED), now)
            elif key in before:
                self._pools[key] = before[key]
                before[key].history.pause()
        return found


class _Workers:
    """Those of one launch, by the id of the process that was launched."""

    def __init__(self) -> None:
        self.history = History()
        self._waits: dict[int, Wait] = {}  # where each was last seen asleep

    def update(
        self, launch: Launch, waits: WaitReading, spins: Mapping[int, ProcessSpin], now: Conditions
    ) -> Balance | None:
        if len(launch.workers) < 2 or not any(map(_busy_threads, launch.workers)):
            self.history.pause()
            return None
        workers = {worker.processes[0].pid: worker for worker in launch.workers}
        lifetimes, efforts, leads, widths, last_seen = {}, {}, {}, {}, {}
        for pid, (_, processes) in workers.items():
            lifetimes[pid] = sum(p.usage.cpu_seconds for p in processes)
            seen = (waits.processes.get(p.pid) for p in processes)
            if wait := next(filter(None, seen), self._waits.get(pid)):
                last_seen[pid] = wait
            own = [(_share(p.pid, t, spins, now), t) for p in processes for t in p.busy]
            if own:
                # A process waits for its peers only as much as its least waiting thread does.
                lead, leads[pid] = max(
                    own, key=lambda x: x[0].demand * (1 - (x[0].spin_ratio or 0))
                )
                efforts[pid] = lead
                widths[pid] = sum(e.useful for e, _ in own) / lead.useful if lead.useful else 1.0
        self._waits = last_seen
        rates = self.history.add(now.interval, lifetimes, efforts)
        members = [
            Member(
                pid,
                None,
                w.rank,
                rates[pid],
                last_seen.get(pid),
                self.history.records[pid],
                leads.get(pid),
                widths.get(pid, 1.0),
            )
            for pid, w in workers.items()
        ]
        return weigh("process", members, launch.coupling)


def _share(
    pid: int, thread: BusyThread, spins: Mapping[int, ProcessSpin], now: Conditions
) -> Effort:
    """A thread's part in its rank's work. A proxy that polls for the GPU has none."""
    spin = spins.get(pid, _UNSAMPLED)
    effort, code = effort_of(thread, spin, now.steal), spin.code.get(thread.tid)
    proxy = code and code.helper and not code.runtime and thread.tid != pid
    return effort._replace(spin=effort.sampled) if proxy else effort


def _waits(pools: Sequence[Pool], launches: Sequence[Balance]) -> PeerWaits:
    asleep = sum(max(p.stall.asleep, p.balance.lost_asleep if p.balance else 0.0) for p in pools)
    unsampled = [b for b in launches if all(peer.spin is None for peer in b.members)]
    balances = (*launches, *(pool.balance for pool in pools))
    return PeerWaits(
        uneven=tuple(balance for balance in balances if balance and balance.laggards),
        # The threads of a rank that waits for another rank seem to wait for each other too.
        asleep=max(asleep, sum(balance.lost_asleep for balance in launches)),
        presumed_spinning=sum(pool.stall.spinning for pool in pools)
        + sum(balance.lost - balance.lost_asleep for balance in unsampled),
        at_barriers=any(pool.stall.futex == "barrier" for pool in pools),
        starved=sum(pool.starved[0] for pool in pools),
        feeder=max((pool.starved for pool in pools), default=(0.0, ""))[1],
    )


def _worst(balances: Iterable[Balance]) -> Balance | None:
    return max(balances, key=lambda balance: (balance.lost, balance.peers), default=None)


def _busy_threads(worker: Worker) -> int:
    return sum(not t.background for process in worker.processes for t in process.busy)
