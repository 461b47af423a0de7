"""The earlier set: two sick cases and two healthy lookalikes for each kind of waste in busy time.

The labels and the words were set before the first run. Mend corewatch, and never a case.
"""

from functools import partial

from testbed.scoreboard.blind import expected_words as expect
from testbed.scoreboard.blind.trial import Invocation, Trial
from testbed.scoreboard.case import SCIENCE, N


def _built(build, command):
    """A program whose command has a place for its arguments."""
    return lambda *words, **options: Invocation(command.format(*words), build, **options)


_EACH, _ONE_THREAD = f"sh copies.sh {N}", "OPENBLAS_NUM_THREADS=1"
_HYDRA, _OPEN_MPI = f"mpiexec.hydra -n {N}", f"mpirun.openmpi -n {N}"
# Variables and not options, so that a fix can put one launcher in the other's place.
_LOOPBACK = (
    "HYDRA_IFACE=lo OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1"
    " OMPI_MCA_btl=self,vader OMPI_MCA_oob_tcp_if_include=lo"
)
_REFERENCE, _OPENBLAS = "libblas3", "libopenblas0-pthread"
_WITH_BLAS = f"{_ONE_THREAD} sh with_blas.sh {{}} {_EACH}"
_SHARING, _ATOMIC = "cache line|false sharing", "atomic|counter|cache line"
_LONE, _POLLS = "another MPI|same work|rank 0|MPICH|Open MPI", "poll|sleep"
_LOGBOOK = "cc -O2 -g -pthread -o logbook logbook.c"

_photons = _built("go build photons.go", f"{{}} ./photons {{}} {N}")
_moments = _built("gfortran -O2 -g -fno-inline -fopenmp -o moments moments.f90", "./moments {}")
_variants = partial(_built("javac Variants.java", f"java -cp . Variants {{}} {N}"), onset=1)
_rays = _built("rustc -O -g --edition 2021 rays.rs", f"./rays {{}} {N}")
_logbook = _built(_LOGBOOK, f"./logbook {{}} {N}")
_whiten = partial(
    _built("gfortran -O2 -o whiten whiten.f90 -l:libblas.so.3", f"{_WITH_BLAS} ./whiten {{}}"),
    inputs=("reference-blas",),
)
_layers = partial(
    _built("cc -O2 -o layers layers.c -l:libblas.so.3", f"{_WITH_BLAS} ./layers"),
    inputs=("reference-blas",),
)
_stars = partial(_built("", f"{_ONE_THREAD} {{}} {_EACH} {SCIENCE} stars.py {{}}"), onset=1)
_decay = partial(_built("", f"{_ONE_THREAD} {_EACH} {SCIENCE} decay.py {{}}"), onset=2)
_sequences = partial(_built("", f"{SCIENCE} sequences.py {{}}"), onset=2)
_quadrature = partial(
    _built("mpif90.mpich -O2 -o quadrature quadrature.f90", f"{_LOOPBACK} {{}} ./quadrature"),
    onset=1,
)
_ensemble = partial(
    _built("mpicxx.openmpi -O2 -o ensemble ensemble.cpp", f"{_LOOPBACK} {{}} ./ensemble"), onset=1
)
_frames = partial(_built("javac Frames.java", f"java -cp . Frames {{}} {N}"), onset=1)
_supervise = _built(_LOGBOOK, f"{_EACH} python supervise.py {{}} ./logbook forked 1")
_survey = partial(
    _built("", f"{_ONE_THREAD} Rscript survey.R {{}} {N}"),
    inputs=("survey.csv", "survey.rds"),
    ends=True,
)
_tiles = partial(_built("c++ -O2 -g -pthread -o tiles tiles.cpp", f"./tiles {{}} {N}"), ends=True)


def _argon(options):
    return Invocation("./argon", f"gfortran {options} -fopenmp -o argon argon.f90")


def _cargo(options):
    # The program is where `cargo build` puts it, whichever the profile.
    build = f"cargo build -q --offline --bin rays {options}"
    return Invocation(f"sh -c 'exec target/*/rays borrow {N}'", build)


def _products(setting):
    return Invocation(f"{setting} {SCIENCE} stars.py products", quota=N, onset=1)


KINDS = {
    "False sharing": (
        expect.fights(
            "go-packed-stats",
            "Goroutines keep their statistics side by side in a slice",
            _photons("", "packed"),
            _photons("", "own"),
            _SHARING,
            r"photons\.go:\d+",
        ),
        expect.fights(
            "fortran-packed-sums",
            "OpenMP threads sum into neighbouring columns",
            _moments("packed"),
            _moments("padded"),
            _SHARING,
            r"moments\.f90:\d+",
        ),
        Trial("go-read-table", "Goroutines read one table", _photons("", "table")),
        Trial("fortran-stream", "OpenMP threads write parts of one array", _moments("stream")),
    ),
    "A shared atomic": (
        expect.fights(
            "java-progress-counter",
            "Threads count every item in one AtomicLong",
            _variants("count-each"),
            _variants("count-once"),
            _ATOMIC,
        ),
        expect.fights(
            "rust-shared-arc",
            "Threads clone one Arc for every ray",
            _rays("shared"),
            _rays("borrow"),
            _ATOMIC,
        ),
        Trial("java-chunk-counter", "Threads take chunks by an AtomicLong", _variants("chunks")),
        Trial("rust-own-arc", "Each thread clones an Arc of its own", _rays("own")),
    ),
    "A library's hidden lock": (
        expect.fights(
            "c-localtime",
            "Threads call localtime_r, which locks the time zone",
            _logbook("threads"),
            _logbook("forked"),
            "localtime|tz_convert",
        ),
        expect.fights(
            "java-math-random",
            "Threads draw from Math.random",
            _variants("math-random"),
            _variants("own-random"),
            "random|atomic",
        ),
        Trial("c-own-arenas", "Threads call malloc and free all the time", _logbook("malloc")),
        Trial("c-own-streams", "Threads call getc, each on its own stream", _logbook("getc")),
    ),
    "An unoptimised build": (
        expect.slow(
            "fortran-checked-build",
            "An OpenMP model is built with -g -fcheck=bounds",
            _argon("-g -fcheck=bounds"),
            _argon("-O2"),
            "-O[23]",
        ),
        expect.slow(
            "rust-dev-profile",
            "Cargo builds with no --release",
            _cargo(""),
            _cargo("--release"),
            "--release",
        ),
        Trial(
            "cpp-frame-pointers",
            "Small virtual functions, with -O2 -g and frame pointers",
            Invocation(
                f"./formulas {N}",
                "c++ -O2 -g -fno-omit-frame-pointer -fstack-protector-all -o formulas formulas.cpp",
            ),
        ),
        Trial("perl-interprets", "Perl counts codons", Invocation(f"perl codons.pl {N}")),
    ),
    "The reference BLAS": (
        expect.slow(
            "fortran-reference-blas",
            "dtrsm and dsyrk come from the reference BLAS",
            _whiten(_REFERENCE, "blas"),
            _whiten(_OPENBLAS, "blas"),
            "openblas",
        ),
        expect.slow(
            "c-reference-cblas",
            "cblas_sgemm comes from the reference BLAS",
            _layers(_REFERENCE),
            _layers(_OPENBLAS),
            "openblas",
        ),
        Trial(
            "fortran-blas-barely-used",
            "The reference BLAS gives only a norm",
            _whiten(_REFERENCE, "own"),
        ),
        Trial("c-openblas", "OpenBLAS is loaded under the name libblas.so.3", _layers(_OPENBLAS)),
    ),
    "A pure-Python stand-in": (
        expect.slow(
            "yaml-safe-loader",
            "Workers read records with PyYAML's SafeLoader",
            _stars("", "yaml_records SafeLoader"),
            _stars("", "yaml_records CSafeLoader"),
            "CSafeLoader|CLoader|libyaml",
        ),
        expect.slow(
            "msgpack-fallback",
            "MSGPACK_PUREPYTHON is set",
            _stars("MSGPACK_PUREPYTHON=1", "msgpack_records"),
            _stars("", "msgpack_records"),
            "MSGPACK_PUREPYTHON",
        ),
        Trial("networkx-paths", "NetworkX has no native code", _stars("", "graph_paths")),
        Trial(
            "yaml-settings-once",
            "SafeLoader reads the settings, and numpy does the work",
            _stars("", "settings_then_spectra"),
        ),
    ),
    "A JIT that keeps compiling": (
        expect.slow(
            "numba-closure",
            "A numba kernel is defined anew in each call",
            _decay("closure"),
            _decay("argument"),
            "numba",
            "compil",
        ),
        expect.slow(
            "jax-ragged",
            "Each input of a jitted JAX function has a new shape",
            _sequences("ragged"),
            _sequences("padded"),
            "jax|xla",
            "compil",
        ),
        Trial("numba-warms-up", "numba compiles three kernels at the start", _decay("warms")),
        Trial("node-warms-up", "V8 compiles a sieve as it runs", Invocation(f"node primes.js {N}")),
    ),
    "Lone ranks": (
        expect.wasted(
            "fortran-mpich-under-open-mpi",
            "Open MPI's launcher starts an MPICH program",
            _quadrature(_OPEN_MPI),
            _quadrature(_HYDRA),
            _LONE,
        ),
        expect.wasted(
            "cpp-open-mpi-under-hydra",
            "MPICH's launcher starts an Open MPI program",
            _ensemble(_HYDRA),
            _ensemble(_OPEN_MPI),
            _LONE,
        ),
        Trial(
            "mpirun-farms-tasks",
            "mpirun starts workers that use no MPI",
            Invocation(f"{_LOOPBACK} {_OPEN_MPI} perl codons.pl 1", onset=1),
        ),
        Trial("mpi-single-runs", "A script starts N runs of one rank each", _ensemble(_EACH)),
    ),
    "Polling with no sleep": (
        expect.wasted(
            "java-polls-queue",
            "Writers call poll() on an empty queue",
            _frames("poll"),
            _frames("take"),
            _POLLS,
        ),
        expect.wasted(
            "python-polls-child",
            "Drivers call Popen.poll() until their solver ends",
            _supervise("spins"),
            _supervise("waits"),
            _POLLS,
        ),
        Trial("c-looks-between-items", "Workers poll a pipe between items", _logbook("looks")),
        Trial("python-naps", "Drivers sleep for 1 ms between polls", _supervise("naps")),
    ),
    "A serial phase": (
        expect.serial(
            "r-serial-load",
            "read.csv runs alone before mclapply",
            _survey("survey.csv"),
            _survey("survey.rds"),
            r"read\.csv|read\.table|load_survey|\bscan\b",
        ),
        expect.serial(
            "cpp-serial-sorts",
            "One thread sorts each input before all fit it",
            _tiles("serial"),
            _tiles("shared"),
            "order_points|sort",
        ),
        Trial("cpp-short-start", "One short sort comes before the parallel work", _tiles("once")),
        Trial("cpp-brief-sorts", "A brief sort comes before each input", _tiles("brief")),
    ),
    "Held to one core": (
        expect.held(
            "go-one-proc",
            "GOMAXPROCS=1 is left set in a job of N cores",
            _photons("GOMAXPROCS=1", "own", quota=N),
            _photons("", "own", quota=N),
            "GOMAXPROCS",
        ),
        expect.held(
            "numpy-one-thread",
            "OPENBLAS_NUM_THREADS=1 is left set in a job of N cores",
            _products(_ONE_THREAD),
            _products(""),
            "OPENBLAS_NUM_THREADS",
        ),
        Trial(
            "go-one-core-job",
            "GOMAXPROCS=1 in a job of one core",
            _photons("GOMAXPROCS=1", "own", quota=1),
        ),
        Trial(
            "numpy-one-thread-each",
            "N workers have one OpenBLAS thread each",
            _stars("OMP_NUM_THREADS=1", "products", quota=N),
        ),
    ),
}
