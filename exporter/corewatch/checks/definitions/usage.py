"""What a workload does with what it was given."""

from corewatch.checks.check import Check, Guide, above, below, present, say, unless
from corewatch.checks.definitions.advice import WORKING
from corewatch.checks.signals import batch
from corewatch.checks.signals import workloads as w

_SWITCHING = above(w.SWITCHES, "system_switches")
_FAULTING = above(w.FAULTS, "system_page_faults")
_QUEUEING = above(w.QUEUE_RATIO, "queue_ratio")

HIGH_SYSTEM_TIME = Check(
    "HighSystemTime",
    "info",
    "spends much of its CPU time in the kernel",
    cost=w.SYSTEM,
    requires=(WORKING, above(w.SYSTEM_RATIO, "system_ratio"), above(w.SYSTEM, "lost_cpus")),
    evidence=(
        say("{percent} of its CPU time, {1} cores, is system time.", w.SYSTEM_RATIO, w.SYSTEM),
        say("The likeliest source is page faults: {0} a CPU second.", w.FAULTS, when=(_FAULTING,)),
        say(
            "The likeliest source is scheduling: {0} switches a CPU second.",
            w.SWITCHES,
            when=(unless(_FAULTING), _SWITCHING, _QUEUEING),
        ),
        say(
            "The likeliest source is I/O or other system calls.",
            when=(unless(_FAULTING), unless(_SWITCHING)),
        ),
        say(
            "The likeliest source is I/O or locks: its threads sleep {0} times a CPU second.",
            w.SLEEPS,
            when=(unless(_FAULTING), _SWITCHING, unless(_QUEUEING)),
        ),
    ),
    now=(say("Nothing, unless it is slow. perf top -p PID shows where the kernel spends it."),),
    next_time=(
        say("Reuse large buffers, and start fewer short processes.", when=(_FAULTING,)),
        say("Use fewer threads, or larger reads and writes.", when=(unless(_FAULTING),)),
    ),
    guide=Guide(
        meaning="""
            Much of the workload's CPU time is spent in the kernel. The alert names the likeliest
            source from its page faults, context switches and queueing. System time alone is no
            test of too many threads: it rises for some oversubscribed programs, and falls for
            others.""",
        confirm="""
            Compare `%system` with page faults and switches, and see the kernel's functions.

                pidstat -u -r -w -p PID 1
                perf top -p PID""",
        now="Nothing, unless the workload also has a warning. Follow that one.",
        next_time="""
            For page faults, reuse large buffers instead of allocating them afresh. For
            scheduling, use fewer threads. For I/O, read and write in larger blocks.""",
        harmless="Often: copying files, serving a network and building software are kernel work.",
    ),
)

IDLE_ALLOCATION = Check(
    "IdleAllocation",
    "warning",
    "holds far more cores than it uses",
    cost=batch.UNWANTED,
    requires=(
        below(batch.WANTED_RATIO, "allocation_used_ratio"),
        above(batch.UNWANTED, "allocation_idle_cpus"),
    ),
    yields_to=("NodeStraggler",),
    evidence=(
        say("It uses {1} of its {0} cores on this node.", w.USED, batch.RESERVED),
        say("That leaves {1} idle, which no other job can have.", batch.UNWANTED),
        say("Its memory peak so far is {gib} of {gib} GiB.", batch.MEMORY_PEAK, batch.MEMORY_LIMIT),
    ),
    now=(say("If it should be parallel, check its thread count and that srun or mpirun ran."),),
    next_time=(
        say(
            "Unless it should use more, ask for this instead:\n"
            "#SBATCH --ntasks-per-node={0}\n#SBATCH --cpus-per-task={0}\n",
            batch.TASKS,
            batch.CPUS_PER_TASK,
        ),
        # Memory that is granted for each core would shrink with the cores.
        say("#SBATCH --mem={0}M\n", batch.MEMORY_MIB),
    ),
    guide=Guide(
        meaning="""
            A batch job wants far fewer cores than it was allocated on this node. The rest idle,
            and the job waited in the queue and is charged for all of them. Asking for cores does
            not make a program use them.""",
        confirm="""
            Compare the allocation with the CPU use of the job's processes.

                scontrol show job JOBID
                corewatch explain --workload slurm/JOBID""",
        now="""
            If the program should be parallel, check its setting for threads or workers, and that
            it was launched with `srun` or `mpirun`. Otherwise let it finish.""",
        next_time="""
            Put the alert's `#SBATCH` lines in place of the job's own `--ntasks` and
            `--cpus-per-task`. They cover its demand in the last window, with a tenth to spare. A
            job that asked for single-core tasks is sized as one task; for MPI, ask for that many
            tasks instead.

            The `--mem` line is its peak so far, with a quarter to spare. It replaces any
            `--mem-per-cpu`, with which fewer cores would also mean less memory.

            For a request that covers the whole job, run it under `corewatch run`.""",
        harmless="""
            During a serial or I/O phase of a job that is parallel for most of its time, in an
            interactive allocation, or where the cores were taken for their memory or GPUs.""",
    ),
)

MEMORY_OVER_REQUESTED = Check(
    "MemoryOverRequested",
    "info",
    "holds far more memory than it uses",
    cost=batch.MEMORY_UNUSED,
    unit=None,
    requires=(
        present(w.INFO, manager=batch.BATCH_MANAGERS),
        below(batch.MEMORY_RATIO, "memory_used_ratio"),
        above(batch.MEMORY_UNUSED, "memory_unused_bytes"),
    ),
    evidence=(
        say("Its peak so far is {gib} of {gib} GiB.", batch.MEMORY_PEAK, batch.MEMORY_LIMIT),
        say("That leaves {gib} GiB unused, which no other job can have.", batch.MEMORY_UNUSED),
    ),
    now=(say("Nothing: its peak may be still to come."),),
    next_time=(say("If it ends like this, ask for:\n#SBATCH --mem={0}M\n", batch.MEMORY_MIB),),
    guide=Guide(
        meaning="""
            The most memory that a batch job has used on this node, without reclaimable cache, is
            far below its request. Other jobs cannot start in the memory that it holds.""",
        confirm="""
            Compare the peak with the request once the job has ended.

                sacct -j JOBID -o JobID,ReqMem,MaxRSS""",
        now="Nothing. The job's largest phase may be still to come.",
        next_time="""
            Use the alert's `#SBATCH --mem` line, which is the peak with a quarter to spare. A
            spike between two scrapes can be missed, so check it against the finished job.""",
        harmless="Early in a job whose memory grows, or where memory comes with the cores.",
    ),
)
