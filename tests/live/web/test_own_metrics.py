"""What the exporter says of its own process, also while it reads another procfs."""

import re
import subprocess
import time
from pathlib import Path

import pytest

from testbed.exporter import Metrics, exporter
from testbed.procfs import FakeHost
from testbed.programs import tool


def test_its_own_cpu_time_memory_and_start_are_served(tmp_path):
    before = time.time()
    with exporter(*FakeHost(tmp_path).flags) as server:
        own = Metrics(server.get("/metrics"), prefix="process_")
        folder = Path(f"/proc/{server.process.pid}")
        resident = int(re.search(r"VmRSS:\s+(\d+)", (folder / "status").read_text())[1]) * 1024
        ticks = sum(map(int, (folder / "stat").read_text().rpartition(")")[2].split()[11:13]))
    subprocess.run([tool("promtool"), "check", "metrics"], input=own.text, text=True, check=True)
    assert own.value("resident_memory_bytes") == pytest.approx(resident, rel=0.1)
    assert ticks / 200 < own.value("cpu_seconds_total") < (ticks + 2) / 100  # each is cut
    assert before - 2 < own.value("start_time_seconds") < time.time() + 1
