"""How each program of the third set is built and started."""

from testbed.scoreboard.blind.second_programs import (
    EACH,
    HYDRA,
    JULIA,
    LOOPBACK,
    ONE_BLAS_THREAD,
    OPEN_MPI,
    WITH_BLAS,
)
from testbed.scoreboard.blind.trial import Invocation
from testbed.scoreboard.case import SCIENCE, N

_EIGEN = "-isystem $TOOLS/system/usr/include/eigen3"
# The archives that a code links when it brings its own BLAS, or is built with -static.
STATIC_NETLIB = "$TOOLS/system/usr/lib/*/lapack/liblapack.a $TOOLS/system/usr/lib/*/blas/libblas.a"
SHARED_OPENBLAS = "-l:libopenblas.so.0"


def _program(command, build="", **usual):
    """A function that fills the places in its command, and those in its build with `flags`."""

    def invocation(*words, flags="", **options):
        options = usual | options
        return Invocation(
            command.format(*words), build.format(flags), sources="third_set", **options
        )

    return invocation


def _c(name, command, **usual):
    return _program(command, f"cc -O2 -g -fopenmp -o {name} {name}.c -lm", **usual)


def _science(script, onset=1):
    return _program(f"{ONE_BLAS_THREAD} {{}} {EACH} {SCIENCE} {script}", onset=onset)


decays = _program(f"./decays {{}} {N}", "c++ -O2 -g -pthread -o decays decays.cpp")
genotypes = _program(f"{SCIENCE} genotypes.py {{}}", onset=3)
pulses = _c("pulses", "./pulses")
newton = _program(f"{JULIA} --threads={{}} newton.jl", onset=1.5)

tracks = _program("./tracks {}", "c++ -O2 -g -fopenmp -o tracks tracks.cpp")
volume = _program(f"{JULIA} -t {N} volume.jl {{}}", onset=1.5)
triggers = _c("triggers", "./triggers")
overlaps = _program(f"./overlaps {N}", "rustc -O --edition 2021 overlaps.rs")

polymers = _c("polymers", "./polymers {}")
catalogue = _program("{} /usr/bin/python3 catalogue.py {}", onset=1)
archive = _program(f"python archive.py {N}")
queues = _program(f"java -cp . Queues {N}", "javac Queues.java", onset=1)

inertia = _program(f"./inertia {N}", f"c++ {{}} {_EIGEN} -pthread -o inertia inertia.cpp")
warping = _program(f"python warping.py {N}", "cc {} -shared -fPIC -o libwarping.so warping.c")
transfer = _program(f"{EACH} ./transfer", "gfortran -g -o transfer transfer.f90")

kinship = _program(f"{WITH_BLAS} Rscript kinship.R {{}}", inputs=("reference-blas",), onset=1)
panels = _program(f"{ONE_BLAS_THREAD} {EACH} ./panels", "gfortran -O2 -o panels panels.f90 {}")
covariance = _program(
    f"{EACH} ./covariance", f"c++ -O3 -march=native -DNDEBUG {_EIGEN} -o covariance covariance.cpp"
)

graphs, buoys, decks = (
    _science("graphs.py", 1.5),
    _science("buoys.py {}", 1.5),
    _science("decks.py"),
)

oscillator = _science("oscillator.py {}", onset=2)
plugins = _program(
    f"java -cp . Plugins {{}} {N}", "javac Plugins.java && javac -d models Catchment.java", onset=1
)
regression = _science("regression.py", onset=2.5)
kinetics = _program(f"{EACH} node kinetics.js")

periods = _program(f"{LOOPBACK} {ONE_BLAS_THREAD} {{}} /usr/bin/python3 periods.py", onset=1.5)
bands = _program(f"{LOOPBACK} {{}} ./bands", "mpicxx.mpich -O2 {} -o bands bands.cpp", onset=1)
replicas = _program(
    f"{LOOPBACK} {ONE_BLAS_THREAD} {OPEN_MPI} /usr/bin/python3 replicas.py", onset=1.5
)
jackknife = _program(f"{ONE_BLAS_THREAD} {{}} Rscript jackknife.R {{}}", onset=1)

tides = _program(f"./tides {{}} {N}", "go build tides.go")
outbreaks = _program(f"python outbreaks.py {{}} {N}")
harvest = _program(f"perl harvest.pl {N}")
search = _program(f"{LOOPBACK} {HYDRA} ./search", "mpicc.mpich -O2 -o search search.c", onset=1)

plumes = _program(f"{ONE_BLAS_THREAD} {SCIENCE} plumes.py {{}} {N}", ends=True)
samples = _c("sequencer", "sh samples.sh {}", ends=True)
scattering = _program(f"julia -t {N} scattering.jl", ends=True)
evolution = _program(f"python evolution.py {N}", ends=True)

segment = _program(f"{{}} {SCIENCE} segment.py", quota=N, onset=3)
