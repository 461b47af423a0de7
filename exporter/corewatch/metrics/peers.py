"""Metrics of peers."""

from typing import Any

from corewatch.metrics.declare import Table

TABLES: tuple[Table[Any], ...] = ()
