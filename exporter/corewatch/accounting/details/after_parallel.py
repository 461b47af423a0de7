"""One thread that works alone, in a job that has been seen to work on several cores."""

import re
from collections.abc import Iterator, Mapping

from corewatch.accounting.details.activity import Activity
from corewatch.accounting.serial_phases import AT_WORK, SERIAL, needs_its_cores
from corewatch.accounting.steady_jobs import LONGEST_TURN_SECONDS
from corewatch.model.account import Detail, Observation
from corewatch.model.phases import ALONE, PARALLEL
from corewatch.model.spin import ProcessSpin
from corewatch.model.workloads import LiveWorkload
from corewatch.runtimes import RUNTIMES

_BUILD_TOOL = re.compile(
    r"cc1(plus)?|f951|lto1.*|[cf]lang(\+\+|-[0-9]+)?|ld(\.\w+)?|rustc|rust-lld|javac|compile|link"
    r"|ocamlopt(\.opt)?|cicc|ptxas"
)


class AfterParallel:
    def __init__(self) -> None:
        self._seconds = 0.0
        self._parallel_seconds = self._parallel_work = self._squared = 0.0
        self._last: tuple[float, float, float] | None = None

    def _add(self, seconds: float, working: float, running: float) -> None:
        self._seconds += seconds
        if working >= PARALLEL:
            self._parallel_seconds += seconds
            self._parallel_work += working * seconds
            self._squared += working * running * seconds

    def details(self, now: Activity, seen: Observation) -> Iterator[Detail]:
        """A service rests between requests, and a GPU may be fed by one thread."""
        if now.serves or now.holds_gpus:
            return
        working = own_work(
            seen.running - seen.spinning, now.live, now.spins, seen.runtime, now.interval
        )
        # A steady job is not looked at in every sweep, and went on as it last was.
        if self._last and (gap := now.uptime - now.interval - self._last[0]) > now.interval / 2:
            self._add(min(gap, LONGEST_TURN_SECONDS), *self._last[1:])
        self._add(now.interval, working, seen.running)
        self._last = now.uptime, working, seen.running
        peers = seen.peers
        explained = peers.uneven or peers.asleep or peers.ranks_wait or seen.waiting > AT_WORK
        if explained or working < AT_WORK or working + seen.contention.queued >= ALONE:
            return
        if needs_its_cores(self._parallel_seconds, self._parallel_work, self._seconds):
            width = round(self._squared / self._parallel_work)  # by work, so edges count little
            busiest = max(now.live.busy, key=lambda pair: pair[1].run_seconds, default=None)
            name = busiest[0].command if busiest else ""
            yield Detail(SERIAL, "phase", name, max(width - max(seen.running, 1.0), 0.0))


def waiting_team(seen: Observation) -> Iterator[Detail]:
    if cores := sum(claim.cores for claim in seen.holdups if claim.cause == SERIAL):
        yield Detail(SERIAL, "team", "", cores)


def own_work(
    cores: float, live: LiveWorkload, spins: Mapping[int, ProcessSpin], name: str, interval: float
) -> float:
    """Less a build, and the compilers and collectors of its runtime: those make no phase."""
    if any(map(_BUILD_TOOL.fullmatch, {process.command for process, _ in live.busy})):
        return 0.0
    runtime = RUNTIMES.get(name)
    if cores < ALONE or not runtime or not (runtime.helper_threads or runtime.collector_functions):
        return cores
    seconds, named = 0.0, runtime.helper_threads and re.compile(runtime.helper_threads)
    for process, thread in live.busy:
        if named and named.match(thread.name):
            seconds += thread.run_seconds
        elif len(process.busy) > 1 and (spin := spins.get(process.pid)):
            seconds += thread.run_seconds * spin.collecting_ratios.get(thread.tid, 0.0)
    return max(cores - seconds / interval, 1.0)
