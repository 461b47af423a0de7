"""What the real exporter reads of how real programs were set up."""

import contextlib
import os
import sys
from pathlib import Path

import psutil
import pytest

from testbed.exporter import exporter
from testbed.programs import compile_c, running, tool

pytestmark = pytest.mark.cores

HERE = Path(__file__).parent
CPU = min(os.sched_getaffinity(0))
MPIRUN = "mpirun.openmpi --allow-run-as-root --use-hwthread-cpus -n 1 --bind-to"


@pytest.fixture(scope="module")
def server():
    with exporter() as started:
        yield started


@contextlib.contextmanager
def script(folder, line):
    """Gives the workload. The line is in a file, so that no command line shows it."""
    (path := folder / "job").write_text(f"{line}\n:\n")
    with running(tool("bash"), path, env={"PATH": os.environ["PATH"], "HOME": folder}) as job:
        try:
            yield f"process/bash/{job.pid}"
        finally:
            for child in psutil.Process(job.pid).children(recursive=True):
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.kill()  # ranks have process groups of their own


@pytest.mark.parametrize(
    ("line", "pinner"),
    [
        ("OMP_PROC_BIND=true {}", "OMP_PROC_BIND_inherited"),
        (f"taskset -c {CPU} {{}}", "taskset"),
        (f"{MPIRUN} hwthread {{}}", "openmpi"),
        (f"{MPIRUN} none {{}} pin", "program"),
    ],
)
def test_the_one_who_pinned_it_is_named(server, tmp_path, line, pinner):
    with script(tmp_path, line.format(compile_c(HERE / "forks.c", "-fopenmp"))) as workload:
        metrics = server.scrape_until(
            lambda m: (m.value("workload_cpu_seconds_total", workload=workload) or 0) > 1
        )
    assert metrics.labels("workload_setup_info", "pinned_by", workload=workload) == {pinner}


def test_threads_that_call_one_pool_are_counted(server, tmp_path):
    line = f"OPENBLAS_NUM_THREADS=2 TOKEN=hunter2 {sys.executable} {HERE}/callers.py 3"
    with script(tmp_path, line) as workload:
        metrics = server.scrape_until(
            lambda m: (
                m.value("workload_pool_callers", workload=workload) == 3
                and m.select("workload_setup_info", workload=workload, variant="openblas_pthreads")
            )
        )
        assert "hunter2" not in server.get("/metrics")
    assert metrics.value("workload_setting", workload=workload, setting="OPENBLAS_NUM_THREADS") == 2


def test_the_variable_of_a_library_that_is_linked_in_is_named(server, tmp_path):
    program = compile_c(HERE / "spins.c", "-fopenmp", "-static", "-s", name="static-spins")
    with script(tmp_path, f"MKL_NUM_THREADS=1 OMP_NUM_THREADS=1 {program}") as workload:
        metrics = server.scrape_until(
            lambda m: m.labels("workload_thread_setting", "setting", workload=workload)
        )
    names = metrics.labels("workload_thread_setting", "setting", workload=workload)
    assert names == {"OMP_NUM_THREADS"}
