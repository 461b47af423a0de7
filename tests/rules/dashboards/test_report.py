"""The Fleet dashboard's totals against `corewatch report`, on a range that holds whole jobs."""

import json
import subprocess
import time

import pytest

from testbed.dashboards import history
from testbed.dashboards.cluster import JOBS, core_hours
from testbed.exporter import COREWATCH

WHOLE = {"since": 0, "until": 90}


def report(server, by):
    since = f"--since={int(time.time()) - history.START + 60}s"
    command = COREWATCH, "report", since, f"--by={by}", "--json"
    output = subprocess.check_output((*command, f"--prometheus.url=http://{server.address}"))
    return {row["name"]: row for row in json.loads(output)["rows"]}


@pytest.mark.parametrize(("title", "by"), [("Users", "user"), ("Accounts", "account")])
def test_each_owners_hours_and_waste_are_those_of_the_report(server, board, title, by):
    shown, reported = board("fleet", **WHOLE)(title), report(server, by)
    assert shown.keys() == reported.keys()
    for name, row in reported.items():
        wanted = [row["core_hours"], row["wasted_core_hours"]]
        assert [shown[name]["Out of"], shown[name]["Wasted"]] == pytest.approx(wanted, 0.02), name


def test_each_causes_hours_are_those_of_the_report(server, board):
    reported = {cause: row["core_hours"] for cause, row in report(server, "cause").items()}
    shown = board("fleet", **WHOLE)("Where the core-hours")
    # The report keeps the cause of a wait for a stolen node, and calls it the site's loss.
    waits = report(server, "cause")["node_imbalance"]["site_core_hours"]
    reported["node_imbalance"] -= waits
    reported["steal"] += waits
    # Only a report knows that a job's idle cores waited for a serial phase, as one job's do here.
    # Its idle share swings by a tenth, so on average it is that far below its widest.
    (swinging,) = (job for job in JOBS if job.command == "stata")
    moved = reported["serial"] - shown["serial"]
    assert 0 < moved < 0.1 * core_hours([swinging])["idle"]
    reported["serial"] -= moved
    reported["idle"] += moved
    # Fleet splits a job's unseen moments like the rest of it, and the report keeps them apart.
    unseen = reported.pop("unseen")
    assert unseen < 0.01 * sum(reported.values())
    assert sum(shown.values()) == pytest.approx(sum(reported.values()) + unseen, 0.005)
    assert shown == pytest.approx(reported, 0.02)
