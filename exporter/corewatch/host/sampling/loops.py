"""Which of a process's most sampled addresses lie in a loop that only waits."""

import contextlib
import os
import re
import time
from collections import Counter
from collections.abc import Iterable

from corewatch.host.sampling.file_code import MACHINE, find_pauses

MAX_AT_ONCE = 16  # addresses of one process, in one sweep
MAX_KNOWN = 256
REACH = 128  # bytes that are read on each side of an address
GENERATED_SECONDS = 5.0  # for which generated code is taken to stay as it is
_HOT_SHARE = 0.03  # of one thread's samples
# Loops that take a lock are dear to follow. So that is done only in a process that spends its time
# just after atomic instructions, and only so often: at first, and more in each second.
_FIRST_SEARCHES, _SEARCHES_A_SECOND = 12, 0.05
_ATOMIC = re.compile(rb"\xf0[\x40-\x4f]?\x0f[\xb0\xb1\xc1]|\xf0\x83[\x0c\x44\x4c]\x24")
_ATOMIC_BYTES = 16


class Loops:
    """A reader thread calls `judge`. It replaces what the sweep looks at, and never alters it."""

    def __init__(self) -> None:
        self.waiting: frozenset[int] = frozenset()
        self.looking: frozenset[int] = frozenset()  # in a loop that takes a lock to do that
        self._judged: dict[int, float] = {}  # until when each verdict holds
        self._locking_since: float | None = None
        self._searches = 0

    def unjudged(self, addresses: list[int], threads: int, now: float) -> list[int]:
        """A thread that waits stays within a few instructions, so the rest need no decoding."""
        if MACHINE != "x86_64" or not addresses:
            return []
        least, judged = max(2, _HOT_SHARE * len(addresses) / threads), self._judged
        counts = Counter(addresses)
        hot = [
            address
            for address, count in counts.items()
            if (count >= least or address in self.waiting or address in self.looking)
            and judged.get(address, 0) <= now
        ]
        return sorted(hot, key=counts.__getitem__, reverse=True)

    def judge(
        self, descriptor: int | None, addresses: Iterable[int], shift: int, until: float
    ) -> None:
        """Their code lies `shift` bytes further on in that file. What cannot be read is work."""
        judged, waiting, looking = dict(self._judged), set(self.waiting), set(self.looking)
        if len(judged) > MAX_KNOWN:
            judged, waiting, looking = {}, set(), set()
        codes = {address: _code_around(descriptor, address + shift) for address in addresses}
        if self._locking_since is None and any(
            _ATOMIC.search(code, max(at - _ATOMIC_BYTES, 0), at) for code, at in codes.values()
        ):
            judged, self._locking_since = {}, time.monotonic()
        found: set[int] = set()
        for address, (code, at) in codes.items():
            loop = [address - at + each for each in _loop_at(code, at)]
            waiting.discard(address)
            waiting.update(loop)
            judged.update(dict.fromkeys((address, *loop), until))
            if descriptor is None or loop or address in found:
                continue
            if address in looking:  # it is generated code, and may have been replaced
                looking.discard(address)
                self._searches -= 1
            found.update(each - shift for each in self._search(descriptor, address + shift))
        judged.update(dict.fromkeys(found, until))
        self._judged, self.waiting = judged, frozenset(waiting)
        self.looking = frozenset(looking | found)

    def _search(self, descriptor: int, offset: int) -> set[int]:
        if self._locking_since is None:
            return set()
        earned = (time.monotonic() - self._locking_since) * _SEARCHES_A_SECOND
        if self._searches >= _FIRST_SEARCHES + earned:
            return set()
        from corewatch.host.sampling.lock_loops import looking_loop

        self._searches += 1
        return looking_loop(lambda size, start: _read(descriptor, size, start), offset)


def _read(descriptor: int, size: int, start: int) -> bytes:
    with contextlib.suppress(OSError, OverflowError):
        return os.pread(descriptor, size, start)
    return b""


def _code_around(descriptor: int | None, offset: int) -> tuple[bytes, int]:
    """And where that offset is in it. The page before may not be mapped."""
    for start in (max(offset - REACH, 0), offset - offset % 4096):
        if descriptor is not None and (code := _read(descriptor, offset + REACH - start, start)):
            return code, offset - start
    return b"", 0


def _loop_at(code: bytes, at: int) -> tuple[int, ...]:
    if not code:
        return ()
    if any(first <= at <= last for first, last in find_pauses(code, 0)):
        return (at,)
    from corewatch.host.sampling.shape import waiting_loop

    return waiting_loop(code, at)
