"""Jobs with phases on a simulated node of 128 CPUs: live, and in the report of `run`."""

from types import SimpleNamespace

import pytest

from corewatch.model.config import AlertSettings
from corewatch.views.run.recorder import Recorder
from testbed.simulation.watch import watch
from tests.simulated.scenes import batch, first, node, service

N, SECONDS = 128, 450
PARENT, WORKERS = {"work": 0, "parent_work": 1}, {"work": 1, "parent_work": 0}
ALONE = {"work": first(1, 1, 0)}


def watched(job):
    """Its live account and request at the end, and the summary of its run."""
    snapshots = watch(node(N, job), interval=15).snapshots
    (live,) = (each for each in snapshots[-1].accounts if each.workload.startswith(job.manager))
    focus = SimpleNamespace(name=live.workload, job=None)
    recorder = Recorder(focus, AlertSettings(), snapshots[0].time - 0.1)
    for snapshot in snapshots:
        recorder.add(snapshot)
    return live, recorder.summary(snapshots[-1].time + 0.1, None)


def python(changes, **more):
    """One process starts the others, which exit at the end of each parallel part."""
    return batch("python", N, changes={t: {"processes": n} for t, n in changes.items()}, **more)


def pool(changes):
    return batch("python", N, processes=N, waits="pipe", changes=changes)


@pytest.mark.parametrize(
    ("job", "alone", "known_live", "causes"),
    [
        (python({-1: 1, 240: N}), 240, 0, ["serial", "useful"]),
        (python({-1: N, 210: 1}), 240, 240, ["useful", "serial"]),
        (
            pool({-1: PARENT, 120: WORKERS, 225: PARENT, 345: WORKERS}),
            240,
            120,
            ["serial", "useful"] * 2,
        ),
        (batch("numpy", N, threads=N, changes={210: ALONE}), 240, 240, ["useful", "serial"]),
    ],
    ids=["load", "tail", "each input", "after a library's pool"],
)
def test_a_serial_phase_is_booked_and_keeps_its_cores(job, alone, known_live, causes):
    live, summary = watched(job)
    lost = pytest.approx(alone * (N - 1), abs=20 * N)
    assert live.seconds.get("serial", 0) == pytest.approx(known_live * (N - 1), abs=20 * N)
    assert summary.usage.account["serial"] * SECONDS == lost
    assert live.suggestion.cpus_per_task == N
    (finding,) = summary.findings
    assert (finding.name, finding.severity) == ("SerialBottleneck", "warning")
    assert [max(each.account, key=each.account.get) for each in summary.phases] == causes
    for cause, cores in summary.usage.account.items():
        parts = (each.account.get(cause, 0) * each.seconds for each in summary.phases)
        assert sum(parts) == pytest.approx(cores * summary.seconds, abs=0.1)


def test_a_short_start_up_is_healthy():
    _, summary = watched(python({-1: 1, 30: N}))
    assert not summary.findings


def test_a_program_that_a_variable_holds_to_one_core_has_no_phases():
    live, summary = watched(batch("openmp", N, variables={"OMP_NUM_THREADS": 1}))
    (finding,) = summary.findings
    assert (finding.name, len(summary.phases)) == ("IdleAllocation", 1)
    assert "serial" not in live.seconds
    assert "heat is held to one core by OMP_NUM_THREADS=1" in finding.happened
    assert f"OMP_NUM_THREADS={N}" in finding.next_time


@pytest.mark.parametrize(("quota", "names"), [(8, ["IdleAllocation"]), (1, [])])
def test_a_run_under_a_quota_is_told_what_holds_it_to_one_core(quota, names):
    _, summary = watched(service("openmp", quota=quota, variables={"OMP_NUM_THREADS": 1}))
    assert [each.name for each in summary.findings] == names
    for finding in summary.findings:
        assert finding.severity == "info"
        assert f"OMP_NUM_THREADS={quota}" in finding.next_time


def test_a_serial_load_warns_where_no_cores_were_set_aside(monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(N))
    _, summary = watched(service("python", changes={-1: {"processes": 1}, 240: {"processes": N}}))
    assert [(f.name, f.severity) for f in summary.findings] == [("SerialBottleneck", "warning")]
