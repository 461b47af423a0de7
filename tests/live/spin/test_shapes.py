"""Waiting loops that no name and no PAUSE gives away: compiled, stripped and generated."""

import os
import platform
import re
import signal
import subprocess

import pytest
from elftools.elf.elffile import ELFFile

from corewatch.host.sampling import image
from corewatch.host.sampling.lock_loops import looking_loop
from corewatch.host.sampling.loops import Loops
from testbed.programs import tool
from testbed.spin.watching import PROGRAMS, program, watching

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 is decoded")

WAITS = {"flag", "two_flags", "exchange", "ticket", "swap"}
WORKS = {"chase", "count", "update", "search", "checksum", "snapshot"}
SWITCHES = {"interpret", "states"}


def functions_that_wait(path):
    """binutils says where the instructions start, and every one of them is judged."""
    listing = subprocess.check_output([tool("objdump"), "-d", "-w", path], text=True)
    found = {}
    with open(path, "rb") as file:
        (shift,) = (offset - 0x1000 for offset in ELFFile(file).address_offsets(0x1000))
        for title, *lines in (part.splitlines() for part in listing.split("\n\n") if part):
            if (name := title.partition("<")[2].removesuffix(">:")) in WAITS | WORKS | SWITCHES:
                loops = Loops()
                loops.judge(file.fileno(), [int(x.split(":")[0], 16) for x in lines], shift, 1)
                found[name] = bool(loops.waiting)
    return found


@pytest.mark.parametrize("level", ["-O1", "-O2", "-O3", "-Os"])
def test_only_loops_that_wait_have_the_shape(level):
    found = functions_that_wait(program("shapes", level, "-fPIE", "-pie", name=f"shapes{level}"))
    assert found == dict.fromkeys(WAITS, True) | dict.fromkeys(WORKS | SWITCHES, False)


@pytest.mark.parametrize("level", ["-O1", "-O2", "-Os"])
def test_only_loops_that_change_nothing_under_their_lock_are_looking(level):
    path = program("locking", level, "-fPIE", "-pie", name=f"locking{level}")
    listing = subprocess.check_output([tool("objdump"), "-d", "-w", path], text=True)
    code, found = path.read_bytes(), {}
    for name, body in re.findall(
        r"(?s)<((?:looks|counts|walks|repeats)_\w+)>:\n(.*?)\n\n", listing
    ):
        starts = (int(line.split(":")[0], 16) for line in body.splitlines())
        found[name] = any(looking_loop(lambda n, at: code[at : at + n], at) for at in starts)
    assert len(found) == 13
    assert found == {name: name.startswith("looks") for name in found}


@pytest.mark.parametrize(
    ("body", "looks"),
    [
        ("660fefc0 0f1103 488b4308", True),  # pxor xmm0, xmm0; movups [rbx], xmm0; mov rax, [rbx+8]
        ("488b4308 0f1000 0f1103", False),  # the record at rbx becomes the one that it points to
    ],
)
def test_a_record_may_be_cleared_under_the_lock_but_not_replaced(body, looks):
    call = "4889ef ff1500100000"
    code = bytes.fromhex(call + body + call)
    code += bytes([0xEB, 254 - len(code)])
    assert bool(looking_loop(lambda n, at: code[at : at + n], 9)) == looks


@pytest.mark.cores
def test_a_stripped_program():
    stripped = program("shapes", "-s", name="stripped")
    with watching((stripped, "exchange"), (stripped, "chase")) as watch:
        watch.measure(threads=2, seconds=0.5)
        waits, works = (job.pid for job in watch.jobs)
        watch.until(lambda: watch.ratios().get(waits, 0) > 0.9)
        assert watch.spin[works] == 0


@pytest.mark.cores
def test_generated_code_is_read_again(monkeypatch):
    monkeypatch.setattr(image, "GENERATED_SECONDS", 0.5)
    with watching((program("rewritten"),)) as watch:
        watch.until(lambda: min(watch.ratios().values(), default=0) > 0.9)
        os.kill(watch.jobs[0].pid, signal.SIGUSR1)
        watch.until(lambda: max(watch.ratios().values(), default=1) < 0.1)


@pytest.mark.cores
@pytest.mark.runtimes
def test_loops_that_java_has_compiled():
    modes = "flag", "swap", "hint", "chase", "poll"
    with watching((tool("java"), PROGRAMS / "Waits.java", *modes)) as watch:

        def verdicts():
            (process,) = watch.members()
            ids = [thread.id for thread in process.threads()]
            names = {thread_name(process.pid, tid): tid for tid in ids}
            ratios = (watch.ratios().get(names.get(f"Thread-{n}")) for n in range(len(modes)))
            return [None if ratio is None or 0 < ratio < 0.8 else ratio > 0 for ratio in ratios]

        watch.until(lambda: verdicts() == [True, True, True, False, False])


def thread_name(pid, tid):
    try:
        with open(f"/proc/{pid}/task/{tid}/comm") as file:
            return file.read().strip()
    except OSError:
        return ""
