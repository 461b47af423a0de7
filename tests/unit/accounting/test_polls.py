"""When a thread that only asks is booked as polling."""

from types import SimpleNamespace

import pytest

from corewatch.accounting.details.activity import Activity
from corewatch.accounting.details.waste import busy_polls
from corewatch.accounting.split import split
from corewatch.findings.registry import claims
from corewatch.model.account import Claim, Contention, Observation, Time
from corewatch.model.processes import Usage
from corewatch.model.sleeps import SleepReading
from corewatch.model.spin import ProcessSpin
from corewatch.model.waste import Asking
from testbed.readings import busy_thread, process_reading


def details(seen, about, pollers, workers=0, in_program=(), **process):
    """Of threads beside a main thread that sleeps."""
    tids = range(10, 10 + pollers + workers)
    busy = tuple(busy_thread(tid, 1.0, voluntary_switches=0) for tid in tids)
    own = process_reading(1, "job", busy=busy, **process)
    spin = ProcessSpin(
        {tid: float(about == "flag" and tid in tids[:pollers]) for tid in tids},
        asking=dict.fromkeys(tids[:pollers], Asking(about)),
        in_program=frozenset(in_program),
    )
    live = SimpleNamespace(processes=[own], busy=[(own, thread) for thread in busy])
    now = Activity(live, 1, 100, {}, SleepReading(), {1: spin}, False, False, [])
    return tuple(busy_polls(now, seen))


@pytest.mark.parametrize("n", [1, 64])
def test_those_that_spin_beside_workers_are_pollers_and_not_kept_waiting(n):
    holdups = (Claim("thread_imbalance", Time.WAITING, n),)
    seen = Observation(None, 2 * n, 2 * n, spinning=n, waiting=n, holdups=holdups)
    seen = seen._replace(details=details(seen, "flag", n, workers=n))
    assert split(seen, claims(seen)) == {"useful": n, "wasted_work": n}


@pytest.mark.parametrize(
    ("surplus", "in_program", "cores"),
    [(0, (), 8), (0, (12,), 0), (4, (), 0)],
    ids=["for a sleeper", "for a lock", "for a core"],
)
def test_threads_that_all_spin(surplus, in_program, cores):
    seen = Observation(None, 8, 8, contention=Contention(surplus=surplus))
    assert sum(each.cores for each in details(seen, "flag", 8, 0, in_program)) == cores


@pytest.mark.parametrize(("seconds", "cores"), [(10, 0), (40, 2)])
def test_one_that_looks_up_files_may_be_going_through_a_list_in_its_memory(seconds, cores):
    process = {"resident_bytes": 10**9, "usage": Usage(0, seconds)}
    found = details(Observation(None, 2, 2), "files", 2, **process)
    assert sum(each.cores for each in found) == cores


@pytest.mark.parametrize("n", [2, 63])
def test_a_team_that_spins_for_one_of_its_threads_does_not_poll(n):
    assert not details(Observation(None, n + 1, n + 1), "flag", n, workers=1)
