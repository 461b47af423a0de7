"""The committed files that are generated. Each module here offers `files()`: path to content."""

import importlib
import pkgutil


def generators() -> list[str]:
    """The chart copies what the others write, so it comes last."""
    modules = (module.name for module in pkgutil.iter_modules(__path__))
    return sorted((name for name in modules if name[0] != "_"), key=lambda name: name == "chart")


def files_of(generator: str) -> dict[str, str]:
    return importlib.import_module(f"{__name__}.{generator}").files()
