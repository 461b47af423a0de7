"""The split of core time, which the Fleet and Node dashboards both show."""

from scripts.generate.dashboards import colours
from scripts.generate.dashboards.panels import CORES, Line, graph

_PARTS = {
    "useful": colours.USEFUL,
    "spinning": colours.SPINNING,
    "system": colours.SYSTEM,
    "stolen": colours.STOLEN,
    "idle": colours.IDLE,
}


def core_time(matchers, width=12):
    lines = (
        Line(part.capitalize(), f"sum(corewatch:node:{part}_cpus{{{matchers}}})", colour)
        for part, colour in _PARTS.items()
    )
    return graph(
        "Where core time goes",
        "The parts add up to all cores. Bad: a wide band of spinning, system or stolen time. "
        "Spinning that the exporter may not sample counts as useful.",
        CORES,
        *lines,
        stacked=True,
        width=width,
    )
