"""Under scripts/isolate-cgroups: one job in which a thread begins to spin, and one that ends."""

import json
import signal
import time

import psutil

from corewatch.accounting.steady_jobs import LONGEST_TURN_SWEEPS
from testbed.batch_jobs import batch_jobs
from testbed.exporter import exporter
from testbed.programs import wait_for

JOB = {"workload": "slurm/1"}


def figures(server, job):
    time.sleep(0.8)
    metrics = server.scrape()
    return {
        "steady": bool(metrics.value("steady_workloads")),
        "observed": metrics.value("observed_seconds_total"),
        "capacity": metrics.value("workload_core_seconds_total", **JOB),
        "useful": metrics.value("workload_core_seconds_total", cause="useful", **JOB),
        "cpu": metrics.value("workload_cpu_seconds_total", **JOB),
        "kernel": sum(psutil.Process(job.pid).cpu_times()[:2]),
    }


def failures_as_a_steady_job_ends():
    with batch_jobs(1) as (job,), exporter() as server:
        wait_for(lambda: figures(server, job)["steady"], 30)
        job.kill()
        job.wait()
        time.sleep(0.8)
        outcomes = server.scrape().select("scrape_collector_success")
    return [each.labels["collector"] for each in outcomes if not each.value]


def main():
    with batch_jobs(1, cpus=2) as (job,), exporter() as server:
        working = [figures(server, job) for _ in range(LONGEST_TURN_SWEEPS)]
        wait_for(lambda: figures(server, job)["steady"], 30)
        job.send_signal(signal.SIGUSR1)
        spinning = [figures(server, job) for _ in range(LONGEST_TURN_SWEEPS + 4)]
        job.kill()
        job.wait()
        ended = wait_for(lambda: server.scrape().value("workload_ended", **JOB), 10)
    failed = failures_as_a_steady_job_ends()
    print(json.dumps({"working": working, "spinning": spinning, "ended": ended, "failed": failed}))


if __name__ == "__main__":
    main()
