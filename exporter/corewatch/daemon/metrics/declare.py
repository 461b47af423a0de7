"""How a metric is declared: once, with its help text and where its value comes from."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, repeat
from operator import is_not
from typing import Any, Generic, Literal, TypeVar

from corewatch.model.snapshot import Snapshot

Row = TypeVar("Row")
LabelValues = tuple[str, ...]


@dataclass(frozen=True)
class Metric(Generic[Row]):
    """`value` gives None for what cannot be measured. With `by`, it maps that label's values."""

    suffix: str
    help: str
    value: Callable[[Row], float | Mapping[str, float | None] | None]
    by: str | None = None

    @cached_property
    def name(self) -> str:
        return f"corewatch_{self.suffix}"

    @cached_property
    def kind(self) -> Literal["counter", "gauge"]:
        return "counter" if self.suffix.endswith("_total") else "gauge"

    def columns(
        self, labels: Sequence[LabelValues], rows: Sequence[Row]
    ) -> tuple[Sequence[LabelValues], list[float]]:
        """The labels and the value of each of its series."""
        values: list[Any] = [*map(self.value, rows)]
        if self.by:
            pairs = zip(labels, values, strict=True)
            labels = [own + (extra,) for own, parts in pairs if parts for extra in parts]  # noqa: RUF005 (faster)
            values = [part for parts in values if parts for part in parts.values()]
        present = [*map(is_not, values, repeat(None))]
        if all(present):
            return labels, values
        return [*compress(labels, present)], [*compress(values, present)]


@dataclass(frozen=True)
class Table(Generic[Row]):
    """Metrics that share their labels: one set of series for each row of a snapshot."""

    section: str  # the heading in the metrics reference
    labels: tuple[str, ...]
    rows: Callable[[Snapshot], Iterable[tuple[LabelValues, Row]]]
    metrics: tuple[Metric[Row], ...]
    lasting: bool = False  # it shows only the workloads' `Workload` records

    def label_names(self, metric: Metric[Row]) -> tuple[str, ...]:
        return (*self.labels, metric.by) if metric.by else self.labels
