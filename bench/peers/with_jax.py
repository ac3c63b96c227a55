"""usage: with_jax.py TABLE"""

import time
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
from like_numpy import TYPES, functions_of, relative_error
from method import Call, run_table
from workloads import Workload


class Jax:
    """It has neither events nor graphs to offer, so its times are the host's, and include its dispatch."""

    def inputs(self, row: Workload) -> list[Any]:
        if row.type == "bool":
            return [jnp.zeros(row.shape, bool).at[(-1,) * len(row.shape)].set(True)]
        return [
            jax.random.uniform(jax.random.key(seed), shape, "float32").astype(TYPES[row.type])
            for seed, shape in enumerate(row.input_shapes())
        ]

    def function(self, row: Workload) -> Callable[..., Any] | None:
        function = functions_of(jnp, row).get(row.op)
        return jax.jit(function) if function else None

    def error(self, row: Workload, result: Any, inputs: list[Any]) -> float:
        return relative_error(jnp, row, result, inputs)

    def time_batch(self, call: Call, calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls - 1):
            call()
        call().block_until_ready()
        return 1e6 * (time.perf_counter() - start)

    def capture(self, call: Call, calls: int) -> Call | None:
        return None


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_default_matmul_precision", "highest")
    if jax.default_backend() != "gpu":
        raise SystemExit("this JAX has no GPU back end")
    run_table(Jax())
