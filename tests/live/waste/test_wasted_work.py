"""Real programs whose work achieves nothing, those that sleep for a lock, and their lookalikes."""

import contextlib
import os
import shlex
import socket
import subprocess
import sys

import psutil
import pytest

from testbed.losses.watching import watching
from testbed.programs import compile_c, running, tool
from testbed.scoreboard.launch import PROGRAMS

CORES, RUNTIMES = pytest.mark.cores, pytest.mark.runtimes
PYTHON = shlex.quote(sys.executable)
OPEN_MPI = {
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_oob_tcp_if_include": "lo",
}
BESIDE_A_WORKER = """
import threading
done = threading.Event()
def listen():
    while not done.is_set(): pass
threading.Thread(target=listen).start()
while True: sum(i * i for i in range(1000))
"""
ONE_TASK_AT_A_TIME = """
import concurrent.futures, hashlib, threading
pool, together = concurrent.futures.ThreadPoolExecutor(4), threading.Barrier(4)
list(pool.map(lambda _: together.wait(), range(4)))
while True: pool.submit(hashlib.pbkdf2_hmac, "sha256", b"a", b"b", 2_000_000).result()
"""
SIZES = """
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
int main(void) {
    char name[4096];
    struct stat file;
    long bytes = 0;
    while (fgets(name, sizeof name, stdin))
        if (!stat(strtok(name, "\\n"), &file)) bytes += file.st_size;
    return !bytes;
}
"""


@contextlib.contextmanager
def watched(command, scratch):
    environment = os.environ | OPEN_MPI | {"SCRATCH": str(scratch)}
    options = {"env": environment, "cwd": PROGRAMS, "stdout": subprocess.DEVNULL}
    with running("bash", "-c", command, **options) as job, watching() as watch:
        try:
            yield job, watch
        finally:  # ranks have sessions of their own
            for child in psutil.Process(job.pid).children(recursive=True):
                with contextlib.suppress(psutil.NoSuchProcess):
                    child.kill()


def named(command, scratch, *detail):
    with watched(command, scratch) as (job, watch):
        watch.until(lambda: detail in {each[: len(detail)] for each in watch.of(job)}, detail)


def causes_in(command, scratch, sweeps=7):
    with watched(command, scratch) as (job, watch):
        left = iter(range(sweeps, -1, -1))
        watch.until(lambda: not next(left), "its sweeps")
        assert job.poll() is None

        def has_worked():
            own = (a for a in watch.snapshot.accounts if a.workload.endswith(f"/{job.pid}"))
            return any(each.seconds["useful"] > 1 for each in own)

        watch.until(has_worked, "a second of its work")
        return {cause for cause, _, _ in watch.of(job)}


def cancel(how):
    return f"exec {compile_c(PROGRAMS / 'cancel.c', name='scoreboard/cancel')} {how} 1"


@pytest.mark.parametrize(
    ("how", "kind"),
    [("file", "files"), ("pipe", "events"), ("socket", "events"), ("clock", "clock")],
)
def test_a_native_loop_that_polls(tmp_path, how, kind):
    named(cancel(how), tmp_path, "wasted_work", kind, "cancel")


def test_a_worker_that_asks_between_items_is_at_work(tmp_path):
    assert "wasted_work" not in causes_in(cancel("between"), tmp_path)


@pytest.mark.parametrize(
    ("command", "kind"),
    [
        ("while [ ! -f /no/such/file ]; do :; done", "files"),
        (f"exec {PYTHON} progress.py polls 1", "python"),
        (f"exec {PYTHON} -c {shlex.quote(BESIDE_A_WORKER)}", "python"),
        pytest.param("exec perl -e '1 until -e q(/no/such/file)'", "files", marks=RUNTIMES),
        pytest.param("exec Rscript -e 'while (!file.exists(\"/no\")) {}'", "files", marks=RUNTIMES),
        pytest.param("exec node -e 'while (Date.now() > 0);'", "clock", marks=RUNTIMES),
    ],
    ids=["bash", "python", "python-threads", "perl", "r", "node"],
)
def test_an_interpreted_loop_that_polls(tmp_path, command, kind):
    named(command, tmp_path, "wasted_work", kind)


@RUNTIMES
def test_a_walk_through_many_files_is_work(tmp_path):
    for number in range(3000):
        (tmp_path / str(number // 100)).mkdir(exist_ok=True)
        (tmp_path / str(number // 100) / str(number)).touch()
    walk = "use File::Find; find(sub { $size += -s }, $ENV{SCRATCH}) while 1"
    assert "wasted_work" not in causes_in(f"exec perl -e '{walk}'", tmp_path)


def test_a_stream_of_names_to_look_up_is_work(tmp_path):
    (source := tmp_path / "sizes.c").write_text(SIZES)
    sizes = compile_c(source, name="sizes")
    assert "wasted_work" not in causes_in(f"yes {sys.executable} | {sizes}", tmp_path)


def scan(library):
    source, compiler = PROGRAMS / "mpi_scan.c", f"mpicc.{library}"
    return compile_c(source, compiler=compiler, name=f"scan-{library}")


@RUNTIMES
@pytest.mark.parametrize(
    ("launcher", "library", "own"),
    [
        ("mpiexec.mpich", "openmpi", "mpirun.openmpi"),
        ("mpirun.openmpi --oversubscribe", "mpich", "mpiexec.mpich"),
    ],
)
def test_ranks_under_another_launcher_are_alone(tmp_path, launcher, library, own):
    detail = "wasted_work", f"{library}_alone", tool(own)
    named(f"exec {launcher} -np 2 {scan(library)}", tmp_path, *detail)


@RUNTIMES
@pytest.mark.parametrize("opens", ["exec 50>$0", ": >$0 && exec 50<$0"], ids=["writes", "holds"])
def test_ranks_of_which_only_one_got_to_create_the_result_are_alone(tmp_path, opens):
    rank = f"set -C; {opens}; exec {scan('openmpi')}"
    launch = f"exec mpiexec.mpich -np 2 bash -c '{rank}' $SCRATCH/result"
    named(launch, tmp_path, "wasted_work", "openmpi_alone")


@RUNTIMES
def test_copies_that_draw_their_own_seeds_are_an_ensemble_unless_they_write_one_file(tmp_path):
    seeds = "__attribute__((constructor)) void seed(void) { srand48(getpid()); }"
    (source := tmp_path / "seed.c").write_text(f"#include <stdlib.h>\n#include <unistd.h>\n{seeds}")
    copy = compile_c(
        PROGRAMS / "mpi_scan.c", source, compiler="mpicc.openmpi", name=tmp_path / "mc"
    )
    launch = f"exec mpiexec.mpich -np 2 bash -c 'exec {copy} {{}}'"
    assert "wasted_work" not in causes_in(launch.format(""), tmp_path, 10)
    named(launch.format("50>$SCRATCH/result"), tmp_path, "wasted_work", "openmpi_alone")


@RUNTIMES
@pytest.mark.parametrize(
    "opens",
    ["exec 50>$SCRATCH/$$", "mkdir $SCRATCH/claim && exec 50<mpi_scan.c"],
    ids=["each-its-output", "one-an-input"],
)
def test_copies_with_files_of_their_own_are_at_work(tmp_path, opens):
    launch = f"exec mpiexec.mpich -np 2 bash -c '{opens}; exec {scan('openmpi')}'"
    assert "wasted_work" not in causes_in(launch, tmp_path, 10)


@RUNTIMES
def test_ranks_with_only_the_variables_of_srun_are_told_of_srun(tmp_path):
    ranks = f"for rank in 0 1; do SLURM_STEP_ID=0 SLURM_PROCID=$rank {scan('mpich')} & done; wait"
    named(ranks, tmp_path, "wasted_work", "mpich_srun")


@RUNTIMES
@pytest.mark.parametrize(
    ("library", "launch"),
    [
        ("mpich", "mpiexec.mpich -np 2 {}"),
        ("openmpi", "mpirun.openmpi --oversubscribe -np 2 {}"),
        ("openmpi", "mpiexec.mpich -np 2 sh -c 'exec {} part$PMI_RANK'"),
        ("openmpi", "mpiexec.mpich -np 2 sh -c 'PART=$PMI_RANK exec {}'"),
        (
            "openmpi",
            "mpiexec.mpich -np 2 sh -c 'mkdir $0/$PMI_RANK; cd $0/$PMI_RANK; exec {}' $SCRATCH",
        ),
    ],
    ids=["mpich", "openmpi", "own-arguments", "own-variable", "own-folder"],
)
def test_a_right_pairing_and_separate_copies_are_at_work(tmp_path, library, launch):
    assert "wasted_work" not in causes_in(f"exec {launch.format(scan(library))}", tmp_path, 10)


@RUNTIMES
@pytest.mark.parametrize("queue", ["/dev/tcp/127.0.0.1/{port}", "$SCRATCH/trials.db"])
def test_copies_that_fetch_their_work_from_a_queue_are_at_work(tmp_path, queue):
    with socket.create_server(("127.0.0.1", 0)) as server:
        queue = queue.format(port=server.getsockname()[1])
        launch = f"exec mpiexec.mpich -np 2 bash -c 'exec {scan('openmpi')} 50<>{queue}'"
        assert "wasted_work" not in causes_in(launch, tmp_path, 10)


@CORES
@pytest.mark.parametrize(
    ("how", "kind"),
    [
        ("flock", "file_lock"),
        ("database", "database"),
        pytest.param("directory", "turns", marks=RUNTIMES),
    ],
)
def test_workers_that_sleep_for_a_lock(tmp_path, how, kind):
    named(f"exec {PYTHON} ledger.py {how} 2", tmp_path, "sync", kind)


@CORES
@RUNTIMES
def test_workers_that_pause_by_choice_under_one_inherited_lock_wait_for_none(tmp_path):
    paced = "import os, time\nos.fork()\nwhile True: sum(range(1_000_000)); time.sleep(0.02)"
    command = f"exec flock $SCRATCH/lock {PYTHON} -c {shlex.quote(paced)}"
    assert "sync" not in causes_in(command, tmp_path, 14)


@CORES
def test_a_pool_that_gets_one_task_at_a_time(tmp_path):
    command = f"exec {PYTHON} -c {shlex.quote(ONE_TASK_AT_A_TIME)}"
    named(command, tmp_path, "serial", "one_thread")


@RUNTIMES
def test_a_restless_parent_of_children_that_do_real_work_has_no_overhead(tmp_path):
    build = """
import subprocess, threading, time
def tick():
    while True: time.sleep(0.001)
threading.Thread(target=tick).start()
while True: subprocess.run(["awk", "BEGIN { for (i = 0; i < 3e6; i++) sum += i }"])
"""
    assert "overhead" not in causes_in(f"exec {PYTHON} -c {shlex.quote(build)}", tmp_path, 12)


@RUNTIMES
def test_a_fork_for_each_tiny_item(tmp_path):
    loop = "repeat parallel::mclapply(1:2, sqrt, mc.cores = 2)"
    named(f"OPENBLAS_NUM_THREADS=1 exec Rscript -e '{loop}'", tmp_path, "overhead", "forks", "R")
