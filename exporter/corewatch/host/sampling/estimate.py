"""From one thread's recent samples to the share of its time that was waiting."""

import re
from collections import Counter, defaultdict
from dataclasses import replace
from typing import NamedTuple

from corewatch.host.sampling.asking import asking, only_spins, own_work
from corewatch.host.sampling.file_code import IN_NO_FILE, Role, Site
from corewatch.host.sampling.owner import whose_work
from corewatch.model.code import GENERATED
from corewatch.model.spin import Innermost, ThreadCode
from corewatch.model.waste import Asking
from corewatch.runtimes import RUNTIMES
from corewatch.runtimes.gpu import COLLECTIVE_FILES, GPU_FILES
from corewatch.runtimes.runtime import SYSTEM_FILES, Kind

MIN_SAMPLES = 5
WINDOW_SECONDS = 3.5  # older samples count only while there are too few newer ones
ENOUGH_SAMPLES = 250
# A loop around sched_yield spends at most this much in the kernel for each second in the call.
MAX_KERNEL_PER_CALL = 12
_RUNTIME_SHARE = 0.1
_HELPER_SHARE = 0.7
_UNREADABLE_SHARE = 0.2
_ASKING_SHARE = 0.03  # below which no closer look is needed
_HAS_WORKED = 0.25  # of all its samples. One that has waits for its peers, and is no poller
# So does one that works for so much of its time after its start. A yield's loop counts as work.
_START_SECONDS, _WORKS, _WORKS_BESIDE_YIELDS = 1.5, 0.03, 0.1
# Libraries that a poller calls as it waits.
_ON_BEHALF = re.compile(rf"{SYSTEM_FILES}|ld-|libevent|libpmix|\[vdso")


class Batch(NamedTuple):
    """One interval's samples."""

    time: float
    user: Counter[Site]
    kernel: Counter[Site] | None  # by where it was entered from; None if it was not sampled
    run_seconds: float
    system_seconds: float
    beside_gpu: bool = False  # the process has a GPU's libraries loaded

    @property
    def samples(self) -> int:
        return self.user.total() + (self.kernel.total() if self.kernel else 0)

    def seconds(self) -> dict[Innermost, float]:
        found: dict[Innermost, float] = defaultdict(float)
        if self.kernel is None:
            found[Innermost("", in_kernel=True)] = min(self.system_seconds, self.run_seconds)
        each = (self.run_seconds - sum(found.values())) / (self.samples or 1)
        for in_kernel, sites in (False, self.user), (True, self.kernel or Counter()):
            for site, count in sites.items():
                library = site.library or GENERATED * (site is IN_NO_FILE or site.by_shape)
                found[Innermost(library, site.function, in_kernel)] += count * each
        return found


class Estimate(NamedTuple):
    spin_ratio: float | None  # None where too much of the code could not be read
    code: ThreadCode
    runtimes: frozenset[str]  # those that hold a fair share of the samples
    samples: int
    unread: bool  # whether too much of its code could not be read to see all of its waiting
    collecting_ratio: float = 0.0  # of its run time, in a garbage collector's functions
    fresh: int = 0  # the samples of the latest batch
    in_program: bool = True  # whether one of them was neither waiting nor in the system's libraries
    asks: Asking | None = None  # if it does little else


class Window:
    """A thread's latest batches."""

    def __init__(self) -> None:
        self._batches: list[Batch] = []
        self._samples = self._spinning = 0.0  # since it was first watched
        self._starting_seconds = _START_SECONDS  # that are left, until it first spins
        self._run_seconds = self._work_seconds = 0.0  # since then

    @property
    def latest(self) -> Batch:
        return self._batches[0]

    def add(self, batch: Batch) -> Estimate | None:
        """The estimate that includes this batch, or None before the first sample."""
        kept, samples = [batch], batch.samples
        for older in self._batches:
            recent = batch.time - older.time < WINDOW_SECONDS
            if samples >= (ENOUGH_SAMPLES if recent else MIN_SAMPLES):
                break
            if older.samples:
                kept.append(older)
                samples += older.samples
        self._batches = kept
        if not samples:
            return None
        found = _estimate(kept, samples)
        spins = bool(found.asks and found.asks.about == "flag")
        self._count(batch, found.spin_ratio or 0.0, spins)
        return found._replace(asks=None) if spins and self._has_worked() else found

    def _count(self, batch: Batch, spin_ratio: float, spins: bool) -> None:
        self._samples += batch.samples
        self._spinning += batch.samples * spin_ratio
        self._starting_seconds = 0.0 if spins else self._starting_seconds - batch.run_seconds
        if self._starting_seconds <= 0 and batch.samples:
            unsampled = _system_share([batch]) if batch.kernel is None else 0.0
            share = (1 - unsampled) * own_work(batch.user) / batch.samples
            self._run_seconds += batch.run_seconds
            self._work_seconds += batch.run_seconds * share

    def _has_worked(self) -> bool:
        sites = (site for each in self._batches for site in (*each.user, *(each.kernel or ())))
        least = _WORKS_BESIDE_YIELDS if any(s.role is Role.YIELD for s in sites) else _WORKS
        at_first = self._spinning < (1 - _HAS_WORKED) * self._samples
        return at_first or self._work_seconds > least * self._run_seconds


def _estimate(batches: list[Batch], samples: int) -> Estimate:
    if batches[0].beside_gpu:
        batches = _without_gpu_waits(batches)
    sites: dict[Site, int] = {}
    sleeping = 0  # in the kernel on behalf of waiting code: that is a futex, not a spin
    for batch in batches:
        for site, count in batch.user.items():
            sites[site] = sites.get(site, 0) + count
        for site, count in batch.kernel.items() if batch.kernel else ():
            sites[site] = sites.get(site, 0) + count
            sleeping += count if site.role is Role.WAIT else 0
    waiting, calling, unreadable = _by_role(sites)
    ratio = (waiting - sleeping + calling) / samples
    if batches[0].kernel is None:
        ratio = _with_kernel_time(ratio, calling / samples, batches)
    known = unreadable <= _UNREADABLE_SHARE * samples
    unread = sum(n for site, n in sites.items() if site.unread) > _UNREADABLE_SHARE * samples
    collecting = sum(n for site, n in sites.items() if site.collector) / samples
    if batches[0].kernel is None:
        collecting *= 1 - _system_share(batches)
    code, runtimes = _whereabouts(sites, samples)
    fresh = (
        batches[0].samples,
        any(map(_is_in_program, {*batches[0].user, *(batches[0].kernel or ())})),
    )
    asks = None if batches[0].beside_gpu else _asks(batches, sites, samples)
    if not asks and ratio > _HAS_WORKED and only_spins(sites):
        asks = Asking("flag")
    return Estimate(
        ratio if known else None, code, runtimes, samples, unread, collecting, *fresh, asks
    )


def _asks(batches: list[Batch], sites: dict[Site, int], samples: int) -> Asking | None:
    if sum(count for site, count in sites.items() if site.call) < _ASKING_SHARE * samples:
        return None
    kernel = sum((batch.kernel for batch in batches if batch.kernel), Counter[Site]())
    return asking(sites, kernel, _system_share(batches) if batches[0].kernel is None else 0.0)


def _is_in_program(site: Site) -> bool:
    return site.role not in (Role.WAIT, Role.YIELD) and not _ON_BEHALF.match(site.library)


def _without_gpu_waits(batches: list[Batch]) -> list[Batch]:
    """Yields and spinlocks are for the GPU, unless the thread is more in a runtime's own waits."""
    sites = sum((b.user + (b.kernel or Counter()) for b in batches), Counter[Site]())
    for_gpu = sum(n for site, n in sites.items() if GPU_FILES.match(site.library))
    own = {site for site in sites if site.runtime and not site.by_shape}
    for_peers = sum(sites[site] for site in own if site.role is Role.WAIT)
    changed = {}
    for site in sites:
        in_driver = GPU_FILES.match(site.library)
        polls = for_gpu >= for_peers and site.role in (Role.WAIT, Role.YIELD) and site not in own
        if in_driver or polls:
            proxy = not in_driver or bool(COLLECTIVE_FILES.match(site.library))
            changed[site] = replace(site, role=Role.WORK, helper=proxy)

    def as_work(counts: Counter[Site]) -> Counter[Site]:
        return Counter({changed.get(site, site): count for site, count in counts.items()})

    return [
        b._replace(user=as_work(b.user), kernel=b.kernel and as_work(b.kernel)) for b in batches
    ]


def _by_role(sites: dict[Site, int]) -> tuple[int, int, int]:
    """Samples in waiting code, in system calls that wait, and in code that could not be read."""
    waiting = yielding = polling = unreadable = 0
    rank = False
    for site, count in sites.items():
        if site.role is Role.WAIT:
            waiting += count
            rank = rank or (site.runtime != "" and RUNTIMES[site.runtime].kind is Kind.RANKS)
        elif site.role is Role.YIELD:
            yielding += count
        elif site.role is Role.POLL:
            polling += count
        elif site.role is Role.UNREADABLE:
            unreadable += count
    return waiting, yielding + (polling if rank else 0), unreadable


def _with_kernel_time(ratio: float, calling: float, batches: list[Batch]) -> float:
    """Turn a share of user time into one of run time, crediting yield loops their system time."""
    system = _system_share(batches)
    # Clock ticks can miss a small user share altogether, yet these samples show that it is there.
    user = max(1 - system, 1 / MAX_KERNEL_PER_CALL)
    return min(1.0, (1 - system) * ratio + min(system, MAX_KERNEL_PER_CALL * user * calling))


def _system_share(batches: list[Batch]) -> float:
    run = sum(batch.run_seconds for batch in batches)
    return min(1.0, sum(batch.system_seconds for batch in batches) / run) if run else 0.0


def _whereabouts(sites: dict[Site, int], samples: int) -> tuple[ThreadCode, frozenset[str]]:
    libraries: dict[tuple[str, str], int] = {}
    runtimes: dict[str, int] = {}
    helping = 0
    for site, count in sites.items():
        key = site.library, site.runtime
        libraries[key] = libraries.get(key, 0) + count
        runtimes[site.runtime] = runtimes.get(site.runtime, 0) + count
        helping += count if site.helper else 0
    library, runtime = max(libraries, key=libraries.__getitem__)
    top = max((site for site in sites if site.library == library), key=sites.__getitem__)
    helper = helping >= _HELPER_SHARE * samples
    code = ThreadCode(library, runtime, helper, top.function, whose_work(sites))
    # In no runtime's code, only waiting counts: that is a pool which is not known.
    runtimes[""] = sum(n for s, n in sites.items() if s.by_shape and s.library and not s.runtime)
    seen = (name for name, count in runtimes.items() if count >= _RUNTIME_SHARE * samples)
    return code, frozenset(seen)
