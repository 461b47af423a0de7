"""Threads or ranks that only poll, and never come back to the program."""

from collections.abc import Iterator

from corewatch.accounting.details.activity import Activity
from corewatch.model.account import Detail, Observation
from corewatch.runtimes.launchers import launcher_of, reaches_other_nodes

# Samples of which none is in the program: a run that spent 1% there would have had four.
_ENOUGH_SAMPLES, _ENOUGH_SECONDS, _PLENTY_SECONDS = 400, 1.0, 60.0
_LONGER = 3  # than any such wait that it has come out of, as it does after a large message
_ONLY_WAITING = 0.8  # of its run time. The rest is in the C library, on the poller's behalf
_LAUNCH_DAEMONS = ("orted", "prted")  # run only where mpirun itself does not


class Polling:
    def __init__(self) -> None:
        self._samples = self._seconds = self._longest = 0.0

    def details(self, now: Activity, seen: Observation) -> Iterator[Detail]:
        waits = seen.spinning > _ONLY_WAITING * seen.running and not now.serves
        spins = [(now.spins[p.pid], t) for p, t in now.live.busy if waits and p.pid in now.spins]
        if (
            not spins
            or any(t.tid in spin.in_program for spin, t in spins)
            or has_sleeper(now, seen)
        ):
            self._longest = max(self._longest, self._seconds)
            self._samples = self._seconds = 0.0
            return
        self._samples += sum(spin.fresh_samples.get(thread.tid, 0) for spin, thread in spins)
        self._seconds += now.interval
        enough = min(max(_ENOUGH_SECONDS, _LONGER * self._longest), _PLENTY_SECONDS)
        if self._samples >= _ENOUGH_SAMPLES and self._seconds >= enough:
            messages = "messages" if _is_whole(now) else "messages_here"
            yield Detail(
                "stuck", messages if seen.peers.ranks_wait else "spinning", "", seen.running
            )


def has_sleeper(now: Activity, seen: Observation) -> bool:
    """Whether they may be waiting for a rank or a main thread that sleeps, and will wake."""
    busy = now.live.busy
    if seen.peers.ranks_wait:
        return len({process.pid for process, _ in busy}) < seen.peers.ranks
    polling = {thread.tid for _, thread in busy}
    joining = {s.tid for p, _ in busy for s in now.seen(p).sleeps if s.on == "futex"}
    return len(busy) < 2 or any(p.pid not in polling | joining for p, _ in busy)


def _is_whole(now: Activity) -> bool:
    """Whether all of its ranks are on this node."""
    if request := now.live.workload.request:
        return request.known_nodes == 1
    commands = {process.command for process in now.live.processes}
    remote = (c for c in commands if c in _LAUNCH_DAEMONS or not launcher_of(c))
    started_here = any(command.startswith(("mpirun", "mpiexec", "prterun")) for command in commands)
    return started_here and not any(map(reaches_other_nodes, remote))
