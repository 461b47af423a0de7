"""From line tables, symbols and perf maps to plain names."""

import argparse
import io
import os
import struct
import sys

import pytest

from corewatch.host.stacks.generated import name_generated, open_map
from corewatch.host.stacks.process_memory import as_name
from corewatch.host.stacks.python_layouts import layout_of
from corewatch.host.stacks.python_lines import line_at
from corewatch.host.stacks.symbols import last_part, plain
from corewatch.model.code import Frame


@pytest.mark.parametrize("function", [argparse.HelpFormatter._format_usage, os.makedirs])
def test_each_instruction_gets_the_line_that_python_gives_it(function):
    code = function.__code__
    for start, _, line in code.co_lines():
        found = line_at(sys.version_info.minor, code.co_linetable, code.co_firstlineno, start)
        assert found == (line or 0)


@pytest.mark.parametrize("minor", [7, 16, 99])
def test_an_unknown_python_is_not_guessed_at(minor):
    assert layout_of(minor, None, 0) is None


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("__solver_MOD_relax", "relax"),
        ("relax_", "relax"),
        ("MAIN__", "MAIN__"),
        ("fit._omp_fn.0", "fit"),
        ("fit.constprop.0.isra.0", "fit"),
        ("grid::Mesh::step(int, double) const", "grid::Mesh::step"),
        ("(anonymous namespace)::step(int)", "(anonymous namespace)::step"),
        ("sim::step::h0123456789abcdef", "sim::step"),
        ("main.(*Mesh).step", "main.(*Mesh).step"),
        ("exp@@GLIBC_2.29", "exp"),
    ],
)
def test_a_symbol_is_named_as_its_author_wrote_it(symbol, name):
    assert plain(symbol) == name


def test_a_name_is_short_and_has_no_control_characters():
    assert as_name("a\x1b[2J\r\nb\u202e" + "c" * 500) == "a?[2J??b?" + "c" * 91


def test_the_later_entry_of_a_perf_map_counts():
    entries = b"1000 40 JS:~old /a/old.js:1:1\n1000 40 JS:*fit /a/model.js:3:14\n"
    found = name_generated(io.BytesIO(entries), [0x1010, 0x2000])
    assert found == {0x1010: Frame("fit", "model.js", 3)}


def test_the_first_and_last_entries_of_a_perf_map_of_12_mb():
    entries = b"".join(b"%x 40 f%d%s\n" % (64 * n, n, b"_" * 990) for n in range(12_000))
    found = name_generated(io.BytesIO(entries), [64 * n + 1 for n in range(12_000)])
    assert [found[at].function.strip("_") for at in sorted(found)] == [
        f"f{n}" for n in range(12_000)
    ]


def test_a_function_at_the_end_of_a_large_dump():
    other = struct.pack("<II8x", 2, 12 << 20).ljust(12 << 20)
    load = struct.pack("<II8x16xQQ8x", 0, 70, 4096, 64) + b"julia_fit_12\0\0"
    dump = io.BytesIO(b"DTiJ" + struct.pack("<II", 1, 12) + other + load)
    assert name_generated(dump, [4100]) == {4100: Frame("fit")}


def test_a_perf_map_must_be_a_plain_file_of_the_same_user(tmp_path):
    (tmp_path / "plain").write_bytes(b"entries")
    (tmp_path / "link").symlink_to("plain")
    os.mkfifo(tmp_path / "pipe")

    def read(name, uid):
        with open_map(str(tmp_path / name), uid) as descriptor:
            return descriptor and os.read(descriptor, 99)

    found = [read(name, os.getuid()) for name in ("plain", "link", "pipe")]
    assert found == [b"entries", None, None]
    assert read("plain", os.getuid() + 1) is None


def test_a_standard_call_is_not_named_after_an_argument_of_its_template():
    assert last_part("void std::sort<std::vector<unsigned int, std::allocator<") == "sort"
    assert last_part("<alloc::vec::Vec<T> as core::clone::Clone>::clone") == "clone"
