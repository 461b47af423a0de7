"""Splits a run where its behaviour changes, for `run` and for `job`.

Neighbours are joined, the most alike first, until all that are left differ plainly: by a good part
of the job's cores, and by more than they vary within themselves.
"""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations, pairwise

from corewatch.model.account import IDLE, RESERVED, UNKNOWN
from corewatch.model.code import UNNAMED_PLACE
from corewatch.model.jobs import summed
from corewatch.model.phases import Phase, Stretch

MOST_KINDS = 6
_PLAIN = 0.25  # of the cores that it uses, or of its samples
_NOISES = 4.5  # standard errors. The best of a hundred cuts through noise reaches about 3.5
_SHORTEST_SHARE, _SHORTEST_SECONDS = 0.03, 1.0
_CODE_WEIGHT = 0.4  # so it takes other code in most of the samples to make another phase
_PLACES, _PLACE_SHARE = 3, 0.05
# The same unused cores may be booked now as one of these and now as another.
_UNUSED = (IDLE, RESERVED, UNKNOWN, "serial")
_WELL_NAMED = 0.3
_LINE = re.compile(r":[0-9]+(?=\))")
_STEPS, _STEP_SHARE = 8, 0.25

_Traits = dict[tuple[str, str], float]  # by aspect and name


class _Segment:
    def __init__(self, stretches: list[Stretch], traits: _Traits, scatter: float = 0.0) -> None:
        self.stretches, self.traits = stretches, traits
        self.seconds = sum(each.seconds for each in stretches)
        self.scatter = scatter  # of its stretches around its traits, squared and times seconds

    def cost_of(self, other: "_Segment") -> float:
        """The scatter that joining them adds."""
        weight = self.seconds * other.seconds / (self.seconds + other.seconds)
        return weight * _distance(self.traits, other.traits) ** 2

    def joined(self, other: "_Segment") -> "_Segment":
        share = other.seconds / (self.seconds + other.seconds)
        ours, theirs = self.traits, other.traits
        traits = {
            key: (1 - share) * ours.get(key, 0.0) + share * theirs.get(key, 0.0)
            for key in ours | theirs
        }
        scatter = self.scatter + other.scatter + self.cost_of(other)
        return _Segment(self.stretches + other.stretches, traits, scatter)


def phases_of(stretches: Sequence[Stretch]) -> tuple[Phase, ...]:
    """They follow each other with no gap, and their accounts add up to that of the stretches."""
    if not (stretches := [each for each in stretches if each.seconds > 0]):
        return ()
    traits = _traits(stretches)
    segments = [_Segment([each], own) for each, own in zip(stretches, traits, strict=True)]
    shortest = max(_SHORTEST_SHARE * sum(each.seconds for each in segments), _SHORTEST_SECONDS)
    segments = _distinct(segments, shortest)
    kinds = _kinds(segments)
    return tuple(_phase(each.stretches, kind) for each, kind in zip(segments, kinds, strict=True))


def mean_shares(weighted: Iterable[tuple[Mapping[str, float], float]]) -> dict[str, float]:
    """Largest first."""
    sums: dict[str, float] = defaultdict(float)
    whole = 0.0
    for shares, weight in weighted:
        whole += weight
        for name, share in shares.items():
            sums[name] += share * weight
    return {name: sums[name] / whole for name in sorted(sums, key=lambda n: -sums[n]) if whole}


def mean_code(weighted: Iterable[tuple[Mapping[str, float], float]]) -> dict[str, float]:
    """Over the time that had samples, and with each function at its usual line."""
    usual: dict[str, str] = {}
    shares: dict[str, float] = defaultdict(float)
    for place, share in mean_shares(each for each in weighted if each[0]).items():
        shares[usual.setdefault(_LINE.sub("", place), place)] += share
    return dict(sorted(shares.items(), key=lambda item: -item[1]))


def function_in(place: str) -> str:
    return place.partition(" (")[0].partition(" in ")[0]


def _functions(code: Mapping[str, float]) -> _Traits:
    """Names may come late, so what is unnamed says nothing of a change."""
    named = {place: share for place, share in code.items() if place != UNNAMED_PLACE}
    traits: _Traits = defaultdict(float)
    for place, share in named.items() if (whole := sum(named.values())) >= _WELL_NAMED else ():
        traits["code", function_in(place)] += _CODE_WEIGHT * share / whole
    return traits


def _traits(stretches: Sequence[Stretch]) -> list[_Traits]:
    """Unused cores are left out, or a small job in a large allocation would never change."""
    held = [{c: v for c, v in s.account.items() if c not in _UNUSED} for s in stretches]
    cores = max(1.0, *(sum(each.values()) for each in held))
    codes = [_functions(each.code) for each in stretches]
    code, found = next(filter(None, codes), {}), []
    for stretch, account, own in zip(stretches, held, codes, strict=True):
        code = own or code  # a want of samples is no change
        traits = {("cause", cause): each / cores for cause, each in account.items()}
        traits["cause", IDLE] = 1 - sum(account.values()) / cores
        traits |= {("step", step): share for step, share in stretch.steps.items()}
        found.append(traits | code)
    return found


def _distance(one: _Traits, other: _Traits) -> float:
    """The share that moved, in the aspect in which most did."""
    moved = {"cause": 0.0, "code": 0.0, "step": 0.0}
    for key in one | other:
        moved[key[0]] += abs(one.get(key, 0.0) - other.get(key, 0.0))
    return max(moved["cause"] / 2, moved["code"] / 2, min(moved["step"], 1.0))


def _distinct(segments: list[_Segment], shortest: float) -> list[_Segment]:
    def cost(one: _Segment, other: _Segment) -> float:
        """Of joining them, which is infinite where they must stay apart."""
        added, count = one.cost_of(other), len(one.stretches) + len(other.stretches)
        # A single stretch may only straddle a change.
        if any(each.seconds < shortest or len(each.stretches) < 2 for each in (one, other)):
            return added
        noise = (one.scatter + other.scatter) / max(count - 2, 1)
        plain = _distance(one.traits, other.traits) >= _PLAIN and added > _NOISES**2 * noise
        return math.inf if plain else added

    # Most jobs of an archive are steady, and need not be joined pair by pair.
    if all(_distance(segments[0].traits, each.traits) < _PLAIN / 2 for each in segments):
        return [_Segment([each.stretches[0] for each in segments], {})]
    costs = [cost(*pair) for pair in pairwise(segments)]
    while costs and (least := min(costs)) < math.inf:
        at = costs.index(least)
        segments[at : at + 2] = [segments[at].joined(segments[at + 1])]
        first = max(at - 1, 0)
        costs[first : at + 2] = [cost(*pair) for pair in pairwise(segments[first : at + 2])]
    return segments


def _kinds(segments: Sequence[_Segment]) -> list[int]:
    """Numbered as they first appear. Steps of one name are alike, whatever their numbers."""
    groups: dict[tuple[int, ...], _Segment] = {}
    for at, segment in enumerate(segments):
        traits: _Traits = defaultdict(float)
        for (aspect, name), share in segment.traits.items():
            traits[aspect, name.partition(" ")[2] if aspect == "step" else name] += share
        groups[at,] = _Segment(segment.stretches, dict(traits))
    while len(groups) > 1:
        pairs = combinations(groups, 2)
        apart, one, other = min(
            (_distance(groups[a].traits, groups[b].traits), a, b) for a, b in pairs
        )
        if apart >= _PLAIN and len(groups) <= MOST_KINDS:
            break
        groups[one + other] = groups.pop(one).joined(groups.pop(other))
    kinds = {at: kind for kind, group in enumerate(sorted(groups, key=min)) for at in group}
    return [kinds[at] for at in range(len(segments))]


def _phase(stretches: Sequence[Stretch], kind: int) -> Phase:
    seconds = sum(each.seconds for each in stretches)
    account = summed(summed([each.account], each.seconds / seconds) for each in stretches)
    code = mean_code((each.code, each.seconds) for each in stretches)
    steps = mean_shares((each.steps, each.seconds) for each in stretches)
    # The edge of a neighbour's step is left out, and one of many short steps is not.
    least = _STEP_SHARE * max(steps.values(), default=0.0) * (sum(steps.values()) > _STEP_SHARE)
    own = [step for step, share in steps.items() if share >= least > 0][:_STEPS]
    return Phase(
        stretches[0].start,
        stretches[-1].end,
        {cause: round(cores, 4) for cause, cores in account.items()},
        kind,
        tuple((p, round(share, 3)) for p, share in code.items() if share >= _PLACE_SHARE)[:_PLACES],
        tuple(sorted(own, key=lambda step: (len(step.partition(" ")[0]), step))),
    )
