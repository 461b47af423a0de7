"""All of a workload's threads or ranks wait for each other, with no one to blame."""

from corewatch.checks.check import Check, Guide, above, below, present, say, unless
from corewatch.checks.definitions.advice import PARALLEL, UNSEEN, WORKING, runs, runs_kind
from corewatch.checks.signals import node, peers
from corewatch.checks.signals import workloads as w
from corewatch.model.runtimes import Kind

# Waiting for a queued, stolen or lagging peer is spinning too, but has its own alert.
_ALL_SPIN = (
    above(w.SPIN_RATIO, "stall_spin_ratio"),
    unless(above(w.QUEUE_RATIO, "queue_ratio")),
    unless(above(node.STEAL_RATIO, "steal_ratio")),
    unless(present(peers.STEADY_LAGGARD)),
)
_OCAML = above(peers.DOMAINS, "parallel_threads")
_RANKS = runs_kind(Kind.RANKS)

SYNC_STALL = Check(
    "SyncStall",
    "warning",
    "has threads or ranks that wait for each other",
    cost=peers.SYNC_LOSS,
    requires=(WORKING,),
    any_of={
        # A BLAS pool spins by design while the main thread runs serial code.
        "its threads all spin": (*_ALL_SPIN, PARALLEL, unless(runs_kind(Kind.KERNELS))),
        "its ranks all spin, be it one on each node": (*_ALL_SPIN, _RANKS),
        "they sleep for each other while cores idle": (
            above(peers.STALL_RATIO, "stall_ratio"),
            above(peers.ROOM_RATIO, "stall_ratio"),
            above(w.SPARE, "lost_cpus"),
            unless(present(peers.STEADY_LAGGARD)),
        ),
        # A server that happens to use one core looks the same, so services are left out.
        "where they sleep cannot be seen, but exactly one runs at a time": (
            above(w.BUSY, "turn_threads"),
            unless(present(peers.STALLED)),
            present(w.INFO, manager="process|slurm"),
            below(w.PROCESSES, "parallel_threads"),
            above(w.USED, "turn_least_cpus"),
            below(w.USED, "turn_most_cpus"),
            above(w.SLEEPS, "turn_switches"),
            above(w.SPARE, "idle_cpus"),
        ),
        "OCaml domains spin for collections": (_OCAML, above(w.SPIN_RATIO, "pause_spin_ratio")),
        # Domains that serve requests sleep as often, but for longer.
        "OCaml domains sleep for collections": (
            _OCAML,
            above(w.SLEEPS, "pause_switches"),
            above(peers.DOMAIN_BUSY_RATIO, "pause_busy_ratio"),
        ),
    },
    yields_to=("HostOversubscribed", "NodeStraggler"),
    evidence=(
        say("It uses {1} of {1} cores.", w.USED, w.USABLE),
        say("{0} OCaml domains stop for each other's collections.", peers.DOMAINS, when=(_OCAML,)),
        say(
            "{percent} of its CPU time is spinning.",
            w.SPIN_RATIO,
            when=(above(w.SPIN_RATIO, "pause_spin_ratio"),),
        ),
        say(
            "Its threads sleep for each other {percent} of the time.",
            peers.STALL_RATIO,
            when=(above(peers.STALL_RATIO, "stall_ratio"),),
        ),
        say(
            "They go to sleep {0} times a CPU second.",
            w.SLEEPS,
            when=(above(w.SLEEPS, "turn_switches"),),
        ),
        say("That costs at least {1} cores.", peers.SYNC_LOSS),
        say("Spinning is not sampled, and may cost more.", when=(unless(present(w.SPINNING)),)),
    ),
    now=(say("More cores will not help. perf top -p PID shows where it waits."),),
    next_time=(
        say(
            "If the domains allocate, enlarge the minor heap: OCAMLRUNPARAM=s=8M. If one runs long "
            "without allocating, give it a poll point, such as a loop or a tail call.",
            when=(_OCAML,),
        ),
        say("If they share a mutex, do less under it.", when=(_OCAML,)),
        say("Python threads share the GIL: use processes.", when=(runs("python"),)),
        say(
            "If it is Python, use processes: threads share the GIL.", when=(*UNSEEN, unless(_OCAML))
        ),
        # The long chunk of a Julia loop falls to another thread each time.
        say(
            "If a loop's chunks are uneven, use @threads :greedy or @spawn.", when=(runs("julia"),)
        ),
        say("Give each rank more work between messages, or use fewer ranks.", when=(_RANKS,)),
        say(
            "Do less under the lock and more between barriers, or use fewer threads.",
            when=(unless(_OCAML), unless(_RANKS), unless(runs("python"))),
        ),
    ),
    guide=Guide(
        meaning="""
            The workload's threads or ranks wait for each other, asleep or spinning, and no single
            one is to blame. The cause is a lock, Python's GIL, frequent barriers, communication,
            or a runtime's stop-the-world pauses.""",
        confirm="""
            Threads that take turns switch often (`cswch/s`) and use less than a core each.
            Threads that spin are found in a lock or in their runtime.

                pidstat -t -u -w -p PID 1
                perf top -p PID""",
        now="Nothing from outside makes it faster, and more cores will not. Let it finish.",
        next_time="""
            For a lock, do less while holding it, or give each thread its own data. For Python,
            use processes in place of threads. For MPI, give each rank more work between messages.

            In OCaml 5, every minor collection stops all domains. If they allocate, enlarge the
            minor heap with `OCAMLRUNPARAM=s=8M`, which costs 64 MiB for each domain. If one
            computes for long without allocating, the others wait until it polls: give it a poll
            point, such as a loop or a tail call. The larger heap does not cure that.""",
        harmless="""
            When the job is bound by communication by its nature and was scaled out knowingly, or
            when it polls on purpose for low latency.""",
    ),
)
