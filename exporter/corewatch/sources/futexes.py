"""What a thread that sleeps on a futex waits for, from the arguments of its system call."""

import platform
from typing import NamedTuple

from corewatch.model.peers import Futex

_CALL_NUMBER = {"x86_64": b"202", "aarch64": b"98", "riscv64": b"98", "ppc64le": b"221"}.get(
    platform.machine()
)
_OPERATION_BITS = 0x7F
_WAIT, _WAIT_BITSET = 0, 9
_CONTENDED = 2  # the highest value that a lock's word takes
_MAX_WORDS = 32


class FutexCall(NamedTuple):
    address: int
    operation: int
    value: int  # that the thread sleeps for as long as the word holds
    timed: bool


def parse_call(syscall: bytes) -> FutexCall | None:
    """From a thread's `syscall` file. None if the thread runs, or is in another call."""
    try:
        number, *arguments = syscall.split()
        address, operation, value, timeout = (int(field, 16) for field in arguments[:4])
    except ValueError:
        return None
    if number != _CALL_NUMBER:
        return None
    return FutexCall(address, operation & _OPERATION_BITS, value & 0xFFFFFFFF, timeout != 0)


class FutexWords:
    """The words that one process's threads were seen to sleep on.

    glibc waits for a condition or a semaphore with a bit set, and for a mutex or a barrier
    without. Of those two, only a barrier's word counts up: it holds the round.
    """

    def __init__(self) -> None:
        self._first_values: dict[int, int] = {}

    def classify(self, call: FutexCall) -> Futex:
        if call.timed:
            return "timed"
        if call.operation == _WAIT_BITSET:
            return "condition"
        if call.operation != _WAIT:
            return "lock"
        if len(self._first_values) >= _MAX_WORDS and call.address not in self._first_values:
            del self._first_values[next(iter(self._first_values))]
        first = self._first_values.setdefault(call.address, call.value)
        return "barrier" if call.value > max(first, _CONTENDED) else "lock"
