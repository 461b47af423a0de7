"""The parts of a finding's words, and how figures and names are put into them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

_LISTED = 5


class Prose(str):
    """Text to which `+=` adds a sentence, or with a leading newline, a line to copy."""

    def __add__(self, more: str) -> "Prose":
        gap = " " if self and more and not more.startswith("\n") else ""
        return Prose(f"{self}{gap}{more}")


_UNSAID = Prose()


@dataclass
class Words:
    """The first four go into labels, so figures that change by the minute belong in the others."""

    happened: Prose = _UNSAID
    evidence: Prose = _UNSAID  # only what bears on the verdict. It is shown last
    now: Prose = _UNSAID
    next_time: Prose = _UNSAID
    cost: Prose = _UNSAID
    measured: Prose = _UNSAID  # is shown before the evidence


def figure(value: float, decimals: int = 0) -> str:
    """With no needless zeros."""
    text = f"{value:.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text


def counted(value: float, noun: str, decimals: int = 0) -> str:
    number = figure(value, decimals)
    return f"{number} {noun}{'' if number == '1' else 'es' if noun.endswith('s') else 's'}"


def listed(weights: Mapping[str, float]) -> str:
    """The heaviest few, in an order that does not change with their weights."""
    heaviest = sorted(weights, key=lambda name: (-weights[name], name))[:_LISTED]
    return ", ".join(sorted(heaviest, key=lambda name: (len(name), name)))


def in_a_row(names: Sequence[str]) -> str:
    return " and ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))


def listed_as(weights: Mapping[str, float], one: str, several: str) -> str:
    """With the words that agree with their number."""
    return f"{listed(weights)} {one if len(weights) == 1 else several}"
