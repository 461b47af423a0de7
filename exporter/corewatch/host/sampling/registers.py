"""A short run of close samples with their registers, on x86-64, which ends by itself."""

import struct
from collections.abc import Sequence
from typing import NamedTuple

from corewatch.host.files import PAGE_BYTES
from corewatch.host.sampling.events import Ring

PERIOD = 0.0005
MAX_SAMPLES = 194  # which fit in 32 KiB of locked memory
# In the order of perf_regs.h.
REGISTERS = [f"R{name}" for name in ("AX", "BX", "CX", "DX", "SI", "DI", "BP", "SP", "IP")]
REGISTERS += ["RFLAGS", *(f"R{number}" for number in range(8, 16))]
POINTER, _FLAGS = REGISTERS.index("RIP"), REGISTERS.index("RFLAGS")
_WANTED = 0xFF03FF
_SAMPLE = struct.Struct(f"<IHHQ8x{len(REGISTERS)}Q")  # type, mode, size, time, registers
_IS_A_SAMPLE, _MODE, _IN_KERNEL = 9, 7, 1


class Operand(NamedTuple):
    """Memory that an instruction near a sampled one uses."""

    distance: int  # of that instruction, in bytes
    constant: int
    terms: tuple[tuple[int, int], ...]  # a register's place in a sample, and its multiple
    size: int
    slow: bool = False  # it may be what the sample waited for
    writes: bool = False  # on every pass that reaches the sampled instruction
    atomic: bool = False
    guessed: bool = False  # there are other ways to the sampled instruction, which do without it
    futex: bool = False  # a system call's first argument, which counts only if it is a lock's word
    # The condition of the only jump that gets to the sampled instruction without this one.
    skipped_if: int | None = None
    sets_flags: bool = False

    def as_run(self, registers: Sequence[int]) -> "Operand | None":
        """A jump leaves the flags as they were. Conditions are numbered as in its opcode."""
        if self.skipped_if is None:
            return self
        carry, parity, zero, sign, over = (registers[_FLAGS] >> at & 1 for at in (0, 2, 6, 7, 11))
        less = sign ^ over
        holds = (over, carry, zero, carry | zero, sign, parity, less, less | zero)
        if holds[self.skipped_if // 2] == self.skipped_if % 2:
            return self
        # These may be the flags of the jump, or those that the update of a counter leaves.
        own = self.sets_flags and not (carry | zero | sign | over)
        return self._replace(writes=False, guessed=True) if own else None

    def address(self, registers: Sequence[int]) -> int:
        address = self.constant
        for place, times in self.terms:
            address += registers[place] * times
        return address % (1 << 64)


class RegisterSample(NamedTuple):
    time: int  # in nanoseconds
    in_kernel: bool
    registers: Sequence[int]


def period_of(place: int) -> float:
    """Those of neighbours differ a little, so that their samples now and then come at once."""
    return PERIOD * (1 + place % 4 * 0.03)


class RegisterEvent(Ring):
    def __init__(self, tid: int, samples: int, kernel: bool, period: float = PERIOD) -> None:
        size = max(1 << ((samples + 1) * _SAMPLE.size).bit_length(), PAGE_BYTES)
        super().__init__(tid, period, kernel, size, _WANTED, stops_after=samples)

    def samples(self) -> list[RegisterSample]:
        records, at, found = self.records(), 0, []
        while at + _SAMPLE.size <= len(records):
            kind, mode, size, time, *registers = _SAMPLE.unpack_from(records, at)
            if (kind, size) == (_IS_A_SAMPLE, _SAMPLE.size):
                found.append(RegisterSample(time, mode & _MODE == _IN_KERNEL, registers))
            at += size or len(records)
        return found
