"""The account: a workload's capacity, split into causes that add up to it."""

from collections.abc import Mapping
from enum import Enum, auto
from typing import NamedTuple

from msgspec import Struct

from corewatch.model.peers import PeerWaits

USEFUL, RESERVED, IDLE, UNKNOWN = "useful", "reserved", "idle", "unknown"
NODE_IMBALANCE = "node_imbalance"  # only in the account of a job's nodes together
UNSEEN = "unseen"  # only in a report: what a job held while no scrape saw it
FAILED = "failed"  # only in a period's report: all that was held by jobs that were cut short
NOTABLY_UNSAMPLED = 0.2  # of `useful`
SITE_CAUSES = ("neighbor", "steal")  # the site's loss, and no user's waste


class Account(dict[str, float]):
    """Cores, or core-seconds, by cause. Only `useful` is there while it is 0."""

    @property
    def capacity(self) -> float:
        return sum(self.values())

    def plus(self, other: Mapping[str, float], times: float = 1.0) -> "Account":
        sums = Account(self) if USEFUL in self else Account({USEFUL: 0.0, **self})
        for cause, value in other.items():
            sums[cause] = sums.get(cause, 0.0) + value * times
        if min(sums.values()) > 0:
            return sums
        return Account({c: value for c, value in sums.items() if value > 0 or c == USEFUL})


class Time(Enum):
    """The three ways in which a core's time can pass. No two overlap."""

    RUNNING = auto()  # the workload runs there, and is not seen to wait
    WAITING = auto()  # its thread waits for others of its own, spinning or asleep
    ABSENT = auto()  # the workload is not on it for some other reason

    __hash__ = object.__hash__  # Enum's own is written in Python


class Claim(NamedTuple):
    """A cause takes up to so many cores of one kind of time."""

    cause: str
    time: Time
    cores: float


class Detail(NamedTuple):
    """What lies behind so many cores of a cause. Each cause's file lists its kinds."""

    cause: str
    kind: str
    name: str  # of a process, a mount or a server: its owner's text, and often empty
    cores: float


class Contention(NamedTuple):
    """What kept a workload's threads from running, in cores."""

    queued: float = 0.0
    stolen: float = 0.0
    stranded: float = 0.0  # queued behind a mask while other cores idled
    packed: float = 0.0  # idle, while its threads were pinned to both halves of other cores
    taken: float = 0.0  # queued while others ran on its cores
    neighbors: float = 0.0  # what busy threads of other workloads used of those cores
    surplus: int = 0  # its eager threads, less the cores that they can reach
    free: float = 0.0  # unused among the cores that it may use


class Observation(NamedTuple):
    """All that the account rests on, for one workload in one interval. Time is in cores."""

    given: float | None  # by an allocation
    allowed: float  # the CPUs that it may run on
    running: float
    system: float = 0.0  # a part of `running`, as are the next two
    spinning: float = 0.0  # as sampled
    waiting: float = 0.0  # spinning beyond what is ordinary, or presumed where it is not sampled
    asleep: float = 0.0  # waiting for its other threads, with a core to spare
    on_disk: float = 0.0
    thrashing: bool = False
    details: tuple[Detail, ...] = ()
    collecting: float = 0.0  # garbage, beyond what is ordinary: a part of `running`
    paused: float = 0.0  # threads that wait for a collector
    vacated: float = 0.0  # cores that idle meanwhile
    contention: Contention = Contention()
    peers: PeerWaits = PeerWaits()
    holdups: tuple[Claim, ...] = ()  # waits for a laggard, under whatever holds the laggard back
    throttled: bool = False
    sampled: bool = False
    runtime: str = ""
    busy_threads: int = 0
    workers: int = 0  # those of them that may need a core of their own
    busy_processes: int = 0
    pooled_processes: int = 0
    switches: float = 0.0  # for each CPU second, as are the next
    sleeps: float = 0.0
    batch: bool = False
    threads_per_core: float = 1.0  # of an allocation of whole cores
    tied_up: float = 0.0  # its share of the node's cores by the memory or the GPUs that it uses

    def cores_of(self, cause: str, *kinds: str) -> float:
        if not self.details:
            return 0.0
        own = (each for each in self.details if each.cause == cause)
        return sum(each.cores for each in own if not kinds or each.kind in kinds)


class Suggestion(NamedTuple):
    """The least that a batch job could ask for, as far as this node can tell."""

    tasks: int | None = None  # only where fewer would do, and it has started no ranks
    cpus_per_task: int | None = None
    memory_bytes: int | None = None
    request_cpus: float | None = None  # of a pod, and only where that is well below its own
    whole_node: bool = False  # it was given more CPUs than it asked for, and needs fewer


class AccountFigures(Struct, frozen=True):
    workload: str
    seconds: Account  # since it was first seen
    withheld_seconds: float | None = None  # by a quota
    suggestion: Suggestion = Suggestion()
    details: tuple[Detail, ...] = ()  # of the causes that were notable in the last interval
    elapsed_seconds: float | None = None  # of a batch job, on this node
    ended: bool = False
    suspended_seconds: float = 0.0
    unsampled_seconds: float = 0.0  # the part of `useful` in which no sample looked inside it
    out_of_sight: bool = False  # in the last interval, its work may have run outside it
    # Only once it has ended. See WorkloadFigures for the first, and for the mark behind the second.
    memory_peak_bytes: int | None = None
    memory_final_peak_bytes: int | None = None  # None unless it is proof
