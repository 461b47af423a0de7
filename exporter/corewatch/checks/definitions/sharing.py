"""Others take the cores: workloads on the same node, or the hypervisor."""

from corewatch.checks.check import Check, Guide, above, present, say, unless
from corewatch.checks.definitions.advice import PARALLEL, runs, runs_kind
from corewatch.checks.signals import node, peers
from corewatch.checks.signals import workloads as w
from corewatch.model.runtimes import Kind

_CROWDED_OUT = (above(w.QUEUE_RATIO, "queue_ratio"), above(w.TAKEN_RATIO, "neighbor_ratio"))

NOISY_NEIGHBOR = Check(
    "NoisyNeighbor",
    "warning",
    "fits its cores but waits for them behind other workloads",
    cost=w.QUEUED,
    requires=(
        above(w.QUEUED, "lost_cpus"),  # however little it runs: a starved job hardly does
        unless(above(w.LOAD, "overload")),
        # The node has only just filled up, and HostOversubscribed is on its way.
        unless(above(node.QUEUEING_NOW, "host_queue_ratio")),
    ),
    any_of={
        "the cores were allocated to it": (*_CROWDED_OUT, present(w.ALLOCATED)),
        "its peers spin meanwhile": (*_CROWDED_OUT, PARALLEL, above(w.SPIN_RATIO, "spin_ratio")),
        "its ranks wait for each other": (*_CROWDED_OUT, PARALLEL, runs_kind(Kind.RANKS)),
        # On many cores one neighbour is a small share, and may move from peer to peer.
        "a neighbour holds up one peer or another, and the rest spin": (
            above(w.STEADY_NEIGHBORS, "neighbor_cpus"),
            PARALLEL,
            above(w.SPIN_RATIO, "stall_spin_ratio"),
        ),
        "one of many peers is crowded out, and the rest wait for it": (
            above(peers.CROWDED_OUT, "lagging_ratio"),
            above(w.TAKEN, "lost_cpus"),
        ),
    },
    yields_to=("HostOversubscribed",),
    evidence=(
        say("It wants {1} of its {1} cores, and waits for {1}.", w.DEMAND, w.USABLE, w.QUEUED),
        say("Others use {1} of those cores.", w.TAKEN),
        say("The largest: {neighbor}.", w.NEIGHBORS),
        say("Its peers wait for {peer}.", peers.CROWDED_OUT),
        say("Meanwhile it spins on {1} cores.", w.SPINNING, when=(above(w.SPINNING, "lost_cpus"),)),
    ),
    now=(say("Move the neighbour to other cores (taskset -a -p -c CPUS PID), or pause it."),),
    next_time=(
        say("Give each job cores of its own."),
        say("If OpenMP must share, set OMP_WAIT_POLICY=passive.", when=(runs("openmp", ""),)),
    ),
    guide=Guide(
        meaning="""
            The workload asks for no more cores than it can reach, but other workloads run there
            too. That costs more than its share of the time: either its other threads or ranks
            wait for the one that is queued, or the cores were allocated to it.""",
        confirm="""
            See who runs on the same cores (`psr`), and how long the victim waits (`%wait`).

                ps -eL -o psr,pcpu,pid,user,comm --sort=psr,-pcpu
                pidstat -t -p PID 1""",
        now="""
            Move the neighbour to other cores, or pause it.

                taskset -a -p -c CPUS PID""",
        next_time="""
            Give each job cores of its own, with a scheduler or cpusets. On a Slurm node, look for
            processes that run outside any job.

            OpenMP jobs that must share cores do far better with `OMP_WAIT_POLICY=passive`.""",
        harmless="""
            When the node is shared on purpose and the job is not urgent. Serial jobs that share
            a machine without an allocation raise nothing.""",
    ),
)

HOST_OVERSUBSCRIBED = Check(
    "HostOversubscribed",
    "warning",
    "has far more runnable threads than cores, from several workloads",
    cost=node.NODE_QUEUED,
    requires=(above(node.CROWDING, "host_crowding"), above(node.BUSY_RATIO, "host_busy_ratio")),
    any_of={
        "a long queue": (above(node.NODE_LOAD, "host_overload"),),
        "workloads spin as they wait": (above(node.NODE_SPIN_RATIO, "spin_ratio"),),
    },
    evidence=(
        say("{0} threads are runnable on {0} cores.", node.NODE_DEMAND, node.CPUS),
        say("The largest workloads: {workload}.", w.DEMAND),
        say("It is {0} cores short.", node.NODE_QUEUED),
        say("{1} cores spin.", node.NODE_SPINNING, when=(above(node.NODE_SPINNING, "lost_cpus"),)),
    ),
    now=(say("Pause some of them (kill -STOP PID), or move them to another node."),),
    next_time=(
        say(
            "Run fewer jobs at once. If each has a pool, set OMP_NUM_THREADS and "
            "OPENBLAS_NUM_THREADS to the cores divided by the jobs."
        ),
    ),
    guide=Guide(
        meaning="""
            Several workloads together want far more cores than the node has. Each counts for no
            more than the cores that it can reach, so one workload with too many threads cannot
            raise this alert. It stands in for the `NoisyNeighbor` warnings of the node.""",
        confirm="""
            The run queue (`r`) is several times the number of cores, and nothing is idle.

                vmstat 1
                corewatch top""",
        now="Pause some jobs with `kill -STOP PID`, and resume them with `kill -CONT PID`.",
        next_time="""
            Queue the jobs instead of starting them together. Programs that were started one by
            one each size their pool for the whole machine: set `OMP_NUM_THREADS` and
            `OPENBLAS_NUM_THREADS` for the share that each should have.""",
        harmless="""
            When the jobs are serial and only their total throughput matters. A load average that
            comes from tasks blocked on I/O, and work at nice 10 or more, raise nothing.""",
    ),
)

CPU_STEAL = Check(
    "CpuSteal",
    "warning",
    "loses CPU time to the hypervisor",
    cost=node.STOLEN,
    requires=(
        above(node.STEAL_RATIO, "steal_ratio"),
        above(node.BUSY_RATIO, "steal_busy_ratio"),
        above(node.STOLEN, "lost_cpus"),  # waking an idle virtual CPU counts as steal too
    ),
    evidence=(
        say("The hypervisor takes {percent} of the time that it wants.", node.STEAL_RATIO),
        say("That is {1} of its {0} cores.", node.STOLEN, node.CPUS),
    ),
    now=(say("Nothing inside the guest helps. Move it to another host, or add CPU credit."),),
    next_time=(say("Run parallel jobs on instances with dedicated cores."),),
    guide=Guide(
        meaning="""
            This virtual machine is busy, and its host runs something else for part of the time
            that it asks for. A parallel job loses more than that share, since all its threads
            wait for the one whose core is away.""",
        confirm="""
            Read the `%steal` column.

                mpstat -P ALL 1""",
        now="""
            Migrate the machine, or stop and start it so that it lands on another host. On a
            burstable instance, check its CPU credit.""",
        next_time="Choose dedicated cores, or commit fewer virtual CPUs on the host.",
        harmless="When the instance was bought as a shared one and its work is not urgent.",
    ),
)
