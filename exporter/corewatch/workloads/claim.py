"""What every manager says of a process that is its own."""

import re
from typing import NamedTuple

from corewatch.model.cgroups import Membership

# A manager, and what tells its workloads apart: usually the rest of the name.
Key = tuple[str, str]


class Claim(NamedTuple):
    key: Key
    cgroup: Membership | None = None  # the workload's own group


def search_paths(pattern: re.Pattern[str], membership: Membership) -> re.Match[str] | None:
    return next(filter(None, map(pattern.search, membership.paths())), None)


def own_group(found: re.Match[str], membership: Membership) -> Membership | None:
    """The group whose path ends with the match, in the hierarchies where the process is in it."""
    group = found.string[: found.end()]
    cpu, cpuacct, cpuset, memory = (
        group if f"{path}/".startswith(f"{group}/") else None for path in membership[:4]
    )
    return Membership(cpu, cpuacct, cpuset, memory) if cpu or cpuacct or cpuset or memory else None
