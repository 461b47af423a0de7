"""corewatch explain: watch for a few seconds, and say what is wrong."""

import sys
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

from rich.console import Console
from rich.progress import BarColumn, Progress
from rich.text import Text

from corewatch.daemon.metrics.catalogue import to_scrape
from corewatch.findings.judge import judge
from corewatch.findings.lasting import in_both_halves
from corewatch.findings.thresholds import in_force
from corewatch.model.config import AlertSettings
from corewatch.model.errors import UserError
from corewatch.model.findings import Finding, ranked
from corewatch.model.snapshot import Snapshot, Visibility
from corewatch.model.text import count, duration, printable
from corewatch.model.workloads import LiveWorkload
from corewatch.views.terminal import account_bar, prose
from corewatch.views.terminal.code_lines import CodeTotals, code_lines
from corewatch.views.terminal.shown import shown, unseen
from corewatch.views.terminal.table import WorkloadTable
from corewatch.views.terminal.terminal_json import document
from corewatch.views.terminal.usage import WorkloadUsage, usages
from corewatch.views.terminal.young_compiling import unless_warming_up

_SHORTEST_INTERVAL = 0.5
_MOST_SWEEPS = 30
# Busy threads show in the second sweep, and their spinning in the third.
_WARM_UP_SWEEPS = 2
_NOTABLE_CPUS = 0.05
_LISTED_WORKLOADS = 8


class Target(NamedTuple):
    """With neither, the whole node."""

    pid: int | None = None
    workload: str | None = None

    def includes(self, live: LiveWorkload) -> bool:
        if self.pid is not None:
            return any(process.pid == self.pid for process in live.processes)
        return self.workload is None or printable(self.workload) == live.workload.name


class Explanation(NamedTuple):
    seconds: float
    cpus: int | None
    workload: str | None
    ended: bool
    usages: list[WorkloadUsage]
    newcomers: set[str]  # began too late to be judged
    findings: list[Finding]
    unseen: list[Visibility]


def explain(
    sweep: Callable[[], Snapshot], settings: AlertSettings, target: Target, seconds: float
) -> Explanation:
    snapshots = [sweep()]
    name = _find(target, snapshots[0])
    ended = False
    for snapshot in _watch(sweep, snapshots[0].time, seconds):
        if ended := bool(name) and name not in snapshot.live_workloads:
            break
        snapshots.append(snapshot)
    judged, last = snapshots[_WARM_UP_SWEEPS:], snapshots[-1]
    if len(judged) < 2:
        raise UserError(f"{name} ended before it could be judged")
    found = shown(judge([to_scrape(each) for each in judged], settings), last, name)
    middle, least = judged[len(judged) // 2], in_force(settings)["lost_ratio"]
    halves = usages(judged[0], middle), usages(middle, last) if middle is not last else {}
    found = ranked(
        in_both_halves(
            each, [h[each.workload].account for h in halves if each.workload in h], least
        )
        for each in (unless_warming_up(finding, judged) for finding in found)
    )
    troubled = {finding.workload for finding in found}
    code = CodeTotals(snapshots[1:])
    listed = [
        code.added_to(usage)
        for usage in usages(judged[0], last).values()
        if (usage.workload == name if name else usage.workload in troubled or _notable(usage))
    ]
    return Explanation(
        seconds=last.time - snapshots[0].time,
        cpus=len(last.node.cores) if last.node else None,
        workload=name,
        ended=ended,
        usages=sorted(listed, key=lambda usage: -usage.wanted_cpus),
        newcomers=last.live_workloads.keys() - judged[0].live_workloads.keys(),
        findings=found,
        # A clean bill of health for the node comes with every caveat.
        unseen=unseen(last, [usage.workload for usage in listed] if name or found else ()),
    )


def write(explanation: Explanation, as_json: bool) -> None:
    if as_json:
        parts = explanation.usages, explanation.findings, explanation.unseen
        print(document(explanation.seconds, *parts), end="", flush=True)
    else:
        console = prose.console_on(sys.stdout)
        prose.show(console, _lines(explanation, prose.page_width(console)))


def _find(target: Target, snapshot: Snapshot) -> str | None:
    if target.pid is not None:
        for name, live in snapshot.live_workloads.items():
            if target.includes(live):
                return name
        raise UserError(f"no process with PID {target.pid} can be seen")
    if target.workload is None:
        return None
    if (name := printable(target.workload)) not in snapshot.live_workloads:
        raise UserError(f"no workload '{name}' can be seen; corewatch top lists them")
    return name


def _watch(sweep: Callable[[], Snapshot], start: float, seconds: float) -> Iterator[Snapshot]:
    sweeps = min(round(seconds / _SHORTEST_INTERVAL), _MOST_SWEEPS)
    console = Console(stderr=True)
    progress = Progress(
        "Watching",
        BarColumn(),
        "{task.remaining:.0f} s",
        console=console,
        auto_refresh=False,
        transient=True,
        disable=not console.is_interactive,
    )
    task = progress.add_task("", total=seconds)
    with progress:
        for number in range(1, sweeps + 1):
            # After a slow sweep, the next interval must still be long enough to measure.
            due = max(start + seconds * number / sweeps, time.monotonic() + _SHORTEST_INTERVAL / 2)
            while (left := due - time.monotonic()) > 0:
                time.sleep(min(left, 1.0))
                progress.update(
                    task, completed=min(time.monotonic() - start, seconds), refresh=True
                )
            yield sweep()


def _notable(usage: WorkloadUsage) -> bool:
    suspended_job = bool(usage.suspended_seconds and usage.allocated_cpus)
    return usage.wanted_cpus >= _NOTABLE_CPUS or usage.held_gpus > 0 or suspended_job


def _lines(explanation: Explanation, width: int) -> Iterator[Text]:
    yield from prose.paragraph(_headline(explanation), width, "bold")
    for finding in explanation.findings:
        yield Text()
        yield from prose.finding_lines(finding, width)
    for usage in explanation.usages:
        if text := account_bar.unexplained(usage.account, explanation.unseen):
            yield Text()
            yield from prose.paragraph(f"{usage.workload}: {text}", width)
    if listed := explanation.usages:
        table = WorkloadTable(width, explanation.findings)
        yield from (Text(), table.header())
        for usage in listed[:_LISTED_WORKLOADS]:
            yield table.row(usage, judged=usage.workload not in explanation.newcomers)
        if len(listed) > _LISTED_WORKLOADS:
            yield Text(f"and {len(listed) - _LISTED_WORKLOADS} more", "dim")
        alone = len(listed) == 1 and listed[0].capacity_cpus
        yield from account_bar.key(listed[0].account) if alone else [account_bar.legend()]
        if alone and not any(finding.warns for finding in explanation.findings):
            caveat = account_bar.caveat(listed[0].account, listed[0].unsampled_cpus)
            yield from prose.paragraph(caveat, width)
        for usage in listed[:_LISTED_WORKLOADS]:
            title = (
                "Where its time goes"
                if len(listed) == 1
                else f"Where the time of {usage.workload} goes"
            )
            yield from code_lines(usage, title, width)
    yield from prose.unseen_lines(explanation.unseen, width)


def _headline(explanation: Explanation) -> str:
    what = explanation.workload or (
        count(explanation.cpus, "core") if explanation.cpus else "this node"
    )
    warnings = sum(finding.warns for finding in explanation.findings)
    verdict = count(warnings, "warning") if warnings else "no warnings"
    ended = ", until it ended" if explanation.ended else ""
    caveat = " in what could be seen" if explanation.unseen and not warnings else ""
    return f"Watched {what} for {duration(explanation.seconds)}{ended}: {verdict}{caveat}."
