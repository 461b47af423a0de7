"""One node's scrapes over a span of time, and the few ways in which signals summarise them."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from statistics import fmean

from corewatch.model.samples import Sample, Scrape

Labels = tuple[str, ...]
Key = tuple[str, ...]  # the values of some Labels
Values = Mapping[Key, float]

CLOCK = "observed_seconds_total"


class Window:
    """Metrics are named without the prefix. Series are summed over labels that are not asked for.

    `earlier` holds the scrapes of the window before, which tell who has been there all along.
    """

    def __init__(self, scrapes: Sequence[Scrape], earlier: Sequence[Scrape]) -> None:
        self._scrapes = scrapes
        self._earlier = earlier
        self._samples: dict[str, list[tuple[int, Sample]]] = defaultdict(list)
        for index, scrape in enumerate(scrapes):
            for sample in scrape.samples:
                self._samples[sample.name].append((index, sample))

    def rate(self, metric: str, labels: Labels, **match: str) -> Values:
        """The rise of a counter for each second that the exporter observed."""
        return self._rate(metric, labels, match, since=0)

    def last_rate(self, metric: str, labels: Labels) -> Values:
        """The same between the last two scrapes."""
        return self._rate(metric, labels, {}, since=len(self._scrapes) - 2)

    def mean(self, metric: str, labels: Labels, **match: str) -> Values:
        return self._summarise(fmean, metric, labels, match)

    def peak(self, metric: str, labels: Labels, **match: str) -> Values:
        return self._summarise(max, metric, labels, match)

    def least(self, metric: str, labels: Labels, **match: str) -> Values:
        return self._summarise(min, metric, labels, match)

    def count(self, metric: str, labels: Labels, **match: str) -> Values:
        return self._summarise(len, metric, labels, match)

    def last(self, metric: str, labels: Labels, **match: str) -> Values:
        """The newest value in the window, also of a series that has since gone."""
        return self._summarise(lambda values: values[-1], metric, labels, match)

    def now(self, metric: str, labels: Labels, **match: str) -> Values:
        """The series of the last scrape."""
        return self._summarise(sum, metric, labels, match, since=len(self._scrapes) - 1)

    def seen_before(self, metric: str, labels: Labels) -> Values:
        return Window(self._earlier, ()).last(metric, labels)

    def _rate(self, metric: str, labels: Labels, match: Mapping[str, str], since: int) -> Values:
        times = [scrape.time for scrape in self._scrapes[max(since, 0) :]] or [0]
        seconds = self._summarise(_rise, CLOCK, (), {}, since).get(()) or times[-1] - times[0]
        rises = self._summarise(_rise, metric, labels, match, since, points=2)
        return {key: rise / seconds for key, rise in rises.items()} if seconds else {}

    def _summarise(
        self,
        summary: Callable[[list[float]], float],
        metric: str,
        labels: Labels,
        match: Mapping[str, str],
        since: int = 0,
        points: int = 1,
    ) -> Values:
        series: dict[tuple[tuple[str, str], ...], list[float]] = defaultdict(list)
        for index, sample in self._samples.get(f"corewatch_{metric}", ()):
            if index >= since and match.items() <= sample.labels.items():
                series[tuple(sample.labels.items())].append(sample.value)
        totals: dict[Key, float] = defaultdict(float)
        for identity, values in series.items():
            if len(values) >= points:
                own = dict(identity)
                totals[tuple(own.get(label, "") for label in labels)] += summary(values)
        return dict(totals)


def _rise(values: list[float]) -> float:
    """A counter that falls was reset to zero."""
    return sum(new - old if new >= old else new for old, new in pairwise(values))
