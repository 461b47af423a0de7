"""A real job in a real cgroup keeps its split, and its turn finds a fault that moves nothing."""

import json
import subprocess
import sys

import pytest

from corewatch.accounting.steady_jobs import LONGEST_TURN_SWEEPS
from testbed.programs import ROOT

pytestmark = [pytest.mark.cluster, pytest.mark.cores]


def test_a_job_that_begins_to_spin_is_found_in_its_turn():
    command = (ROOT / "scripts/isolate-cgroups", sys.executable, "-m", "tests.cluster.turning")
    scrapes = json.loads(subprocess.check_output(command, cwd=ROOT))
    before, after = scrapes["working"], scrapes["spinning"]
    assert sum(each["steady"] for each in before) > len(before) / 2
    first, last = before[1], before[-1]
    seconds = last["observed"] - first["observed"]
    assert last["capacity"] - first["capacity"] == pytest.approx(2 * seconds)
    assert last["useful"] - first["useful"] == pytest.approx(last["cpu"] - first["cpu"], rel=0.03)
    # By the kernel's own count, which the test read beside each scrape.
    assert last["cpu"] == pytest.approx(last["kernel"], abs=0.2)
    assert after[0]["steady"]
    found = next(at for at, each in enumerate(after) if each["capacity"] - each["useful"] > 2)
    assert found <= LONGEST_TURN_SWEEPS + 3
    assert not after[-1]["steady"]
    assert scrapes["ended"]
    assert scrapes["failed"] == []
