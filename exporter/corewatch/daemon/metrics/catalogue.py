"""Every metric, and a snapshot in the forms that its readers need."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from msgspec import structs

from corewatch.daemon.metrics import (
    account_metrics,
    code_metrics,
    core_metrics,
    counter_metrics,
    exporter_metrics,
    gpu_metrics,
    numa_metrics,
    peer_metrics,
    process_metrics,
    request_metrics,
    setup_metrics,
    workload_metrics,
)
from corewatch.daemon.metrics.declare import LabelValues, Metric, Table
from corewatch.daemon.metrics.lean_series import in_lean
from corewatch.findings.registry import ENTRIES
from corewatch.model.account import RESERVED, Account
from corewatch.model.samples import Sample, Scrape
from corewatch.model.snapshot import Snapshot

TABLES: tuple[Table[Any], ...] = (
    *account_metrics.TABLES,
    *core_metrics.TABLES,
    *process_metrics.TABLES,
    *workload_metrics.TABLES,
    *request_metrics.TABLES,
    *setup_metrics.TABLES,
    *numa_metrics.TABLES,
    *code_metrics.TABLES,
    *counter_metrics.TABLES,
    *peer_metrics.TABLES,
    *gpu_metrics.TABLES,
    *exporter_metrics.TABLES,
)


class Family(NamedTuple):
    metric: Metric[Any]
    label_names: tuple[str, ...]
    labels: Sequence[LabelValues]
    values: list[float]

    @property
    def series(self) -> Iterator[tuple[LabelValues, float]]:
        return zip(self.labels, self.values, strict=True)


def families(snapshot: Snapshot) -> Iterator[Family]:
    """The metrics that have at least one series."""
    for table in TABLES:
        yield from families_of(table, snapshot)


def families_of(table: Table[Any], snapshot: Snapshot) -> Iterator[Family]:
    for metric, rows in _served(table, snapshot):
        labels, values = metric.columns(*rows)
        if values:
            yield Family(metric, table.label_names(metric), labels, values)


def _served(table: Table[Any], snapshot: Snapshot) -> list[tuple[Metric[Any], tuple[Any, ...]]]:
    """The metrics that have rows, each with a column of labels and one of rows."""
    if (names := snapshot.with_evidence) is None:
        every = tuple(zip(*table.rows(snapshot), strict=True))
        return [(metric, every) for metric in table.metrics] if every else []
    kinds = [(metric, kind) for metric in table.metrics if (kind := in_lean(metric.suffix)) != "no"]
    rows = list(table.rows(snapshot)) if kinds else []
    # `workload` is the first label of all evidence.
    evidence = (row for row in rows if row[0] and row[0][0] in names)
    every, few = tuple(zip(*rows, strict=True)), tuple(zip(*evidence, strict=True))
    return [(metric, own) for metric, kind in kinds if (own := every if kind == "yes" else few)]


def to_scrape(snapshot: Snapshot) -> Scrape:
    """Every cause is there from the start, or a rate would miss its first seconds."""
    nothing = dict.fromkeys((*ENTRIES, RESERVED), 0.0)
    accounts = (
        structs.replace(each, seconds=Account(nothing | each.seconds)) for each in snapshot.accounts
    )
    snapshot = replace(snapshot, accounts=tuple(accounts))
    return Scrape(
        snapshot.time,
        [
            Sample(family.metric.name, dict(zip(family.label_names, labels, strict=True)), value)
            for family in families(snapshot)
            for labels, value in family.series
        ],
    )
