"""Runs whose phases are stated, and what is made of them."""

import random

import pytest

from corewatch.accounting.phase_splits import MOST_KINDS, phases_of
from corewatch.accounting.serial_phases import idle_for_one_core, serial_time, with_serial
from corewatch.model.account import Account
from corewatch.model.jobs import summed
from corewatch.model.phases import Stretch

SIZES = pytest.mark.parametrize("n", [2, 8, 128])


def run(n, *parts, step=1.0):
    """Each part is its seconds, its working cores of `n`, and any more fields of a stretch."""
    stretches = []
    for seconds, working, *more in parts:
        for _ in range(round(seconds / step)):
            start = len(stretches) * step
            account = Account({"useful": working, "idle": n - working})
            own = Stretch(start, start + step, account, working)
            stretches.append(own._replace(**more[0]) if more else own)
    return stretches


def spans(stretches):
    return [(each.start, each.end) for each in phases_of(stretches)]


def booked(stretches):
    return [*map(with_serial, stretches, idle_for_one_core(stretches))]


def core_seconds(parts):
    return summed(summed([each.account], each.seconds) for each in parts)


@SIZES
def test_a_run_is_split_where_its_use_of_cores_changes(n):
    assert spans(run(n, (20, 1), (70, n), (30, 1))) == [(0, 20), (20, 90), (90, 120)]


def test_a_small_job_in_a_large_allocation_has_its_phases_too():
    assert spans(run(128, (40, 4), (40, 1))) == [(0, 40), (40, 80)]


def test_other_code_or_another_step_is_another_phase_but_another_line_is_not():
    codes = ({"code": {place: 0.9}} for place in ("fit (a.R:3)", "fit (a.R:9)", "plot (a.R:20)"))
    phases = phases_of(run(8, *((20, 8, code) for code in codes)))
    assert [(each.end, each.code) for each in phases] == [
        (40, (("fit (a.R:3)", 0.9),)),
        (60, (("plot (a.R:20)", 0.9),)),
    ]
    steps = ({"steps": {step: 1.0}} for step in ("0 (map)", "1 (sort)", "2 (map)"))
    phases = phases_of(run(8, *((20, 8, step) for step in steps)))
    assert [(*each.steps, each.kind) for each in phases] == [
        ("0 (map)", 0),
        ("1 (sort)", 1),
        ("2 (map)", 0),
    ]


def test_another_name_for_the_same_unused_cores_is_no_change():
    waiting = {"account": Account({"useful": 1.0, "serial": 1.0})}
    assert spans(run(2, (10, 1, waiting), (10, 1), (10, 1, waiting))) == [(0, 30)]


def test_a_step_that_begins_a_scrape_before_its_work_makes_no_third_phase():
    load, fit = ({"steps": {step: 1.0}} for step in ("0 (load)", "1 (fit)"))
    phases = phases_of(run(2, (7, 1, load), (1, 1, fit), (4, 2, fit)))
    assert [each.steps for each in phases] == [("0 (load)",), ("1 (fit)",)]


def test_a_want_of_samples_is_no_change():
    code = {"code": {"fit (a.R:3)": 1.0}}
    late = {"code": {"(unnamed)": 0.9, "main": 0.1}}
    assert spans(run(8, (10, 8, late), (20, 8, code), (20, 8))) == [(0, 50)]


@pytest.mark.parametrize("count", [24, 48, 120])
@pytest.mark.parametrize("noise", [0.05, 0.15, 0.3])
def test_a_steady_noisy_run_is_one_phase(count, noise):
    split = 0
    for seed in range(30):
        draw = random.Random(seed)
        parts = [(1, 64 * min(max(draw.gauss(0.7, noise), 0), 1)) for _ in range(count)]
        split += len(spans(run(64, *parts))) > 1
    assert split <= (noise > 0.1)


def test_a_change_is_found_in_noise():
    for seed in range(20):
        draw = random.Random(seed)
        parts = [(1, 64 * draw.gauss(0.85 if at < 30 else 0.4, 0.07)) for at in range(48)]
        assert spans(run(64, *parts)) == [(0, 30), (30, 48)]


def test_phases_that_recur_are_of_one_kind():
    phases = phases_of(run(16, *[(8, 1), (12, 16)] * 6))
    assert [each.kind for each in phases] == [0, 1] * 6


def test_any_run_has_few_kinds_and_its_phases_add_up_to_it():
    for seed in range(10):
        draw = random.Random(seed)
        parts = [
            (draw.randint(1, 8), draw.uniform(0, 32), {"code": {f"f{at}": 1.0}}) for at in range(25)
        ]
        stretches = run(32, *parts)
        phases = phases_of(stretches)
        assert len({each.kind for each in phases}) <= MOST_KINDS
        assert [each.start for each in phases] == [0, *(each.end for each in phases[:-1])]
        assert phases[-1].end == stretches[-1].end
        assert core_seconds(phases) == pytest.approx(core_seconds(stretches), rel=1e-4)


def test_unseen_time_is_a_phase_of_its_own_and_no_serial_one():
    unseen = {"account": Account({"unseen": 8.0})}
    phases = phases_of(booked(run(8, (20, 1, unseen), (40, 8))))
    assert [each.account for each in phases] == [{"useful": 0, "unseen": 8}, {"useful": 8}]


@SIZES
@pytest.mark.parametrize("rounds", [1, 5])
def test_a_serial_load_wastes_the_cores_of_the_parallel_part(n, rounds):
    load = {"code": {"read_table (a.py:4)": 1.0}}
    stretches = booked(run(n, *[(12, 1, load), (8, n, {"code": {"fit": 1.0}})] * rounds))
    assert core_seconds(stretches) == pytest.approx(
        {"useful": (12 + 8 * n) * rounds, "serial": 12 * (n - 1) * rounds}
    )
    time = serial_time(stretches)
    assert (time.seconds, time.width) == pytest.approx((12 * rounds, n))
    assert (len(time.spans), time.code) == (rounds, load["code"])


def test_cores_that_it_never_uses_stay_idle():
    account = core_seconds(booked(run(128, (30, 1), (30, 8), (1, 100))))
    assert account["serial"] == pytest.approx(30 * 7)


def test_one_thread_on_a_core_of_two_halves_works_alone():
    halves = {"account": Account({"useful": 2.0, "idle": 126.0})}
    stretches = booked(run(128, (30, 1, halves), (30, 64, {"account": Account({"useful": 128})})))
    assert serial_time(stretches).seconds == pytest.approx(30)


@pytest.mark.parametrize(
    "parts",
    [
        [(60, 1)],
        [(2, 1), (20, 8)],
        [(500, 1), (3, 8), (500, 1)],
        [(30, 0.05), (30, 8)],
        [(30, 4), (30, 8)],
        [(1, 1.25), (1, 1.65)] * 15,
    ],
    ids=["serial", "start-up", "one burst", "asleep", "narrower", "steady"],
)
def test_these_have_no_serial_phase(parts):
    assert not any(idle_for_one_core(run(8, *parts)))


def looks(n, period, alone, count=40):
    """Half-second looks at one thread and a pool of `n` that take turns, by the millisecond."""
    for at in range(count):
        lead = sum((500 * at + ms) % period < alone for ms in range(500)) / 500
        yield 0.5, lead + n * (1 - lead), {"lead": lead}


@SIZES
@pytest.mark.parametrize(("period", "alone"), [(320, 200), (800, 400), (2800, 1900)])
def test_turns_are_found_however_short_they_are(n, period, alone):
    parts = [*looks(n, period, alone)]
    truth = sum(seconds * more["lead"] for seconds, _, more in parts)
    time = serial_time(booked(run(n, *parts, step=0.5)))
    assert (time.seconds, time.width) == pytest.approx((truth, n), rel=0.1)


@pytest.mark.parametrize(
    "rest",
    [lambda lead, _: 1.5 * lead, lambda _, other: other, lambda lead, _: 1.45 - lead],
    ids=["it feeds the others", "each sleeps by itself", "they share a part of the cores"],
)
def test_threads_that_work_side_by_side_take_no_turns(rest):
    draw = random.Random(1)
    pairs = [(draw.uniform(0.55, 0.62), draw.uniform(0.78, 0.9)) for _ in range(40)]
    parts = [(1, lead + rest(lead, other), {"lead": lead}) for lead, other in pairs]
    assert not any(idle_for_one_core(run(2, *parts)))


def test_a_tail_after_a_short_parallel_part_and_the_edges_of_a_phase_count():
    assert sum(idle_for_one_core(run(2, (4, 2), (1, 1.5), (10, 1)))) == pytest.approx(10.5)


def test_two_threads_that_sleep_for_an_unknown_reason_are_not_one_that_works_alone():
    sleepy = {"account": Account({"useful": 1.25, "unknown": 0.75})}
    causes = ("idle", "unknown")
    assert not any(idle_for_one_core(run(2, (10, 1.25, sleepy), (10, 2)), causes))
