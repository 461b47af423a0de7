"""The config file: groups, ignored processes, series limits, alerts and privacy."""

import re
from collections.abc import Mapping

from corewatch.config.document import Value, one_of, parse, read_bytes
from corewatch.model.config import CAPTURE, AlertSettings, Config, GroupRule, Limits, Match
from corewatch.model.errors import UserError

MAX_SERIES_LIMIT = 100_000
_PATTERNS = ("command_line", "user", "cgroup")


def load_config(path: str) -> Config:
    top = parse(read_bytes(path), path).fields("groups", "ignore", "limits", "alerts", "privacy")
    hide_names = top["privacy"].fields("hide_names")["hide_names"]
    return Config(
        groups=tuple(_group(rule) for rule in top["groups"].items()),
        ignore=tuple(_match(rule, rule.fields(*_PATTERNS)) for rule in top["ignore"].items()),
        limits=_limits(top["limits"]),
        alerts=_alerts(top["alerts"]),
        hide_names=hide_names.boolean() if hide_names else False,
    )


def _group(rule: Value) -> GroupRule:
    fields = rule.fields("name", *_PATTERNS)
    if not fields["name"]:
        raise rule.error("expected a name")
    name = fields["name"].text()
    if not name.strip() or not name.isprintable():
        raise fields["name"].expected("a name on one line")
    match = _match(rule, fields)
    if "$" in CAPTURE.sub("", name) or re.search(r"\\[0-9g]|\{\{", name):
        raise fields["name"].expected("captures written as $1 or ${name}")
    captures = _captures(match)
    for reference in CAPTURE.finditer(name):
        if reference[1].strip("{}") not in captures:
            known = one_of([f"${{{c}}}" for c in captures]) if captures else "a (group) for it"
            raise fields["name"].error(f"no pattern captures {reference[0]}; expected {known}")
    return GroupRule(name, match)


def _captures(match: Match) -> list[str]:
    numbered = range(1, match.command_line.groups + 1) if match.command_line else ()
    patterns = filter(None, (match.command_line, match.user, match.cgroup))
    return [*map(str, numbered), *(name for pattern in patterns for name in pattern.groupindex)]


def _match(rule: Value, fields: Mapping[str, Value]) -> Match:
    # A pattern left blank is an error: dropping it would widen the rule.
    patterns = {key: _pattern(fields[key]) for key in _PATTERNS if fields[key].node}
    if not patterns:
        raise rule.error(f"expected {one_of(_PATTERNS)}")
    return Match(**patterns)


def _pattern(value: Value) -> re.Pattern[str]:
    text = value.text("a regular expression").rstrip("\n")  # a block scalar ends in a newline
    if not text:
        raise value.expected("a regular expression")
    try:
        return re.compile(text)
    except (re.error, OverflowError, RecursionError) as error:
        raise value.error(f"expected a regular expression: {str(error)!r}") from None


def _limits(section: Value) -> Limits:
    fields = section.fields("processes", "workloads")
    return Limits(**{key: v.integer(0, MAX_SERIES_LIMIT) for key, v in fields.items() if v})


def _alerts(section: Value) -> AlertSettings:
    fields = section.fields("disabled", "thresholds")
    disabled = frozenset(_alert_name(item) for item in fields["disabled"].items())
    thresholds = {}
    for name, value in fields["thresholds"].mapping().items():
        thresholds[name] = value.number()
        _validate(AlertSettings(thresholds={name: thresholds[name]}), value)
    return AlertSettings(disabled, thresholds)


def _alert_name(item: Value) -> str:
    name = item.text("an alert's name").removeprefix("Corewatch")
    _validate(AlertSettings(disabled=frozenset({name})), item)
    return name


def _validate(settings: AlertSettings, where: Value) -> None:
    from corewatch.checks.thresholds import validate  # only a file that tunes alerts loads them

    try:
        validate(settings)
    except UserError as error:
        raise where.error(str(error)) from None
