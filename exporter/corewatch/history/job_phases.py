"""A finished job's phases, from the accounts of its nodes in the equal parts of its run."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from corewatch.accounting.phase_splits import phases_of
from corewatch.accounting.serial_phases import (
    idle_for_one_core,
    serial_time,
    to_serial,
    unused,
)
from corewatch.history.runs import Run
from corewatch.history.shares import Parts, Share
from corewatch.model.account import Account
from corewatch.model.bookings import StepTime
from corewatch.model.jobs import summed
from corewatch.model.phases import Phase, SerialTime, Stretch

_MOST_STEPS = 200  # beyond these, each is too short to tell a phase by


class PhasedJob(NamedTuple):
    phases: tuple[Phase, ...]
    serial: SerialTime | None
    moved: float  # the core-seconds that were idle only while one core worked alone


def book_phases(
    run: Run, parts: Parts, shares: Sequence[Share], steps: Sequence[StepTime], gpus: bool
) -> PhasedJob:
    """Changes the shares, where a serial phase came before the exporter could know it for one."""

    def account(at: int) -> Account:
        return summed((share.parts[at] for share in shares), 1 / parts.seconds)

    working, code = _working(run, parts), _code(run, parts)
    during = _steps(steps if len(steps) <= _MOST_STEPS else (), parts)
    stretches = [
        Stretch(
            at * parts.seconds,
            (at + 1) * parts.seconds,
            account(at),
            working[at],
            code[at],
            during[at],
        )
        for at in range(parts.number)
    ]
    cores = [0.0] * parts.number if gpus else idle_for_one_core(stretches)
    for at, (stretch, moved) in enumerate(zip(stretches, cores, strict=True)):
        for share in shares if moved else ():
            own = unused(share.parts[at]) * moved / unused(stretch.account)
            share.parts[at] = to_serial(share.parts[at], own)
        if moved:
            stretches[at] = stretch._replace(account=account(at))
    return PhasedJob(phases_of(stretches), serial_time(stretches), sum(cores) * parts.seconds)


def _working(run: Run, parts: Parts) -> list[float | None]:
    """Cores, on all nodes. On each, a part is taken to have gone as its seen time went."""
    cores: list[float | None] = [None] * parts.number
    for node_run in run.node_runs:
        used, seen = defaultdict[int, float](float), defaultdict[int, float](float)
        totals = defaultdict[float, float](float)
        for series in node_run.series.get("workload_cpu_seconds_total", ()):
            for time, value in series.points:
                totals[time] += value
        for (start, old), (end, new) in pairwise(sorted(totals.items())):
            for at, portion in parts.spread(start, end) if new >= old else ():
                used[at] += (new - old) * portion
                seen[at] += (end - start) * portion
        for at in (at for at in seen if seen[at]):
            cores[at] = (cores[at] or 0.0) + used[at] / seen[at]
    return cores


def _code(run: Run, parts: Parts) -> list[dict[str, float]]:
    """The exporter names it only if its config says so, and only while the job loses time."""
    sums: list[dict[str, float]] = [defaultdict(float) for _ in range(parts.number)]
    scrapes: list[set[tuple[str, float]]] = [set() for _ in range(parts.number)]
    for node_run in run.node_runs:
        for series in node_run.series.get("workload_code_ratio", ()):
            for time, share in series.points:
                sums[at := parts.holding(time)][series.labels.get("place", "")] += share
                scrapes[at].add((node_run.node, time))
    return [
        {place: share / len(times) for place, share in own.items() if place}
        for own, times in zip(sums, scrapes, strict=True)
    ]


def _steps(steps: Sequence[StepTime], parts: Parts) -> list[dict[str, float]]:
    during: list[dict[str, float]] = [{} for _ in range(parts.number)]
    for step in steps:
        for at, share in _overlaps(step, parts):
            during[at][f"{step.number} ({step.name})" if step.name else step.number] = share
    return during


def _overlaps(step: StepTime, parts: Parts) -> Iterator[tuple[int, float]]:
    start, end = max(step.start, parts.start), min(step.end, parts.end)
    for at, portion in parts.spread(start, end) if start < end else ():
        if portion:
            yield at, portion * (end - start) / parts.seconds
