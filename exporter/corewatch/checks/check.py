"""How a check is declared: conditions on signals, what it says, and its runbook."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from corewatch.checks.signal import Signal

PREFIX = "Corewatch"


class Condition(NamedTuple):
    """A signal with other labels than the check's is matched on the labels that they share."""

    signal: Signal
    comparison: Literal[">", "<"] | None = None
    threshold: str = ""
    negated: bool = False
    match: tuple[tuple[str, str], ...] = ()  # label, and its values joined by |


def above(signal: Signal, threshold: str) -> Condition:
    return Condition(signal, ">", threshold)


def below(signal: Signal, threshold: str) -> Condition:
    return Condition(signal, "<", threshold)


def present(signal: Signal, **match: str) -> Condition:
    return Condition(signal, match=tuple(match.items()))


def unless(condition: Condition) -> Condition:
    """Also true where the signal could not be measured."""
    return condition._replace(negated=not condition.negated)


class Figure(NamedTuple):
    """`style` is 0, 1 or 2 (decimals), percent, gib (of bytes), or a label to list."""

    signal: Signal
    style: str


class Sentence(NamedTuple):
    """Said only where its conditions hold and all its figures were measured."""

    parts: tuple[str | Figure, ...]
    when: tuple[Condition, ...]

    @property
    def figures(self) -> list[Figure]:
        return [part for part in self.parts if isinstance(part, Figure)]

    @property
    def ends_line(self) -> bool:
        return isinstance(last := self.parts[-1], str) and last.endswith("\n")


LISTED = 5  # a figure lists at most so many label values, largest first


def say(text: str, *signals: Signal, when: tuple[Condition, ...] = ()) -> Sentence:
    """Each `{style}` in the text takes the next signal."""
    pieces = re.split(r"\{(\w+)\}", text)
    figures = [Figure(*pair) for pair in zip(signals, pieces[1::2], strict=True)]
    parts: list[str | Figure] = [*pieces]
    parts[1::2] = figures
    return Sentence(tuple(filter(None, parts)), when)


class Guide(NamedTuple):
    """A runbook's sections: paragraphs, `code` spans and indented code blocks."""

    meaning: str
    confirm: str
    now: str
    next_time: str
    harmless: str


@dataclass(frozen=True, eq=False)
class Check:
    """Applies where all of `requires` hold, and all of one list in `any_of`.

    `cost` must be measured wherever it applies; its labels are the alert's subject.
    """

    name: str  # without the prefix
    severity: Literal["critical", "warning", "info"]
    title: str  # follows the subject, as in "slurm/4711 waits for its CPU quota"
    cost: Signal
    requires: tuple[Condition, ...]
    evidence: tuple[Sentence, ...]
    now: tuple[Sentence, ...]
    next_time: tuple[Sentence, ...]
    guide: Guide
    any_of: Mapping[str, tuple[Condition, ...]] = field(default_factory=dict)  # by description
    unit: Literal["cores", "GPUs"] | None = "cores"  # None where the cost is no loss
    yields_to: tuple[str, ...] = ()  # checks that name the problem better, where they apply

    @property
    def record(self) -> str:
        return "corewatch:check:" + re.sub(r"(?<=.)(?=[A-Z])", "_", self.name).lower()

    @property
    def conditions(self) -> list[Condition]:
        return [*self.requires, *(c for group in self.any_of.values() for c in group)]

    @property
    def across_nodes(self) -> bool:
        return any(condition.signal.across_nodes for condition in self.conditions)

    def signals(self) -> Iterator[Signal]:
        yield self.cost
        yield from (condition.signal for condition in self.conditions)
        for sentence in (*self.evidence, *self.now, *self.next_time):
            yield from (figure.signal for figure in sentence.figures)
            yield from (condition.signal for condition in sentence.when)
