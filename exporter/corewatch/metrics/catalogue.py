"""Every metric, and a snapshot in the forms that its readers need."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from corewatch.metrics import cores, exporter, gpus, peers, processes, workloads
from corewatch.metrics.declare import LabelValues, Metric, Table
from corewatch.model.samples import Sample, Scrape
from corewatch.model.snapshot import Snapshot

TABLES: tuple[Table[Any], ...] = (
    *cores.TABLES,
    *processes.TABLES,
    *workloads.TABLES,
    *peers.TABLES,
    *gpus.TABLES,
    *exporter.TABLES,
)


class Family(NamedTuple):
    metric: Metric[Any]
    label_names: tuple[str, ...]
    series: list[tuple[LabelValues, float]]


def families(snapshot: Snapshot) -> Iterator[Family]:
    """The metrics that have at least one series."""
    for table in TABLES:
        rows = list(table.rows(snapshot))
        for metric in table.metrics:
            if series := list(metric.series(rows)):
                yield Family(metric, table.label_names(metric), series)


def to_scrape(snapshot: Snapshot) -> Scrape:
    return Scrape(
        snapshot.time,
        [
            Sample(family.metric.name, dict(zip(family.label_names, labels, strict=True)), value)
            for family in families(snapshot)
            for labels, value in family.series
        ],
    )
