"""Writes the generated files: all of them, or those of the generators named."""

import sys
from pathlib import Path

from scripts.generate import files_of, generators

for generator in sys.argv[1:] or generators():
    for name, content in files_of(generator).items():
        path = Path(__file__).parents[2] / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
