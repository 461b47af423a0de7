"""Who worked in each look at a command, and which code only ever ran on one thread."""

import re
from collections import Counter
from collections.abc import Mapping
from typing import TypeVar

from corewatch.accounting.details.after_parallel import own_work
from corewatch.accounting.details.slowness import compiling_shares
from corewatch.accounting.phase_splits import function_in
from corewatch.accounting.serial_phases import needs_its_cores
from corewatch.model.peers import NOTICEABLE
from corewatch.model.snapshot import Snapshot
from corewatch.model.spin import Innermost, ProcessSpin
from corewatch.model.workloads import LiveWorkload
from corewatch.runtimes.runtime import SYSTEM_FILES

_MOST_KEPT = 512
_HARDLY = 0.1  # of the busiest thread's time in a function, that all the others spend there
_MOST_OF_THE_WAIT = 0.55
_UNSEEN = ProcessSpin()
_Key = TypeVar("_Key")


class LoneWork:
    def __init__(self) -> None:
        self._lead: tuple[int, int] | None = None  # its process and its thread
        # Seconds of the busiest thread of each look, and of all the others.
        self._busiest, self._others = Counter[Innermost](), Counter[Innermost]()
        self._places = Counter[str]()

    def add(
        self, snapshot: Snapshot, live: LiveWorkload, cores: float, code: Mapping[str, float]
    ) -> tuple[float, float]:
        """Of so many cores that did not spin: those at work, and its oldest thread's."""
        spins, seconds = snapshot.spin.processes if snapshot.spin else {}, snapshot.interval or 1.0
        name = live.workload.name
        runtime = next((w.runtime for w in snapshot.workloads if w.workload.name == name), "")
        working = own_work(cores, live, spins, runtime, seconds)
        if not working or sum(compiling_shares(live.processes, spins).values()) >= NOTICEABLE:
            return 0.0, 0.0
        useful = {
            (p.pid, t.tid): (t.run_seconds + t.queue_seconds)
            * (1 - spins.get(p.pid, _UNSEEN).spin_ratios.get(t.tid, 0))
            for p, t in live.busy
        }
        self._note_functions(useful, spins)
        ages = {process.pid: process.start_ticks for process in live.processes}
        known = [self._lead] if self._lead and self._lead[0] in ages else []
        known += [thread for thread, own in useful.items() if own > NOTICEABLE * seconds]
        self._lead = min(known, key=lambda thread: (ages[thread[0]], thread), default=None)
        lead = useful.get(self._lead, 0.0) if self._lead else 0.0
        if working > 1 + _HARDLY:  # so the look's samples are of the others too
            frames = next((each.threads for each in snapshot.code if each.workload == name), {})
            frame = self._lead and frames.get(self._lead[1])
            code = {str(frame): _HARDLY * lead / seconds} if frame else {}
        self._places.update({place: share * seconds for place, share in code.items()})
        self._places = _largest(self._places)
        return working, min(lead / seconds, working)

    def _note_functions(
        self, useful: Mapping[tuple[int, int], float], spins: Mapping[int, ProcessSpin]
    ) -> None:
        busiest = max(useful, key=useful.__getitem__, default=None)
        for pid, tid in useful:
            if batch := spins.get(pid, _UNSEEN).batches.get(tid):
                own = (pid, tid) == busiest and spins[pid].spin_ratios.get(tid, 0.0) < NOTICEABLE
                (self._busiest if own else self._others).update(batch.seconds())
        self._busiest, self._others = _largest(self._busiest), _largest(self._others)

    def explains(self, waited: float, seconds: float) -> bool:
        """Whether a worker's own code kept its peers waiting for so long, in a run of `seconds`.

        Peers that share out a loop run the same functions, however unevenly it is divided.
        """
        apart = self._busiest.total() - sum(self._busiest[each] for each in self._shared())
        # Threads that only meet at a lock share the system's code, and no work.
        own = (f for f in self._shared() if not (f.in_kernel or re.match(SYSTEM_FILES, f.library)))
        shared = sum(self._busiest[each] for each in own)
        return apart > _MOST_OF_THE_WAIT * waited and needs_its_cores(shared, 2 * shared, seconds)

    def code(self) -> dict[str, float]:
        """What ran alone, by share, less the shared code that a thread's recent samples hold."""
        shared = {each.function for each in self._shared()}
        own = {p: s for p, s in self._places.items() if function_in(p) not in shared}
        if sum(own.values()) < NOTICEABLE * self._places.total():
            own = self._places  # as in Go, it moved from thread to thread
        whole = sum(own.values())
        return {place: each / whole for place, each in own.items() if each}

    def _shared(self) -> list[Innermost]:
        return [each for each, own in self._busiest.items() if self._others[each] > _HARDLY * own]


def _largest(seconds: Counter[_Key]) -> Counter[_Key]:
    full = len(seconds) > _MOST_KEPT
    return Counter(dict(seconds.most_common(_MOST_KEPT // 2))) if full else seconds
