"""How code was built, against the options that the compiler was given."""

import re
import subprocess

import pytest

from corewatch.host.sampling.elf import read_symbols
from corewatch.host.sampling.file_build import FileBuild
from testbed.programs import compile_c
from testbed.scoreboard.launch import PROGRAMS

VOLATILE = """
int main(void) {
    volatile double x = 1; volatile long n = 0;
    for (long i = 0; i < 1L << 40; i++) { x = x * 1.0001 + n; n = n + 1; }
}"""
MATRICES = """
void %s(int n, double *a, double *b, double *c) {
    for (int j = 0; j < n; j++) for (int i = 0; i < n; i++) c[j * n + i] += b[j] * a[i];
}
int main(void) {}"""
ARRAYS = """
subroutine relax(x, f, n)
  real(8) :: x(3, n), f(3, n), d(3)
  do j = 2, n
    d = x(:, 1) - x(:, j)
    f(:, j) = f(:, j) + d / sum(d * d)
  end do
end subroutine
end
"""


def kinds_in(path, function):
    """The verdict on each instruction of a function, as objdump finds them."""
    with open(path, "rb") as file:
        name = re.compile(f"{function}\\0".encode())
        ((start, end, _),) = read_symbols(file.fileno(), name, 1).functions
        span = f"--start-address={start}", f"--stop-address={end}"
        listing = subprocess.check_output(["objdump", "-d", "--no-show-raw-insn", *span, path])
        places = []
        for offset in (int(at, 16) for at in re.findall(rb"(?m)^ +(\w+):\t", listing)):
            build = FileBuild(path.name, tuned=False)
            build.read(file.fileno(), [offset])
            places.append(build.places[offset])
    return [place.kind if place.sure else "" for place in places]


def built(source, options):
    name = f"slow/{source}{options.replace(' ', '')}"
    return compile_c(PROGRAMS / f"builds/{source}.c", "-pie", *options.split(), name=name)


@pytest.mark.parametrize("options", ["-O0", "-O0 -g", "-O0 -gdwarf-4", "-O0 -g -gz"])
def test_unoptimised_code_is_known_with_and_without_debug_information(options):
    kinds = kinds_in(built("align", options), "best_score")
    assert kinds.count("c_build") > (0.9 if options.endswith(("-g", "4")) else 0.5) * len(kinds)


@pytest.mark.parametrize(("source", "function"), [("align", "best_score"), ("crowded", "main")])
@pytest.mark.parametrize("options", ["-O1 -g", "-O2 -g", "-O3", "-O2 -fno-omit-frame-pointer"])
def test_optimised_code_is_not(source, function, options):
    assert set(kinds_in(built(source, options), function)) == {""}


@pytest.mark.parametrize("checks", ["-fcheck=bounds", "-fno-omit-frame-pointer"])
@pytest.mark.parametrize(("level", "kind"), [("-O0", "fortran_build"), ("-Og", ""), ("-O2", "")])
def test_array_expressions_in_fortran_are_known_by_the_options(tmp_path, checks, level, kind):
    (source := tmp_path / "relax.f90").write_text(ARRAYS)
    options = "-pie", "-g", level, checks
    program = compile_c(source, *options, compiler="gfortran", name=tmp_path / "relax")
    assert set(kinds_in(program, "relax_")) == {kind}


@pytest.mark.parametrize("level", ["-O0", "-O1", "-O2", "-Os"])
def test_and_without_debug_information_by_their_loops(tmp_path, level):
    (source := tmp_path / "relax.f90").write_text(ARRAYS)
    options = "-pie", "-g0", level, "-fno-omit-frame-pointer"
    program = compile_c(source, *options, compiler="gfortran", name=tmp_path / "relax")
    kinds = kinds_in(program, "relax_")
    assert kinds.count("fortran_build") > len(kinds) / 3 if level == "-O0" else not any(kinds)


@pytest.mark.parametrize("options", ["-O0", "-O0 -g"])
def test_a_loop_that_no_build_can_keep_in_registers_is_not_booked(options):
    kinds = kinds_in(built("crowded", options), "main")
    assert not any(kinds[len(kinds) // 2 : -20])  # the first part sets its variables


def test_volatile_variables_in_a_frame_are_no_sign(tmp_path):
    (source := tmp_path / "volatile.c").write_text(VOLATILE)
    program = compile_c(source, "-pie", "-fno-omit-frame-pointer", name=tmp_path / "volatile")
    assert set(kinds_in(program, "main")) == {""}


@pytest.mark.parametrize(
    ("function", "file", "kind"),
    [
        ("dgemm_", "libblas.so.3", "reference_blas"),
        ("dgemm_", "libflexiblas_netlib.so", "reference_blas"),
        ("dgemm_", "linked-in", "linked_blas"),
        ("dgemm_", "libblast.so", "linked_blas"),
        ("ztrsm_", "libRblas.so", "r_blas"),
        ("cblas_dsyrk", "libgslcblas.so.0", "gsl_blas"),
        ("daxpy_", "libblas.so.3", ""),
        ("dgemm_kernel", "libblas.so.3", ""),
        ("dgemm", "own", ""),
    ],
)
def test_only_loops_inside_a_routine_for_whole_matrices_are_a_plain_blas(
    tmp_path, function, file, kind
):
    (source := tmp_path / "blas.c").write_text(MATRICES % function)
    assert set(kinds_in(compile_c(source, "-pie", name=tmp_path / file), function)) == {"", kind}


@pytest.mark.parametrize("size", [0, 3, 70, 5000])
def test_a_file_that_is_cut_short_has_no_slow_code(tmp_path, size):
    (path := tmp_path / "cut").write_bytes(built("align", "-O3").read_bytes()[:size])
    with path.open("rb") as file:
        (build := FileBuild("cut", tuned=False)).read(file.fileno(), [0, size, 1 << 50])
    assert not any(place.kind for place in build.places.values())
