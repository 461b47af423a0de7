"""The parts of a run in which it behaved in one way."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

from msgspec import Struct

from corewatch.model.account import Account

# Cores at work. Between the two, a helper may run beside one thread, or two may take turns.
ALONE, PARALLEL = 1.3, 1.6
_NOTHING: Mapping[str, float] = MappingProxyType({})


class Stretch(NamedTuple):
    """The finest part of a run that is known. Times are in seconds since the run began."""

    start: float
    end: float
    account: Account  # in mean cores, on all nodes
    working: float | None = None  # the cores that it wanted for work, and not to spin
    code: Mapping[str, float] = _NOTHING  # the share of its samples in each place
    steps: Mapping[str, float] = _NOTHING  # the share of it in which each step ran
    lead: float | None = None  # the part of `working` that its oldest thread did

    @property
    def seconds(self) -> float:
        return self.end - self.start


class Phase(Struct, frozen=True, omit_defaults=True):
    """The archive stores it as JSON."""

    start: float  # in seconds since the run began
    end: float
    account: dict[str, float]  # in mean cores
    kind: int = 0  # phases that are alike share a number
    code: tuple[tuple[str, float], ...] = ()  # places, with their shares of the samples
    steps: tuple[str, ...] = ()  # of the batch system, as in "0 (align)"

    @property
    def seconds(self) -> float:
        return self.end - self.start


class SerialTime(NamedTuple):
    """The part of a run that one core did alone, while the rest had to wait for it."""

    run_seconds: float
    seconds: float
    width: float  # the cores that it uses at other times
    spans: tuple[tuple[float, float], ...]  # in which it lay
    code: Mapping[str, float]

    @property
    def countable(self) -> bool:
        """Or else it came in pieces so short that they ran together."""
        return sum(end - start for start, end in self.spans) < 1.25 * self.seconds
