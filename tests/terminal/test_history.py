"""Days of a run, without waiting for them."""

import gc
from dataclasses import replace

import pytest

from corewatch.checks.verdict import Finding
from corewatch.model.config import AlertSettings, Config
from corewatch.sources.host import HostPaths
from corewatch.sweep import Sweeper
from corewatch.terminal.focus import CommandFocus
from corewatch.terminal.problems import Problem
from corewatch.terminal.run import slurm
from corewatch.terminal.run.history import MOST_SLICES, Episodes, Slice, Timeline, merged
from corewatch.terminal.run.recorder import Recorder

DAY = 86400
STEP, WINDOW = 15, 300


def problem(name, lost=1.0):
    return Problem(Finding(name, "warning", {"workload": "w"}, "", "", lost, "cores", "", ""))


def phase(start, end, cpus):
    return Slice(start, end, cpus, None, 0.0, None, 1000)


def reachable_objects(root):
    seen, waiting = set(), [root]
    while waiting:
        if not callable(each := waiting.pop()) and id(each) not in seen:
            seen.add(id(each))
            waiting += gc.get_referents(each)
    return len(seen)


def test_the_timeline_stays_small_and_loses_neither_time_nor_peak():
    timeline = Timeline()
    for start in range(0, 2 * DAY, STEP):
        latest = phase(start, start + STEP, 32 if start < DAY / 2 else 2)
        timeline.add(latest._replace(memory_bytes=5000) if start == DAY else latest)
    assert len(timeline.slices) == MOST_SLICES
    assert max(each.seconds for each in timeline.slices) < 2 * DAY / 50
    whole = merged(timeline.slices)
    assert whole.used_cpus == pytest.approx(32 / 4 + 2 * 3 / 4)
    assert (whole.seconds, whole.memory_bytes, whole.spinning_cpus) == (2 * DAY, 5000, None)


def test_the_recorder_does_not_grow_while_children_come_and_go(host):
    host.process(10, b"corewatch")
    host.process(11, b"script", parent=10, session=10)
    focus = CommandFocus("script", pid=11, supervisor=10, watcher=12)
    paths = HostPaths(str(host.proc), str(host.sys))
    sweeper = Sweeper(paths, ("cpu", "workload"), Config(), regroup=focus)
    recorder = Recorder(focus, AlertSettings(), started=0.0)
    sizes = []
    for child in range(100, 100 + 3 * MOST_SLICES):
        host.process(child, parent=11, user=STEP * 100)
        recorder.add(replace(sweeper.sweep(), time=(child - 99.0) * STEP * 4))
        host.remove(child)
        sizes.append(reachable_objects(recorder))
    assert sizes[-1] < 1.05 * sizes[MOST_SLICES + 10]
    assert recorder.summary(0.0, None).usage.used_cpus == pytest.approx(1 / 4, rel=0.01)


def test_a_long_tail_keeps_its_start_and_a_blip_is_dropped():
    episodes = Episodes()
    for now in range(WINDOW, 3 * DAY + 1, STEP):
        found = [problem("Tail", lost=now / DAY)] if now >= DAY or now == 600 else []
        found += [problem("Blip")] if 6000 <= now < 6120 else []
        found += [problem("Early", lost=30)] if now <= 3600 else []
        episodes.add(found, now - WINDOW, now)
    tail, early = episodes.lasting()
    assert (tail.name, tail.span, tail.finding.lost) == ("Tail", (DAY - WINDOW, 3 * DAY), 3)
    assert (early.name, early.span) == ("Early", (0, 3600))


@pytest.mark.parametrize(
    ("slices", "least", "most"),
    [
        ([phase(0, 100, 1)], 1, 1),
        ([phase(0, 50, 1), phase(50, 100, 16)], 14, 16),
        ([phase(0, 1, 4), phase(1, 1000, 1)], 1, 1.01),
    ],
    ids=["serial", "half parallel", "a burst at the start"],
)
def test_cores_are_sized_for_the_phases_that_matter(slices, least, most):
    assert least <= slurm.wanted_cpus(slices) <= most


def test_ranks_stay_ranks():
    assert slurm.request_lines(
        wanted=4, allocated=16, cpus_per_task=None, ranks=4, peak_bytes=0
    ) == [
        "#SBATCH --ntasks-per-node=4",
        "#SBATCH --cpus-per-task=1",
    ]
