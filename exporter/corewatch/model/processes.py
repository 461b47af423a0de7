"""Processes and their threads. Named tuples, because a sweep makes thousands of them."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from msgspec import Struct

from corewatch.model.cgroups import Membership


class BusyThread(NamedTuple):
    """A thread that ran or queued for a noticeable share of the last interval."""

    tid: int
    name: str
    last_cpu: int
    affinity: frozenset[int]  # empty where unreadable
    background: bool  # nice 10 or more
    # What follows is for the last interval alone.
    run_seconds: float
    queue_seconds: float
    system_seconds: float  # part of run_seconds, to the nearest clock tick
    voluntary_switches: int
    involuntary_switches: int
    runnable: bool = True  # when it was read
    on_disk: float | None = None  # share of its recent sleeps; None until it is seen asleep


class ThreadTotals(NamedTuple):
    run: float  # over its life, as is the next
    queue: float
    ran: float  # in the last interval, as is the next
    switched: int


class Details(NamedTuple):
    """Facts whose files can block, read once for each process image. Its owner's text."""

    arguments: tuple[str, ...] = ()  # of a long line, the last holds many, joined by spaces
    environment: Mapping[str, str] | None = None  # a short list of variables; None if unreadable


class Usage(NamedTuple):
    """Totals since a process or workload was first counted. None of them ever falls."""

    user_seconds: float = 0.0
    system_seconds: float = 0.0
    queue_seconds: float = 0.0  # background threads left out
    voluntary_switches: int = 0
    involuntary_switches: int = 0
    page_faults: int = 0
    major_faults: int = 0  # those of them that waited for storage

    @property
    def cpu_seconds(self) -> float:
        return self.user_seconds + self.system_seconds


class ProcessReading(NamedTuple):
    """One live process. While nothing about it changes, each sweep returns the same object."""

    pid: int
    start_ticks: int  # with the pid, its identity
    image: int  # rises at each exec
    parent: int
    session: int
    has_terminal: bool
    kernel_thread: bool
    command: str
    uid: int | None
    user: str  # the uid as text where it has no name
    threads: int
    resident_bytes: int
    usage: Usage
    scheduled: bool  # whether schedstat was readable: queue, switches and busy threads need it
    reaped_user_seconds: float  # of dead children; arrives in a lump
    reaped_system_seconds: float
    cgroups: Membership
    details: Details | None  # None until read
    busy: tuple[BusyThread, ...] = ()  # background threads too
    # By id. Filled only while its threads, taken together, are busy.
    thread_totals: Mapping[int, ThreadTotals] = MappingProxyType({})
    peak_resident_bytes: int = 0
    process_group: int = 0
    on_disk: bool = False  # its main thread, when it was read
    start_seconds: float = 0.0  # after boot
    stopped: bool = False  # by a signal, and not by a debugger
    exiting: bool = False  # or has exited, as a zombie has

    @property
    def arguments(self) -> tuple[str, ...]:
        return self.details.arguments if self.details else ()

    @property
    def environment(self) -> Mapping[str, str]:
        """Empty where it is unread or unreadable."""
        return (self.details and self.details.environment) or {}

    def runs(self, programs: str) -> bool:
        """A script that was started by its own name has the interpreter as its first argument."""
        names = (self.command, *(path.rpartition("/")[2] for path in self.arguments[:1]))
        return any(re.fullmatch(programs, name) for name in names)


def queues_otherwise(
    cores: float, usual: float, threads: int, interval: float, least: float
) -> bool:
    """The kernel counts a wait once it is over, so a second or so of it may be in the next read.

    What is more than its busy `threads` can have waited belongs to an earlier interval.
    """
    if -least <= cores - usual <= least:
        return False
    cores, usual = min(cores, threads), min(usual, threads)
    return abs(cores - usual) > least + max(cores, usual) * min(max(0.25, 1 / interval), 0.8)


class ProcessFigures(Struct, frozen=True, gc=False):
    """A process that has series of its own."""

    pid: int
    command: str
    workload: str
    threads: int
    busy_threads: int | None
    user_seconds: float
    system_seconds: float
    system_ratio: float | None
    queue_seconds: float | None
    voluntary_switches: int | None
    involuntary_switches: int | None
    spin_seconds: float | None
