"""What a few seconds showed, weighed against a longer time."""

import pytest

from corewatch.findings.facts import WorkloadFacts
from corewatch.findings.lasting import in_a_run, in_both_halves
from corewatch.findings.serial_run import serial_finding
from corewatch.model.account import Account
from corewatch.model.findings import PREFIX, Finding
from corewatch.model.phases import SerialTime


def warning(name):
    return Finding(PREFIX + name, "warning", {"workload": "run/1"}, "", 1.0, "cores", "", "")


@pytest.mark.parametrize(
    ("name", "held", "lost", "severity"),
    [
        ("ThreadStraggler", 4, {"thread_imbalance": 0.24}, None),
        ("ThreadStraggler", 12, {"thread_imbalance": 0.24, "steal": 0.2}, None),
        ("ThreadStraggler", 40, {"thread_imbalance": 0.24}, "info"),
        ("ThreadStraggler", 8, {"thread_imbalance": 0.4}, "warning"),
        ("CpuSteal", 4, {"steal": 0.25, "sync": 0.2}, None),
        ("NoisyNeighbor", 16, {"neighbor": 0.7}, "warning"),
        ("HighOverhead", 3, {"overhead": 0.2}, "info"),
        ("SyncStall", 15, {"sync": 0.3}, "warning"),
        ("Stuck", 3, {"stuck": 0.2}, "warning"),
        ("HostOversubscribed", 3, {}, None),
        ("CpuThrottled", 6, {}, "warning"),
    ],
)
def test_a_warning_must_have_cost_the_whole_run_enough(name, held, lost, severity):
    account = Account({"useful": 2 - sum(lost.values()), **lost})
    whole = WorkloadFacts.of_account("run/1", account, WorkloadFacts.limits)
    found = in_a_run(warning(name), held, 200 if held > 20 else 20, whole, lost)
    assert (found and found.severity) == severity


@pytest.mark.parametrize(("first", "severity"), [(0.0, "info"), (0.5, "warning")])
def test_a_neighbour_in_one_half_of_a_watch_is_a_note(first, severity):
    halves = [Account({"useful": 2 - lost, "neighbor": lost}) for lost in (first, 0.9)]
    assert in_both_halves(warning("NoisyNeighbor"), halves, 0.17).severity == severity


@pytest.mark.parametrize(
    ("start", "alone", "severity"), [(0, 6, "info"), (14, 6, "warning"), (0, 9, "warning")]
)
def test_a_slow_start_of_a_short_run_is_a_note(start, alone, severity):
    account = Account({"useful": 16 - 15 * alone / 20, "serial": 15 * alone / 20})
    whole = WorkloadFacts.of_account("run/1", account, WorkloadFacts.limits)
    time = SerialTime(20, alone, 16, ((start, start + alone),), {})
    assert serial_finding(whole, time, "phase").severity == severity


def test_a_brief_pause_by_a_quota_is_left_out():
    whole = WorkloadFacts.of_account("run/1", Account({"useful": 16}), WorkloadFacts.limits)
    assert in_a_run(warning("CpuThrottled"), 3, 20, whole, ()) is None


def test_a_half_in_which_it_slept_does_not_show_the_loss():
    halves = [Account({"useful": 0, "idle": 2}), Account({"useful": 1.1, "neighbor": 0.9})]
    assert in_both_halves(warning("NoisyNeighbor"), halves, 0.17).severity == "info"


def test_a_steady_loss_beside_many_spare_cores_is_in_both_halves():
    halves = [Account({"useful": 2, "thread_imbalance": 2, "reserved": 60})] * 2
    assert in_both_halves(warning("ThreadStraggler"), halves, 0.17).severity == "warning"


@pytest.mark.parametrize(("tail", "severity"), [(1, "info"), (4, "warning")])
def test_a_moment_at_the_end_does_not_make_a_slow_start_a_fault(tail, severity):
    alone = 5 + tail
    account = Account({"useful": 128 - 127 * alone / 25, "serial": 127 * alone / 25})
    whole = WorkloadFacts.of_account("run/1", account, WorkloadFacts.limits)
    time = SerialTime(25, alone, 128, ((0, 5), (25 - tail, 25)), {})
    assert serial_finding(whole, time, "phase").severity == severity


def test_a_steady_loss_of_a_job_that_widens_is_in_both_halves():
    halves = [Account({"useful": n, "neighbor": n, "idle": 32 - 2 * n}) for n in (1, 16)]
    assert in_both_halves(warning("NoisyNeighbor"), halves, 0.17).severity == "warning"
