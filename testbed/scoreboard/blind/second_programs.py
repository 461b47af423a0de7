"""How each program of the second set is built and started."""

from testbed.scoreboard.blind.trial import Invocation
from testbed.scoreboard.case import SCIENCE, N

EACH = f"sh copies.sh {N}"
HYDRA, OPEN_MPI = f"mpiexec.hydra -n {N}", f"mpirun.openmpi -n {N}"
REFERENCE, OPENBLAS = "libblas3", "libopenblas0-pthread"
# Under a shell, whose end ends the run: a Julia with busy threads hangs when it is told to stop.
JULIA = "sh copies.sh 1 julia"
ONE_BLAS_THREAD = "OPENBLAS_NUM_THREADS=1"
WITH_BLAS = f"{ONE_BLAS_THREAD} sh with_blas.sh {{}} {EACH}"
# Variables and not options, so that a fix can put one launcher in the other's place.
LOOPBACK = (
    "HYDRA_IFACE=lo OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"
    " OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo"
)
# What pip leaves where it has neither a wheel nor a compiler. A script's own folder comes first.
IJSON_UNCOMPILED = "cp -r $TOOLS/science/lib/*/site-packages/ijson . && rm ijson/backends/*.so"


def _program(command, build="", **usual):
    """A function that fills the places in its command."""

    def invocation(*words, **options):
        options = {"build": build, "sources": "second_set"} | usual | options
        return Invocation(command.format(*words), **options)

    return invocation


def _fortran(name, command, **usual):
    return _program(command, f"gfortran -O2 -g -fopenmp -o {name} {name}.f90", **usual)


def _cpp(name, command, **usual):
    return _program(command, f"c++ -O2 -g -pthread -o {name} {name}.cpp", **usual)


def _rust(name, command, options="", **usual):
    return _program(command, f"rustc -O --edition 2021 {options} {name}.rs", **usual)


def _go(name, command, **usual):
    return _program(command, f"go build {name}.go", **usual)


def _java(name, command, **usual):
    return _program(command, f"javac {name}.java", onset=1, **usual)


def _python(script, onset=0.5):
    return _program(f"{{}} {EACH} {SCIENCE} {script}", onset=onset)


diffusion = _program("./diffusion {}", "cc -O2 -g -fopenmp -o diffusion diffusion.c")
composition = _program(f"{JULIA} -t {N} composition.jl {{}}", onset=1.5)
classify = _rust("classify", f"./classify {N}")
terrain = _java("Terrain", f"java -cp . Terrain {N}")

shield = _fortran("shield", "./shield {}")
galaxies = _go("galaxies", f"./galaxies {{}} {N}")
spectrum = _cpp("spectrum", "./spectrum {}")
lyapunov = _program(
    f"./lyapunov {N}", "micromamba run -p $TOOLS/runtimes ocamlopt -o lyapunov lyapunov.ml"
)

stations = _fortran("stations", "{} ./stations")
peaks = _cpp("peaks", "LANG=C.UTF-8 {} ./peaks {}")
drift = _go("drift", f"./drift {N}")

parsimony = _rust("parsimony", f"./parsimony {N}", "-g -C force-frame-pointers=yes")
chains = _program(f"{ONE_BLAS_THREAD} Rscript chains.R {N}")


def seismic(options):
    return _program("./seismic", f"clang-14 {options} -fopenmp -o seismic seismic.c")()


def variogram(options):
    build = f"c++ {options} -fpic -shared -o variogram.so variogram.cpp"
    return _program(f"{ONE_BLAS_THREAD} Rscript variogram.R {N}", build)()


recordings = _program(
    f"{WITH_BLAS} /usr/bin/python3 recordings.py {{}}", inputs=("reference-blas",)
)
kalman = _program(
    f"{WITH_BLAS} ./kalman",
    "c++ -O2 -idirafter $TOOLS/system/usr/include -o kalman kalman.cpp -l:libblas.so.3",
    inputs=("reference-blas",),
)
markov = _program(f"{EACH} julia markov.jl", onset=2)

sightings, taxa = _python("sightings.py"), _python("taxa.py")
epidemic, pendulums = _python("epidemic.py"), _python("pendulums.py", onset=1)

growth = _program(f"{EACH} julia growth.jl {{}}", onset=1)
doses = _program(f"{EACH} node doses.js {{}}")
lorenz = _program(f"{JULIA} -t {{}} lorenz.jl", onset=2)
motifs = _java("Motifs", f"java -cp . Motifs {N}")

lattice = _program(
    f"{LOOPBACK} {{}} ./lattice {{}}", "mpicc.mpich -O2 -o lattice lattice.c -lm", onset=1
)
power = _program(f"{LOOPBACK} {ONE_BLAS_THREAD} {{}} Rscript power.R", onset=1.5)
basins = _program(f"{LOOPBACK} {HYDRA} node basins.js")

docking = _rust("docking", f"./docking {{}} {N}")
forecast = _program(f"{ONE_BLAS_THREAD} {EACH} Rscript forecast.R {{}}", onset=1)
anneal = _go("anneal", f"./anneal {N}")
options = _cpp("options", f"./options {N}")

expression = _go("expression", f"./expression {{}} {N}", inputs=("plate.csv.gz",), ends=True)
ocean = _fortran("ocean", "./ocean {} 5", ends=True)
neighbours = _java("Neighbours", f"java -cp . Neighbours {N}", inputs=("plate.csv.gz",), ends=True)
exposures = _rust("exposures", f"./exposures {N}", ends=True)

potentials = _program(f"{{}} {SCIENCE} potentials.py", quota=N, onset=2)
folds = _java("Folds", "java {} -cp . Folds", quota=N)
classifier = _python("classifier.py", onset=2.5)
