"""The report of `run` on slow code that comes to an end, or does not."""

import functools
from dataclasses import replace
from types import SimpleNamespace

import pytest
from msgspec import structs

from corewatch.accounting.warm_up import ended_early
from corewatch.model.account import Account, Detail
from corewatch.model.config import AlertSettings
from corewatch.model.phases import Stretch
from corewatch.model.spin import ProcessSpin, SpinReading
from corewatch.views.run.recorder import Recorder
from corewatch.views.terminal.young_compiling import unless_warming_up
from testbed.simulation.watch import scraped, watch
from tests.simulated.scenes import batch, node


@functools.cache
def healthy():
    return watch(node(2, batch("c", 2, threads=2)), interval=15).snapshots


def summary(kind, until):
    """Of a run of 450 s, whose live account has booked most of its first seconds as slow."""
    snapshots = healthy()
    name = next(a.workload for a in snapshots[-1].accounts if a.workload.startswith("slurm/"))
    recorder = Recorder(
        SimpleNamespace(name=name, job=None), AlertSettings(), snapshots[0].time - 1
    )
    for snapshot in snapshots:
        seconds = snapshot.time - snapshots[0].time
        slow = 1.6 * min(seconds, until)
        details = (Detail("slow_code", kind, "", 1.6),) * (seconds <= until)
        accounts = [
            structs.replace(
                a, seconds=a.seconds.plus({"slow_code": slow, "useful": -slow}), details=details
            )
            for a in snapshot.accounts
            if a.workload == name
        ]
        recorder.add(replace(snapshot, accounts=accounts))
    return recorder.summary(snapshots[-1].time + 0.1, None)


def test_compiling_that_ended_was_a_warm_up():
    report = summary("julia_jit", 240)
    assert not report.findings
    assert "slow_code" not in report.usage.account
    assert not any("slow_code" in phase.account for phase in report.phases)


@pytest.mark.parametrize(("kind", "until"), [("julia_jit", 450), ("julia_jit", 420), ("yaml", 240)])
def test_compiling_that_fills_the_run_and_any_other_slow_code_warn(kind, until):
    assert [each.name for each in summary(kind, until).findings] == ["SlowCode"]


@functools.cache
def brief():
    return scraped(node(2, batch("c", 2, threads=2)), 8, intervals=(0.5,))


@pytest.mark.parametrize(
    ("mark", "since", "until", "noted"),
    [
        ("numba_jit", 0.2, 1.0, True),
        ("numba_jit", 0.0, 0.7, False),  # it went on to work
        ("numba_jit", 0.9, 1.0, False),
        ("c_build:job", 0.0, 1.0, False),
    ],
)
def test_a_run_that_ends_during_its_warm_up_gets_a_note(mark, since, until, noted):
    snapshots = brief()
    name = next(a.workload for a in snapshots[-1].accounts if a.workload.startswith("slurm/"))
    focus = SimpleNamespace(name=name, job=None)
    recorder = Recorder(focus, AlertSettings(), snapshots[0].time - 0.5)
    for at, snapshot in enumerate(snapshots):
        spin = ProcessSpin(native_looks=[{mark: 0.8} if since <= at / 16 <= until else {}])
        spins = {process.pid: spin for process in snapshot.live_workloads[name].processes}
        recorder.add(replace(snapshot, spin=SpinReading(spins)))
    found = recorder.summary(snapshots[-1].time + 0.1, None).findings
    assert [(f.name, f.severity, f.unit) for f in found] == [("SlowCode", "info", None)] * noted
    assert all("Numba" in each.happened and "warm-up" in each.evidence for each in found)


@pytest.mark.parametrize(
    ("pattern", "seconds", "ended"),
    [
        ("..xxxx...", 1, True),
        ("xx...x...xx....", 1, False),  # no longer than its other pauses
        ("xxxx    ", 1, False),  # it did no work afterwards
        ("xxxx......", 600, False),
    ],
)
def test_what_counts_as_an_end(pattern, seconds, ended):
    accounts = {"x": {"slow_code": 0.8, "useful": 0.2}, ".": {"useful": 1}, " ": {"idle": 1}}
    stretches = [
        Stretch(at * seconds, (at + 1) * seconds, Account(accounts[each]))
        for at, each in enumerate(pattern)
    ]
    assert ended_early(stretches) is ended


@pytest.mark.parametrize(
    ("kind", "age", "severity"),
    [("julia_jit", 10, "info"), ("julia_jit", 60, "warning"), ("yaml", 10, "warning")],
)
def test_a_short_watch_does_not_warn_of_a_young_program_that_compiles(kind, age, severity):
    (finding,) = summary(kind, 450).findings
    process = SimpleNamespace(usage=SimpleNamespace(cpu_seconds=2 * age))
    live = SimpleNamespace(processes=[process], busy=[1, 2])
    account = SimpleNamespace(workload=finding.workload, details=[Detail("slow_code", kind, "", 1)])
    snapshot = SimpleNamespace(live_workloads={finding.workload: live}, accounts=[account])
    assert unless_warming_up(finding, [snapshot]).severity == severity
