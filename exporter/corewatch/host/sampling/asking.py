"""Threads that do little but ask whether something has happened."""

import re
from collections import Counter
from collections.abc import Mapping

from corewatch.host.sampling.file_code import Role, Site
from corewatch.model.waste import Asking, Question
from corewatch.runtimes import RUNTIMES
from corewatch.runtimes.runtime import SYSTEM_FILES, Kind

MIN_SAMPLES = 25
_ONLY_ASKS, _ONLY_LOOKS, _ONLY_SPINS = 0.75, 0.9, 0.95  # of its time
# An interpreter takes longer for the loop's one statement than the system takes for the question.
_ASKS_IN_A_RUNTIME = {"clock": 0.35, "reads": 0.35}
_ASKS_THE_KERNEL, _ASKS_IN_A_SHELL, _SELECTS_IN_R, _OWN_CODE = 0.2, 0.12, 0.03, 0.15
_ASKS_IN_GO = 0.25  # whose goroutines take turns on every thread
_HANDOVERS = 0.01  # of those samples. A channel that is in use has more
# Of its time. More of them means that it gets something done. A collector makes some of the last.
_OTHER_CALLS, _UNKNOWN_CALLS = 0.03, 0.1
_QUESTIONS: dict[str, Question] = {
    "files": "files",
    "clock": "clock",
    "reads": "reads",
    "queues": "memory",
}
_SHELLS = re.compile(r"(ba|da|z|k|tc)?sh$|busybox$")
_SYSTEM = re.compile(SYSTEM_FILES)
_ON_BEHALF = re.compile(
    rf"{SYSTEM_FILES}|ld-|lib(stdc\+\+|java|nio|net|uv|perl|ruby|tcl|lua)|(perl|ruby|lua)[\d.]*$"
    r"|sys\.so"  # Julia's own library
)


def asking(sites: Mapping[Site, int], kernel: Mapping[Site, int], system: float) -> Asking | None:
    """What it keeps asking about. `kernel` is among `sites`; `system` is the unsampled share."""
    if (samples := sum(sites.values())) < MIN_SAMPLES:
        return None
    calls = _calls(sites)
    moves, unknown = calls.pop("moves", 0), calls.pop("any", 0)
    if looks := calls.pop("looks", 0):
        locking = sum(n for s, n in sites.items() if not s.call and _SYSTEM.match(s.library))
        # A worker whose items are tiny passes through such a loop too, but not only.
        if looks >= max(_ONLY_LOOKS * (samples - locking), _OTHER_CALLS * samples):
            return Asking("memory")
    waiting = sum(n for s, n in sites.items() if s.role is Role.WAIT and not s.by_shape)
    unknown += sum(
        count
        for site, count in kernel.items()
        if not site.call and site.role is not Role.YIELD and _SYSTEM.match(site.library)
    )
    if max(waiting, moves) > _OTHER_CALLS * samples or unknown > _UNKNOWN_CALLS * samples:
        return None
    if any(site.runtime == "go" for site in sites):
        some = calls + Counter(queues=looks)
        some.pop("clock", 0)
        if moves > _HANDOVERS * some.total() > 0:
            return None
        if some.total() >= _ASKS_IN_GO * samples:
            share = (1 - system) * some.total() / samples + system * bool(some["files"])
            return Asking(_QUESTIONS.get(max(some, key=some.__getitem__), "events"), share)
    if not calls:
        return None
    kind = max(calls, key=calls.__getitem__)
    # The clock is read without the kernel, so it explains no unsampled time.
    credited = system * (calls.total() - calls["clock"] > _OTHER_CALLS * samples)
    share = (1 - system) * calls.total() / samples + credited
    own = sum(count for site, count in sites.items() if _is_own(site)) * (1 - system) / samples
    # Python's loops are judged by their bytecode, and a receive may well have brought something.
    # A Go program's own code lies in one file with its runtime's.
    sure = kind != "receives" and all(site.runtime not in ("python", "go") for site in sites)
    if share < _ONLY_ASKS and not (sure and share >= _least(sites, kind) and own <= _OWN_CODE):
        return None
    return Asking(_QUESTIONS.get(kind, "events"))


def only_spins(sites: Mapping[Site, int]) -> bool:
    """In a loop that the program's author wrote. A library's pool has other cures."""
    own = [site for site in sites if not _ON_BEHALF.match(site.library)]
    if not own or any(".so" in site.library and _is_own(site) for site in own):
        return False
    if any(site.runtime and _is_own(site) for site in own):
        return False
    spins = sum(
        count
        for site, count in sites.items()
        if (site.by_shape and ".so" not in site.library) or site.role is Role.YIELD
    )
    yields = any(site.role is Role.YIELD for site in sites)
    return spins >= (_ONLY_ASKS if yields else _ONLY_SPINS) * sum(sites.values()) >= MIN_SAMPLES


def own_work(sites: Mapping[Site, int]) -> int:
    """The samples that are in the program's own code, and not waiting."""
    own = (site for site in sites if _is_own(site) or ".so" not in site.library)
    return sum(sites[site] for site in own if site.role is Role.WORK)


def _calls(sites: Mapping[Site, int]) -> Counter[str]:
    """By kind. Some calls are questions only in the company that they keep."""
    calls = Counter[str]()
    for site, count in sites.items():
        if site.call:
            calls[site.call] += count
    if opens := calls.pop("opens", 0):  # a file that opens is also read or closed
        calls["moves" if calls["moves"] or calls["reads"] else "files"] += opens
    if takes := calls.pop("takes", 0):
        calls["queues" if calls["queues"] else "moves"] += takes
    asked = max("files", "events", key=calls.__getitem__)
    if calls[asked] > 1 and not calls["moves"]:
        calls[asked] += calls.pop("any", 0)
    return calls


def _least(sites: Mapping[Site, int], kind: str) -> float:
    if kind == "events" and any(site.runtime == "r" for site in sites):
        return _SELECTS_IN_R
    if any(_SHELLS.match(site.library) for site in sites):
        return _ASKS_IN_A_SHELL
    return _ASKS_IN_A_RUNTIME.get(kind, _ASKS_THE_KERNEL)


def _is_own(site: Site) -> bool:
    if site.call or _ON_BEHALF.match(site.library) or _SHELLS.match(site.library):
        return False
    return not site.runtime or RUNTIMES[site.runtime].kind not in (Kind.HOST, Kind.LANGUAGE)
