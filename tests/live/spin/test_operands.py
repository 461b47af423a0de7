"""Addresses worked out from real machine code, against what the instructions would compute."""

import random
import subprocess

import pytest

from corewatch.host.sampling.operands import operands_around
from corewatch.host.sampling.registers import REGISTERS
from testbed.programs import tool

AT = 0x5000_0000
VALUES = {"RAX": 0x100, "RBX": 0x2000, "RCX": 3, "RDX": 0x40000, "RDI": 0x700000, "RIP": AT}


@pytest.fixture
def uses(tmp_path):
    """Of lines of assembly, sampled at `here`: each address, and whether it is slow and written."""

    def assembled(source, flags_register=0):
        (tmp_path / "a.s").write_text(f".intel_syntax noprefix\n{source}\nret\n.long here - .text")
        subprocess.run([tool("as"), "--64", "-o", "a.o", "a.s"], cwd=tmp_path, check=True)
        command = tool("objcopy"), "-O", "binary", "-j", ".text", "a.o", "a.bin"
        subprocess.run(command, cwd=tmp_path, check=True)
        code = (tmp_path / "a.bin").read_bytes()
        registers = [(VALUES | {"RFLAGS": flags_register}).get(name, 0) for name in REGISTERS]
        found = operands_around(code[:-4], int.from_bytes(code[-4:], "little"))
        flags = "slow", "writes", "atomic", "guessed", "futex"
        return [
            (each.address(registers), " ".join(flag for flag in flags if getattr(each, flag)))
            for each in filter(None, (each.as_run(registers) for each in found))
        ]

    return assembled


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("lock add qword ptr [rbx+rcx*8-8], 1; here:", [(0x2010, "slow writes atomic")]),
        ("xchg [rbx], rcx; here:", [(0x2000, "slow writes atomic")]),
        ("add [rip+0x30], eax; here:", [(AT + 0x30, "slow writes")]),
        ("vmovups [rbx], ymm0; here:", [(0x2000, "slow writes")]),
        ("vmovups [rbx]{k1}, zmm0; here:", [(0x2000, "slow")]),
        # The pointer has moved on, or is yet to be worked out.
        ("mov [rbx], eax; add rbx, 64; here:", [(0x2000 - 64, "slow writes")]),
        ("here: lea rsi, [rdx+8]; shl rcx, 4; mov [rsi+rcx], eax", [(0x40038, "writes")]),
        ("lea rax, [rip+0x30]; mov eax, [rax]; here:", [(AT - 2 + 0x30, "slow")]),
        # A load that overwrites its base is never given the address that it loaded.
        ("mov rax, [rax]; here:", []),
        ("mov rax, [rax]; here: inc rax; mov [rdx], rax", [(0x40000, "slow writes")]),
        ("mov rax, [rbx]; here: inc rax; mov [rbx], rax", [(0x2000, "slow"), (0x2000, "writes")]),
        ("here: mov rbx, [rsp]; mov [rbx], rax", []),
        # An atomic that is yet to run has held nothing up.
        ("here: lock inc qword ptr [rbx]", [(0x2000, "writes atomic")]),
        # A write that may have been jumped over, or may never come, is no evidence.
        ("cmp rax, rcx; jg here; mov [rbx], rax; here:", []),
        ("jo here; cmp rax, rcx; jle here; mov [rbx], rax; here:", [(0x2000, "slow guessed")]),
        ("mov rdx, [rbx]; here: inc rdx; jmp here", [(0x2000, "slow guessed")]),
        ("here: cmp rax, rcx; jle 1f; mov [rbx], rax; 1:", []),
        ("lock inc qword ptr [rbx]; here: imul rax, rax; dec rcx; jnz here", []),
        ("inc rsi; here: inc rax; mov rdx, [rbx]; dec rcx; jnz here", [(0x2000, "slow guessed")]),
        ("mov [rbx], rax; call rdx; here:", []),
        ("mov [rbx], rax; ret; here:", []),
        ("syscall; here:", [(0x700000, "slow futex")]),
        *(
            (f"{instruction}; here:", [])
            for instruction in (
                *("inc qword ptr fs:[16]", "mov gs:[rbx], rax", "lock or dword ptr [rsp], 0"),
                *("push rax", "rep stosb", "movsq", "vpgatherdd ymm0, [rbx+ymm1*4], ymm2"),
                *("lea rax, [rbx]", "nop dword ptr [rbx]", "prefetchw [rbx]"),
            )
        ),
    ],
)
def test_what_a_sample_uses(uses, source, expected):
    assert uses(source) == expected


CARRY, PARITY, ZERO, SIGN, OVERFLOW = 1, 1 << 2, 1 << 6, 1 << 7, 1 << 11


@pytest.mark.parametrize(
    ("condition", "taken", "not_taken"),
    [
        ("o", [OVERFLOW], [0, SIGN]),
        ("b", [CARRY], [0, ZERO]),
        ("e", [ZERO], [0, CARRY]),
        ("be", [CARRY, ZERO], [0, SIGN]),
        ("s", [SIGN], [0, OVERFLOW]),
        ("p", [PARITY], [0]),
        ("l", [SIGN, OVERFLOW], [0, ZERO, SIGN | OVERFLOW]),
        ("le", [SIGN, OVERFLOW, ZERO], [0, SIGN | OVERFLOW]),
    ],
)
def test_the_flags_tell_whether_a_write_was_jumped_over(uses, condition, taken, not_taken):
    for jump, skipped, ran in ((condition, taken, not_taken), (f"n{condition}", not_taken, taken)):
        source = f"j{jump} here; mov [rbx], rax; here:"
        assert [uses(source, flags) for flags in skipped] == [[]] * len(skipped)
        assert [uses(source, flags) for flags in ran] == [[(0x2000, "slow writes")]] * len(ran)


def test_an_update_that_sets_the_flags_may_have_run_if_they_are_those_of_a_counter(uses):
    source = "cmp rax, rcx; jne here; lock add qword ptr [rbx], 1; here:"
    assert uses(source, 0) == [(0x2000, "slow atomic guessed")]  # as a sum above 0 leaves them
    assert uses(source, ZERO) == [(0x2000, "slow writes atomic")]
    assert uses(source, CARRY | SIGN) == []
    assert uses(source.replace("jne", "jb"), CARRY) == []


def test_any_bytes_can_be_decoded():
    chance = random.Random(1)
    for _ in range(200):
        code = chance.randbytes(chance.randrange(80))
        for each in operands_around(code, chance.randrange(81)):
            assert 0 <= each.address([chance.getrandbits(64) for _ in REGISTERS]) < 1 << 64
