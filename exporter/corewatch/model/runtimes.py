"""What each parallel runtime looks like from outside, and how to size it. One entry each.

Patterns are regular expressions. Those for files match the start of a file's base name, and
those for functions match a whole symbol, less any suffix such as `.isra.0`.
"""

from dataclasses import dataclass
from enum import Enum, auto


class Kind(Enum):
    KERNELS = auto()  # a pool that runs the library's own code, so samples always show it
    LANGUAGE = auto()  # a language that schedules threads of its own
    TEAM = auto()  # a pool that runs the program's code
    RANKS = auto()  # processes that pass messages
    HOST = auto()  # a language whose busy threads usually belong to one of its libraries


@dataclass(frozen=True)
class Runtime:
    name: str  # the `runtime` label
    title: str  # for prose
    kind: Kind
    files: str = ""  # its libraries or its executable
    marker: str = ""  # a function or section that shows it inside an executable
    # Where it busy-waits: whole libraries, or functions of its files or of an executable.
    waiting_files: str = ""
    waiting_functions: str = ""
    # If set, only code this near a PAUSE instruction counts in those libraries, on x86-64.
    wait_loop_bytes: int = 0
    # Where threads that serve the workers run, such as those of a garbage collector.
    helper_files: str = ""
    helper_functions: str = ""
    # For the advice. All take effect at the next start.
    threads_setting: str = ""  # sizes the pool; `{threads}` stands for the number
    passive_setting: str = ""  # makes waiters sleep or yield
    unbind_setting: str = ""  # stops it from pinning threads


_TRANSPORTS = r"lib(ucp|uct|ucs|fabric|psm2|psm_infinipath)[-._]"

# Where several could own a process's threads, the first one wins.
RUNTIMES = (
    Runtime(
        "torch",
        "PyTorch",
        Kind.KERNELS,
        files=r"libtorch_cpu[-.]",
        threads_setting="OMP_NUM_THREADS={threads}",
        passive_setting="OMP_WAIT_POLICY=passive",
        unbind_setting="OMP_PROC_BIND=false",
    ),
    Runtime(
        "mkl",
        "MKL",
        Kind.KERNELS,
        files=r"libmkl_",
        threads_setting="MKL_NUM_THREADS={threads}",
        passive_setting="OMP_WAIT_POLICY=passive",
        unbind_setting="OMP_PROC_BIND=false",
    ),
    Runtime(
        "openblas",
        "OpenBLAS",
        Kind.KERNELS,
        files=r"lib(scipy_)?openblas",
        waiting_functions=(
            r"blas_thread_server|exec_blas(_async(_wait)?)?"
            r"|inner_(advanced_)?thread|[sdcz]getrf_parallel"
        ),
        threads_setting="OPENBLAS_NUM_THREADS={threads}",
    ),
    Runtime(
        "julia",
        "Julia",
        Kind.LANGUAGE,
        files=r"libjulia|julia$",
        waiting_functions=(
            r"i?jl_task_get_next|_jl_mutex_wait|jl_gc_wait_for_the_world|jl_safepoint_wait_\w+"
        ),
        helper_functions=r"gc_\w+|jl_(parallel|concurrent)_gc_threadfun|(jl_gc_)?sweep_\w+",
        threads_setting="JULIA_NUM_THREADS={threads}",
        passive_setting="JULIA_THREAD_SLEEP_THRESHOLD=0",
        unbind_setting="JULIA_EXCLUSIVE=0",
    ),
    Runtime(
        "ocaml",
        "OCaml",
        Kind.LANGUAGE,
        files=r"ocamlrun|lib(asm|caml)run",
        marker=r"caml_main",
        waiting_functions=(
            r"handle_incoming|stw_api_barrier"
            r"|caml_(enter_)?global_barrier\w*|caml_plat_(spin|barrier|latch)_\w+"
            # The loop in which a domain retries until the others have stopped.
            r"|caml_empty_minor_heaps_once|caml_try_\w+_on_all_domains\w*|caml_gc_log"
            r"|caml_handle_incoming_interrupts|caml_incoming_interrupts_queued"
        ),
        helper_functions=r"backup_thread_func",
    ),
    Runtime(
        "jvm",
        "the JVM",
        Kind.LANGUAGE,
        files=r"libjvm\.so",
        helper_files=r"libjvm\.so",  # Java code runs from generated memory
        threads_setting="-XX:ActiveProcessorCount={threads}",
    ),
    Runtime(
        "go",
        "Go",
        Kind.LANGUAGE,
        marker=r"\.go\.buildinfo",
        waiting_functions=r"runtime\.(procyield|osyield)",
        helper_functions=r"runtime\.(gc[A-Z]\w+|scanobject|greyobject|findObject|markroot\w*)",
        threads_setting="GOMAXPROCS={threads}",
    ),
    Runtime(
        "openmp",
        "OpenMP",
        Kind.TEAM,
        files=r"lib(gomp|omp|omp5|iomp5)[-.]",
        waiting_files=r"lib(gomp|omp|omp5|iomp5)[-.]",
        wait_loop_bytes=400,  # the rest hands out work, and has no symbols to say so
        threads_setting="OMP_NUM_THREADS={threads}",
        passive_setting="OMP_WAIT_POLICY=passive",
        unbind_setting="OMP_PROC_BIND=false",
    ),
    Runtime(
        "openmpi",
        "Open MPI",
        Kind.RANKS,
        files=r"libmpi\.so\.[248]0|libopen-pal[-.]|mca_(btl|pml|coll|osc|mtl)_",
        waiting_files=rf"libmpi[-._]|libopen-(pal|rte)[-.]|(lib)?mca_|{_TRANSPORTS}",
        passive_setting="mpirun --mca mpi_yield_when_idle 1",
        unbind_setting="mpirun --bind-to none",
    ),
    Runtime(
        "mpich",
        "MPICH",
        Kind.RANKS,
        files=r"libmpich|libmpi\.so\.12",
        waiting_files=rf"libmpich|libmpi[-._]|{_TRANSPORTS}",
        unbind_setting="mpiexec -bind-to none",
    ),
    Runtime("r", "R", Kind.HOST, files=r"libR\.so|R$"),
    Runtime("python", "Python", Kind.HOST, files=r"(lib)?python\d"),
)

BY_NAME = {runtime.name: runtime for runtime in RUNTIMES}

# The C library, which every runtime calls.
SYSTEM_FILES = r"lib(c|pthread)[-.]|ld-musl"
LOCK_FUNCTIONS = r"_*pthread_spin_lock"
YIELD_FUNCTIONS = r"_*sched_yield"
# These are waiting only in a rank, whose library calls them in a loop to watch its sockets.
POLL_FUNCTIONS = r"_*(poll|epoll_wait)"
