"""What a parallel runtime looks like from outside, and what to tell its users.

Patterns are regular expressions. Those for files match the start of a file's base name, and
those for functions match a whole symbol, less any suffix such as `.isra.0`.
"""

import re
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from corewatch.model.peers import Stall, Threads
from corewatch.runtimes.settings import THREADS, Assign, Steps


class Kind(Enum):
    KERNELS = auto()  # a pool that runs the library's own code, so samples always show it
    LANGUAGE = auto()  # a language that schedules threads of its own
    TEAM = auto()  # a pool that runs the program's code
    RANKS = auto()  # processes that pass messages
    HOST = auto()  # a language whose busy threads usually belong to one of its libraries
    TASKS = auto()  # a library's pool that takes tasks from a queue, and soon sleeps without any


@dataclass(frozen=True, eq=False)
class Runtime:
    name: str  # the `runtime` label
    kind: Kind
    title: str = ""  # as findings name it
    commands: str = ""  # the names of its processes, if it is a language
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
    helper_threads: str = ""  # their names, which the kernel cuts at 15 bytes
    # Those of them, and of its workers' functions, that collect garbage.
    collector_functions: str = ""
    collector_threads: str = ""
    concurrent_threads: str = ""  # those of them that let the program run meanwhile
    collector_pauses: bool = False  # the program stops while a thread is in those functions
    larger_heap: str = ""  # advice to raise the heap's limit to `{0}` MiB, with no full stop
    heap_share: float = 1.0  # of a memory limit, to which it holds its heap unless it is told
    naming: str = ""  # how to make it write down the names of the code that it generates
    worker_name: str = ""  # that it gives its workers, whose team has the main thread too
    helpers_block_signals: bool = False  # and its workers do not
    main_is_serial: bool = False  # a main thread that works alone, outside a known team, is no tail
    variables: tuple[str, ...] = ()  # of a process's environment, that the rest of this reads
    runs_on: tuple[str, ...] = ()  # other runtimes, whose threads it may use as its pool
    generates_code: bool = False  # for that pool to run
    generates_kernels: bool = False  # which a thread runs between stretches of its files' code
    runs_own_code: bool = False  # on its threads, so it owns none that is not seen in its files
    sized_by: tuple[str, ...] = ()  # the variables that size a library's pool, strongest first
    # The name of its processes, and the CPU seconds that one needs before it can do any work.
    start_cost: tuple[str, float] | None = None
    one_pool: bool = False  # for all the threads that call it, and not a team for each

    # Whether a process is one of its own, as far as names tell where libraries cannot be read.
    recognises: Callable[[Threads], bool] = lambda _: False
    # The threads that share out the program's loops, where it can tell them from the rest.
    team: Callable[[Threads], Collection[int] | None] = lambda _: None
    # Corrects what a pool's sleeps are taken to mean.
    stall: Callable[[Threads, Collection[int], Stall], Stall] = lambda _, __, presumed: presumed
    # Names its version or build, given one of its files and the known functions found there.
    build: Callable[[str, Collection[str]], str] = lambda _, __: ""

    advice: Mapping[str, Steps] = field(default_factory=dict)  # for next time, by cause
    # What it is instead where a process has this build, other runtime or variable. The first wins.
    variants: Mapping[str, "Runtime"] = field(default_factory=dict)

    @property
    def spins(self) -> bool:
        return self.kind is Kind.KERNELS or bool(self.waiting_files or self.waiting_functions)

    def is_command(self, command: str) -> bool:
        return bool(self.commands and re.fullmatch(self.commands, command))

    def with_variant(self, sign: str, advice: Mapping[str, Steps], **changes: Any) -> "Runtime":
        variant = replace(self, advice={**self.advice, **advice}, variants={}, **changes)
        return replace(self, variants={**self.variants, sign: variant})


def pool_advice(*variables: str, then: str = "") -> dict[str, Steps]:
    """How to size a library's pool. One that mostly waits should have one thread."""

    def steps(size: str) -> Steps:
        return [
            Assign(dict.fromkeys(variables, size)),
            *filter(None, [then.replace(THREADS, size)]),
        ]

    return {"oversubscription": steps(THREADS), "serial": steps("1")}


# The C library, which every runtime calls.
SYSTEM_FILES = r"lib(c|pthread)[-.]|ld-musl"
LOCK_FUNCTIONS = r"_*pthread_spin_lock"
YIELD_FUNCTIONS = r"_*sched_yield"
# These are waiting only in a rank, whose library calls them in a loop to watch its sockets.
POLL_FUNCTIONS = r"_*(poll|epoll_wait)"
# Calls that can come back at once with nothing, by what they ask about, and calls that cannot.
SYSTEM_CALLS = {
    "events": r"_*(?:p?poll|p?select|epoll_p?wait2?|wait(?:pid|id|4)|accept4?|sem_trywait"
    r"|sem_getvalue|pthread_(?:mutex_trylock|tryjoin_np)|aio_error)|syscall\.[wW]ait4",
    "queues": r"runtime\.(?:selectnbrecv|selectgo|sel(?:un)?lock)|_[ZR][\w$.]+8try_recv[\w$.]*",
    "takes": r"runtime\.chanrecv",
    "receives": r"_*recv(?:from|m?msg)?",
    "reads": r"_*read(?:_nocancel)?",
    "files": r"_*(?:[fl]?x?stat(?:at)?(?:64)?|statx|f?(?:e|euid)?access(?:at)?)"
    r"|uv__(?:statx|fs_work)|os\.(?:Stat|statNolog)|syscall\.(?:Stat|fstatat)",
    "clock": r"_*clock(?:_gettime)?|time\.(?:[Nn]ow|Since)|runtime\.nanotime1?",
    "opens": r"_*open(?:at)?(?:64)?",
    "moves": r"_*(?:getdents64|readdir(?:64)?|close(?:_nocancel)?|writev?|send(?:to|m?msg)?)"
    r"|runtime\.(?:chansend|send|recv|gopark|ready)|path/filepath\.[wW]alk\w*"
    r"|(?:os\.\(\*File|internal/poll\.\(\*FD)\)\.\w+",
    # These make any call, and only the samples in their callers tell which.
    "any": r"syscall|(?:[a-z/]+/)?syscall(?:/linux)?\.(?:Raw)?Syscall6?",
}
# The libraries through which any MPI reaches the network.
TRANSPORT_FILES = r"lib(ucp|uct|ucs|fabric|psm2|psm_infinipath)[-._]"
