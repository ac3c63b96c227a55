"""The workloads for a library with NumPy's interface."""

from collections.abc import Callable
from typing import Any

from signatures import Operand
from workloads import Workload

TYPES = {"f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64", "c64": "complex64"}


def make_operand(np: Any, uniform: Callable[[tuple[int, ...]], Any], operand: Operand, dtype: Any) -> Any:
    if operand.kind == "distinct":
        return np.argsort(uniform((operand.limit,)))[: operand.shape[0]]
    x = uniform(operand.shape)
    whole = np.minimum(np.floor(x * operand.limit), operand.limit - 1) if operand.limit else x
    match operand.kind:
        case "complex":
            return (x + 1j * (1 - x)).astype(np.result_type(dtype, "complex64"))
        case "sorted":
            return np.sort(x).astype(dtype)
        case "mask":
            return x < 0.5
    return whole.astype("int64" if operand.kind == "index" else dtype)


def functions_of(np: Any, row: Workload) -> dict[str, Callable[..., Any]]:
    axes, axis, numbers = row.axes, row.axis, row.numbers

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
        "along": lambda x, t: x + t.reshape(-1, *[1] * (x.ndim - axis - 1)),
        "scalar": lambda x, p, alpha: x - alpha * p,
        "tie": lambda a, b: (a + b, a * b),
        "arange": lambda: np.arange(numbers[0], dtype="int64"),
        "relu": lambda x: np.maximum(x, 0),
        "bmm": lambda a, b: a @ b,
        "linear": lambda x, w, bias: x @ w + bias,
        "einsum": lambda a, b: np.einsum("bqhd,bkhd->bhqk", a, b),
        "rfft": lambda x: np.fft.rfft(x, axis=axis),
        "irfft": lambda x: np.fft.irfft(x, numbers[0], axis),
        "sort": lambda x: np.sort(x, axis),
        "argsort": lambda x: np.argsort(x, axis),
        "median": lambda x: np.median(x, axis),
        "quantile": lambda x: np.quantile(x, 0.9, axis),
        "takealong": lambda x, indices: np.take_along_axis(x, indices, axis),
        "histogram": lambda x: np.histogram(x, numbers[0], (0, 1))[0],
        "searchsorted": lambda among, x: np.searchsorted(among, x),
    }


def relative_error(np: Any, function: Callable[..., Any], result: Any, inputs: list[Any]) -> float:
    """Of the first result, where there are several."""

    def widened(x: Any) -> Any:
        return x.astype("complex128" if x.dtype.kind == "c" else "float64")

    expected = function(*(x if x.dtype.kind in "bi" else widened(x) for x in inputs))
    result, expected = (widened(x[0] if isinstance(x, tuple | list) else x) for x in (result, expected))
    return float(np.abs(result - expected).max() / np.abs(expected).max())
