"""Marks a Python stack that is compiling, or is in a plain stand-in for compiled code."""

import re
from collections.abc import Sequence
from functools import lru_cache

from corewatch.host.files import read_file
from corewatch.host.procfs.details import MAX_ENVIRONMENT_BYTES
from corewatch.host.sampling.image import Image
from corewatch.host.stacks.process_memory import as_name
from corewatch.host.stacks.python_frames import PACKAGE, Call, PythonStacks
from corewatch.runtimes.slow_kinds import (
    BUILT_ON_NUMBA,
    COMPILING,
    DISABLED_JIT,
    NO_JIT,
    OTHER_STAND_IN,
    STAND_INS,
    SWITCHED_OFF,
)

_INNERMOST = 8  # frames, among which a stand-in must be
_FALLBACK = re.compile(
    r".*-packages/(?!pip/)(\w+)/(?:\w+/)*"
    r"(?:_?(?:\w+_)?(?:py_?fallback|pure_?py(?:thon)?|py_?impl)|_?(?:fallbacks?|pure)|\w+_py"
    r"|_py_\w+|(?<=markupsafe/)_native|(?<=crc32c/)python|_crcfunpy)\.py$"
)
_NO_JIT = re.compile(rf"(?:^|\0){NO_JIT}=0*[1-9]".encode())
# The variables by which packages let their compiled parts be turned off.
_SWITCH = re.compile(
    rb"(?:^|\0)((?=[A-Z_]*?(?:PURE_?PY|(?:NO|DISABLE)_[A-Z_]*?(?:C_?EXT|EXTENSION|SPEEDUP|CYTHON)"
    rb"|NOGMPY))[A-Z_]{1,64})=(?![0\0]|[Ff]alse)"
)
_CHOICE = re.compile(
    rb"(?:^|\0)([A-Z_]{1,48}_(?:IMPL|IMPLEMENTATION|BACKEND))=(?i:(?:pure_?)?py(?:thon)?)(?=\0)"
)
_PATTERNS = {kind: re.compile(c.frames) for kind, c in (COMPILING | STAND_INS).items() if c.frames}


class SlowMarks:
    def __init__(self, stacks: PythonStacks, image: Image) -> None:
        self._stacks, self._image, self._layout = stacks, image, image.layout
        self._has_loaded = lru_cache(16)(self._find_compiled_part)
        self._jit_is_off: bool | None = None
        self._switches: list[str] | None = None
        self._choices: list[str] = []

    def __call__(self, calls: Sequence[Call]) -> str:
        kinds = [_kind(code.path, code.function) for code, _ in calls]
        if compiler := next((kind for kind in kinds if kind in COMPILING), ""):
            return compiler
        if self._layout is not self._image.layout:
            self._layout = self._image.layout
            self._has_loaded.cache_clear()
        for (code, _), kind in zip(calls[:_INNERMOST], kinds, strict=False):
            if kind and not ((part := STAND_INS[kind].unless) and self._has_loaded(part)):
                return kind
            if code is calls[0][0] and (switch := self._switch_of(code.path)):
                return f"{SWITCHED_OFF}:{switch}"
            if (named := _FALLBACK.match(code.path)) and not self._has_loaded(named[1]):
                return f"{OTHER_STAND_IN}:{as_name(named[1])}"
            may_use_numba = code.library is None or code.library in BUILT_ON_NUMBA
            if may_use_numba and self._lacks_jit(calls) and self._stacks.may_be_decorated(code):
                return DISABLED_JIT
            if code.library is None and not code.function.startswith("<"):
                break  # a stand-in that calls the user's code is not what takes the time
        return ""

    def _find_compiled_part(self, package: str) -> bool:
        files = (mapping.file for mapping in self._layout or () if mapping.file)
        # pip install --target puts a package outside site-packages.
        form = re.compile(rf"-packages/_?{package}|/{package}/[^/]*\.so")
        return any(form.search(file.path) for file in files)

    def _switch_of(self, path: str) -> str:
        """The variable that is named after this file's package, and keeps it to plain Python."""
        if not (package := PACKAGE.search(path)):
            return ""
        if self._switches is None:
            variables = self._variables()
            self._choices = [name.decode() for name in _CHOICE.findall(variables)]
            self._switches = [name.decode() for name in _SWITCH.findall(variables)]
        # A package that is told which version to use may load a little compiled code even so.
        chosen = self._choices if _FALLBACK.match(path) else []
        own = (name for name in chosen + self._switches if f"_{package[1].upper()}_" in f"_{name}")
        return next(
            (name for name in own if name in chosen or not self._has_loaded(package[1])), ""
        )

    def _variables(self) -> bytes:
        return read_file(f"{self._image.process}/environ", MAX_ENVIRONMENT_BYTES) or b""

    def _lacks_jit(self, calls: Sequence[Call]) -> bool:
        """What a script itself sets does not show in its environment."""
        if self._jit_is_off is None and self._has_loaded("numba"):
            script = [code for code, _ in calls if code.library is None][-1:]
            self._jit_is_off = bool(_NO_JIT.search(self._variables())) or any(
                all(self._stacks.has_literal(code, each) for each in (NO_JIT, "1"))
                for code in script
            )
        return bool(self._jit_is_off)


@lru_cache(maxsize=1024)
def _kind(path: str, function: str) -> str:
    return next((kind for kind, form in _PATTERNS.items() if form.search(f"{path}:{function}")), "")
