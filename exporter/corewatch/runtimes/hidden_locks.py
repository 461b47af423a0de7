"""Functions that guard shared state with a lock or a counter, and what to use in their place."""

from typing import NamedTuple

LOCK, LIBRARY, MALLOC = "lock", "library", "malloc"
ARENAS = "MALLOC_ARENA_MAX"  # glibc's limit on its pools, each of which has one lock


class HiddenLock(NamedTuple):
    functions: str  # a pattern, as those of a runtime are
    what: str  # follows "fight over"
    advice: str
    files: str = ""  # or else the lock is among the variables of such a file


# Where several use one cache line, the first has it.
HIDDEN_LOCKS = {
    "rand": HiddenLock(
        r"_*(rand|random|[dlm]rand48(_r|_iterate)?)|_gfortran_i?rand"
        r"|math/rand(/v2)?\.(\(\*lockedSource\)\.)?(Int|Uint|Float|Norm|Exp|[iu]?int)\w*",
        "the one random number generator that they all draw from, as with rand() or random()",
        "Give each thread its own generator, with its own seed: erand48 or random_r in C, a "
        "thread_local std::mt19937 in C++, random_number in Fortran, or rand.New in Go.",
    ),
    MALLOC: HiddenLock(
        r"(__libc_)?(malloc|calloc|realloc|c?free|memalign)|_int_(malloc|free\w*|realloc)",
        "the lock inside malloc and free, which hand out memory and take it back",
        "Reuse buffers in place of allocating new ones in the inner loop, and free memory in the "
        "thread that allocated it. Or link with an allocator such as mimalloc or jemalloc.",
    ),
    "stdio": HiddenLock(
        r"_IO_\w+|_*(f?(put|get)[cs]|(put|get)char|f(read|write|flush|(un)?lockfile)|getdelim"
        r"|v?f?(print|scan)f(_internal|_chk)?)|_[ZR][\w$.]*3std2io5stdio[\w$.]+",
        "the lock of a file that they all read or write, as with printf, getc or Rust's println",
        "Let each thread collect its output in a buffer or a file of its own, and read or write "
        "the shared file in large blocks.",
    ),
    "logging": HiddenLock(
        r"log(/slog)?\.\(\*(Logger|commonHandler)\)\.\w+|_ZN6spdlog[\w.]+",
        "the lock of a logger that they all write to",
        "Log less often in the inner loop, or give each thread a logger and a buffer of its own.",
    ),
    "fortran": HiddenLock(
        r"_gfortran_st_(read|write)\w*",
        "a lock inside Fortran's library, which each read or write statement takes, even an "
        "internal read of a string, and so does rand()",
        "Move read and write statements out of the parallel loop, and use random_number in place "
        "of rand().",
        files=r"libgfortran|libifcore",
    ),
    "locale": HiddenLock(
        r"_ZNSt6locale(C[12]|D[12]|aS)E\w+",
        "the count of users that C++ keeps for the locale, which each new stream changes",
        "Make one stream for each thread and reuse it, or use std::to_chars and std::from_chars.",
    ),
    "schedule": HiddenLock(
        r"(GOMP_loop|gomp_iter)_\w*(dynamic|guided|runtime)_next|__kmpc?_dispatch_next\w*"
        r"|_ZL?\d+__kmp_dispatch_next\w+",
        "the counter from which OpenMP hands out a loop's items, which are too small for that",
        "Hand out many items at a time, as with schedule(dynamic, 1000), or use schedule(static) "
        "if the items take equally long.",
    ),
    LOCK: HiddenLock(
        r"_*pthread_(mutex|rwlock|spin)_\w*lock|__lll_lock_(wait|wake)|GOMP_(critical|atomic)_\w+"
        r"|omp_(un)?set_lock|(internal/)?sync\.\(\*(RW)?Mutex\)\.\w+|"
        r"_[ZR]\w*3std3sys\w*(mutex|rwlock)\w+",
        "a lock that they take very often and hold only briefly",
        "Let each thread work on its own copy of what the lock guards, and combine the copies at "
        "the end. Data that is only read needs no lock.",
    ),
    LIBRARY: HiddenLock(
        r"__lll_lock_(wait|wake)_private",
        "something that the C library keeps only once for all of them, as it does for printf, "
        "drand48, localtime and gmtime",
        "Call that function outside the parallel part or far less often, or use a form of it to "
        "which each thread gives its own state, such as snprintf or erand48.",
    ),
}
