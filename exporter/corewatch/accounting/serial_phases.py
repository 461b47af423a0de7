"""A finished run's serial phases. The live account knows one only after a parallel part."""

from collections.abc import Sequence
from itertools import groupby
from statistics import correlation, fmean, linear_regression, pstdev

from corewatch.accounting.phase_splits import mean_code
from corewatch.model.account import IDLE, RESERVED, UNKNOWN, UNSEEN, USEFUL, Account
from corewatch.model.peers import ALWAYS_ONE
from corewatch.model.phases import ALONE, PARALLEL, SerialTime, Stretch

SERIAL = "serial"
AT_WORK = 0.5  # cores, below which it waits for something else
START_UP_SECONDS = 3.0
# As in the live account, cores that its memory ties up are the last to be taken.
UNUSED = (IDLE, RESERVED)
_NOT_THERE = (*UNUSED, UNSEEN, SERIAL)
_LEAST_PARALLEL_SECONDS = 2.0
_NEEDED = 0.1
_GONE = 0.1
_MOSTLY_SEEN = 0.9
_LEAST_LOOKS, _LEAST_SWING, _IN_TURN = 10, 0.02, -0.75  # the last is a correlation
_MOST, _PLAINLY_MORE = 0.6, 1.5


def needs_its_cores(parallel_seconds: float, parallel_work: float, seconds: float) -> bool:
    """Whether it would take notably longer on one core. If not, it is a serial program."""
    longer = parallel_work - parallel_seconds
    return parallel_seconds >= _LEAST_PARALLEL_SECONDS and longer > _NEEDED * seconds


def parallel_part(stretches: Sequence[Stretch]) -> list[int]:
    """The indices of those in which it worked on several cores, if it needs them."""
    own = [at for at, each in enumerate(stretches) if (each.working or 0.0) >= PARALLEL]
    seconds = sum(stretches[at].seconds for at in own)
    work = sum(stretches[at].seconds * (stretches[at].working or 0.0) for at in own)
    return own if own and needs_its_cores(seconds, work, stretches[-1].end) else []


def has_serial_phases(stretches: Sequence[Stretch]) -> bool:
    """A steady use of one and a half cores strays to both sides, and has none."""
    parallel = [stretches[at].working or 0.0 for at in parallel_part(stretches)]
    alone = [each.working or 0.0 for each in stretches if _is_alone(each)]
    return bool(parallel and alone) and fmean(parallel) > _PLAINLY_MORE * fmean(alone)


def width_in_turns(stretches: Sequence[Stretch]) -> int | None:
    """On how many cores the others work, if they do so only while its oldest thread rests.

    That shows even where the turns are far shorter than a look: what the one gets more of a look,
    all of the others get less. Threads that feed each other rise and fall together.
    """
    known = [(s.lead, s.working - s.lead) for s in stretches if s.lead is not None and s.working]
    lead, rest = [each for each, _ in known], [each for _, each in known]
    if len(known) < _LEAST_LOOKS or min(pstdev(lead), pstdev(rest)) < _LEAST_SWING:
        return None
    if correlation(lead, rest) > _IN_TURN or (rests := 1 - fmean(lead)) <= 0:
        return None
    width, slope = fmean(rest) / rests, -linear_regression(lead, rest).slope
    seconds = sum(each.seconds for each in stretches if each.working)
    needed = needs_its_cores(rests * seconds, fmean(rest) * seconds, stretches[-1].end)
    # It does not rest beside the others if they still work where it is always at work.
    in_turn = min(width, slope) > ALONE and width >= PARALLEL and slope > _MOST * width
    return round(width) if needed and in_turn else None


def idle_for_one_core(stretches: Sequence[Stretch], causes: Sequence[str] = UNUSED) -> list[float]:
    """For each stretch, the cores of these causes that only waited for one that worked alone."""
    parallel = [stretches[at] for at in parallel_part(stretches)]
    differ = has_serial_phases(stretches)
    shares = [*map(float, _or_beside([differ and _is_alone(each) for each in stretches]))]
    # Several threads that each sleep for a part of the time are not one that works alone.
    just_one = _or_beside([abs((s.working or 0.0) - 1) <= 1 - ALWAYS_ONE for s in stretches])
    width = _usual_width(parallel) if parallel else 0.0
    if in_turns := width_in_turns(stretches):
        width = max(width, in_turns)
        shares = [max(share, s.lead or 0.0) for share, s in zip(shares, stretches, strict=True)]
    cores, seconds = [], 0.0
    for each, share, one_runs in zip(stretches, shares, just_one, strict=True):
        own = [cause for cause in causes if cause != UNKNOWN or one_runs or in_turns]
        busy = sum(v for cause, v in each.account.items() if cause not in (*own, *_NOT_THERE))
        busy = max(busy, each.working or 0.0)
        missing = min(max(width - busy, 0.0), share * width) * _is_at_work(each)
        seconds += each.seconds * min(missing / max(width - min(busy, width / 2), 1.0), 1.0)
        left = max(missing - each.account.get(SERIAL, 0.0), 0.0)
        cores.append(min(left, unused(each.account, own)))
    return cores if seconds > START_UP_SECONDS else [0.0] * len(stretches)


def with_serial(stretch: Stretch, cores: float, causes: Sequence[str] = UNUSED) -> Stretch:
    return stretch._replace(account=to_serial(stretch.account, cores, causes))


def unused(account: Account, causes: Sequence[str] = UNUSED) -> float:
    return sum(account.get(cause, 0.0) for cause in causes)


def to_serial(account: Account, amount: float, causes: Sequence[str] = UNUSED) -> Account:
    """It takes from each of the causes in turn."""
    for cause in causes:
        if taken := min(account.get(cause, 0.0), amount):
            account, amount = account.plus({cause: -taken, SERIAL: taken}), amount - taken
    return account


def serial_time(stretches: Sequence[Stretch]) -> SerialTime | None:
    """While one core works alone all the others wait, so their loss tells for how long it did."""
    waits = [each for each in stretches if each.account.get(SERIAL)]
    seconds = 0.0
    for each in waits:
        # A core counts as two where the allocation is in halves of cores.
        one = max(each.account.get(USEFUL, 0.0) / max(each.working or 1.0, 1.0), 1.0)
        seconds += each.seconds * min(each.account[SERIAL] / max(occupied(each) - one, one), 1.0)
    if not seconds:
        return None
    lost = sum(each.seconds * each.account[SERIAL] for each in waits)
    width = sum(each.seconds * each.account[SERIAL] * occupied(each) for each in waits) / lost
    code = mean_code((each.code, each.seconds * each.account[SERIAL]) for each in waits)
    return SerialTime(stretches[-1].end, seconds, width, _spans(stretches), code)


def occupied(stretch: Stretch) -> float:
    return sum(v for cause, v in stretch.account.items() if cause not in (*UNUSED, UNSEEN))


def _spans(stretches: Sequence[Stretch]) -> tuple[tuple[float, float], ...]:
    """One begins where the loss is plain, and lasts through dips until that has all but gone."""
    losses = [each.account.get(SERIAL, 0.0) for each in stretches]
    most, spans = max(losses), []
    for _, group in groupby(zip(stretches, losses, strict=True), lambda x: x[1] > _GONE * most):
        if own := [stretch for stretch, lost in group if lost > most / 2]:
            spans.append((own[0].start, own[-1].end))
    return tuple(spans)


def _or_beside(flags: Sequence[bool]) -> list[bool]:
    """A stretch beside a phase holds its beginning or its end."""
    return [any(flags[max(at - 1, 0) : at + 2]) for at in range(len(flags))]


def _is_at_work(stretch: Stretch) -> bool:
    seen = stretch.account.get(UNSEEN, 0.0) <= (1 - _MOSTLY_SEEN) * stretch.account.capacity
    return seen and (stretch.working or 0.0) >= AT_WORK


def _is_alone(stretch: Stretch) -> bool:
    return _is_at_work(stretch) and (stretch.working or 0.0) < ALONE


def _usual_width(parallel: Sequence[Stretch]) -> float:
    """The median by work, which neither a burst nor the edges of a phase move."""
    ranked = sorted(parallel, key=occupied)
    left = sum(each.seconds * occupied(each) for each in ranked) / 2
    for each in ranked:
        if (left := left - each.seconds * occupied(each)) <= 0:
            break
    return occupied(each)
