"""SerialBottleneck for the serial phases of a whole run, with what the run would gain."""

import dataclasses
import functools

from msgspec.structs import replace

from corewatch.accounting.serial_phases import SERIAL, START_UP_SECONDS
from corewatch.findings import serial_bottleneck, thread_setting
from corewatch.findings.facts import WorkloadFacts
from corewatch.findings.judge import Case
from corewatch.findings.lasting import warns_of
from corewatch.findings.phrases import Words, counted, listed
from corewatch.model.code import UNNAMED_PLACE
from corewatch.model.findings import Finding
from corewatch.model.phases import SerialTime
from corewatch.model.text import duration

_NAMED_SHARE, _MOST = 0.15, 0.5
_SLOW_START_SECONDS, _SLOW_START_SHARE = 8.0, 0.4
_MOMENT_SECONDS = 1.5  # such as to save a result


def serial_finding(job: WorkloadFacts, time: SerialTime, kind: str) -> Finding | None:
    """`job` has the whole run's account, and `kind` is one of serial_bottleneck.OF_PHASES."""
    # With or without an allocation, its user waits for it.
    warns = (kind == "team" or not _may_be_a_start_up(time)) and warns_of(SERIAL, job, ())
    if not (warns or is_worth_telling(job, time)):
        return None
    cores = job.account[SERIAL]
    case = Case(serial_bottleneck.DIAGNOSIS, job, cores, "warning" if warns else "info")
    finding = serial_case(case, time, kind).finding()
    longest = max(time.spans, key=lambda span: span[1] - span[0], default=None)
    return replace(finding, span=longest)


def _may_be_a_start_up(time: SerialTime) -> bool:
    """Large libraries take some seconds to load, however long the real run would be."""
    later = (end - start for start, end in time.spans if end > _SLOW_START_SECONDS)
    # Turns that recur throughout the run are no start-up, however short each is.
    at_the_start = sum(later) <= (_MOMENT_SECONDS if len(time.spans) == 2 else 0.0)
    minor = time.seconds < _SLOW_START_SHARE * time.run_seconds
    return time.seconds <= START_UP_SECONDS or (at_the_start and minor)


def is_worth_telling(job: WorkloadFacts, time: SerialTime) -> bool:
    """On two cores, a serial third of the run is still too little for a warning."""
    large = job.share_of(SERIAL) > job.limits["lost_ratio"] / 2
    return large and time.seconds > START_UP_SECONDS


def serial_case(case: Case, time: SerialTime, kind: str) -> Case:
    """In the words of a whole run."""
    words = functools.partial(_words, time=time, kind=kind)
    return case._replace(diagnosis=dataclasses.replace(case.diagnosis, words=words))


def _words(job: WorkloadFacts, time: SerialTime, kind: str) -> Words:
    say, (_, next_time) = Words(), serial_bottleneck.OF_PHASES[kind]
    whole, cores = time.run_seconds, counted(time.width, "core")
    say.happened += (
        f"For {duration(time.seconds)} of its {duration(whole)}, one core worked alone, although "
        f"it uses {cores} at other times."
    )
    if len(time.spans) > 1:
        times = f"{len(time.spans)} times" if time.countable else "again and again"
        say.happened += f"That happened {times}."
    if kind == "team":
        say.happened += serial_bottleneck.OF_PHASES[kind][0]
    places = {p: v for p, v in time.code.items() if v >= _NAMED_SHARE and p != UNNAMED_PLACE}
    if places and not job.places(SERIAL, "lagging"):  # which any finding names
        the = "The" if sum(places.values()) > _MOST else "Part of the"
        say.happened += f"{the} code that ran alone is {listed(places)}."
    say.happened += thread_setting.happened(job)
    rest = max(whole - time.seconds, 0.0)
    say.happened += (
        f"If that part ran on {cores} too, the whole run would take about "
        f"{duration(rest + time.seconds / time.width)}, and without that part {duration(rest)}."
    )
    say.now += serial_bottleneck.NOW
    if cure := thread_setting.cure(job, time.width):
        next_time = f"{cure} Change it only for that part, since the parallel part may rely on it."
    say.next_time += next_time
    return say
