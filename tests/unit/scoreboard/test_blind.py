"""How a blind case is judged, and that the README gives the first result."""

import pytest

from testbed.programs import ROOT
from testbed.scoreboard import fixes
from testbed.scoreboard.blind import blind_tables, outcomes, trial_runs
from testbed.scoreboard.blind.trial import TEXT
from testbed.scoreboard.blind.trial_sets import BLIND, EARLIER, TRIALS
from testbed.scoreboard.report import LEAST_SLOWDOWN, PAGE


def finding(alert, text="", severity="warning"):
    return dict.fromkeys(TEXT, text) | {"alert": f"Corewatch{alert}", "severity": severity}


@pytest.mark.parametrize(
    ("name", "findings", "fault"),
    [
        ("rust-dev-profile", [finding("SlowCode", "Add --release.")], None),
        ("rust-dev-profile", [finding("SlowCode", "Add -O2.")], "SlowCode, without `--release`"),
        ("rust-dev-profile", [finding("SlowCode", "--release", "info")], "none"),
        ("rust-dev-profile", [finding("SlowCode", "--release"), finding("Stuck")], "Stuck"),
        ("go-one-proc", [finding("IdleAllocation", "GOMAXPROCS", "info")], None),
        ("perl-interprets", [finding("CpuQueueing", severity="info")], None),
        ("perl-interprets", [finding("SlowCode")], "SlowCode"),
    ],
)
def test_a_verdict_needs_its_alert_its_words_and_no_other_warning(name, findings, fault):
    assert TRIALS[name].fault(findings) == fault


@pytest.mark.parametrize("trial_set", [BLIND, EARLIER], ids=["blind", "earlier"])
def test_no_case_was_added_or_dropped_and_every_sick_one_was_slower(trial_set):
    first = outcomes.load(trial_set.first)
    assert first.keys() == trial_set.trials.keys()
    slowdowns = {name: outcomes.slowdown(first[name]) for name in first if TRIALS[name].twin}
    assert min(slowdowns.values()) > 1
    page = " ".join(PAGE.read_text().split())
    for name in (name for name, each in slowdowns.items() if each < LEAST_SLOWDOWN):
        assert f"`{name}` counts as a miss, although" in page


def test_each_kind_has_two_sick_and_two_healthy_cases_in_each_set_and_no_name_recurs():
    assert BLIND.kinds.keys() == EARLIER.kinds.keys()
    for kind, trials in BLIND.kinds.items():
        sick = [bool(trial.twin) for trial in (*trials, *EARLIER.kinds[kind])]
        assert sick == [True, True, False, False] * 3
    assert len(TRIALS) == 12 * len(BLIND.kinds)


def test_a_first_result_is_never_replaced(tmp_path):
    first, again = tmp_path / "first.json", tmp_path / "again.json"
    for name, outcome in (("a", 1), ("a", 2), ("b", 3), ("a", 4)):
        outcomes.record(first, again, name, outcome)
    assert outcomes.load(first) == {"a": 1, "b": 3}
    assert outcomes.load(again) == {"a": 4}


def test_the_readme_gives_the_first_result():
    first = outcomes.load(BLIND.first)
    right, flagged, _ = (figure.partition(" (")[0] for figure in blind_tables.figures(first))
    readme = (ROOT / "README.md").read_text()
    assert f"{right} sick programs" in readme
    assert f"{flagged} healthy ones" in readme


def test_a_printed_flag_goes_to_the_build():
    fix = fixes.extract({"next_time": "Build it with -O2."}, limited=False)
    program = TRIALS["fortran-checked-build"].program
    assert trial_runs.with_fix(fix, program).build == f"{program.build} -O2"
