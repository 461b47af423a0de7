"""Descriptors kept open between sweeps, which makes a read four times cheaper."""

import fcntl
import os
import resource

NOT_KEPT = -1
# Each pins about 5 kB of kernel memory.
MAX_KEPT = 32768
# Lower numbers are left for connections, sampling and files that are opened each time. So
# kept descriptors never starve those, even if the limit is lowered under them.
_LOWEST_KEPT = 1024


def raise_descriptor_limit() -> None:
    _, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (hard, hard))


class KeptDescriptors:
    """With no room left, a file is opened for each read: slower, and just as right."""

    def __init__(self, enabled: bool) -> None:
        soft, _ = resource.getrlimit(resource.RLIMIT_NOFILE)
        self._room = min(MAX_KEPT, soft - _LOWEST_KEPT) if enabled else 0

    def keep(self, path: str) -> int:
        if self._room <= 0:
            return NOT_KEPT
        try:
            opened = os.open(path, os.O_RDONLY)
            try:
                descriptor = fcntl.fcntl(opened, fcntl.F_DUPFD_CLOEXEC, _LOWEST_KEPT)
            finally:
                os.close(opened)
        except OSError:
            return NOT_KEPT
        self._room -= 1
        return descriptor

    def close(self, descriptor: int) -> None:
        if descriptor != NOT_KEPT:
            os.close(descriptor)
            self._room += 1
