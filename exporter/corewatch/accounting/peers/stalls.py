"""Tells threads that sleep for each other from threads that sleep for want of work.

Both wait on a futex, so the kernel function that they sleep in does not tell them apart.
"""

from collections.abc import Collection, Mapping
from statistics import median
from typing import NamedTuple

from corewatch.accounting.peers.history import IDLE, Effort, total
from corewatch.model.peers import Futex, ThreadFacts

# When threads wait for each other, one of them always runs.
ALWAYS_ONE = 0.85
ONLY_ONE = 1.3  # with what it costs to hand a lock over
EXACTLY_ONE = 1.15
HANDOVERS = 500.0  # wakes a second
BOTTLENECK = 0.9
# One thread's wakes can account for another's if there are this share as many.
COMPARABLE = 0.25
# Wakes a second. A backup thread also wakes whenever its domain prints, but seldom this often.
SERVING_COLLECTIONS = 100.0


class Domains(NamedTuple):
    active: int
    stalled: float


def pool_stall(
    pool: Collection[int], rates: Mapping[int, Effort], facts: Mapping[int, ThreadFacts]
) -> float:
    """The mean number of a pool's threads that sleep on a lock or a barrier."""
    busy = _busy(pool, rates)
    if len(busy) < 2 or sum(rates[tid].run for tid in busy) < ALWAYS_ONE:
        return 0.0
    waits = {facts[tid].wait for tid in busy} - {None}  # some have yet to be seen asleep
    if waits != {"futex"} or any(rates[tid].demand >= BOTTLENECK for tid in busy):
        return 0.0  # a pipeline behind its slowest stage, or threads that wait for the world
    sleeps = median(rates[tid].wakes for tid in busy)
    if any(rate.wakes >= COMPARABLE * sleeps for tid, rate in rates.items() if tid not in busy):
        return 0.0  # that thread may be handing out the work
    return sum(1 - rates[tid].demand for tid in busy)


def unpaced_pool_stall(
    pool: Collection[int],
    rates: Mapping[int, Effort],
    facts: Mapping[int, ThreadFacts],
    *,
    interpreted: bool,
) -> float:
    """Threads whose every wait has a deadline pace themselves.

    The wait for Python's GIL has a deadline too, but all threads poll the same word.
    """
    pauses = {"timed"} if interpreted else {"timed", "polled"}
    kinds = _futexes(pool, rates, facts)
    return 0.0 if kinds and kinds <= pauses else pool_stall(pool, rates, facts)


def jvm_pool_stall(
    pool: Collection[int], rates: Mapping[int, Effort], facts: Mapping[int, ThreadFacts]
) -> float:
    """Java's sleep is a futex too, so only one runner at a time, often relieved, is a stall."""
    together = total(rates[tid] for tid in pool)
    take_turns = together.run < ONLY_ONE and together.wakes > HANDOVERS
    if _futexes(pool, rates, facts) == {"timed"}:
        # Of those that wait for a monitor, one polls it with a deadline, and no more.
        two = len(_busy(pool, rates)) == 2
        take_turns = take_turns and two and together.run < EXACTLY_ONE
    return pool_stall(pool, rates, facts) if take_turns else 0.0


def _busy(pool: Collection[int], rates: Mapping[int, Effort]) -> set[int]:
    return {tid for tid in pool if rates[tid].demand >= IDLE}


def _futexes(
    pool: Collection[int], rates: Mapping[int, Effort], facts: Mapping[int, ThreadFacts]
) -> set[Futex]:
    return {kind for tid in _busy(pool, rates) if (kind := facts[tid].futex)}


def ocaml_domains(rates: Mapping[int, Effort], facts: Mapping[int, ThreadFacts]) -> Domains:
    """Counts the domains that run or stall, and the mean number that a collection holds.

    A domain that blocks by choice leaves collections to its backup thread, which then wakes for
    each. A domain that waits in a collection wakes itself, and its backup has little to do.
    Where collections are rare, only the kind of futex shows that choice.
    """
    domains = [tid for tid, thread in facts.items() if not thread.signals_blocked]
    sleepers = [tid for tid in domains if rates[tid].demand < BOTTLENECK]
    waking = [tid for tid in sleepers if rates[tid].wakes and facts[tid].wait == "futex"]
    waking.sort(key=lambda tid: rates[tid].demand, reverse=True)
    pauses = max((rates[tid].wakes for tid in waking), default=0.0)
    serving = max(SERVING_COLLECTIONS, COMPARABLE * pauses)
    blocked = sum(facts[tid].signals_blocked and rates[tid].wakes > serving for tid in facts)
    held = [tid for tid in waking if facts[tid].futex in (None, "lock", "barrier")]
    stalled = held[: max(0, len(sleepers) - blocked)]
    if sum(rates[tid].demand for tid in domains) < ALWAYS_ONE:
        stalled = []
    return Domains(
        active=sum(tid in stalled or rates[tid].demand >= IDLE for tid in domains),
        stalled=sum(1 - rates[tid].demand for tid in stalled),
    )
