"""The third set: the same kinds again, in languages, libraries and forms that neither had.

The labels (model-labelled) and the words were set before the first run, by an author who had not
seen how corewatch judges. Mend corewatch, and never a case.
"""

from testbed.scoreboard.blind import expected_words as expect
from testbed.scoreboard.blind import third_programs as run
from testbed.scoreboard.blind.second_programs import (
    EACH,
    HYDRA,
    LOOPBACK,
    OPEN_MPI,
    OPENBLAS,
    REFERENCE,
)
from testbed.scoreboard.blind.trial import Trial
from testbed.scoreboard.case import N

KINDS = {
    "False sharing": (
        expect.fights(
            "cpp-packed-moments",
            "Threads sum into their elements of one vector of structs",
            run.decays("packed"),
            run.decays("own"),
            expect.SHARING,
            expect.place("decays.cpp", "thread_moments", r"\baccumulate\b"),
        ),
        expect.fights(
            "numba-count-rows",
            "Each thread of a prange counts in its own row of one small array",
            run.genotypes("shared"),
            run.genotypes("own"),
            expect.SHARING,
            expect.place("genotypes.py", "genotype_counts", "count_in_table"),
        ),
        Trial("c-padded-slots", "OpenMP threads sum into padded slots of one array", run.pulses()),
        Trial("julia-result-vector", "Threads fill blocks of one vector", run.newton(N)),
    ),
    "A shared atomic": (
        expect.fights(
            "cpp-shared-ptr-copies",
            "OpenMP threads pass one shared_ptr by value at every step",
            run.tracks("value"),
            run.tracks("reference"),
            f"{expect.ATOMIC}|reference.count",
            expect.place("tracks.cpp", "field_map", "shared_ptr", "_Sp_counted"),
        ),
        expect.fights(
            "julia-atomic-hits",
            "Threads count each hit in one Threads.Atomic",
            run.volume("atomic"),
            run.volume("own"),
            expect.ATOMIC,
            expect.place("volume.jl", "count_together", "atomic_add"),
        ),
        Trial("c-rare-atomic", "OpenMP threads count rare events atomically", run.triggers()),
        Trial("rust-progress-count", "Threads count long items in one atomic", run.overlaps()),
    ),
    "A library's hidden lock": (
        expect.fights(
            "c-openmp-rand",
            "OpenMP threads call rand, which locks its state",
            run.polymers("rand"),
            run.polymers("rand_r"),
            expect.LOCK,
            expect.place("polymers.c", r"(\b|_)rand(om)?(_r)?\b"),
        ),
        expect.fights(
            "sqlite-allocator-mutex",
            "Python's threads each have their own database, and SQLite locks every allocation",
            run.catalogue("", N),
            run.catalogue(EACH, 1),
            expect.LOCK,
            expect.place("catalogue.py", "sqlite"),
        ),
        Trial("python-zlib-threads", "Threads call zlib, which takes no lock", run.archive()),
        Trial("java-own-random", "Each thread has a java.util.Random of its own", run.queues()),
    ),
    "An unoptimised build": (
        expect.slow(
            "eigen-no-build-type",
            "C++ with Eigen has no flags, as from CMake with no build type",
            run.inertia(),
            run.inertia(flags="-O3 -DNDEBUG"),
            expect.UNOPTIMISED,
            f"{expect.FLAG}|CMAKE_BUILD_TYPE",
        ),
        expect.slow(
            "ctypes-plain-library",
            "Python's workers call a C library that was built with only -shared -fPIC",
            run.warping(),
            run.warping(flags="-O2"),
            expect.UNOPTIMISED,
            expect.FLAG,
        ),
        Trial(
            "eigen-with-debug-info",
            "C++ with Eigen has the flags of CMake's RelWithDebInfo",
            run.inertia(flags="-O2 -g -DNDEBUG"),
        ),
        Trial("fortran-thin-driver", "A driver with no -O only calls matmul", run.transfer()),
    ),
    "The reference BLAS": (
        expect.slow(
            "r-reference-crossprod",
            "R's tcrossprod comes from the reference BLAS",
            run.kinship(REFERENCE, "relate"),
            run.kinship(OPENBLAS, "relate"),
            expect.FAST_BLAS,
        ),
        expect.slow(
            "lapack-static-netlib",
            "dgesv and the reference BLAS are linked into the program",
            run.panels(flags=run.STATIC_NETLIB),
            run.panels(flags=run.SHARED_OPENBLAS),
            expect.FAST_BLAS,
        ),
        Trial(
            "r-blas-barely-used",
            "R has the reference BLAS, and spends its time on ranks",
            run.kinship(REFERENCE, "rank"),
        ),
        Trial("eigen-own-products", "Eigen multiplies with its own kernels", run.covariance()),
    ),
    "A pure-Python stand-in": (
        expect.slow(
            "protobuf-python",
            "PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION=python is set",
            run.graphs("PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION=python"),
            run.graphs(""),
            expect.STAND_IN,
            "protobuf|PROTOCOL_BUFFERS",
        ),
        expect.slow(
            "pandas-python-parser",
            "A pattern for a separator makes read_csv fall back to its Python parser",
            run.buoys("", "pattern"),
            run.buoys("", "comma"),
            rf"{expect.STAND_IN}|\b(Python|C)\W+(engine|parser)|engine\W+(python|c)\b",
            "pandas|read_csv",
        ),
        Trial("protobuf-native", "protobuf parses with its native code", run.graphs("")),
        Trial("jinja-renders", "Jinja has no native code", run.decks("")),
    ),
    "A JIT that keeps compiling": (
        expect.slow(
            "jax-scan-closure",
            "lax.scan is given a new closure in each call, outside any jit",
            run.oscillator("", "closure"),
            run.oscillator("", "jitted"),
            "compil",
            "jax|xla",
        ),
        expect.slow(
            "java-loader-each-run",
            "Each run loads its model with a new class loader, so HotSpot compiles it anew",
            run.plugins("fresh"),
            run.plugins("once"),
            r"compil|\bJIT\b",
            r"java|\bJVM\b|HotSpot|class.?load",
        ),
        Trial("jax-three-shapes", "JAX compiles three shapes at the start", run.regression("")),
        Trial("node-one-function", "new Function is called once, at the start", run.kinetics()),
    ),
    "Lone ranks": (
        expect.wasted(
            "mpi4py-under-hydra",
            "MPICH's launcher starts Python, whose mpi4py loads Open MPI",
            run.periods(HYDRA),
            run.periods(OPEN_MPI),
            expect.LONE,
            expect.LAUNCHER,
        ),
        expect.wasted(
            "wrapped-mpich-under-open-mpi",
            "Open MPI's launcher starts a script, which starts an MPICH program in C++",
            run.bands(f"{OPEN_MPI} sh wrapper.sh"),
            run.bands(f"{HYDRA} sh wrapper.sh"),
            expect.LONE,
            expect.LAUNCHER,
        ),
        Trial("mpi4py-replicas", "Ranks run replicas, and send no message", run.replicas()),
        Trial(
            "mpirun-farms-r",
            "mpirun starts R scripts that only read their rank's variable",
            run.jackknife(f"{LOOPBACK} {OPEN_MPI}", "farmed"),
        ),
    ),
    "Polling with no sleep": (
        expect.wasted(
            "go-select-default",
            "Writers loop on a select with an empty default",
            run.tides("default"),
            run.tides("block"),
            expect.POLLS,
        ),
        expect.wasted(
            "python-queue-empty",
            "Processes call empty() on a multiprocessing.Queue until it is not",
            run.outbreaks("empty"),
            run.outbreaks("get"),
            expect.POLLS,
        ),
        Trial("perl-reaps-with-naps", "A parent sleeps 10 ms between waitpids", run.harvest()),
        Trial("mpi-probes-between", "Ranks call MPI_Iprobe between batches", run.search()),
    ),
    "A serial phase": (
        expect.serial(
            "pandas-serial-tail",
            "After a pool's work, the parent writes all results as compressed CSV",
            run.plumes("csv"),
            run.plumes("pickle"),
            expect.place("plumes.py", "save_results", "csv", "gzip", "zlib", "deflate"),
        ),
        expect.serial(
            "shell-gzip-each-sample",
            "A script runs gzip after each sample of an OpenMP program",
            run.samples("gzip"),
            run.samples(f"zstd -q -T{N}"),
            expect.place("samples.sh", "gzip"),
        ),
        Trial(
            "julia-short-ends", "A short start and a short save frame the work", run.scattering()
        ),
        Trial("python-brief-breeding", "A brief step follows each generation", run.evolution()),
    ),
    "Held to one core": (
        expect.held(
            "torch-omp-one-thread",
            "OMP_NUM_THREADS=1 is left set for PyTorch in a job of N cores",
            run.segment("OMP_NUM_THREADS=1"),
            run.segment(""),
            "OMP_NUM_THREADS",
        ),
        expect.held(
            "julia-one-thread",
            "--threads=1 is left on Julia's command line in a job of N cores",
            run.newton(1, quota=N),
            run.newton(N, quota=N),
            r"--threads|\s-t\b|JULIA_NUM_THREADS",
        ),
        Trial(
            "r-one-core-job",
            "MC_CORES=1 in a job of one core",
            run.jackknife("MC_CORES=1", "", quota=1),
        ),
        Trial(
            "hybrid-one-thread-each",
            "N ranks of a hybrid program have one OpenMP thread each",
            run.bands(f"OMP_NUM_THREADS=1 {HYDRA}", flags="-fopenmp", quota=N),
        ),
    ),
}
