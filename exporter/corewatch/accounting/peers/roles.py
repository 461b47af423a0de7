"""What names, arguments and the order of threads say about who is a worker."""

import re
from collections.abc import Iterable, Mapping

from corewatch.model.peers import ThreadFacts
from corewatch.model.processes import ProcessReading

_NUMBERS = re.compile(r"\d+")
# Thread names, which the kernel cuts at 15 bytes.
_JVM_HELPER = re.compile(
    r"GC Thread|G1 |ParGC|CMS |Z(Worker|Director|Driver)|XWorker|Shenandoah|C[12] Compiler"
    r"|JVMCI|VM (Thread|Periodic)|Service Thread|Sweeper thread|Reference Handl|Finalizer"
)
_OTHER_HELPER = re.compile(
    r"\.NET (Server GC|BGC|Tiered)|V8 ?Worker|jemalloc_bg|cuda|NCCL|pt_(nccl|gloo)|gloo_|async$"
)
_INTERPRETER = re.compile(
    r"i?python.*|pypy.*|jupyter.*|R|Rscript|rsession|octave.*|MATLAB|node|ruby.*|perl"
)
_JULIA_THREADS = re.compile(r" (?:-t ?|--threads[= ])(\S+)")


def stem(text: str) -> str:
    """Text without its numbers, by which the members of a pool differ."""
    return _NUMBERS.sub("", text)


def serves_jvm(thread_name: str) -> bool:
    return bool(_JVM_HELPER.match(thread_name))


def is_helper(thread_name: str) -> bool:
    return serves_jvm(thread_name) or bool(_OTHER_HELPER.match(thread_name))


def is_interpreter(process: ProcessReading) -> bool:
    """A script that was started by its own name has the interpreter as its first argument."""
    arguments = process.details.arguments[:1] if process.details else ()
    names = (process.command, *(path.rpartition("/")[2] for path in arguments))
    return any(_INTERPRETER.fullmatch(name) for name in names)


def is_julia(process: ProcessReading) -> bool:
    return process.command.startswith("julia")


def julia_workers(
    process: ProcessReading, facts: Mapping[int, ThreadFacts], main_works: bool
) -> set[int] | None:
    """Julia's worker threads, or None if their number is unknown.

    All its threads bear one name. It starts a signal listener, then the workers, then the
    collector's threads. The main thread is a worker too, unless an interactive pool holds it.
    """
    if (sizes := _julia_pool_sizes(process)) is None:
        return None
    workers, interactive = sizes
    # The kernel adds threads of other names, for io_uring.
    foreign = {tid for tid, thread in facts.items() if not thread.name.startswith("julia")}
    later = _in_order_of_birth(process.thread_run_seconds.keys() - foreign, process.pid)[2:]
    if main_works:
        return {process.pid, *later[: workers - 1]}
    return set(later[max(interactive - 1, 0) :][:workers])


def _julia_pool_sizes(process: ProcessReading) -> tuple[int, int] | None:
    if process.details is None:
        return None
    if flag := _JULIA_THREADS.search(" ".join(process.details.arguments)):
        setting = flag[1]
    else:
        setting = (process.details.environment or {}).get("JULIA_NUM_THREADS", "")
    if not (sizes := re.fullmatch(r"([1-9][0-9]{0,4}|auto)(?:,([0-9]{1,5}|auto))?", setting)):
        return None
    cpus = len(frozenset().union(*(thread.affinity for thread in process.busy)))
    workers = cpus if sizes[1] == "auto" else int(sizes[1])
    return (workers, int(sizes[2]) if (sizes[2] or "").isdigit() else 0) if workers else None


def _in_order_of_birth(tids: Iterable[int], pid: int) -> list[int]:
    return sorted(tids, key=lambda tid: (tid < pid, tid))  # ids wrap around
