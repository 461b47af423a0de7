"""Which files of a job are searched for the name of a rank's variable."""

import os

import pytest

from corewatch.host import mpi_worlds
from testbed.programs import running

NAME = b"SLURM_PROCID"


def is_found(path, is_program=False):
    return mpi_worlds._names_a_rank(str(path), os.getuid(), is_program)


@pytest.mark.parametrize(
    ("name", "mode", "start", "searched"),
    [
        ("fit.py", 0o600, b"", True),
        ("fit", 0o700, b"#!/bin/sh\n", True),
        ("genes.csv", 0o644, b"", False),
        ("genes.csv", 0o777, b"", False),  # as on a Windows share
    ],
)
def test_an_argument_is_searched_only_if_it_is_a_script(tmp_path, name, mode, start, searched):
    (path := tmp_path / name).write_bytes(start + NAME)
    path.chmod(mode)
    assert is_found(path) == searched


@pytest.mark.parametrize(
    ("call", "found"), [(b"MPI_Init", True), (b"MPI_Allreduce", False), (b"mpi_gatherv_", False)]
)
def test_a_program_that_combines_its_ranks_results_is_not_excused(tmp_path, call, found):
    (path := tmp_path / "solver").write_bytes(b"\0%b\0%b\0" % (call, NAME))
    assert is_found(path, is_program=True) == found


@pytest.mark.parametrize(
    ("at", "found"), [(2**16 - 5, True), (20 << 20, True), (1 << 30, False)], ids=str
)
def test_a_large_program_is_searched_up_to_a_limit(tmp_path, monkeypatch, at, found):
    monkeypatch.setattr(
        mpi_worlds, "MAX_PROGRAM_BYTES", min(mpi_worlds.MAX_PROGRAM_BYTES, 21 << 20)
    )
    with (path := tmp_path / "solver").open("wb") as file:
        file.seek(at)
        file.write(NAME)
    assert is_found(path, is_program=True) == found


def test_a_pipe_or_a_file_of_the_kernel_is_not_read(tmp_path):
    os.mkfifo(tmp_path / "pipe.py")
    assert not is_found(tmp_path / "pipe.py")
    with running("sleep", "60", env={NAME.decode(): "1"}) as job:
        (tmp_path / "kernel.py").symlink_to(f"/proc/{job.pid}/environ")
        assert not is_found(tmp_path / "kernel.py")
