"""The two sets of blind cases. No name is in both."""

from pathlib import Path
from typing import NamedTuple

from testbed.scoreboard.blind import busy_time, outcomes, second_set


class TrialSet(NamedTuple):
    kinds: dict  # the trials of each kind of waste
    first: Path  # what the first run of each gave

    @property
    def trials(self):
        return {trial.name: trial for trials in self.kinds.values() for trial in trials}


BLIND = TrialSet(second_set.KINDS, outcomes.SECOND_SET_FIRST)
EARLIER = TrialSet(busy_time.KINDS, outcomes.FIRST)  # corewatch has since been mended against it
TRIALS = BLIND.trials | EARLIER.trials
