"""Whose stacks to read, and which code lies behind each workload's largest loss."""

import random
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest

from corewatch.accounting.code_seconds import (
    RunningThread,
    library_seconds,
    made_up_to,
    running_threads,
    summed,
    thread_seconds,
    weights,
)
from corewatch.model.account import IDLE, RESERVED, UNKNOWN, USEFUL, Account
from corewatch.model.code import (
    UNNAMED,
    CodeReading,
    Frame,
    Places,
    Role,
    Seconds,
    ThreadSamples,
    WorkloadCode,
)
from corewatch.model.peers import PeerFigures
from corewatch.model.processes import ProcessReading
from corewatch.model.sleeps import SleepReading
from corewatch.model.snapshot import Snapshot
from corewatch.model.spin import ProcessSpin
from corewatch.model.workloads import LiveWorkload
from corewatch.runtimes.gpu import GPU_FILES

MAX_THREADS = 8  # of one workload, at a time
MAX_PLACES, MAX_FRAMES, MAX_REMEMBERED_THREADS = 3, 2048, 64
_MAX_FADING_FRAMES = 256
_KEPT = 0.75  # of what was seen before, at each sweep
_STAYS = 0.8  # the chance that a thread keeps its turn, since its names take time to look up
_NOTABLE_SHARE = 0.15
_MOSTLY = 2 / 3
_AT_WORK = 0.01  # seconds that its threads run, for each that they sleep
_HOLDS_UP = ("thread_imbalance", "rank_imbalance", "serial")
_WAITS = ("stuck", "io")
_JOINS = re.compile(r"_*(pthread_(clock)?)?join\w*|_?shutdown")
_UNSEEN = ProcessSpin()
_NOTHING = ThreadSamples({}, {})

Thread = tuple[ProcessReading, int]


@dataclass(slots=True)
class _Recent:
    """The account and the samples fade from sweep to sweep."""

    totals: Account
    cpu_seconds: float
    account: Account = field(default_factory=Account)  # in cores
    weight: float = 0.0  # of the sweeps in that account
    is_read: bool = False
    whole: ThreadSamples = _NOTHING
    threads: dict[int, ThreadSamples] = field(default_factory=dict)
    laggards: Sequence[Thread] = ()
    chosen: Sequence[Thread] = ()
    lot: Collection[int] = ()  # the threads that all but the laggards were drawn from

    @property
    def cause(self) -> str:
        """Idle cores come last, since a pool that waits has those too."""
        lost = {
            c: cores for c, cores in self.account.items() if c not in (USEFUL, RESERVED, UNKNOWN)
        }
        return max(lost, key=lambda cause: lost[cause] / (1 + (cause == IDLE)), default="")


class CodeTracker:
    def __init__(self) -> None:
        self._recent: dict[str, _Recent] = {}

    def update(
        self,
        snapshot: Snapshot,
        reading: CodeReading,
        wanted: Callable[[str, Account], bool],
        starved: Collection[str] = (),
    ) -> tuple[WorkloadCode, ...]:
        """`wanted` tells from a workload's name and recent account whether to read it.

        `starved` are those whose GPUs wait for their CPUs.
        """
        peers = {figures.workload: figures for figures in snapshot.peers}
        spins = snapshot.spin.processes if snapshot.spin else {}
        used = {
            each.workload.name: (each.user_seconds or 0.0) + (each.system_seconds or 0.0)
            for each in snapshot.workloads
        }
        before, self._recent, found = self._recent, {}, []
        for figures in snapshot.accounts:
            name, totals = figures.workload, figures.seconds
            so_far = used.get(name, 0.0)
            recent = self._recent[name] = before.get(name) or _Recent(totals, so_far)
            latest = Account().plus(totals.plus(recent.totals, -1), 1 / (snapshot.interval or 1))
            recent.account = Account().plus(recent.account, _KEPT).plus(latest)
            cpu_seconds, recent.cpu_seconds = max(so_far - recent.cpu_seconds, 0.0), so_far
            recent.totals, recent.weight = totals, _KEPT * recent.weight + 1
            if not wanted(name, Account().plus(recent.account, 1 / recent.weight)):
                self._recent[name] = _Recent(totals, so_far, recent.account, recent.weight)
                continue
            live = snapshot.live_workloads[name]
            running = running_threads(live.processes, spins)
            samples = _learn(recent, live, running, reading, cpu_seconds)
            notes = (reading.notes.get(process.pid) for process, _ in recent.chosen)
            note = next(filter(None, notes), "")
            recent.laggards = _laggards(recent.cause, live, peers.get(name), spins)
            recent.chosen = _choose(recent, live, running, snapshot.sleeps)
            recent.lot = running.keys() - {tid for _, tid in recent.laggards}
            libraries = library_seconds(running.values(), cpu_seconds)
            code = _code(name, recent, samples, note, libraries)
            feeding = _notable(_off_the_gpu(recent.whole.running)) if name in starved else ()
            found.append(code._replace(feeding=feeding, was_read=recent.is_read))
            recent.is_read = bool(snapshot.interval)
        return tuple(found)

    def choices(self) -> dict[str, Sequence[Thread]]:
        return {name: recent.chosen for name, recent in self._recent.items() if recent.chosen}


def together(
    samples: Iterable[ThreadSamples], times: float = 1.0, most: int = MAX_FRAMES
) -> ThreadSamples:
    parts = zip(_NOTHING, *samples, strict=True)
    sums = (summed((f, s * times) for each in part for f, s in each.items()) for part in parts)
    return ThreadSamples(*(_bounded(seconds, most) for seconds in sums))


def _bounded(seconds: Seconds, most: int) -> Seconds:
    """The smaller half becomes unnamed, which leaves room for a new place to grow."""
    if len(seconds) <= most:
        return seconds
    largest = sorted(seconds.items(), key=lambda item: -item[1])[: most // 2]
    return made_up_to(sum(seconds.values()), dict(largest), UNNAMED)


def where_time_goes(samples: ThreadSamples) -> Seconds:
    """Where it runs, unless it hardly does."""
    running, asleep = (sum(part.values()) for part in samples)
    return samples.running if running > _AT_WORK * asleep else samples.asleep


def by_function(seconds: Seconds) -> list[tuple[Frame, float]]:
    """Each place's share, largest first. What is unnamed makes up the rest."""
    groups: dict[tuple[str, ...], dict[Frame, float]] = defaultdict(dict)
    whole = sum(part for part in seconds.values() if part > 0)
    for frame, part in seconds.items():
        if part > 0 and frame != UNNAMED:
            groups[frame[:2] if frame.function else frame[3:]][frame] = part / whole
    places = (place for own in groups.values() for place in _by_call(own))
    return sorted(places, key=lambda place: -place[1])


def unnamed_share(places: Iterable[tuple[Frame, float]]) -> float:
    return max(1 - sum(share for _, share in places), 0.0)


def _by_call(shares: Seconds) -> Iterator[tuple[Frame, float]]:
    """One function. A call that stands out is a place of its own, with just its own share."""
    least = min(_NOTABLE_SHARE, _MOSTLY * sum(shares.values()))
    for end in (5, 4):  # by library and call, and then by library
        for inside, share in summed((f[3:end], part) for f, part in shares.items()).items():
            if any(inside) and share >= least:
                yield _usual({f: part for f, part in shares.items() if f[3:end] == inside}), share
                shares = {f: part for f, part in shares.items() if f[3:end] != inside}
    if shares:
        yield _usual(shares), sum(shares.values())


def _usual(shares: Seconds) -> Frame:
    """At the line with the most time, and with no library or call that is not true of all."""
    lines = summed((frame.line, part) for frame, part in shares.items())
    function, file, _, library, call = (
        values[0] if len({*values}) == 1 else "" for values in zip(*shares, strict=True)
    )
    return Frame(function, file, max(lines, key=lines.__getitem__), library, call)


def _learn(
    recent: _Recent,
    live: LiveWorkload,
    running: Mapping[int, RunningThread],
    reading: CodeReading,
    cpu_seconds: float,
) -> ThreadSamples:
    """The last interval's samples, which it also adds to the recent ones."""
    chosen, members = {tid for _, tid in recent.chosen}, {p.pid for p in live.processes}
    pids = {tid: pid for pid, tid in reading.threads if pid in members}
    pids |= {tid: process.pid for process, tid in recent.chosen}
    pids |= {tid: each.process.pid for tid, each in running.items()}
    counts = weights(running, chosen, recent.lot)
    fresh = {
        tid: thread_seconds(pid, tid, running.get(tid), reading)
        for tid, pid in pids.items()
        if counts.get(tid, 1.0)
    }
    named = summed(
        (frame, seconds * counts.get(tid, 1.0))
        for tid, each in fresh.items()
        for frame, seconds in each.running.items()
    )
    samples = ThreadSamples(
        made_up_to(cpu_seconds, named, UNNAMED), together(fresh.values()).asleep
    )
    if recent.is_read:
        recent.whole = together([samples, _faded(recent.whole)])
        kept = [*recent.threads.items()][-MAX_REMEMBERED_THREADS:]
        recent.threads = {tid: _faded(each) for tid, each in kept}
        for tid in chosen:
            recent.threads[tid] = together(
                [fresh.get(tid, _NOTHING), recent.threads.pop(tid, _NOTHING)]
            )
    return samples


def _faded(samples: ThreadSamples) -> ThreadSamples:
    return together([samples], _KEPT, _MAX_FADING_FRAMES)


def _laggards(
    cause: str, live: LiveWorkload, peers: PeerFigures | None, spins: Mapping[int, ProcessSpin]
) -> list[Thread]:
    if cause not in _HOLDS_UP:
        return []
    processes = {process.pid: process for process in live.processes}
    named = [
        (processes[peer.pid], peer.thread.tid if peer.thread else peer.tid or peer.pid)
        for balance in (peers.balances if peers and cause != "serial" else ())
        for peer in balance.laggards
        if peer.pid in processes
    ]
    useful = {
        thread.tid: thread.run_seconds
        * (1 - spins.get(p.pid, _UNSEEN).spin_ratios.get(thread.tid, 0))
        for p, thread in live.busy
    }
    busiest = sorted(live.busy, key=lambda pair: -useful[pair[1].tid])[:1]
    return named[: MAX_THREADS // 2] or [(process, thread.tid) for process, thread in busiest]


def _choose(
    recent: _Recent, live: LiveWorkload, running: Mapping[int, RunningThread], sleeps: SleepReading
) -> list[Thread]:
    """Its laggards, and some of each kind by lot. A library's threads work for their main one."""
    staying = {tid for _, tid in recent.chosen if tid in recent.lot and random.random() < _STAYS}
    kinds = defaultdict(list)
    for tid in sorted(running, key=lambda tid: random.random() - (tid in staying)):
        kinds[running[tid].kind].append((running[tid].process, tid))
    ran = summed((each.kind, each.thread.run_seconds) for each in running.values())
    turns = zip_longest(*(kinds[kind] for kind in sorted(ran, key=lambda kind: -ran[kind])))
    chosen = [*recent.laggards, *islice(filter(None, chain(*turns)), MAX_THREADS)]
    if not live.busy or recent.cause in _WAITS:
        chosen += _sleepers(live, sleeps)
    first = dict(islice({tid: process for process, tid in chosen}.items(), MAX_THREADS))
    main = {process.pid: process for process in islice(first.values(), 1)}
    return [(process, tid) for tid, process in (first | main).items()]


def _sleepers(live: LiveWorkload, sleeps: SleepReading) -> list[Thread]:
    """An idle pool sleeps on a queue too, and a launcher waits for its child."""
    looks = ((p, look) for p in live.processes if (look := sleeps.processes.get(p.pid)))
    found = [(p, s) for p, look in looks for s in look.sleeps if s.on not in ("child", "other")]
    found.sort(key=lambda pair: (pair[1].on in ("queue", "timer"), random.random()))
    return [(process, sleep.tid) for process, sleep in found[:MAX_THREADS]]


def _code(
    name: str, recent: _Recent, latest: ThreadSamples, note: str, libraries: Mapping[str, float]
) -> WorkloadCode:
    role: Role = "waiting" if recent.cause in _WAITS else "running"
    role = "lagging" if recent.laggards else role
    lagging = (recent.threads.get(tid, _NOTHING) for _, tid in recent.laggards)
    samples = together(lagging) if recent.laggards else recent.whole
    mostly_asleep = sum(samples.asleep.values()) > 2 * sum(samples.running.values())
    seconds = where_time_goes(samples)
    if recent.cause == "io" or (role != "running" and mostly_asleep):
        # A thread that waits for the others to end is not where the waiting begins.
        own = {frame: s for frame, s in samples.asleep.items() if not _JOINS.fullmatch(frame.call)}
        seconds = own if own or recent.cause == "io" else samples.asleep
    threads = {}
    for tid, each in recent.threads.items():
        places = by_function(where_time_goes(each))
        if places and places[0][1] >= min(unnamed_share(places), 0.5):
            threads[tid] = places[0][0]
    behind = _notable(seconds)
    return WorkloadCode(name, latest, recent.cause, role, behind, threads, note, libraries)


def _off_the_gpu(seconds: Seconds) -> Seconds:
    """Time in a GPU's driver is spent waiting for the GPU, and does not starve it."""
    return {frame: s for frame, s in seconds.items() if not GPU_FILES.match(f"{frame.library}.")}


def _notable(seconds: Seconds) -> Places:
    shares = by_function(seconds)
    places = [place for place in shares if place[1] >= _NOTABLE_SHARE and place[0].function]
    if places and (unnamed := unnamed_share(shares)) >= _NOTABLE_SHARE:
        places[MAX_PLACES - 1 :] = [(UNNAMED, unnamed)]
    return tuple(places[:MAX_PLACES])
