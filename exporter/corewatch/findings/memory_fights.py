"""The words of SyncStall where threads run, but fight over memory."""

from corewatch.findings import advice
from corewatch.findings.facts import WorkloadFacts, above, below
from corewatch.findings.phrases import Words, figure, listed
from corewatch.model.spin import ATOMIC, FALSE_SHARING, VARIABLE
from corewatch.runtimes.hidden_locks import ARENAS, HIDDEN_LOCKS, MALLOC

# Of the time that it waits in any way. Threads that fight over a lock also sleep or spin on it.
_ENOUGH_TO_NAME, _ENOUGH_FOR_A_LOCK = 0.25, 0.1
_WHAT = {
    FALSE_SHARING: (
        "a cache line (false sharing). They use different values, but those lie side by side, and "
        "a core must take over a whole line of 64 bytes to write to any of them"
    ),
    ATOMIC: (
        "a value that they all keep changing with atomic operations, such as a shared counter, a "
        "reference count or a lock. Only one core at a time can hold the cache line that it is in"
    ),
    VARIABLE: (
        "a variable that they all keep writing to. Only one core at a time can hold the cache "
        "line that it is in"
    ),
} | {kind: each.what for kind, each in HIDDEN_LOCKS.items()}
_ADVICE = {
    FALSE_SHARING: (
        "Let each thread work in a local variable and store its result once, at the end. Or keep "
        "the values of different threads 128 bytes apart."
    ),
    ATOMIC: (
        "Let each thread count or add up by itself, and combine the results at the end. If it is "
        "a reference count, pass a plain reference in place of a copy of the shared pointer."
    ),
    VARIABLE: (
        "Give each thread its own copy of it. Check the results too: unless a lock guards it, "
        "some of those writes are lost."
    ),
} | {kind: each.advice for kind, each in HIDDEN_LOCKS.items()}
KINDS = tuple(_WHAT)


def main_kind(job: WorkloadFacts) -> str:
    """Empty unless fights are a fair part of its waiting."""
    kinds = {kind: cores for kind, cores in job.kinds("sync").items() if kind in _WHAT}
    share = _ENOUGH_FOR_A_LOCK if kinds.keys() <= HIDDEN_LOCKS.keys() else _ENOUGH_TO_NAME
    least = share * job.account.get("sync", 0.0) * (job.scrapes or 0)
    return max(kinds, key=kinds.__getitem__) if sum(kinds.values()) > least else ""


def words(job: WorkloadFacts, kind: str) -> Words:
    say = Words()
    who = "threads" if above(job.threads_each, 1.5) or not job.threads_each else "processes"
    say.happened += (
        f"Its {who} look busy, but spend much of their time fighting over {_WHAT[kind]}."
    )
    if names := job.names("sync", kind):
        say.happened += f"It is {listed(names)}."
    say.measured += advice.about_spinning(job)
    say.measured += advice.about_instructions(job)
    say.evidence += (
        "The cost is an estimate, from the time that it spends at the instructions which use that "
        "memory. The gain from a cure may be smaller or larger."
    )
    say.now += advice.NOTHING_HELPS
    arenas = job.settings.get(ARENAS)
    if kind == MALLOC and arenas and below(arenas, (job.threads_each or 0) + 0.5):
        say.next_time += (
            f"Unset {ARENAS}, which is {figure(arenas)} and makes the threads share their pools of "
            "memory. Each then gets its own, and the program may use somewhat more memory."
        )
        return say
    say.next_time += _ADVICE[kind]
    say.next_time += advice.of_runtime(job, kind)
    say.next_time += (
        "If you cannot change the program, try fewer threads, which may even be faster."
    )
    return say
