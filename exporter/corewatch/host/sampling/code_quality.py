"""Tells from x86-64 instructions how the code at an address was built.

Without optimisation, a compiler keeps every variable in the function's frame, and loads it anew
for each statement. So no register is carried from one stretch between jumps to the next, and most
registers go unused. Optimised code that uses its frame as much has run out of registers.

Importing this takes 4 MiB, so it is left until there is code to judge.
"""

import functools
import re
from itertools import dropwhile, pairwise
from typing import NamedTuple

from iced_x86 import (
    Decoder,
    FlowControl,
    Instruction,
    InstructionInfoFactory,
    Mnemonic,
    OpAccess,
    OpKind,
    Register,
    RegisterExt,
)

# Shares of the instructions.
_FRAME_SHARE, _CARRIED_SHARE, _FAR_SHARE, _RELOADED_SHARE = 0.2, 0.1, 0.02, 0.06
_UNUSED_REGISTERS, _MANY_UPDATED = 4, 5
_LONGEST_LOOP = 40  # instructions
_INSTRUCTION_BYTES, _NEAR_BYTES = 15, 192


def _mnemonics(*prefixes: str) -> frozenset[int]:
    return frozenset(value for name, value in vars(Mnemonic).items() if name.startswith(prefixes))


_BOOKKEEPING = frozenset(
    (Mnemonic.PUSH, Mnemonic.POP, Mnemonic.RET, Mnemonic.LEAVE, Mnemonic.ENDBR64, Mnemonic.NOP)
)
_BEGINNINGS = _BOOKKEEPING | {Mnemonic.SUB}
_PADDING = re.compile(rb"\x0f\x1f|\x66\x90")
_ENDS = frozenset((Mnemonic.RET, Mnemonic.INT3, Mnemonic.INVALID))
_MULTIPLIES = _mnemonics("MULS", "MULP", "VMULS", "VMULP", "VFMADD", "VFNMADD", "VFMSUB")
_SLOW = _mnemonics("DIV", "IDIV", "VDIV", "SQRT", "VSQRT", "FDIV", "FSQRT", "XCHG")
_POINTERS = frozenset((Register.RBP, Register.RSP, Register.RIP))
_RESULTS = frozenset((Register.RAX, Register.RDX, Register.ZMM0, Register.ZMM1))
_GENERAL = frozenset(range(Register.RAX, Register.R15 + 1)) - _POINTERS
_FAR = frozenset((*range(Register.R10, Register.R15 + 1), *range(Register.ZMM8, Register.ZMM31)))


class Quality(NamedTuple):
    uses_frame: bool = False  # as much as unoptimised code does
    unoptimised: bool = False
    stalls: bool = False  # the instruction before may wait for memory or divide, in any build
    multiplies: bool = False  # real numbers, in a short loop
    crowded: bool = False  # its loop carries more values than any build can keep in registers
    array_loop: bool = False  # as gfortran makes of an array expression, if it does not optimise


def quality_at(code: bytes, at: int, rust: bool, fortran: bool = False) -> Quality:
    """Only Rust's compiler leaves out the frame pointer when it does not optimise."""
    around = _function_around(code, at, _NEAR_BYTES)
    steps = [each for each in around if each.mnemonic not in _BOOKKEEPING]
    slots = [slot for each in steps if (slot := _slot(each, rust)) is not None]
    uses_frame = len(slots) >= max(_FRAME_SHARE * len(steps), 2)
    loops = any(_jumps(each) and each.near_branch_target <= each.ip for each in around)
    before = next((each for each in around if each.next_ip == at), Instruction())
    padded = functools.cache(
        lambda: bool(_PADDING.search(code)) and _is_padded(_function_around(code, at, len(code)))
    )
    crowded = not rust and len(_updated(around)) >= _MANY_UPDATED
    return Quality(
        uses_frame,
        uses_frame
        and len(slots) > len(set(slots)) > loops  # and not just one volatile variable
        and _wastes_registers(steps, rust)
        and not padded(),
        before.mnemonic in _SLOW
        or before.has_lock_prefix
        or _reaches(before) not in (None, *_POINTERS),
        _multiplies(_loop_around(around, at)),
        crowded and len(_updated(_whole_loop(code, at))) > len(_GENERAL),
        fortran and bool(slots) and _tests_first(_whole_loop(code, at)) and not padded(),
    )


def _function_around(code: bytes, at: int, reach: int) -> list[Instruction]:
    """As much of it as is within reach. Decoding soon falls into step, wherever it begins."""
    first = max(at - reach, 0)
    for start in range(first, min(at, first + _INSTRUCTION_BYTES) + 1):
        found: list[Instruction] = []
        for each in Decoder(64, code[start : at + reach], ip=start):
            if each.ip < at < each.next_ip:
                break
            found.append(each)
            if each.mnemonic in _ENDS:
                if each.ip >= at:
                    return found
                found = []
        else:
            return found
    return []


def _reaches(step: Instruction) -> int | None:
    """The register by which it reads or writes memory, if it does."""
    if step.mnemonic == Mnemonic.LEA or OpKind.MEMORY not in (step.op0_kind, step.op1_kind):
        return None
    return Register.NONE if step.memory_index else step.memory_base


def _slot(step: Instruction, rust: bool) -> int | None:
    """The place in the function's frame that it reads or writes."""
    base, place = _reaches(step), step.memory_displacement
    return (
        place if (base == Register.RBP and place >> 63) or (base == Register.RSP and rust) else None
    )


def _is_padded(function: list[Instruction]) -> bool:
    """Only an optimiser aligns places inside a function. Any compiler may align its start."""
    return any(
        pad.mnemonic == Mnemonic.NOP and pad.len > 1 and after.mnemonic not in _BEGINNINGS
        for pad, after in pairwise(dropwhile(lambda step: step.mnemonic == Mnemonic.NOP, function))
    )


def _jumps(step: Instruction) -> bool:
    return step.flow_control in (FlowControl.CONDITIONAL_BRANCH, FlowControl.UNCONDITIONAL_BRANCH)


def _wastes_registers(steps: list[Instruction], rust: bool) -> bool:
    """GCC holds parts of a long statement in registers, so any of three signs will do."""
    details, targets = InstructionInfoFactory(), {each.near_branch_target for each in steps}
    fresh: set[int] | None = None  # what this stretch has set. The first may have begun earlier
    known: dict[int, int] = {}  # the slots that it has used, and the register stored in each
    touched: set[int] = set()
    carried = far = reloads = 0
    at_entry = steps[0].op0_register == Register.RBP and steps[0].op1_register == Register.RSP
    for step in steps:
        if step.ip in targets:
            fresh, known, at_entry = set(), {}, False
        used = [
            (RegisterExt.full_register(each.register), each.access)
            for each in details.info(step).used_registers()
        ]
        reads = {r for r, access in used if access in (OpAccess.READ, OpAccess.READ_WRITE)}
        writes = {r for r, access in used if access != OpAccess.READ}
        touched |= reads | writes
        far += not _FAR.isdisjoint(reads | writes)
        stores = step.op0_kind == OpKind.MEMORY and _reaches(step) in _POINTERS
        if (slot := _slot(step, rust)) is not None and step.mnemonic == Mnemonic.MOV:
            if at_entry and not stores and known.get(slot) == Register.RDI and not rust:
                return True  # it stores its first argument, only to load it again
            reloads += not stores and slot in known
            known[slot] = RegisterExt.full_register(step.op1_register)
        if fresh is not None:
            carried += not stores and bool(reads - fresh - _POINTERS)
            fresh |= writes
        if step.flow_control != FlowControl.NEXT:
            fresh, known, at_entry = set() if _jumps(step) else {*_RESULTS}, {}, False
    count, unused = len(steps), len(_GENERAL - touched)
    keeps_none = carried <= _CARRIED_SHARE * count and far <= _FAR_SHARE * count
    rereads = reloads >= max(_RELOADED_SHARE * count, 3) and unused >= _UNUSED_REGISTERS
    return (keeps_none and (reloads > 0 or not rust)) or rereads


def _loop_around(around: list[Instruction], at: int) -> list[Instruction]:
    """The innermost."""
    for jump in (each for each in around if each.ip >= at and _jumps(each)):
        if jump.near_branch_target <= at:
            return [each for each in around if jump.near_branch_target <= each.ip <= jump.ip]
    return []


def _whole_loop(code: bytes, at: int) -> list[Instruction]:
    return _loop_around(_function_around(code, at, len(code)), at)


def _multiplies(loop: list[Instruction]) -> bool:
    return len(loop) <= _LONGEST_LOOP and any(step.mnemonic in _MULTIPLIES for step in loop)


def _updated(steps: list[Instruction]) -> set[int]:
    """The frame's slots from which a whole number is loaded, and later stored anew."""
    loads: dict[int, bool] = {}  # whether that comes first
    found = set()
    for step in (each for each in steps if each.mnemonic == Mnemonic.MOV):
        slot, stores = _slot(step, False), step.op0_kind == OpKind.MEMORY
        if slot is not None and loads.setdefault(slot, not stores) and stores:
            found.add(slot)
    return found


def _tests_first(loop: list[Instruction]) -> bool:
    """Compare, leave, ..., add 1, jump back. An optimiser moves the test to the end."""
    ends = [step.mnemonic for step in (*loop[:2], *loop[-2:])]
    return ends == [Mnemonic.CMP, Mnemonic.JG, Mnemonic.ADD, Mnemonic.JMP]
