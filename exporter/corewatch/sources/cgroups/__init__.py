"""Control groups on v1, v2 and hybrid hosts."""

from corewatch.sources.cgroups.reader import CgroupReader

__all__ = ["CgroupReader"]
