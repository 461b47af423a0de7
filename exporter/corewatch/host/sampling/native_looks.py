"""Marks the share of a process's samples that lie in slow compiled code, or in a JIT compiler."""

import os
import random
import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import lru_cache
from weakref import WeakValueDictionary

from corewatch.host.sampling.file_build import FileBuild, Place
from corewatch.host.sampling.file_code import runtime_of
from corewatch.host.sampling.image import Image
from corewatch.host.sampling.inspector import Samples
from corewatch.host.sampling.looks import Crowd, Looks
from corewatch.host.sampling.maps import Layout, MappedFile, Mapping
from corewatch.host.stacks.process_memory import as_name
from corewatch.model.spin import Look, ProcessSpin
from corewatch.runtimes.runtime import SYSTEM_FILES, Kind
from corewatch.runtimes.slow_kinds import COMPILING, WITH_ITS_CALLS

SAMPLES = 32  # in one look
_LEAST_SAMPLES = 8
_SURE_SHARE = 0.25  # of a file's samples
_PILE, _PILES = 0.15, 0.6  # of a look's samples: at one instruction, and at all such together
_LEAST_SHARE = 0.1  # below which a look marks nothing
_CROWD = Crowd()
_BUILDS: WeakValueDictionary[tuple[int, ...], FileBuild] = WeakValueDictionary()


class NativeLooks:
    def __init__(self) -> None:
        self._looks = Looks(_CROWD)
        self._builds: dict[MappedFile, FileBuild] = {}
        self._drawn: dict[MappedFile, Counter[int]] = {}  # offsets, of the look that is under way
        self._weight = 0.0  # the share of the run time that each of them stands for

    def wanted(self, image: Image, samples: Samples, now: float) -> Collection[int]:
        if not image.layout or not self._looks.is_due(now, image.was_spared):
            return ()
        user = [address for each in samples.values() for address in each.user]
        drawn, unknown = random.sample(user, min(len(user), SAMPLES)), []
        every = len(user) + sum(len(each.kernel) for each in samples.values())
        self._drawn, self._weight = {}, len(user) / every / max(len(drawn), _LEAST_SAMPLES)
        for address, count in Counter(drawn).most_common():
            mapping = image.layout.find(address)
            if not mapping or not (file := mapping.file) or _is_given(file.name):
                continue
            if not image.is_waiting(address):
                offset, build = mapping.position(address), self._builds.get(file)
                self._drawn.setdefault(file, Counter())[offset] = count
                unknown += [address] * (not build or offset not in build.places)
        return unknown

    def read(self, mapping: Mapping, descriptor: int | None, addresses: list[int]) -> None:
        if descriptor is None or not (file := mapping.file):
            return
        status, runtime = os.fstat(descriptor), runtime_of(file.name)
        key = file.device, file.inode, status.st_size, status.st_mtime_ns
        tuned = bool(runtime and runtime.kind is Kind.KERNELS)
        kind = _compiler_of(file.name)
        new = FileBuild(file.name, tuned, kind if kind and COMPILING[kind].functions else "")
        build = self._builds[file] = _BUILDS.setdefault(key, new)
        build.read(descriptor, map(mapping.position, addresses))

    def add_to(self, spin: ProcessSpin, image: Image, samples: Samples, now: float) -> ProcessSpin:
        if self._weight and samples and image.layout:
            self._looks.add(0, self._look(image, image.layout))
            self._drawn, self._weight = {}, 0.0
        recent = self._looks.recent().get(0, ())
        return replace(spin, native_looks=recent) if recent else spin

    def _look(self, image: Image, layout: Layout) -> Look:
        shares: dict[str, float] = {}
        for file, offsets in self._drawn.items():
            compiler = _compiler(file.name, layout)
            if compiler and not COMPILING[compiler].functions:
                shares[compiler] = shares.get(compiler, 0.0) + self._weight * offsets.total()
            elif build := self._builds.get(file):
                for kind, count in self._slow(build, offsets):
                    kind = "r_build" if kind == "c_build" and _is_of_r(file, image) else kind
                    mark = compiler or f"{kind}:{as_name(file.name)}"
                    share = self._weight * count * (WITH_ITS_CALLS if compiler else 1)
                    shares[mark] = min(shares.get(mark, 0.0) + share, 1.0)
        return shares if sum(shares.values()) >= _LEAST_SHARE else {}

    def _slow(self, build: FileBuild, offsets: Counter[int]) -> Iterator[tuple[str, float]]:
        """Places that there was no time to judge count as the file's other places did."""
        places = build.places.copy()
        judged: list[tuple[Place, float]] = [
            (places[at], n) for at, n in offsets.items() if at in places
        ]
        if places and (unknown := offsets.total() - sum(n for _, n in judged)):
            others = Counter(
                place._replace(stalls=False) for place in places.values() if place.kind
            )
            judged += [(place, unknown * n / len(places)) for place, n in others.items()]
        all_count = sum(n for place, n in judged if place.sure) >= _SURE_SHARE * offsets.total()
        if all_count and any(place.kind == "rust_build" for place, _ in judged):
            # Cargo builds a whole program alike, and most of its functions are too short to judge.
            yield "rust_build", offsets.total()
            return
        piles = [(place, n) for place, n in judged if place.stalls and n * self._weight >= _PILE]
        stalled = sum(n for _, n in piles) * self._weight >= _PILES
        for place, count in judged:
            if (
                place.kind
                and (place.sure or all_count)
                and not (stalled and (place, count) in piles)
            ):
                yield place.kind, count


def _is_of_r(file: MappedFile, image: Image) -> bool:
    """An extension need not link to R. It is named after its package, unlike a library."""
    return "r" in image.runtimes and file.name.endswith(".so") and not file.name.startswith("lib")


@lru_cache(maxsize=1024)
def _is_given(name: str) -> bool:
    """The system's own code, and a language's interpreter or runtime, which no user builds."""
    runtime = runtime_of(name)
    is_language = bool(runtime and runtime.kind in (Kind.HOST, Kind.LANGUAGE))
    return bool(re.match(SYSTEM_FILES, name)) or (is_language and not _compiler_of(name))


def _compiler(name: str, layout: Layout) -> str:
    """LLVM is at work for a JIT only beside that JIT's own file. In clang, it is the work."""
    if not name.startswith("libLLVM"):
        return _compiler_of(name)
    return next(filter(None, (_compiler_of(m.file.name) for m in layout if m.file)), "")


@lru_cache(maxsize=1024)
def _compiler_of(name: str) -> str:
    return next((kind for kind, c in COMPILING.items() if c.files and re.match(c.files, name)), "")
