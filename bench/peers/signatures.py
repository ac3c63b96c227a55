"""What a row of a table means: the inputs that its shape stands for, and the numbers that are no input."""

from dataclasses import dataclass
from typing import Literal

Shape = tuple[int, ...]

# Their size depends on the data, so no graph holds them.
WAITING = {"compress", "nonzero", "unique"}

# Of the operations whose inputs all have the row's shape.
OPERAND_COUNTS = {
    **dict.fromkeys(["sqdist", "entropy", "tie", "einsum", "geluback", "rays"], 2),
    **dict.fromkeys(["fma", "options", "forces"], 3),
}


@dataclass(frozen=True)
class Operand:
    """Made from numbers that are uniform in [0, 1). Whole numbers and indices are below `limit`."""

    shape: Shape
    kind: Literal["real", "complex", "sorted", "whole", "mask", "index", "distinct"] = "real"
    limit: int = 0


def signature(op: str, shape: Shape, axis: int) -> tuple[list[Operand], list[int]]:
    match op, shape:
        case "matmul", (rows, depth, *_):
            return [Operand((rows, depth)), Operand((depth, shape[-1]))], []
        case "biasrelu", _:
            return [Operand(shape), Operand(shape[-1:])], []
        case "along", _:
            return [Operand(shape), Operand((shape[axis],))], []
        case "scalar", _:
            return [Operand(shape), Operand(shape), Operand(())], []
        case "arange", (count,):
            return [], [count]
        case "bmm", (batch, rows, depth, columns):
            return [Operand((batch, rows, depth)), Operand((batch, depth, columns))], []
        case "linear" | "lineargelu", (rows, depth, columns):
            return [Operand((rows, depth)), Operand((depth, columns)), Operand((columns,))], []
        case "conv2d", (images, height, width, channels, filters, side, stride):
            return [Operand((images, height, width, channels)), Operand((filters, side, side, channels))], [stride]
        case "attention" | "causalattention", (batch, heads, queries, keys, depth):
            return [Operand((batch, heads, length, depth)) for length in (queries, keys, keys)], []
        case "irfft", _:
            return [Operand((*shape[:axis], shape[axis] // 2 + 1, *shape[axis + 1 :]), "complex")], [shape[axis]]
        case "topk", (*extents, k):
            return [Operand(tuple(extents))], [k]
        case "takealong", _:
            return [Operand(shape), Operand(shape, "index", shape[axis])], []
        case "scatter" | "scatteradd", (rows, columns, updates):
            indices = Operand((updates,), "distinct" if op == "scatter" else "index", rows)
            return [Operand((rows, columns)), indices, Operand((updates, columns))], []
        case "bincount", (count, bins):
            return [Operand((count,), "index", bins)], [bins]
        case "histogram", (count, bins):
            return [Operand((count,))], [bins]
        case "searchsorted", (length, count):
            return [Operand((length,), "sorted"), Operand((count,))], []
        case "compress", _:
            return [Operand(shape), Operand(shape, "mask")], []
        case "nonzero", _:
            return [Operand(shape, "mask")], []
        case "unique", (count, different):
            return [Operand((count,), "whole", different)], []
        case "distances", (first, second, depth):
            return [Operand((first, depth)), Operand((second, depth))], []
        case "minplus", (rows, depth, columns):
            return [Operand((rows, depth)), Operand((depth, columns))], []
        case "planes", _:
            return [Operand(shape), Operand(shape[-1:])], []
        case "joined", (rows, left, right):
            return [Operand((rows, left)), Operand((rows, right))], []
        case "rankone", (rows, columns):
            return [Operand(shape), Operand((rows,)), Operand((columns,))], []
        case "maxpool", (*extents, side):
            return [Operand(tuple(extents))], [side]
        case "groupnorm", (*extents, groups):
            return [Operand(tuple(extents)), *[Operand(shape[1:2])] * 2], [groups]
        case "batchnorm" | "pixels", _:
            return [Operand(shape), *[Operand(shape[1:2])] * (1 if op == "pixels" else 2)], []
        case "batchnormback", _:
            return [Operand(shape)] * 2 + [Operand(shape[1:2])] * 3, []
        case "layernormback", (rows, columns):
            return [Operand(shape), Operand(shape), Operand((columns,)), Operand((rows,))], []
        case "lstm", (rows, units):
            return [Operand((rows, 4 * units)), Operand(shape)], []
    return [Operand(shape)] * OPERAND_COUNTS.get(op, 1), []
