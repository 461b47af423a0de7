"""taxa.py: matches misspelt names of species to a checklist, with RapidFuzz."""

import random
import string

from rapidfuzz import fuzz, process


def word():
    return "".join(random.choices(string.ascii_lowercase, k=random.randint(6, 12)))


checklist = [f"{word()} {word()}" for _ in range(3000)]
while True:
    misspelt = random.choice(checklist)[1:] + "a"
    process.extractOne(misspelt, checklist, scorer=fuzz.ratio)
    print(1, flush=True)
