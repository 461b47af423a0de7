"""The process that sweeps while the command runs, and writes the report."""

import json
import math
import os
import select
import time
from collections.abc import Callable

from corewatch.model.config import AlertSettings
from corewatch.model.snapshot import Snapshot
from corewatch.terminal import prose
from corewatch.terminal.focus import CommandFocus
from corewatch.terminal.run import report, slurm
from corewatch.terminal.run.output import Output
from corewatch.terminal.run.recorder import Recorder
from corewatch.terminal.run.supervisor import TERMINATING, Ending, Job

# The pause between sweeps is a share of the run so far, so a long run pays almost nothing.
_PAUSE_SHARE = 1 / 50
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.5, 15.0
_SAVE_SECONDS = 10.0
# Slurm may kill the rest of a job the moment that its script ends, so the report comes first.
_BEFORE_THE_LIMIT = 5.0
_AFTER_SIGTERM = 1.0
_FRESH_SECONDS = 120.0


def focus_on(job: Job) -> CommandFocus:
    return CommandFocus(os.path.basename(job.command[0]), job.pid, job.supervisor, os.getpid())


class Watcher:
    def __init__(
        self, job: Job, focus: CommandFocus, settings: AlertSettings, output: Output, as_json: bool
    ) -> None:
        self._job = job
        self._focus = focus
        self._output = output
        self._as_json = as_json
        self._recorder = Recorder(focus, settings, job.started)
        self._written = -math.inf
        self._sweep_at = 0.0
        self._limit_at: float | None = None  # None until it is looked up
        self._terminated_at = math.inf

    def watch(self, sweep: Callable[[], Snapshot]) -> None:
        while True:
            due = min(self._sweep_at, self._limit_at or math.inf, self._terminated_at)
            if not select.select([self._job.news], [], [], max(0.0, due - time.monotonic()))[0]:
                self._do_what_is_due(sweep)
                continue
            events = [json.loads(line) for line in os.read(self._job.news, 1 << 16).splitlines()]
            if not events or events[-1] != TERMINATING:
                self._write(Ending(*events[-1]) if events else None)
                return
            self._terminated_at = min(self._terminated_at, time.monotonic() + _AFTER_SIGTERM)

    def _do_what_is_due(self, sweep: Callable[[], Snapshot]) -> None:
        now = time.monotonic()
        if now >= self._terminated_at:
            self._terminated_at = math.inf
            self._write(None)
        if self._limit_at and now >= self._limit_at:
            self._near_the_limit()
        if now >= self._sweep_at:
            snapshot = sweep()
            self._recorder.add(snapshot)
            elapsed = snapshot.time - self._job.started
            pause = min(max(_PAUSE_SHARE * elapsed, _SHORTEST_PAUSE), _LONGEST_PAUSE)
            self._sweep_at = max(snapshot.time + pause, time.monotonic() + pause / 2)
            if self._output.rewritable and now - self._written > _SAVE_SECONDS:
                self._write(None)
            if self._focus.job and self._limit_at is None:
                self._plan_for_limit(slurm.stated_seconds_left() or slurm.queried_seconds_left())

    def _plan_for_limit(self, left: float | None) -> None:
        self._limit_at = time.monotonic() + (math.inf if left is None else left - _BEFORE_THE_LIMIT)

    def _near_the_limit(self) -> None:
        left = slurm.queried_seconds_left()
        extended = left is not None and left > 2 * _BEFORE_THE_LIMIT
        self._plan_for_limit(left if extended else None)
        if not extended:
            self._write(None)

    def _write(self, ending: Ending | None) -> None:
        """A stream that has just had the report gets only the news of the end."""
        now, output, command = time.monotonic(), self._output, self._job.command
        repeated = not output.rewritable and now - self._written < _FRESH_SECONDS
        if repeated and (self._as_json or not ending):
            return
        self._written = now
        summary = self._recorder.summary(now, ending)
        if self._as_json:
            text = report.as_json(command, summary)
        else:
            render = report.heading if repeated else report.lines
            with open(output.descriptor, "w", closefd=False) as file:
                console = prose.console_on(file)
                with console.capture() as captured:
                    prose.show(console, render(command, summary, prose.page_width(console)))
            text = captured.get()
        output.write(text, final=ending is not None)
