"""Asks each kind of evidence in turn, for one workload."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from corewatch.accounting.details.activity import Activity
from corewatch.accounting.details.after_parallel import AfterParallel, waiting_team
from corewatch.accounting.details.deadlocks import deadlock
from corewatch.accounting.details.fights import fights
from corewatch.accounting.details.lock_retries import LockRetries
from corewatch.accounting.details.lone_worker import LoneWorker
from corewatch.accounting.details.outside import Storage, server_waits
from corewatch.accounting.details.overhead import Overhead
from corewatch.accounting.details.polling import Polling
from corewatch.accounting.details.shards import Shards
from corewatch.accounting.details.slowness import Slowness
from corewatch.accounting.details.stages import Stages
from corewatch.accounting.details.starts import Starts
from corewatch.accounting.details.waste import busy_polls, lone_ranks
from corewatch.model.account import Account, Detail, Observation
from corewatch.runtimes import RUNTIMES
from corewatch.runtimes.runtime import Kind

MAX_DETAILS = 3  # of one cause
_NOTABLE_SHARE, _NOTABLE_CORES = 0.05, 0.1
_HARDLY_USED = 0.8  # the share of their time that a pool's threads spin


class DetailFinder:
    def __init__(self) -> None:
        self._stages, self._shards, self._starts = Stages(), Shards(), Starts()
        self._storage, self._polling, self._overhead = Storage(), Polling(), Overhead()
        self._locks, self._lone_worker = LockRetries(), LoneWorker()
        self._after_parallel = AfterParallel()
        self._slowness = Slowness()

    def find(self, now: Activity, seen: Observation) -> tuple[Detail, ...]:
        serial = [*self._stages.details(now, seen), *self._shards.details(now)]
        lone_worker = [*self._lone_worker.details(now, seen)]
        alone = [*self._after_parallel.details(now, seen)]
        serial = [*self._locks.details(now, seen)] or serial or ([] if alone else lone_worker)
        overhead, starts = self._overhead.details(now, seen), [*self._starts.details(now, seen)]
        # A parent's page faults come of its forks, and no setting of malloc helps.
        forking = {each.name for each in starts if each.kind == "forks"}
        return (
            *(serial or alone),
            *waiting_team(seen),
            *library_pool(seen),
            *self._storage.details(now, seen),
            *(() if serial else server_waits(now, seen)),
            *(each._replace(kind="forks") if each.name in forking else each for each in overhead),
            *starts,
            *self._polling.details(now, seen),
            *self._slowness.details(now),
            *deadlock(now),
            *fights(now),
            *lone_ranks(now),
            *busy_polls(now, seen),
        )


def library_pool(seen: Observation) -> Iterator[Detail]:
    """Any such pool spins between the program's calls. One that does little else is no use."""
    runtime = RUNTIMES.get(seen.runtime)
    if runtime and runtime.kind is Kind.KERNELS and seen.waiting:
        helpers = seen.running * (1 - seen.busy_processes / (seen.busy_threads or 1))
        kind = "pool" if seen.spinning >= _HARDLY_USED * helpers else "library"
        yield Detail("serial", kind, "", seen.waiting)


def notable(details: Iterable[Detail], account: Account) -> tuple[Detail, ...]:
    """The largest few, with those of one name added up."""
    sums: dict[tuple[str, str, str], float] = defaultdict(float)
    for detail in details:
        sums[detail[:3]] += detail.cores
    least = max(_NOTABLE_SHARE * account.capacity, _NOTABLE_CORES)
    by_cause = defaultdict(list)
    for (cause, kind, name), cores in sorted(sums.items(), key=lambda item: -item[1]):
        if cores and (account.get(cause, 0.0) >= least or cause == "stuck"):
            by_cause[cause].append(Detail(cause, kind, name, cores))
    return tuple(detail for own in by_cause.values() for detail in own[:MAX_DETAILS])
