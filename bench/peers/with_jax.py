"""usage: with_jax.py TABLE"""

import itertools
import time
from collections.abc import Callable, Set
from typing import Any

import jax
import jax.numpy as jnp
from like_numpy import TYPES, functions_of, make_operand, relative_error
from method import Call, run_table
from workloads import Workload


def functions(row: Workload) -> dict[str, Callable[..., Any]]:
    def conv2d(x: Any, w: Any) -> Any:
        padding = [(w.shape[1] // 2,) * 2] * 2
        return jax.lax.conv_general_dilated(x, w, row.numbers * 2, padding, dimension_numbers=("NHWC", "OHWI", "NHWC"))

    return functions_of(jnp, row) | {
        "erfgelu": lambda x: jax.nn.gelu(x, approximate=False),
        "tanhgelu": jax.nn.gelu,
        "silu": jax.nn.silu,
        "lineargelu": lambda x, w, bias: jax.nn.gelu(x @ w + bias),
        "conv2d": conv2d,
        "topk": lambda x: jax.lax.top_k(jnp.moveaxis(x, row.axis, -1), row.numbers[0]),
        "scatter": lambda base, indices, updates: base.at[indices].set(updates),
        "scatteradd": lambda base, indices, updates: base.at[indices].add(updates),
        "bincount": lambda indices: jnp.bincount(indices, length=row.numbers[0]),
    }


class Jax:
    """It has neither events nor graphs to offer, so its times are the host's, and include its dispatch."""

    waiting: Set[str] = frozenset()

    def inputs(self, row: Workload) -> list[Any]:
        if row.type == "bool":
            return [jnp.zeros(row.shape, bool).at[(-1,) * len(row.shape)].set(True)]
        keys = (jax.random.key(seed) for seed in itertools.count())

        def uniform(shape: tuple[int, ...]) -> Any:
            return jax.random.uniform(next(keys), shape, "float32")

        return [make_operand(jnp, uniform, operand, TYPES[row.type]) for operand in row.operands]

    def function(self, row: Workload) -> Callable[..., Any] | None:
        function = functions(row).get(row.op)
        return jax.jit(function) if function else None

    def error(self, row: Workload, result: Any, inputs: list[Any]) -> float:
        return relative_error(jnp, functions(row)[row.op], result, inputs)

    def time_batch(self, call: Call, calls: int) -> float:
        start = time.perf_counter()
        for _ in range(calls - 1):
            call()
        jax.block_until_ready(call())
        return 1e6 * (time.perf_counter() - start)

    def capture(self, call: Call, calls: int) -> Call | None:
        return None


if __name__ == "__main__":
    jax.config.update("jax_enable_x64", True)
    jax.config.update("jax_default_matmul_precision", "highest")
    if jax.default_backend() != "gpu":
        raise SystemExit("this JAX has no GPU back end")
    run_table(Jax())
