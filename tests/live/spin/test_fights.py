"""Real threads that fight over memory, and others that only look as if they might."""

import glob
import json
import subprocess

import pytest

from corewatch.host.sampling import counters
from corewatch.host.sampling.counters import Counters
from corewatch.host.sampling.registers import RegisterEvent
from testbed.exporter import COREWATCH, exporter
from testbed.programs import compile_c, running, wait_for
from testbed.scoreboard.launch import PROGRAMS
from testbed.spin.watching import watching

pytestmark = pytest.mark.cores
SOURCE = PROGRAMS / "sharing.c"


def sharing(mode):
    return compile_c(SOURCE, "-g", "-pthread", name="spin/sharing"), mode, "2"


def quietly(mode):
    """The watch would take what it prints for a report of waiting."""
    return "sh", "-c", 'exec "$@" >/dev/null', "sh", *sharing(mode)


def line_of(text):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if text in line)


def verdicts(watch, processes):
    found = [spin.fights for spin in watch.latest.values()]
    return len(found) == processes and None not in found and found


@pytest.mark.parametrize(
    ("mode", "kind"),
    [
        ("adjacent", "false_sharing"),
        ("counter", "atomic"),
        ("histogram", "atomic"),
        ("forked", "atomic"),
        ("drawing", "rand"),
        ("locking", "lock"),
        ("allocating", "malloc"),
    ],
)
def test_a_fight_is_found_and_nothing_is_named_unasked(mode, kind):
    def found():
        own = verdicts(watch, 2 if mode == "forked" else 1)
        return own and all(sum(f.share for f in each if f.kind == kind) > 0.3 for each in own)

    with watching(quietly(mode), env={"MALLOC_ARENA_MAX": "1"}) as watch:
        watch.until(found, seconds=20)
        assert {fight.name for spin in watch.latest.values() for fight in spin.fights} == {""}


def test_a_lock_of_the_c_library_is_found_by_its_calls_to_the_kernel():
    def found():
        own = verdicts(watch, 1)
        return own and sum(f.share for f in own[0] if f.kind in ("stdio", "library")) > 0.2

    with watching(quietly("printing")) as watch:
        assert watch.until(found, seconds=20)


@pytest.mark.parametrize(
    "mode",
    [
        *("apart", "own_counter", "forked_apart", "allocating"),
        *("reading", "record_high", "streaming", "moving"),
    ],
)
def test_a_lookalike_is_cleared(mode):
    with watching(quietly(mode)) as watch:
        watch.measure(2, seconds=0.5)
        found = watch.until(lambda: verdicts(watch, 2 if "forked" in mode else 1), seconds=20)
        assert all(sum(fight.share for fight in each) < 0.1 for each in found)


def test_the_kernel_ends_a_burst_by_itself():
    def ran():
        with open(f"/proc/{job.pid}/schedstat") as file:
            return int(file.read().split()[0]) / 1e9

    with running(*sharing("apart"), stdout=subprocess.DEVNULL) as job:
        event, start = RegisterEvent(job.pid, 24, kernel=False), ran()
        wait_for(lambda: ran() > start + 0.1, pause=0.02)
        samples = event.samples()
        event.close()
    assert len(samples) == 24
    assert len({each.time for each in samples}) == 24


def test_explain_names_the_variable_and_the_line():
    with running(*sharing("counter"), stdout=subprocess.DEVNULL) as job:
        command = COREWATCH, "explain", "--json", f"--pid={job.pid}"
        output = subprocess.run(command, capture_output=True, check=False).stdout
    (finding,) = json.loads(output)["findings"]
    assert (finding["alert"], finding["severity"]) == ("CorewatchSyncStall", "warning")
    place = f"the variable events in counter (sharing.c:{line_of('EACH(counter')})"
    assert place in finding["evidence"]


@pytest.mark.parametrize(
    ("privacy", "named"),
    [("{}", False), ("{name_code: true}", True), ("{name_code: true, hide_names: true}", False)],
)
def test_the_exporter_names_code_only_where_its_config_says_so(tmp_path, privacy, named):
    def names(scrape):
        return scrape.labels("workload_detail_cpus", "name", cause="sync", kind="false_sharing")

    (config := tmp_path / "config.yml").write_text(f"privacy: {privacy}")
    with (
        running(*sharing("adjacent"), stdout=subprocess.DEVNULL),
        exporter(f"--config.file={config}") as server,
    ):
        scrape = server.scrape_until(
            lambda m: "false sharing" in m.text and any(names(m)) == named and names(m)
        )
    assert ("packed" in scrape.text, "sharing.c" in scrape.text) == (named, named)


@pytest.mark.skipif(bool(glob.glob("/sys/bus/event_source/devices/cpu*")), reason="it has counters")
def test_counters_that_the_kernel_lacks_are_unknown(tmp_path):
    (tmp_path / "bus/event_source/devices/cpu").mkdir(parents=True)
    with watching(quietly("apart")) as watch:
        readings = wait_for(watch.scan, pause=0.25)
        for reader in Counters("/sys"), Counters(str(tmp_path)):
            assert reader.read([readings], 0) == reader.read([readings], 1) == []


def test_a_group_stops_with_its_leader(monkeypatch, tmp_path):
    """The real kernel's handling of the group, with its software clocks for the two counters."""
    for name, clock in ("_LEADER", 0), ("_FOLLOWER", 1):
        software = getattr(counters, name)._replace(type=1, config=clock)
        monkeypatch.setattr(counters, name, software)
    (tmp_path / "bus/event_source/devices/cpu").mkdir(parents=True)
    reader = Counters(str(tmp_path))
    with watching(quietly("apart")) as watch:
        reader.read([wait_for(watch.scan, pause=0.25)], 0)
        watch.measure(2, seconds=0.5)
        counts = reader.read([], 1)
    assert counts
    for _, follower, leader in counts:  # both in nanoseconds
        assert follower == pytest.approx(leader, rel=0.1)
        assert leader < 4 * counters.CYCLES
