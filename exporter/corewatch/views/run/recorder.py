"""Follows one command from sweep to sweep, and sums up its run."""

import os
from collections import deque
from typing import NamedTuple

from corewatch.accounting.observation import worker_count
from corewatch.accounting.warm_up import as_useful
from corewatch.daemon.metrics.catalogue import to_scrape
from corewatch.findings.facts import WorkloadFacts
from corewatch.findings.idle_allocation import UNTRIED
from corewatch.findings.judge import CAUSE_OF, Case, judge, over_a_run
from corewatch.findings.lasting import in_a_run
from corewatch.findings.registry import enabled
from corewatch.findings.serial_run import serial_finding
from corewatch.findings.thresholds import in_force
from corewatch.model.account import IDLE, UNKNOWN, Account
from corewatch.model.config import AlertSettings
from corewatch.model.findings import Finding, ranked
from corewatch.model.phases import Phase
from corewatch.model.samples import Scrape
from corewatch.model.snapshot import Snapshot, Visibility
from corewatch.model.workloads import WorkloadFigures
from corewatch.views.run import batch, script
from corewatch.views.run.ranks import NEEDS_ALL_RANKS, Rank, own_rank
from corewatch.views.run.run_phases import PhasedRun, RunCauses
from corewatch.views.run.short_compiling import ShortCompiling
from corewatch.views.run.supervisor import Exit
from corewatch.views.run.timeline import LASTING_SECONDS, Episodes, Slice, Timeline, merged
from corewatch.views.terminal.code_lines import CodeTotals
from corewatch.views.terminal.focus import CommandFocus
from corewatch.views.terminal.shown import shown, unseen
from corewatch.views.terminal.usage import WorkloadUsage, usages

# The window is a share of the run so far, from a few seconds up to the rules' five minutes.
_WINDOW_SHARE = 1 / 6
_SHORTEST_WINDOW, _LONGEST_WINDOW = 3.0, 300.0
_WARM_UP_SWEEPS = 2
_LEAST_VERDICTS = 4
# The rest of a job shares its allocation if it wants this many cores.
_SHARING_CPUS = 0.25
_MEMORY = "MemoryOverRequested"
_IDLE = "IdleAllocation"
_KILLED = "OutOfMemory"
_STUCK = "Stuck"
_SERIAL = "SerialBottleneck"
_SLOW = "SlowCode"
_ABOUT_THE_REQUEST = (_IDLE, _MEMORY)


class Summary(NamedTuple):
    seconds: float
    status: int | None  # None while it runs
    judged: bool
    usage: WorkloadUsage
    slices: list[Slice]
    findings: list[Finding]
    unseen: list[Visibility]
    job: str | None
    advice: batch.RequestAdvice
    interactive: bool
    rank: Rank | None = None  # set if it is one of several
    phases: tuple[Phase, ...] = ()


class Recorder:
    def __init__(self, focus: CommandFocus, settings: AlertSettings, started: float) -> None:
        self._focus = focus
        self._settings = settings
        self._started = started
        self._last = Snapshot(started, None)
        self._sweeps = self._verdicts = 0
        self._scrapes: deque[Scrape] = deque()
        self._timeline = Timeline()
        self._episodes = Episodes()
        self._code = CodeTotals()
        self._causes = RunCauses()
        self._compiling = ShortCompiling()
        self._firing: set[str] = set()
        self._given = WorkloadUsage(focus.name)
        self._unseen: list[Visibility] = []
        self._figures: WorkloadFigures | None = None
        self._account = Account()  # in core-seconds
        self._gpu_seconds = Account()
        self._accounted = 0.0
        self._reach = len(os.sched_getaffinity(0))
        self._killed: list[Finding] = []
        self._past = batch.Past()
        self._unsampled = 0.0
        self._rest_of_job_seconds = 0.0

    def add(self, snapshot: Snapshot) -> None:
        self._note_shortage(snapshot)
        self._code.add(snapshot)
        live = snapshot.live_workloads.get(self._focus.name)
        figures = next((f for f in snapshot.workloads if f.workload.name == self._focus.name), None)
        if not live or not figures:
            return
        self._figures = figures
        self._past.add(snapshot, live, figures)
        if not live.processes:
            return
        self._record_use(snapshot, figures.memory_bytes)
        self._sweeps += 1
        if self._sweeps > _WARM_UP_SWEEPS:
            self._judge(snapshot)
            if live.busy or not self._unseen:
                self._unseen = unseen(snapshot, [self._focus.name])
        self._last = snapshot

    def summary(self, now: float, ending: Exit | None) -> Summary:
        seconds = ending.seconds if ending else now - self._started
        usage = self._code.added_to(self._overall(seconds, ending))
        if self._causes.only_warmed_up(self._timeline.slices):
            usage = usage.with_account(as_useful(usage.account))
        judged = self._verdicts >= _LEAST_VERDICTS
        phased = self._phased(usage, seconds) if judged else PhasedRun(self._timeline.slices)
        if phased.moved:
            active = seconds - usage.suspended_seconds
            usage = usage.with_account(usage.account.plus(phased.moved, 1 / active))
        rank, request = own_rank(), self._figures and self._figures.workload.request
        shared = bool(rank) or self._rest_of_job_seconds > _SHARING_CPUS * seconds
        advice = batch.SHARED if shared else self._advice(ending, judged)
        found = [*self._findings(usage, shared, phased)] if judged else []
        return Summary(
            seconds,
            ending.status if ending else None,
            judged,
            usage,
            phased.slices,
            [*self._killed, *(each for each in found if not rank or each.name != NEEDS_ALL_RANKS)],
            self._unseen,
            self._focus.job,
            batch.RequestAdvice() if rank else advice,
            bool(request and request.interactive),
            rank,
            phased.phases,
        )

    def _phased(self, usage: WorkloadUsage, seconds: float) -> PhasedRun:
        missed = max(seconds - usage.suspended_seconds - self._accounted, 0.0)
        slices = self._timeline.slices
        return self._causes.phased(slices, Account().plus(usage.account, missed), seconds)

    def _note_shortage(self, snapshot: Snapshot) -> None:
        """A kill is reported however short the run, which may have ended with it."""
        for shortage in snapshot.shortages:
            if shortage.workload.name == self._focus.name and shortage.kills:
                found = shown(judge([to_scrape(snapshot)], self._settings, report=True), snapshot)
                own = (each for each in found if each.workload == self._focus.name)
                self._killed = [each for each in own if each.name == _KILLED]

    def _record_use(self, snapshot: Snapshot, memory: int | None) -> None:
        name = self._focus.name
        every = usages(self._last, snapshot)
        usage, given = every[name], self._given
        start, end = self._last.time - self._started, snapshot.time - self._started
        cpus = usage.used_cpus, usage.spinning_cpus, usage.queued_cpus
        self._given = usage._replace(
            usable_cpus=max(filter(None, (usage.usable_cpus, given.usable_cpus)), default=None),
            held_gpus=max(usage.held_gpus, given.held_gpus),
            suspended_seconds=given.suspended_seconds + usage.suspended_seconds,
        )
        self._gpu_seconds = self._gpu_seconds.plus(usage.gpu_account, end - start)
        account = Account()
        if self._sweeps:
            # With no allocation, all the cores that the command may use are its capacity.
            untried = 0.0 if usage.allocated_cpus else max(self._reach - usage.capacity_cpus, 0.0)
            unknown = min(untried, _unexplained(snapshot, usage))
            account = usage.account.plus({IDLE: untried - unknown, UNKNOWN: unknown})
            ran = end - start - usage.suspended_seconds
            ran *= bool(usage.capacity_cpus or not usage.suspended_seconds)
            self._account = self._account.plus(account, ran)
            self._accounted += ran
            self._unsampled += usage.unsampled_cpus * ran
            account = Account().plus(account, ran / (end - start))
        live = snapshot.live_workloads[name]
        latest = Slice(start, end, *cpus, usage.used_gpus, memory, account)
        self._timeline.add(latest := self._causes.with_work(snapshot, live, latest))
        self._causes.add(snapshot, live, latest)
        self._compiling.add(snapshot, live, latest)
        if self._sweeps and (rest := every.get(self._focus.job or "")):
            self._rest_of_job_seconds += rest.wanted_cpus * (end - start)

    def _judge(self, snapshot: Snapshot) -> None:
        elapsed = snapshot.time - self._started
        window = min(max(_WINDOW_SHARE * elapsed, _SHORTEST_WINDOW), _LONGEST_WINDOW)
        scrapes = self._scrapes
        scrapes.append(to_scrape(snapshot))
        while len(scrapes) > 2 and scrapes[1].time <= snapshot.time - window:
            scrapes.popleft()
        if snapshot.time - scrapes[0].time >= _SHORTEST_WINDOW:
            found = judge(list(scrapes), self._settings, report=True)
            found = shown(found, snapshot, self._focus.name)
            self._episodes.add(found, scrapes[0].time - self._started, elapsed)
            self._firing = {finding.name for finding in found}
            self._verdicts += 1

    def _overall(self, seconds: float, ending: Exit | None) -> WorkloadUsage:
        usage = self._given.with_account(Account().plus(self._account, 1 / (self._accounted or 1)))
        usage = usage._replace(unsampled_cpus=self._unsampled / (self._accounted or 1))
        if slices := self._timeline.slices:
            whole = merged(slices)
            usage = usage._replace(
                used_cpus=whole.used_cpus,
                spinning_cpus=whole.spinning_cpus,
                queued_cpus=whole.queued_cpus,
                used_gpus=whole.used_gpus,
                gpu_account=Account().plus(self._gpu_seconds, 1 / (seconds or 1)),
            )
        if not ending:
            return usage
        # The kernel's totals have the last moments too, but not the orphans.
        swept = (usage.used_cpus or 0.0) * (self._last.time - self._started)
        return usage._replace(
            used_cpus=max(ending.cpu_seconds, swept) / max(seconds - usage.suspended_seconds, 1e-3),
            memory_peak_bytes=max(ending.largest_process_bytes, usage.memory_peak_bytes or 0)
            or None,
        )

    def _findings(self, usage: WorkloadUsage, shared: bool, phased: PhasedRun) -> list[Finding]:
        # Memory is judged by its peak, which an early window cannot know.
        late_peak = (usage.memory_peak_bytes or 0) > (self._given.memory_peak_bytes or 0) * 1.05
        withheld = {_KILLED, *(_ABOUT_THE_REQUEST if shared else ())}
        if late_peak or _MEMORY not in self._firing:
            withheld.add(_MEMORY)
        whole = WorkloadFacts.of_account(usage.workload, usage.account, in_force(self._settings))
        whole.labels = {"workload": usage.workload, "user": usage.user}
        whole.allocated = usage.allocated_cpus
        whole.thread_setting, whole.processes = self._causes.thread_setting()
        if phased.moved and whole.share_of(IDLE) <= whole.limits["lost_ratio"]:
            withheld.add(_IDLE)
        if self._causes.only_warmed_up(self._timeline.slices):
            withheld.add(_SLOW)
        found = []
        if phased.serial:  # only the whole run shows what its serial phases cost
            withheld.add(_SERIAL)
            serial = serial_finding(whole, phased.serial, phased.kind)
            found += [serial] if serial and _SERIAL in enabled(self._settings) else []
        for name, cause in CAUSE_OF.items():  # waits that turned out to be its serial phases
            if cause and name != _IDLE:
                left = usage.account.get(cause.name, 0.0) * self._accounted
                withheld |= {name} if -phased.moved.get(cause.name, 0.0) > left else set()
        found += [over_a_run(each, usage.account) for each in self._lasting(whole, withheld)]
        if _SLOW in enabled(self._settings) and all(each.name != _SLOW for each in found):
            found += self._compiling.notes(whole)
        # A quota sets no cores aside, so its idle cores have had no finding either.
        set_aside = usage.allocated_cpus and self._focus.job
        untried = not set_aside and all(each.name not in (_STUCK, _IDLE) for each in found)
        if untried and _IDLE in enabled(self._settings) and (idle := UNTRIED.loss_of(whole)):
            found.append(Case(UNTRIED, whole, idle, "info").finding())
        return ranked(found)

    def _lasting(self, whole: WorkloadFacts, withheld: set[str]) -> list[Finding]:
        episodes = self._episodes
        found = [each for each in episodes.lasting() if each.name not in withheld]
        counted = [cause.name for f in found if f.warns and (cause := CAUSE_OF.get(f.name))]
        weighed = (
            each
            if (held := episodes.seconds_of(each)) >= LASTING_SECONDS
            else in_a_run(each, held, episodes.judged_until or 0.0, whole, counted)
            for each in found
        )
        return [each for each in weighed if each]

    def _advice(self, ending: Exit | None, judged: bool) -> batch.RequestAdvice:
        focus = self._focus
        if not focus.job or not self._figures:
            return batch.RequestAdvice()
        succeeded = ending is not None and ending.status == 0
        ends_job = succeeded and script.ends_with(focus.supervisor, focus.script)
        return batch.advise(self._last, self._figures, self._past, ends_job, judged)


def _unexplained(snapshot: Snapshot, usage: WorkloadUsage) -> float:
    """Cores that its busy threads could have filled, had they not slept for an unseen reason."""
    workers = worker_count(snapshot.live_workloads[usage.workload], snapshot.interval or 1.0)
    return max(workers - usage.capacity_cpus, 0.0)
