"""Runs the blind cases under `corewatch run`, with their twins and their printed fixes."""

import argparse
import subprocess
import sys
from fnmatch import fnmatch
from pathlib import Path

from testbed.scoreboard import fixes, launch, report
from testbed.scoreboard.blind import outcomes, trial_runs
from testbed.scoreboard.blind.trial import TEXT
from testbed.scoreboard.blind.trial_sets import BLIND, EARLIER

FAILURES = (launch.EndedEarly, subprocess.SubprocessError, OSError)


def try_fix(program, findings):
    """Run it again with the first fix that is printed, that of a warning before that of a note."""
    for finding in sorted(findings, key=lambda finding: finding["severity"] == "info"):
        if fix := fixes.extract({part: finding[part] or "" for part in TEXT}, limited=False):
            try:
                pace = trial_runs.throughput(trial_runs.with_fix(fix, program))
            except FAILURES as error:
                print(f"     it does not run with {fix}: {error}", flush=True)
                pace = 0
            return {"text": fix.text, "settings": str(fix), "throughput": pace}
    return None


def measure(trial):
    # The twin goes first, so that its failure cannot cost a verdict that has been given.
    twin = trial.twin and trial_runs.throughput(trial.twin)
    pace, said = trial_runs.watched(trial.program)
    findings = [{key: f[key] for key in ("alert", "severity", *TEXT)} for f in said["findings"]]
    outcome = {"throughput": pace, "findings": findings}
    if trial.twin:
        outcome |= {"twin": twin, "fix": try_fix(trial.program, findings)}
    return outcome


def show(trial, outcome, with_text):
    fault = trial.fault(outcome["findings"])
    paces = {"own": outcome["throughput"], "twin": outcome.get("twin")}
    if fix := outcome.get("fix"):
        paces[fix["settings"]] = fix["throughput"]
    rates = ", ".join(f"{name} {pace}/s" for name, pace in paces.items() if pace is not None)
    print(f"{'MISS' if fault else 'ok  '} {trial.name}: {fault or 'right'}; {rates}", flush=True)
    for finding in outcome["findings"] if with_text else ():
        print(*(f"    {key}: {text}" for key, text in finding.items()), sep="\n", flush=True)


def main():
    parser = argparse.ArgumentParser(prog=f"python -m {__spec__.name}", description=__doc__)
    parser.add_argument("cases", nargs="*", default=["*"], help="names or patterns (default: all)")
    parser.add_argument("--earlier", action="store_true", help="take them from the earlier sets")
    parser.add_argument("--text", action="store_true", help="print each finding")
    parser.add_argument(
        "--into", type=Path, metavar="FILE", help="record later runs there, not in the docs"
    )
    options = parser.parse_args()
    trial_set = EARLIER if options.earlier else BLIND
    trials = trial_set.trials
    for pattern in options.cases:
        if not any(fnmatch(name, pattern) for name in trials):
            parser.error(f"no case matches {pattern!r}; there are {', '.join(trials)}")
    failed = []
    for name, trial in trials.items():
        if not any(fnmatch(name, pattern) for pattern in options.cases):
            continue
        try:
            outcome = measure(trial)
        except FAILURES as error:
            print(f"FAIL {name}: {error}", flush=True)
            failed.append(name)
        else:
            outcomes.record(trial_set.first, options.into or outcomes.LATEST, name, outcome)
            show(trial, outcome, options.text)
    if not options.into:
        report.PAGE.write_text(report.page())
    if failed:
        sys.exit(f"These did not run, and nothing was recorded for them: {' '.join(failed)}")


if __name__ == "__main__":
    main()
