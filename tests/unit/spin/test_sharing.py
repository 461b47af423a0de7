"""Verdicts on made-up bursts, in which it is known who uses what."""

import random

import pytest

from corewatch.host.sampling.registers import Operand, period_of
from corewatch.host.sampling.sharing import Moment, Use, contended_places

READ, WRITE = Operand(-3, 0, (), 8, slow=True), Operand(-3, 0, (), 8, slow=True, writes=True)
ATOMIC, FUTEX = WRITE._replace(atomic=True), READ._replace(futex=True)
PERIOD = 500_000


def lost(access, threads=2, share=0.6, start=lambda _: 0, process=lambda _: 1):
    """The share of all samples by kind. `access` gives an operand and an address, or None."""
    chance, moments = random.Random(0), []
    for tid in range(threads):
        first = start(tid) + chance.randrange(PERIOD)
        period = round(period_of(tid) * 1e9)
        for time in range(first, first + max(400 // threads, 24) * period, period):
            operand, address = (chance.random() < share and access(tid, time, chance)) or (None, 0)
            uses = [Use(operand, address, (process(tid), address // 4096))] if operand else []
            moments.append(Moment(time, tid, (process(tid), hash(operand)), uses))
    if (places := contended_places(moments)) is None:
        return None
    shares = {}
    for found in filter(None, (places.get(moment.place) for moment in moments)):
        shares[found.kind] = shares.get(found.kind, 0) + found.share / len(moments)
    return shares


FIGHTS = {
    "slots side by side": ("false_sharing", lambda t, _, c: (WRITE, 8 * t)),
    "atomics side by side": ("false_sharing", lambda t, _, c: (ATOMIC, 8 * t)),
    "a column for each": ("false_sharing", lambda t, _, c: (WRITE, 512 * c.randrange(12) + 8 * t)),
    "a setting beside a counter": (
        "false_sharing",
        lambda t, _, c: (READ if t % 2 else WRITE, 32 * t),
    ),
    "one counter": ("atomic", lambda t, _, c: (ATOMIC, 0)),
    "a load before the swap": ("atomic", lambda t, _, c: (READ if c.random() < 0.8 else ATOMIC, 0)),
    "a lock and its futex": ("atomic", lambda t, _, c: (FUTEX if c.random() < 0.7 else ATOMIC, 0)),
    "a small histogram": ("atomic", lambda t, _, c: (ATOMIC, 8 * c.randrange(64))),
    "a tiny histogram": ("atomic", lambda t, _, c: (ATOMIC, 8 * c.randrange(32))),
    "a race": ("variable", lambda t, _, c: (WRITE, 0)),
}
HEALTHY = {
    "a table that is only read": lambda t, _, c: (READ, 8 * c.randrange(8)),
    "padded slots": lambda t, _, c: (WRITE, 64 * t),
    "an atomic each": lambda t, _, c: (ATOMIC, 128 * t),
    "stretches of one array": lambda t, time, c: (WRITE, (t << 32) + time // 8 * 8),
    "a small array that all sweep": lambda t, _, c: (WRITE, 8 * c.randrange(4096)),
    "one descriptor in system calls": lambda t, _, c: (FUTEX, 1),
    "an access that is only guessed": lambda t, _, c: (
        (READ._replace(guessed=True), 8) if t else (WRITE, 0)
    ),
    "sums that are passed on often, with few samples on the write": lambda t, _, c: (
        WRITE if c.random() < 0.12 else READ,
        128 * (t // 2 * 3 + c.randrange(3)),
    ),
    "tasks that move on every 5 ms": lambda t, time, c: (
        ATOMIC,
        128 * (t // 2 * 3 + (t % 2 + time // 5_000_000) % 3),
    ),
}


@pytest.mark.parametrize("threads", [2, 8, 64])
@pytest.mark.parametrize("name", FIGHTS)
def test_a_fight_has_its_kind_and_its_share(name, threads):
    kind, access = FIGHTS[name]
    assert lost(access, threads) == {kind: pytest.approx(0.6, abs=0.12)}


@pytest.mark.parametrize("threads", [2, 8, 64])
@pytest.mark.parametrize("name", HEALTHY)
def test_a_lookalike_loses_nothing(name, threads):
    assert sum(lost(HEALTHY[name], threads).values()) < 0.02


@pytest.mark.parametrize("threads", [2, 8, 64])
@pytest.mark.parametrize("operand", [WRITE, ATOMIC])
@pytest.mark.parametrize("own_bytes", [0, 8])
def test_threads_that_swap_their_sums_at_each_barrier_do_not_fight(threads, operand, own_bytes):
    def access(tid, time, _):
        return operand, 128 * (tid ^ time // 730_000 % 2) + tid % 2 * own_bytes

    assert sum(lost(access, threads, share=0.95).values()) < 0.1


@pytest.mark.parametrize("threads", [2, 8, 64])
def test_nor_do_they_if_they_swap_lines_thousands_of_times_a_second(threads):
    def access(tid, time, _):
        return WRITE, 128 * (tid ^ time // 140_000 % 2) + tid % 2 * 8

    assert sum(lost(access, threads, share=0.95).values()) < 0.1


def test_equal_addresses_of_different_processes_are_different_memory():
    assert lost(FIGHTS["one counter"][1], process=lambda tid: tid) == {}


def test_readers_of_a_line_that_is_seldom_written_lose_little():
    shares = lost(lambda t, _, c: (ATOMIC if c.random() < 0.01 else READ, 0))
    assert sum(shares.values()) < 0.1


def test_threads_that_take_turns_with_a_sum_do_not_fight():
    assert lost(FIGHTS["a race"][1], share=0.25) == {}


def test_threads_that_never_ran_side_by_side_prove_nothing():
    assert lost(FIGHTS["one counter"][1], start=lambda tid: tid * 10**9) is None
