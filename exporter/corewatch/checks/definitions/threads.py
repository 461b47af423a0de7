"""A workload wants more cores than it can reach."""

from corewatch.checks.check import Check, Guide, above, below, present, say, unless
from corewatch.checks.definitions.advice import (
    SIZE_THE_POOL,
    SPINS_BY_DESIGN,
    UNSEEN,
    WORKING,
    runs,
    runs_kind,
)
from corewatch.checks.signals import node, peers
from corewatch.checks.signals import workloads as w
from corewatch.model.runtimes import Kind

CPU_THROTTLED = Check(
    "CpuThrottled",
    "warning",
    "is held back by its CPU quota",
    cost=w.QUEUED,
    requires=(
        above(w.THROTTLED_RATIO, "throttled_ratio"),
        above(w.QUEUE_RATIO, "queue_ratio"),
        above(w.QUEUED, "lost_cpus"),
        unless(above(w.SPARE_RATIO, "quota_spare_ratio")),
    ),
    evidence=(
        say("Its quota is {2} cores, for {0} busy thread(s).", w.QUOTA, w.BUSY),
        say("It was throttled in {percent} of quota periods.", w.THROTTLED_RATIO),
        say("It runs on {1} cores and waits for {1} more.", w.USED, w.QUEUED),
    ),
    now=(say("Raise the CPU limit or quota, which needs no restart."),),
    next_time=(say("Size its threads for the quota, not for the host."), *SIZE_THE_POOL),
    guide=Guide(
        meaning="""
            The workload uses up its cgroup's CPU quota, and its threads then wait for the next
            period. Most runtimes size their pools by the host's cores and know nothing of a
            quota, and a pool that is stopped while it holds a lock loses more than the pause.""",
        confirm="""
            Find the cgroup of a busy process, and watch `nr_throttled` rise with `nr_periods`.
            The quota may be set on a parent directory.

                cat /proc/PID/cgroup
                cat /sys/fs/cgroup/PATH/cpu.max /sys/fs/cgroup/PATH/cpu.stat""",
        now="""
            Raise the quota. It takes effect at once.

                systemctl set-property UNIT CPUQuota=400%
                docker update --cpus 4 CONTAINER

            In Kubernetes, raise or remove `resources.limits.cpu`.""",
        next_time="""
            Give the pool as many threads as the quota has cores: `OMP_NUM_THREADS`,
            `OPENBLAS_NUM_THREADS`, `GOMAXPROCS`, `-XX:ActiveProcessorCount`, or the library's
            `n_jobs`.""",
        harmless="""
            When the quota is meant to slow a job that nobody waits for. A mostly idle workload
            that is throttled in bursts leaves quota unused, and raises nothing.""",
    ),
)

AFFINITY_CONFLICT = Check(
    "AffinityConflict",
    "warning",
    "has threads pinned to crowded cores while others idle",
    cost=w.STRANDED,
    requires=(above(w.STRANDED, "lost_cpus"),),
    evidence=(
        say("Its {0} busy thread(s) can reach {0} of {0} cores.", w.BUSY, w.USABLE, node.CPUS),
        say("They lose {1} cores to queueing while cores they could have idle.", w.STRANDED),
        say("Also on those cores: {neighbor}.", w.NEIGHBORS),
    ),
    now=(say("Widen the mask of each busy process, with no restart: taskset -a -p -c CPUS PID."),),
    next_time=(
        say(
            "If an OpenMP pool is bound, set OMP_PROC_BIND=false.",
            when=(runs("openmp", "torch", "mkl", ""),),
        ),
        say(
            "Under mpirun, which binds every launch from core 0 on, use --bind-to none, or "
            "--map-by slot:PE=N for threaded ranks. Under srun, repeat --cpus-per-task."
        ),
    ),
    guide=Guide(
        meaning="""
            Busy threads queue on the few cores that their affinity masks allow, while other cores
            of the allocation, or of the node, do nothing. The threads may belong to one workload,
            or to several that were all pinned to the same cores.""",
        confirm="""
            Compare the masks, and the cores that the threads are on, with the idle cores.

                taskset -a -p -c PID
                ps -L -o tid,psr,pcpu -p PID
                mpstat -P ALL 1""",
        now="""
            Widen the mask of every thread. The job speeds up at once.

                taskset -a -p -c 0-15 PID""",
        next_time="""
            `mpirun` binds a rank to one core however many threads it has, and separate `mpirun`
            commands all begin at core 0. Pass `--bind-to none`, or `--map-by slot:PE=N` for N
            threads in each rank.

            Workers forked from a bound OpenMP main thread inherit its one core. Set
            `OMP_PROC_BIND=false`.

            In Slurm 22.05, `srun` does not inherit `--cpus-per-task`. Pass it again.""",
        harmless="When the job was confined on purpose, to keep the other cores free.",
    ),
)

_HEAVY = above(w.LOAD, "heavy_overload")
_DEMAND = say("{0} busy threads want {1} cores and can reach {1}.", w.BUSY, w.DEMAND, w.USABLE)
_NESTED = above(w.POOLED, "pooled_processes")
_OVERLOADED = above(w.LOAD, "overload")
_CROWDED_POOLS = (_NESTED, _OVERLOADED, _HEAVY)
_STORM = (
    _OVERLOADED,
    above(w.SWITCHES, "storm_switches"),
    above(w.SYSTEM_RATIO, "notable_system_ratio"),
)

THREAD_OVERSUBSCRIPTION = Check(
    "ThreadOversubscription",
    "warning",
    "runs more busy threads than it has cores, and pays for it",
    cost=w.OVERHEAD,
    requires=(WORKING,),
    any_of={
        # Pools that are seen to sleep while they wait, as compressors do, share cores well.
        "nested pools of a runtime that spins": (*_CROWDED_POOLS, SPINS_BY_DESIGN),
        "nested pools that never sleep": (*_CROWDED_POOLS, unless(above(w.SLEEPS, "pool_sleeps"))),
        "nested pools that cannot be looked into": (*_CROWDED_POOLS, *UNSEEN),
        "threads spin while they wait for queued ones": (
            _OVERLOADED,
            above(w.SPIN_RATIO, "spin_ratio"),
        ),
        # The processes of a pipeline switch as often, but by sleeping, and for their work.
        "a storm of switches in a pool": (*_STORM, above(w.THREADS_EACH, "parallel_threads")),
        "a storm of yields": (*_STORM, below(w.SLEEPS, "system_switches")),
        # Those that wait for the queued ones sleep, and so are missing from the demand.
        "an OpenMP team too large for its cores sleeps at every barrier": (
            runs("openmp"),
            above(w.BUSY_RATIO, "overload"),
            above(w.QUEUE_RATIO, "queue_ratio"),
            above(peers.STALL_RATIO, "stall_ratio"),
            above(w.SLEEPS, "system_switches"),
            above(w.USED, "turn_most_cpus"),  # under a lock, only one would run
            unless(_NESTED),
        ),
    },
    evidence=(
        _DEMAND,
        say(
            "Nested pools: {0} processes x {0} threads.",
            w.PROCESSES,
            w.THREADS_EACH,
            when=(_NESTED,),
        ),
        say("{percent} of its CPU time is spinning.", w.SPIN_RATIO),
        say("System time is {percent}, at {0} switches a CPU second.", w.SYSTEM_RATIO, w.SWITCHES),
        say(
            "That system time comes from the surplus threads, which keep yielding to each other.",
            when=(
                above(w.SYSTEM_RATIO, "notable_system_ratio"),
                above(w.SWITCHES, "system_switches"),
            ),
        ),
        say(
            "So few switches do not explain that system time.",
            when=(
                above(w.SYSTEM_RATIO, "notable_system_ratio"),
                below(w.SWITCHES, "system_switches"),
            ),
        ),
        say(
            "That is too little system time to be the problem.",
            when=(below(w.SYSTEM_RATIO, "notable_system_ratio"),),
        ),
        say(
            "Its threads sleep for each other {percent} of the time, and {1} cores idle.",
            peers.STALL_RATIO,
            w.SPARE,
            when=(above(peers.STALL_RATIO, "stall_ratio"),),
        ),
        say("It queues for {1} cores, and loses at least {1} to overhead.", w.QUEUED, w.OVERHEAD),
        say(
            "Spinning, often the larger loss, is not sampled.", when=(unless(present(w.SPINNING)),)
        ),
    ),
    now=(
        say(
            "If the workers are independent, pause some (kill -STOP PID) and resume them "
            "(kill -CONT PID) as others end. Leave enough running to fill the cores.",
            when=(_NESTED,),
        ),
        say("Only a restart changes a pool's size.", when=(unless(_NESTED),)),
        say("taskset and renice do not help."),
    ),
    next_time=(
        *SIZE_THE_POOL,
        say(
            "If several of the program's own threads call that library, make it 1.",
            when=(runs_kind(Kind.KERNELS), unless(_NESTED)),
        ),
    ),
    guide=Guide(
        meaning="""
            The workload's threads want far more cores than they can reach, and there is a sign
            that this wastes time: they spin while they wait for a queued thread, they switch
            tens of thousands of times a second, or several worker processes each run a pool.

            The usual cause is R or Python workers that each start a BLAS or OpenMP pool as large
            as the machine. System time may rise or fall with it, so the alert says whether the
            switches explain it.""",
        confirm="""
            Look for several processes with many threads each, and for a run queue (`r`) far
            longer than the number of cores.

                ps -o pid,nlwp,pcpu,comm -u USER --sort=-pcpu
                vmstat 1""",
        now="""
            Pause some of the workers, and resume them as the others finish. No work is lost, and
            those that remain stop spinning. Leave enough running to fill the cores, and do not
            pause ranks that talk to each other.

                kill -STOP PID
                kill -CONT PID

            `taskset` and `renice` do not help, and pinning can make it much worse.""",
        next_time="""
            Before the program starts, set the pool's size to the cores divided by the workers.
            With a worker for each core:

                export OPENBLAS_NUM_THREADS=1 OMP_NUM_THREADS=1 MKL_NUM_THREADS=1""",
        harmless="""
            When the pools are nested but their threads never wait for each other. The alert then
            shows little spinning and few switches. Pools that sleep as they wait, such as several
            compressors run at once, raise it only where the exporter may not look into them.""",
    ),
)

CPU_QUEUEING = Check(
    "CpuQueueing",
    "info",
    "has more busy threads than cores, with no sign of waste",
    cost=w.QUEUED,
    unit=None,
    requires=(WORKING, _HEAVY),
    yields_to=("CpuThrottled", "AffinityConflict", "ThreadOversubscription"),
    evidence=(_DEMAND,),
    now=(say("Nothing: the cores do useful work."),),
    next_time=(say("More cores would finish it sooner. Fewer threads would take as long."),),
    guide=Guide(
        meaning="""
            The workload has more to run than it has cores, so its threads take turns. No spinning,
            costly storm of switches or crowd of nested pools was seen. This explains a high load
            average; it is not a fault.""",
        confirm="""
            The run queue (`r`) is longer than the number of cores, and switches (`cs`) are few.

                vmstat 1""",
        now="Nothing. If it disturbs interactive users, lower its priority with `renice`.",
        next_time="Give it more cores if it should finish sooner.",
        harmless="""
            Nearly always. Where sampling is off, spinning cannot be seen, and a single pool that
            spins is reported here.""",
    ),
)
