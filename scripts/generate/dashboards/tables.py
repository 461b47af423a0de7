"""Tables: a column for each label, then one for each query."""

from typing import NamedTuple

from grafana_foundation_sdk.builders import table as builders

from scripts.generate.dashboards.board import cell, row_link
from scripts.generate.dashboards.colours import NEUTRAL, TROUBLE
from scripts.generate.dashboards.panels import COUNT, describe, properties, rows, transformation


class Label(NamedTuple):
    name: str
    title: str
    width: int | None = None
    link: dict | None = None


class Column(NamedTuple):
    title: str
    query: str
    colour: str = NEUTRAL
    unit: str = COUNT
    decimals: int = 1
    width: int = 90


NODE = Label("instance", "Node", link=row_link("node", instance=cell("instance")))
USER = Label("user", "User", 100)
WORKLOAD = Label("workload", "Workload", link=row_link("workload", workload=cell("workload")))
# A service or a command has the same name on other nodes, where it is another workload.
WORKLOAD_ON_NODE = WORKLOAD._replace(
    link=row_link("workload", workload=cell("workload"), instance=cell("instance"))
)


def table(title, description, labels, *columns, width=12, height=9, absent="-"):
    """Sorted by the first column, largest first. The queries' rows are joined by their labels."""
    values = [f"Value #{chr(ord('A') + index)}" for index in range(len(columns))]
    if len(columns) == 1:
        values = ["Value"]
    names = [*(label.name for label in labels), *values]
    builder = (
        describe(builders.Panel(), title, description, COUNT, width, height)
        .targets([rows(index, column.query) for index, column in enumerate(columns)])
        .with_transformation(transformation("merge"))
        .with_transformation(transformation("filterFieldsByName", include={"names": names}))
        .with_transformation(transformation("organize", indexByName=_positions(names)))
        .with_transformation(transformation("sortBy", sort=[{"field": values[0], "desc": True}]))
        .no_value(absent)
    )
    for label in labels:
        builder.override_by_name(label.name, _label_style(label))
    for name, column in zip(values, columns, strict=True):
        builder.override_by_name(name, _column_style(column))
    return builder


def only(ranking, *columns):
    """The columns, for the rows that a query such as topk keeps."""
    return [column._replace(query=f"({column.query}) and {ranking}") for column in columns]


def alerts(matchers, *labels, name="Corewatch.+", width=12, height=9):
    """The firing alerts, gravest first. ALERTS holds no text: that is in the notification."""
    firing = f'ALERTS{{alertstate="firing", alertname=~"{name}", {matchers}, severity="%s"}}'
    keys = ", ".join(("alertname", *(label.name for label in labels)))
    severities = {"info": NEUTRAL, "warning": TROUBLE, "critical": TROUBLE}
    ranked = " or ".join(
        f"{rank} * group by ({keys}) ({firing % severity})"
        for rank, severity in enumerate(severities, 1)
    )
    short = f'label_replace(topk(200, {ranked}), "alertname", "$1", "alertname", "Corewatch(.+)")'
    words = {
        str(rank): {"text": severity, "color": colour}
        for rank, (severity, colour) in enumerate(severities.items(), 1)
    }
    return table(
        "Firing alerts",
        "The 200 gravest; info is only context. Bad: any warning. It means measured loss, and "
        "its notification says what to change.",
        (Label("alertname", "Alert", 200), *labels),
        Column("Severity", short),
        width=width,
        height=height,
    ).mappings([_mapping(words)])


def _mapping(words):
    return {"type": "value", "options": words}


def _positions(names):
    return {name: index for index, name in enumerate(names)}


def _label_style(label):
    # Without the unit, a PID or a numeric user is shown as a quantity.
    style = {"displayName": label.title, "unit": "string", "mappings": []}
    if label.width:
        style["custom.width"] = label.width
    if label.link:
        style["links"] = [label.link]
    return properties(style)


def _column_style(column):
    return properties(
        {
            "displayName": column.title,
            "unit": column.unit,
            "decimals": column.decimals,
            "color": {"mode": "fixed", "fixedColor": column.colour},
            "custom.cellOptions": {"type": "color-text"},
            "custom.width": column.width,
        }
    )
