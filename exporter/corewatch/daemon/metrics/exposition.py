"""A snapshot as text.

prometheus-client's encoders escape and sort every label of every sample anew, which costs more
than the whole sweep. A test holds this output equal to theirs.
"""

from collections.abc import Iterator, Sequence

from msgspec import json

from corewatch.daemon.metrics.catalogue import TABLES, Family, families_of
from corewatch.daemon.metrics.declare import LabelValues
from corewatch.model.snapshot import Snapshot

_SPARE = 1.25  # label texts kept, for each series
_ESCAPES = str.maketrans({"\\": r"\\", "\n": r"\n", '"': r"\""})


class _LabelTexts(dict[LabelValues, bytes]):
    """The text between a metric's name and its value, made once for all scrapes."""

    def __init__(self, names: tuple[str, ...]) -> None:
        self._template = "{" + ",".join(f'{name}="%s"' for name in names) + "} " if names else " "

    def __missing__(self, values: LabelValues) -> bytes:
        joined = "".join(values)
        plain = '"' not in joined and "\\" not in joined and "\n" not in joined
        escaped = values if plain else tuple(value.translate(_ESCAPES) for value in values)
        text = self[values] = (self._template % escaped).encode()
        return text


# By label names: kept from scrape to scrape, until many are of series that have ended.
_kept: dict[tuple[str, ...], _LabelTexts] = {}


class _Lines:
    """One metric's. Most have the labels of the last scrape, and half have its values too."""

    def __init__(self, family: Family) -> None:
        if (texts := _kept.get(family.label_names)) is None:
            texts = _kept[family.label_names] = _LabelTexts(family.label_names)
        self.labels, self._values, self._text = family.labels, list[float](), b""
        self._parts = [f"\n{family.metric.name}".encode()] * (3 * len(self.labels)) + [b"\n"]
        self._parts[1::3] = map(texts.__getitem__, self.labels)

    def text(self, values: list[float]) -> bytes:
        if values != self._values:
            parts = self._parts.copy()
            parts[2::3] = _numbers(values)
            self._values, self._text = values, b"".join(parts)
        return self._text


_lines: dict[str, _Lines] = {}  # by metric
_lasting: dict[int, tuple[object, list[Family]]] = {}  # by table, with what they were made from


def render(snapshot: Snapshot, openmetrics: bool = False) -> bytes:
    return b"".join(text_parts(snapshot, openmetrics))


def text_parts(snapshot: Snapshot, openmetrics: bool) -> list[bytes]:
    parts = []
    most_series: dict[tuple[str, ...], int] = {}
    before = _lines.copy()
    _lines.clear()
    for found in _families(snapshot):
        metric, label_names, labels, values = found
        name = metric.name
        family = name.removesuffix("_total") if openmetrics else name
        parts.append(f"# HELP {family} {metric.help}\n# TYPE {family} {metric.kind}".encode())
        most_series[label_names] = max(len(labels), most_series.get(label_names, 0))
        last = before.get(name)
        lines = _lines[name] = last if last and last.labels == labels else _Lines(found)
        parts.append(lines.text(values))
    for label_names, texts in [*_kept.items()]:
        if len(texts) > _SPARE * most_series.get(label_names, 0):
            texts.clear()
    if openmetrics:
        parts.append(b"# EOF\n")
    return parts


def _families(snapshot: Snapshot) -> Iterator[Family]:
    records = [each.workload for each in snapshot.workloads], snapshot.with_evidence
    for number, table in enumerate(TABLES):
        if table.lasting and _lasting.get(number, (None,))[0] != records:
            _lasting[number] = records, [*families_of(table, snapshot)]
        yield from _lasting[number][1] if table.lasting else families_of(table, snapshot)


def _numbers(values: Sequence[float]) -> list[bytes]:
    """Several times as fast as `repr`, but JSON has no word for what is not finite."""
    text = json.encode(floats := [*map(float, values)])
    return [b"%r" % each for each in floats] if b"null" in text else text[1:-1].split(b",")
