"""Tells from its x86-64 instructions that a loop can only be waiting.

A pass that stores nothing and hands no register on leaves the thread as it was. So the loop ends
only when another thread changes the memory that it tests.

Importing this takes 4 MiB, so it is left until there is a loop to judge.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from iced_x86 import (
    Decoder,
    FlowControl,
    Instruction,
    InstructionInfoFactory,
    Mnemonic,
    OpAccess,
    Register,
    RegisterExt,
)

MAX_LOOP = 16  # instructions
MAX_STEPS = 64  # over all the ways that lead on from one address
_MAX_BRANCHES = 3
_BEFORE_A_DISPATCH = 5  # instructions between a switch's range check and its jump
_FLAGS = -1  # stands among the registers

_TAKES_A_LOCK = frozenset((Mnemonic.XCHG, Mnemonic.CMPXCHG, Mnemonic.BTS))
# All else is work: calls, multiplying, floating point, vectors, reading the clock.
PLAIN = _TAKES_A_LOCK | {
    value
    for name, value in vars(Mnemonic).items()
    if name.startswith(("J", "SET", "CMOV"))
    or name in ("MOV", "MOVZX", "MOVSX", "MOVSXD", "CDQE", "LEA", "CMP", "TEST", "BT")
    or name in ("AND", "OR", "XOR", "NOT", "ADD", "SUB", "SHL", "SHR", "SAR")
    or name in ("NOP", "PAUSE", "LFENCE", "MFENCE")
}
_KEEPS_ITS_VALUE = (OpAccess.READ, OpAccess.COND_READ)


class _Step(NamedTuple):
    at: int
    onward: tuple[int, ...]  # where the thread may go next
    reads: frozenset[int]
    writes: frozenset[int]
    load: tuple[int, ...]  # the address as it is written, if it reads memory
    swaps: bool  # compare and swap


@lru_cache(maxsize=512)
def waiting_loop(code: bytes, at: int) -> tuple[int, ...]:
    """The offsets of a waiting loop's instructions, if the one at this offset is among them."""
    reader = _Reader(code)
    loops = (loop for loop in reader.loops(at) if _only_waits(loop) and not reader.dispatches(loop))
    return tuple(step.at for step in next(loops, ()))


def _only_waits(loop: list[_Step]) -> bool:
    loads = [step.load for step in loop if step.load]
    if len(set(loads)) < len(loads):
        return False  # it reads a word again to check what it read in between, and seldom repeats
    passes = (loop[first:] + loop[:first] for first in range(len(loop)))
    if not (steps := next(filter(_carries_nothing, passes), None)):
        return False
    sources: dict[int, frozenset[int]] = {}  # the loads that each register's value comes from
    tested = []
    for step in steps:
        inputs = frozenset[int]().union(*(sources.get(r, ()) for r in step.reads))
        if step.swaps and sources.get(Register.RAX):
            return False  # an atomic update expects what it has just read, and a lock a constant
        if len(step.onward) > 1:
            tested.append(inputs)
        sources.update(dict.fromkeys(step.writes, inputs | {step.at} if step.load else inputs))
    # A safepoint poll loads, but tests nothing. A switch tests one value again and again.
    polled = list(filter(None, tested))
    return 0 < len(polled) == len(set(polled)) and len(tested) <= _MAX_BRANCHES


def _carries_nothing(steps: list[_Step]) -> bool:
    """Whether each register that this pass changes is set before it is read."""
    stale = {register for step in steps for register in step.writes}
    for step in steps:
        if stale & step.reads:
            return False
        stale -= step.writes
    return True


class _Reader:
    def __init__(self, code: bytes) -> None:
        self._decoder, self._size = Decoder(64, code), len(code)
        self._details = InstructionInfoFactory()

    def loops(self, start: int) -> Iterator[list[_Step]]:
        """The short ways back to this offset on which no work is done, shortest first."""
        ways: list[tuple[int, list[_Step]]] = [(start, [])]
        for count, (at, before) in enumerate(ways):
            if count >= MAX_STEPS:
                return
            if not (step := self._step(at)):
                continue
            way = [*before, step]
            for onward in step.onward:
                if onward == start:
                    yield way
                elif len(way) < MAX_LOOP and all(onward != each.at for each in way):
                    ways.append((onward, way))

    def dispatches(self, loop: list[_Step]) -> bool:
        """An interpreter's switch leads back to itself for an unknown code, which never comes."""
        for at in {at for step in loop for at in step.onward} - {step.at for step in loop}:
            for _ in range(_BEFORE_A_DISPATCH):
                instruction = self._decode(at)
                if instruction.flow_control == FlowControl.INDIRECT_BRANCH:
                    return True
                if instruction.flow_control != FlowControl.NEXT:
                    break
                at = instruction.next_ip
        return False

    def _decode(self, at: int) -> Instruction:
        if not 0 <= at < self._size:
            return Instruction()  # an invalid one
        self._decoder.position = self._decoder.ip = at
        return self._decoder.decode()

    def _step(self, at: int) -> _Step | None:
        """None for an instruction that does work."""
        instruction = self._decode(at)
        name, flow = instruction.mnemonic, instruction.flow_control
        if name not in PLAIN:
            return None
        if flow == FlowControl.NEXT:
            onward: tuple[int, ...] = (instruction.next_ip,)
        elif flow == FlowControl.CONDITIONAL_BRANCH:
            onward = instruction.near_branch_target, instruction.next_ip
        elif flow == FlowControl.UNCONDITIONAL_BRANCH:
            onward = (instruction.near_branch_target,)
        else:
            return None
        details = self._details.info(instruction)
        load: tuple[int, ...] = ()
        for memory in details.used_memory():
            if memory.access not in _KEEPS_ITS_VALUE and name not in _TAKES_A_LOCK:
                return None
            load = memory.base, memory.index, memory.displacement, name in _TAKES_A_LOCK
        used: list[tuple[int, int]] = [
            (RegisterExt.full_register(r.register), r.access) for r in details.used_registers()
        ]
        used += [(_FLAGS, OpAccess.READ)] * bool(instruction.rflags_read)
        used += [(_FLAGS, OpAccess.WRITE)] * bool(instruction.rflags_modified)
        reads = frozenset(r for r, access in used if access != OpAccess.WRITE)
        writes = frozenset(r for r, access in used if access not in _KEEPS_ITS_VALUE)
        return _Step(at, onward, reads, writes, load, name == Mnemonic.CMPXCHG)
