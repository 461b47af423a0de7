"""What a blind case is, and when its report is right."""

import re
from dataclasses import dataclass

from testbed.scoreboard.case import Job

TEXT = ("title", "evidence", "now", "next_time")


@dataclass(frozen=True)
class Invocation:
    command: str  # for env(1), in a directory that holds its sources and what `build` made
    build: str = ""  # for the shell
    quota: float | None = None  # CPUs
    inputs: tuple[str, ...] = ()  # targets of programs/inputs.mk
    ends: bool = False  # by itself, so that its throughput is that of the whole run
    onset: float = 0.5  # seconds until it reports work at a steady pace
    sources: str = "blind"  # its folder in programs/

    @property
    def job(self):
        return Job(self.command, self.quota)


@dataclass(frozen=True)
class Trial:
    name: str
    about: str
    program: Invocation
    twin: Invocation | None = None  # of a sick case: the same work, cured
    alerts: tuple[str, ...] = ()  # any of these is right
    says: tuple[str, ...] = ()  # patterns that the findings' text must all match

    def fault(self, findings):
        """What is wrong with these findings of `corewatch run --json`, or None."""
        raised = {f["alert"].removeprefix("Corewatch"): f for f in findings}
        warned = {alert for alert, finding in raised.items() if finding["severity"] != "info"}
        if others := warned - set(self.alerts):
            return " + ".join(sorted(others))
        if not self.alerts:
            return None
        # IdleAllocation is never more than a note.
        if not (found := (warned | {"IdleAllocation"}) & set(self.alerts) & raised.keys()):
            return "none"
        text = " ".join(raised[alert][part] or "" for alert in found for part in TEXT)
        lacking = [words for words in self.says if not re.search(words, text, re.IGNORECASE)]
        return f"{' + '.join(sorted(found))}, without `{lacking[0]}`" if lacking else None


def sick(alerts, name, about, program, twin, *says):
    return Trial(name, about, program, twin, tuple(alerts.split()), says)
