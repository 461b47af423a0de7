"""Which processes and workloads get series: a bounded set that does not flap."""

import heapq
import math
from collections.abc import Collection, Hashable, Mapping
from typing import Generic, TypeVar

from corewatch.model.processes import Usage

Key = TypeVar("Key", bound=Hashable)

_MEMORY_SECONDS = 120.0
_LEAST_FADE = 1e-6
# To take a place, a newcomer must beat its holder by this factor and this margin.
_HOLDER_FACTOR = 1.5
_HOLDER_MARGIN = 0.02


def most_deserving(scores: Mapping[Key, float], holders: Collection[Key], limit: int) -> set[Key]:
    if len(scores) <= limit:
        return set(scores)
    ranks = {k: scores[k] * _HOLDER_FACTOR + _HOLDER_MARGIN for k in holders if k in scores}
    least = min(ranks.values()) if ranks and len(ranks) >= limit else -math.inf
    challengers = {key: score for key, score in scores.items() if score > least}
    ranks = challengers | ranks
    return set(heapq.nlargest(limit, ranks, key=ranks.__getitem__))


class RecentDemand(Generic[Key]):
    """Cores wanted: rises at once, and fades over minutes."""

    def __init__(self) -> None:
        self._scores: dict[Key, float] = {}  # each to be multiplied by the next
        self._fade = 1.0
        self._notable: set[Key] = set()

    def of(self, key: Key) -> float:
        return self._scores.get(key, 0.0) * self._fade

    def notable(self) -> set[Key]:
        """No other can take a holder's place."""
        return {key for key in self._notable if self.of(key) > _HOLDER_MARGIN}

    def update(
        self, live: Collection[Key], deltas: Mapping[Key, Usage], interval: float | None
    ) -> None:
        self._fade *= math.exp(-(interval or 0.0) / _MEMORY_SECONDS)
        if self._fade < _LEAST_FADE or not all(map(live.__contains__, self._scores)):
            self._scores = {key: self.of(key) for key in self._scores if key in live}
            self._fade = 1.0
        self._notable = self.notable()
        for key, usage in deltas.items():
            seconds = usage.user_seconds + usage.system_seconds + usage.queue_seconds
            # A whole lifetime says little of the present, and only breaks ties.
            cores = seconds / interval if interval else min(seconds * 1e-6, _HOLDER_MARGIN)
            if cores > self.of(key):
                self._scores[key] = cores / self._fade
            if cores > _HOLDER_MARGIN:
                self._notable.add(key)
