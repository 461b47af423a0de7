"""The phases of a command's run, from its timeline."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from corewatch.accounting.losing_code import by_function, unnamed_share, where_time_goes
from corewatch.accounting.phase_splits import mean_code, phases_of
from corewatch.accounting.serial_phases import (
    SERIAL,
    UNUSED,
    has_serial_phases,
    idle_for_one_core,
    occupied,
    serial_time,
    unused,
    width_in_turns,
    with_serial,
)
from corewatch.accounting.warm_up import SLOW_CODE, as_useful, ended_early, is_compiling
from corewatch.findings.serial_bottleneck import OF_PHASES
from corewatch.model.account import IDLE, UNKNOWN, Account
from corewatch.model.code import UNNAMED_PLACE
from corewatch.model.peers import NOTICEABLE
from corewatch.model.phases import ALONE, Phase, SerialTime, Stretch
from corewatch.model.setups import ThreadSetting
from corewatch.model.snapshot import Snapshot
from corewatch.model.workloads import LiveWorkload
from corewatch.views.run.lone_work import LoneWork
from corewatch.views.run.timeline import MOST_PLACES, Slice
from corewatch.workloads.managers import BATCH_SYSTEMS

_MOST_SETTINGS = 32
_EXPLAINS = 0.4  # of the cores that went unused
# From a few seconds of a run, a wait for one thread's own code may look like any of these.
_FOR_PEERS = ("thread_imbalance", "rank_imbalance", "sync")
# Kinds of the cause serial that a job may show only while one core works alone.
_WITHIN_A_PHASE = ("library", "stage", "thread", "one_thread")


class PhasedRun(NamedTuple):
    slices: list[Slice]  # with the serial phases in their accounts
    moved: Account = Account()  # the core-seconds that this added to each cause, or took
    phases: tuple[Phase, ...] = ()
    serial: SerialTime | None = None  # if the cause serial is mainly that of such phases
    kind: str = ""


class RunCauses:
    """What lay behind the unused cores of a whole run, in core-seconds."""

    def __init__(self) -> None:
        self._kinds: dict[str, float] = defaultdict(float)
        self._slow_kinds: dict[str, float] = defaultdict(float)
        self._settings: dict[tuple[ThreadSetting, int], float] = defaultdict(float)
        self._unused = 0.0
        self._lone = LoneWork()

    def with_work(self, snapshot: Snapshot, live: LiveWorkload, latest: Slice) -> Slice:
        """With what its phases are told by."""
        name, spinning = live.workload.name, latest.spinning_cpus or 0.0
        cores = (latest.used_cpus or 0.0) - spinning
        code = _code_in(snapshot, name, behind=cores < ALONE and spinning > NOTICEABLE)
        latest = latest._replace(code=code, steps=_steps_in(live))
        if latest.used_cpus is None or not latest.account.capacity:
            return latest
        # Threads that a neighbour keeps from their cores are at work all the same.
        cores *= 1 + (latest.queued_cpus or 0.0) / (latest.used_cpus or 1.0)
        working, lead = self._lone.add(snapshot, live, min(cores, latest.account.capacity), code)
        return latest._replace(working=working, lead=lead)

    def add(self, snapshot: Snapshot, live: LiveWorkload, latest: Slice) -> None:
        name = live.workload.name
        for detail in (d for a in snapshot.accounts if a.workload == name for d in a.details):
            if detail.cause == SERIAL:
                self._kinds[detail.kind] += detail.cores * latest.seconds
            elif detail.cause == SLOW_CODE:
                self._slow_kinds[detail.kind] += detail.cores * latest.seconds
        missing = latest.seconds * unused(latest.account, (IDLE, SERIAL))
        self._unused += missing
        for setup in snapshot.setups:
            if setup.workload == name and setup.threads:
                key = setup.threads, len({p.pid for p, _ in live.busy})
                self._settings[key] += missing
                if len(self._settings) > _MOST_SETTINGS:
                    del self._settings[min(self._settings, key=self._settings.__getitem__)]

    def thread_setting(self) -> tuple[ThreadSetting | None, int]:
        """The one that was in force for much of that, and the most processes that were busy."""
        sums = Counter[ThreadSetting]()
        for (setting, _), missing in self._settings.items():
            sums[setting] += round(1000 * missing)
        for setting, missing in sums.most_common(1):
            if missing > 1000 * _EXPLAINS * self._unused:
                own = (key for key in self._settings if key[0] == setting)
                return max(own, key=self._settings.__getitem__)
        return None, 1

    def only_warmed_up(self, slices: Sequence[Slice]) -> bool:
        return is_compiling(self._slow_kinds) and ended_early([*map(_stretch, slices)])

    def phased(self, slices: Sequence[Slice], missed: Account, seconds: float) -> PhasedRun:
        """`missed` is what the run's account takes to have happened outside its sweeps."""
        if not slices:
            return PhasedRun([])
        if self.only_warmed_up(slices):
            slices = [each._replace(account=as_useful(each.account)) for each in slices]
        stretches = [_stretch(each) for each in slices]
        in_turns = False
        if not any(each.used_gpus for each in slices):  # one thread may be all that they need
            in_turns = bool(width_in_turns(stretches))
            stretches = self._with_serial(stretches, in_turns)
        booked = [s._replace(account=own.account) for s, own in zip(slices, stretches, strict=True)]
        moved: dict[str, float] = defaultdict(float)
        for old, new in zip(slices, booked, strict=True):
            for cause in old.account | new.account if new.account != old.account else ():
                rise = new.account.get(cause, 0.0) - old.account.get(cause, 0.0)
                moved[cause] += rise * old.seconds
        stretches[-1] = stretches[-1]._replace(end=max(seconds, stretches[-1].end))
        phases = phases_of(_filled(stretches, slices[-1].seconds, missed))
        kind = "phase" if in_turns else self._kind(stretches, moved.get(SERIAL, 0.0))
        if serial := serial_time(stretches) if kind else None:
            serial = serial._replace(code=mean_code([(self._lone.code(), 1.0)]))
        return PhasedRun(booked, Account(moved), phases, serial, kind)

    def _with_serial(self, stretches: list[Stretch], in_turns: bool) -> list[Stretch]:
        # Threads that fight over memory are at work, and wait for nobody.
        waits = [
            min(unused(each.account, _FOR_PEERS), max(occupied(each) - (each.working or 0.0), 0.0))
            for each in stretches
        ]
        pairs = [*zip(stretches, waits, strict=True)]
        waited = sum(s.seconds * cores / max(occupied(s) - 1, 1.0) for s, cores in pairs)
        if not in_turns and self._lone.explains(waited, stretches[-1].end):
            stretches = [with_serial(*pair, _FOR_PEERS) for pair in pairs]
        causes = (*(_FOR_PEERS if in_turns else ()), *UNUSED, UNKNOWN)
        cores = idle_for_one_core(stretches, causes)
        return [with_serial(*pair, causes) for pair in zip(stretches, cores, strict=True)]

    def _kind(self, stretches: Sequence[Stretch], moved: float) -> str:
        """Empty where the cause serial is not mainly that of phases."""
        kinds = defaultdict(float, self._kinds)
        kinds["phase"] += moved
        if has_serial_phases(stretches):
            kinds["phase"] += sum(kinds.pop(kind, 0.0) for kind in _WITHIN_A_PHASE)
        own = sum(kinds[kind] for kind in OF_PHASES)
        return max(OF_PHASES, key=kinds.__getitem__) if 0 < own >= max(kinds.values()) else ""


def _code_in(snapshot: Snapshot, name: str, behind: bool) -> Mapping[str, float]:
    """While the rest spin for one thread, the code `behind` that is all that matters."""
    for code in (each for each in snapshot.code if each.workload == name):
        lags = behind and code.role == "lagging" and code.behind
        shares = code.behind if lags else by_function(where_time_goes(code.samples))
        places = {str(frame): share for frame, share in shares[: MOST_PLACES - 1] if any(frame)}
        unnamed = unnamed_share(each for each in shares if any(each[0]))
        return places | ({UNNAMED_PLACE: unnamed} if places and unnamed else {})
    return {}


def _steps_in(live: LiveWorkload) -> Mapping[str, float]:
    """Each by its number and its busiest program, which is the name that Slurm gives it."""
    if not (system := BATCH_SYSTEMS.get(live.workload.manager)) or not system.step_variable:
        return {}
    ranked = sorted(live.processes, key=lambda process: process.usage.cpu_seconds)
    steps = {p.environment.get(system.step_variable, ""): p.command for p in ranked}
    return {f"{step} ({name})": 1.0 for step, name in steps.items() if step.isdecimal()}


def _stretch(part: Slice) -> Stretch:
    start, end = part.start_seconds, part.end_seconds
    return Stretch(start, end, part.account, part.working, part.code, part.steps, part.lead)


def _filled(stretches: list[Stretch], last_seen: float, missed: Account) -> list[Stretch]:
    """The first sweep has no account, and the last came before the end."""
    first, *middle, last = stretches if len(stretches) > 1 else stretches * 2
    tail = last.seconds - last_seen
    head = 0.0 if first.account.capacity else first.seconds
    share = head / (head + tail or 1)
    account = Account().plus(last.account, last_seen / last.seconds)
    last = last._replace(account=account.plus(missed, (1 - share) / last.seconds))
    first = first._replace(account=first.account.plus(missed, share / first.seconds))
    return [first, *middle, last] if len(stretches) > 1 else [last]
