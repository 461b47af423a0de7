"""Which work makes a phase, and whose code ran alone."""

from types import SimpleNamespace

import pytest

from corewatch.model.snapshot import Snapshot
from corewatch.model.spin import Innermost, ProcessSpin, SpinReading
from corewatch.model.workloads import LiveWorkload, Workload
from corewatch.views.run.lone_work import LoneWork
from testbed.readings import busy_thread, process_reading

WORKLOAD = Workload("run/1", "run")
PARSE, FIT, DRAW = (Innermost("model", name) for name in ("parse", "fit", "draw"))
SPIN, LOCK = Innermost("libmpi.so.40", "progress"), Innermost("libc.so.6", "lock_wait")


def look(lone, *threads, command="model", runtime="", names=("model", "model"), **marks):
    """Each thread is its seconds by function, in a look of one second."""
    busy = [busy_thread(at, sum(own.values()), name=names[at]) for at, own in enumerate(threads)]
    process = process_reading(0, command, busy=tuple(busy))
    spin = ProcessSpin(
        {at: own.get(SPIN, 0.0) for at, own in enumerate(threads)},
        batches={at: SimpleNamespace(seconds=own.copy) for at, own in enumerate(threads)},
        native_looks=[marks],
    )
    figures = SimpleNamespace(workload=WORKLOAD, runtime=runtime)
    snapshot = Snapshot(0, 1, workloads=(figures,), spin=SpinReading({0: spin}))
    live = LiveWorkload(WORKLOAD, [process], [(process, each) for each in busy])
    cores = sum(seconds for own in threads for code, seconds in own.items() if code != SPIN)
    return lone.add(snapshot, live, cores, {})


@pytest.mark.parametrize(
    ("how", "working"),
    [
        ({}, 2),
        ({"command": "cc1plus"}, 0),
        ({"julia_jit": 0.5}, 0),
        ({"runtime": "jvm", "names": ("java", "C2 CompilerThre")}, 1),
    ],
    ids=["workers", "a build", "a JIT", "a compiler's thread"],
)
def test_compiling_is_no_work_of_the_program(how, working):
    assert look(LoneWork(), {FIT: 1.0}, {FIT: 1.0}, **how)[0] == working


@pytest.mark.parametrize(
    ("first", "second", "explains"),
    [
        ({PARSE: 0.6, FIT: 0.4}, {SPIN: 0.6, FIT: 0.4}, True),
        ({FIT: 1.0}, {SPIN: 0.6, FIT: 0.4}, False),
        ({PARSE: 1.0}, {SPIN: 0.6, DRAW: 0.4}, False),
        ({PARSE: 0.6, LOCK: 0.3}, {DRAW: 0.2, LOCK: 0.3}, False),
    ],
    ids=["code of its own", "a larger share", "no work in common", "a lock in common"],
)
def test_peers_wait_for_serial_code_only_if_they_share_the_rest(first, second, explains):
    lone = LoneWork()
    for _ in range(20):
        look(lone, first, second)
    assert lone.explains(waited=12, seconds=20) == explains
