"""The blind cases, and the earlier ones that corewatch was mended against. No name recurs."""

from pathlib import Path
from typing import NamedTuple

from testbed.scoreboard.blind import busy_time, outcomes, second_set, third_set


class TrialSet(NamedTuple):
    kinds: dict  # the trials of each kind of waste
    first: Path  # what the first run of each gave

    @property
    def trials(self):
        return {trial.name: trial for trials in self.kinds.values() for trial in trials}


BLIND = TrialSet(third_set.KINDS, outcomes.FIRST)
EARLIER = TrialSet(
    {kind: (*trials, *second_set.KINDS[kind]) for kind, trials in busy_time.KINDS.items()},
    outcomes.EARLIER_FIRST,
)
TRIALS = BLIND.trials | EARLIER.trials
