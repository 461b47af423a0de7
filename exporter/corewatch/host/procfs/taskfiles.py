"""The `stat` and `status` files of a process or thread."""

import re
from operator import itemgetter
from typing import NamedTuple

from corewatch.host.files import read_once

_KERNEL_THREAD_FLAG = 0x00200000
_EXITING_FLAG = 0x00000004
_BACKGROUND_NICE = 10
_SCHED_IDLE = b"5"
_LASTING = itemgetter(*range(7), 13, 14, 16, 17, 19, 25, 26)
_COUNTERS = itemgetter(7, 9, 11, 12, 21)
_FIELD = re.compile(rb"[^:]+:\s+(\d[\d,-]*)")


class Stat(NamedTuple):
    """Times are in clock ticks."""

    name: bytes
    state: bytes
    parent: int
    process_group: int
    session: int
    has_terminal: bool
    kernel_thread: bool
    page_faults: int
    user: int
    system: int
    reaped_user: int
    reaped_system: int
    background: bool
    threads: int
    start: int
    resident_pages: int
    stack_address: bytes  # changes at each exec; 0 without the right to trace the process
    last_cpu: int
    exiting: bool  # or has exited, as a zombie has
    major_faults: int = 0
    stopped: bool = False

    @property
    def runnable(self) -> bool:
        return self.state == b"R"

    @property
    def on_disk(self) -> bool:
        """A sleep that no signal ends is nearly always for storage."""
        return self.state == b"D"


def parse_stat(content: bytes | None) -> Stat | None:
    """None for a file that is missing or malformed."""
    # The name may hold anything, so it ends at the last parenthesis.
    head, _, tail = (content or b"").rpartition(b") ")
    fields = tail.split(None, 39)  # fields[0] is field 3 of proc(5)
    try:
        return Stat(
            head.partition(b"(")[2],
            fields[0],
            int(fields[1]),
            int(fields[2]),
            int(fields[3]),
            fields[4] != b"0",
            bool(int(fields[6]) & _KERNEL_THREAD_FLAG),
            int(fields[7]) + int(fields[9]),
            int(fields[11]),
            int(fields[12]),
            int(fields[13]),
            int(fields[14]),
            int(fields[16]) >= _BACKGROUND_NICE or fields[38] == _SCHED_IDLE,
            int(fields[17]),
            int(fields[19]),
            int(fields[21]),
            fields[25],
            int(fields[36]),
            bool(int(fields[6]) & _EXITING_FLAG) or fields[0] == b"Z",
            int(fields[9]),
            fields[0] == b"T",
        )
    except (IndexError, ValueError):
        return None


def parse_counters(content: bytes) -> tuple[tuple[bytes, ...], list[int]]:
    """What seldom changes, unparsed; then minor and major faults, user, system and resident."""
    head, _, tail = content.rpartition(b") ")
    fields = tail.split(None, 26)
    fields[-1] = head
    return _LASTING(fields), [*map(int, _COUNTERS(fields))]


def read_stat(folder: str) -> Stat | None:
    return parse_stat(read_once(f"{folder}/stat"))


class Status(NamedTuple):
    uid: int | None = None
    peak_resident_bytes: int = 0
    allowed_cpus: str = ""
    switches: tuple[int, int] | None = None  # voluntary, involuntary
    code_size: bytes = b""  # of its executable


def parse_status(content: bytes | None) -> Status:
    """What the file lacks, or a malformed file, gives the defaults."""
    content = b"\n" + (content or b"")
    uid = _field(content, b"\nUid:")
    voluntary = _field(content, b"\nvoluntary_ctxt_switches:")
    involuntary = _field(content, b"\nnonvoluntary_ctxt_switches:")
    try:
        return Status(
            int(uid) if uid else None,
            int(_field(content, b"\nVmHWM:") or 0) * 1024,
            _field(content, b"\nCpus_allowed_list:").decode(),
            (int(voluntary), int(involuntary)) if voluntary and involuntary else None,
            _field(content, b"\nVmExe:"),
        )
    except ValueError:
        return Status()


def _field(content: bytes, start: bytes) -> bytes:
    found = (at := content.rfind(start)) >= 0 and _FIELD.match(content, at)
    return found[1] if found else b""
