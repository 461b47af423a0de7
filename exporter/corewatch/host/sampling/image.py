"""The code of one process image: from a sampled address to what happens there."""

import contextlib
import math
import os
import threading
import time
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from itertools import islice
from weakref import WeakValueDictionary

from corewatch.host.sampling.file_code import (
    CLOCK,
    IN_NO_FILE,
    UNKNOWN,
    FileCode,
    Role,
    Site,
    in_looking_loop,
    in_waiting_loop,
    runtime_of,
    site_by_name,
)
from corewatch.host.sampling.loops import GENERATED_SECONDS, MAX_AT_ONCE, Loops
from corewatch.host.sampling.maps import (
    Layout,
    MappedFile,
    Mapping,
    open_mapped,
    open_memory,
    read_layout,
)
from corewatch.runtimes import RUNTIMES
from corewatch.runtimes.gpu import GPU_FILES
from corewatch.runtimes.runtime import Kind

MAX_FILES = 512  # whose contents are known, over all processes
MAX_REREAD_SECONDS = 256.0
_MAPS_CPU_SHARE = 0.001  # of one core, for a process that keeps running code we cannot place
# A loop in an interpreted program runs through far more code than a waiting loop does.
_INTERPRETERS = frozenset(name for name, each in RUNTIMES.items() if each.kind is Kind.HOST)

ReadCode = Callable[[Mapping, int | None, list[int]], None]


class Files:
    """What is known of mapped files, shared by all processes and kept while one maps them."""

    def __init__(self, names: bool) -> None:
        self._names = names
        self._known: WeakValueDictionary[MappedFile, FileCode] = WeakValueDictionary()
        self._in_use: set[MappedFile] = set()
        self._lock = threading.Lock()

    def load(
        self,
        process: str,
        mapping: Mapping,
        file: MappedFile,
        main: bool,
        read: Callable[[FileCode, int | None], None],
    ) -> FileCode | None:
        """None if another reader has the file: one that hangs must not take them all."""
        with self._lock:
            if file in self._in_use:
                return None
            self._in_use.add(file)
        try:
            with open_mapped(process, mapping, file) as descriptor:
                code = self._identify(descriptor, file, main)
                read(code, descriptor)
                return code
        finally:
            self._in_use.discard(file)

    def _identify(self, descriptor: int | None, file: MappedFile, main: bool) -> FileCode:
        key = file._replace(path=file.name)  # stays the same when the file is replaced
        known = self._known.get(key)
        if descriptor is None or (known is None and len(self._known) >= MAX_FILES):
            return known or FileCode(file.name)
        status = os.fstat(descriptor)
        stamp = status.st_size, status.st_mtime_ns
        if known is None or known.stamp != stamp:
            known = FileCode(file.name, stamp)
            known.read_functions(descriptor, main, self._names)
            self._known[key] = known
        return known


class Image:
    """`load` may block, and runs on a reader thread. All else is for the sweep."""

    def __init__(self, procfs: str, pid: int, files: Files) -> None:
        self.layout: Layout | None = None  # None until maps has been read
        self.runtimes: frozenset[str] = frozenset()
        self._named_builds: set[str] = set()
        self.shares_memory = False
        self.was_spared = False  # as a steady job's, and not yet sampled for a whole interval since
        self.gpu = False  # whether a GPU's libraries are loaded
        self.is_limited = False  # whether it was started with a variable for threads
        # Who else wants the code at which addresses, from the next `load`.
        self.asked: list[tuple[ReadCode, Collection[int]]] = []
        self._procfs, self.pid, self._files = procfs, pid, files
        self.executable = ""
        self._codes: dict[MappedFile, FileCode] = {}
        self._sites: dict[int, Site] = {}
        self._loops = Loops()
        self._hot: frozenset[int] = frozenset()  # addresses whose loops are to be judged
        self._first_seen = time.monotonic()
        self._reread_at = 0.0  # libraries come and go, mostly in a process's youth
        self._may_reread_at = 0.0

    @property
    def process(self) -> str:
        """Its directory in procfs."""
        return f"{self._procfs}/{self.pid}"

    def is_due(self, now: float) -> bool:
        return now >= self._reread_at

    def learn(self, addresses: list[int], threads: int, room: int) -> list[int]:
        """Remember the sites of these addresses, and return those that need a `load`."""
        if len(self._sites) > room:
            self.forget_addresses()
        sites, missing = self._sites, []
        for address in set(addresses).difference(sites):
            if site := self._look_up(address):
                sites[address] = site
            else:
                missing.append(address)
        hot = self._loops.unjudged(addresses, threads, time.monotonic())
        self._hot = frozenset(islice(filter(self._may_wait, hot), MAX_AT_ONCE))
        return [*self._hot.union(missing)]

    def is_waiting(self, address: int) -> bool:
        return address in self._loops.waiting or self.site(address).role in (Role.WAIT, Role.YIELD)

    def builds(self) -> set[str]:
        return self._named_builds.union(code.build for code in [*self._codes.values()]) - {""}

    def forget_addresses(self) -> None:
        self._sites = {}

    def count(self, addresses: list[int]) -> Counter[Site]:
        """An address in a file that has not been read is judged by the file's name alone."""
        counts = Counter(map(self._sites.get, addresses))
        waiting, looking = self._loops.waiting, self._loops.looking
        looping = waiting | looking if looking else waiting
        if None not in counts and (not looping or looping.isdisjoint(addresses)):
            return counts  # type: ignore[return-value]
        sites = Counter[Site]()
        for address, count in Counter(addresses).items():
            site = in_looking_loop(self.site(address)) if address in looking else self.site(address)
            sites[in_waiting_loop(site) if address in waiting else site] += count
        return sites

    def load(self, addresses: list[int], tid: int) -> None:
        """Read what it takes to place these addresses. `tid` is a live thread of the process."""
        process = self.process
        try:
            executable = os.readlink(f"{process}/exe")
        except OSError:  # once the main thread has left, only the others show the mappings
            process, executable = f"{self._procfs}/{tid}", self.executable
            with contextlib.suppress(OSError):
                executable = os.readlink(f"{process}/exe")
        self.executable = executable
        now, layout = time.monotonic(), self.layout
        lost = layout is not None and not all(map(layout.find, addresses))
        if self.is_due(now) or (lost and now >= self._may_reread_at):
            self._read_maps(process, now)
        for mapping, own in self._by_mapping(addresses):
            if mapping.file:
                self._load_file(process, mapping, own)
            elif hot := self._hot.intersection(own):
                with open_memory(process) as descriptor:
                    self._loops.judge(descriptor, hot, 0, now + GENERATED_SECONDS)
        asked, self.asked = self.asked, []
        for read, wanted in asked:
            for mapping, own in self._by_mapping(wanted):
                self._lend(process, mapping, own, read)

    def _lend(self, process: str, mapping: Mapping, addresses: list[int], read: ReadCode) -> None:
        if file := mapping.file:
            main = file.path == self.executable
            self._files.load(process, mapping, file, main, lambda _, d: read(mapping, d, addresses))
        else:
            with open_memory(process) as descriptor:
                read(mapping, descriptor, addresses)

    def _read_maps(self, process: str, now: float) -> None:
        if self.is_due(now):
            self._reread_at = now + min(1 + 4 * (now - self._first_seen), MAX_REREAD_SECONDS)
        before = time.thread_time()
        layout = read_layout(process)
        self._may_reread_at = now + (time.thread_time() - before) / _MAPS_CPU_SHARE
        self.shares_memory = layout.shares_memory
        # A file that could not be opened gets another try.
        opened = {file: code for file, code in self._codes.items() if code.stamp is not None}
        if not layout or (opened == self._codes and list(layout) == list(self.layout or ())):
            return
        files = {mapping.file: mapping for mapping in layout if mapping.file}
        self._codes = {file: code for file, code in opened.items() if file in files}
        self._named_builds = {r.build(f.name, ()) for f in files if (r := runtime_of(f.name))}
        found = {runtime_of(file.name) for file in files}
        for file, mapping in files.items():
            if file.path == self.executable and (code := self._load_file(process, mapping, [])):
                found.add(code.runtime)
        self.runtimes = frozenset(runtime.name for runtime in found if runtime)
        self.gpu = any(GPU_FILES.match(file.name) for file in files)
        self.layout, self._sites, self._loops = layout, {}, Loops()

    def _load_file(self, process: str, mapping: Mapping, addresses: list[int]) -> FileCode | None:
        def read(code: FileCode, descriptor: int | None) -> None:
            shift = mapping.offset - mapping.start
            code.scan(descriptor, (address + shift for address in addresses))
            if hot := self._hot.intersection(addresses):
                self._loops.judge(descriptor, hot, shift, math.inf)

        if (file := mapping.file) is None:
            return None
        code = self._files.load(process, mapping, file, file.path == self.executable, read)
        if code:
            self._codes[file] = code
        return code

    def _by_mapping(self, addresses: Collection[int]) -> Iterator[tuple[Mapping, list[int]]]:
        found: dict[Mapping, list[int]] = {}
        for address in addresses:
            if self.layout and (mapping := self.layout.find(address)):
                found.setdefault(mapping, []).append(address)
        return iter(found.items())

    def _may_wait(self, address: int) -> bool:
        site = self.site(address)
        return site.role is Role.WORK and not site.collector and site.runtime not in _INTERPRETERS

    def _look_up(self, address: int) -> Site | None:
        if self.layout is None or (mapping := self.layout.find(address)) is None:
            return None
        start, _, offset, file = mapping
        if file is None:
            return CLOCK if start == self.layout.clock else IN_NO_FILE
        offset += address - start
        code = self._codes.get(file)
        return code.site_at(offset) if code and code.has_scanned(offset) else None

    def site(self, address: int) -> Site:
        """The best that is known of it so far."""
        if site := self._sites.get(address):
            return site
        if self.layout is None or not (mapping := self.layout.find(address)) or not mapping.file:
            return UNKNOWN
        code = self._codes.get(mapping.file)
        if code is None:
            return site_by_name(mapping.file.name)
        return code.site_at(address - mapping.start + mapping.offset)
