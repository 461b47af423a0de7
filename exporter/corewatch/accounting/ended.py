"""Keeps a batch job's last totals after its end, so that one lost scrape does not lose them."""

from collections.abc import Callable
from dataclasses import dataclass

from msgspec.structs import replace

from corewatch.model.account import Account, AccountFigures
from corewatch.model.cgroups import MemoryMark
from corewatch.model.snapshot import Snapshot

_SWEEPS, _SECONDS = 4, 30.0  # it takes both, since a second scraper adds sweeps


@dataclass(slots=True)
class _Kept:
    figures: AccountFigures
    until: float
    sweeps: int = _SWEEPS

    def is_served(self, now: float) -> bool:
        return self.sweeps > 0 or now < self.until


class EndedJobs:
    def __init__(self) -> None:
        self._last = Snapshot(0.0, None)
        self._kept: dict[str, _Kept] = {}

    def update(
        self, snapshot: Snapshot, marks: Callable[[str], MemoryMark | None]
    ) -> tuple[AccountFigures, ...]:
        alive, now = snapshot.live_workloads, snapshot.time
        for name, kept in [*self._kept.items()]:
            kept.sweeps -= 1
            mark = marks(name)
            if name in alive or not (mark or kept.is_served(now)):
                del self._kept[name]
            elif mark and mark.final:
                figures = _with_peaks(kept.figures, mark)
                # A later step came and went between two sweeps, and what was served is outdated.
                if figures != kept.figures:
                    figures = (
                        figures if kept.is_served(now) else replace(figures, seconds=Account())
                    )
                    self._kept[name] = _Kept(figures, now + _SECONDS)
        for last in self._last.accounts:
            if last.elapsed_seconds is not None and last.workload not in alive:
                figures = self._at_its_end(last, marks(last.workload), now)
                self._kept[last.workload] = _Kept(figures, now + _SECONDS)
        self._last = Snapshot(now, None, workloads=snapshot.workloads, accounts=snapshot.accounts)
        return tuple(kept.figures for kept in self._kept.values() if kept.is_served(now))

    def _at_its_end(
        self, last: AccountFigures, mark: MemoryMark | None, now: float
    ) -> AccountFigures:
        own = (each for each in self._last.workloads if each.workload.name == last.workload)
        peak = next((each.memory_peak_bytes for each in own), None)
        since = self._last.time
        # Where the end itself was not seen, the middle of the interval is the best guess.
        end = mark.ended_at if mark and mark.final and mark.ended_at else (since + now) / 2
        figures = AccountFigures(
            last.workload,
            last.seconds,
            elapsed_seconds=(last.elapsed_seconds or 0.0) + max(end - since, 0.0),
            ended=True,
            suspended_seconds=last.suspended_seconds,
            unsampled_seconds=last.unsampled_seconds,
            memory_peak_bytes=peak,
        )
        return _with_peaks(figures, mark) if mark else figures


def _with_peaks(figures: AccountFigures, mark: MemoryMark) -> AccountFigures:
    peak = max(figures.memory_peak_bytes or 0, mark.less_cache_bytes)
    final = max(mark.peak_bytes, peak) if mark.final and mark.peak_bytes else None
    return replace(figures, memory_peak_bytes=peak or None, memory_final_peak_bytes=final)
