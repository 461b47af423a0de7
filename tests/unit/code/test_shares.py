"""Every share is one of all the CPU time, so what was not seen never swells what was."""

from collections import Counter
from types import SimpleNamespace

import pytest

from corewatch.accounting.losing_code import CodeTracker, by_function, together, unnamed_share
from corewatch.daemon.metrics.catalogue import to_scrape
from corewatch.host.sampling.estimate import Batch
from corewatch.host.sampling.file_code import IN_NO_FILE, UNKNOWN, Site
from corewatch.model.account import Account, AccountFigures
from corewatch.model.code import UNNAMED, CodeReading, Frame, ThreadSamples
from corewatch.model.snapshot import Snapshot
from corewatch.model.spin import ProcessSpin, SpinReading
from corewatch.model.workloads import LiveWorkload, Workload
from corewatch.views.terminal.code_lines import CodeTotals, code_lines
from corewatch.views.terminal.usage import WorkloadUsage
from testbed.readings import busy_thread, process_reading

JOB = Workload("process/job/1", "process")
FIT, LOAD = Frame("fit", "a.py", 3), Frame("load", "a.py", 9)
JOIN = Frame("main", "a.py", 20, "threading", "join")


def job(pid, *threads, command="job"):
    return process_reading(pid, command, busy=threads)


def watched(processes, stacks, sites=(), cpus=None, cause="sync", sweeps=12, how="interpreted"):
    """Sweeps a second apart. `stacks` are what a thread shows in a sweep, once it is chosen."""
    busy = [(p, thread) for p in processes for thread in p.busy]
    cpus = cpus or sum(thread.run_seconds for _, thread in busy)
    live = LiveWorkload(JOB, processes, [pair for pair in busy if not pair[1].background])
    batches = {tid: Batch(0, Counter(own), Counter(), 1.0, 0.0) for tid, own in dict(sites).items()}
    spin = SpinReading({p.pid: ProcessSpin(batches=batches) for p in processes})
    tracker, snapshots = CodeTracker(), []
    for now in range(sweeps):
        chosen = tracker.choices().get(JOB.name, ())
        read = {(p.pid, tid): own for p, tid in chosen if (own := stacks(tid, now))}
        snapshot = SimpleNamespace(
            interval=1.0,
            peers=(),
            spin=spin,
            sleeps=Snapshot(0, 0).sleeps,
            workloads=[SimpleNamespace(workload=JOB, user_seconds=cpus * now, system_seconds=0)],
            accounts=[AccountFigures(JOB.name, Account({cause: now}))],
            live_workloads={JOB.name: live},
        )
        reading = CodeReading(read, {}, {}, **{how: frozenset(tid for _, tid in read)})
        snapshots.append(Snapshot(now, 1.0, code=tracker.update(snapshot, reading, lambda *_: 1)))
    return snapshots


def running(seconds):
    return ThreadSamples(seconds, {})


def usage_of(snapshots):
    return CodeTotals(snapshots).added_to(WorkloadUsage(JOB.name))


def shares(snapshots):
    code = usage_of(snapshots).code
    return pytest.approx({each.function or each.library: each.share for each in code}, abs=0.01)


def served(snapshots):
    samples = to_scrape(snapshots[-1]).samples
    own = {s.labels["place"]: s.value for s in samples if s.name.endswith("code_ratio")}
    return pytest.approx(own, abs=0.01)


def test_a_sleeping_main_thread_is_not_named_for_busy_ones_that_cannot_be_read():
    asleep = ThreadSamples({}, {JOIN: 1.0})
    seen = watched([job(1, busy_thread(2), busy_thread(3))], lambda tid, _: tid == 1 and asleep)
    assert shares(seen) == {None: 1}
    assert served(seen) == {}


def test_background_threads_without_stacks_are_named_by_their_own_samples():
    threads = [busy_thread(tid, background=True) for tid in (2, 3)]
    sites = {tid: {Site("libx265.so.199"): 96, Site("libc.so.6"): 4} for tid in (2, 3)}
    asleep = ThreadSamples({}, {Frame("pthread_cond_wait", library="libc"): 1.0})
    seen = watched([job(1, *threads)], lambda tid, _: tid == 1 and asleep, sites, how="timed")
    assert shares(seen) == {"libx265": 0.96, "libc": 0.04}
    assert dict(usage_of(seen).libraries) == pytest.approx(
        {"libx265.so.199": 0.96, "libc.so.6": 0.04}
    )


def test_children_that_come_and_go_unseen_keep_their_share_in_every_view():
    seen = watched([job(1, busy_thread(1))], lambda *_: running({FIT: 1.0}), cpus=4)
    assert shares(seen) == {"fit": 0.25, None: 0.75}
    assert served(seen) == {"fit (a.py:3)": 0.25, "(unnamed)": 0.75}
    assert [line.plain for line in code_lines(usage_of(seen), "Code", 80)][1:] == [
        "Code, as shares of CPU time",
        "   25%  fit (a.py:3)",
        "   75%  (unnamed)",
    ]


def test_a_thread_that_mostly_queues_counts_by_the_time_that_it_ran():
    threads = busy_thread(1, 0.9), busy_thread(2, 0.1, queue=0.9)
    seen = watched([job(1, *threads)], lambda tid, _: running({FIT if tid == 1 else LOAD: 1.0}))
    assert shares(seen) == {"fit": 0.9, "load": 0.1}


def test_a_few_of_many_workers_stand_for_the_rest_but_not_for_another_program():
    workers = [job(pid, busy_thread(pid)) for pid in range(2, 98)]
    others = [job(pid, busy_thread(pid), command="loader") for pid in range(100, 104)]
    seen = watched(workers + others, lambda tid, _: running({FIT if tid < 100 else LOAD: 1.0}))
    assert shares(seen) == {"fit": 0.96, "load": 0.04}


def test_a_name_that_comes_late_takes_its_time_back():
    def stacks(_, now):
        return running({FIT: 5.0} if now % 5 == 0 else {})

    assert shares(watched([job(1, busy_thread(1))], stacks, sweeps=11, how="timed")) == {"fit": 1}


def test_a_wait_for_storage_is_not_put_down_to_a_join():
    def stacks(tid, _):
        return ThreadSamples({}, {JOIN if tid == 1 else LOAD: 1.0})

    assert served(watched([job(1, busy_thread(2, 0.1))], stacks, cause="io")) == {
        "load (a.py:9)": 1
    }


@pytest.mark.parametrize(("inside", "common"), [(90, 0.7), (30, 0)])
def test_a_line_is_put_inside_a_library_only_for_the_time_that_both_must_share(inside, common):
    sites = {Site("libblas.so.3", function="dgemm_"): inside, Site("libR.so"): 100 - inside}
    seen = watched([job(1, busy_thread(1))], lambda *_: running({FIT: 4, LOAD: 1}), {1: sites})
    named = sum(each.share for each in usage_of(seen).code if each.call == "matmul")
    assert named == pytest.approx(common)


def test_a_call_has_its_own_share_and_not_that_of_its_caller():
    calls = {"rnorm": 30, "glm": 10, "sort": 10, "": 25}
    seconds = {Frame("fit", call=call): part for call, part in calls.items()} | {UNNAMED: 25}
    places = by_function(seconds)
    assert {str(f): share for f, share in places} == pytest.approx(
        {"fit": 0.45, "fit in rnorm": 0.3}
    )
    assert unnamed_share(places) == pytest.approx(0.25)


def test_places_beyond_the_limit_become_unnamed():
    kept = together([running({Frame(f"f{number}"): 1.0 for number in range(100)})], most=10)
    assert (len(kept.running), kept.running[UNNAMED]) == (6, 95)


def test_the_kernels_time_is_set_apart_whether_or_not_it_was_sampled():
    user = Counter({Site("libz.so.1"): 30, IN_NO_FILE: 20, UNKNOWN: 10})
    for kernel in None, Counter({Site("libc.so.6"): 40}):
        seconds = Batch(0, user, kernel, 2.0, 0.8).seconds()
        found = {at.in_kernel or at.library: part for at, part in seconds.items()}
        assert found == pytest.approx({True: 0.8, "libz.so.1": 0.6, "[generated]": 0.4, "": 0.2})
