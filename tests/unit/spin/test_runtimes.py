"""Knowing a runtime by its files, and naming the one that owns the threads."""

import pytest

from corewatch.host.sampling.file_code import Role, Site, runtime_of
from corewatch.host.sampling.owner import GENERATED, HOLD_SECONDS, OTHER_CODE, Owner, whose_work

R = frozenset({"r", "openblas", "openmp"})
NUMPY = frozenset({"python", "openblas"})


@pytest.mark.parametrize(
    ("name", "runtime"),
    [
        ("libscipy_openblas64_-32a4b2a6.so", "openblas"),
        ("libopenblasp-r0.3.21.so", "openblas"),
        ("libmkl_avx2.so.2", "mkl"),
        ("libtorch_cpu.so", "torch"),
        ("libgomp-a34b3233.so.1", "openmp"),
        ("libiomp5.so", "openmp"),
        ("libmpi.so.40.30.4", "openmpi"),
        ("libmpi.so.12.4.0", "mpich"),
        ("libmpi_gnu_123.so.12.0.0", "mpich"),
        ("libmpi_cray.so.12", "mpich"),
        ("libmpi_gtl_hsa.so.0", None),
        ("libcraymp.so.1", "openmp"),
        ("omppool.cpython-311-x86_64-linux-gnu.so", "numba"),
        ("libtbb.so.12.8", "tbb"),
        ("libtbbmalloc.so.2", None),
        ("libblis-mt.so.4.0.0", "blis"),
        ("data_table.so", "data_table"),
        ("libjulia-internal.so.1.12.5", "julia"),
        ("libjvm.so", "jvm"),
        ("node", "node"),
        ("node_exporter", None),
        ("libR.so", "r"),
        ("python3.11", "python"),
        ("libompitrace.so.40", None),
        ("libRblas.so", None),
        ("onnxruntime_pybind11_state.cpython-311-x86_64-linux-gnu.so", "onnxruntime"),
        ("libonnxruntime.so.1.32.0", "onnxruntime"),
        ("libtensorflow_cc.so.2", "tensorflow"),
        ("libjax_common.so", "xla"),
        ("cv2.abi3.so", "opencv"),
        ("libarrow_compute.so.2700", "arrow"),
        ("libarrow_s3.so.2700", None),
        ("_duckdb.cpython-311-x86_64-linux-gnu.so", "duckdb"),
        ("libmpfr.so.6", None),
        ("julia-set", None),
    ],
)
def test_runtimes_are_known_by_their_files(name, runtime):
    assert getattr(runtime_of(name), "name", None) == runtime


def update(owner, now, mapped, *threads, pooled=None):
    seen = {tid: frozenset(names) for tid, names in enumerate(threads)}
    return owner.update(
        now, frozenset(mapped), seen, len(threads) > 1 if pooled is None else pooled
    )


@pytest.mark.parametrize(
    ("mapped", "threads", "expected"),
    [
        (R, [{"r", "openblas"}, {"openblas"}], "openblas"),
        (R, [{"r"}], "r"),
        (R, [{"r"}, ()], "openmp"),  # a package's own parallel code
        (NUMPY, [{"python"}] * 4, "python"),
        ({"julia", "openblas", "openmp"}, [(), ()], "julia"),
        ({"python", "torch", "openmp"}, [{"torch"}, {"openmp"}], "torch"),
        ({"python", "openmpi"}, [{"python"}], "openmpi"),
        ({"openmp", "mpich"}, [{"mpich"}, ()], "openmp"),
        ((), [()], ""),
        (NUMPY | {"onnxruntime"}, [{"openblas"}, {"onnxruntime"}], "onnxruntime"),
        (NUMPY | {"opencv"}, [{"python", "opencv"}] * 2, "python"),  # they only call it
        (NUMPY | {"opencv"}, [{"python", "opencv"}, {"opencv"}], "opencv"),
        ({"opencv", "arrow"}, [(), ()], ""),  # loaded, and not seen to run
        (R, [{"r"}, {""}], "r"),  # they spin in a library of their own
        ({"openmp"}, [{""}, {""}], "openmp"),  # a spinlock inside a parallel loop
    ],
)
def test_the_owner_by_samples(mapped, threads, expected):
    assert update(Owner(), 0, mapped, *threads) == expected


def test_the_owner_by_mapped_files_alone():
    assert update(Owner(), 0, R, pooled=True) == "openblas"
    assert update(Owner(), 0, R, pooled=False) == "r"
    assert update(Owner(), 0, {"julia", "openblas"}, pooled=True) == "julia"


def test_samples_overrule_a_guess():
    owner = Owner()
    assert update(owner, 0, NUMPY, pooled=True) == "openblas"
    assert update(owner, 1, NUMPY, {"python"}, {"python"}) == "python"
    assert update(owner, 2, NUMPY, pooled=True) == "python"


def test_the_name_outlasts_a_phase_but_not_a_lasting_change():
    owner = Owner()
    assert update(owner, 0, NUMPY, {"python"}) == "python"
    assert update(owner, 1, NUMPY, {"openblas"}, {"openblas"}) == "openblas"
    assert update(owner, HOLD_SECONDS, NUMPY, {"python"}) == "openblas"
    assert update(owner, HOLD_SECONDS + 2, NUMPY, {"python"}) == "python"


SCANPY = frozenset({"python", "openblas", "openmp", "numba"})


@pytest.mark.parametrize(
    ("mapped", "seen", "work", "expected"),
    [
        (SCANPY, "openmp", [GENERATED], "numba"),
        (SCANPY, "openmp", [], "numba"),  # it only spins
        (SCANPY, "openmp", [OTHER_CODE], "openmp"),  # scikit-learn's team
        (SCANPY, "openblas", [GENERATED], "openblas"),
        (SCANPY | {"tbb"}, "tbb", [GENERATED], "numba"),
        (SCANPY - {"openmp"}, "", [GENERATED], "numba"),  # its own work queue
        (SCANPY, "python", [GENERATED], "python"),  # threads that want the GIL
        ({"mkl", "openmp"}, "openmp", [], "openmp"),
        (SCANPY, "python", [], "python"),
        (SCANPY | {"torch"}, "openmp", ["torch"], "torch"),
        (SCANPY | {"torch"}, "openmp", [GENERATED], "numba"),
        (NUMPY | {"openmp"}, "openmp", [GENERATED], "openmp"),
    ],
)
def test_a_team_belongs_to_the_library_that_gives_it_work(mapped, seen, work, expected):
    owner, threads = Owner(), dict.fromkeys((1, 2), frozenset(seen.split()))
    mapped = frozenset(mapped)
    assert owner.update(0, mapped, threads, True, work) == expected
    assert owner.update(1, mapped, threads, True, []) == expected


def test_a_threads_work_is_what_is_left_beside_its_waiting():
    waits = {Site("libgomp.so.1", "openmp", Role.WAIT): 90, Site("libc.so.6"): 5}
    assert whose_work(waits) == ""
    assert whose_work(waits | {Site(): 3, Site("_k_means.so"): 2}) == GENERATED
    assert whose_work(waits | {Site(): 1, Site("_k_means.so"): 2}) == OTHER_CODE


def test_generated_code_is_pytorchs_only_in_a_thread_that_also_runs_pytorch():
    assert whose_work({Site(): 50, Site("libtorch_cpu.so", "torch"): 4}) == "torch"
    assert whose_work({Site(): 500, Site("libtorch_cpu.so", "torch"): 1}) == GENERATED
    assert whose_work({Site(): 50, Site("libopenblas.so.0", "openblas"): 4}) == GENERATED


@pytest.mark.parametrize(
    ("version", "old"), [("1.6.7", True), ("1.10.4", True), ("1.11.0", False), ("1.12.5", False)]
)
def test_julias_version_is_in_its_librarys_name(version, old):
    name = f"libjulia-internal.so.{version}"
    assert bool(runtime_of(name).build(name, ())) == old
