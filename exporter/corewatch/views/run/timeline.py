"""A whole run in bounded memory: its use over time, and how long each finding held."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice
from types import MappingProxyType
from typing import NamedTuple

from msgspec.structs import replace

from corewatch.accounting.phase_splits import mean_code, mean_shares
from corewatch.model.account import Account
from corewatch.model.findings import Finding

MOST_SLICES, MOST_PLACES = 120, 8
# A finding is reported if it held for this share of the run, or for as long as the rules ask.
_LASTING_SHARE = 0.1
LASTING_SECONDS = 600.0


class Slice(NamedTuple):
    """The field names are those of the JSON output. None means that it was not measured."""

    start_seconds: float
    end_seconds: float
    used_cpus: float | None
    spinning_cpus: float | None
    queued_cpus: float | None
    used_gpus: float | None
    memory_bytes: int | None
    account: Account = Account()  # in mean cores
    # For its phases alone. See Stretch.
    code: Mapping[str, float] = MappingProxyType({})
    steps: Mapping[str, float] = MappingProxyType({})
    working: float | None = None
    lead: float | None = None

    @property
    def seconds(self) -> float:
        return self.end_seconds - self.start_seconds

    def document(self) -> dict[str, object]:
        return dict(islice(self._asdict().items(), self._fields.index("code")))


def merged(slices: Sequence[Slice]) -> Slice:
    whole = sum(each.seconds for each in slices)

    def mean(figure: str) -> float | None:
        known = [(getattr(s, figure), s.seconds) for s in slices if getattr(s, figure) is not None]
        return sum(value * seconds for value, seconds in known) / whole if known else None

    return Slice(
        slices[0].start_seconds,
        slices[-1].end_seconds,
        mean("used_cpus"),
        mean("spinning_cpus"),
        mean("queued_cpus"),
        mean("used_gpus"),
        max(filter(None, (each.memory_bytes for each in slices)), default=None),
        reduce(
            lambda cores, each: cores.plus(each.account, each.seconds / whole), slices, Account()
        ),
        dict(islice(mean_code((s.code, s.seconds) for s in slices).items(), MOST_PLACES)),
        dict(islice(mean_shares((s.steps, s.seconds) for s in slices).items(), MOST_PLACES)),
        mean("working"),
        mean("lead"),
    )


def in_equal_parts(slices: Sequence[Slice], number: int) -> list[Slice]:
    step = slices[-1].end_seconds / number
    return [
        merged(
            [
                s._replace(start_seconds=start, end_seconds=end)
                for s in slices
                if (start := max(s.start_seconds, at * step))
                < (end := min(s.end_seconds, (at + 1) * step))
            ]
        )
        for at in range(number)
    ]


class Timeline:
    def __init__(self) -> None:
        self.slices: list[Slice] = []

    def add(self, latest: Slice) -> None:
        slices = self.slices
        slices.append(latest)
        if len(slices) > MOST_SLICES:
            at = min(range(MOST_SLICES), key=lambda i: slices[i].seconds + slices[i + 1].seconds)
            slices[at : at + 2] = [merged(slices[at : at + 2])]


@dataclass
class _Spell:
    finding: Finding  # as it was at its costliest
    start: float
    end: float


@dataclass
class _Spells:
    longest: _Spell
    latest: _Spell
    seconds: float = 0.0  # between verdicts that both found it


class Episodes:
    """One record for each alert and subject, however often it comes and goes."""

    def __init__(self) -> None:
        self.judged_until: float | None = None
        self._records: dict[tuple[str, ...], _Spells] = {}

    def add(self, found: Iterable[Finding], start: float, end: float) -> None:
        """The verdict on one window, in seconds since the run began."""
        for finding in found:
            key = (finding.name, *finding.labels.values())
            fresh = _Spell(finding, start, end)
            record = self._records.setdefault(key, _Spells(fresh, fresh))
            if record.latest.end < start:
                record.latest = fresh
            spell = record.latest
            if spell.end == self.judged_until:
                record.seconds += end - spell.end
            spell.end = end
            if finding.lost >= spell.finding.lost:
                spell.finding = finding
            record.longest = max(record.longest, spell, key=lambda each: each.end - each.start)
        self.judged_until = end

    def seconds_of(self, finding: Finding) -> float:
        return self._records[(finding.name, *finding.labels.values())].seconds

    def lasting(self) -> list[Finding]:
        """Each with its longest spell, and its mean cost over the run."""
        run = self.judged_until or 0.0
        return [
            replace(
                (spell := each.longest).finding,
                span=(spell.start, spell.end),
                lost=spell.finding.lost * max(each.seconds, spell.end - spell.start) / run,
            )
            for each in self._records.values()
            if each.seconds >= min(_LASTING_SHARE * run, LASTING_SECONDS)
        ]
