"""Workers that wait for one thing.

Its kinds are a `parent` that feeds a pool, a pipeline's `stage`, a `thread` that feeds others,
the last `shards`, a library's pool that spins: nearly always (`pool`), or less (`library`), a
`team` that waits for code outside its loops, and a serial `phase` of a job that was parallel.
"""

from corewatch.findings import advice, thread_setting
from corewatch.findings.diagnosis import ALL, Cause, Claims, Diagnosis
from corewatch.findings.facts import WorkloadFacts
from corewatch.findings.phrases import Words, listed
from corewatch.model.account import Observation, Time

NOW = "Nothing speeds it up while it runs, and more cores alone will not."
# By kind: what happened, and what to change.
OF_PHASES = {
    "phase": (
        "It now works on a single core, although it used several before.",
        "Make that part faster or parallel. If it reads or writes files, let each worker handle "
        "its own, or compress less or on several cores. Or run it as a separate job with one "
        "core. Fewer cores for the whole job would slow its parallel part.",
    ),
    "team": (
        "Its threads wait while the main thread runs code that none of them ever runs, so that is "
        "most likely outside their parallel loops.",
        "Make that code faster, move it into a parallel loop, or let it run beside the next loop.",
    ),
}
_WAITS_FOR = {
    **OF_PHASES,
    "parent": (
        "Its worker processes wait for the main process, which cannot hand out tasks and collect "
        "results fast enough.",
        "Send the workers less data with each task: load large data before they start, or inside "
        "each worker, and pass only an index or a file name. Hand out many tasks at a time, and "
        "return small results.",
    ),
    "stage": (
        "One command in its pipeline uses a single core, and the other commands wait for it.",
        "Give that command more threads if it has an option for them, such as -@ in samtools or "
        "-T in xz and zstd. Use pigz in place of gzip, or do not compress between commands.",
    ),
    "thread": (
        "Its worker threads wait for one thread, which cannot hand them work fast enough.",
        "Move work, such as parsing the input, from that thread into the workers.",
    ),
    "shards": (
        "Its work was divided unevenly, so some workers finished long ago while others still run.",
        "Cut the work into many more pieces than there are workers, and start the largest first.",
    ),
    "one_thread": (
        "It has a pool of threads, but only one of them works at a time, since its work comes in "
        "one piece after another.",
        "Give it work that can be divided. If it reads a table, such as a Parquet file, write "
        "that in many row groups of about 100,000 rows, or as several files. Otherwise hand the "
        "pool many tasks at once, before waiting for any.",
    ),
}
_ANYTHING = (
    "One part of it runs on a single core, and the rest waits for that part.",
    "Make that part faster or parallel, or ask for fewer cores.",
)


def _claims(seen: Observation) -> Claims:
    if seen.cores_of("serial", "pool", "library"):
        yield Time.WAITING, ALL if seen.waiting > seen.asleep else seen.waiting
    held = seen.cores_of("serial", "parent", "stage", "thread", "shards", "phase")
    yield Time.ABSENT, held if seen.given else min(held, seen.contention.free)
    if seen.cores_of("serial", "stage"):
        # More cores for that stage would put the whole allocation to work.
        yield Time.ABSENT, ALL if seen.batch else 0.0
        yield Time.WAITING, ALL
    if idle := seen.cores_of("serial", "one_thread"):
        yield Time.WAITING, ALL
        yield Time.ABSENT, min(idle, seen.given or seen.contention.free) - seen.asleep


def _counts(job: WorkloadFacts, _: float) -> bool:
    """Every pipeline has a slowest stage, and every library's pool waits between calls."""
    return job.mainly("serial", "parent", "shards", "pool", "team") or (
        job.mainly("serial", "stage", "thread", "one_thread", "phase") and job.allocated is not None
    )


def _words(job: WorkloadFacts) -> Words:
    say = Words()
    say.now += NOW
    if job.mainly("serial", "pool", "library"):
        say.happened += (
            f"Its main thread does most of the work alone. The other {job.library}threads look "
            "busy, but much of the time they only wait for it."
        )
        if job.mainly("serial", "pool"):
            say.next_time += advice.of_runtime(job, "serial", ["Run it with one thread."])
        else:  # fewer threads would slow a program whose pool works for much of the time
            say.next_time += (
                "Those threads do speed up their part of the work. To use the cores fully, run "
                "several such programs at once, each with one thread."
            )
        return say
    kind = next((kind for kind in _WAITS_FOR if job.mainly("serial", kind)), "")
    happened, next_time = _WAITS_FOR.get(kind, _ANYTHING)
    say.happened += happened
    if names := job.names("serial", *_WAITS_FOR):
        say.happened += f"The slow part is {listed(names)}."
    told = job.thread_setting
    if kind in ("phase", "stage", "one_thread") and told and told.program in names:
        say.happened += thread_setting.happened(job)
        say.next_time += thread_setting.cure(job, job.account.capacity)
    say.next_time += next_time
    if kind == "stage" and (lines := advice.fewer_cpus(job)):
        say.next_time += (
            f"If that command cannot use more threads, change the request to this:{lines}"
        )
    return say


DIAGNOSIS = Diagnosis(
    "SerialBottleneck",
    "has one slow part that the rest waits for",
    WorkloadFacts,
    _words,
    cause=Cause(
        "serial",
        "waiting for one slow part",
        "waiting for a serial step",
        "#6F9F9F",
        _claims,
        _counts,
        informs=True,
        waits=True,
    ),
    fixed=("now",),
)
