"""Every case, by the part of the scoreboard that it belongs to."""

from benchmarks.scoreboard import tuning

PARTS = {"Tuning": (*tuning.HEALTHY, *tuning.SICK)}
CASES = {case.name: case for cases in PARTS.values() for case in cases}
