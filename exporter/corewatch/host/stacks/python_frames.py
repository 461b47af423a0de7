"""The frames of a running CPython."""

import contextlib
import re
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from typing import NamedTuple

from corewatch.host.stacks.process_memory import Memory, Unreadable, as_name, integer_at, word_at
from corewatch.host.stacks.python_layouts import PythonLayout
from corewatch.host.stacks.python_lines import line_at
from corewatch.model.code import Frame

SYMBOLS = ("_PyRuntime", "PyCode_Type", "PyUnicode_Type", "Py_Version")
MAX_DEPTH, MAX_THREADS = 128, 1024
MAX_TEXT, MAX_LINE_TABLE_BYTES = 1024, 1 << 16
_CACHED, _PROLOGUE_BYTES, _MOST_CONSTANTS = 256, 24, 512
_TYPE, _LENGTH, _STATE, _BYTES = 8, 16, 32, 32  # in objects, the same in every version
_COMPACT, _ASCII = 1 << 5, 1 << 6
_ENCODINGS = {1: "latin-1", 2: "utf-16-le", 4: "utf-32-le"}
_TAG_BITS = 3  # of a reference to code, from 3.14 on
# Where the C library's record of a thread has the kernel's id: glibc on x86-64 and ARM, and musl.
_TID_PLACES = (720, 208, 48, 32)

PACKAGE = re.compile(r"/(?:site|dist)-packages/(\w+)")
_LIBRARY = re.compile(
    rf".*{PACKAGE.pattern}|.*/lib(?:64)?/python3[.\d]*t?/(\w+)|<frozen (\w+)"
    r"|<(?:__array_function__|shim)|.*/bin/[^/.]+$"  # the last is an installed package's launcher
)
_COMPREHENSIONS = ("<genexpr>", "<listcomp>", "<dictcomp>", "<setcomp>")


class _Code(NamedTuple):
    function: str
    file: str
    library: str | None  # None for the user's own
    lines: int  # the address of its table
    first_line: int
    path: str
    address: int


Call = tuple[_Code, int]  # with the offset of its instruction in bytes


class PythonStacks:
    def __init__(
        self, memory: Memory, minor: int, layout: PythonLayout, symbols: Mapping[str, int]
    ) -> None:
        self._memory, self._minor, self._at, self._symbols = memory, minor, layout, symbols
        self.parts = memory, minor, layout  # for those who read more of a code object
        self._states: dict[int, int] = {}
        self._written_in: dict[tuple[str, int], str] = {}  # by a comprehension's file and line
        self._code = lru_cache(_CACHED)(self._read_code)
        self._line = lru_cache(_CACHED)(self._read_line)

    def find_threads(self, tids: Collection[int]) -> Collection[int]:
        """Those of them that run Python. The ids are as the process itself sees them."""
        memory, at = self._memory, self._at
        self._states = {}
        interpreter = memory.word(self._symbols["_PyRuntime"] + at.interpreters + 8)
        state = memory.word(interpreter + at.threads)
        for _ in range(MAX_THREADS):
            if not state or len(self._states) == len(tids):
                break
            if tid := next((each for each in self._ids(state) if each in tids), 0):
                self._states.setdefault(tid, state)
            state = memory.word(state + at.next_thread)
        return self._states.keys()

    def calls(self, tid: int) -> list[Call]:
        """Innermost first, as far as they can be read."""
        found: list[Call] = []
        with contextlib.suppress(Unreadable):
            found.extend(self._stack(self._states[tid]))
        return found

    def frame(self, tid: int) -> Frame | None:
        inner: list[tuple[_Code, int]] = []
        own = None
        for code, offset in self._stack(self._states[tid]):
            if own:  # a comprehension belongs to the function that it is written in
                if code.file == own.file and code.function not in _COMPREHENSIONS:
                    if len(self._written_in) < _CACHED:
                        self._written_in[own.file, own.line] = code.function
                    return own._replace(function=code.function)
            elif code.library is not None:
                inner.append((code, offset))
            else:
                called = [(c.library or "", c.function) for c, _ in inner if c.library]
                library, call = called[-1] if called else ("", "")
                own = Frame(code.function, code.file, self._line(code, offset), library, call)
                if code.function not in _COMPREHENSIONS:
                    break
        if own and own.function in _COMPREHENSIONS:  # a generator that yields has no caller
            return own._replace(function=self._written_in.get((own.file, own.line), own.function))
        if own or not inner:
            return own
        code, offset = inner[0]
        return Frame(code.function, code.file, self._line(code, offset), code.library or "")

    def may_be_decorated(self, code: _Code) -> bool:
        """A function begins at its first decorator, so a line lies between that and its body."""
        lines = (self._line(code, offset) for offset in range(0, _PROLOGUE_BYTES, 2))
        body = next((line for line in lines if line > code.first_line), 0)
        return body > code.first_line + 1 and not code.function.startswith("<")

    def has_literal(self, code: _Code, text: str) -> bool:
        """Of its constants, only those of the same length are read."""
        memory = self._memory
        constants = memory.word(code.address + (24 if self._minor >= 11 else 56))
        count = min(memory.word(constants + _LENGTH), _MOST_CONSTANTS)
        items = memory.read(constants + (32 if self._minor >= 14 else 24), 8 * count)
        for address in (word_at(items, 8 * at) for at in range(count)):
            with contextlib.suppress(Unreadable):
                if memory.word(address + _LENGTH) == len(text) and self.text(address) == text:
                    return True
        return False

    def _ids(self, state: int) -> Iterator[int]:
        """Early releases of 3.11 keep the parent's id after a fork, so ask the C library too."""
        ids = self._memory.read(state + self._at.pthread, 16)
        if self._minor >= 11:
            yield word_at(ids, 8)
        with contextlib.suppress(Unreadable):
            record = self._memory.read(word_at(ids, 0), _TID_PLACES[0] + 4)
            yield from (integer_at(record, place) for place in _TID_PLACES)

    def _stack(self, state: int) -> Iterator[tuple[_Code, int]]:
        """The innermost ones first, each with the offset of its instruction in bytes."""
        memory, at = self._memory, self._at
        address = memory.word(state + at.frame)
        if at.current_frame is not None:
            address = memory.word(address + at.current_frame)
        for _ in range(MAX_DEPTH):
            if not address:
                return
            frame = memory.read(address, at.instruction + 8)
            address, code = word_at(frame, at.previous), word_at(frame, at.code) & ~_TAG_BITS
            head = memory.read(code, at.lines + 8) if code else b""
            if not head or word_at(head, _TYPE) != self._symbols["PyCode_Type"]:
                if self._minor < 13:
                    raise Unreadable
                continue  # it only marks where C called Python
            if self._minor >= 11:
                offset = word_at(frame, at.instruction) - code - at.instructions
            else:
                offset = integer_at(frame, at.instruction) * (2 if self._minor == 10 else 1)
            parts = (word_at(head, place) for place in (at.name, at.filename, at.lines))
            yield self._code(*parts, integer_at(head, at.first_line), code), max(offset, 0)

    def _read_code(self, name: int, filename: int, lines: int, first_line: int, at: int) -> _Code:
        path = self.text(filename)
        found = _LIBRARY.match(path)
        library = found and as_name(next(filter(None, found.groups()), ""))
        file = as_name(path.rpartition("/")[2])
        return _Code(as_name(self.text(name)), file, library, lines, first_line, path, at)

    def _read_line(self, code: _Code, offset: int) -> int:
        size = min(self._memory.word(code.lines + _LENGTH), MAX_LINE_TABLE_BYTES)
        table = self._memory.read(code.lines + _BYTES, size)
        return line_at(self._minor, table, code.first_line, offset)

    def text(self, address: int) -> str:
        head = self._memory.read(address, _STATE + 4)
        length, state = word_at(head, _LENGTH), head[_STATE]
        width, is_text = state >> 2 & 7, word_at(head, _TYPE) == self._symbols["PyUnicode_Type"]
        if not (is_text and state & _COMPACT and width in _ENCODINGS) or length > MAX_TEXT:
            raise Unreadable
        more = 0 if state & _ASCII else 16 if self._minor >= 12 else 24
        content = self._memory.read(address + self._at.ascii_text + more, length * width)
        return content.decode(_ENCODINGS[width], errors="replace")
