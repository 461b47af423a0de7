"""NVIDIA GPUs, and who uses them."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class GpuReport:
    pass
