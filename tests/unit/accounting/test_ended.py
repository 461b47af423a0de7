import pytest
from msgspec.structs import replace

from corewatch.accounting.ended import EndedJobs
from corewatch.model.account import Account, AccountFigures
from corewatch.model.cgroups import MemoryMark
from corewatch.model.snapshot import Snapshot

JOB = AccountFigures("slurm/1", Account(useful=80.0), elapsed_seconds=100.0)
SERVICE = AccountFigures("service/a", Account(useful=5.0))


def sweeps(interval, *accounts):
    tracker = EndedJobs()
    return [
        tracker.update(
            Snapshot(
                at * interval, interval, accounts=own, live_workloads={a.workload: 0 for a in own}
            ),
            lambda _: None,
        )
        for at, own in enumerate(accounts)
    ]


def test_a_jobs_totals_are_kept_for_four_scrapes_and_a_services_are_not():
    kept = sweeps(60, (JOB, SERVICE), *[()] * 6)
    assert [len(each) for each in kept] == [0, 1, 1, 1, 1, 0, 0]
    assert kept[4] == (replace(JOB, elapsed_seconds=130, ended=True),)


def test_a_quick_second_scraper_does_not_use_them_up():
    assert sum(map(len, sweeps(1, (JOB,), *[()] * 40))) == 30


def test_a_job_that_comes_back_is_not_served_twice():
    assert [len(each) for each in sweeps(15, (JOB,), (), (JOB,))] == [0, 1, 0]


@pytest.mark.parametrize("later_peak", [900, None], ids=["a higher mark", "a missed one"])
def test_a_later_step_that_no_sweep_saw_corrects_what_was_served(later_peak):
    tracker, mark = EndedJobs(), MemoryMark(100, final=True, ended_at=4.0)

    def sweep(time, *own):
        snapshot = Snapshot(time, 15, accounts=own, live_workloads={a.workload: 0 for a in own})
        return tracker.update(snapshot, lambda _: mark)

    sweep(0, JOB)
    (first,), *_, last = (sweep(15 * number) for number in range(1, 7))
    assert (first.elapsed_seconds, first.memory_final_peak_bytes, last) == (104, 100, ())
    mark = mark._replace(peak_bytes=later_peak)
    (again,) = sweep(105)
    assert (again.ended, again.memory_final_peak_bytes, again.seconds) == (True, later_peak, {})
