"""Names the runtime that owns a process's busy threads."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from functools import lru_cache

from corewatch.host.sampling.file_code import Role, Site
from corewatch.runtimes import RUNTIMES
from corewatch.runtimes.runtime import SYSTEM_FILES, Kind

HOLD_SECONDS = 120.0
# Code of no runtime: that which a compiler wrote into memory, and that in any other file.
GENERATED, OTHER_CODE = "generated", "other"
_SHARED_FILES = re.compile(rf"{SYSTEM_FILES}|lib(m|mvec|svml)[-.]")  # which any code calls
_AROUND_KERNELS = 0.03  # samples in a library's files, for each in the kernels that it generated
_FADING = 0.9  # of what its threads were seen to run, in each sweep

_RANK = {name: rank for rank, name in enumerate([*RUNTIMES, ""])}
# Where samples name no runtime, the likeliest kinds among the mapped ones.
_FOR_A_POOL = (Kind.LANGUAGE, Kind.KERNELS, Kind.TEAM, Kind.RANKS, Kind.HOST, Kind.TASKS)
_FOR_ONE_THREAD = (Kind.RANKS, Kind.LANGUAGE, Kind.HOST, Kind.KERNELS, Kind.TEAM, Kind.TASKS)
_HOSTS, _TEAMS, _POOLS_OF_TASKS = (
    frozenset(name for name, each in RUNTIMES.items() if each.kind is kind)
    for kind in (Kind.HOST, Kind.TEAM, Kind.TASKS)
)
_LENDERS = frozenset(name for each in RUNTIMES.values() for name in each.runs_on)
_KERNEL_MAKERS = frozenset(name for name, each in RUNTIMES.items() if each.generates_kernels)


class Owner:
    """The name is a label, so it must not follow a program's phases.

    A runtime that comes earlier in the table takes over at once; a later one only when the
    present one has not been seen for HOLD_SECONDS. The first samples overrule any guess.
    """

    def __init__(self) -> None:
        self._name = ""
        self._sampled = False
        self._confirmed_at = 0.0
        self._work: dict[str, float] = {}

    def update(
        self,
        now: float,
        mapped: frozenset[str],
        seen: Mapping[int, frozenset[str]],
        pooled: bool,
        work: Iterable[str] = (),
    ) -> str:
        """`seen` has the runtimes in each sampled thread, and `work` has `whose_work` of each.

        `pooled` says that several are busy.
        """
        name = self._of_the_threads(now, mapped, seen, pooled)
        borrowers = [r for r in RUNTIMES.values() if name in r.runs_on and r.name in mapped]
        if not borrowers:
            return name
        hosted = RUNTIMES[name].kind is Kind.HOST
        if hosted and all(seen.values()):
            work = [name] * len(seen)  # a pool's threads never run the interpreter
        if latest := Counter(filter(None, work)):
            names = latest.keys() | self._work.keys()
            self._work = {n: _FADING * self._work.get(n, 0.0) + latest[n] for n in names}
        # A team that only spins shows no work. numba loads its pool only to use it.
        likeliest = max(sorted(self._work), key=self._work.__getitem__, default="")
        generated = likeliest == GENERATED or not (likeliest or hosted)
        own = (r for r in borrowers if likeliest == r.name or (generated and r.generates_code))
        return next((runtime.name for runtime in own), name)

    def _of_the_threads(
        self, now: float, mapped: frozenset[str], seen: Mapping[int, frozenset[str]], pooled: bool
    ) -> str:
        if seen:
            names = {_of_thread(mapped, runtimes, pooled) for runtimes in seen.values()}
            name = min(names, key=_RANK.__getitem__)
        elif self._sampled:
            return self._name
        else:
            name = _guess(mapped, pooled, sampled=False)
        overruled = bool(seen) and not self._sampled
        expired = now - self._confirmed_at > HOLD_SECONDS
        if overruled or expired or _RANK[name] <= _RANK[self._name]:
            self._name, self._sampled, self._confirmed_at = name, bool(seen), now
        return self._name


def whose_work(sites: Mapping[Site, int]) -> str:
    """Whose code a thread runs most, apart from waiting and from the runtimes that lend threads."""
    counts: dict[str, int] = {}
    for site, count in sites.items():
        if site.role is Role.WORK and (name := _whose(site.library, site.runtime)):
            counts[name] = counts.get(name, 0) + count
    for maker in counts.keys() & _KERNEL_MAKERS:
        if counts[maker] >= _AROUND_KERNELS * counts.get(GENERATED, 0):
            counts[maker] += counts.pop(GENERATED, 0)
    return max(counts, key=counts.__getitem__, default="")


@lru_cache(maxsize=1024)
def _whose(library: str, runtime: str) -> str:
    if runtime in _LENDERS or _SHARED_FILES.match(library):
        return ""
    return runtime or (OTHER_CODE if library else GENERATED)


@lru_cache(maxsize=256)
def _of_thread(mapped: frozenset[str], seen: frozenset[str], pooled: bool) -> str:
    # The rank that never waits is a rank all the same, whichever language it computes in.
    ranks = [r.name for r in RUNTIMES.values() if r.kind is Kind.RANKS and r.name in mapped]
    if ranks and not pooled:
        return ranks[0]
    if seen & _HOSTS:  # it only calls those libraries, and is not one of their threads
        seen = frozenset(name for name in seen if name not in _POOLS_OF_TASKS)
    if seen == {""} and mapped & _HOSTS:  # a team that an interpreter has loaded may be unused
        mapped -= _TEAMS
    if known := seen - {""}:
        return min(known, key=_RANK.__getitem__)
    return _guess(mapped, pooled, sampled=True)


@lru_cache(maxsize=256)
def _guess(mapped: frozenset[str], pooled: bool, sampled: bool) -> str:
    for kind in _FOR_A_POOL if pooled else _FOR_ONE_THREAD:
        if sampled and kind is Kind.KERNELS:
            continue  # the samples would have shown it
        for runtime in RUNTIMES.values():
            unseen = sampled and runtime.runs_own_code
            if runtime.kind is kind and runtime.name in mapped and not unseen:
                return runtime.name
    return ""
