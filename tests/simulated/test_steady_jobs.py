"""Jobs that keep their split, on simulated nodes that are swept every 15 seconds."""

import functools
import os
from dataclasses import replace
from itertools import pairwise

import pytest

from corewatch.host.stacks.python_looks import PythonLooks
from corewatch.model.waste import POLLS
from testbed.simulation.scene import INTRUDER, Job
from testbed.simulation.tree import Tree
from testbed.simulation.watch import scraped, watch
from tests.simulated.scenes import batch, first, mpi, node, service

INTERVAL, WINDOW = 15, 300
RANKS = 4
# Just after a look in turn, once the turns have grown to their full length.
SILENT_FAULT, LOUD_FAULT = 241, 301
CHANGE = 301  # in the middle of a turn


@functools.cache
def full_node():
    """128 jobs. A rank slows down while its peers spin, and later a task waits for a disk."""
    tasks = [batch("python", [RANKS + number]) for number in range(126)]
    reader = batch("python", [130], changes={LOUD_FAULT: {"disk": 0.8}})
    ranks = mpi(RANKS, changes={SILENT_FAULT: {"work": first(1, 3, 1)}})
    return scraped(node(131, ranks, reader, *tasks), 555)


def accounts(snapshot):
    return {each.workload: each.seconds for each in snapshot.accounts}


def first_worded(snapshots, alert):
    """When, and of which workloads at any time."""
    found = [(s, w.workload) for s in snapshots for w in s.wordings if w.alert.endswith(alert)]
    return found[0][0].observed_seconds, {workload for _, workload in found}


def named(snapshots, command):
    (name,) = {
        name
        for name, live in snapshots[-1].live_workloads.items()
        if any(process.command == command for process in live.processes)
    }
    return name


def test_most_sweeps_spare_most_jobs_and_none_goes_a_window_without_a_look():
    snapshots = full_node()
    assert sum(len(each.steady) for each in snapshots) > 0.75 * 128 * len(snapshots)
    for name in accounts(snapshots[-1]):
        looks = [each.time for each in snapshots if name not in each.steady]
        assert max(new - old for old, new in pairwise([*looks, snapshots[-1].time])) < WINDOW


def test_capacity_and_cpu_time_stay_exact():
    snapshots = full_node()
    for old, new in pairwise(snapshots[1:]):
        before = {each.workload.name: each for each in old.workloads}
        then, now = accounts(old), accounts(new)
        for figures in (each for each in new.workloads if each.workload.name in new.steady):
            name, cpus = figures.workload.name, figures.allocated_cpus
            assert now[name].capacity - then[name].capacity == pytest.approx(cpus * INTERVAL)
            used = figures.user_seconds + figures.system_seconds
            used -= before[name].user_seconds + before[name].system_seconds
            assert used == pytest.approx(cpus * INTERVAL, rel=0.02)  # the kernel takes a little


def test_a_fault_that_moves_a_cheap_figure_is_booked_from_its_first_interval():
    snapshots = full_node()
    when, (name,) = first_worded(snapshots, "IoBound")
    assert when <= LOUD_FAULT + 4 * INTERVAL
    lost = 0.8 * (snapshots[-1].observed_seconds - LOUD_FAULT)
    account = accounts(snapshots[-1])[name]
    assert account.capacity - account["useful"] == pytest.approx(lost, rel=0.05)


def test_a_fault_that_moves_no_cheap_figure_is_found_within_one_more_window():
    snapshots = full_node()
    ranks = named(snapshots, "flow")
    booked = (s for s in snapshots if accounts(s)[ranks].get("rank_imbalance", 0) > INTERVAL)
    assert SILENT_FAULT + 10 * INTERVAL < next(booked).observed_seconds < SILENT_FAULT + WINDOW
    assert first_worded(snapshots, "RankStraggler")[1] == {ranks}
    assert len({w.workload for snapshot in snapshots for w in snapshot.wordings}) == 2


def test_a_job_that_was_found_in_silent_trouble_stays_in_sight_when_that_passes():
    changes = {130: {"work": first(1, 3, 1)}, 270: {"work": 1}}
    snapshots = scraped(node(RANKS, mpi(RANKS, changes=changes)), 630)
    spared = [each.observed_seconds for each in snapshots if each.steady]
    assert min(time for time in spared if time > 240) > 270 + WINDOW


def test_a_neighbour_that_comes_and_goes_is_booked_while_it_is_there():
    there = {"changes": {120: {"work": 1}, 330: {"work": 0}}}
    hog = Job("c", INTRUDER, pin=lambda _: [0], work=0, **there)
    snapshots = scraped(node(2, batch("python", [0]), hog), 450)
    victim = named(snapshots, "python3")
    assert accounts(snapshots[-1])[victim]["neighbor"] == pytest.approx(210 / 2, rel=0.05)
    blamed = [
        (s.observed_seconds, set(w.neighbors))
        for s in snapshots
        for w in s.workloads
        if w.workload.name == victim and w.neighbors
    ]
    assert all(120 < time <= 345 and names == {named(snapshots, "align")} for time, names in blamed)
    assert any(victim in each.steady for each in snapshots if 180 < each.observed_seconds < 330)


def test_the_terminal_looks_at_everything():
    assert not any(each.steady for each in watch(node(2, batch("python", [0]))).snapshots)


def test_a_job_stays_in_sight_while_a_python_thread_may_be_polling(monkeypatch):
    scene = node(2, batch("python", [0]))
    assert any(each.steady for each in scraped(scene, 120))

    def polled_once(_, spin, image, samples, now):
        return replace(spin, python_looks={tid: [{}, {POLLS: 1.0}] for tid in samples})

    monkeypatch.setattr(PythonLooks, "add_to", polled_once)
    snapshots = scraped(scene, 120)
    assert not any(each.steady for each in snapshots)
    assert not any("wasted_work" in account for account in accounts(snapshots[-1]).values())


def rises(snapshots, name):
    """For each interval, when it ended and its account in cores."""
    for old, new in pairwise(snapshots):
        then, now = accounts(old)[name], accounts(new)[name]
        yield new.observed_seconds, {c: (now[c] - then.get(c, 0)) / new.interval for c in now}


def altered(monkeypatch, alter):
    """For what the model does not have: `alter` rewrites the first job's files before a sweep."""

    def update(tree, real=Tree.update):
        real(tree)
        alter(tree, tree.node.launches[0], tree.node.time)

    monkeypatch.setattr(Tree, "update", update)


@pytest.mark.parametrize(
    ("job", "name", "change"),
    [
        (batch("c", 4, threads=4), "slurm/100", {"cpus": range(8)}),
        (service("c", threads=4, quota=4.2), "service/unit100.service", {"quota": 8}),
        (service("c", threads=4), "service/unit100.service", {"quota": 8}),
    ],
)
def test_cores_that_a_steady_job_is_given_count_from_the_next_sweep(job, name, change):
    snapshots = scraped(node(16, replace(job, changes={CHANGE: change})), 330)
    assert name in snapshots[CHANGE // INTERVAL].steady
    later = [sum(cores.values()) for time, cores in rises(snapshots, name) if time > CHANGE]
    assert later == pytest.approx([8] * len(later))


def test_a_job_is_looked_at_when_its_cgroup_counts_less_than_its_processes(monkeypatch):
    """That is all that shows of a process which was moved out of it."""

    def move(tree, launch, time):
        if time > CHANGE:
            half = f"usage_usec {(launch.total.run - time + CHANGE) * 1e6:.0f}"
            tree.group(launch.cgroup, {"cpu.stat": f"{half}\n{half.replace('usage', 'user')}"})

    altered(monkeypatch, move)
    snapshots = scraped(node(2, batch("c", 2, processes=2)), CHANGE + INTERVAL)
    assert [bool(each.steady) for each in snapshots[-3:]] == [True, True, False]


def test_a_peak_of_memory_between_two_sweeps_is_in_the_advice_at_once(monkeypatch):
    peak = 7 << 27

    def spike(tree, launch, time):
        if time > CHANGE:
            tree.group(launch.cgroup, {"memory.peak": peak})

    altered(monkeypatch, spike)
    *_, before, after = scraped(node(2, batch("c", [0])), CHANGE)
    assert before.steady
    (figures,) = (each for each in after.workloads if each.workload.name == "slurm/100")
    assert figures.memory_peak_bytes == figures.memory_mark_bytes == peak
    (account,) = (each for each in after.accounts if each.workload == "slurm/100")
    assert account.suggestion.memory_bytes >= peak


def test_ranks_on_several_nodes_are_never_spared():
    """Nodes are compared by how much they wait, so each must see a change at the same time."""
    scene = node(2 * RANKS, mpi(RANKS), mpi(RANKS, start=RANKS, nodes=2))
    assert {name for each in scraped(scene, 120) for name in each.steady} == {"slurm/100"}


def test_a_job_that_is_woken_before_it_is_sampled_still_spins_as_it_did():
    ranks = mpi(RANKS, changes={CHANGE: {"cpus": range(RANKS + 1)}})
    snapshots = scraped(node(RANKS + 1, ranks), 330)
    spun = [
        w.spin_seconds for s in snapshots for w in s.workloads if w.workload.name == "slurm/100"
    ]
    assert [bool(each.steady) for each in snapshots[20:22]] == [True, False]
    assert (spun[21] - spun[20]) / INTERVAL == pytest.approx(0.1 * RANKS, rel=0.5)


def test_files_that_cannot_be_read_are_told_of_while_their_job_is_spared(monkeypatch):
    def hide(tree, launch, time):
        if os.path.exists(program := f"{tree.root}/files/align"):
            os.unlink(program)

    altered(monkeypatch, hide)
    snapshots = scraped(node(2, batch("c", [0])), 300)[2:]
    assert any(each.steady for each in snapshots)
    assert not any(v.visible for s in snapshots for v in s.visibility if v.aspect == "libraries")


def test_the_setup_of_a_job_that_was_long_steady_outlasts_a_pause():
    snapshots = scraped(node(2, batch("c", [0], changes={435: {"work": 0}})), 465)
    assert all(each.setups for each in snapshots[1:])


def test_the_lean_profile_spares_jobs_and_finds_their_faults():
    ranks = mpi(RANKS, changes={130: {"work": first(1, 3, 1)}})
    snapshots = scraped(node(RANKS, ranks), 130 + WINDOW, profile="lean")
    assert any(each.steady for each in snapshots)
    assert first_worded(snapshots, "RankStraggler")[1] == {"slurm/100"}


def test_queueing_that_the_kernel_counts_in_lumps_is_no_change(monkeypatch):
    """A thread that gets no CPU for a whole interval shows no wait until it next runs."""

    def starve(tree, launch, time):
        (thread,), turns = launch.members[0].threads, (time + 900) // (2 * INTERVAL)
        counts = f"{turns * 4e6:.0f} {turns * 2 * INTERVAL * 1e9:.0f} {turns:.0f}\n"
        tree.write(f"{thread.tid}/task/{thread.tid}/schedstat", counts)

    altered(monkeypatch, starve)
    hog = batch("c", [0], INTRUDER, nice=-20)
    snapshots = scraped(node(1, batch("c", [0]), hog), 300)
    assert sum("slurm/100" in each.steady for each in snapshots) > len(snapshots) / 2


def test_a_job_that_gives_way_to_neighbours_is_spared_while_their_share_changes():
    hogs = Job("c", INTRUDER, threads=3, pin=lambda _: [0], changes={CHANGE: {"work": 0}})
    snapshots = scraped(node(2, batch("python", [0]), hogs), CHANGE + 3 * INTERVAL)
    victim = named(snapshots, "python3")
    assert all(victim in each.steady for each in snapshots[-5:])
    cores = [each for _, each in rises(snapshots, victim)]
    assert (cores[-5]["useful"], cores[-5]["neighbor"]) == pytest.approx((0.25, 0.75), abs=0.03)
    assert (cores[-1]["useful"], cores[-1]["neighbor"]) == pytest.approx((1, 0), abs=0.03)


def test_a_job_that_gives_way_is_looked_at_when_it_wants_less():
    hogs = Job("c", INTRUDER, threads=3, pin=lambda _: [0])
    reader = batch("python", [0], changes={CHANGE: {"disk": 0.95}})
    snapshots = scraped(node(2, reader, hogs), CHANGE)
    victim = named(snapshots, "python3")
    assert [victim in each.steady for each in snapshots[-2:]] == [True, False]
