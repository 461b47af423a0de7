"""pendulums.py: derives forces from potentials with SymPy, which is written in Python alone."""

import itertools

import sympy

angles = sympy.symbols("a:d")
for stiffness in itertools.count(1):
    springs = (stiffness * sympy.cos(a - b) ** 2 for a, b in itertools.pairwise(angles))
    potential = sum(springs) * (stiffness + sympy.sin(angles[0]))
    forces = [sympy.expand(-potential.diff(angle)) for angle in angles]
    print(1, flush=True)
