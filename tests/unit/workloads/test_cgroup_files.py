"""Reading cgroup trees made of plain files, in each layout."""

import os
import shutil

import pytest

from corewatch.host.cgroups import CgroupReader
from corewatch.model.cgroups import CgroupLimits, CgroupUsage, Membership
from testbed.node_files import NodeFiles
from tests.unit.workloads.table import unified

SCOPE = "system.slice/n1_slurmstepd.scope"


@pytest.fixture
def tree(tmp_path):
    """Makes a reader of a 4-CPU host from the files beneath sys/fs/cgroup."""

    def build(files, own="", mount_root="/", mount=""):
        node = NodeFiles(tmp_path)
        node.group("", files)
        node.write(node.sys / "devices/system/cpu/online", "0-3\n")
        node.write("self/cgroup", own and f"{own}\n")
        point = node.sys / "fs/cgroup" / mount
        node.write("self/mountinfo", f"9 8 0:1 {mount_root} {point} ro - cgroup2 x rw\n")
        return CgroupReader(node.paths)

    return build


def test_v2_takes_the_tightest_ancestor_and_its_counters(tree):
    reader = tree(
        {
            "a/cpu.max": "75000 50000",
            "a/cpu.stat": "usage_usec 9\nnr_periods 40\nnr_throttled 30\nthrottled_usec 2500000",
            "a/memory.max": "1000",
            "a/cpuset.cpus.effective": "1,3",
            "a/b/cpu.max": "200000 100000",
            "a/b/memory.max": "2000",
            "a/b/c/cpu.max": "max 100000",
            "a/b/c/cpuset.cpus": "",
            "a/b/c/memory.max": "max",
        }
    )
    place = reader.membership(b"0::/a/b/c\n")
    assert reader.limits(place) == CgroupLimits(frozenset({1, 3}), 1.5, "/a", 2.5, 40, 30)
    assert reader.usage(place) == CgroupUsage(memory_limit_bytes=1000)


def test_a_hybrid_host_has_each_controller_in_its_own_mount(tree):
    reader = tree(
        {
            "cpu,cpuacct/a/cpu.cfs_quota_us": "50000",
            "cpu,cpuacct/a/cpu.cfs_period_us": "100000",
            "cpu,cpuacct/a/cpu.stat": "nr_periods 4\nnr_throttled 3\nthrottled_time 2500000000",
            "cpu,cpuacct/a/b/cpu.cfs_quota_us": "-1",
            "cpu,cpuacct/a/b/cpuacct.usage": "3000000000",
            "cpu,cpuacct/a/b/cpuacct.stat": "user 200\nsystem 100",
            "cpuset/c/cpuset.cpus": "2",
            "unified/d/memory.current": "900",
            "unified/d/memory.stat": "active_file 1\ninactive_file 200",
        }
    )
    place = reader.membership(b"4:cpu,cpuacct:/a/b\n3:cpuset:/c\n1:name=systemd:/e:f\n0::/d\n")
    assert place == Membership("/a/b", "/a/b", "/c", "/d", ("/e:f",))
    assert reader.limits(place) == CgroupLimits(frozenset({2}), 0.5, "/a", 2.5, 4, 3)
    assert reader.usage(place) == CgroupUsage(3.0, 1.0, memory_bytes=700, charged_bytes=900)


@pytest.mark.parametrize(
    "files",
    [
        {"a/cpu.max": "max 100000", "a/cpuset.cpus": "", "a/cpuset.cpus.effective": "0-3"},
        {"cpu/a/cpu.cfs_quota_us": "-1", "memory/a/memory.limit_in_bytes": "9223372036854771712"},
        {"a/cpu.max": "5 0", "a/cpuset.cpus.effective": "x", "a/cpu.stat": "usage_usec ?"},
        {},
    ],
    ids=["v2", "v1", "malformed", "gone"],
)
def test_unlimited_and_unreadable_are_not_zero(tree, files):
    reader = tree(files)
    assert reader.limits(unified("/a")) == CgroupLimits()
    assert reader.usage(unified("/a")) == CgroupUsage()


def test_a_job_that_was_given_every_cpu_has_a_cpuset(tree):
    reader = tree({"job/cpuset.cpus": "0-3", "job/task/cpuset.cpus.effective": "0-3"})
    assert reader.limits(unified("/job/task")).cpus == {0, 1, 2, 3}


@pytest.mark.parametrize(
    ("seen", "host"),
    [
        ("/", "/kubepods/podA/exporter"),
        ("/../../podB/app (deleted)", "/kubepods/podB/app"),
        ("/../../../system.slice/db.service", "/system.slice/db.service"),
        ("/../../..", "/"),
    ],
)
def test_inside_a_pod_paths_are_resolved_against_the_hosts_tree(tree, seen, host):
    members = {"kubepods/podA/exporter": os.getpid(), "kubepods/podB/app": 1}
    files = {f"{group}/cgroup.procs": pid for group, pid in members.items()}
    reader = tree(files, own="0::/", mount_root="/../../..")
    assert reader.membership(f"0::{seen}\n".encode()) == unified(host)


@pytest.mark.parametrize("mount_root", ["/", "/../../.."])
def test_a_path_that_cannot_be_resolved_is_never_joined(tree, mount_root):
    reader = tree({"../a/cpu.max": "1 2", "a/cpu.max": "1 2"}, mount_root=mount_root)
    assert reader.limits(reader.membership(b"0::/../a\n")) == CgroupLimits()


def test_a_v1_container_finds_its_own_group_at_the_top_of_the_mount(tree):
    files = {"cpu/cpu.cfs_quota_us": "2", "cpu/cpu.cfs_period_us": "1"}
    reader = tree(files, mount_root="/docker/self", mount="cpu")
    assert reader.limits(reader.membership(b"1:cpu:/docker/self\n")).quota_cpus == 2
    assert reader.limits(reader.membership(b"1:cpu:/docker/selfish\n")).quota_cpus is None


def test_only_jobs_that_hold_a_process_are_listed(tree, tmp_path):
    v1 = "slurm_n1/uid_5"
    reader = tree(
        {
            f"unified/{SCOPE}/sEKNKTV3WPV500/cgroup.events": "populated 1",
            f"unified/{SCOPE}/job_2/cgroup.events": "populated 0",
            f"unified/{SCOPE}/system/cgroup.events": "populated 1",
            **{f"cpuset/{v1}/job_{n}/cgroup.procs": "" for n in (3, 4)},
            f"cpuset/{v1}/job_3/step_0/cgroup.procs": "77",
            f"cpuset/{v1}/job_4/step_0/cgroup.procs": "",
            f"cpuset/{v1}/leftover/cgroup.procs": "78",
        }
    )
    assert {(group.cpuset, group.memory) for group in reader.job_groups()} == {
        (f"/{SCOPE}/sEKNKTV3WPV500", f"/{SCOPE}/sEKNKTV3WPV500"),
        (f"/{v1}/job_3", None),
    }
    shutil.rmtree(tmp_path / f"sys/fs/cgroup/cpuset/{v1}/job_3/step_0")
    assert len(reader.job_groups()) == 1


def test_a_job_of_pbs_pro_19_is_listed(tree):
    job = r"pbspro.slice/pbspro-7\x5b4\x5d.head.slice"
    reader = tree({f"cpuset/{job}/cgroup.procs": "10", "cpuset/cpuset.cpus": "0-3"})
    assert [each.cpuset for each in reader.jobs.jobs()] == [f"/{job}"]


def test_a_job_that_nothing_announces_is_listed_beside_steady_ones(tree, tmp_path):
    """In the others' hierarchy at once, and in another when that has its turn."""
    steady, near, far = "/slurm/uid_5/job_1", "/slurm/uid_6/job_2", "/torque/3.head"
    reader = tree({f"cpuset{steady}/cgroup.procs": "10", "memory/cgroup.procs": "1"})

    def listed():
        return {group.others[0] for group in reader.job_groups(None, {steady})}

    assert listed() == {steady}
    node = NodeFiles(tmp_path)
    for number in range(4):  # whichever hierarchy has its turn
        node.group("", {f"cpuset{near}{number}/cgroup.procs": "11"})
        assert listed() == {steady, f"{near}{number}"}
        shutil.rmtree(tmp_path / f"sys/fs/cgroup/cpuset{near}{number}")
        assert listed() == {steady}
    node.group("", {f"memory{far}/cgroup.procs": "12"})
    assert [listed() for _ in range(6)][-1] == {steady, far}


def test_a_peak_that_was_reset_counts_as_a_move(tree, tmp_path):
    """Or a steady job's later peak could pass for the whole job's."""
    files = {"a/memory.current": "900", "a/memory.peak": "5000", "a/memory.stat": "inactive_file 0"}
    reader = tree(files)
    last = reader.usage(unified("/a"))
    NodeFiles(tmp_path).group("", {"a/memory.peak": "900"})
    assert reader.usage(unified("/a"), last).most_charged_bytes == 900
