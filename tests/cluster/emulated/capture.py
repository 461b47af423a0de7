"""Prints, as JSON, the files that name and limit the workloads of the machine it runs on."""

import contextlib
import json
import re
from pathlib import Path

MACHINE = ("proc/stat", "sys/devices/system/cpu/online")
GROUP = (
    *("cgroup.events", "cpu.max", "cpu.stat", "cpuset.cpus", "cpuset.cpus.effective"),
    *("memory.current", "memory.max", "memory.stat"),
)
# Only what is read of the long files, and nothing that names this machine's directories.
KEPT_LINES = {"stat": "cpu|btime|[0-9]", "status": "Uid|Cpus", "memory.stat": "anon |.*_file "}


def files():
    yield from (Path("/", name) for name in MACHINE)
    for name in GROUP:
        yield from Path("/sys/fs/cgroup").rglob(name)
    for process in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError):
            if re.search(r"(capped|pinned)\.service|/job_", (process / "cgroup").read_text()):
                yield from (process / name for name in ("stat", "status", "cgroup"))


def content(file):
    lines = file.read_text().splitlines(keepends=True)
    return "".join(line for line in lines if re.match(KEPT_LINES.get(file.name, ""), line))


if __name__ == "__main__":
    print(json.dumps({str(file)[1:]: content(file) for file in sorted(files())}, indent=0))
