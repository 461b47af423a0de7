"""Captured cgroup trees through the real exporter."""

import tarfile

import pytest

from tests.support.exporter import exporter
from tests.support.procfs import FakeHost


def scrape(root):
    with exporter(f"--path.procfs={root}/proc", f"--path.sysfs={root}/sys") as server:
        return server.scrape()


def test_cgroup_exporter_gives_the_same_job_figures(outside, tmp_path):
    FakeHost(tmp_path).cpus({cpu: {} for cpu in range(40)})
    with tarfile.open(outside / "cgroup_exporter/sys.tar.gz") as archive:
        archive.extractall(tmp_path)
    metrics = scrape(tmp_path)
    jobs = metrics.labels("workload_info", "workload", manager="slurm")
    assert jobs == {"slurm/4", "slurm/10", "slurm/11"}
    for name, labels, expected in (
        ("cpu_seconds_total", {"workload": "slurm/4"}, 0.126686),
        ("cpu_seconds_total", {"workload": "slurm/4", "mode": "user"}, 0.049043),
        ("allocated_cpus", {"workload": "slurm/4"}, 1),
        ("memory_bytes", {"workload": "slurm/4"}, 5160960),
        ("memory_limit_bytes", {"workload": "slurm/4"}, 1835008000),
        ("cpu_seconds_total", {"workload": "slurm/10"}, 0.007710215),
        ("allocated_cpus", {"workload": "slurm/10"}, 2),
    ):
        assert metrics.value(f"workload_{name}", **labels) == pytest.approx(expected, rel=1e-9)
