"""The settings that the config file holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Limits:
    processes: int = 100
    workloads: int = 200


@dataclass(frozen=True)
class AlertSettings:
    disabled: frozenset[str] = frozenset()  # names without the Corewatch prefix
    thresholds: Mapping[str, float] = field(default_factory=dict)  # overrides only


@dataclass(frozen=True)
class Config:
    limits: Limits = Limits()
    alerts: AlertSettings = AlertSettings()
    hide_names: bool = False
