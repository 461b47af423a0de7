"""The functions of a 64-bit little-endian ELF file, read within fixed limits."""

import os
import re
import struct
from bisect import bisect_left
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

MAX_HEADERS = 256  # sections, and segments
MAX_SYMBOLS = 500_000
MAX_STRING_BYTES = 6 << 20
MAX_NAME_BYTES = 200
_SYMBOLS_PER_READ = 4096

_MAGIC = b"\x7fELF\x02\x01"
_HEADER = struct.Struct("<6s26xQQ8xH2xHH")
_SEGMENT = struct.Struct("<IIQQ8xQ16x")
_SECTION = struct.Struct("<II16xQQI20x")
_SYMBOL = struct.Struct("<IBxHQQ")
_LOAD, _EXECUTABLE, _FUNCTION, _SYMTAB, _DYNSYM = 1, 1, 2, 2, 11
_VARIABLE, _UNWINDING = 1, 0x6474E550
_MAX_FILE_BYTES = 1 << 40
_MALFORMED = (OSError, ValueError, IndexError, struct.error)

# Go's own table of functions, from 1.18 on, which stripping leaves in place.
_GO_SECTIONS = (".gopclntab", ".data.rel.ro.gopclntab")
_GO_MAGIC = (0xFFFFFFF0, 0xFFFFFFF1)
_GO_HEADER = struct.Struct("<I4xQ8xQQ24xQ")
_GO_MODULE = struct.Struct("<176xQ")
_GO_ENTRY = struct.Struct("<II")


class Function(NamedTuple):
    start: int  # offsets in the file
    end: int
    name: str


class Symbols(NamedTuple):
    functions: tuple[Function, ...] = ()  # in order
    sections: tuple[str, ...] = ()


class Section(NamedTuple):
    name: int
    type: int
    offset: int
    size: int
    link: int


class GoTable(NamedTuple):
    base: int  # its offset in the file
    functions: int
    text: int  # the address from which functions are counted
    names: int  # from its base, as is the next
    records: int


class Outline(NamedTuple):
    """Each address here is as the file states it. Less `shift`, it is an offset of its code."""

    shift: int
    sections: tuple[str, ...]
    unwind_table: int | None


def read_symbols(
    descriptor: int, wanted: re.Pattern[bytes], limit: int, holding: Collection[int] = ()
) -> Symbols | None:
    """At most `limit` functions whose names start with a match. None for a malformed file.

    With `holding`, only those in which one of these offsets lies are kept.
    """
    try:
        segments, sections, named = _headers(descriptor)
        if ".symtab" not in named and named.keys() & _GO_SECTIONS:
            symbols = _go_functions(descriptor, named, wanted, limit)
        else:
            symbols = _symbols(descriptor, sections, wanted, _FUNCTION, (_SYMTAB, _DYNSYM))
        found = _place(islice(symbols, limit), segments)
        if offsets := sorted(holding):
            found = (
                f for f in found if bisect_left(offsets, f.start) < bisect_left(offsets, f.end)
            )
        return Symbols(tuple(sorted(found)), tuple(named))
    except _MALFORMED:
        return None


def read_sections(descriptor: int) -> dict[str, Section]:
    try:
        return _headers(descriptor)[2]
    except _MALFORMED:
        return {}


def read_outline(descriptor: int) -> Outline | None:
    try:
        segments, _, named = _headers(descriptor)
        offset, address, _ = _code(segments)[0]
        tables = (at for kind, _, _, at, _ in _SEGMENT.iter_unpack(segments) if kind == _UNWINDING)
        return Outline(address - offset, tuple(named), next(tables, None))
    except _MALFORMED:
        return None


def read_variables(descriptor: int, names: Collection[str]) -> dict[str, int]:
    """The addresses of those that the file exports."""
    wanted = re.compile(f"(?:{'|'.join(names)})\\0".encode())
    try:
        found = _symbols(descriptor, _headers(descriptor)[1], wanted, _VARIABLE, (_DYNSYM,))
        return {name: address for address, _, name in found}
    except _MALFORMED:
        return {}


def imports(descriptor: int, wanted: re.Pattern[bytes]) -> bool | None:
    """Whether such a name is among those that it is linked by. None for a malformed file."""
    try:
        names = _headers(descriptor)[2].get(".dynstr")
        return bool(wanted.search(_strings(descriptor, names))) if names else None
    except _MALFORMED:
        return None


def constants_among(descriptor: int, texts: Iterable[str], most_bytes: int) -> frozenset[str]:
    """Those that are in so many bytes of its constants. A stripped file has them too."""
    try:
        section = _headers(descriptor)[2].get(".rodata")
        data = _read(descriptor, section.offset, min(section.size, most_bytes)) if section else b""
        return frozenset(text for text in texts if text.encode() in data)
    except _MALFORMED:
        return frozenset()


def read_variable_at(descriptor: int, address: int) -> str:
    """The name of the one that holds this address, if the file has it."""
    try:
        sections, tables = _headers(descriptor)[1], (_SYMTAB, _DYNSYM)
        found = _symbols(descriptor, sections, re.compile(b""), _VARIABLE, tables)
        return next((name for start, size, name in found if 0 <= address - start < size), "")
    except _MALFORMED:
        return ""


def _headers(descriptor: int) -> tuple[bytes, list[Section], dict[str, Section]]:
    magic, segments_at, sections_at, segment_count, section_count, names = _HEADER.unpack(
        _read(descriptor, 0, _HEADER.size)
    )
    if magic != _MAGIC or max(segment_count, section_count) > MAX_HEADERS:
        raise ValueError("not a file that we read")
    segments = _read(descriptor, segments_at, segment_count * _SEGMENT.size)
    headers = _read(descriptor, sections_at, section_count * _SECTION.size)
    sections = [Section(*fields) for fields in _SECTION.iter_unpack(headers)]
    titles = _strings(descriptor, sections[names])
    return segments, sections, {_name(titles, section.name): section for section in sections}


def _symbols(
    descriptor: int,
    sections: list[Section],
    wanted: re.Pattern[bytes],
    symbol_type: int,
    table_types: tuple[int, ...],
) -> Iterator[tuple[int, int, str]]:
    """Address, size and name, from the first of those tables that is within limits."""
    tables = [
        section
        for kind in table_types
        for section in sections
        if section.type == kind
        and section.size <= MAX_SYMBOLS * _SYMBOL.size
        and sections[section.link].size <= MAX_STRING_BYTES
    ]
    for table in tables[:1]:
        strings = _strings(descriptor, sections[table.link])
        count = table.size // _SYMBOL.size
        for first in range(0, count, _SYMBOLS_PER_READ):
            size = min(_SYMBOLS_PER_READ, count - first) * _SYMBOL.size
            chunk = _read(descriptor, table.offset + first * _SYMBOL.size, size)
            for name, info, defined, address, length in _SYMBOL.iter_unpack(chunk):
                is_of_type = info & 15 == symbol_type and defined and length
                if is_of_type and wanted.match(strings, name, name + MAX_NAME_BYTES):
                    yield address, length, _name(strings, name)


def read_go_table(descriptor: int) -> GoTable | None:
    try:
        return _go_table(descriptor, _headers(descriptor)[2])
    except _MALFORMED:
        return None


def _go_table(descriptor: int, sections: dict[str, Section]) -> GoTable:
    base = min(sections[name].offset for name in _GO_SECTIONS if name in sections)
    magic, count, text, names, table = _GO_HEADER.unpack(_read(descriptor, base, _GO_HEADER.size))
    if not text and (module := sections.get(".go.module")):  # where it is from Go 1.26 on
        (text,) = _GO_MODULE.unpack(_read(descriptor, module.offset, _GO_MODULE.size))
    return GoTable(base, count if text and magic in _GO_MAGIC else 0, text, names, table)


def _go_functions(
    descriptor: int, sections: dict[str, Section], wanted: re.Pattern[bytes], limit: int
) -> Iterator[tuple[int, int, str]]:
    """Among its first `limit` functions, where the runtime's are."""
    base, count, text, names, table = _go_table(descriptor, sections)
    count = min(count, limit)
    for first in range(0, count, _SYMBOLS_PER_READ):
        size = (min(_SYMBOLS_PER_READ, count - first) + 1) * _GO_ENTRY.size
        chunk = _read(descriptor, base + table + first * _GO_ENTRY.size, size)
        starts, places = zip(*_GO_ENTRY.iter_unpack(chunk), strict=True)
        records, low = _span(descriptor, base + table, places[:-1], _GO_ENTRY.size)
        titles = [_GO_ENTRY.unpack_from(records, place - low)[1] for place in places[:-1]]
        strings, low = _span(descriptor, base + names, titles, MAX_NAME_BYTES)
        for (start, end), title in zip(pairwise(starts), titles, strict=True):
            if start < end and wanted.match(strings, title - low, title - low + MAX_NAME_BYTES):
                yield text + start, end - start, _name(strings, title - low)


def _span(descriptor: int, base: int, places: Sequence[int], width: int) -> tuple[bytes, int]:
    """What lies from the first of these places to the end of the last, and the first."""
    low = min(places)
    if (size := max(places) + width - low) > MAX_STRING_BYTES:
        raise ValueError("table too large")
    return _read(descriptor, base + low, size), low


def _code(segments: bytes) -> list[tuple[int, int, int]]:
    return [
        (offset, address, size)
        for kind, flags, offset, address, size in _SEGMENT.iter_unpack(segments)
        if kind == _LOAD and flags & _EXECUTABLE and offset + size < _MAX_FILE_BYTES
    ]


def _place(symbols: Iterator[tuple[int, int, str]], segments: bytes) -> Iterator[Function]:
    code = _code(segments)
    for address, length, name in symbols:
        for offset, base, size in code:
            if base <= address and address + length <= base + size:
                yield Function(address - base + offset, address - base + offset + length, name)
                break


def _strings(descriptor: int, section: Section) -> bytes:
    if section.size > MAX_STRING_BYTES:
        raise ValueError("string table too large")
    return _read(descriptor, section.offset, section.size)


def _name(strings: bytes, start: int) -> str:
    return strings[start : start + MAX_NAME_BYTES].partition(b"\0")[0].decode(errors="replace")


def _read(descriptor: int, offset: int, size: int) -> bytes:
    if offset > _MAX_FILE_BYTES or len(content := os.pread(descriptor, size, offset)) < size:
        raise ValueError("truncated")
    return content
