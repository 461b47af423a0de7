"""Which threads poll, by the shares that real programs' samples had in each function."""

from collections import Counter
from types import SimpleNamespace

import pytest

from corewatch.host.sampling.estimate import Batch, Window
from corewatch.host.sampling.file_code import (
    IN_NO_FILE,
    FileCode,
    in_looking_loop,
    in_waiting_loop,
)
from corewatch.runtimes import RUNTIMES

LOOPS = {"waits": in_waiting_loop, "looks": in_looking_loop}
GATE = "go:runtime/internal/syscall.Syscall6"
TRY_RECV = "own:_ZN3std4sync4mpmc4list16Channel$LT$T$GT$8try_recv17hcb8f80861b87812dE"


def site(place):
    """FILE:FUNCTION, where a function may be the name of a kind of loop."""
    file, _, function = place.partition(":")
    code = FileCode({"c": "libc.so.6", "r": "libR.so"}.get(file, file), stamp=0)
    code.runtime = RUNTIMES["go"] if file == "go" else code.runtime
    code._system |= file in ("go", "own")
    code._set_defaults(IN_NO_FILE.role)
    found = code._function_site(function, False) if file else IN_NO_FILE
    return LOOPS.get(function, lambda same: same)(found)


def asks(*seconds):
    """Each is `PLACE=SAMPLES ...`, with a star before those in the kernel."""
    window = Window()
    for time, text in enumerate(seconds):
        user, kernel = Counter(), Counter()
        for place, _, count in (each.rpartition("=") for each in text.split()):
            (kernel if place[0] == "*" else user)[site(place.lstrip("*"))] += int(count)
        found = window.add(Batch(time, user, kernel, 1, 0)).asks
    return found or SimpleNamespace(about=None)


@pytest.mark.parametrize(
    ("samples", "about"),
    [
        (":waits=100", "flag"),
        ("*c:sched_yield=80 c:sched_yield=12 own:main=8", "flag"),
        ("c:pthread_mutex_lock=55 c:=33 own:looks=12", "memory"),
        (f"{TRY_RECV}=90 own:main=10", "memory"),
        ("go:runtime.selectgo=69 go:runtime.sellock=9 go:runtime.lock2=14 go:main=8", "memory"),
        (f"*{GATE}=74 {GATE}=10 go:syscall.Wait4=8 go:runtime.exitsyscall=8", "events"),
        (f"*{GATE}=70 go:os.statNolog=8 go:runtime.mallocgc=22", "files"),
        ("*c:open64=81 c:open64=8 c:=11", "files"),
        ("r:=66 *c:fstatat64=30 c:=4", "files"),
        ("r:=91 *c:select=5 c:=4", "events"),
        ("*c:fstatat64=62 c:fstatat64=3 *:=4 :=4 libjvm.so:=17 c:=10", "files"),
        # Their lookalikes.
        ("libpool.so:waits=100", None),
        ("libjvm.so:waits=100", None),
        ("*c:sched_yield=70 c:sched_yield=12 own:main=18", None),
        ("go:runtime.chanrecv=16 go:runtime.selectnbrecv=6 go:main=78", None),
        ("go:time.Now=40 go:main=60", None),
        ("*c:sched_yield=80 c:sched_yield=12 libopenblas.so.0:=8", None),
        ("c:pthread_mutex_lock=48 c:=27 own:main=25", None),
        ("c:pthread_mutex_lock=55 c:=30 own:looks=10 own:main=5", None),
        ("c:pthread_mutex_lock=20 own:looks=5 own:main=75", None),
        ("go:runtime.chanrecv=45 go:runtime.lock2=45 go:main=10", None),
        ("go:runtime.selectgo=60 go:runtime.gopark=2 go:runtime.lock2=38", None),
        ("go:runtime.chanrecv=8 go:runtime.selectnbrecv=2 go:main=90", None),
        (f"*{GATE}=80 go:os.statNolog=4 go:path/filepath.walk=1 go:main=15", None),
        ("*c:open64=60 *c:close=25 c:=15", None),
        ("*c:syscall=90 c:clock_gettime=10", None),
        ("r:=95 *c:fstatat64=5", None),
    ],
)
def test_what_a_thread_asks_about(samples, about):
    assert asks(samples).about == about


def test_goroutines_that_poll_count_by_their_share_of_a_thread():
    mixed = "go:runtime.chanrecv=37 go:runtime.selectnbrecv=7 go:main=56"
    assert asks(mixed) == ("memory", pytest.approx(0.44))


def test_a_thread_that_has_done_its_share_and_spins_is_waiting_for_its_peers():
    assert asks(*["own:main=100"] * 9, *["own:waits=100"] * 6).about is None


WORKS, SPINS = "own:main=300", "own:waits=300"


@pytest.mark.parametrize(
    "seconds",
    [([WORKS] + [SPINS] * 9) * 3, [WORKS] * 5 + [SPINS] * 45],
    ids=["in each round", "once"],
)
def test_so_is_one_whose_share_is_a_tenth(seconds):
    assert asks(*seconds).about is None


def test_a_poller_may_have_had_a_short_start():
    assert asks(WORKS, *[SPINS] * 6).about == "flag"
