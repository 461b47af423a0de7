"""Real programs that look busy, and lose their time all the same."""

import os
import subprocess
import sys

import psutil
import pytest

from testbed.losses.watching import watching
from testbed.programs import ROOT, compile_c, running, tool

pytestmark = pytest.mark.cores

SMALL_ARRAYS = "import numpy\nvalues = numpy.ones(100_000)\nwhile True: (values + 1) * (values - 1)"
FOR_EACH_ITEM = 'seq 9999999 | xargs -n 1 "$0" -S -c pass'
NINE_MILLISECONDS = """#include <time.h>
int main(void) { while (clock() < 9000) for (volatile int i = 0; i < 20000; i++); }
"""
GIVE_BACK = ("env", "MALLOC_TRIM_THRESHOLD_=0", "MALLOC_MMAP_THRESHOLD_=4096")


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ((*GIVE_BACK, sys.executable, "-c", SMALL_ARRAYS), ("overhead", "faults")),
        (("dd", "if=/dev/zero", "of=/dev/null", "bs=1"), ("overhead", "calls", "dd")),
        (("sh", "-c", "seq 9999999 | xargs -n 1 true"), ("overhead", "starts", "xargs")),
        (("bash", "-c", "while :; do /bin/true; done"), ("overhead", "starts", "bash")),
        (("sh", "-c", FOR_EACH_ITEM, sys.executable), ("overhead", "starts", "xargs")),
        (("sh", "-c", "cat /dev/urandom | gzip -9 >/dev/null"), ("serial", "stage", "gzip")),
    ],
    ids=["faults", "calls", "starts", "loop", "interpreters", "stage"],
)
def test_the_loss_is_named(command, expected):
    with running(*command) as job, watching() as watch:
        watch.until(lambda: expected in {d[: len(expected)] for d in watch.of(job)}, expected)


def test_children_that_work_for_ten_times_their_start_are_no_loss(tmp_path):
    (source := tmp_path / "item.c").write_text(NINE_MILLISECONDS)
    loop = f"while {compile_c(source, name=tmp_path / 'item')}; do :; done"
    with running("sh", "-c", loop) as job, watching() as watch:
        watch.until(lambda: psutil.Process(job.pid).cpu_times().children_user > 3, "its work")
        assert any(w.workload.name.endswith(f"/{job.pid}") for w in watch.snapshot.workloads)
        assert "overhead" not in {cause for cause, _, _ in watch.of(job)}


def test_a_writer_that_forces_each_record_waits_for_its_mount():
    folder = ROOT / ".tools"  # a temporary directory may be in memory
    mount = subprocess.check_output(["stat", "--format=%m", f"{folder}/"], text=True).strip()
    writer = "import os, sys, tempfile\nfile = tempfile.TemporaryFile(dir=sys.argv[1], buffering=0)"
    writer += "\nwhile file.write(b'record'): os.fsync(file)"
    with running(sys.executable, "-c", writer, folder) as job, watching() as watch:
        watch.until(lambda: mount in {name for _, _, name in watch.of(job)}, mount)
        assert {cause for cause, _, _ in watch.of(job)} == {"io"}


@pytest.mark.parametrize("mode", ["deadlock", "messages"])
def test_ranks_that_only_poll_are_stuck_and_those_that_mostly_talk_are_not(mode):
    program = compile_c(ROOT / "testbed/losses/mpi_exchange.c", compiler="mpicc.openmpi")
    launch = (tool("mpirun.openmpi"), "--allow-run-as-root", "--oversubscribe", "-n", 2)
    transport = {"OMPI_MCA_btl": "self,vader", "OMPI_MCA_oob_tcp_if_include": "lo"}
    with running(*launch, program, mode, env=os.environ | transport) as job, watching() as watch:

        def spun():
            own = (w for w in watch.snapshot.workloads if w.workload.name.endswith(f"/{job.pid}"))
            return sum(figures.spin_seconds or 0 for figures in own)

        try:
            watch.until(lambda: spun() > 10 or ("stuck", "messages", "") in watch.of(job), mode)
        finally:
            job.terminate()  # it ends its ranks, which have groups of their own
            job.wait()
        assert (("stuck", "messages", "") in watch.of(job)) == (mode == "deadlock")
