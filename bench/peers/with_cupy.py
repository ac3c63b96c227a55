"""usage: with_cupy.py TABLE"""

import importlib
from collections.abc import Callable, Set
from typing import Any

import cupy
from like_numpy import TYPES, functions_of, make_operand, relative_error
from method import Call, run_table
from signatures import WAITING
from workloads import Workload


def uniform(shape: tuple[int, ...]) -> Any:
    return cupy.random.random(shape, "float32")


def scattered(base: Any, indices: Any, updates: Any) -> Any:
    result = base.copy()
    result[indices] = updates
    return result


def scatter_added(base: Any, indices: Any, updates: Any) -> Any:
    result = base.copy()
    cupy.add.at(result, indices, updates)
    return result


def functions(row: Workload) -> dict[str, Callable[..., Any]]:
    return functions_of(cupy, row) | {
        "scatter": scattered,
        "scatteradd": scatter_added,
        "bincount": lambda indices: cupy.bincount(indices, minlength=row.numbers[0]),
        "compress": lambda x, mask: x[mask],
        "nonzero": cupy.flatnonzero,
        "unique": cupy.unique,
    }


class Cupy:
    # It refuses to call cuBLAS in a capture, too.
    waiting: Set[str] = WAITING | {"sort", "argsort", "median", "quantile", "bincount", "histogram"}
    waiting |= {"matmul", "bmm", "linear", "einsum"}

    def inputs(self, row: Workload) -> list[Any]:
        if row.type == "bool":
            flags = cupy.zeros(row.shape, bool)
            flags.ravel()[-1] = True
            return [flags]
        dtype = importlib.import_module("ml_dtypes").bfloat16 if row.type == "bf16" else TYPES[row.type]
        return [make_operand(cupy, uniform, operand, dtype) for operand in row.operands]

    def function(self, row: Workload) -> Callable[..., Any] | None:
        return functions(row).get(row.op)

    def error(self, row: Workload, result: Any, inputs: list[Any]) -> float:
        return relative_error(cupy, functions(row)[row.op], result, inputs)

    def time_batch(self, call: Call, calls: int) -> float:
        start, end = cupy.cuda.Event(), cupy.cuda.Event()
        start.record()
        for _ in range(calls):
            call()
        end.record()
        end.synchronize()
        return 1000 * float(cupy.cuda.get_elapsed_time(start, end))

    def capture(self, call: Call, calls: int) -> Call | None:
        stream = cupy.cuda.get_current_stream()
        stream.begin_capture()
        try:
            for _ in range(calls):
                call()
        finally:
            graph = stream.end_capture()
        replay: Call = graph.launch
        return replay


if __name__ == "__main__":
    with cupy.cuda.Stream(non_blocking=True):
        run_table(Cupy())
