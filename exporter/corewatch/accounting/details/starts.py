"""A process for every tiny item, so that starting them is most of the work."""

import re
from collections import deque
from collections.abc import Iterator
from statistics import fmean

from corewatch.accounting.details.activity import Activity
from corewatch.model.account import Detail, Observation
from corewatch.model.peers import IDLE, ramp
from corewatch.model.processes import ProcessReading
from corewatch.runtimes import RUNTIMES

_START_COSTS = [runtime.start_cost for runtime in RUNTIMES.values() if runtime.start_cost]
# Below the first figure of a pair none of the time is a loss, and from the second on all of it is.
_STARTS = (150.0, 300.0)  # for each CPU second: a process that lives for 3 ms does little else
_WAKES_FOR_A_START = 2  # most parents wait for the child's program to load, and then for its end
# A large program takes longer to copy, and the kernel copies each page that either side writes to.
_FORKS, _COPYING_SHARE = (30.0, 60.0), (0.3, 0.45)  # the second is of the time, in the kernel
_STARTING_SHARE = (0.35, 0.5)  # of an interpreter's life
_COST_OF_A_START = 0.8  # of such a process's life
_LEAST_SHARE = 0.45  # of the CPU time. Below it, the parent does the work and the children help
_LEAST_CAUGHT, _MOST_CAUGHT = 6, 32
# CPU seconds so far, up to which a child that is caught at work may be one of those tiny ones.
_TINY = 0.02
_TINY_SHARE = (0.5, 0.75)  # of those caught. A child is caught as often as it takes time
_ROUNDED_OFF = 0.01  # seconds: half a clock tick each, of its user and its system time


class Starts:
    """Most such children come and go unseen. Whoever started one has slept until its end."""

    def __init__(self) -> None:
        # Of the children that a sweep caught at work: CPU seconds so far, and a start's cost.
        self._caught: deque[tuple[float, float]] = deque(maxlen=_MOST_CAUGHT)
        # Of all that were at work, also in other sweeps: whether each was tiny, and a fork.
        self._children: deque[tuple[bool, bool]] = deque(maxlen=_MOST_CAUGHT)

    def details(self, now: Activity, seen: Observation) -> Iterator[Detail]:
        processes = now.live.processes if seen.running >= IDLE else []
        used = sum(now.delta(process).cpu_seconds for process in processes)
        brief = seen.running - used / now.interval
        parents = [process for process in processes if process.reaped_system_seconds]
        if parents and brief >= IDLE:
            self._note_children(now)
        if brief < max(IDLE, _LEAST_SHARE * seen.running) or not parents:
            self._caught.clear()
            return
        wakes = sum(now.effort(process).wakes for process in parents)
        busiest = max(parents, key=lambda process: now.effort(process).wakes)
        forks = 2 * sum(fork for _, fork in self._children) > len(self._children)
        often = ramp(wakes / _WAKES_FOR_A_START / brief, *_STARTS)
        if forks:
            copying = ramp(seen.system / seen.running, *_COPYING_SHARE)
            often = max(often, copying * ramp(wakes / brief, *_FORKS))
        if share := max(often * self._tiny_share(busiest), self._of_interpreters(now)):
            cores = share * _COST_OF_A_START * brief
            yield Detail("overhead", "forks" if forks else "starts", busiest.command, cores)

    def _note_children(self, now: Activity) -> None:
        by_pid = {process.pid: process for process in now.live.processes}
        parents = {process.parent for process in by_pid.values()}
        for process in by_pid.values():
            parent, young = by_pid.get(process.parent), _is_young(process, now)
            if parent and process.pid not in parents and young:
                tiny = process.usage.cpu_seconds <= _TINY
                self._children.append((tiny, _is_fork(process, parent)))

    def _tiny_share(self, parent: ProcessReading) -> float:
        """A parent also wakes for its children's output, and for its own threads and timers."""
        if len(self._children) < _LEAST_CAUGHT:
            return parent.threads == 1 and all(tiny for tiny, _ in self._children)
        return ramp(fmean(tiny for tiny, _ in self._children), *_TINY_SHARE)

    def _of_interpreters(self, now: Activity) -> float:
        """On average, a process is caught half way through its life."""
        by_pid = {process.pid: process for process in now.live.processes}
        parents = {process.parent for process in by_pid.values()}
        for process in by_pid.values():
            if _is_young(process, now) and process.pid not in parents:
                cost = _start_cost(process, by_pid.get(process.parent))
                self._caught.append((process.usage.cpu_seconds, cost))
        if len(self._caught) < _LEAST_CAUGHT:
            return 0.0
        so_far, cost = map(fmean, zip(*self._caught, strict=True))
        return ramp(cost / (2 * (so_far + _ROUNDED_OFF)), *_STARTING_SHARE)


def _is_young(process: ProcessReading, now: Activity) -> bool:
    return now.uptime - process.start_seconds < now.interval


def _is_fork(process: ProcessReading, parent: ProcessReading) -> bool:
    return parent.command == process.command and process.arguments in ((), parent.arguments)


def _start_cost(process: ProcessReading, parent: ProcessReading | None) -> float:
    """A fork is ready at once."""
    if parent and _is_fork(process, parent):
        return 0.0
    return next((cost for name, cost in _START_COSTS if re.fullmatch(name, process.command)), 0.0)
