"""decks.py: writes the input decks of a sweep with Jinja, whose templates are plain Python."""

import random

import jinja2

DECK = jinja2.Template("""
{% for atom in atoms %}{{ loop.index }} {{ atom.element | upper }}
{% for value in atom.position %} {{ value | round(5) }}{% endfor %}
{% endfor %}""")

atoms = [{"element": "si", "position": [random.random() for _ in "xyz"]} for _ in range(3000)]
while True:
    DECK.render(atoms=atoms)
    print(1, flush=True)
