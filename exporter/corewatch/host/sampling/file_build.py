"""How the sampled places of one file were built: without optimisation, or as a plain BLAS."""

import contextlib
import os
import re
import time
from array import array
from bisect import bisect_right
from collections.abc import Iterable
from typing import NamedTuple

from corewatch.host.sampling.elf import Function, Symbols, read_outline, read_sections, read_symbols
from corewatch.host.sampling.file_code import MACHINE
from corewatch.host.sampling.producer import is_optimised, read_producer
from corewatch.runtimes.slow_kinds import COMPILING, GSL_BLAS, LINKED_BLAS, REFERENCE_BLAS

MAX_PLACES, _MOST_FUNCTIONS = 1024, 8192
_REACH, _NEAR = 2048, 96  # bytes on each side of a place: all that is read, and the first test's
_HEAD_BYTES = 1 << 16  # of a table of names
_CPU_SHARE, _FREE_SECONDS = 0.005, 0.05  # of a core for decoding, after so much of it
# Bytes that code of each kind cannot do without. Most places need no decoding after these.
_FRAME_MOVE = re.compile(rb"[\x88-\x8b\x10\x11][\x45\x4d\x55\x5d\x75\x7d\x85\x8d\x95\xb5\xbd]")
_STACK_MOVE = re.compile(rb"[\x88-\x8b\x10\x11][\x04-\xbc]\x24|" + _FRAME_MOVE.pattern)
_MULTIPLY = re.compile(rb"(?s)(?:\x0f|\xc5.|\xc4..)\x59|\xc4[\x02-\xe2].[\x98-\xbf]")
_NEXT_ELEMENT = re.compile(rb"(?s)[\x48\x49]\x83[\xc0-\xc7]\x01(?:\xeb[\x80-\xff]|\xe9..\xff\xff)")
_LEAST_MOVES = 4
# Those on whole matrices. The rest of BLAS waits for memory, and tuning gains it little.
_ROUTINES = re.compile(
    rb"(cblas_)?[sdcz](?:gemm(?:tr?)?|symm|hemm|syr2?k|her2?k|tr[ms]m)(?(1)|_)(?:_?64_?)?[.@\0]"
)
_LANGUAGES = {b"libR.so": "r_build", b"PyInit_": "python_build", b"_gfortran_": "fortran_build"}


class Place(NamedTuple):
    kind: str = ""  # of slow code
    sure: bool = False  # or else it counts only where much of its file is sure
    stalls: bool = False  # time that piles up here is spent waiting for memory or dividing


class FileBuild:
    """One reader thread at a time adds to it, while the sweep looks things up."""

    def __init__(self, name: str, tuned: bool, compiler: str = "") -> None:
        self.places: dict[int, Place] = {}  # by offset
        self._name = name
        self._language = ""
        self._compiler = compiler  # the kind of one that is a part of this file
        self._edges: array[int] | None = None  # where its functions begin and end
        self._routines: tuple[Function, ...] | None = () if tuned else None
        self._paid_at = 0.0  # when the decoding so far will have been earned

    def read(self, descriptor: int, offsets: Iterable[int]) -> None:
        """A place that there is no time for stays unknown."""
        if self._compiler:
            self.places = self._in_compiler(descriptor, offsets)
            return
        self._language = self._language or _language(descriptor)
        if len(self.places) > MAX_PLACES:
            self.places = {}
        for offset in (each for each in offsets if each not in self.places):
            now, before = time.monotonic(), time.thread_time()
            if self._paid_at > now + _FREE_SECONDS / _CPU_SHARE:
                return
            with contextlib.suppress(OSError, OverflowError):
                self.places[offset] = self._judge(descriptor, offset)
            spent = min(time.thread_time() - before, _FREE_SECONDS / 10)  # an import is paid once
            self._paid_at = max(self._paid_at, now) + spent / _CPU_SHARE

    def _in_compiler(self, descriptor: int, offsets: Iterable[int]) -> dict[int, Place]:
        if self._edges is None:
            wanted = re.compile(COMPILING[self._compiler].functions.encode())
            found = (read_symbols(descriptor, wanted, _MOST_FUNCTIONS) or Symbols()).functions
            self._edges = array("Q", sorted(at for each in {f[:2] for f in found} for at in each))
        inside = {at: bisect_right(self._edges, at) % 2 for at in offsets}
        known = self.places if len(self.places) <= MAX_PLACES else {}
        return known | {at: Place(self._compiler * odd, bool(odd)) for at, odd in inside.items()}

    def _judge(self, descriptor: int, offset: int) -> Place:
        if MACHINE != "x86_64":
            unoptimised = is_optimised(_producer(descriptor, offset)) is False
            return Place(self._language, True) if unoptimised else Place()
        at, rust = min(offset, _REACH), self._language == "rust_build"
        code = os.pread(descriptor, at + _REACH, offset - at)
        near = code[max(at - _NEAR, 0) : at + _NEAR]
        moves = len((_STACK_MOVE if rust else _FRAME_MOVE).findall(near)) >= _LEAST_MOVES
        told = self._is_unoptimised_fortran(descriptor, offset)
        arrays = self._language == "fortran_build" and bool(_NEXT_ELEMENT.search(code, at))
        if not (moves or told or arrays or (self._may_be_blas(offset) and _MULTIPLY.search(near))):
            return Place()
        from corewatch.host.sampling.code_quality import quality_at

        quality = quality_at(code, at, rust, arrays)
        if quality.multiplies and self._routines is None:
            symbols = read_symbols(descriptor, _ROUTINES, 256)
            self._routines = symbols.functions if symbols else ()
        if quality.multiplies and self._may_be_blas(offset):
            return Place(_blas_kind(self._name), True)
        if quality.crowded or not (told or quality.uses_frame or quality.array_loop):
            return Place()
        if optimised := is_optimised(_producer(descriptor, offset)):
            return Place()
        sure = quality.unoptimised or quality.array_loop or optimised is False
        return Place(self._language, sure, quality.stalls)

    def _may_be_blas(self, offset: int) -> bool:
        """A tuned library's routines only hand the work on to its kernels."""
        return self._routines is None or any(f.start <= offset < f.end for f in self._routines)

    def _is_unoptimised_fortran(self, descriptor: int, offset: int) -> bool:
        """Whatever the instructions look like, since gfortran always keeps the counters of array
        expressions in registers. In C, a pragma can optimise code without the options saying so.
        """
        producer = _producer(descriptor, offset) if self._language == "fortran_build" else ""
        return producer.startswith("GNU Fortran") and is_optimised(producer) is False


def _blas_kind(file: str) -> str:
    """Only a BLAS in a library of its own can be replaced without a new build."""
    named = {"libRblas": "r_blas", "libgslcblas": GSL_BLAS}.get(file.partition(".")[0])
    apart = re.match(r"lib[\w-]*(blas|lapack)\d*[._-]", file)
    return named or (REFERENCE_BLAS if apart else LINKED_BLAS)


def _producer(descriptor: int, offset: int) -> str:
    sections = read_sections(descriptor)
    outline = ".debug_aranges" in sections and read_outline(descriptor)
    return read_producer(descriptor, sections, offset + outline.shift) if outline else ""


def _language(descriptor: int) -> str:
    """As the kind that its unoptimised code would be. Stripping leaves these two sections."""
    sections = read_sections(descriptor)
    comment, names = (
        os.pread(descriptor, min(section.size, _HEAD_BYTES), section.offset) if section else b""
        for section in map(sections.get, (".comment", ".dynstr"))
    )
    if b"rustc " in comment:
        return "rust_build"
    return next((kind for sign, kind in _LANGUAGES.items() if sign in names), "c_build")
