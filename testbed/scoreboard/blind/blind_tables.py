"""The scoreboard's tables of the blind cases."""

from testbed.scoreboard.blind import outcomes
from testbed.scoreboard.blind.outcomes import slowdown, won_back
from testbed.scoreboard.blind.trial_sets import BLIND, EARLIER, TRIALS
from testbed.scoreboard.report_fixes import ENOUGH
from testbed.scoreboard.tables import share, table


def _fault(name, results):
    return TRIALS[name].fault(results[name]["findings"])


def figures(results):
    """Sick cases that are right, healthy ones that are flagged, and fixes that worked."""
    parts = [part for part in map(won_back, results.values()) if part is not None]
    return (
        share([not _fault(name, results) for name in results if TRIALS[name].twin]),
        share([bool(_fault(name, results)) for name in results if not TRIALS[name].twin]),
        share([part >= ENOUGH for part in parts]),
    )


def _verdict(name, results):
    fault = _fault(name, results)
    return f"**{fault}**" if fault else "right"


def _fix(outcome):
    if (part := won_back(outcome)) is None:
        return ""
    bold = "**" * (part < ENOUGH)
    return f"`{outcome['fix']['settings']}`: {bold}{part:.0%}{bold}"


def _cells(trial, first, latest):
    if trial.name not in first:
        return ["", "not run", "", ""]
    again = (_verdict(trial.name, latest), _fix(latest[trial.name])) if trial.name in latest else ()
    return [
        f"{slowdown(first[trial.name]):.2f}" if trial.twin else "healthy",
        _verdict(trial.name, first),
        _fix(first[trial.name]),
        ", ".join(filter(None, again)),
    ]


def _cases(trial_set, latest):
    first = outcomes.load(trial_set.first)
    rows = [
        [kind, f"`{trial.name}`", trial.about, *_cells(trial, first, latest)]
        for kind, trials in trial_set.kinds.items()
        for trial in trials
    ]
    heading = ["Kind", "Case", "Program", "Slowdown", "First verdict", "Fix, and loss won back"]
    return table([*heading, "Run again"], rows)


def _summary(trial_set, latest, first_title, again_title):
    first = outcomes.load(trial_set.first)
    yield [first_title, *figures(first)]
    if again := {name: latest[name] for name in first if name in latest}:
        yield [f"{again_title}, with {len(again)} run again after mending", *figures(first | again)]


def blocks():
    latest = outcomes.load(outcomes.LATEST)
    rows = [
        *_summary(BLIND, latest, "First run, with nothing fitted to them", "The same"),
        *_summary(EARLIER, latest, "Two earlier sets' first runs, before mending", "Those sets"),
    ]
    heading = ["Blind cases", "Sick, right", "Healthy, flagged", "Fixes that won back half"]
    return {
        "blind_summary": table(heading, rows),
        "blind_cases": _cases(BLIND, latest),
        "earlier_blind_cases": _cases(EARLIER, latest),
    }
