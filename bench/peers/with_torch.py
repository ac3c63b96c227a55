"""usage: with_torch.py TABLE [compile]"""

import sys
from collections.abc import Callable
from typing import Any

import torch
from method import Call, run_table
from workloads import Workload

TYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "c64": torch.complex64,
}


def eager(row: Workload) -> Callable[..., Any] | None:
    axes = row.axes
    functions: dict[str, Callable[..., Any]] = {
        "sum": lambda x: x.sum(axes),
        "mean": lambda x: x.mean(axes),
        "max": lambda x: x.amax(axes),
        "any": lambda x: x.any(axes),
        "argmax": lambda x: x.argmax(axes[0]),
        "variance": lambda x: x.var(axes, correction=0),
        "sqdist": lambda x, y: (x - y).square().sum(axes),
        "softmax": lambda x: x.softmax(axes[0]),
        "fma": lambda a, b, c: torch.addcmul(c, a, b),
        "biasrelu": lambda x, bias: (x + bias).clamp_min(0.5),
        "shuffle": lambda x: x.permute(axes).contiguous(),
        "cumsum": lambda x: x.cumsum(axes[0]),
        "matmul": lambda a, b: a @ b,
    }
    if axes == (len(row.shape) - 1,):
        functions["layernorm"] = lambda x: torch.nn.functional.layer_norm(x, row.shape[-1:])
    return functions.get(row.op)


class Torch:
    def __init__(self, compiled: bool) -> None:
        self.compiled = compiled

    def inputs(self, row: Workload) -> list[Any]:
        if row.type == "bool":
            flags = torch.zeros(row.shape, dtype=torch.bool, device="cuda")
            flags.view(-1)[-1] = True
            return [flags]
        return [torch.rand(shape, dtype=TYPES[row.type], device="cuda") for shape in row.input_shapes()]

    def function(self, row: Workload) -> Callable[..., Any] | None:
        function = eager(row)
        if function is None or not self.compiled:
            return function
        torch.compiler.reset()  # or it would fall back to eager after a few shapes
        compiled: Callable[..., Any] = torch.compile(function, dynamic=False)
        return compiled

    def error(self, row: Workload, result: Any, inputs: list[Any]) -> float:
        wide = torch.complex128 if result.is_complex() else torch.float64
        function = eager(row)
        assert function is not None
        expected = function(*(x.to(wide) for x in inputs)).to(wide)
        return float((result.to(wide) - expected).abs().max() / expected.abs().max())

    def time_batch(self, call: Call, calls: int) -> float:
        start, end = torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
        start.record()
        for _ in range(calls):
            call()
        end.record()
        end.synchronize()
        return 1000 * float(start.elapsed_time(end))

    def capture(self, call: Call, calls: int) -> Call | None:
        graph = torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph):
            for _ in range(calls):
                call()
        replay: Call = graph.replay
        return replay


if __name__ == "__main__":
    run_table(Torch(compiled=sys.argv[2:] == ["compile"]))
