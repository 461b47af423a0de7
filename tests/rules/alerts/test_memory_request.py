"""The memory alert carries its two figures in its value and in a label that only its text sees."""

import pytest

from corewatch.model.config import AlertSettings
from corewatch.rules.rule_file import render_rules
from testbed.promtool import PROMTOOLS, Target, replay
from testbed.scenes import Job, Node, record

GIB, MINUTES = 2**30, 22


def moment(minute):
    """A job with no other fault, whose peak keeps rising and whose request is cut once."""
    gauges = {"allocated_cpus": 1, "nodes": 1, "memory_peak_bytes": (1 + minute // 2 / 10) * GIB}
    gauges["memory_limit_bytes"] = 64 * GIB if minute < 18 else 8000 * 2**20
    return Node(Job("slurm/1", run=1, usable=1, gauges=gauges))


@pytest.mark.parametrize("tool", PROMTOOLS)
def test_it_neither_restarts_nor_splits_when_the_peak_or_the_request_changes(tool):
    rules = render_rules("5m", "10m", AlertSettings(), lean=True)
    scrapes = record([*map(moment, range(MINUTES + 1))], 60)
    target = Target({"job": "corewatch", "instance": "n0"}, scrapes)
    (alert,) = replay(rules, [target], 60, describe_at=MINUTES * 60, tool=tool).alerts
    assert alert.name == "MemoryOverRequested"
    assert alert.times == [*range(15 * 60, MINUTES * 60 + 1, 60)]
    assert "key" not in alert.labels
    assert "at most 2.1 of the 7.81 GiB" in alert.annotations["description"]
