"""Which memory the x86-64 instructions around a sampled one use, in terms of its registers.

Importing this takes 4 MiB, so it is left until there is code to decode.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache

from iced_x86 import (
    ConditionCode,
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

from corewatch.host.sampling.registers import POINTER, REGISTERS, Operand

MAX_WALK = 12  # instructions, each way
MAX_OPERANDS = 8
_SKID = 3  # a sample lands up to so many instructions after a slow one
_LONGEST_INSTRUCTION = 15

_ONE = -1  # stands among the registers, for a constant
_Sum = dict[int, int]  # the multiple of each sampled register, by its place in a sample
_Values = dict[int, _Sum]  # of the registers that are known at one instruction
_SAMPLED: _Values = {
    getattr(Register, name): {i: 1} for i, name in enumerate(REGISTERS) if name != "RFLAGS"
}
_READS = (OpAccess.READ, OpAccess.COND_READ)
_WRITES = (OpAccess.WRITE, OpAccess.READ_WRITE, OpAccess.READ_COND_WRITE)  # not a masked store
_BRANCHES = (FlowControl.CONDITIONAL_BRANCH, FlowControl.UNCONDITIONAL_BRANCH)
_CALLS = (FlowControl.CALL, FlowControl.INDIRECT_CALL)
_GOES_ON = (FlowControl.NEXT, FlowControl.CONDITIONAL_BRANCH, *_CALLS)
_STEPS = {Mnemonic.ADD: 1, Mnemonic.INC: 1, Mnemonic.SUB: -1, Mnemonic.DEC: -1}
_IMMEDIATES = {value for name, value in vars(OpKind).items() if name.startswith("IMMEDIATE")}


@lru_cache(maxsize=128)
def operands_around(code: bytes, at: int) -> tuple[Operand, ...]:
    """Nearest first. A thread's own stack and its thread-local variables are left out."""
    listing = _Listing(code, at)
    if at not in listing.instructions:
        return ()
    before, after = [*listing.before(at)], [*listing.after(at)]
    path = [*(each for each, _ in reversed(before)), *after]
    values, here = _values_along(path, len(before), at), len(before)
    found = [*_above_a_join(listing, at)]
    lost = False
    for i in (*range(here - 1, -1, -1), *range(here, len(path))):
        instruction, sure = path[i], i >= here or before[here - 1 - i][1]
        if i == here - 1 and instruction.mnemonic == Mnemonic.SYSCALL:
            word = _terms(_SAMPLED[Register.RDI])
            return (Operand(instruction.ip - at, 0, word, 4, slow=True, futex=True),)
        for memory in _memory_of(instruction):
            atomic = instruction.has_lock_prefix or instruction.mnemonic == Mnemonic.XCHG
            writes = sure and memory.access in _WRITES
            # A load that was cancelled starts again, so a sample may also land right on it.
            slow = here - _SKID <= i < here or (i == here and not atomic) or (lost and writes)
            if (address := _effective(instruction, values[i], at)) is None:
                lost |= i == here - 1  # it overwrote its base, so a write nearby has to do
            elif slow or writes:
                where = instruction.ip - at, address.get(_ONE, 0), _terms(address)
                size = MemorySizeExt.size(memory.memory_size) or 1
                found.append(Operand(*where, size, slow, writes, atomic, guessed=not sure))
    alike = {each[1:]: each for each in reversed(found)}
    distinct = (each for each in found if alike[each[1:]] is each)
    return tuple(sorted(distinct, key=lambda each: not each.slow))[:MAX_OPERANDS]


def _above_a_join(listing: "_Listing", at: int) -> Iterator[Operand]:
    """An update under an `if`, or the first load of an atomic one, comes just before a join."""
    jumps, above = listing.jumps_to.get(at), listing.ending_at.get(at)
    if not (jumps and above and above.flow_control == FlowControl.NEXT):
        return
    sure = len(jumps) == 1 and jumps[0].is_jcc_short_or_near
    condition = jumps[0].condition_code - ConditionCode.O if sure else None
    # What comes before a loop runs seldom, so there the flags are taken to be the jump's.
    sets_flags = bool(above.rflags_modified) and jumps[0].ip < at
    for memory in _memory_of(above):
        if (address := _effective(above, _values_along([above], 1, at)[0], at)) is not None:
            where = above.ip - at, address.get(_ONE, 0), _terms(address)
            size, writes = MemorySizeExt.size(memory.memory_size) or 1, memory.access in _WRITES
            atomic = above.has_lock_prefix or above.mnemonic == Mnemonic.XCHG
            operand = Operand(*where, size, True, sure and writes, atomic, guessed=not sure)
            yield operand._replace(skipped_if=condition, sets_flags=sets_flags)


class _Listing:
    """Code can only be decoded forwards, but a wrong start soon falls into step."""

    def __init__(self, code: bytes, at: int) -> None:
        for start in (*range(min(at, _LONGEST_INSTRUCTION)), at):
            self.instructions = {each.ip: each for each in Decoder(64, code[start:], ip=start)}
            if at in self.instructions:
                break
        self.ending_at = {each.next_ip: each for each in self.instructions.values()}
        self.jumps_to: dict[int, list[Instruction]] = defaultdict(list)
        for each in self.instructions.values():
            if each.flow_control in _BRANCHES:
                self.jumps_to[each.near_branch_target].append(each)

    def before(self, at: int) -> Iterator[tuple[Instruction, bool]]:
        """What ran before this, latest first, and whether that is certain."""
        sure = True
        for _ in range(MAX_WALK):
            ways, above = [*self.jumps_to.get(at, ())], self.ending_at.get(at)
            if above and above.flow_control in _GOES_ON:
                ways.append(above)
            # Padding comes before the head of a loop, whose end may be out of sight.
            sure &= len(ways) == 1 and ways[0].mnemonic != Mnemonic.NOP
            loops = [each for each in ways if each.ip >= at]
            if len(ways := loops or ways) != 1:
                return
            if ways[0].flow_control in _CALLS and ways[0].mnemonic != Mnemonic.SYSCALL:
                return
            yield ways[0], sure
            at = ways[0].ip

    def after(self, at: int) -> Iterator[Instruction]:
        """What is certain to run from here on."""
        for _ in range(MAX_WALK):
            if not (instruction := self.instructions.get(at)) or instruction.is_string_instruction:
                return
            yield instruction
            if instruction.flow_control == FlowControl.UNCONDITIONAL_BRANCH:
                at = instruction.near_branch_target
            elif instruction.flow_control == FlowControl.NEXT:
                at = instruction.next_ip
            else:
                return


def _values_along(path: list[Instruction], here: int, at: int) -> list[_Values]:
    """Before each instruction: undo those that have run, then fill the gaps by running them."""
    values = [dict(_SAMPLED)]
    for instruction in reversed(path[:here]):
        later, changed = values[0], _changed(instruction)
        earlier = {register: each for register, each in later.items() if register not in changed}
        target = RegisterExt.full_register(instruction.op0_register)
        if target in later and (step := _step(instruction)):
            earlier[target] = _plus(later[target], {_ONE: -step})
        values.insert(0, earlier)
    values += [{} for _ in path[here:]]
    for i, instruction in enumerate(path):
        changed = _changed(instruction)
        known = {register: each for register, each in values[i].items() if register not in changed}
        if (result := _result(instruction, values[i], at)) is not None:
            known[RegisterExt.full_register(instruction.op0_register)] = result
        values[i + 1] = known | values[i + 1]
    return values


def _changed(instruction: Instruction) -> set[int]:
    used = InstructionInfoFactory().info(instruction).used_registers()
    return {RegisterExt.full_register(r.register) for r in used if r.access not in _READS}


def _step(instruction: Instruction) -> int:
    """The constant that it adds to a register, or 0."""
    if instruction.op0_kind != OpKind.REGISTER or instruction.mnemonic not in _STEPS:
        return 0
    amount = 1 if instruction.op_count == 1 else _immediate(instruction) or 0
    return _STEPS[instruction.mnemonic] * amount


def _immediate(instruction: Instruction) -> int | None:
    return instruction.immediate(1) if instruction.op1_kind in _IMMEDIATES else None


def _result(instruction: Instruction, values: _Values, at: int) -> _Sum | None:
    """Of the few instructions that work out addresses. An index is taken to fit in 32 bits."""
    name, target = instruction.mnemonic, instruction.op0_register
    if instruction.op0_kind != OpKind.REGISTER or RegisterExt.size(target) < 4:
        return None
    own, source = values.get(RegisterExt.full_register(target)), None
    if instruction.op1_kind == OpKind.REGISTER:
        source = values.get(RegisterExt.full_register(instruction.op1_register))
    elif (number := _immediate(instruction)) is not None:
        source = {_ONE: number}
    if name == Mnemonic.LEA:
        return _effective(instruction, values, at)
    if name in (Mnemonic.MOV, Mnemonic.MOVSXD):
        return source
    if own is not None and (step := _step(instruction)):
        return _plus(own, {_ONE: step})
    if own is not None and source is not None and name in _STEPS:
        return _plus(own, source, _STEPS[name])
    if own is not None and name == Mnemonic.SHL and (bits := _immediate(instruction)):
        return _plus({}, own, 1 << bits % 64)
    return None


def _memory_of(instruction: Instruction) -> list[UsedMemory]:
    """Not that of a string instruction or a gather, which have no one address."""
    if OpKind.MEMORY not in map(instruction.op_kind, range(instruction.op_count)):
        return []
    return [
        memory
        for memory in InstructionInfoFactory().info(instruction).used_memory()[:1]
        if memory.base != Register.RSP
        and memory.segment not in (Register.FS, Register.GS)
        and not memory.vsib_size
    ]


def _effective(instruction: Instruction, values: _Values, at: int) -> _Sum | None:
    if instruction.is_ip_rel_memory_operand:
        return {POINTER: 1, _ONE: instruction.memory_displacement - at}
    total = {_ONE: instruction.memory_displacement}
    parts = (instruction.memory_base, 1), (instruction.memory_index, instruction.memory_index_scale)
    for register, times in parts:
        if register != Register.NONE:
            if (value := values.get(RegisterExt.full_register(register))) is None:
                return None
            total = _plus(total, value, times)
    return total


def _plus(one: _Sum, other: _Sum, times: int = 1) -> _Sum:
    return one | {key: one.get(key, 0) + times * each for key, each in other.items()}


def _terms(value: _Sum) -> tuple[tuple[int, int], ...]:
    return tuple((place, times) for place, times in value.items() if place != _ONE)
