"""The marks of slow code, and what the account makes of them."""

import re
from types import SimpleNamespace

import pytest

from corewatch.accounting.details.slowness import Slowness
from corewatch.findings.facts import WorkloadFacts
from corewatch.findings.slow_code import DIAGNOSIS
from corewatch.host.sampling.looks import Crowd, Looks
from corewatch.host.sampling.producer import is_optimised
from corewatch.host.stacks.python_marks import SlowMarks
from corewatch.model.spin import ProcessSpin, ThreadCode
from corewatch.runtimes.slow_kinds import SLOW_KINDS


@pytest.mark.parametrize(
    ("producer", "optimised"),
    [
        ("GNU C17 12.2.0 -mtune=generic -march=x86-64 -g", False),
        ("GNU Fortran2008 12.2.0 -mtune=generic -g -O2 -O0", False),
        ("GNU C++17 12.2.0 -mtune=generic -O0 -g -O", True),
        ("GNU C17 12.2.0", None),
        ("", None),
    ],
)
def test_the_last_level_that_was_written_down_counts(producer, optimised):
    assert is_optimised(producer) is optimised


SITE = "/env/lib/python3.12/site-packages"


def mark_of(*frames, loaded=(), process="/proc/self"):
    files = [SimpleNamespace(file=SimpleNamespace(path=path)) for path in loaded]
    calls = []
    for path, _, function in (frame.partition(":") for frame in frames):
        library = "some" if path.startswith("/env") else None
        calls.append((SimpleNamespace(path=path, function=function, library=library), 0))
    return SlowMarks(None, SimpleNamespace(layout=files, process=process))(calls)


def test_a_stand_in_counts_with_what_it_calls_but_not_with_the_users_code():
    saving = "/env/lib/python3.12/pickle.py:save"
    assert mark_of("/env/lib/python3.12/copyreg.py:_reduce_ex", saving) == "pickle"
    assert mark_of("/home/user1/model.py:__getstate__", saving) == ""
    assert mark_of(f"{SITE}/yaml/constructor.py:construct_object") == ""  # libyaml needs it too


def test_an_unknown_fallback_counts_only_while_its_packages_compiled_part_is_missing():
    frame = f"{SITE}/fastsum/_fallback.py:total"
    assert mark_of(frame) == "stand_in:fastsum"
    assert mark_of(frame, loaded=[f"{SITE}/fastsum/_core.abi3.so"]) == ""


@pytest.mark.parametrize(
    ("frame", "mark"),
    [
        ("/env/lib/python3.12/heapq.py:_siftup", "standard"),
        ("/env/lib/python3.12/heapq.py:merge", ""),  # which has no compiled version
        ("/env/lib/python3.12/xml/etree/ElementTree.py:_start", "standard"),
        ("/env/lib/python3.12/xml/etree/ElementTree.py:_serialize_xml", ""),
        (f"{SITE}/ruamel/yaml/scanner.py:scan_plain", "ruamel"),
        (f"{SITE}/yaml/parser.py:check_event", "yaml"),
        (f"{SITE}/PyYAML-5.4.egg/yaml/parser.py:check_event", "yaml"),
        ("/project/formats/yaml/parser.py:check", ""),
        ("/project/formats/bson/__init__.py:_get_x", ""),
        (f"{SITE}/pip/_vendor/msgpack/fallback.py:_unpack", ""),
        ("/project/vendor/ijson/backends/python.py:Lexer", "ijson"),
        (f"{SITE}/markupsafe/_native.py:_escape_inner", "stand_in:markupsafe"),
    ],
)
def test_only_frames_that_have_a_compiled_version_are_a_stand_in(frame, mark):
    assert mark_of(frame) == mark


@pytest.mark.parametrize("folder", [SITE, "/opt/app/deps"])
def test_a_package_that_hands_its_work_to_a_compiled_one_is_no_stand_in(folder):
    frame = f"{folder}/fuzzywuzzy/fuzz.py:ratio"
    assert mark_of(frame) == "fuzzywuzzy"
    assert mark_of(frame, loaded=[f"{folder}/Levenshtein/levenshtein_cpp.abi3.so"]) == ""


@pytest.mark.parametrize(
    ("variable", "loaded", "named"),
    [
        ("YARL_NO_EXTENSIONS=1", (), True),
        ("DISABLE_YARL_CEXT=1", (), True),
        ("YARL_NO_EXTENSIONS=0", (), False),
        ("YARL_NO_EXTENSIONS=", (), False),
        ("AIOHTTP_NO_EXTENSIONS=1", (), False),
        ("YARL_NO_EXTENSIONS=1", [f"{SITE}/yarl/_quoting_c.so"], False),
    ],
)
def test_a_variable_that_turns_a_packages_compiled_part_off(tmp_path, variable, loaded, named):
    (tmp_path / "environ").write_text(f"HOME=/\0{variable}\0LANG=C\0")
    mark = mark_of(f"{SITE}/yarl/_url.py:build", loaded=loaded, process=tmp_path)
    assert mark == f"switched_off:{variable.partition('=')[0]}" * named


@pytest.mark.parametrize(
    ("value", "file", "named"),
    [("python", "fuzz_py.py", True), ("cpp", "fuzz_py.py", False), ("python", "_utils.py", False)],
)
def test_a_variable_that_chooses_the_plain_version(tmp_path, value, file, named):
    (tmp_path / "environ").write_text(f"RAPIDFUZZ_IMPLEMENTATION={value}\0")
    loaded = [f"{SITE}/rapidfuzz/_feature_detector_cpp.so"]
    mark = mark_of(f"{SITE}/rapidfuzz/{file}:ratio", loaded=loaded, process=tmp_path)
    assert mark == "switched_off:RAPIDFUZZ_IMPLEMENTATION" * named


def test_a_choice_of_python_does_not_make_every_module_a_stand_in(tmp_path):
    (tmp_path / "environ").write_text("MYSIM_BACKEND=python\0")
    assert mark_of(f"{SITE}/mysim/report.py:render", process=tmp_path) == ""


@pytest.mark.parametrize(
    ("symbol", "parses"),
    [
        ("_ZN2v88internal7Scanner4NextEv", True),
        ("_ZN2v88internal25UnbufferedCharacterStreamINS0_12OnHeapStreamEE9ReadBlockEm", True),
        ("_ZN2v88internal21StringCharacterStream7HasMoreEv", False),
        ("_ZN2v88internal10JsonParserIhE14ParseJsonValueEv", False),
    ],
)
def test_only_nodes_parser_of_scripts_counts_as_compiling(symbol, parses):
    assert bool(re.match(SLOW_KINDS["node_jit"].functions, symbol)) == parses


def booked(marks, runtime="python", arguments=(), age=0):
    """The cores that are booked in each second, for a process with one thread."""
    slowness, cores = Slowness(), []
    thread = SimpleNamespace(tid=1, name="job", run_seconds=1.0)
    process = SimpleNamespace(
        pid=1, command="job", busy=[thread], arguments=arguments, start_seconds=0
    )
    for second in range(1, len(marks) + 1):
        looks = [{mark: 1.0} if mark else {} for mark in marks[:second]]
        spin = ProcessSpin(code={1: ThreadCode("", runtime, False)}, python_looks={1: looks})
        live = SimpleNamespace(processes=[process])
        now = SimpleNamespace(live=live, spins={1: spin}, interval=1.0, uptime=age + second)
        cores.append(sum(detail.cores for detail in slowness.details(now)))
    return cores


def test_a_loss_begins_after_a_few_looks_and_ends_with_its_cause():
    lost = pytest.approx(1 - 1 / 2.8)
    assert booked(["yaml"] * 4 + [""]) == [0, 0, lost, lost, 0]


def test_a_stand_in_that_waits_for_compiled_code_loses_nothing():
    assert not any(booked(["numba_disabled"] * 9, runtime="openblas"))


def test_a_warm_up_is_free_and_compiling_that_goes_on_is_not():
    assert not any(booked(["numba_jit"] * 3 + [""] * 6))
    assert booked(["numba_jit"] * 5)[-2:] == [pytest.approx(0.8)] * 2
    assert booked(["numba_jit", "numba_jit", ""] * 6)[-2] == pytest.approx(0.8)
    assert not any(booked(["julia_jit"] * 20, arguments=("julia", "--output-ji", "a.ji")))


def test_a_program_that_is_met_long_after_its_start_has_had_its_warm_up():
    assert booked(["numba_jit"] * 3, age=90)[-1] == pytest.approx(0.8)
    assert not any(booked(["julia_jit"] * 3, age=20))


def test_many_processes_take_turns_and_each_has_one():
    crowd = Crowd()
    processes = [Looks(crowd) for _ in range(128)]
    turns = [[each for each in processes if each.is_due(now)] for now in range(1, 18)][1:]
    assert max(map(len, turns)) == 8
    assert {each for turn in turns for each in turn} == set(processes)


def test_the_words_of_any_two_kinds_fit_into_a_label():
    longest = sorted(SLOW_KINDS, key=lambda kind: len(SLOW_KINDS[kind].fix))[-2:]
    job = WorkloadFacts()
    job.kinds = lambda _: dict.fromkeys(longest, 1.0)
    assert all(SLOW_KINDS[kind].fix in DIAGNOSIS.words(job).next_time for kind in longest)
    assert len(DIAGNOSIS.words(job).next_time) < 990
