"""Work that achieves nothing.

Ranks that each believe that they are alone have their library's name as their kind, with `_srun`
or `_alone`. A loop that polls has what it asks about as its kind, or `python`.
"""

from corewatch.findings.diagnosis import Cause, Claims, Diagnosis
from corewatch.findings.facts import WorkloadFacts
from corewatch.findings.phrases import Words, listed
from corewatch.model.account import Observation, Time

# By library: its title, its launcher, and what srun must speak for it.
_LIBRARIES = {
    "openmpi": ("Open MPI", "Open MPI's own mpirun", "pmix"),
    "mpich": ("MPICH or a relative of it, such as Intel MPI", "that MPI's own mpiexec", "pmi2"),
}
_FOR_A_THREAD = (
    "whether another thread has something for it",
    "Use a call that waits: take() in place of poll() in Java, recv() in place of try_recv() in "
    "Rust, a select with no default in Go, or a condition variable or future.wait() in C++. If you "
    "cannot, sleep for a millisecond each time that nothing has arrived. If that loop also does "
    "the work, it must not wait: let it ask only at every thousandth pass.",
)
# By kind: what it keeps asking, and what to do instead.
_POLLS = {
    "files": (
        "whether a file is there or has changed",
        "Put a pause of a tenth of a second into that loop, such as sleep 0.1 in a shell script "
        "or Sys.sleep(0.1) in R.",
    ),
    "clock": ("what time it is", "Sleep until the time has come, in place of watching the clock."),
    "events": (
        "whether input has arrived or something has finished",
        "Use a call that waits, or give the call a timeout above zero. If you cannot, sleep for a "
        "millisecond each time that nothing has arrived.",
    ),
    "reads": (
        "whether there is more to read",
        "Use a read that waits, or sleep for a moment each time that a read brings nothing.",
    ),
    "memory": _FOR_A_THREAD,
    "flag": _FOR_A_THREAD,
    "python": (
        "whether there is anything to do yet",
        "In Python, use a call that waits: queue.get() in place of empty() or get_nowait(), "
        "event.wait() in place of is_set(), and poll(None) in place of poll(). If you cannot, put "
        "time.sleep(0.01) into the loop.",
    ),
}


def _claims(seen: Observation) -> Claims:
    yield Time.WAITING, (spinning := seen.cores_of("wasted_work", "flag"))
    yield Time.RUNNING, seen.cores_of("wasted_work") - spinning


def _lone_ranks(job: WorkloadFacts, library: str, how: str) -> Words:
    say, (title, launcher, plugin) = Words(), _LIBRARIES[library]
    starter = (
        "srun without the support that it needs" if how == "srun" else "another MPI's launcher"
    )
    say.happened += (
        "Each of its MPI processes believes that it is alone (rank 0 of 1), so they all do the "
        f"same work. The program uses {title}, but was started by {starter}."
    )
    say.now += (
        "Stop it and start it again, unless you meant separate copies that each fetch their own "
        "work or draw their own random numbers. If its processes write to the same files, they "
        "may have damaged them."
    )
    if paths := job.names("wasted_work", f"{library}_{how}"):
        launcher += f", which is {min(paths)}"
    if how == "srun":
        say.next_time += (
            f"Start it with srun --mpi={plugin}. If srun --mpi=list lacks that, use {launcher}."
        )
        if library == "mpich":
            say.next_time += "Intel MPI also needs I_MPI_PMI_LIBRARY to name Slurm's libpmi2.so."
    else:
        say.next_time += f"Start it with {launcher}."
    say.evidence += (
        "The processes have the same command line, folder and open files, and their MPI library "
        "has no connection to the launcher."
    )
    return say


def _words(job: WorkloadFacts) -> Words:
    kinds, say = job.kinds("wasted_work"), Words()
    kind = max(sorted(kinds), key=kinds.__getitem__, default="")
    library, _, how = kind.partition("_")
    if library in _LIBRARIES:
        return _lone_ranks(job, library, how)
    say.now += "Only a restart changes this."
    if kind not in _POLLS:
        say.happened += (
            "It looks busy, but its MPI processes all do the same work, or it waits in a loop "
            "that never sleeps."
        )
        say.next_time += (
            "Start an MPI program with the launcher of the MPI that it was built with. Put a "
            "short sleep into any loop that only checks whether something has happened."
        )
        return say
    question, change = _POLLS[kind]
    say.happened += (
        f"It waits in a loop that keeps asking {question}, and never sleeps (polling). That looks "
        "like work, and keeps cores from other work."
    )
    if names := job.names("wasted_work", *_POLLS):
        say.happened += f"This happens in {listed(names)}."
    say.next_time += change
    return say


DIAGNOSIS = Diagnosis(
    "WastedWork",
    "keeps cores busy with work that achieves nothing",
    WorkloadFacts,
    _words,
    cause=Cause(
        "wasted_work",
        "work that achieves nothing",
        "needless work",
        "#9E2A5B",
        _claims,
    ),
)
