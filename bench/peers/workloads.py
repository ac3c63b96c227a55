"""The table of workloads, as bench/Table.cpp reads it."""

import csv
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Workload:
    name: str
    op: str
    type: str
    shape: tuple[int, ...]
    axes: tuple[int, ...]

    def input_shapes(self) -> list[tuple[int, ...]]:
        if self.op == "matmul":
            return [self.shape[:2], (self.shape[1], self.shape[-1])]
        if self.op == "biasrelu":
            return [self.shape, self.shape[-1:]]
        return [self.shape] * {"sqdist": 2, "fma": 3}.get(self.op, 1)


def read_table(path: Path) -> list[Workload]:
    """Expects a table that the benchmark has accepted, which names any fault in it."""
    lines = [line for line in path.read_text("utf-8-sig").splitlines() if line.strip() and not line.startswith("#")]
    rows = [{key.strip(): cell.strip() for key, cell in row.items()} for row in csv.DictReader(lines, delimiter="\t")]
    return [
        Workload(
            row["name"],
            row["op"],
            row["type"],
            tuple(map(int, row["shape"].split("x"))),
            () if row["axes"] == "-" else tuple(map(int, row["axes"].split(","))),
        )
        for row in rows
    ]
