"""The runbook of each alert, for the docs and for /runbooks/ALERT."""

from textwrap import dedent
from typing import NamedTuple

from corewatch.checks.catalogue import CHECKS
from corewatch.checks.check import PREFIX

_HEADINGS = (
    "What it means",
    "How to confirm it",
    "What to do now",
    "What to change next time",
    "When it is harmless",
)


class Runbook(NamedTuple):
    title: str
    sections: tuple[tuple[str, str], ...]  # heading and text


def names() -> list[str]:
    return [PREFIX + name for name in CHECKS]


def runbook(name: str) -> Runbook | None:
    """The name may lack the prefix."""
    if (check := CHECKS.get(name.removeprefix(PREFIX))) is None:
        return None
    texts = (dedent(text).strip("\n") for text in check.guide)
    return Runbook(PREFIX + check.name, tuple(zip(_HEADINGS, texts, strict=True)))
