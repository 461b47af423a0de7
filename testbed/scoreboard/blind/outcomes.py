"""What the blind cases' runs gave, on disk. The first result is never replaced."""

import json
from pathlib import Path

FIRST = Path(__file__).with_name("first.json")
EARLIER_FIRST = Path(__file__).with_name("earlier_first.json")
LATEST = Path(__file__).with_name("latest.json")  # the cases that were run again


def load(file):
    """By case: the findings and throughput, and for a sick one its twin's and its fix."""
    return json.loads(file.read_text()) if file.exists() else {}


def keep(file, name, outcome):
    file.write_text(json.dumps(load(file) | {name: outcome}, indent=1) + "\n")


def record(first, again, name, outcome):
    """Keep a case's first outcome in one file, and any later one in the other."""
    keep(again if name in load(first) else first, name, outcome)


def slowdown(outcome):
    return outcome["twin"] / outcome["throughput"]


def won_back(outcome):
    """The share of what it lacks of its twin's throughput that its fix gave back, or None."""
    if not outcome.get("fix") or slowdown(outcome) <= 1:
        return None
    own = outcome["throughput"]
    return (outcome["fix"]["throughput"] - own) / (outcome["twin"] - own)
