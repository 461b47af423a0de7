"""Programs with slow code, each beside its cured twin, and healthy ones that look like them."""

from typing import NamedTuple

from testbed.scoreboard.case import SCIENCE


class Pair(NamedTuple):
    """Commands as the scoreboard's jobs have them."""

    kind: str
    slow: str
    cured: str


def _built(kind, source, slow="", cured="-O2"):
    return Pair(kind, f"sh built.sh {slow} {source} 1", f"sh built.sh {cured} {source} 1")


def _format(kind, name, variable=""):
    command = f"{SCIENCE} formats.py {name}"
    return Pair(kind, f"{variable} {command} slow", f"{command} fast")


def _compiling(kind, command, workers=" 1"):
    return Pair(kind, f"{command} again{workers}", f"{command} once{workers}")


_BLAS = "OPENBLAS_NUM_THREADS=1 sh with_blas.sh {} Rscript relatives.R 1"
_NUMBA = f"{SCIENCE} orbits.py numba once 1"
PAIRS = {
    "C": _built("c_build", "align.c", "-g", "-O2 -g"),
    "C++": _built("c_build", "routes.cpp", "-s"),
    "Fortran": _built("fortran_build", "plate.f90"),
    "Rust": _built("rust_build", "motifs.rs", cured="--release"),
    "R extension": _built("r_build", "smooth.c", "-O0"),
    "Python extension": _built("python_build", "edits.c", "-O0"),
    "BLAS": Pair("reference_blas", _BLAS.format("libblas3"), _BLAS.format("libopenblas0-pthread")),
    "protobuf": _format("protobuf", "protobuf", "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION=python"),
    "msgpack": _format("msgpack", "msgpack", "MSGPACK_PUREPYTHON=1"),
    "PyYAML": _format("yaml", "yaml"),
    "pickle": _format("pickle", "pickle"),
    "json": _format("json", "json"),
    "read_csv": _format("csv", "csv"),
    "decimal": _format("standard", "decimal"),
    "Numba, turned off": Pair("numba_disabled", f"NUMBA_DISABLE_JIT=1 {_NUMBA}", _NUMBA),
    "Numba": _compiling("numba_jit", f"{SCIENCE} orbits.py numba"),
    "JAX": _compiling("jax_jit", f"{SCIENCE} orbits.py jax"),
    "torch.compile": _compiling("torch_jit", f"OMP_NUM_THREADS=1 {SCIENCE} orbits.py torch"),
    "Julia": _compiling("julia_jit", "julia orbits.jl", ""),
}
# Their code is of a slow kind, but the cure would gain them little.
NO_GAIN = {
    "C that waits for memory": _built("", "chase.c"),
    "C, out of registers": _built("", "crowded.c", "-s", "-O2 -fno-omit-frame-pointer"),
    "BLAS on vectors": Pair(
        "", *(f"{_BLAS.format(each)} vectors" for each in ("libblas3", "libopenblas0-pthread"))
    ),
}
INPUTS = ("reference-blas",)
