"""Size and time Prometheus on a fleet whose jobs come and go, and check that only faults fire."""

import argparse
import contextlib
import re
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

import yaml

from benchmarks.fleet import panels, records, sizes
from benchmarks.fleet.server import SCRAPE_SECONDS, Server, server
from corewatch.model.config import AlertSettings
from corewatch.model.snapshot import FULL, LEAN
from corewatch.rules.rule_file import render_rules
from testbed.fleet.layout import LEAST_NODES, Alert, Fleet, churning
from testbed.fleet.nodes import Serves
from testbed.prometheus import PROGRAMS

MAX_RULE_SECONDS = {2: 2.7 / 280, 3: 4.9 / 1000}  # for each node, by Prometheus's major version
WINDOW_SECONDS = 300
PARTS = ("sizes", "rules", "dashboards")
LEAN_RULES = render_rules(f"{WINDOW_SECONDS}s", "0s", AlertSettings(), lean=True)


class Side(NamedTuple):
    title: str
    server: Server
    fleet: Fleet
    rules: str


def timed(sides, count, misses):
    """Each side's median. They take turns, so that a slow minute of the machine slows them all."""
    seconds = [[] for _ in sides]
    print("\nSeconds for one evaluation, with the text of every alert", flush=True)
    for turn in range(1, count + 1):
        for side, own in zip(sides, seconds, strict=True):
            # The first evaluation begins every alert anew.
            _, group = side.server.evaluate(side.rules, 2)
            own.append(group["evaluationTime"])
            print(f"{own[-1]:6.2f} {side.title}", flush=True)
            rules = sorted(group["rules"], key=lambda rule: -rule["evaluationTime"])
            if turn == count:
                for rule in rules[:5]:
                    print(f"  {rule['evaluationTime']:6.2f} {rule['name']}")
                misses += (
                    f"{r['name']}: {r.get('lastError')}" for r in rules if r["health"] != "ok"
                )
                misses += wrong_alerts(side.server, side.fleet)
            side.server.load([])
    return [median(own) for own in seconds]


def wrong_alerts(started, fleet):
    """A job that has just ended or begun may have its alert or not."""
    firing, now = {Alert.of(alert["labels"]) for alert in started.prometheus.alerts()}, time.time()
    lately = range(0, 2 * WINDOW_SECONDS, SCRAPE_SECONDS)
    may = set().union(*(fleet.planted(now - ago) for ago in lately))
    must = fleet.planted(now, age=2 * WINDOW_SECONDS)
    print(
        f"  {len(firing)} alerts fire: {len(firing & must)} of {len(must)} that must, and", end=" "
    )
    print(f"{len(firing - may)} that must not")
    yield from (f"not firing: {' '.join(alert)}" for alert in sorted(must - firing)[:10])
    yield from (f"not planted: {' '.join(alert)}" for alert in sorted(firing - may)[:10])


@contextlib.contextmanager
def scraping(fleet, profile, options):
    serves = Serves(profile, options.whole, SCRAPE_SECONDS)
    with server(fleet, serves, options.prometheus) as started:
        started.wait_for_scrapes(options.nodes)
        yield started


def time_rules(side, profile, options, misses):
    if options.against:
        well, rules = churning(options.nodes), options.against.read_text()
        rules = re.sub(r"(?m)^( +for:) .*", r"\1 0s", rules)
        with scraping(well, profile, options) as started:
            records.make(started, well, rules)
            other = Side(f"{options.against.name}, on the well fleet", started, well, rules)
            own, limit = timed([side, other], options.evaluations, misses)
    else:
        (own,) = timed([side], options.evaluations, misses)
        limit = MAX_RULE_SECONDS[options.prometheus] * options.nodes
    print(f"The median is {own:.2f} s, which is {own / limit:.2f} times the limit of {limit:.2f} s")
    if own > limit:
        misses.append(f"on the {profile} profile the rules take over {limit:.1f} s")


def measure(options, misses):
    fleet, parts = churning(options.nodes, not options.well), options.only or PARTS
    jobs = sum(len(slots or ()) for slots in fleet.nodes.values())
    print(f"{options.nodes:,} nodes, {jobs:,} jobs, {fleet.starts_an_hour():,.0f} starts an hour")
    for profile in options.profiles if {"sizes", "rules"} & set(parts) else (LEAN,):
        print(f"\nThe {profile} profile, with the lean rules", flush=True)
        with scraping(fleet, profile, options) as started:
            scraped = sizes.scraped(started) if "sizes" in parts else None
            records.make(started, fleet, LEAN_RULES)
            if scraped:
                started.evaluate(LEAN_RULES, 1)
                misses += sizes.report(started, fleet, scraped)
                started.load([])
            if "rules" in parts:
                side = Side("the lean rules", started, fleet, LEAN_RULES)
                time_rules(side, profile, options, misses)
            if profile == LEAN and "dashboards" in parts:
                started.evaluate(LEAN_RULES, 2)
                started.load(yaml.load(LEAN_RULES, yaml.CSafeLoader)["groups"])
                misses += panels.report(started, fleet)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--nodes", type=int, default=1000)
    parser.add_argument("--whole", action="store_true", help="add per-core and per-process series")
    parser.add_argument("--well", action="store_true", help="no sick array, and no spare memory")
    parser.add_argument("--profiles", nargs="+", choices=(FULL, LEAN), default=(FULL, LEAN))
    parser.add_argument("--prometheus", type=int, choices=PROGRAMS, default=3)
    parser.add_argument("--evaluations", type=int, default=3, help="that are timed")
    parser.add_argument(
        "--against", type=Path, help="a rule file, whose time on the well fleet is then the limit"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS)
    options, misses = parser.parse_args(), []
    if options.nodes < LEAST_NODES:
        parser.error(f"the faults need {LEAST_NODES} nodes")
    measure(options, misses)
    sys.exit("\n".join(["\nMissed:", *misses]) if misses else 0)


if __name__ == "__main__":
    main()
