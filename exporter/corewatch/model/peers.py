"""How evenly a workload's peers work."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class PeerAccount:
    workload: str
