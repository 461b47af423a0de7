"""Ranks that repeat each other's work, and loops that poll with no sleep."""

from collections import Counter
from collections.abc import Iterator

from corewatch.accounting.details.activity import Activity
from corewatch.accounting.details.polling import has_sleeper
from corewatch.model.account import Detail, Observation
from corewatch.model.peers import FLAT_OUT, NOTICEABLE
from corewatch.model.processes import BusyThread, ProcessReading
from corewatch.model.spin import ProcessSpin
from corewatch.model.waste import POLL_MARKS, POLLS, POLLS_OR_READS, Asking

_SLEEPS = 20.0  # a second. One that sleeps more often waits in those calls, as a server does
_STREAMS = 100_000  # bytes a second, as of a list of files that it goes through
_LISTED = 32e6  # bytes of names that it can look up in a second, at the least
_LONGEST_LIST_SECONDS = 60.0
_AWAKE_SECONDS = 0.001  # for each sleep, of a thread that its runtime also gives other tasks
_WORKS = 0.5  # of its run time
_ONLY_POLLS = 0.7  # of the looks at a Python thread. A loop around a selector shows in 0.8
_ENOUGH_LOOKS = 3  # at one thread, or twice as many at namesakes that poll


def lone_ranks(now: Activity) -> Iterator[Detail]:
    for ranks in now.lone_ranks:
        cores = sum(now.effort(p).run for p in now.live.processes if p.pid in ranks.repeating)
        kind = f"{ranks.library}_{'srun' if ranks.by_srun else 'alone'}"
        yield Detail("wasted_work", kind, ranks.own_launcher, cores)


def busy_polls(now: Activity, seen: Observation) -> Iterator[Detail]:
    """Whoever feeds a GPU waits for it in this way, and that is quickest."""
    in_python, spinners, looks = [], [], Counter[str]()
    for process, thread in () if now.holds_gpus else now.live.busy:
        if not (spin := now.spins.get(process.pid)):
            continue
        working = (1 - spin.spin_ratios.get(thread.tid, 0.0)) * thread.run_seconds / now.interval
        if spin.python_looks and (own := _polling_looks(process, thread, spin, now)):
            in_python.append((own, Detail("wasted_work", "python", process.command, working)))
            looks[process.command] += own
        elif (asks := spin.asking.get(thread.tid)) and _in_vain(asks, process, thread, now):
            whole = thread.run_seconds / now.interval
            if asks.about == "flag":
                spinners.append(Detail("wasted_work", "flag", process.command, whole))
            else:
                cores = working if asks.share is None else asks.share * whole
                yield Detail("wasted_work", asks.about, process.command, cores)
    if spinners and _wait_for_others(len(spinners), now, seen):
        yield from spinners
    for own, detail in in_python:
        if own >= _ENOUGH_LOOKS or looks[detail.name] >= 2 * _ENOUGH_LOOKS:
            yield detail


def _in_vain(asks: Asking, process: ProcessReading, thread: BusyThread, now: Activity) -> bool:
    if asks.share is None and not _never_sleeps(thread, now):
        return False
    if thread.run_seconds < _AWAKE_SECONDS * thread.voluntary_switches or _streams(process, now):
        return False
    if asks.about == "files":  # until it has asked for longer than any list in its memory lasts
        listed = min(process.resident_bytes / _LISTED, _LONGEST_LIST_SECONDS)
        return process.usage.cpu_seconds > listed
    return asks.about != "reads" or _reads_bring(process, now) is False


def _wait_for_others(spinners: int, now: Activity, seen: Observation) -> bool:
    """For one that works or sleeps. If all spin, it is for a lock, for a core or for ever.

    Where many spin for a few, those few are the cause, and a sleep would gain nothing.
    """
    spins = [(now.spins[p.pid], t.tid) for p, t in now.live.busy if p.pid in now.spins]
    if seen.peers.ranks_wait:
        return False
    if workers := sum(spin.spin_ratios.get(tid, 1.0) < 1 - _WORKS for spin, tid in spins):
        return spinners <= workers
    at_work = len(spins) > 1 and any(tid in spin.in_program for spin, tid in spins)
    return not at_work and seen.contention.surplus <= 0 and has_sleeper(now, seen)


def _polling_looks(
    process: ProcessReading, thread: BusyThread, spin: ProcessSpin, now: Activity
) -> int:
    """How many looks there were, if nearly all found it polling. It may sleep for the GIL."""
    looks = spin.python_looks.get(thread.tid, ())
    if not any(looks):
        return 0
    shares = {mark: sum(look.get(mark, 0.0) for look in looks) for mark in POLL_MARKS}
    mark, bring = max(shares, key=shares.__getitem__), _reads_bring(process, now)
    if sum(shares.values()) < _ONLY_POLLS * len(looks) or bring or _streams(process, now):
        return 0
    if mark == POLLS:
        return len(looks) * (thread.run_seconds + thread.queue_seconds > NOTICEABLE * now.interval)
    return len(looks) * (_never_sleeps(thread, now) and (mark != POLLS_OR_READS or bring is False))


def _never_sleeps(thread: BusyThread, now: Activity) -> bool:
    eager = thread.run_seconds + thread.queue_seconds >= FLAT_OUT * now.interval
    return eager and thread.voluntary_switches <= _SLEEPS * now.interval


def _streams(process: ProcessReading, now: Activity) -> bool:
    """Whether its only busy thread takes in or puts out data, or is yet to show that."""
    if len(process.busy) != 1:
        return False
    if calls := now.sleeps.calls.get(process.pid):
        return calls.bytes > _STREAMS * now.interval
    return process.pid in now.sleeps.first_counted


def _reads_bring(process: ProcessReading, now: Activity) -> bool | None:
    """None where it makes too few reads and writes to tell."""
    calls = now.sleeps.calls.get(process.pid)
    return calls.bytes > calls.number / 2 if calls and calls.number > 1000 * now.interval else None
