"""From a burst of samples to the code that waits for a cache line which others write to."""

import math
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from corewatch.host.files import PAGE_BYTES
from corewatch.host.sampling.registers import PERIOD, Operand
from corewatch.model.spin import ATOMIC, FALSE_SHARING, VARIABLE

LINE_BYTES = 64
_SLOT, _WINDOW = round(PERIOD * 1e9), 5_000_000  # nanoseconds
_LEAST_SAMPLES, _LEAST_IN_COMPANY = 20, 0.3
# A table that is seldom written costs its readers little, however often they read it.
_WAITS_FOR_A_WRITE = 10
_INTERLEAVED = 0.5  # of the changes of thread that chance would give
# Nanoseconds between samples that came at once. Any closer, and the first has paused the fight.
_AT_ONCE = 20_000, 70_000
_ON_LINES_AT_ONCE = 40_000  # between two that are both on a line, which a pause does not skew
_FEW_MEETINGS = 4  # on a line, which may well fail to come about
_BUSY_LINE, _TOO_BUSY_FOR_TURNS = 0.25, 0.8  # threads that are on it at an average moment
# From this share of the samples, threads use the same bytes. A window holds few samples, so even
# threads that use all of a line's bytes are seldom seen on the same ones.
_OVERLAPPING = 0.05

Place = tuple[int, int]  # a PID, and an address of its code


class Use(NamedTuple):
    operand: Operand
    address: int
    page: Hashable  # the same in all processes that share it, and in no others


class Moment(NamedTuple):
    """One sample, with nothing left of its registers but addresses."""

    time: int
    tid: int
    place: Place
    uses: Sequence[Use]


class Contended(NamedTuple):
    """What the samples at one place waited for."""

    share: float  # of them
    kind: str
    line: Hashable
    instruction: int  # the address of the one that waited
    address: int  # that it used


_Touch = tuple[Moment, Use]


def contended_places(moments: Iterable[Moment]) -> dict[Place, Contended | None] | None:
    """None where the threads were not seen to run side by side, which proves nothing."""
    slots: dict[int, list[Moment]] = defaultdict(list)
    for moment in sorted(moments, key=lambda each: each.time):
        slots[moment.time // _SLOT].append(moment)
    together = [own for own in slots.values() if any(m.tid != own[0].tid for m in own)]
    seen = [moment for own in together for moment in own]
    if len(seen) < max(_LEAST_SAMPLES, _LEAST_IN_COMPANY * sum(map(len, slots.values()))):
        return None
    lines: dict[Hashable, list[_Touch]] = defaultdict(list)
    for moment in seen:
        for use in moment.uses:
            lines[use.page, use.address % PAGE_BYTES // LINE_BYTES].append((moment, use))
    believed = ((line, _believed(touches)) for line, touches in lines.items())
    shared = {line: touches for line, touches in believed if _is_passed_around(touches)}
    waits: dict[Place, dict[tuple[int, int], Contended]] = defaultdict(dict)
    kinds = dict(_kinds(shared, len(together)))
    suspects = {line: shared[line] for line in kinds}
    in_turns = set(suspects) if _keep_apart(suspects) else _used_in_turns(suspects, seen)
    for line, kind in (each for each in kinds.items() if each[0] not in in_turns):
        for (time, tid, place, _), use, share in _waits(shared[line]):
            found = Contended(share, kind, line, place[1] + use.operand.distance, use.address)
            waits[place].setdefault((time, tid), found)
    return {
        place: _usual([*waits[place].values()], count)
        for place, count in Counter(moment.place for moment in seen).items()
    }


def _believed(touches: list[_Touch]) -> list[_Touch]:
    """A guess counts only for a thread that is known to use the line. It takes two."""
    users = {moment.tid for moment, use in touches if not use.operand.guessed}
    return [touch for touch in touches if touch[0].tid in users] if len(users) > 1 else []


def _is_passed_around(touches: list[_Touch]) -> bool:
    """A task that moves from one thread to another takes its data along, and fights nobody."""
    if not any(use.operand.writes for _, use in touches):
        return False
    threads = [tid for _, tid in dict.fromkeys(moment[:2] for moment, _ in touches)]
    by_chance = len(threads) - sum(n * n for n in Counter(threads).values()) / len(threads)
    return sum(a != b for a, b in pairwise(threads)) >= _INTERLEAVED * by_chance > 0


def _used_in_turns(lines: dict[Hashable, list[_Touch]], seen: list[Moment]) -> set[Hashable]:
    """Those that one thread leaves before the next comes, as where buffers are swapped.

    Lines with too few samples to tell are judged together.
    """
    times, samples = [each.time for each in seen], Counter(each.tid for each in seen)
    found, unsure, rest_met, rest_by_chance = set(), set(), 0, 0.0
    for line, touches in lines.items():
        there = {moment[:2] for moment, _ in touches}
        users, met, by_chance = Counter(tid for _, tid in there), 0, 0.0
        for time, tid in there:
            first, end = (bisect_right(times, time + each) for each in _AT_ONCE)
            for other in seen[first:end]:
                if other.tid != tid:
                    met += other[:2] in there
                    by_chance += users[other.tid] / samples[other.tid]
        if by_chance <= _FEW_MEETINGS:
            unsure.add(line)
            rest_met, rest_by_chance = rest_met + met, rest_by_chance + by_chance
        elif _avoid_each_other(met, by_chance):
            found.add(line)
    return found | unsure if _avoid_each_other(rest_met, rest_by_chance) else found


def _keep_apart(lines: dict[Hashable, list[_Touch]]) -> bool:
    """Whether threads that are all on these lines are on different ones at any moment."""
    on: dict[tuple[int, int], set[Hashable]] = defaultdict(set)
    for line, touches in lines.items():
        for moment, _ in touches:
            on[moment[:2]].add(line)
    order, samples = sorted(on), Counter(tid for _, tid in on)
    users = Counter((tid, line) for (_, tid), own in on.items() for line in own)
    met, by_chance = 0, 0.0
    for at, (time, tid) in enumerate(order):
        for other in order[at + 1 : bisect_right(order, (time + _ON_LINES_AT_ONCE, 0))]:
            for line in on[time, tid] if other[1] != tid else ():
                met += line in on[other]
                by_chance += users[other[1], line] / samples[other[1]]
    return met < min(0.6 * by_chance, by_chance - 2 * math.sqrt(by_chance))


def _avoid_each_other(meetings: int, by_chance: float) -> bool:
    return meetings < (by_chance - _FEW_MEETINGS) / 2


def _kinds(lines: dict[Hashable, list[_Touch]], slots: int) -> Iterator[tuple[Hashable, str]]:
    """Lines with few samples each, as those of a table have, are judged together."""
    sparse = []
    for line, touches in lines.items():
        if (occupied := _samples(touches) / slots) < _BUSY_LINE:
            sparse.append(line)
        elif not _use_the_same_bytes([touches], _WINDOW):
            yield line, FALSE_SHARING
        elif _is_atomic(touches):
            yield line, ATOMIC
        elif occupied > _TOO_BUSY_FOR_TURNS:  # or else they may take turns with it, under a lock
            yield line, VARIABLE
    if sparse and not _use_the_same_bytes([lines[line] for line in sparse], 1 << 64):
        yield from ((line, FALSE_SHARING) for line in sparse)
    else:
        yield from ((line, ATOMIC) for line in sparse if _is_atomic(lines[line]))


def _use_the_same_bytes(lines: list[list[_Touch]], window: int) -> bool:
    """Bytes that are written, within a line and within so many nanoseconds.

    A write seldom has samples of its own, so a read of the same bytes shows their use as well.
    """
    used: dict[tuple[int, int], int] = defaultdict(int)
    written = overlapping = 0
    for moment, use in (touch for touches in lines for touch in touches):
        used[moment.tid, moment.time // window] |= _bytes(use)
        written |= _bytes(use) * use.operand.writes
    for touches in lines:
        threads = {moment.tid for moment, _ in touches}
        overlapping += _samples(
            (moment, use)
            for moment, use in touches
            if any(
                used.get((tid, moment.time // window), 0) & written & _bytes(use)
                for tid in threads
                if tid != moment.tid
            )
        )
    return overlapping >= _OVERLAPPING * sum(map(_samples, lines))


def _waits(touches: list[_Touch]) -> Iterator[tuple[Moment, Use, float]]:
    """Each sample that may have waited for the line, with how far that is believed."""
    locks = {use.address for _, use in touches if use.operand.atomic}
    slow = [
        (moment, use)
        for moment, use in touches
        if use.operand.slow and (not use.operand.futex or use.address in locks)
    ]
    writes = _samples(touch for touch in touches if touch[1].operand.writes)
    share = min(1.0, _WAITS_FOR_A_WRITE * writes / (_samples(slow) or 1))
    return ((moment, use, share) for moment, use in slow)


def _usual(waits: list[Contended], samples: int) -> Contended | None:
    if not waits:
        return None
    ((line, _),) = Counter(each.line for each in waits).most_common(1)
    usual = next(each for each in waits if each.line == line)
    return usual._replace(share=sum(each.share for each in waits) / samples)


def _is_atomic(touches: list[_Touch]) -> bool:
    atomic = _samples(touch for touch in touches if touch[1].operand.atomic)
    return _WAITS_FOR_A_WRITE * atomic >= _samples(t for t in touches if not t[1].operand.futex)


def _samples(touches: Iterable[_Touch]) -> int:
    return len({moment[:2] for moment, _ in touches})


def _bytes(use: Use) -> int:
    return ((1 << min(use.operand.size, LINE_BYTES)) - 1) << use.address % LINE_BYTES
