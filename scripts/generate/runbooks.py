"""A runbook page for each alert, and the reference of thresholds and recorded series."""

from corewatch.checks import runbooks
from corewatch.checks.catalogue import CHECKS, SIGNALS
from corewatch.checks.check import PREFIX, Check, Condition
from corewatch.checks.thresholds import THRESHOLDS, allowed

_NOTICE = "<!-- Written by `make generate` from exporter/corewatch/checks/. -->"


def files() -> dict[str, str]:
    pages = {f"docs/runbooks/{name}.md": _runbook(name) for name in runbooks.names()}
    return pages | {"docs/runbooks/README.md": _index(), "docs/rules.md": _reference()}


def _page(title: str, *blocks: str) -> str:
    return "\n\n".join([_NOTICE, f"# {title}", *blocks]) + "\n"


def _table(headings: tuple[str, ...], rows: list[tuple[str, ...]]) -> str:
    lines = [headings, ("---",) * len(headings), *rows]
    return "\n".join("| " + " | ".join(c.replace("|", "\\|") for c in row) + " |" for row in lines)


def _runbook(name: str) -> str:
    runbook = runbooks.runbook(name)
    sections = (f"## {heading}\n\n{text}" for heading, text in runbook.sections)
    return _page(runbook.title, *sections, *_conditions(CHECKS[name.removeprefix(PREFIX)]))


def _conditions(check: Check) -> list[str]:
    rows = [("always", check.requires)] if check.requires else []
    rows += [(f"one of: {text}", conditions) for text, conditions in check.any_of.items()]
    if not rows:
        return []
    cells = [(when, "<br>".join(map(_condition, conditions))) for when, conditions in rows]
    blocks = ["## When it fires", _table(("Needed", "Conditions"), cells)]
    if check.yields_to:
        blocks.append(f"It gives way to {', '.join(f'`{name}`' for name in check.yields_to)}.")
    return blocks


def _condition(condition: Condition) -> str:
    matchers = ",".join(f'{label}=~"{values}"' for label, values in condition.match)
    text = f"`{condition.signal}{{{matchers}}}`" if matchers else f"`{condition.signal}`"
    if condition.comparison:
        default = THRESHOLDS[condition.threshold].default
        text += f" {condition.comparison} {default:.15g} (`{condition.threshold}`)"
    return f"not {text}" if condition.negated else text


def _index() -> str:
    rows = [
        (f"[{PREFIX}{name}]({PREFIX}{name}.md)", check.severity, f"{_subject(check)} {check.title}")
        for name, check in CHECKS.items()
    ]
    served = "Each exporter also serves these at `/runbooks/ALERT`."
    return _page("Runbooks", served, _table(("Alert", "Severity", "Says"), rows))


def _subject(check: Check) -> str:
    return " of ".join(label.upper() for label in check.cost.labels) or "NODE"


def _reference() -> str:
    thresholds = [
        (f"`{name}`", f"{t.default:.15g}", allowed(t), t.meaning) for name, t in THRESHOLDS.items()
    ]
    series = [(str(s), s.labels, s.help, s.across_nodes) for s in SIGNALS if s.promql]
    series += [
        (c.record, c.cost.labels, f"`{c.cost}` wherever `{name}` applies.", c.across_nodes)
        for name, c in CHECKS.items()
    ]

    def recorded(across_nodes: bool) -> str:
        rows = [
            (f"`{name}`", ", ".join(labels), meaning)
            for name, labels, meaning, across in sorted(series)
            if across == across_nodes
        ]
        return _table(("Series", "Labels", "Meaning"), rows)

    return _page(
        "Thresholds and recorded series",
        "[Alerts](alerts.md) says how to change a threshold. Each [runbook](runbooks/README.md) "
        "lists those that its alert reads.",
        "## Thresholds",
        _table(("Name", "Default", "Range", "Meaning"), thresholds),
        "## Recorded series",
        "Each covers the window and keeps its target's labels. Those named `_cpus` are in cores. "
        "Demand is time spent running or queued.",
        "### Group `corewatch`",
        recorded(across_nodes=False),
        "### Group `corewatch-across-nodes`",
        recorded(across_nodes=True),
    )
