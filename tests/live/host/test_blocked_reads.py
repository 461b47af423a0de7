"""A pipe that nobody writes to stands in for a file whose read never returns."""

import signal

import psutil
import pytest

from corewatch.host.offload import MAX_READERS
from testbed.exporter import exporter
from testbed.procfs import FakeHost


def test_scrapes_and_shutdown_carry_on_and_stuck_readers_are_capped(tmp_path):
    host = FakeHost(tmp_path)
    for pid in range(100, 150):
        host.process(pid, user=pid)
        host.block(f"{pid}/cmdline" if pid % 2 else f"{pid}/environ")
    host.block("100/stat")
    with exporter(*host.flags) as server:
        for pid in range(200, 204):
            host.process(pid)
            server.scrape_until(lambda m, pid=pid: m.value("process_threads", pid=pid))
        metrics = server.scrape()
        assert metrics.value("process_cpu_seconds_total", pid=149) == 1.49
        assert metrics.value("process_threads", pid=100) is None
        assert metrics.value("scrape_collector_success") == 5
        assert 4 < psutil.Process(server.process.pid).num_threads() <= MAX_READERS + 9
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(timeout=2) == 0


@pytest.mark.parametrize(("hung", "uid"), [(16, 1000), (300, 1001)], ids=["same", "another user"])
def test_hung_reads_leave_later_processes_their_job_and_are_reported(tmp_path, hung, uid):
    host = FakeHost(tmp_path)
    for pid in range(100, 100 + hung):
        host.process(pid, uid=1000)
        host.block(f"{pid}/cmdline")
    config = tmp_path / "config.yml"
    config.write_text("groups: [{name: later, command_line: later}]\nlimits: {workloads: 999}")
    with exporter(*host.flags, f"--config.file={config}") as server:
        daemon = psutil.Process(server.process.pid)
        server.scrape_until(lambda _: daemon.num_threads() > min(hung, MAX_READERS))
        host.process(900, b"later", uid=uid)
        metrics = server.scrape_until(lambda m: m.select("workload_info", workload="group/later"))
        assert metrics.value("visibility", aspect="details") == 0
        assert f"of {hung} processes" in server.get("/")
        for pid in range(100, 100 + hung):
            host.remove(pid)
        server.scrape_until(lambda metrics: metrics.value("visibility", aspect="details"))
