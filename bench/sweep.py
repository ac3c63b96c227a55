"""Prints a table of seeded random workloads, to look for cliffs. Each moves 512 MB, or from 100 KB to 50 MB."""

import argparse
import math
import random

BYTES = {"u8": 1, "f16": 2, "bf16": 2, "f32": 4, "i32": 4, "f64": 8, "i64": 8}
REDUCTIONS = ["sum", "sum", "max", "argmax"]
MAPS = ["cumsum", "shuffle"]
FLOATING_MAPS = ["softmax", "layernorm", "biasrelu"]


def random_shape(generator: random.Random, rank: int, elements: int) -> list[int]:
    """Extents are spread evenly on a log scale, and one in three is a multiple of 16."""
    shape = []
    rest = float(elements)
    for left in range(rank - 1, 0, -1):
        extent = max(2, round((rest / 2**left) ** generator.random()))
        if extent > 16 and generator.random() < 1 / 3:
            extent -= extent % 16
        shape.append(extent)
        rest /= extent
    shape.append(max(2, math.ceil(rest)))
    generator.shuffle(shape)
    return shape


def random_row(generator: random.Random, kind: str | None, mid_size: bool) -> list[str]:
    op = generator.choice(REDUCTIONS + MAPS + (FLOATING_MAPS if kind is None or "f" in kind else []))
    if kind is None:
        # A long sum of halves leaves their range, and then the check of the result says little.
        kind = "f32" if op in ("sum", "cumsum") else generator.choice(["f32", "f32", "f16"])
    rank = generator.randint(2, 4 if op in ("sum", "max", "shuffle") else 3)
    moved = round(100e3 * 500 ** generator.random()) if mid_size else 1 << 29
    shape = random_shape(generator, rank, moved // BYTES[kind] // (1 if op in REDUCTIONS else 2))
    axes = generator.sample(range(rank), rank)
    if op in ("sum", "max"):
        axes = sorted(axes[: generator.randint(1, rank - 1)])
    elif op != "shuffle":
        axes = [] if op == "biasrelu" else axes[:1]
    elif axes == sorted(axes):
        axes.reverse()  # a peer would return the input itself
    cells = [op, kind, "x".join(map(str, shape)), ",".join(map(str, axes)) or "-"]
    return [":".join(cells), *cells]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, nargs="?", default=100)
    parser.add_argument("seed", type=int, nargs="?", default=1)
    parser.add_argument("type", choices=BYTES, nargs="?", help="of every row; by default floats and halves are mixed")
    parser.add_argument("--mid-size", action="store_true")
    arguments = parser.parse_args()
    generator = random.Random(arguments.seed)
    print("name\top\ttype\tshape\taxes")
    for _ in range(arguments.count):
        print(*random_row(generator, arguments.type, arguments.mid_size), sep="\t")


if __name__ == "__main__":
    main()
