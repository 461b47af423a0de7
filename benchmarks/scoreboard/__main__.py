"""Runs the cases, keeps their recordings, and writes the scoreboard from them."""

import argparse
import contextlib
import sys
from dataclasses import replace
from fnmatch import fnmatch
from pathlib import Path

from benchmarks.scoreboard.measure import bench, brief_pace, try_fix
from testbed.scoreboard import launch, recordings, replay, report
from testbed.scoreboard.case import N
from testbed.scoreboard.cases import CASES
from testbed.scoreboard.scores import is_right, named

# Evaluating every second, Prometheus grows dearer as it fills, until it is a noisy neighbour.
CASES_PER_SERVER = 15
# A case does not expect steal, so a run that had much is made again, whatever its verdict.
MOST_STOLEN, TRIES = 0.04, 3
SEEN_AFTER = 5  # seconds, by when a case that follows no other has its series


def parse():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.scoreboard", description=__doc__)
    parser.add_argument("cases", nargs="*", default=["*"], help="names or patterns (default: all)")
    parser.add_argument("--runs", type=int, default=1, help="runs of each case (default: 1)")
    parser.add_argument(
        "--resume", action="store_true", help="keep the recorded runs, and make those missing"
    )
    parser.add_argument("--text", action="store_true", help="print each notification")
    parser.add_argument(
        "--into", type=Path, metavar="DIRECTORY", help="record there, and leave the docs alone"
    )
    parser.add_argument(
        "--unwatched", action="store_true", help="only print throughputs, with no exporter"
    )
    options = parser.parse_args()
    for pattern in options.cases:
        if not any(fnmatch(name, pattern) for name in CASES):
            parser.error(f"no case matches {pattern!r}; there are {', '.join(CASES)}")
    if N < 2:
        parser.error("the cases need at least two cores")
    return options


def show(case, number, run, notifications):
    verdicts = "; ".join(f"{mode}: {named(run.warnings[mode])}" for mode in run.warnings)
    mark = "ok  " if is_right(case, run.warnings["sampling"]) else "MISS"
    print(f"{mark} run {number} {case.name}: {run.throughput:.1f}/s; {verdicts}", end="")
    print(f"; {run.cpus} cores used, and {run.outside_cpus} outside", flush=True)
    if run.fix:
        print("    with {settings}: {throughput:.1f}/s on {cpus} cores".format(**run.fix))
    for alert in notifications:
        for part in ("summary", "description", "now", "next_time"):
            print(f"    {part}: {alert['annotations'].get(part, '')}", flush=True)


def measure(stack, case):
    for _ in range(TRIES):
        run, notifications = stack.run(case)
        if run.stolen_cpus <= MOST_STOLEN * N:
            break
        print(f"     {case.name}: the hypervisor took {run.stolen_cpus} cores", flush=True)
    return replace(run, fix=case.expected and try_fix(case, notifications)), notifications


def was_held_back(run):
    """After several short jobs, an exporter gives the next no series until it has outlived them."""
    waiting = (v for name, _, v in run.series["sampling"] if name.endswith("newcomer_demand_cpus"))
    return any(cpus and cpus > 0.2 for values in waiting for cpus in values[SEEN_AFTER:])


@contextlib.contextmanager
def skipping(case, skipped):
    """One case that fails must not cost the others their runs."""
    try:
        yield
    except Exception as error:
        print(f"FAIL {case.name}: {type(error).__name__}: {error}", flush=True)
        skipped.append(case)


def record(wanted, directory, with_text, skipped):
    with contextlib.ExitStack() as servers:
        served = 0
        for number, case in wanted:
            failures = len(skipped)
            with skipping(case, skipped):
                if served % CASES_PER_SERVER == 0:
                    servers.close()
                    stack = servers.enter_context(bench())
                run, notifications = measure(stack, case)
                if served % CASES_PER_SERVER and was_held_back(run):
                    servers.close()
                    stack, served = servers.enter_context(bench()), 0
                    run, notifications = measure(stack, case)
                recordings.append(directory, case.name, run)
                show(case, number, run, notifications if with_text else [])
            # A failure may be the servers', so they start anew after one.
            served = served + 1 if len(skipped) == failures else 0


def prepared(cases, skipped):
    """Those whose inputs could be made. This comes first, so that no exporter sees it."""
    launch.build()
    for case in cases:
        with skipping(case, skipped):
            launch.prepare(case)
    return [case for case in cases if case not in skipped]


def score(cases, options, skipped):
    directory = options.into or recordings.DIRECTORY
    if not options.resume:
        for case in cases:
            recordings.path(directory, case.name).unlink(missing_ok=True)
    made = {case.name: len(recordings.load(directory, case.name)) for case in cases}
    lacking = [case for case in cases if made[case.name] < options.runs]
    ready = prepared(lacking, skipped) if lacking else []
    wanted = [(n, c) for n in range(1, options.runs + 1) for c in ready if made[c.name] < n]
    try:
        record(wanted, directory, options.text, skipped)
    except KeyboardInterrupt:
        sys.exit("Interrupted. --resume carries on from here.")
    print(report.summary(directory))
    if not options.into:
        report.PAGE.write_text(report.page())
        replay.write_known_misses()


def main():
    options, skipped = parse(), []
    chosen = [c for c in CASES.values() if any(fnmatch(c.name, p) for p in options.cases)]
    if options.unwatched:
        for case in prepared(chosen, skipped):
            with skipping(case, skipped):
                print("{}: {}/s on {} cores".format(case.name, *brief_pace(case)), flush=True)
    else:
        score(chosen, options, skipped)
    if skipped:
        sys.exit(f"These failed: {' '.join(dict.fromkeys(case.name for case in skipped))}")


main()
