"""How a workload's threads or ranks wait for each other on one node."""

from typing import NamedTuple

from corewatch.checks.signal import WORKLOAD, Signal, derived, gauge, rate, ratio, raw
from corewatch.checks.signals.workloads import BUSY, DEMAND, KNOWN_SPIN, SPARE, USED
from corewatch.checks.window import Values, Window

_PEER = ("workload", "peer")
_LAGGARD = "workload_laggard_info"

LAGGARDS = raw(_LAGGARD, ("workload", "level", "peer", "cause"))


def _lagging(name: str, help: str, **match: str) -> Signal:
    """Peers that take turns being slow have a small share each, and are left out."""

    def compute(window: Window) -> Values:
        scrapes = window.count("workload_threads", WORKLOAD)
        counts = window.count(_LAGGARD, _PEER, **match)
        shares = {key: n / scrapes[key[:1]] for key, n in counts.items() if key[:1] in scrapes}
        return {key: share for key, share in shares.items() if share > 0.5}

    matchers = ",".join(f'{label}="{value}"' for label, value in match.items())
    promql = (
        f"sum without (level, cause) (count_over_time({LAGGARDS}{{{matchers}}}[$window]))\n"
        "/ ignoring (peer) group_left () count_over_time(corewatch_workload_threads[$window])\n"
        "> 0.5"
    )
    return Signal(
        name, _PEER, f"Share of the window, if over half, in which {help}", promql, compute
    )


class Level(NamedTuple):
    lagging: Signal
    peers: Signal
    working: Signal
    waiting: Signal


def _level(level: str) -> Level:
    def mean(figure: str, help: str) -> Signal:
        metric = f"workload_{figure}"
        return Signal(
            f"workload:{level}_{figure}",
            WORKLOAD,
            help,
            f'sum without (level) (avg_over_time(corewatch_{metric}{{level="{level}"}}[$window]))',
            lambda window: window.mean(metric, WORKLOAD, level=level),
        )

    return Level(
        _lagging(f"peer:{level}_lagging_ratio", f"a {level} lags.", level=level),
        mean("peers", f"Mean peers at the {level} level."),
        mean("working_peers", "Those of them that work."),
        mean("waiting_peers", "Those of them that wait, asleep or spinning."),
    )


THREADS = _level("thread")
RANKS = _level("process")
CROWDED_OUT = _lagging(
    "peer:shared_core_ratio", "a peer lags because it shares its core.", cause="shared_core"
)


def _steady(window: Window) -> Values:
    current = window.now(_LAGGARD, _PEER)
    former = {key[:1] for key in window.last(_LAGGARD, _PEER) if key not in current}
    return {key[:1]: 1 for key in current if key[:1] not in former}


STEADY_LAGGARD = Signal(
    "workload:steady_laggard",
    WORKLOAD,
    "Present while some peers lag and no others did in the window: a straggler in the making.",
    f"group without (level, peer, cause) ({LAGGARDS})\n"
    "unless ignoring (level, peer, cause) (\n"
    f"  last_over_time({LAGGARDS}[$window]) unless ignoring (level, cause) {LAGGARDS}\n)",
    _steady,
)

STALLED = rate(
    "workload:stalled_cpus", "Time asleep waiting for each other.", "workload_stalled_seconds_total"
)
STALL_RATIO = derived(
    "workload:stall_ratio",
    "Stalled time over stalled plus CPU time.",
    f"{STALLED} / ({STALLED} + {USED} > 0)",
    lambda stalled, used: stalled / (stalled + used) if stalled + used else None,
    STALLED,
    USED,
)
DOMAINS = gauge("workload:ocaml_domains", "Mean OCaml domains at work.", "workload_ocaml_domains")
DOMAIN_BUSY_RATIO = ratio("workload:domain_busy_ratio", "Demand for each domain.", DEMAND, DOMAINS)
ROOM_RATIO = derived(
    "workload:room_ratio",
    "Spare cores over spare plus used: the most that ending a stall could win.",
    f"{SPARE} / ({SPARE} + {USED} > 0)",
    lambda spare, used: spare / (spare + used) if spare + used else None,
    SPARE,
    USED,
)


def _sync_loss(
    _: Window, spin: Values, spare: Values, stalled: Values, busy: Values, used: Values
) -> Values:
    asleep = {key: max(n - used[key], 0) for key, n in busy.items() if key in used} | dict(stalled)
    return {key: n + min(asleep.get(key, 0), spare.get(key, 0)) for key, n in spin.items()}


_ASLEEP = f"({STALLED} or clamp_min({BUSY} - {USED}, 0))"
SYNC_LOSS = Signal(
    "workload:sync_loss_cpus",
    WORKLOAD,
    "Spinning, plus the spare cores that its sleeping threads could have used.",
    f"{KNOWN_SPIN} + (\n  {SPARE} < {_ASLEEP}\n  or ({_ASLEEP} and {SPARE})\n)\nor {KNOWN_SPIN}",
    _sync_loss,
    (KNOWN_SPIN, SPARE, STALLED, BUSY, USED),
)
