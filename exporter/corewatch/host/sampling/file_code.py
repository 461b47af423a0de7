"""What a thread is doing at each place in one mapped file."""

import contextlib
import os
import re
from array import array
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache

from corewatch.host.sampling.elf import read_symbols
from corewatch.runtimes import RUNTIMES
from corewatch.runtimes.runtime import (
    LOCK_FUNCTIONS,
    POLL_FUNCTIONS,
    SYSTEM_CALLS,
    SYSTEM_FILES,
    YIELD_FUNCTIONS,
    Kind,
    Runtime,
)

MAX_FUNCTIONS = 4096  # of those that the table of runtimes names
MAX_NAMED_FUNCTIONS = 200_000
MAX_PAUSES = 512
MAX_BLOCKS = 256
BLOCK_BYTES = 1 << 18
_LOOP_BYTES = 32
_JUMP_BACK = re.compile(rb"[\x70-\x7f\xeb][\x80-\xff]")  # on x86-64

MACHINE = os.uname().machine
# Instructions that exist only to be waited on: PAUSE; YIELD, WFE and ISB.
_PAUSES = {
    "x86_64": (b"\xf3\x90",),
    "aarch64": (b"\x3f\x20\x03\xd5", b"\x5f\x20\x03\xd5", b"\xdf\x3f\x03\xd5"),
}.get(MACHINE, ())


class Role(Enum):
    WORK = auto()
    WAIT = auto()
    YIELD = auto()  # waiting, most of which is spent in the kernel
    POLL = auto()  # the same, but only in a rank
    UNREADABLE = auto()  # may be waiting: that takes symbols, and they were not to be had


@dataclass(frozen=True, slots=True, eq=False)
class Site:
    """Places that count alike. Compared by identity, which makes counting them quick."""

    library: str = ""
    runtime: str = ""
    role: Role = Role.WORK
    helper: bool = False
    function: str = ""
    unread: bool = False  # its file was not opened, so its pause loops are unknown
    collector: bool = False  # of garbage
    by_shape: bool = False  # a wait that nothing names, so it may be for anything
    call: str = ""  # a key of SYSTEM_CALLS, or `looks`


UNKNOWN, IN_NO_FILE, CLOCK = Site(), Site(), Site("[vdso]", call="clock")
_site = lru_cache(maxsize=4096)(Site)


def in_waiting_loop(site: Site) -> Site:
    """A collector's threads that wait for each other are still collecting."""
    if site.role is Role.WAIT or site.collector:
        return site
    return _site(site.library, site.runtime, Role.WAIT, site.helper, site.function, by_shape=True)


def in_looking_loop(site: Site) -> Site:
    """It takes a lock, looks, and lets the lock go."""
    return _site(site.library, site.runtime, site.role, site.helper, site.function, call="looks")


@lru_cache(maxsize=1024)
def runtime_of(file_name: str) -> Runtime | None:
    return next((r for r in RUNTIMES.values() if r.files and re.match(r.files, file_name)), None)


class FileCode:
    """A file is first known by its name alone; reading it adds functions and pause instructions.

    One reader thread at a time adds to it, while the sweep looks things up.
    """

    def __init__(self, name: str, stamp: object = None) -> None:
        self.stamp = stamp  # tells this file from a later one that reuses its inode
        self.runtime = runtime_of(name)
        self.build = ""  # of that runtime, as far as its functions tell
        self._name = os.fsencode(name).decode(errors="replace")
        self._system = bool(re.match(SYSTEM_FILES, name))
        # How far from a pause the waiting goes. A file that cannot be read has no known pauses.
        can_narrow = stamp is not None and MACHINE == "x86_64"
        self._reach = self.runtime.wait_loop_bytes if self.runtime and can_narrow else 0
        self._waiting = not self._reach and any(
            _starts(r.waiting_files, name) for r in RUNTIMES.values()
        )
        self._needs_symbols = self._system or bool(self.runtime and self.runtime.waiting_functions)
        self._starts, self._ends = array("Q"), array("Q")
        self._pauses: list[tuple[int, int]] = []
        self._sites: list[Site] = []
        self._blocks: set[int] = set()
        self._set_defaults(Role.UNREADABLE if self._needs_symbols else Role.WORK)

    def read_functions(self, descriptor: int, executable: bool, names: bool) -> None:
        """With `names`, keep every function, not just those that have a role."""
        # An executable that is no runtime's own may have one linked in.
        linked = (
            [r for r in RUNTIMES.values() if r.marker] if executable and not self.runtime else []
        )
        collects = self.runtime and self.runtime.collector_functions
        if not (names or linked or collects or self._needs_symbols):
            return
        self._system |= bool(linked)
        wanted = re.compile(b"") if names else self._wanted(linked)
        symbols = read_symbols(descriptor, wanted, MAX_NAMED_FUNCTIONS if names else MAX_FUNCTIONS)
        if symbols is None:
            return
        present = [*symbols.sections, *(function.name for function in symbols.functions)]
        marked = (r for r in linked if any(map(re.compile(r.marker).fullmatch, present)))
        self.runtime = next(marked, self.runtime)
        self.build = self.runtime.build(self._name, present) if self.runtime else ""
        self._set_defaults(Role.WORK)
        for start, end, name in symbols.functions:
            site = self._function_site(name, names)
            alias = self._starts and self._starts[-1] == start and site.role is Role.WORK
            if alias and not (site.call and self._sites[-1].role is Role.WORK):
                continue
            self._starts.append(start)
            self._ends.append(end)
            self._sites.append(site)

    def has_scanned(self, offset: int) -> bool:
        return (
            offset // BLOCK_BYTES in self._blocks
            or len(self._blocks) >= MAX_BLOCKS
            or self.stamp is None  # it could not be opened
        )

    def scan(self, descriptor: int | None, offsets: Iterable[int]) -> None:
        """Find the pause instructions in the blocks that hold these offsets."""
        for offset in offsets:
            if self.has_scanned(offset):
                continue
            margin = self._reach + 2 * _LOOP_BYTES
            start = max(0, offset - offset % BLOCK_BYTES - margin)
            if descriptor is not None:
                with contextlib.suppress(OSError, OverflowError):
                    found = find_pauses(
                        os.pread(descriptor, BLOCK_BYTES + 2 * margin, start), start
                    )
                    self._pauses = sorted([*self._pauses, *found][:MAX_PAUSES])
            self._blocks.add(offset // BLOCK_BYTES)

    def site_at(self, offset: int) -> Site:
        i = bisect_right(self._starts, offset) - 1
        site = self._sites[i] if i >= 0 and offset < self._ends[i] else self._elsewhere
        pauses = self._pauses
        i = bisect_left(pauses, (offset + self._reach + 1,)) - 1
        if i < 0 or pauses[i][1] < offset - self._reach:
            return site
        if self._reach:
            return _site(site.library, site.runtime, Role.WAIT, site.helper, site.function)
        return in_waiting_loop(site)

    def _set_defaults(self, role: Role) -> None:
        runtime = self.runtime.name if self.runtime else ""
        helper = bool(self.runtime and _starts(self.runtime.helper_files, self._name))
        role, unread = (Role.WAIT, False) if self._waiting else (role, self.stamp is None)
        self._elsewhere = _site(self._name, runtime, role, helper, "", unread)

    def _wanted(self, linked: list[Runtime]) -> re.Pattern[bytes]:
        patterns = [LOCK_FUNCTIONS, YIELD_FUNCTIONS, POLL_FUNCTIONS, *SYSTEM_CALLS.values()]
        for runtime in [self.runtime] if self.runtime else linked:
            patterns += [runtime.marker, runtime.waiting_functions]
            patterns += [runtime.helper_functions, runtime.collector_functions]
        return re.compile(f"(?:{'|'.join(filter(None, patterns))})[.@\\0]".encode())

    def _function_site(self, name: str, keep_name: bool) -> Site:
        default = self._elsewhere
        role, helper, collector = default.role, default.helper, False
        if self.runtime:
            role = Role.WAIT if _names(self.runtime.waiting_functions, name) else role
            helper |= _names(self.runtime.helper_functions, name)
            collector = role is not Role.WAIT and _names(self.runtime.collector_functions, name)
        if self._system:
            role = next((r for pattern, r in _SYSTEM_ROLES if _names(pattern, name)), role)
        function = name if keep_name else ""
        asks = self._system or (self.runtime and self.runtime.kind in (Kind.HOST, Kind.LANGUAGE))
        found = _SYSTEM_CALL.match(name) if asks else None
        call = (found and found.lastgroup) or ""
        return _site(
            default.library, default.runtime, role, helper, function, collector=collector, call=call
        )


_SYSTEM_CALL = re.compile(
    "|".join(f"(?P<{kind}>(?:{names})(?:$|[.@]))" for kind, names in SYSTEM_CALLS.items())
)
_SYSTEM_ROLES = (
    (LOCK_FUNCTIONS, Role.WAIT),
    (YIELD_FUNCTIONS, Role.YIELD),
    (POLL_FUNCTIONS, Role.POLL),
)


@lru_cache(maxsize=256)
def site_by_name(file_name: str) -> Site:
    return FileCode(file_name).site_at(0)


def find_pauses(code: bytes, base: int) -> list[tuple[int, int]]:
    """The first and last offsets at which a sample lands for each pause.

    Some processors report an instruction well after it, so a short loop around it counts whole.
    """
    found: list[tuple[int, int]] = []
    for pause in _PAUSES:
        at = code.find(pause)
        while at >= 0 and len(found) < MAX_PAUSES:
            first, last = at, at + len(pause)
            for jump in _JUMP_BACK.finditer(code, last, last + _LOOP_BYTES * (MACHINE == "x86_64")):
                if at - _LOOP_BYTES <= (target := jump.end() + jump[0][1] - 256) <= at:
                    first, last = max(target, 0), jump.start()
                    break
            found.append((base + first, base + last))
            at = code.find(pause, at + 1)
    return found


def _starts(pattern: str, file_name: str) -> bool:
    return bool(pattern and re.match(pattern, file_name))


def _names(pattern: str, function: str) -> bool:
    return bool(pattern and re.match(f"(?:{pattern})($|[.@])", function))
