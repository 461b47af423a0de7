"""The process of a steady job is read only in part, and nothing of its counters is lost by that."""

import contextlib
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from corewatch.host.files import HostPaths
from corewatch.host.offload import Offload
from corewatch.host.procfs import threads
from corewatch.host.procfs.process_table import ProcessScanner
from corewatch.model.cgroups import Membership
from testbed.programs import running, wait_for

INTERVAL = 0.5  # as far as the scanner knows. Each lasts until a thread has had a share of that
PROGRAM = """
import hashlib, os, sys, threading
def work(wait):
    wait()
    while True:
        hashlib.sha256(bytes(1 << 16))
go = threading.Event()
for wait in (int, go.wait):
    thread = threading.Thread(target=work, args=[wait], daemon=True)
    thread.start()
    print(thread.native_id, flush=True)
for line in sys.stdin:
    exec(line)
    print(flush=True)
"""


class Steady:
    def __init__(self, process, scanner):
        self.process, self._scanner = process, scanner
        self.worker, self.resting = (int(process.stdout.readline()) for _ in range(2))

    def counters(self, tid):
        text = Path(f"/proc/{self.process.pid}/task/{tid}/schedstat").read_text()
        return [*map(int, text.split())]

    def scan(self, after_work_of=None, steady=True):
        if after_work_of:
            before = self.counters(after_work_of)[0]
            wait_for(lambda: self.counters(after_work_of)[0] > before + 0.2 * INTERVAL * 1e9)
        pid = self.process.pid
        return self._scanner.scan(INTERVAL, only=[pid], steady={pid} if steady else ())[pid]

    def do(self, line):
        print(line, file=self.process.stdin, flush=True)
        self.process.stdout.readline()


@pytest.fixture
def job():
    scanner = ProcessScanner(HostPaths(), Offload(), lambda _: Membership())
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with running(sys.executable, "-c", PROGRAM, **pipes) as process, contextlib.closing(scanner):
        job = Steady(process, scanner)
        for steady in (False, False, True, True):
            job.scan(job.worker, steady)
        yield job


def test_a_thread_that_rests_is_not_read_until_the_clock_shows_that_it_works(job, monkeypatch):
    read, real = [], threads.ThreadGroup._read
    monkeypatch.setattr(
        threads.ThreadGroup,
        "_read",
        lambda group, some, *rest, **more: read.append({*some}) or real(group, some, *rest, **more),
    )
    wait_for(lambda: read.clear() or (job.scan(job.worker) and read == [{job.worker}]))
    job.do("go.set()")
    reading = job.scan(job.resting)
    assert job.resting in {thread.tid for thread in reading.busy}
    assert reading.thread_totals[job.resting].ran >= 0.2 * INTERVAL


def test_its_counters_are_the_kernels(job):
    job.do("kept = bytes(range(256)) * (1 << 17)")
    job.scan(job.worker)
    reading, theirs = job.scan(job.worker), psutil.Process(job.process.pid)
    assert reading.resident_bytes == pytest.approx(theirs.memory_info().rss, rel=0.05)
    assert reading.resident_bytes > 32 << 20
    assert reading.thread_totals.keys() == {each.id for each in theirs.threads()}

    theirs.suspend()
    wait_for(lambda: theirs.status() == psutil.STATUS_STOPPED)
    time.sleep(0.2)  # for its other threads
    assert job.scan().stopped
    usage = job.scan(steady=False).usage
    assert usage[:2] == pytest.approx(theirs.cpu_times()[:2])
    every = [job.counters(each.id) for each in theirs.threads()]
    assert usage.voluntary_switches + usage.involuntary_switches == sum(each[2] for each in every)
    theirs.resume()


def test_a_new_thread_and_a_new_program_are_seen_at_once(job):
    before = job.scan(job.worker)
    job.do("threading.Thread(target=go.wait, daemon=True).start()")
    assert job.scan(job.worker).threads == before.threads + 1
    job.do("os.execvp('sh', ['sh', '-c', 'echo; read line'])")
    after = job.scan()
    assert (after.command, after.image) == ("sh", before.image + 1)
