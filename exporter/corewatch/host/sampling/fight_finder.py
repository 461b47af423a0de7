"""Looks for threads that fight over memory, at little cost to those that do not.

Now and then a process's hot instructions are decoded. Only if they use memory that could be shared
are registers sampled, in a burst. That shows which places in the code wait for other threads.
"""

import contextlib
import random
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from corewatch.host.files import PAGE_BYTES
from corewatch.host.sampling.file_code import MACHINE
from corewatch.host.sampling.inspector import Samples
from corewatch.host.sampling.process_fights import ProcessFights
from corewatch.host.sampling.registers import (
    MAX_SAMPLES,
    POINTER,
    RegisterEvent,
    RegisterSample,
    period_of,
)
from corewatch.host.sampling.sharing import Moment, Use, contended_places
from corewatch.host.turns import in_turn
from corewatch.model.processes import ProcessReading
from corewatch.runtimes import RUNTIMES
from corewatch.runtimes.runtime import Kind

MAX_EXAMINED, MAX_EVENTS = 16, 64  # processes and threads, in one sweep over all workloads
_SAMPLES_IN_A_LOOK, _FEWEST_SAMPLES = 512, 23  # the fewest fill one page
MAX_TOGETHER = 8  # processes that share memory, in one look
MAX_DECODED = 48  # of a process's addresses, in one look
_UNTIL_THE_NEXT_SWEEP = 0.01
_RANKS = frozenset(name for name, each in RUNTIMES.items() if each.kind is Kind.RANKS)


class Member(NamedTuple):
    """A busy process."""

    reading: ProcessReading
    state: ProcessFights
    samples: Callable[[], Samples]


class _Thread(NamedTuple):
    pid: int
    tid: int
    state: ProcessFights


class FightFinder:
    """In each sweep: `prepare`, let the code be read, `judge`, make room, and `start`."""

    def __init__(self, kernel: bool) -> None:
        self._kernel = kernel
        self._due: list[Member] = []
        self._examined: list[list[Member]] = []
        self._planned: list[list[_Thread]] = []
        self._events: list[dict[_Thread, RegisterEvent]] = []
        self._taken: list[dict[_Thread, list[RegisterSample]]] = []

    def prepare(self, workloads: Sequence[Sequence[Member]], now: float) -> None:
        """Collect the last bursts, and ask for the code that they and the next ones need."""
        taken = [{each: event.samples() for each, event in look.items()} for look in self._events]
        self.close()
        self._taken = taken
        for look in taken:
            for state in (states := {thread.state for thread in look}):
                seen = (s for thread, each in look.items() if thread.state is state for s in each)
                counts = Counter(sample.registers[POINTER] for sample in seen)
                state.ask_for(address for address, _ in counts.most_common(MAX_DECODED))
                if len(states) > 1:
                    state.ask_for_shared()
        due = [
            [(m, own) for m in own if m.state.due_at <= now and m.state.may_fight(m.reading)]
            for own in (workloads if MACHINE == "x86_64" else ())
        ]
        self._due = [member for own in due for member, _ in own]
        examined: set[ProcessFights] = set()
        for member, own in in_turn(due, len(self._due), _longest_due_or_any):
            if len(examined) < MAX_EXAMINED and member.state.due_at <= now:
                self._examine(member, [each for each in own if each.state not in examined], now)
                examined = {each.state for group in self._examined for each in group}

    def _examine(self, member: Member, workload: list[Member], now: float) -> None:
        """Processes of one program are much alike, so a few stand for all until some fight."""
        alike = [each for each in workload if each.reading.command == member.reading.command]
        if member not in alike:
            return
        at, group = alike.index(member), [member]
        if member.state.image.shares_memory:  # those started in a row have slots side by side
            first = max(min(at, len(alike) - MAX_TOGETHER), 0)
            group = [m for m in alike[first : first + MAX_TOGETHER] if m.state.image.shares_memory]
        if sum(len(each.reading.busy) for each in group) < 2:
            member.state.learn({}, now)
        elif group := [each for each in group if each.state.note_hot(each.samples())]:
            self._examined.append(group)
            chosen = {each.state for each in group}
            for each in () if any(each.state.fighting for each in alike) else alike:
                if each.state not in chosen:
                    each.state.rest(now)
        else:  # too few samples, as yet
            for each in alike:
                each.state.due_at = max(each.state.due_at, now + _UNTIL_THE_NEXT_SWEEP)

    def judge(self, now: float, room: int) -> int:
        """How many events it wants next, out of so many."""
        involved = {thread.state for look in self._taken for thread in look}
        involved.update(member.state for group in self._examined for member in group)
        late = {state for state in involved if not state.has_code()}
        for state in late:
            state.due_at = now
        for look in (look for look in self._taken if late.isdisjoint(t.state for t in look)):
            places = contended_places(m for each in look.items() for m in _moments(*each))
            for pid, state in {(thread.pid, thread.state) for thread in look}:
                own = {at: each for (of, at), each in (places or {}).items() if of == pid}
                state.learn(own or None, now)
        left = room = min(room, MAX_EVENTS)
        for group in (group for group in self._examined if late.isdisjoint(m.state for m in group)):
            threads = _threads_of([each for each in group if _is_suspect(each, now)], room)
            if len(threads) > left:
                continue  # it stays due
            for member in group:
                member.state.rest(now)
                member.state.judged |= len(threads) < 2
            if len(threads) > 1:
                self._planned.append(threads)
                left = max(left - max(len(threads), MAX_EVENTS // 4), 0)
        self._taken, self._examined = [], []
        return sum(map(len, self._planned))

    def start(self) -> None:
        for threads in self._planned:
            samples = min(max(_SAMPLES_IN_A_LOOK // len(threads), _FEWEST_SAMPLES), MAX_SAMPLES)
            self._events.append(events := {})
            for at, thread in enumerate(threads):
                with contextlib.suppress(OSError):  # it has ended, or there is no room
                    events[thread] = RegisterEvent(thread.tid, samples, self._kernel, period_of(at))
        self._planned = []

    def undecided(self, now: float) -> frozenset[int]:
        waiting = [member.reading.pid for member in self._due if member.state.due_at <= now]
        self._due = []
        return frozenset((*waiting, *(thread.pid for look in self._events for thread in look)))

    def close(self) -> None:
        for event in (event for look in self._events for event in look.values()):
            event.close()
        self._examined, self._planned, self._events, self._taken = [], [], [], []


def _longest_due_or_any(due: tuple[Member, object]) -> float:
    return due[0].state.due_at + random.random() / 1000


def _is_suspect(member: Member, now: float) -> bool:
    """All ranks share the memory through which their messages go, and seldom any other."""
    lone_rank = len(member.reading.busy) < 2 and bool(member.state.image.runtimes & _RANKS)
    return member.state.is_suspect(now, only_atomic=lone_rank)


def _threads_of(group: list[Member], room: int) -> list[_Thread]:
    """Some that were started in a row."""
    threads = [
        _Thread(reading.pid, tid, state)
        for reading, state, _ in group
        for tid in sorted(thread.tid for thread in reading.busy)
    ]
    first = random.randint(0, max(len(threads) - room, 0))
    return threads[first : first + room]


def _moments(thread: _Thread, samples: list[RegisterSample]) -> Iterator[Moment]:
    pid, tid, state = thread
    shared, addresses = state.shared, {each.registers[POINTER] for each in samples}
    starts = [each.start for each in shared]
    working = {at: state.operands.get(at, ()) for at in addresses if state.works_at(at)}
    for time, in_kernel, registers in samples:
        if (operands := working.get(registers[POINTER])) is None:
            continue
        uses = []
        possible = (each.as_run(registers) for each in operands if each.futex or not in_kernel)
        for operand in filter(None, possible):
            at = operand.address(registers)
            i = bisect_right(starts, at) - 1
            region = shared[i] if i >= 0 and at < shared[i].end else None
            owner, position = (region.file, region.position(at)) if region else (pid, at)
            uses.append(Use(operand, at, (owner, position // PAGE_BYTES)))
        yield Moment(time, tid, (pid, registers[POINTER]), uses)
