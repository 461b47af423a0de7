"""Descriptors kept open between sweeps, which makes a read four times cheaper."""

import os
import resource

NOT_KEPT = -1
# Each pins about 5 kB of kernel memory.
MAX_KEPT = 32768
# Left for connections, sampling and files that are opened each time.
_RESERVED = 2048


def raise_descriptor_limit() -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


class KeptDescriptors:
    """Past the budget a file is opened for each read: slower, and just as right."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._kept = 0
        self._ceiling = 0
        self.follow_limit()

    def follow_limit(self) -> bool:
        """Take up the present limit. False if what is kept no longer fits, and must be closed."""
        soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        self._ceiling = max(0, min(MAX_KEPT, soft - _RESERVED)) if self._enabled else 0
        return self._kept <= self._ceiling

    def keep(self, path: str) -> int:
        if self._kept >= self._ceiling:
            return NOT_KEPT
        try:
            descriptor = os.open(path, os.O_RDONLY)
        except OSError:
            return NOT_KEPT
        self._kept += 1
        return descriptor

    def close(self, descriptor: int) -> None:
        if descriptor != NOT_KEPT:
            os.close(descriptor)
            self._kept -= 1
