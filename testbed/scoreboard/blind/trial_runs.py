"""Builds a blind case's program, and runs it alone or under `corewatch run`."""

import contextlib
import hashlib
import json
import os
import shlex
import shutil
import subprocess
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import psutil

from testbed.exporter import COREWATCH
from testbed.programs import running
from testbed.scoreboard import fixes, launch
from testbed.scoreboard.case import Case
from testbed.scoreboard.containers import container

HELPERS = [launch.PROGRAMS / name for name in ("work.h", "with_blas.sh", "blind/copies.sh")]
WATCHED, UNWATCHED = 15, 2  # seconds of a run, and of one after its onset that only gives a pace


def built(program):
    """The directory with its sources and what its build made of them."""
    sources = [*sorted((launch.PROGRAMS / program.sources).glob("*.*")), *HELPERS]
    used = [source.read_bytes() for source in sources if source.stem in program.build]
    digest = hashlib.sha256(b"".join([program.build.encode(), *used])).hexdigest()[:12]
    directory = launch.BUILT / program.sources / digest
    directory.mkdir(parents=True, exist_ok=True)
    for source in sources:
        shutil.copy2(source, directory)
    if not (directory / "done").exists():
        path = f"{launch.RUNTIMES.parent}/go/bin:{os.environ['PATH']}"
        tools = os.environ | {"PATH": path, "CGO_ENABLED": "0", "TOOLS": launch.RUNTIMES.parent}
        subprocess.run(program.build, shell=True, cwd=directory, env=tools, check=True)
        (directory / "done").touch()
    launch.prepare(program)
    return directory


def with_fix(fix, program):
    (job,) = fixes.apply(fix, Case("", "", (program.job,))).jobs
    build = " ".join([program.build, *fix.options.get("built", ())]) if program.build else ""
    return replace(program, command=job.command, quota=job.quota, build=build)


def _units(output):
    return sum(int(line) for line in output.read_bytes().split() if line.isdigit())


def _end_all_in(scratch):
    """A launcher that is ended can leave its ranks behind, in sessions of their own."""
    for process in psutil.process_iter(["cwd"]):
        if process.info["cwd"] == str(scratch.resolve()):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()


@contextlib.contextmanager
def started(program, seconds, wrapper=()):
    """Give its process and its directory, where its reports of work go into `output`."""
    with contextlib.ExitStack() as stack:
        directory = built(program)
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=launch.BUILT)))
        for entry in directory.iterdir():
            (scratch / entry.name).symlink_to(entry)
        groups = stack.enter_context(container(program.quota, None)) if program.quota else []
        joins = "".join(f"echo $$ >{path}; " for path in groups)
        limit = () if program.ends else ("timeout", "--kill-after=3", seconds)
        words = (*wrapper, *limit, "env", *shlex.split(program.command))
        command = ("sh", "-ec", f'{joins}exec "$@" >>output 2>errors', "sh", *words)
        options = {"cwd": scratch, "env": launch.environment(), "stdin": subprocess.DEVNULL}
        stack.callback(_end_all_in, scratch)
        yield stack.enter_context(running(*command, **options)), scratch


def _pace(program, seconds, process, scratch):
    start, before = time.monotonic(), 0
    if program.ends:
        failed = process.wait(120)
    else:
        time.sleep(program.onset)
        start, before = time.monotonic(), _units(scratch / "output")
        time.sleep(seconds - program.onset)
        failed = process.poll() not in (None, 124)
    pace = (_units(scratch / "output") - before) / (time.monotonic() - start)
    if failed or not pace:
        said = (scratch / "errors").read_text(errors="replace")[-500:]
        raise launch.EndedEarly(f"{program.command}: {said or 'it reported no work'}")
    process.wait(30)
    return round(pace, 3)


def throughput(program, measured=UNWATCHED):
    """Units of work a second."""
    seconds = program.onset + measured
    with started(program, seconds) as run:
        return _pace(program, seconds, *run)


def watched(program):
    """Its throughput under `corewatch run` with default settings, and the report."""
    with started(program, WATCHED, (COREWATCH, "run", "--output", "report.json", "--")) as run:
        return _pace(program, WATCHED, *run), json.loads((run[1] / "report.json").read_text())
