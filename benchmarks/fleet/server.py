"""A Prometheus that scrapes the fleet, and whose rules can be changed and timed."""

import contextlib
import tempfile
import time
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import yaml

from testbed.exporter import Metrics, fetch
from testbed.fleet.serving import Exporters, serving
from testbed.programs import wait_for
from testbed.prometheus import Prometheus, configured

SCRAPE_SECONDS = 60
HISTORY_SECONDS = 3600
PATIENCE_SECONDS = 1800
_FLAGS = (
    "--web.enable-lifecycle",
    "--web.enable-admin-api",
    "--storage.tsdb.min-block-duration=6h",  # or it would refuse samples of an hour ago
)


@dataclass
class Server:
    prometheus: Prometheus
    exporters: Exporters
    rules_file: Path
    empty_bytes: float = 0.0

    def own(self, name):
        return Metrics(fetch(f"http://{self.prometheus.address}/metrics"), prefix="").value(name)

    def post(self, path):
        url = f"http://{self.prometheus.address}{path}"
        with urllib.request.urlopen(url, b"", PATIENCE_SECONDS) as response:
            return response.read()

    def wait_for_scrapes(self, count):
        def scraped():
            return self.prometheus.value("count(up{job='corewatch'})") == count

        wait_for(scraped, PATIENCE_SECONDS, "the scrapes", pause=1)

    def add_history(self, lines):
        def taken():
            added = self.prometheus.samples(
                'scrape_samples_scraped{job="history"}', PATIENCE_SECONDS
            )
            return any(len(lines) in values.values() for _, values in added)

        self.exporters.history = "".join(lines)
        wait_for(taken, PATIENCE_SECONDS, "the history", pause=1)

    def load(self, groups):
        self.rules_file.write_text(yaml.dump({"groups": groups}, Dumper=yaml.CSafeDumper))
        self.post("/-/reload")

    def evaluate(self, text, count):
        """What the API says of each of so many evaluations.

        The groups run as one, so that they do not compete, and one evaluation follows another.
        """
        rules = [r for group in yaml.load(text, yaml.CSafeLoader)["groups"] for r in group["rules"]]
        self.load([{"name": f"at {time.time()}", "interval": "2s", "rules": rules}])
        done = "prometheus_rule_group_last_evaluation_timestamp_seconds"
        deadline, last, seen = time.monotonic() + PATIENCE_SECONDS, None, []
        while len(seen) < count and time.monotonic() < deadline:
            time.sleep(0.5)
            if (stamp := self.own(done)) and stamp > 0 and stamp != last:
                last = stamp
                seen += self.prometheus.api("rules", exclude_alerts="true")["groups"]
        return seen


@contextlib.contextmanager
def server(fleet, serves, major):
    with (
        tempfile.NamedTemporaryFile() as rules,
        serving(fleet, serves, past=HISTORY_SECONDS // SCRAPE_SECONDS) as exporters,
    ):
        history = {
            "job_name": "history",
            "metrics_path": "/history",
            "honor_labels": True,
            "scrape_interval": "30s",
            "scrape_timeout": "30s",
            "static_configs": [{"targets": [exporters.address]}],
        }
        config = {
            "global": {"evaluation_interval": f"{SCRAPE_SECONDS}s"},
            "rule_files": [rules.name],
            "scrape_configs": [exporters.scrape_config(), history],
            "storage": {"tsdb": {"out_of_order_time_window": f"{2 * HISTORY_SECONDS}s"}},
        }
        with configured(config, major=major, flags=_FLAGS) as prometheus:
            started = Server(prometheus, exporters, Path(rules.name))
            started.empty_bytes = started.own("process_resident_memory_bytes")
            yield started
