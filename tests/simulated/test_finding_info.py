"""The words that the exporter serves, on simulated nodes that are swept every 15 seconds."""

import functools
from dataclasses import replace
from itertools import pairwise

import pytest

from corewatch.daemon.metrics import finding_info
from corewatch.daemon.metrics.exposition import render
from corewatch.model.config import AlertSettings, Config
from testbed.simulation.watch import scraped, watch
from tests.simulated.scenes import SCENES, batch, node

SICK = ["nested-numpy-pools@2", "tail@8", "quota-of-half@8", "mutex-deadlock@8", "gil-convoy@8"]
WINDOW = 300


@functools.cache
def watched(scene, profile="full", hide_names=False):
    return watch(SCENES[scene], interval=15, config=Config(hide_names=hide_names), profile=profile)


@pytest.mark.parametrize("profile", ["full", "lean"])
@pytest.mark.parametrize("scene", SICK)
def test_a_troubled_workload_has_the_terminals_words_and_they_seldom_change(scene, profile):
    run = watched(scene, profile)
    (finding,) = (f for f in watched(scene, None).document["findings"] if f["severity"] != "info")
    own = [
        (snapshot.time, each)
        for snapshot in run.snapshots
        for each in snapshot.wordings
        if each.alert == finding["alert"]
    ]
    assert len(own) == len(dict(own)) > len(run.snapshots) - 10
    words = own[-1][1]
    assert (words.now, words.next_time) == (finding["now"], finding["next_time"])
    assert finding["evidence"].startswith(words.happened)
    assert "%" not in words.happened + words.evidence
    changes = [own[0][0], *(new[0] for old, new in pairwise(own) if old[1] != new[1])]
    assert all(new - old >= WINDOW for old, new in pairwise(changes))
    assert b"\ncorewatch_workload_finding_info{workload=" in render(run.snapshots[-1])


def test_a_healthy_node_has_no_words_and_none_are_worked_out(monkeypatch):
    monkeypatch.setattr(finding_info, "to_scrape", None)  # its collector would fail
    assert not any(each.wordings for each in watched.__wrapped__("mpi@8").snapshots)


def test_hidden_names_stay_out_of_the_words():
    def words(**hidden):
        return watched("mutex-deadlock@8", **hidden).snapshots[-1].wordings

    command = "align"
    assert command in words()[0].happened
    assert [command in text for each in words(hide_names=True) for text in each] == [False] * 6


def replayed(snapshots, config):
    words = finding_info.FindingWords()
    return words, [words.added_to(each, config).wordings for each in snapshots]


def test_a_new_config_takes_the_old_words_away_at_once():
    snapshots = watched("tail@8").snapshots
    words, served = replayed(snapshots[:-1], Config())
    assert served[-1]
    assert words.added_to(snapshots[-1], Config(hide_names=True)).wordings == ()


def test_a_disabled_alert_has_no_words():
    config = Config(alerts=AlertSettings(disabled=frozenset({"ThreadStraggler"})))
    assert not any(replayed(watched("tail@8").snapshots, config)[1])


def test_the_words_outlast_the_trouble_by_a_window_and_no_more():
    snapshots = watched("tail@8").snapshots
    last = snapshots[-1]
    at_rest = [
        replace(last, time=last.time + s, observed_seconds=last.observed_seconds + s)
        for s in range(15, 2 * WINDOW, 15)
    ]
    served = replayed([*snapshots, *at_rest], Config())[1][len(snapshots) :]
    assert 1 <= sum(map(bool, served)) <= WINDOW / 15
    assert served[-1] == ()


def test_a_node_that_is_scraped_every_six_minutes_has_words_too():
    snapshots = watched("tail@8").snapshots
    slow = [
        replace(each, time=each.time * 24, observed_seconds=each.observed_seconds * 24)
        for each in snapshots
    ]
    assert replayed(slow, Config(alerts=AlertSettings(thresholds={"lost_cpus": 0.01})))[1][-1]


def test_a_trouble_that_is_too_small_at_its_first_wording_is_soon_judged_again(monkeypatch):
    snapshots, real, judged = watched("tail@8").snapshots, finding_info.wordings, []
    usual = next(at for at, each in enumerate(replayed(snapshots, Config())[1]) if each)

    def haltingly(*arguments):
        judged.append(None)
        return real(*arguments) if len(judged) > 1 else []

    monkeypatch.setattr(finding_info, "wordings", haltingly)
    assert replayed(snapshots, Config())[1][usual + 3]


def test_jobs_that_only_queue_on_an_oversubscribed_node_are_not_judged_one_by_one(monkeypatch):
    """The node's alert speaks for them all."""
    monkeypatch.setattr(finding_info, "to_scrape", None)  # its collector would fail
    snapshots = scraped(node(2, *(batch("c", [job % 2]) for job in range(16))), 2 * WINDOW)
    assert all(status.success for each in snapshots for status in each.collectors)
    assert all(
        each.seconds["neighbor"] > WINDOW for each in snapshots[-1].accounts if each.elapsed_seconds
    )


def test_a_job_that_sleeps_on_its_own_cores_has_words_on_an_oversubscribed_node():
    crowd = (batch("c", [job % 2]) for job in range(16))
    sleeper = batch("c", [2, 3], threads=2, work=0.2, wakes=20)
    words = scraped(node(4, sleeper, *crowd), WINDOW)[-1].wordings
    assert [each.alert for each in words] == ["CorewatchIdleAllocation"]
