"""Series as Prometheus sees them, so that a verdict needs no server."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple


class Sample(NamedTuple):
    name: str  # in full, with the corewatch_ prefix
    labels: Mapping[str, str]
    value: float


class Scrape(NamedTuple):
    time: float
    samples: Sequence[Sample]
