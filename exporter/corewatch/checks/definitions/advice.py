"""Sentences and conditions that several checks share."""

from collections import defaultdict
from collections.abc import Callable

from corewatch.checks.check import Condition, Sentence, above, present, say, unless
from corewatch.checks.signal import Signal
from corewatch.checks.signals.workloads import BUSY, FITTING_THREADS, INFO, USED
from corewatch.model.runtimes import RUNTIMES, Kind, Runtime

WORKING = above(USED, "working_cpus")
PARALLEL = above(BUSY, "parallel_threads")


def runs(*runtimes: str) -> Condition:
    return present(INFO, runtime="|".join(runtimes))


def runs_kind(kind: Kind) -> Condition:
    return runs(*(runtime.name for runtime in RUNTIMES if runtime.kind is kind))


def by_runtime(
    setting: Callable[[Runtime], str], text: str, *signals: Signal, otherwise: str = ""
) -> tuple[Sentence, ...]:
    """`text` with a runtime's own setting for SETTING, or `otherwise` where it has none."""
    names = defaultdict(list)
    for runtime in RUNTIMES:
        if setting(runtime):
            names[setting(runtime).replace("{threads}", "{0}")].append(runtime.name)
    cases = {own: runs(*group) for own, group in names.items()}
    if otherwise:
        cases[otherwise] = unless(runs(*(name for group in names.values() for name in group)))
    return tuple(
        say(text.replace("SETTING", own), *signals * own.count("{0}"), when=(condition,))
        for own, condition in cases.items()
    )


SIZE_THE_POOL = by_runtime(
    lambda runtime: runtime.threads_setting,
    "Restart with SETTING.",
    FITTING_THREADS,
    otherwise="at most {0} busy thread(s) in each process; for BLAS and OpenMP pools, set "
    "OPENBLAS_NUM_THREADS={0}, OMP_NUM_THREADS={0} and MKL_NUM_THREADS={0}",
)
