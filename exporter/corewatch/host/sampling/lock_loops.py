"""Tells from its x86-64 instructions that a loop takes a lock only to look, and finds nothing.

Each value is followed as a number that stands for how it came about. If one more pass changes
none of them, in registers or in memory, then passes get nothing done.

Importing this takes 4 MiB, so it is left until there is a loop to judge.
"""

from collections import deque
from collections.abc import Callable, Iterator
from functools import lru_cache

from iced_x86 import (
    Decoder,
    FlowControl,
    Instruction,
    InstructionInfoFactory,
    MemorySizeExt,
    Mnemonic,
    OpAccess,
    OpKind,
    Register,
    RegisterExt,
    UsedMemory,
)

from corewatch.host.sampling.shape import PLAIN

MAX_PLACES, MAX_LOOP, MAX_LOOPS = 400, 120, 6  # instructions that are met, and on one way round
_MAX_DEPTH, _BLOCK, _LONGEST_INSTRUCTION = 3, 256, 15
_ALSO = (Mnemonic.PUSH, Mnemonic.POP, Mnemonic.CALL, Mnemonic.RET, Mnemonic.LEAVE, Mnemonic.XADD)
_ALLOWED = PLAIN | {*_ALSO, Mnemonic.INC, Mnemonic.DEC, Mnemonic.NEG, Mnemonic.ENDBR64}
# With these, compilers clear and copy small records.
_ALLOWED |= {Mnemonic.MOVDQA, Mnemonic.MOVDQU, Mnemonic.MOVAPS, Mnemonic.MOVUPS}
_ALLOWED |= {Mnemonic.PXOR, Mnemonic.XORPS}
_COPIES = (Mnemonic.MOV, Mnemonic.PUSH, Mnemonic.POP)
_READS = (OpAccess.READ, OpAccess.COND_READ, OpAccess.READ_WRITE, OpAccess.READ_COND_WRITE)
_KEEPS = (OpAccess.READ, OpAccess.COND_READ)
_SCRATCH = (Register.RAX, Register.RCX, Register.RDX, Register.RSI, Register.RDI)
_FLAGS = -1  # stands among the registers

_Place = tuple[int, tuple[int, ...]]  # an offset, and where the calls under way will return to


def looking_loop(read: Callable[[int, int], bytes], start: int) -> set[int]:
    """The offsets on such loops through this one, in the functions that they call too.

    A call into another file is taken for a lock's. That is right if the samples there say so.
    """

    @lru_cache(None)
    def block(number: int) -> bytes:
        return read(_BLOCK + _LONGEST_INSTRUCTION, number * _BLOCK)

    @lru_cache(None)
    def decode(at: int) -> Instruction:
        return Decoder(64, block(at // _BLOCK)[at % _BLOCK :], ip=at).decode()

    found: set[int] = set()
    for count, loop in enumerate(_loops(decode, start)):
        if count >= MAX_LOOPS:
            break
        if _changes_nothing(steps := [decode(at) for at in loop]):
            called = [s.near_branch_target for s in steps if s.flow_control == FlowControl.CALL]
            found.update(loop, called, (decode(at).next_ip for at in called))  # and their stubs
    return found


def _onward(decode: Callable[[int], Instruction], place: _Place) -> list[_Place]:
    at, returns = place
    step = decode(at)
    flow, after, target = step.flow_control, step.next_ip, step.near_branch_target
    if step.mnemonic not in _ALLOWED or flow == FlowControl.INDIRECT_BRANCH:
        return []
    if flow == FlowControl.RETURN:
        return [(to, returns[:-1]) for to in returns[-1:]]
    if flow == FlowControl.CALL:
        first = decode(target)
        first = decode(first.next_ip) if first.mnemonic == Mnemonic.ENDBR64 else first
        if first.flow_control != FlowControl.INDIRECT_BRANCH:
            return [(target, (*returns, after))] * (len(returns) < _MAX_DEPTH)
    if flow == FlowControl.INDIRECT_CALL and not step.is_ip_rel_memory_operand:
        return []
    if flow == FlowControl.UNCONDITIONAL_BRANCH:
        return [(target, returns)]
    return [(after, returns), *[(target, returns)] * (flow == FlowControl.CONDITIONAL_BRANCH)]


def _loops(decode: Callable[[int], Instruction], start: int) -> Iterator[list[int]]:
    """The shortest way round, and then the shortest through each place that is on none so far."""
    first: _Place = (start, ())
    sources: dict[_Place, list[_Place]] = {first: []}
    left = deque([first])
    while left and len(sources) < MAX_PLACES:
        for to in _onward(decode, place := left.popleft()):
            left.extend([to] * (to not in sources))
            sources.setdefault(to, []).append(place)
    home, left = {first: first}, deque([first])  # the next place on the way back
    while left:
        for source in sources[place := left.popleft()]:
            left.extend([source] * (source not in home))
            home.setdefault(source, place)

    def through(place: _Place) -> list[_Place]:
        way = [place]
        while way[0] != first:
            way.insert(0, sources[way[0]][0])
        while home[way[-1]] != first:
            way.append(home[way[-1]])
        return way

    met = {first}
    for place in home:
        if place not in met and len(way := through(place)) <= MAX_LOOP:
            met.update(way)
            yield [at for at, _ in way]


def _changes_nothing(loop: list[Instruction]) -> bool:
    values: dict[object, int] = {}
    for _ in range(3):
        before, stores = dict(values), _run(loop, values)
    # One swap that is never undone is an update that is tried again.
    undone = all(sum(at == own for at, _ in stores) > 1 for own, swaps in stores if swaps)
    unlocks = any(step.mnemonic == Mnemonic.XCHG for step in loop)  # by a pointer of its own
    return (undone or unlocks) and values == before


def _fields(memory: UsedMemory) -> range:
    """The offsets of the values that it may hold. A copy of a record sets them all."""
    size = MemorySizeExt.size(memory.memory_size)
    return range(0, size if size > 8 else 1, 4)


def _run(loop: list[Instruction], values: dict[object, int]) -> list[tuple[object, bool]]:
    """Gives the memory that it writes, and whether that is by compare and swap."""
    details, stores, depth = InstructionInfoFactory(), [], 0

    def value(key: object) -> int:
        return depth if key == Register.RSP else values.get(key, hash(("first", key)))

    for step, following in zip(loop, [*loop[1:], loop[0]], strict=True):
        name, info = step.mnemonic, details.info(step)
        used: list[tuple[int, int]] = [
            (RegisterExt.full_register(r.register), r.access) for r in info.used_registers()
        ]
        used += [(_FLAGS, OpAccess.READ)] * bool(step.rflags_read)
        used += [(_FLAGS, OpAccess.WRITE)] * bool(step.rflags_modified)
        memory: list[tuple[object, int]] = []
        for each in info.used_memory():
            base = value(each.base) if each.base else 0
            if step.has_lock_prefix and each.base == Register.RSP:  # that is only a fence
                continue
            start, index = base + each.displacement, each.index and value(each.index)
            memory += [(((start + at) % 2**64, index), each.access) for at in _fields(each)]
        if name == Mnemonic.CALL and following.ip == step.next_ip:
            values.update({register: hash((step.ip, register)) for register in _SCRATCH})
            continue
        inputs = [value(key) for key, access in (*used, *memory) if access in _READS]
        result = hash((step.ip, *inputs))
        last = step.op_count - 1
        if name in (*_COPIES, Mnemonic.CMPXCHG, Mnemonic.XCHG):
            if name != Mnemonic.POP and step.op_kind(last) == OpKind.REGISTER:
                result = value(RegisterExt.full_register(step.op_register(last)))
            elif loads := [key for key, access in memory if access in _KEEPS]:
                result = value(loads[0])
        elif name == Mnemonic.LEA and not step.memory_index:
            result = (value(step.memory_base) + step.memory_displacement) % 2**64
        answer = hash(step.ip) if name in (Mnemonic.CMPXCHG, Mnemonic.XCHG) else result
        values.update({r: answer for r, access in used if access not in _KEEPS})
        for key in (key for key, access in memory if access not in _KEEPS):
            values[key] = result
            stores.append((key, name == Mnemonic.CMPXCHG))
        values.pop(Register.RSP, None)
        depth += step.stack_pointer_increment
        if step.op0_register == Register.RSP and name in (Mnemonic.ADD, Mnemonic.SUB):
            size = step.immediate(1) if step.op1_kind != OpKind.REGISTER and not memory else 0
            depth += size if name == Mnemonic.ADD else -size
    return stores
