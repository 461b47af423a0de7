"""The checks as a Prometheus rule file."""

import re
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

import yaml

from corewatch.checks import annotations
from corewatch.checks.catalogue import CHECKS, SIGNALS
from corewatch.checks.check import PREFIX, Check, Condition
from corewatch.checks.signal import SAME_JOB
from corewatch.checks.signals.workloads import JUDGED
from corewatch.checks.thresholds import enabled, in_force, validate
from corewatch.checks.window import Labels
from corewatch.model.config import AlertSettings
from corewatch.model.errors import UserError

Rule = dict[str, Any]

_UNITS = {"w": 604_800, "d": 86_400, "h": 3600, "m": 60, "s": 1}
_DURATION = re.compile("".join(rf"(?:([0-9]{{1,7}}){unit})?" for unit in _UNITS))
_HEADER = "# Written by `corewatch rules`. Change thresholds in the config file, not here.\n"


class Options(NamedTuple):
    """All of it text, which goes into the rules as it is; so a chart can pass placeholders."""

    window: str
    hold: str
    thresholds: Mapping[str, str]
    alerts: Collection[str] = tuple(CHECKS)
    runbook_url: str = "http://{{ $labels.instance }}/runbooks/"


def render_rules(window: str, hold: str, settings: AlertSettings) -> str:
    validate(settings)
    _check_duration("--window", window, least=2)
    _check_duration("--for", hold, least=0)
    thresholds = {name: f"{value:.15g}" for name, value in in_force(settings).items()}
    groups = rule_groups(Options(window, hold, thresholds, enabled(settings)))
    return _HEADER + to_yaml({"groups": groups})


def rule_groups(options: Options) -> list[dict[str, Any]]:
    """The second group reads only recorded series, so it can run above shards."""
    return [
        {"name": "corewatch", "rules": _rules(options, across_nodes=False)},
        {"name": "corewatch-across-nodes", "rules": _rules(options, across_nodes=True)},
    ]


def to_yaml(document: object) -> str:
    return yaml.dump(document, Dumper=_BlockDumper, sort_keys=False, width=10_000)


def _check_duration(flag: str, text: str, least: int) -> None:
    if not text or not (found := _DURATION.fullmatch(text)):
        raise UserError(f"{flag}: {text!r} is not a duration such as 30s, 5m or 1h30m")
    counts = zip(found.groups("0"), _UNITS.values(), strict=True)
    if not least <= sum(int(count) * unit for count, unit in counts) <= _UNITS["w"]:
        raise UserError(f"{flag}: {text} is not between {least}s and 1w")


def _rules(options: Options, across_nodes: bool) -> list[Rule]:
    """Signals, then where each check applies, then alerts: each reads what came before."""
    checks = [check for check in CHECKS.values() if check.across_nodes == across_nodes]
    return [
        *(
            {"record": str(signal), "expr": signal.promql.replace("$window", options.window)}
            for signal in SIGNALS
            if signal.promql and signal.across_nodes == across_nodes
        ),
        *({"record": check.record, "expr": _applies(check, options)} for check in checks),
        *(_alert(check, options) for check in checks if check.name in options.alerts),
    ]


def _applies(check: Check, options: Options) -> str:
    def clauses(conditions: tuple[Condition, ...]) -> list[str]:
        return [_clause(c, check.cost.labels, options.thresholds) for c in conditions]

    lines = [str(check.cost), *clauses(check.requires)]
    for index, (description, conditions) in enumerate(check.any_of.items()):
        first, *rest = clauses(conditions)
        plain = conditions[0].signal.labels == check.cost.labels and not conditions[0].negated
        start = [first.removeprefix("and ")] if plain else [str(check.cost), first]
        lines += ["  or" if index else "and (", f"  # {description}"]
        lines += [f"  {line}" for line in (*start, *rest)]
    return "\n".join([*lines, ")"] if check.any_of else lines)


def _clause(condition: Condition, subject: Labels, thresholds: Mapping[str, str]) -> str:
    series = str(condition.signal)
    if condition.match:
        series += "{" + ",".join(f'{label}=~"{text}"' for label, text in condition.match) + "}"
    if condition.comparison:
        series += f" {condition.comparison} {thresholds[condition.threshold]}"
    operator = "unless" if condition.negated else "and"
    return f"{operator} {_matching(subject, condition.signal.labels)}{series}"


def _matching(one: Labels, other: Labels) -> str:
    """Target labels are a site's own, so a match names only the labels that it leaves out."""
    unshared = sorted(set(one) ^ set(other))
    return f"ignoring ({', '.join(unshared)}) " if unshared else ""


def _alert(check: Check, options: Options) -> Rule:
    subject = check.cost.labels
    texts = {"description": check.evidence, "now": check.now, "next_time": check.next_time}
    return {
        "alert": PREFIX + check.name,
        "expr": _unexplained(check, options.window),
        "for": options.hold,
        "labels": {"severity": check.severity},
        "annotations": {
            "summary": annotations.summary(check),
            **{
                name: annotations.template(sentences, subject, options.thresholds)
                for name, sentences in texts.items()
            },
            "runbook_url": options.runbook_url + PREFIX + check.name,
        },
    }


def _unexplained(check: Check, window: str) -> str:
    """A better explanation counts for a window more, while its traces leave the other signals."""
    subject = check.cost.labels
    lines = [check.record]
    if "workload" in subject:
        lines.append(f"* {_matching(subject, JUDGED.labels)}group_left (user) {JUDGED}")
        subject = (*subject, "user")
    for other in map(CHECKS.__getitem__, check.yields_to):
        recent = f"last_over_time({other.record}[{window}])"
        unless = f"unless {_matching(subject, other.cost.labels)}"
        if other.across_nodes:  # it speaks for the workload's other nodes
            recent = f"(\n  {check.record} and on ({SAME_JOB}) {recent}\n  unless {recent}\n)"
        lines.append(unless + recent)
    return "\n".join(lines)


class _BlockDumper(yaml.SafeDumper):
    """Text of several lines is written as a block, which people can read."""


_BlockDumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar(
        "tag:yaml.org,2002:str", text, style="|" if "\n" in text else None
    ),
)
