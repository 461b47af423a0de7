"""The second set: the same kinds as in busy_time.py, in other languages and libraries.

The labels and the words were set before the first run. Mend corewatch, and never a case.
"""

from testbed.scoreboard.blind import expected_words as expect
from testbed.scoreboard.blind import second_programs as run
from testbed.scoreboard.blind.trial import Trial
from testbed.scoreboard.case import N

KINDS = {
    "False sharing": (
        expect.fights(
            "c-packed-seeds",
            "OpenMP threads keep their seeds for rand_r side by side",
            run.diffusion("packed"),
            run.diffusion("own"),
            expect.SHARING,
            expect.place("diffusion.c", "walker_seeds", "rand_r"),
        ),
        expect.fights(
            "julia-count-rows",
            "Each thread counts in its own row of one small matrix",
            run.composition("rows"),
            run.composition("own"),
            expect.SHARING,
            expect.place("composition.jl", "base_counts"),
        ),
        Trial("rust-read-index", "Threads look k-mers up in one HashMap", run.classify()),
        Trial("java-raster-rows", "Threads write alternate rows of one array", run.terrain()),
    ),
    "A shared atomic": (
        expect.fights(
            "fortran-atomic-tally",
            "OpenMP threads add each collision to one tally with `omp atomic`",
            run.shield("atomic"),
            run.shield("private"),
            expect.ATOMIC,
            expect.place("shield.f90", "layer_dose"),
        ),
        expect.fights(
            "go-pair-counter",
            "Goroutines count each close pair in one atomic.Int64",
            run.galaxies("shared"),
            run.galaxies("own"),
            expect.ATOMIC,
            expect.place("galaxies.go", "closePairs", r"atomic\.\S*Add"),
        ),
        Trial("cpp-sparse-atomics", "Threads count in 67 million atomics", run.spectrum(N)),
        Trial("ocaml-next-item", "Domains take items from an Atomic", run.lyapunov()),
    ),
    "A library's hidden lock": (
        expect.fights(
            "fortran-internal-reads",
            "OpenMP threads read from strings, which locks libgfortran's units",
            run.stations(""),
            run.stations(f"OMP_NUM_THREADS=1 {run.EACH}"),
            expect.LOCK,
            expect.place(
                "stations.f90", r"_gfortran_\w+", "st_read", "internal (read|unit|file|I/O)"
            ),
        ),
        expect.fights(
            "cpp-stream-locale",
            "Threads make stringstreams, each of which takes the global locale",
            run.peaks("", N),
            run.peaks(run.EACH, 1),
            expect.LOCK,
            expect.place("peaks.cpp", "locale", "stringstream", "basic_ios", "ios_base"),
        ),
        Trial("go-global-rand", "Goroutines call rand.Intn, which takes no lock", run.drift()),
        Trial("fortran-random-number", "OpenMP threads call random_number", run.shield("private")),
    ),
    "An unoptimised build": (
        expect.slow(
            "c-clang-default",
            "Clang builds an OpenMP model with neither -O nor -g",
            run.seismic(""),
            run.seismic("-O2"),
            expect.UNOPTIMISED,
            expect.FLAG,
        ),
        expect.slow(
            "r-debug-library",
            "R's workers call C++ that has the debug flags of devtools::load_all",
            run.variogram("-g -O2 -UNDEBUG -g -O0"),
            run.variogram("-g -O2"),
            expect.UNOPTIMISED,
            expect.FLAG,
        ),
        Trial("rust-frame-pointers", "Recursion, with -O -g and frame pointers", run.parsimony()),
        Trial("r-interprets", "Workers run Metropolis chains in plain R", run.chains()),
    ),
    "The reference BLAS": (
        expect.slow(
            "numpy-reference-blas",
            "Debian's numpy multiplies with the reference BLAS",
            run.recordings(run.REFERENCE, "project"),
            run.recordings(run.OPENBLAS, "project"),
            expect.FAST_BLAS,
        ),
        expect.slow(
            "armadillo-reference-blas",
            "Armadillo multiplies with the reference BLAS",
            run.kalman(run.REFERENCE),
            run.kalman(run.OPENBLAS),
            expect.FAST_BLAS,
        ),
        Trial(
            "numpy-blas-barely-used",
            "numpy has the reference BLAS, and spends its time on FFTs",
            run.recordings(run.REFERENCE, "filter"),
        ),
        Trial("julia-own-blas", "Julia multiplies with the BLAS that it brings", run.markov()),
    ),
    "A pure-Python stand-in": (
        expect.slow(
            "ijson-uncompiled",
            "ijson was installed without its C backend",
            run.sightings("", build=run.IJSON_UNCOMPILED),
            run.sightings(""),
            expect.STAND_IN,
            "ijson|yajl",
        ),
        expect.slow(
            "rapidfuzz-python",
            "RAPIDFUZZ_IMPLEMENTATION=python is set",
            run.taxa("RAPIDFUZZ_IMPLEMENTATION=python"),
            run.taxa(""),
            expect.STAND_IN,
            "rapidfuzz",
        ),
        Trial("python-own-events", "A simulation is written in plain Python", run.epidemic("")),
        Trial("sympy-derives", "SymPy has no native code", run.pendulums("")),
    ),
    "A JIT that keeps compiling": (
        expect.slow(
            "julia-eval-each",
            "A sweep makes a new function with eval for each parameter",
            run.growth("eval"),
            run.growth("argument"),
            "compil",
            r"julia|\beval\b",
        ),
        expect.slow(
            "node-new-function",
            "A fit calls new Function for each guess",
            run.doses("source"),
            run.doses("argument"),
            "compil",
            r"\bnode(\.js)?\b|\bV8\b|JavaScript|new Function|\beval\b",
        ),
        Trial("julia-warms-up", "Julia compiles an integrator at the start", run.lorenz(N)),
        Trial("java-warms-up", "HotSpot compiles streams and patterns early on", run.motifs()),
    ),
    "Lone ranks": (
        expect.wasted(
            "c-mpich-under-open-mpi",
            "Open MPI's launcher starts an MPICH program in C",
            run.lattice(run.OPEN_MPI, 200),
            run.lattice(run.HYDRA, 200),
            expect.LONE,
            expect.LAUNCHER,
        ),
        expect.wasted(
            "rmpi-under-hydra",
            "MPICH's launcher starts R, whose Rmpi loads Open MPI",
            run.power(run.HYDRA),
            run.power(run.OPEN_MPI),
            expect.LONE,
            expect.LAUNCHER,
        ),
        Trial(
            "c-ranks-meet-late",
            "MPICH's ranks exchange nothing until the end",
            run.lattice(run.HYDRA, 10**6),
        ),
        Trial("hydra-farms-node", "mpiexec starts scripts that only read PMI_RANK", run.basins()),
    ),
    "Polling with no sleep": (
        expect.wasted(
            "rust-try-recv",
            "Collectors call try_recv on an empty channel",
            run.docking("try"),
            run.docking("block"),
            expect.POLLS,
        ),
        expect.wasted(
            "r-waits-for-file",
            "Drivers call file.exists until their model ends",
            run.forecast("spins"),
            run.forecast("sleeps"),
            expect.POLLS,
        ),
        Trial("go-looks-between-moves", "Workers poll a context between moves", run.anneal()),
        Trial("cpp-progress-naps", "main waits for futures 5 ms at a time", run.options()),
    ),
    "A serial phase": (
        expect.serial(
            "go-serial-load",
            "One goroutine loads every compressed table before all bootstrap them",
            run.expression("serial"),
            run.expression("parallel"),
            expect.place("expression.go", "loadPlate", "csv", "gzip", "flate", "strconv"),
        ),
        expect.serial(
            "fortran-text-snapshots",
            "One thread writes a snapshot as text after each day of an OpenMP model",
            run.ocean("text"),
            run.ocean("binary"),
            expect.place("ocean.f90", "write_snapshot", "gfortran", "printf"),
        ),
        Trial("java-short-load", "A short load comes before the parallel work", run.neighbours()),
        Trial("rust-brief-medians", "A brief median follows each input", run.exposures()),
    ),
    "Held to one core": (
        expect.held(
            "numba-one-thread",
            "NUMBA_NUM_THREADS=1 is left set in a job of N cores",
            run.potentials("NUMBA_NUM_THREADS=1"),
            run.potentials(""),
            "NUMBA_NUM_THREADS",
        ),
        expect.held(
            "java-one-processor",
            "-XX:ActiveProcessorCount=1 is left set in a job of N cores",
            run.folds("-XX:ActiveProcessorCount=1"),
            run.folds(""),
            "ActiveProcessorCount",
        ),
        Trial("julia-one-core-job", "julia -t 1 in a job of one core", run.lorenz(1, quota=1)),
        Trial(
            "torch-one-thread-each",
            "N runs of a sweep have one PyTorch thread each",
            run.classifier("OMP_NUM_THREADS=1 MKL_NUM_THREADS=1", quota=N),
        ),
    ),
}
