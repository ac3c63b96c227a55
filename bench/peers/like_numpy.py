"""The workloads for a library with NumPy's interface."""

from collections.abc import Callable
from typing import Any

from workloads import Workload

TYPES = {"f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64", "c64": "complex64"}


def functions_of(np: Any, row: Workload) -> dict[str, Callable[..., Any]]:
    axes = row.axes

    def softmax(x: Any) -> Any:
        e = np.exp(x - x.max(axes, keepdims=True))
        return e / e.sum(axes, keepdims=True)

    def layer_norm(x: Any) -> Any:
        c = x - x.mean(axes, keepdims=True)
        return c / np.sqrt((c * c).mean(axes, keepdims=True) + 1e-5)

    return {
        "sum": lambda x: x.sum(axes),
        "mean": lambda x: x.mean(axes),
        "max": lambda x: x.max(axes),
        "any": lambda x: x.any(axes),
        "argmax": lambda x: x.argmax(axes[0]),
        "variance": lambda x: x.var(axes),
        "sqdist": lambda x, y: np.square(x - y).sum(axes),
        "softmax": softmax,
        "layernorm": layer_norm,
        "fma": lambda a, b, c: a * b + c,
        "biasrelu": lambda x, bias: np.maximum(x + bias, 0.5),
        "shuffle": lambda x: x.transpose(axes).copy(),
        "cumsum": lambda x: x.cumsum(axes[0]),
        "matmul": lambda a, b: a @ b,
    }


def relative_error(np: Any, row: Workload, result: Any, inputs: list[Any]) -> float:
    wide = "complex128" if row.type == "c64" else "float64"
    expected = functions_of(np, row)[row.op](*(x.astype(wide) for x in inputs)).astype(wide)
    return float(np.abs(result.astype(wide) - expected).max() / np.abs(expected).max())
