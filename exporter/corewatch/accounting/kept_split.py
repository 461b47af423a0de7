"""The split of a job that was well at its last look, fitted to the counters that it has since."""

from corewatch.accounting.details.activity import Activity
from corewatch.accounting.lean_profile import may_span_nodes
from corewatch.model.account import IDLE, RESERVED, USEFUL, Account, Observation
from corewatch.model.workloads import LiveWorkload, WorkloadFigures

_WELL_SHARE = 0.1  # of its capacity, that a job may lose and still keep its split
_CROWDED_SHARE = 0.25
_NEIGHBOR = "neighbor"


def is_well(account: Account, live: LiveWorkload) -> bool:
    """What neighbours take is no bar, since that is all in its queueing."""
    taken, capacity = account.get(_NEIGHBOR, 0.0), account.capacity
    lost = capacity - account.get(USEFUL, 0.0) - account.get(RESERVED, 0.0) - taken
    # Queueing is counted late, so some of it seems idle in one interval or another.
    sleepless = sum(not thread.voluntary_switches for _, thread in live.busy) >= round(capacity)
    return (
        lost - min(account.get(IDLE, 0.0), capacity if sleepless else taken)
        < _WELL_SHARE * capacity
    )


def needs_every_look(seen: Observation, now: Activity) -> bool:
    """Whether a cause could pass unseen, or be put in the wrong place, between two turns."""
    workload = now.live.workload
    # Nodes are compared by how much they wait, so all must see a change at the same time.
    if seen.peers.ranks_wait and may_span_nodes(workload):
        return True
    # Without an allocation, sleep for a lock is no loss until several looks have shown the lock.
    groups = () if seen.given else now.sleeps.groups.get(workload.name, ())
    return any(group.lock != "" or not now.serves for group in groups)


class KeptSplit:
    def __init__(self, seen: Observation, account: Account) -> None:
        self.seen, self.account = seen, account
        self.seconds = 0.0  # for which it has been kept
        self.fits = True  # the CPU time that its cgroup counts, which a move takes away unannounced
        self._tolerance = _WELL_SHARE * max(account.capacity, 1.0)
        self._taken_share = account.get(_NEIGHBOR, 0.0) / (seen.contention.queued or 1.0)
        # Neighbours take much of its time, and what they leave it goes to its own work.
        self.gives_way = (
            account.get(_NEIGHBOR, 0.0) > _CROWDED_SHARE * account.capacity
            and account[USEFUL] >= (1 - _WELL_SHARE) * seen.running
        )

    def account_of(self, last: WorkloadFigures, now: WorkloadFigures, interval: float) -> Account:
        """Its own work follows its CPU time, and its neighbours' share follows its queueing."""
        self.seconds += interval
        seen, cores = self.seen, Account(self.account)
        ran = (now.user_seconds or 0.0) - (last.user_seconds or 0.0)
        ran += (now.system_seconds or 0.0) - (last.system_seconds or 0.0)
        queued = (now.queue_seconds or 0.0) - (last.queue_seconds or 0.0)
        more_work = ran / interval - seen.running
        self.fits = self.gives_way or abs(more_work) < self._tolerance
        cores[USEFUL] = max(cores[USEFUL] + more_work * seen.threads_per_core, 0.0)
        if self._taken_share:
            cores[_NEIGHBOR] = self._taken_share * queued / interval
        least = seen.given or now.requested_cpus or 0.0
        cores.pop(IDLE, None)
        capacity = cores.capacity
        excess = capacity - (seen.given or seen.allowed)
        if least > capacity:
            cores[IDLE] = least - capacity
        for cause in (_NEIGHBOR, RESERVED, USEFUL) if excess > 0 else ():
            if excess > 0 and cause in cores:
                cores[cause], excess = max(cores[cause] - excess, 0.0), excess - cores[cause]
        return cores
