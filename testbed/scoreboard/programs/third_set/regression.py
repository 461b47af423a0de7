"""regression.py: JAX compiles a step for each of three sizes of batch, and then only trains."""

import itertools

import jax
import jax.numpy as jnp
import numpy as np


def loss(weights, batch):
    return jnp.mean((jnp.tanh(batch @ weights) - batch) ** 2)


@jax.jit
def step(weights, batch):
    return weights - 0.01 * jax.grad(loss)(weights, batch)


random = np.random.default_rng()
batches = [jnp.array(random.random((rows, 500), "f")) for rows in (1000, 2000, 3000)]
weights = jnp.zeros((500, 500))
for batch in itertools.cycle(batches):
    weights = step(weights, batch).block_until_ready()
    print(1, flush=True)
