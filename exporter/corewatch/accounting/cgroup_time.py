"""CPU time from a workload's own cgroup, which also sees what no process sweep can."""

from collections.abc import Mapping

from corewatch.model.cgroups import CgroupUsage
from corewatch.model.workloads import LiveWorkload

_UNUSED = CgroupUsage(cpu_seconds=0.0)


def alone_in_cgroup(live_workloads: Mapping[str, LiveWorkload]) -> set[str]:
    """Workloads with a cgroup of their own that holds no other workload's processes."""
    owners = {
        path: name
        for name, live in live_workloads.items()
        if live.workload.cgroup and (path := live.workload.cgroup.cpuacct)
    }
    sole = set(owners.values())
    for name, live in live_workloads.items() if owners else ():
        for path in {process.cgroups.cpuacct for process in live.processes}:
            owned = False
            while path:
                if owners.get(path, name) != name:
                    sole.discard(owners[path])
                owned |= owners.get(path) == name
                path = path.rpartition("/")[0]
            if not owned:
                sole.discard(name)  # part of it runs outside its group
    return sole


class CgroupTimes:
    def __init__(self) -> None:
        self._last: dict[str, tuple[str | None, CgroupUsage]] = {}
        self._known: set[str] = set()

    def update(
        self, live_workloads: Mapping[str, LiveWorkload], usages: Mapping[str, CgroupUsage]
    ) -> dict[str, tuple[float, float]]:
        """User and system seconds since the last sweep; for a new workload, since its start."""
        last, self._last = self._last, {}
        rises = {}
        for name, usage in usages.items():
            group = live_workloads[name].workload.cgroup
            if usage.cpu_seconds is None or group is None:
                continue
            self._last[name] = (group.cpuacct, usage)
            path, before = last.get(name, (group.cpuacct, _UNUSED))
            rise = usage.cpu_seconds - (before.cpu_seconds or 0.0)
            # A group that was made anew, or could not be read last time, has no baseline.
            if path == group.cpuacct and rise >= 0 and (name in last or name not in self._known):
                system = min(rise, max(0.0, usage.system_seconds - before.system_seconds))
                if usage.on_time < 1 and name in last:
                    rise, system = rise * usage.on_time, system * usage.on_time
                    counted = (before.cpu_seconds or 0.0) + rise, before.system_seconds + system
                    self._last[name] = (path, CgroupUsage(*counted))
                rises[name] = (rise - system, system)
        self._known = set(live_workloads)
        return rises
