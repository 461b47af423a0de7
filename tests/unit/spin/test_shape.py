"""Loops that compilers have written, and that are easily misjudged."""

import platform

import pytest
from hypothesis import given
from hypothesis import strategies as st

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="only x86-64 is decoded")


def waiting_loop(code, at):
    from corewatch.host.sampling.shape import waiting_loop

    return waiting_loop(code, at)


@pytest.mark.parametrize(
    ("instructions", "waits"),
    [
        # mov r10,[r15+0x350]; test [r10],eax; cmp byte [rbx],0; je
        pytest.param("4d8b9750030000 418502 803b00 74f1", True, id="a flag and a safepoint poll"),
        # mov r10,[r15+0x350]; test [r10],eax; jmp
        pytest.param("4d8b9750030000 418502 ebf4", False, id="the poll alone"),
        # mov eax,[rsi+rcx*4]; mov ecx,edx; xor edx,edx; test al,1; jne
        pytest.param("8b048e 89d1 31d2 a801 75f5", False, id="registers that run out"),
        # mov rax,[rdi]; lea rdx,[rax+1]; lock cmpxchg [rdi],rdx; jne
        pytest.param("488b07 488d5001 f0480fb117 75f2", False, id="an atomic update"),
        # xor eax,eax; lock cmpxchg [rdi],rdx; sete cl; movzx ecx,cl; test ecx,ecx; je
        pytest.param("31c0 f0480fb117 0f94c1 0fb6c9 85c9 74ef", True, id="a lock"),
    ],
)
def test_each_instruction_of_a_loop_gets_the_same_verdict(instructions, waits):
    parts = [bytes.fromhex(each) for each in instructions.split()]
    starts = [len(b"".join(parts[:count])) for count in range(len(parts))]
    for at in starts:
        assert sorted(waiting_loop(b"".join(parts) + b"\xc3", at)) == starts * waits


@given(st.binary(min_size=1, max_size=256), st.integers(0, 300))
def test_any_bytes_can_be_judged(code, at):
    assert all(0 <= offset < len(code) for offset in waiting_loop(code, at))


@given(st.binary(min_size=1, max_size=256), st.integers(0, 300))
def test_any_bytes_can_be_followed(code, at):
    from corewatch.host.sampling.lock_loops import looking_loop

    found = looking_loop(lambda size, start: code[start : start + size], at)
    assert all(0 <= offset < len(code) for offset in found)
