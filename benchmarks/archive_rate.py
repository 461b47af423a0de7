"""What `archive` and Prometheus spend on an hour's jobs, and on ten times as many.

Every job is wasteful, so that the evidence of each must be read.
"""

import argparse
import random
import resource
import sys
import tempfile
import time
from typing import NamedTuple

from corewatch.history.job_archive import open_archive
from testbed.exporter import Metrics, fetch
from testbed.history.cluster import HOUR, SERIAL
from testbed.history.commands import output
from testbed.history.jobs import Job, series_of
from testbed.history.servers import holding

GROWTH, MOST_GROWTH = 10, 12
MOST_SECONDS = 300
INTERVAL = 60
JOBS_ON_A_NODE = 16
_SICK = (SERIAL, {"useful": 0.2, "oversubscription": 0.8}, {"useful": 0.4, "sync": 0.6})


class Cost(NamedTuple):
    own: float  # CPU seconds, as is the next
    server: float
    seconds: float


def hour_of_jobs(count):
    dice = random.Random(count)
    for number in range(count):
        seconds = dice.uniform(4, 16) * INTERVAL
        ago = dice.uniform(0, HOUR) + seconds + 15 * INTERVAL
        node = {f"n{number // JOBS_ON_A_NODE}": dice.choice(_SICK)}
        yield Job(1000 + number, ago, seconds, node, user=f"user{number % 200}")


def check(path, count, now):
    """Each job is stored once and whole, with its own owner, times, causes and a warning."""
    with open_archive(path) as archive:
        stored = sorted(archive.read("1"), key=lambda job: int(job.id))
    for job, truth in zip(stored, hour_of_jobs(count), strict=True):
        start, (shares,) = now - truth.ago, truth.nodes.values()
        assert (job.workload, job.user) == (truth.workload, truth.user)
        assert abs(job.start - start) < 1 and abs(job.end - start - truth.seconds) < INTERVAL
        for cause, share in shares.items():
            seconds = job.core_seconds[cause] / share / truth.cores
            assert abs(seconds - truth.seconds) < INTERVAL, (job.id, cause)
        assert job.findings, job.id


def measure(count):
    def spent():
        own = resource.getrusage(resource.RUSAGE_CHILDREN)
        server = Metrics(fetch(f"{url}/metrics"), prefix="").value("process_cpu_seconds_total")
        return own.ru_utime + own.ru_stime, server, time.monotonic()

    now = time.time()
    series = series_of(hour_of_jobs(count), now, INTERVAL)
    with holding(series) as url, tempfile.TemporaryDirectory() as folder:
        series.clear()
        archive, before = f"--archive={folder}/jobs.sqlite", spent()
        output("archive", f"--prometheus.url={url}", archive)
        cost = Cost(*(after - then for after, then in zip(spent(), before, strict=True)))
        check(f"{folder}/jobs.sqlite", count, now)
    print(f"| {count:,} | {cost.own:.1f} | {cost.server:.1f} | {cost.seconds:.0f} |", flush=True)
    return cost


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200, help="and then ten times as many")
    parser.add_argument("--hour", type=int, default=16_000, help="jobs of a large cluster's hour")
    options = parser.parse_args()
    print(
        "| Jobs | `archive`, CPU seconds | Prometheus, CPU seconds | Seconds |\n|---|---|---|---|"
    )
    few, many = measure(options.jobs), measure(GROWTH * options.jobs)
    seconds = measure(options.hour).seconds if options.hour else 0
    own, server = many.own / few.own, many.server / few.server
    print(
        f"\nTen times the jobs cost `archive` {own:.1f} and Prometheus {server:.1f} times as much."
    )
    met = max(own, server) <= MOST_GROWTH and seconds < MOST_SECONDS
    print("Every target is met." if met else "A target is missed.")
    return not met


if __name__ == "__main__":
    sys.exit(main())
