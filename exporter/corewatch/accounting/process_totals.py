"""The processes that have series of their own."""

from collections.abc import Collection, Mapping

from corewatch.accounting.deltas import NOTHING, UsageDeltas
from corewatch.accounting.newcomers import Alive
from corewatch.accounting.selection import RecentDemand, most_deserving
from corewatch.model.processes import ProcessFigures, ProcessReading
from corewatch.model.workloads import OTHER, LiveWorkload

# One place in this many goes to the processes with the most threads, however idle.
_THREADED_PART = 5


class ProcessTracker:
    def __init__(self) -> None:
        self._activity = RecentDemand[int]()
        self._most_threaded: set[int] = set()
        self._shown: set[int] = set()
        self._chosen_from: tuple[set[int], int] = set(), 0  # the candidates, and the limit
        self._threads: dict[int, int] = {}  # of each of them, then
        self._spin: dict[tuple[int, int], float] = {}

    def update(
        self,
        live_workloads: Mapping[str, LiveWorkload],
        deltas: UsageDeltas,
        spun: Mapping[int, float],
        interval: float | None,
        limit: int,
        newcomers: Collection[int] = (),
    ) -> tuple[tuple[ProcessFigures, ...], int]:
        """The accounts, and how many processes were left out for want of room."""
        alive = deltas.alive
        self._activity.update(alive, deltas.processes, interval)
        ignored = live_workloads[OTHER.name].processes if OTHER.name in live_workloads else ()
        ignored_pids = {process.pid for process in ignored}
        young = (alive.keys() & newcomers) - ignored_pids
        candidates = alive.keys() - ignored_pids - young
        if (candidates, limit) != self._chosen_from or self._is_challenged(deltas):
            self._choose(candidates, alive, limit)
        self._add_spin(alive, spun)
        accounts = tuple(
            self._account(*alive[pid], deltas, interval) for pid in sorted(self._shown)
        )
        return accounts, len(alive) - len(young) - len(accounts)

    def _is_challenged(self, deltas: UsageDeltas) -> bool:
        """Only a process that ran can have more or fewer threads."""
        threads, alive = self._threads, deltas.alive
        return not self._shown.issuperset(self._activity.notable() & threads.keys()) or any(
            alive[pid][0].threads != threads[pid] for pid in deltas.processes if pid in threads
        )

    def _choose(self, candidates: set[int], alive: Alive, limit: int) -> None:
        self._chosen_from = candidates, limit
        self._threads = {pid: alive[pid][0].threads for pid in alive if pid in candidates}
        threaded = {pid: count for pid, count in self._threads.items() if count > 1}
        self._most_threaded = most_deserving(threaded, self._most_threaded, limit // _THREADED_PART)
        rest = (pid for pid in self._threads if pid not in self._most_threaded)
        scores = {pid: self._activity.of(pid) for pid in rest}
        places = limit - len(self._most_threaded)
        self._shown = self._most_threaded | most_deserving(scores, self._shown, places)

    def _add_spin(self, alive: Alive, spun: Mapping[int, float]) -> None:
        self._spin = {
            (pid, start): seconds
            for (pid, start), seconds in self._spin.items()
            if pid in alive and alive[pid][0].start_ticks == start
        }
        for pid, seconds in spun.items():
            identity = (pid, alive[pid][0].start_ticks)
            self._spin[identity] = self._spin.get(identity, 0.0) + seconds

    def _account(
        self,
        process: ProcessReading,
        workload: str,
        deltas: UsageDeltas,
        interval: float | None,
    ) -> ProcessFigures:
        usage, scheduled = process.usage, process.scheduled
        delta = deltas.processes.get(process.pid, NOTHING)
        ran = delta.user_seconds + delta.system_seconds
        busy = len(process.busy) and sum([not thread.background for thread in process.busy])
        return ProcessFigures(
            pid=process.pid,
            command=process.command,
            workload=workload,
            threads=process.threads,
            busy_threads=busy if scheduled and interval else None,
            user_seconds=usage.user_seconds,
            system_seconds=usage.system_seconds,
            system_ratio=delta.system_seconds / ran if ran and interval else None,
            queue_seconds=usage.queue_seconds if scheduled else None,
            voluntary_switches=usage.voluntary_switches if scheduled else None,
            involuntary_switches=usage.involuntary_switches if scheduled else None,
            spin_seconds=self._spin.get((process.pid, process.start_ticks)),
        )
