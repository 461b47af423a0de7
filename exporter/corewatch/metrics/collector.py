"""A snapshot as prometheus-client sees it."""

from collections.abc import Iterator

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from corewatch.metrics.catalogue import families
from corewatch.model.snapshot import Snapshot

_FAMILY_TYPES = {"counter": CounterMetricFamily, "gauge": GaugeMetricFamily}


class SnapshotCollector(Collector):
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def collect(self) -> Iterator[Metric]:
        for metric, label_names, series in families(self._snapshot):
            family = _FAMILY_TYPES[metric.kind](metric.name, metric.help, labels=label_names)
            for labels, value in series:
                family.add_metric(labels, value)
            yield family
