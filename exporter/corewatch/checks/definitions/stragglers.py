"""A few threads, ranks or nodes hold up the rest."""

from corewatch.checks.check import Check, Condition, Guide, above, below, present, say, unless
from corewatch.checks.definitions.advice import runs
from corewatch.checks.signals import across, node, peers
from corewatch.checks.signals import workloads as w


def _cause(level: str, cause: str) -> Condition:
    return present(peers.LAGGARDS, level=level, cause=cause)


THREAD_STRAGGLER = Check(
    "ThreadStraggler",
    "warning",
    "has a few threads working while their peers wait",
    cost=peers.THREADS.waiting,
    requires=(
        above(peers.THREADS.lagging, "lagging_ratio"),
        above(peers.THREADS.waiting, "lost_cpus"),
    ),
    yields_to=("HostOversubscribed", "NodeStraggler"),
    evidence=(
        say("{0} of {0} workers are working.", peers.THREADS.working, peers.THREADS.peers),
        say("The others wait for {peer}.", peers.THREADS.lagging),
        say("That costs {1} cores.", peers.THREADS.waiting),
        say(
            "Spinning accounts for {1} of those.",
            w.SPINNING,
            when=(above(w.SPINNING, "lost_cpus"),),
        ),
    ),
    now=(say("Nothing outside speeds it up. perf top -t THREAD shows what that thread does."),),
    next_time=(
        say("If the costly items share a chunk, hand them out one by one."),
        say(
            "In Julia, use @threads :greedy or @spawn; :static is no cure.",
            when=(runs("julia", ""),),
        ),
        say("In OpenMP, use schedule(dynamic).", when=(runs("openmp", ""),)),
        say("If one item is long, split it."),
    ),
    guide=Guide(
        meaning="""
            In one process, a few workers of a pool still work while the others, which worked
            earlier, sleep or spin. This is the tail of a parallel loop whose work was dealt out
            unevenly. Garbage collectors, idle pools and other helper threads are not workers.""",
        confirm="""
            The named threads stay at 100%. Waiters that spin do too, so look at where they are.

                top -H -p PID
                corewatch explain --pid PID""",
        now="""
            Work cannot be dealt out again from outside. If the tail will take longer than a
            balanced run would, restart the job. Otherwise lend its idle cores to other work.""",
        next_time="""
            If the costly items share a chunk, hand items out one by one: `Threads.@threads
            :greedy` or `Threads.@spawn` in Julia, `schedule(dynamic)` in OpenMP. Not for a great
            many tiny items, where that is far slower.

            If one item is long, split it. `:static` cures neither.

            In Julia, a long item that never allocates also blocks its peers' garbage collections.
            A `GC.safepoint()` in its loop can help.""",
        harmless="During a short tail, or a serial phase that the program cannot avoid.",
    ),
)

RANK_STRAGGLER = Check(
    "RankStraggler",
    "warning",
    "has a rank or worker that holds up its peers",
    cost=peers.RANKS.waiting,
    requires=(above(peers.RANKS.lagging, "lagging_ratio"), above(peers.RANKS.waiting, "lost_cpus")),
    yields_to=("HostOversubscribed", "NodeStraggler", "CpuSteal"),
    evidence=(
        say("Of {0} peers, the rest wait for {peer}.", peers.RANKS.peers, peers.RANKS.lagging),
        say("It has more work than they do.", when=(_cause("process", "work"),)),
        say("It shares its core.", when=(_cause("process", "shared_core"),)),
        say("It is blocked, on I/O or a timer.", when=(_cause("process", "blocked"),)),
        say("That costs {1} cores.", peers.RANKS.waiting),
    ),
    now=(
        say(
            "Give it a core of its own: taskset -a -p -c CPU PID.",
            when=(_cause("process", "shared_core"),),
        ),
        say("perf top -p PID shows what it does, and /proc/PID/wchan where it sleeps."),
    ),
    next_time=(
        say("Run no more ranks than cores.", when=(_cause("process", "shared_core"),)),
        say("Take its I/O out of the main loop.", when=(_cause("process", "blocked"),)),
        say(
            "Divide the work by cost, not by count, or hand it out in smaller pieces.",
            when=(unless(_cause("process", "shared_core")), unless(_cause("process", "blocked"))),
        ),
    ),
    guide=Guide(
        meaning="""
            The ranks or worker processes of one launch wait for the same one or few of them. MPI
            ranks wait by spinning, so all of them read 100% in `top`: the slow one is the one
            that does not spin. It has more work, shares its core, or is blocked.""",
        confirm="""
            The waiting ranks are inside the MPI library, and the slow one is in the program.

                corewatch explain --workload WORKLOAD
                perf top -p PID""",
        now="""
            If it shares its core, move it or the other thread with `taskset -a -p -c CPU PID`. If
            it is blocked, look at the storage or service that it waits for.""",
        next_time="""
            Divide the work by its cost, not by the number of items, or hand it out in smaller
            pieces. Do not leave all output to one rank between two collective calls.""",
        harmless="While one rank reads input or writes a checkpoint, if that is short.",
    ),
)

_FULL = below(across.SPARE_RATIO, "node_slack_ratio")
_ALONE = above(across.WORK_SHARE, "lone_node_ratio")
_UNREACHED = present(across.UNREACHED)
_SMALLER = below(across.SIZE_RATIO, "smaller_node_ratio")
_THROTTLED = above(w.THROTTLED_RATIO, "throttled_ratio")
_SHARED = above(w.TAKEN_RATIO, "neighbor_ratio")
_STOLEN = above(node.STEAL_RATIO, "steal_ratio")
_CROWDED = (_SHARED, unless(_STOLEN))
_UNHINDERED = tuple(map(unless, (_THROTTLED, _SHARED, _STOLEN)))
_LAUNCH = "Launch it with srun or mpirun, or ask for one node."

NODE_STRAGGLER = Check(
    "NodeStraggler",
    "warning",
    "holds up the workload's other nodes",
    cost=across.HELD_UP,
    # Not CPU time: the more a node is starved, the less of that it gets.
    requires=(above(w.DEMAND, "working_cpus"),),
    any_of={
        "it is full, and the others sleep": (
            _FULL,
            above(across.OTHERS_SPARE_RATIO, "waiting_spare_ratio"),
        ),
        "it hardly waits, and the others spin": (
            below(across.SLACK_RATIO, "node_slack_ratio"),
            above(across.OTHERS_SPIN_RATIO, "stall_spin_ratio"),
        ),
        # Communication makes every node spin, the slow one too.
        "the others spin, and wait far more than it does": (
            above(across.SLACK_GAP, "slack_gap_ratio"),
            above(across.OTHERS_SPIN_RATIO, "stall_spin_ratio"),
        ),
        "neighbours take much of it, and the others have time to spare": (
            _FULL,
            above(w.TAKEN_RATIO, "slowed_neighbor_ratio"),
            above(across.OTHERS_SPARE_RATIO, "slowed_spare_ratio"),
        ),
        "one of its ranks lags, and the others spin": (
            above(peers.RANKS.lagging, "lagging_ratio"),
            above(across.OTHERS_SPIN_RATIO, "stall_spin_ratio"),
            below(across.OTHERS_LAGGING, "lagging_nodes_ratio"),
        ),
        "it alone works": (_ALONE, above(across.USEFUL, "idle_cpus")),
        "it started nothing on the others": (_UNREACHED, above(w.USED, "idle_cpus")),
    },
    evidence=(
        say("It uses {1} of {1} cores here.", w.USED, w.USABLE),
        say(
            "It spans {0} nodes, and the others wait {percent} of the time, which costs {1} cores.",
            across.NODES,
            across.OTHERS_SLACK_RATIO,
            across.OTHERS_SLACK,
        ),
        say("This is the only node that works.", when=(_ALONE, *_UNHINDERED)),
        say(
            "This is the only node that works: no srun, mpirun or ssh runs, which leaves {0} other "
            "node(s) idle, about {0} cores.",
            across.UNREACHED_NODES,
            across.UNREACHED,
        ),
        say(
            "The nodes are unequal: {1} and {1} cores.", w.USABLE, across.LARGEST, when=(_SMALLER,)
        ),
        say("A CPU quota holds it back here.", when=(_THROTTLED,)),
        say("Neighbours take {percent} of its cores here.", w.TAKEN_RATIO, when=_CROWDED),
        say("The largest: {neighbor}.", w.NEIGHBORS, when=_CROWDED),
        say("The hypervisor takes {percent} of this node.", node.STEAL_RATIO, when=(_STOLEN,)),
        say("The slow one here is {peer}.", peers.RANKS.lagging),
        say(
            "Nothing outside slows this node, so it has more of the work, or slower cores.",
            when=(unless(_ALONE), unless(_UNREACHED), unless(_SMALLER), *_UNHINDERED),
        ),
    ),
    now=(
        say("Raise its CPU quota on this node.", when=(_THROTTLED,)),
        say("Stop the neighbours, or move them to other cores.", when=_CROWDED),
        say("Ask for this virtual machine to be moved to a quieter host.", when=(_STOLEN,)),
        say("Only a restart deals the work out anew.", when=_UNHINDERED),
        say("More cores on the other nodes will not help."),
    ),
    next_time=(
        say(_LAUNCH, when=(_ALONE, *_UNHINDERED)),
        say(_LAUNCH, when=(_UNREACHED,)),
        say("Give it cores of its own on every node.", when=_CROWDED),
        say(
            "Use equal nodes, and spread the work evenly over them.",
            when=(unless(_SHARED), unless(_UNREACHED)),
        ),
        say("For H2O, give each node the same -nthreads and -Xmx.", when=(runs("jvm", ""),)),
    ),
    guide=Guide(
        meaning="""
            A `slurm/` or `group/` workload runs on several nodes. On this one it has no time to
            spare, or is alone in working, while on the others it sleeps or spins. The alert says
            why where it can: fewer cores, a quota, a neighbour, steal, or one slow rank.

            It stands in for the other nodes' stall, straggler and idle warnings. This node's own
            warning may stand beside it, and is then the cause.""",
        confirm="""
            Compare the nodes in Prometheus. The slow one is near 0. CPU use alone misleads, since
            a node that waits often uses more than the slow one.

                corewatch:workload:slack_ratio{workload="WORKLOAD"}""",
        now="Lift the quota or move the neighbour on the slow node.",
        next_time="""
            Use equal nodes, or make them equal: for H2O, the same `-nthreads` and `-Xmx` on each.
            Spread the data over all of them.

            If only the first node works, launch the program with `srun` or `mpirun`, or ask for
            one node.""",
        harmless="""
            When a group rule gathers processes that do not work together, such as independent
            replicas of a service, or during a short serial phase.""",
    ),
)
