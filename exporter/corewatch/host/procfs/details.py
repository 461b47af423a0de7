"""Facts whose reads can block: command lines, environments and user names."""

import functools
import pwd
import time
from concurrent.futures import Future
from typing import Any, NamedTuple

from corewatch.host.offload import Offload
from corewatch.model.processes import Details
from corewatch.runtimes import RUNTIMES
from corewatch.runtimes.general import PRINTED
from corewatch.runtimes.launchers import RANK_VARIABLES
from corewatch.runtimes.pinners import PINNING_VARIABLES
from corewatch.runtimes.thread_variables import THREAD_VARIABLES
from corewatch.workloads.managers import MANAGERS
from corewatch.workloads.managers.variables import cut

MAX_COMMAND_LINE_CHARACTERS = 4096
# A string costs 57 bytes more than its text, so the later arguments are kept as one.
MAX_SEPARATE_ARGUMENTS = 32
MAX_ENVIRONMENT_BYTES = 6 << 20  # the kernel allows no more
_MAX_KEPT_BYTES = 144 << 10  # of one process. The kernel allows 128 KiB for one variable
_MAX_USERS = 4096
_LONGEST_RETRY_SECONDS = 600.0
_SETTLE_SECONDS = 0.25
# No other environment variable is ever kept. A name may end in *.
KEPT_VARIABLES = frozenset((*RANK_VARIABLES, *PINNING_VARIABLES, *THREAD_VARIABLES)).union(
    *(each.variables for each in MANAGERS.values()),
    *((*each.variables, *each.sized_by) for each in RUNTIMES.values()),
    (each.name for settings in PRINTED.values() for each in settings if each.is_variable),
)
_KEPT_PREFIXES = tuple(f"{name}=".partition("*")[0].encode() for name in KEPT_VARIABLES)


class DetailsRead:
    """One read of a process's details. `details` fills in as each file answers."""

    __slots__ = ("_folder", "details", "future")

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self.details: Details | None = None
        self.future: Future[None] | None = None

    def __call__(self) -> None:
        command_line = self._read("cmdline", 4 * MAX_COMMAND_LINE_CHARACTERS) or b""
        text = cut(command_line.rstrip(b"\0").decode(errors="replace"), MAX_COMMAND_LINE_CHARACTERS)
        words = text.split("\0", MAX_SEPARATE_ARGUMENTS) if text else ()
        self.details = Details(tuple(word.replace("\0", " ") for word in words))
        environment = self._read("environ", MAX_ENVIRONMENT_BYTES)
        if environment is not None:
            self.details = self.details._replace(environment=_kept_variables(environment))

    def _read(self, name: str, limit: int) -> bytes | None:
        """None if it is refused. A process that has gone has nothing to hide, and reads empty."""
        try:
            with open(f"{self._folder}/{name}", "rb") as file:
                return file.read(limit)
        except (FileNotFoundError, ProcessLookupError):
            return b""
        except OSError:
            return None


class _Lookup(NamedTuple):
    name: Future[str | None]
    first_asked: float
    retry_at: float


class DetailsReader:
    def __init__(self, offload: Offload) -> None:
        self._offload = offload
        self._started: list[Future[Any]] = []
        self._users: dict[int, _Lookup] = {}

    def start(self, folder: str, uid: int | None) -> DetailsRead:
        read = DetailsRead(folder)
        read.future = self._offload.submit(read, owner=uid)
        self._started.append(read.future)
        return read

    def user_name(self, uid: int) -> str | None:
        """None until the lookup, which may go to a directory server, has found a name."""
        last = self._users.get(uid)
        if last and not last.name.done():
            return None
        if last and last.name.result():
            return last.name.result()
        # A server that is down and a uid that has no name give the same answer.
        now = time.monotonic()
        if not last or now >= last.retry_at:
            if not last and len(self._users) >= _MAX_USERS:
                self._users.pop(next(iter(self._users))).name.cancel()
            first = last.first_asked if last else now
            name = self._offload.submit(lambda: _look_up_user(uid), owner="directory")
            self._users[uid] = _Lookup(name, first, now + min(now - first, _LONGEST_RETRY_SECONDS))
            self._started += [] if last else [name]
        return None

    def settle(self) -> None:
        """Give the reads that this sweep started a moment to finish."""
        self._offload.settle(self._started, _SETTLE_SECONDS)
        self._started = []


def _kept_variables(environment: bytes) -> dict[str, str]:
    """No value is cut. Those that do not fit, the longest, are kept as empty."""
    entries = (entry for entry in environment.split(b"\0") if entry.startswith(_KEPT_PREFIXES))
    values = {name: value for name, _, value in (entry.partition(b"=") for entry in entries)}
    kept, room = {}, _MAX_KEPT_BYTES
    for name, value in sorted(values.items(), key=lambda pair: len(pair[1])):
        room -= len(name) + len(value)
        if room >= 0 or name + b"=" in _KEPT_PREFIXES:
            kept[name.decode(errors="replace")] = _shared_text(value) if room >= 0 else ""
    return kept


@functools.lru_cache(64)
def _shared_text(value: bytes) -> str:
    """A job's ranks hold one copy of its list of hosts."""
    return value.decode(errors="replace")


def _look_up_user(uid: int) -> str | None:
    try:
        return pwd.getpwuid(uid).pw_name.encode(errors="replace").decode()
    except (KeyError, OverflowError, OSError):
        return None
