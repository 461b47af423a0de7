"""Sentences and conditions that several checks share."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from corewatch.checks.check import Condition, Sentence, above, present, say, unless
from corewatch.checks.signals.peers import STALLED
from corewatch.checks.signals.workloads import BUSY, FITTING_THREADS, INFO, SPINNING, USED
from corewatch.model.runtimes import RUNTIMES, Kind

WORKING = above(USED, "working_cpus")
PARALLEL = above(BUSY, "parallel_threads")


def runs(*runtimes: str) -> Condition:
    """An empty name stands for a runtime that could not be seen."""
    return present(INFO, runtime="|".join(runtimes))


def runs_kind(kind: Kind) -> Condition:
    return runs(*(runtime.name for runtime in RUNTIMES if runtime.kind is kind))


SPINS_BY_DESIGN = runs(
    *(r.name for r in RUNTIMES if r.kind is Kind.KERNELS or r.waiting_files or r.waiting_functions)
)
# With the right to look, an empty name means a program that has no known runtime.
UNSEEN = (runs(""), unless(present(SPINNING)), unless(present(STALLED)))


def _size_the_pool() -> Iterator[Sentence]:
    names = defaultdict(list)
    for runtime in RUNTIMES:
        if runtime.threads_setting:
            names[runtime.threads_setting.replace("{threads}", "{0}")].append(runtime.name)
    for setting, group in names.items():
        yield say(f"Restart with {setting}.", FITTING_THREADS, when=(runs(*group),))
    yield say("Leave out -t and --threads, which override it.", when=(runs("julia"),))
    yield say("Restart with {0} domain(s) in each process.", FITTING_THREADS, when=(runs("ocaml"),))
    yield say(
        "Restart with a pool of {0} in each process. For BLAS and OpenMP, that is "
        "OPENBLAS_NUM_THREADS={0} OMP_NUM_THREADS={0} MKL_NUM_THREADS={0}.",
        *[FITTING_THREADS] * 4,
        when=(unless(runs("ocaml", *chain.from_iterable(names.values()))),),
    )


SIZE_THE_POOL = tuple(_size_the_pool())
