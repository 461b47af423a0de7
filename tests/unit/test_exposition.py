import math
from dataclasses import replace
from types import SimpleNamespace

import pytest
from prometheus_client import exposition, parser
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.openmetrics import exposition as openmetrics_exposition
from prometheus_client.openmetrics import parser as openmetrics_parser

from corewatch.daemon.metrics.catalogue import TABLES, families
from corewatch.daemon.metrics.exposition import render


def library_families(snapshot):
    for metric, label_names, *columns in families(snapshot):
        kind = CounterMetricFamily if metric.kind == "counter" else GaugeMetricFamily
        family = kind(metric.name, metric.help, labels=label_names)
        for labels, value in zip(*columns, strict=True):
            family.add_metric(labels, value)
        yield family


@pytest.mark.parametrize(
    ("openmetrics", "writer", "reader"),
    [(False, exposition, parser), (True, openmetrics_exposition, openmetrics_parser)],
)
def test_the_text_says_what_prometheus_clients_would(host, openmetrics, writer, reader):
    for pid, name in enumerate(['a"b', "back\\slash", "new\nline", "%s{x}", "größe"], start=10):
        host.process(pid, name.encode(), user=10**pid)
    host.sweep()
    render(host.sweep(), openmetrics)  # what is kept of this must not show in the next
    host.process(10, b"a", user=10**10 + 7)
    host.process(20, b"newer")
    snapshot = replace(host.sweep(), newcomer_cpus=math.inf)
    theirs = writer.generate_latest(SimpleNamespace(collect=lambda: library_families(snapshot)))
    ours = render(snapshot, openmetrics)
    read = [list(reader.text_string_to_metric_families(text.decode())) for text in (ours, theirs)]
    assert len(read[0]) > 20
    assert read[0] == read[1]


def test_help_texts_need_no_escaping_and_labels_clash_with_no_targets():
    taken = {"job", "instance", "namespace", "pod", "container", "service", "endpoint"}
    for table in TABLES:
        for metric in table.metrics:
            assert not set(metric.help) & set('"\\\n'), metric.name
            assert not taken & set(table.label_names(metric)), metric.name
