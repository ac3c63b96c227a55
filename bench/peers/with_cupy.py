"""usage: with_cupy.py TABLE"""

import importlib
from collections.abc import Callable
from typing import Any

import cupy
from like_numpy import TYPES, functions_of, relative_error
from method import Call, run_table
from workloads import Workload


class Cupy:
    def inputs(self, row: Workload) -> list[Any]:
        if row.type == "bool":
            flags = cupy.zeros(row.shape, bool)
            flags.ravel()[-1] = True
            return [flags]
        dtype = importlib.import_module("ml_dtypes").bfloat16 if row.type == "bf16" else TYPES[row.type]
        return [cupy.random.random(shape, "float32").astype(dtype) for shape in row.input_shapes()]

    def function(self, row: Workload) -> Callable[..., Any] | None:
        return functions_of(cupy, row).get(row.op)

    def error(self, row: Workload, result: Any, inputs: list[Any]) -> float:
        return relative_error(cupy, row, result, inputs)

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
