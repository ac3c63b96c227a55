"""usage: with_ours.py LIBRARY TABLE

Checks each of our functions against PyTorch's in double, and prints its time and its rate as the benchmark does.
"""

import sys
from pathlib import Path

import torch
from method import time_of_call
from ours import OurError, Ours
from signatures import WAITING
from with_torch import DEVICE, Torch, eager, in_double, relative_error
from workloads import Workload, read_table

# Of the largest element. Positions must be exact; a count may differ where the edge of its bin is rounded.
TOLERANCES = {"f16": 2e-3, "bf16": 2e-2, "f32": 2e-5, "f64": 1e-12}


def measure(ours: Ours, row: Workload) -> str:
    if row.type not in TOLERANCES or eager(row) is None:
        return f"skipped: there is no {row.op} of {row.type}"
    torch.manual_seed(1)
    inputs = Torch(compiled=False).inputs(row)
    ours.set_up(f"{row.op} {row.type}", {str(n): x for n, x in enumerate(inputs)}, [row.axis, *row.numbers])
    ours.call()
    results, expected = ours.results(), in_double(row, inputs)
    is_exact = not expected[0].is_floating_point() and not expected[0].is_complex()
    error = relative_error(results, expected)
    if not error <= (0 if is_exact else 1e-3 if row.op == "histogram" else TOLERANCES[row.type]):
        return f"FAILED: it is off by {error:.2g}"
    # The emulator's times say nothing, so one call is enough there.
    time = time_of_call(ours, ours.call, row.op in WAITING) if DEVICE == "cuda" else ours.time_batch(ours.call, 1)
    return f"{time:.2f} {sum(x.nbytes for x in inputs + results) / time / 1e3:.1f}"


def main() -> None:
    ours, all_right = Ours(sys.argv[1]), True
    for row in read_table(Path(sys.argv[2])):
        try:
            outcome = measure(ours, row)
        except OurError as error:
            outcome = f"FAILED: {error}"
        all_right &= not outcome.startswith("FAILED")
        print(f"{row.name:<32}", outcome, flush=True)
    sys.exit(0 if all_right else 1)


if __name__ == "__main__":
    main()
