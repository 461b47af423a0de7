"""Which variables for threads the code of a thread that works alone could have read.

A library that is linked into a program, or that has no file here, still holds their names.
"""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import replace

from corewatch.host.sampling.elf import constants_among
from corewatch.host.sampling.file_code import runtime_of
from corewatch.host.sampling.image import Image
from corewatch.host.sampling.inspector import Samples
from corewatch.host.sampling.maps import MappedFile, Mapping
from corewatch.model.spin import ProcessSpin
from corewatch.runtimes.runtime import SYSTEM_FILES
from corewatch.runtimes.thread_variables import IN_FILES

_SAMPLES, _MOST_FILES, _MOST_BYTES = 8, 256, 2 << 20
_NAMES_IN: dict[MappedFile, frozenset[str]] = {}  # for all processes, since ranks share a program


class ReadVariables:
    def __init__(self) -> None:
        self._file: MappedFile | None = None

    def wanted(self, image: Image, samples: Samples, now: float) -> Collection[int]:
        if not image.is_limited or len(samples) != 1 or not image.layout:
            return ()
        (own,) = samples.values()
        found = {address: image.layout.find(address) for address in own.user[:_SAMPLES]}
        files = {at: m.file for at, m in found.items() if m and m.file and _is_unknown(m.file)}
        if not files:
            return ()
        ((self._file, _),) = Counter(files.values()).most_common(1)
        unread = (at for at, file in files.items() if file == self._file and file not in _NAMES_IN)
        return [*unread][:1]

    def read(self, mapping: Mapping, descriptor: int | None, addresses: list[int]) -> None:
        if len(_NAMES_IN) >= _MOST_FILES:
            _NAMES_IN.clear()
        if file := mapping.file:
            _NAMES_IN[file] = frozenset()
            if descriptor is not None:
                _NAMES_IN[file] = constants_among(descriptor, IN_FILES, _MOST_BYTES)

    def add_to(self, spin: ProcessSpin, image: Image, samples: Samples, now: float) -> ProcessSpin:
        names = self._file and len(samples) == 1 and _NAMES_IN.get(self._file)
        return replace(spin, read_variables=names) if names else spin


def _is_unknown(file: MappedFile) -> bool:
    return not runtime_of(file.name) and not re.match(SYSTEM_FILES, file.name)
