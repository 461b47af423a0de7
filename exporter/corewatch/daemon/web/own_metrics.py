"""The exporter's own process and requests, under the names that Go exporters use."""

import contextlib
import time
from collections.abc import Iterator

import psutil
from prometheus_client import CollectorRegistry, Counter, Gauge, disable_created_metrics
from prometheus_client.metrics_core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from corewatch.host.procfs.cold_facts import own_process


class OwnMetrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.registry = CollectorRegistry()
        self.registry.register(_ProcessCollector())
        self.scrapes = Counter(
            "promhttp_metric_handler_requests_total",
            "Scrapes that were let in and have been answered, by HTTP status.",
            ["code"],
            registry=self.registry,
        )
        self.in_flight = Gauge(
            "promhttp_metric_handler_requests_in_flight",
            "Scrapes under way, this one included.",
            registry=self.registry,
        )
        for code in (200, 500, 503):
            self.scrapes.labels(code)


class _ProcessCollector(Collector):
    """The library's own lists every descriptor: 14 ms a scrape where 12,000 are kept open."""

    def __init__(self) -> None:
        self._process = own_process()

    def collect(self) -> Iterator[Metric]:
        if not (process := self._process):
            return
        with contextlib.suppress(OSError, psutil.Error):  # such as when out of descriptors
            seconds, resident = time.process_time(), process.memory_info().rss
            yield CounterMetricFamily("process_cpu_seconds", "The exporter's CPU time.", seconds)
            yield GaugeMetricFamily("process_resident_memory_bytes", "Its memory.", resident)
            start = process.create_time()
            yield GaugeMetricFamily("process_start_time_seconds", "Its start, in Unix time.", start)
