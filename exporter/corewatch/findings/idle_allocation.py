"""Cores that a workload holds or requests, and for which it has no worker."""

from corewatch.findings import advice, thread_setting
from corewatch.findings.diagnosis import Cause, Diagnosis
from corewatch.findings.facts import WorkloadFacts, above, below, ratio
from corewatch.findings.phrases import Words, counted, figure
from corewatch.model.account import IDLE

_RESTING_CPUS = 0.05
ONLY_ONE_CORE = "See what it waits for, and let it do that before it is submitted if you can."


def _counts(job: WorkloadFacts, idle: float) -> bool:
    """Unlike a quota, a batch job's cores are of no use to anybody else."""
    large = above(ratio(idle, job.allocated), job.limits["lost_ratio"])
    return job.in_batch and large and idle > job.limits["allocation_idle_cpus"]


def _words(job: WorkloadFacts) -> Words:
    say, rests = Words(), below(job.demand, _RESTING_CPUS)
    cores = f"its {counted(job.allocated, 'core')}" if job.allocated else "its cores"
    say.happened += f"It has {'no' if rests else 'too little'} work for {cores} on this node."
    cure = "" if rests else thread_setting.cure(job, job.allocated or 0)
    say.happened += "" if rests else thread_setting.happened(job)
    say.next_time += cure
    if job.used is not None:
        say.measured += f"It uses {counted(job.used, 'core', 1)}."
    if job.in_array:
        say.evidence += (
            "It is one task of an array. A change to its request applies to every task, so check "
            "that the others need no more."
        )
        say.next_time += advice.of_manager(job, "array")
    if job.asked.interactive:
        say.now += "It is an interactive session, so end it if you no longer need it."
    elif rests:
        say.now += "Nothing in it runs. See what it waits for, and end it if it hangs."
    elif cure:
        say.now += "It reads that setting as it starts, so change it and start it again."
    elif job.thread_setting and job.thread_setting.sure:
        say.now += "Its input, or what it does at present, may not be divisible among more threads."
    else:
        say.now += (
            "Asking for cores does not make a program use them. If it should be parallel, set its "
            "own option for threads or workers, and start it again. An MPI program needs its "
            "launcher."
        )
    told = job.thread_setting
    if told and told.sure and not (rests or thread_setting.holds(told)):
        say.next_time += (
            "A later phase may use those threads, so leave its request until its report shows "
            "the whole run."
        )
    elif lines := advice.fewer_cpus(job):
        say.next_time += f"Unless it should use more, change its request to this:{lines}"
    elif job.allocated == 1:
        say.next_time += ONLY_ONE_CORE
    else:
        say.next_time += "Give it work for all of its cores, or ask for fewer."
        if job.present and not (rests or job.asked.interactive):
            say.next_time += (
                "corewatch cannot tell from here how few would be safe for the whole job."
            )
    return say


def _loss_of_pod(job: WorkloadFacts) -> float | None:
    if not (job.requested_cpus and job.needed_request_cpus) or job.used is None:
        return None
    unused, share = job.requested_cpus - job.used, job.used / job.requested_cpus
    holds = (
        unused > job.limits["allocation_idle_cpus"] and share < job.limits["allocation_used_ratio"]
    )
    return unused if holds else None


def _words_of_pod(job: WorkloadFacts) -> Words:
    say, requested = Words(), job.requested_cpus
    cores = counted(requested, "core", 2) if requested else "cores"
    say.happened += f"It has too little work for the {cores} that it requests."
    if requested and job.used is not None:
        say.cost += (
            f"The scheduler places no other pod on the idle {figure(requested - job.used, 1)}."
        )
        say.measured += f"It uses {counted(job.used, 'core', 1)}."
    say.now += "Nothing, if it keeps that headroom for busier times."
    if job.needed_request_cpus:
        say.next_time += (
            "Otherwise, this request would have covered nearly all of its time so far. It has no "
            "limit, so it can still use more while the node has cores to spare."
            f"\nresources:\n  requests:\n    cpu: {figure(job.needed_request_cpus * 1000)}m"
        )
    else:
        say.next_time += "Otherwise, lower the container's resources.requests.cpu."
    return say


def _loss_of_untried(job: WorkloadFacts) -> float | None:
    idle = job.account.get(IDLE, 0.0)
    large = job.share_of(IDLE) > job.limits["lost_ratio"]
    held = job.thread_setting and thread_setting.holds(job.thread_setting)
    least = job.limits["lost_cpus" if held else "allocation_idle_cpus"]
    return idle if large and idle > least else None


def _words_of_untried(job: WorkloadFacts) -> Words:
    say, idle, reach = Words(), job.account.get(IDLE, 0.0), counted(job.account.capacity, "core")
    say.happened += f"It had no worker for {figure(idle, 1)} of the {reach} in its reach."
    say.happened += thread_setting.happened(job)
    say.now += "Nothing: no cores were set aside for it, so others could use them."
    if cure := thread_setting.cure(job, job.account.capacity):
        say.next_time += cure
    elif job.thread_setting and job.thread_setting.sure:
        say.next_time += "See whether that option applies to what it does, and to this input."
    else:
        say.next_time += "If it should be parallel, check its setting for threads or workers."
    return say


DIAGNOSIS = Diagnosis(
    "IdleAllocation",
    "holds far more cores than it uses",
    WorkloadFacts,
    _words,
    cause=Cause(
        IDLE,
        "cores for which it has no worker",
        "unused cores",
        "#8E939E",
        counts=_counts,
        waits=True,
    ),
)
# It only informs, since services keep headroom on purpose.
OF_A_POD = Diagnosis(
    DIAGNOSIS.name,
    "requests far more cores than it uses",
    WorkloadFacts,
    _words_of_pod,
    _loss_of_pod,
    severity="info",
    fixed=("evidence", "now"),
)
# Only `run` takes all the cores that a command may use to be its capacity, so this is no alert.
UNTRIED = Diagnosis(
    DIAGNOSIS.name,
    "left cores unused that it could have had",
    WorkloadFacts,
    _words_of_untried,
    _loss_of_untried,
    severity="info",
    alerts=False,
)
