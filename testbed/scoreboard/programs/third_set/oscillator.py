"""oscillator.py closure|jitted: sweeps the damping of an oscillator with JAX's lax.scan."""

import random
import sys

import jax
import jax.numpy as jnp


def final_position(damping):
    def step(state, _):
        position, speed = state
        speed -= 0.01 * (jnp.sin(position) + damping * speed)
        return (position + 0.01 * speed, speed), None

    return jax.lax.scan(step, (1.0, 0.0), length=200_000)[0][0]


simulate = jax.jit(final_position) if sys.argv[1] == "jitted" else final_position
while True:
    simulate(random.uniform(0, 1e-3)).block_until_ready()
    print(1, flush=True)
