"""The checks without Prometheus: the same tables, applied to one node's scrapes."""

import operator
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from corewatch.checks.catalogue import CHECKS
from corewatch.checks.check import LISTED, PREFIX, Check, Condition, Figure, Sentence
from corewatch.checks.signal import Signal
from corewatch.checks.signals.workloads import JUDGED
from corewatch.checks.thresholds import enabled, in_force
from corewatch.checks.window import Key, Values, Window
from corewatch.model.config import AlertSettings
from corewatch.model.samples import Scrape

Subject = Mapping[str, str]

_COMPARISONS = {">": operator.gt, "<": operator.lt}
_SEVERITIES = ("critical", "warning", "info")


class Finding(NamedTuple):
    alert: str  # with the prefix
    severity: str
    labels: Subject  # workload and user, gpu, collector or aspect; empty for the node
    title: str  # follows the subject's name
    evidence: str
    lost: float  # 0 where `unit` is None
    unit: str | None  # cores or GPUs
    now: str
    next_time: str


def judge(scrapes: Sequence[Scrape], settings: AlertSettings) -> list[Finding]:
    """What is wrong over the time that the scrapes span: gravest first, and then costliest."""
    judgement = _Judgement(Window(scrapes, scrapes[:1]), settings)
    return _ranked([judgement.finding(*case) for case in judgement.alerts(judgement.applying())])


class Watch:
    """Window and hold applied to scrapes as they come, as the rules do. Memory stays flat."""

    def __init__(self, settings: AlertSettings, window: float, hold: float) -> None:
        self._settings = settings
        self._window = window
        self._hold = hold
        self._scrapes: list[Scrape] = []
        self._last_applied: dict[tuple[str, Key], float] = {}
        self._pending_since: dict[tuple[str, Key], float] = {}

    def add(self, scrape: Scrape) -> list[Finding]:
        """What is firing after this scrape."""
        now = scrape.time
        judgement = _Judgement(self._advance(scrape), self._settings)
        self._last_applied = {
            case: time for case, time in self._last_applied.items() if now - time < self._window
        } | dict.fromkeys(judgement.applying(), now)
        self._pending_since = {
            case: self._pending_since.get(case, now)
            for case in judgement.alerts(list(self._last_applied))
        }
        firing = [case for case, since in self._pending_since.items() if now - since >= self._hold]
        return _ranked([judgement.finding(*case) for case in firing])

    def _advance(self, scrape: Scrape) -> Window:
        start = scrape.time - self._window
        scrapes = self._scrapes
        scrapes.append(scrape)
        del scrapes[: bisect_left(scrapes, start - self._window, key=_time)]
        inside = scrapes[bisect_left(scrapes, start, key=_time) :]
        return Window(inside, scrapes[: bisect_right(scrapes, start, key=_time)])


def replay(
    scrapes: Sequence[Scrape], settings: AlertSettings, window: float, hold: float
) -> Iterator[tuple[float, list[Finding]]]:
    """The time of each scrape of a recording, and what is firing then."""
    watch = Watch(settings, window, hold)
    return ((scrape.time, watch.add(scrape)) for scrape in scrapes)


class _Judgement:
    """The checks over one window. A case is a check's name and its subject's label values."""

    def __init__(self, window: Window, settings: AlertSettings) -> None:
        self._window = window
        self._thresholds = in_force(settings)
        self._enabled = enabled(settings)
        self._values: dict[Signal, Values] = {}
        self._indexes: dict[tuple[Signal, Key], dict[Key, list[tuple[Subject, float]]]] = {}
        self._applying = [
            (check.name, key)
            for check in CHECKS.values()
            for key in self._of(check.cost)
            if self._applies(check, _subject(check.name, key))
        ]

    def applying(self) -> list[tuple[str, Key]]:
        return self._applying

    def alerts(self, explanations: Sequence[tuple[str, Key]]) -> Iterator[tuple[str, Key]]:
        for name, key in self._applying:
            subject = _subject(name, key)
            judged = "workload" not in subject or self._rows(JUDGED, subject)
            explained = any(
                other in CHECKS[name].yields_to and _agree(subject, _subject(other, other_key))
                for other, other_key in explanations
            )
            if name in self._enabled and judged and not explained:
                yield name, key

    def finding(self, name: str, key: Key) -> Finding:
        check, subject = CHECKS[name], _subject(name, key)
        owner = self._rows(JUDGED, subject)[0][0] if "workload" in subject else {}
        return Finding(
            alert=PREFIX + name,
            severity=check.severity,
            labels={**subject, **owner},
            title=check.title,
            evidence=self._text(check.evidence, subject),
            lost=self._of(check.cost)[key] if check.unit else 0.0,
            unit=check.unit,
            now=self._text(check.now, subject),
            next_time=self._text(check.next_time, subject),
        )

    def _of(self, signal: Signal) -> Values:
        if signal not in self._values:
            self._values[signal] = signal.compute(self._window, *map(self._of, signal.inputs))
        return self._values[signal]

    def _rows(self, signal: Signal, subject: Subject) -> list[tuple[Subject, float]]:
        """The signal's series that agree with the subject on the labels that both have."""
        shared = tuple(label for label in signal.labels if label in subject)
        if (index := self._indexes.get((signal, shared))) is None:
            index = self._indexes[signal, shared] = {}
            for key, value in self._of(signal).items():
                labels = dict(zip(signal.labels, key, strict=True))
                index.setdefault(tuple(labels[x] for x in shared), []).append((labels, value))
        return index.get(tuple(subject[label] for label in shared), [])

    def _applies(self, check: Check, subject: Subject) -> bool:
        return self._all(check.requires, subject) and (
            not check.any_of or any(self._all(c, subject) for c in check.any_of.values())
        )

    def _all(self, conditions: Sequence[Condition], subject: Subject) -> bool:
        return all(self._met(condition, subject) != condition.negated for condition in conditions)

    def _met(self, condition: Condition, subject: Subject) -> bool:
        values = [
            value
            for labels, value in self._rows(condition.signal, subject)
            if all(labels[label] in allowed.split("|") for label, allowed in condition.match)
        ]
        if condition.comparison is None:
            return bool(values)
        compare = _COMPARISONS[condition.comparison]
        return any(compare(value, self._thresholds[condition.threshold]) for value in values)

    def _text(self, sentences: Sequence[Sentence], subject: Subject) -> str:
        text = ""
        for sentence in sentences:
            measured = all(self._rows(figure.signal, subject) for figure in sentence.figures)
            if measured and self._all(sentence.when, subject):
                for part in sentence.parts:
                    text += part if isinstance(part, str) else self._figure(part, subject)
                text += "" if sentence.ends_line else " "
        return text.strip()

    def _figure(self, figure: Figure, subject: Subject) -> str:
        rows = sorted(self._rows(figure.signal, subject), key=lambda row: -row[1])
        if figure.style in figure.signal.labels:
            return ", ".join(labels[figure.style] for labels, _ in rows[:LISTED])
        value = rows[0][1]
        if figure.style == "gib":
            return f"{value / 2**30:.2f}"
        return f"{value:.0%}" if figure.style == "percent" else f"{value:.{figure.style}f}"


def _subject(name: str, key: Key) -> Subject:
    return dict(zip(CHECKS[name].cost.labels, key, strict=True))


def _agree(one: Subject, other: Subject) -> bool:
    return all(other.get(label, value) == value for label, value in one.items())


def _ranked(findings: list[Finding]) -> list[Finding]:
    """A GPU is worth many cores, so lost GPUs come first."""
    return sorted(
        findings, key=lambda f: (_SEVERITIES.index(f.severity), f.unit != "GPUs", -f.lost)
    )


def _time(scrape: Scrape) -> float:
    return scrape.time
