"""A pipe that nobody writes to stands in for a file whose read never returns."""

import os
import signal

import psutil

from corewatch.sources.offload import MAX_READERS
from tests.support.exporter import exporter
from tests.support.procfs import FakeHost


def block(host, path):
    (host.proc / path).unlink(missing_ok=True)
    os.mkfifo(host.proc / path)


def test_scrapes_and_shutdown_carry_on_and_stuck_readers_are_capped(tmp_path):
    host = FakeHost(tmp_path)
    for pid in range(100, 150):
        host.process(pid, user=pid)
        block(host, f"{pid}/cmdline" if pid % 2 else f"{pid}/environ")
    block(host, "100/stat")
    with exporter(*host.flags) as server:
        for pid in range(200, 204):
            host.process(pid)
            server.scrape_until(lambda m, pid=pid: m.value("process_threads", pid=pid))
        metrics = server.scrape()
        assert metrics.value("process_cpu_seconds_total", pid=149) == 1.49
        assert metrics.value("process_threads", pid=100) is None
        assert metrics.value("scrape_collector_success") == 5
        assert 4 < psutil.Process(server.process.pid).num_threads() <= MAX_READERS + 8
        server.process.send_signal(signal.SIGTERM)
        assert server.process.wait(timeout=2) == 0


def test_one_stuck_read_does_not_keep_the_others_from_their_details(host):
    host.process(10)
    block(host, "10/cmdline")
    host.process(11)
    host.write("11/environ", "SLURM_JOB_ID=77\0")
    assert any("slurm/77" in host.scrape().labels("workload_info", "workload") for _ in range(200))
