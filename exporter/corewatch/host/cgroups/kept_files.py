"""The few cgroup files that every sweep reads, kept open."""

import os
from itertools import repeat

from corewatch.host.descriptors import NOT_KEPT, KeptDescriptors
from corewatch.host.files import read_once

_SIZES, _OFFSETS = repeat(4096), repeat(0)


class KeptFiles:
    """Files that one whole sweep did not read are closed, so that their group can go."""

    def __init__(self) -> None:
        self._descriptors = KeptDescriptors(0)
        self._read: dict[tuple[str, ...], list[int]] = {}
        self._unread: dict[tuple[str, ...], list[int]] = {}

    def begin_sweep(self, descriptors: KeptDescriptors) -> None:
        for unread in self._unread.values():
            self._close(unread)
        self._descriptors, self._unread, self._read = descriptors, self._read, {}

    def read(self, files: tuple[str, ...]) -> list[bytes]:
        """Each is empty if the file is gone or refused."""
        if kept := self._unread.pop(files, None) or self._read.pop(files, None):
            try:
                contents = _read_kept(files, kept)
            except OSError:  # their group is gone, and another may have taken the name
                self._close(kept)
            else:
                self._read[files] = kept
                return contents
        contents = [read_once(file) or b"" for file in files]
        kept = [*map(self._descriptors.keep, files)]
        if any(each != NOT_KEPT for each in kept):
            self._read[files] = kept
        return contents

    def _close(self, kept: list[int]) -> None:
        for descriptor in kept:
            self._descriptors.close(descriptor)


def _read_kept(files: tuple[str, ...], kept: list[int]) -> list[bytes]:
    if NOT_KEPT not in kept:
        return [*map(os.pread, kept, _SIZES, _OFFSETS)]
    return [
        read_once(file) or b"" if descriptor == NOT_KEPT else _read_kept((), [descriptor])[0]
        for file, descriptor in zip(files, kept, strict=True)
    ]
