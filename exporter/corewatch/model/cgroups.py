"""Control groups, the same under v1, v2 and hybrid hosts."""

from typing import NamedTuple


class Membership(NamedTuple):
    """A place in each hierarchy, as paths from the host's root. None where there is none."""

    cpu: str | None = None
    cpuacct: str | None = None  # the hierarchy that counts CPU time
    cpuset: str | None = None
    memory: str | None = None
    others: tuple[str, ...] = ()  # hierarchies that only name things: systemd, freezer


class CgroupLimits(NamedTuple):
    """What binds a group's threads, from the tightest ancestor. None means no limit."""

    cpus: frozenset[int] | None = None
    quota_cpus: float | None = None
    # The group that owns the quota, and its counters.
    quota_path: str | None = None
    throttled_seconds: float = 0.0
    periods: int = 0
    throttled_periods: int = 0


class CgroupUsage(NamedTuple):
    """What a workload's own group counted, descendants included. None where it has no count."""

    cpu_seconds: float | None = None
    system_seconds: float = 0.0  # part of cpu_seconds
    memory_bytes: int | None = None  # without reclaimable cache
    memory_limit_bytes: int | None = None  # of the tightest ancestor
