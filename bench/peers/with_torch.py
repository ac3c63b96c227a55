"""usage: with_torch.py TABLE [compile]"""

import math
import sys
from collections.abc import Callable, Set
from typing import Any

import torch
from layers import layers
from method import Call, run_table
from signatures import WAITING, Operand
from torch.nn import functional
from torch.nn.attention.bias import causal_lower_right
from workloads import Workload

# Without a GPU it only gives the results that ours are checked against.
DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
TYPES = {
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "c64": torch.complex64,
}


def use_full_precision() -> None:
    """As we do by default: no TF32, and sums of halves in float."""
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False


def make_operand(operand: Operand, dtype: Any) -> Any:
    match operand.kind:
        case "distinct":
            return torch.randperm(operand.limit, device=DEVICE)[: operand.shape[0]]
        case "index" | "whole":
            numbers = torch.randint(operand.limit, operand.shape, device=DEVICE)
            return numbers if operand.kind == "index" else numbers.to(dtype)
        case "mask":
            return torch.rand(operand.shape, device=DEVICE) < 0.5
    x = torch.rand(operand.shape, dtype=dtype.to_complex() if operand.kind == "complex" else dtype, device=DEVICE)
    return x.sort().values if operand.kind == "sorted" else x


def causal_attention(q: Any, k: Any, v: Any) -> Any:
    """The last query sees the last key."""
    queries, keys = q.shape[2], k.shape[2]
    mask = None if queries in (1, keys) else causal_lower_right(queries, keys)
    return functional.scaled_dot_product_attention(q, k, v, mask, is_causal=queries == keys)


def conv2d(x: Any, w: Any, stride: int) -> Any:
    """With the channels last in memory."""
    y = functional.conv2d(x.permute(0, 3, 1, 2), w.permute(0, 3, 1, 2), None, stride, w.shape[1] // 2)
    return y.permute(0, 2, 3, 1)


def eager(row: Workload) -> Callable[..., Any] | None:
    axes, axis, numbers = row.axes, row.axis, row.numbers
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
        "along": lambda x, t: x + t.view(-1, *[1] * (x.ndim - axis - 1)),
        "scalar": lambda x, p, alpha: torch.addcmul(x, alpha, p, value=-1),
        "tie": lambda a, b: (a + b, a * b),
        "arange": lambda: torch.arange(numbers[0], device=DEVICE),
        "erfgelu": functional.gelu,
        "tanhgelu": lambda x: functional.gelu(x, approximate="tanh"),
        "silu": functional.silu,
        "relu": functional.relu,
        "bmm": torch.bmm,
        "linear": lambda x, w, bias: torch.addmm(bias, x, w),
        "lineargelu": lambda x, w, bias: functional.gelu(torch.addmm(bias, x, w), approximate="tanh"),
        "einsum": lambda a, b: torch.einsum("bqhd,bkhd->bhqk", a, b),
        "conv2d": lambda x, w: conv2d(x, w, numbers[0]),
        "attention": functional.scaled_dot_product_attention,
        "causalattention": causal_attention,
        "rfft": lambda x: torch.fft.rfft(x, dim=axis),
        "irfft": lambda x: torch.fft.irfft(x, numbers[0], axis),
        "sort": lambda x: x.sort(axis).values,
        "argsort": lambda x: x.argsort(dim=axis, stable=True),
        "topk": lambda x: x.topk(numbers[0], axis).values,
        # Its quicker median() takes the lower of two middle elements.
        "median": lambda x: x.median(axis).values if x.shape[axis] % 2 else x.quantile(0.5, axis),
        "quantile": lambda x: x.quantile(0.9, axis),
        "takealong": lambda x, indices: x.gather(axis, indices),
        "scatter": lambda base, indices, updates: base.index_copy(0, indices, updates),
        "scatteradd": lambda base, indices, updates: base.index_add(0, indices, updates),
        "bincount": lambda indices: indices.bincount(minlength=numbers[0]),
        "histogram": lambda x: x.histc(numbers[0], 0, 1),
        "searchsorted": torch.searchsorted,
        "compress": torch.masked_select,
        "nonzero": torch.nonzero,
        "unique": torch.unique,
        "distances": lambda a, b: (a[:, None] - b).square().sum(2).sqrt(),
        "minplus": lambda a, b: (a[:, :, None] + b).amin(1),
        "entropy": lambda scores, labels: -(labels * scores.log_softmax(1)).sum(1),
        "planes": lambda images, means: (images - means).permute(0, 3, 1, 2).contiguous(),
        "joined": lambda a, b: torch.cat((a, b), 1),
        "rankone": lambda a, u, v: torch.addr(a, u, v, alpha=-1),
        "maxpool": lambda x: functional.max_pool2d(x.permute(0, 3, 1, 2), numbers[0], 2).permute(0, 2, 3, 1),
        "power": lambda x: torch.view_as_real(torch.fft.rfft(x)).square().sum(2),
    }
    if axes == (len(row.shape) - 1,):
        functions["layernorm"] = lambda x: torch.nn.functional.layer_norm(x, row.shape[-1:])
    return (functions | layers(numbers)).get(row.op)


def listed(results: Any) -> list[Any]:
    return list(results) if isinstance(results, tuple | list) else [results]


def in_double(row: Workload, inputs: list[Any]) -> list[Any]:
    """The results that the row should have."""
    function = eager(row)
    assert function is not None
    return listed(
        function(*(x.cdouble() if x.is_complex() else x.double() if x.is_floating_point() else x for x in inputs))
    )


def relative_error(results: list[Any], expected: list[Any]) -> float:
    """The largest difference over the largest element, in the worst result."""
    errors = []
    for actual, right in zip(results, expected, strict=True):
        wide = right.flatten().to(torch.complex128 if right.is_complex() else torch.float64)
        if actual.numel() != wide.numel():
            return math.inf
        errors.append((actual.flatten().to(wide) - wide).abs().max() / wide.abs().max())
    return float(torch.stack(errors).max())


class Torch:
    waiting: Set[str] = WAITING | {"bincount"}

    def __init__(self, compiled: bool) -> None:
        self.compiled = compiled

    def inputs(self, row: Workload) -> list[Any]:
        if row.type == "bool":
            flags = torch.zeros(row.shape, dtype=torch.bool, device=DEVICE)
            flags.view(-1)[-1] = True
            return [flags]
        return [make_operand(operand, TYPES[row.type]) for operand in row.operands]

    def function(self, row: Workload) -> Callable[..., Any] | None:
        function = eager(row)
        if function is None or not self.compiled:
            return function
        torch.compiler.reset()  # or it would fall back to eager after a few shapes
        compiled: Callable[..., Any] = torch.compile(function, dynamic=False)
        return compiled

    def error(self, row: Workload, result: Any, inputs: list[Any]) -> float:
        return relative_error(listed(result), in_double(row, inputs))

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
    if DEVICE != "cuda":
        raise SystemExit("this PyTorch has no GPU")
    use_full_precision()
    torch.backends.cudnn.benchmark = True
    run_table(Torch(compiled=sys.argv[2:] == ["compile"]))
