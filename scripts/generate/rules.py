"""The rule file with the default window, hold and thresholds."""

from corewatch.checks.rules import render_rules
from corewatch.model.config import AlertSettings


def files() -> dict[str, str]:
    return {"rules/corewatch.yml": render_rules("5m", "10m", AlertSettings())}
