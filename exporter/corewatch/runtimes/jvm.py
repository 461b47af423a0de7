"""The Java virtual machine."""

import re
from collections.abc import Collection

from corewatch.model.peers import IDLE, ONLY_ONE, Stall, Threads, total
from corewatch.runtimes.runtime import Kind, Runtime
from corewatch.runtimes.settings import THREADS, Assign

_CONCURRENT = r"G1 (Conc|Refine|Main)|CMS |[ZX](Worker|Driver)|Shenandoah"
# The VM thread is all of the serial collector, and does the others' serial parts.
_COLLECTORS = rf"GC Thread|GC task thread|Gang worker|ParGC|VM Thread|{_CONCURRENT}"
_HELPERS = (
    rf"{_COLLECTORS}|G1 |ZDirector|C[12] Compiler|JVMCI|VM Periodic|Service Thread"
    r"|Sweeper thread|Reference Handl|Finalizer"
)
# Threads that may sleep by the clock while none of the program's own can go on.
HOUSEKEEPERS = re.compile(
    _HELPERS + "|Signal Dispatch|Common-Cleaner|Monitor Deflati|Notification Th|Attach Listener"
)
_HANDOVERS = 500.0  # wakes a second
_EXACTLY_ONE = 1.15


def _stall(threads: Threads, pool: Collection[int], presumed: Stall) -> Stall:
    """Java's sleep is a futex too, so only one runner at a time, often relieved, is a stall."""
    together = total(threads.rates[tid] for tid in pool)
    take_turns = together.run < ONLY_ONE and together.wakes > _HANDOVERS
    if presumed.futex in ("timed", "polled"):
        # Of those that wait for a monitor, one polls it with a deadline, and no more.
        two = sum(threads.rates[tid].demand >= IDLE for tid in pool) == 2
        take_turns = take_turns and two and together.run < _EXACTLY_ONE
    return presumed._replace(paced=not take_turns)


JVM = Runtime(
    "jvm",
    Kind.LANGUAGE,
    title="Java",
    commands="java",
    files=r"libjvm\.so",
    helper_files=r"libjvm\.so",  # Java code runs from generated memory
    helper_threads=_HELPERS,
    collector_threads=_COLLECTORS,
    concurrent_threads=_CONCURRENT,
    larger_heap="Unless it has that much already, start java with -Xmx{0}m",
    heap_share=0.25,
    start_cost=("java", 0.05),
    naming="To have its methods named, run jcmd PID Compiler.perfmap, in Java 17 or newer.",
    recognises=lambda threads: any(re.match(_HELPERS, t.name) for t in threads.facts.values()),
    stall=_stall,
    advice={
        "atomic": [
            "In Java, use LongAdder in place of AtomicLong, and ThreadLocalRandom in place of "
            "Math.random or a shared Random. Hashtable, Vector and StringBuffer lock at each call, "
            "so use ConcurrentHashMap, or give each thread its own."
        ],
        "false_sharing": ["In a Java array of long or double, use only every 16th element."],
        "oversubscription": [Assign({"-XX:ActiveProcessorCount": THREADS}, "Start Java with {}.")],
        "gc": ["Let Java use more memory (a larger heap), or create fewer temporary objects."],
        "node_imbalance": ["For H2O, give each node the same -nthreads and -Xmx."],
    },
)
