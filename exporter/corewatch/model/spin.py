"""What sampling saw the busy threads do."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class ProcessSpin:
    # Share of its run time that each busy thread spent waiting, by thread id.
    spin_ratios: Mapping[int, float] = field(default_factory=dict)
    runtime: str = ""  # the runtime that owns the busy threads


@dataclass(frozen=True, slots=True)
class SpinReading:
    """Processes that could not be sampled are left out."""

    processes: Mapping[int, ProcessSpin] = field(default_factory=dict)
