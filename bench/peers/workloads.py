"""The table of workloads, as bench/Table.cpp reads it."""

import csv
from dataclasses import dataclass
from pathlib import Path

from signatures import Operand, signature


@dataclass(frozen=True)
class Workload:
    name: str
    op: str
    type: str
    shape: tuple[int, ...]
    axes: tuple[int, ...]

    @property
    def axis(self) -> int:
        return self.axes[0] if self.axes else 0

    @property
    def operands(self) -> list[Operand]:
        return signature(self.op, self.shape, self.axis)[0]

    @property
    def numbers(self) -> list[int]:
        return signature(self.op, self.shape, self.axis)[1]


def read_table(path: Path) -> list[Workload]:
    lines = [line for line in path.read_text("utf-8-sig").splitlines() if line.strip() and not line.startswith("#")]
    cells = [[cell.strip() for cell in line] for line in csv.reader(lines, delimiter="\t")]
    rows = [dict(zip(cells[0], line, strict=False)) for line in cells[1:]]
    try:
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
    except (KeyError, ValueError) as error:
        raise SystemExit(
            f"{path} needs the columns name, op, type, shape (8x16) and axes (0,1 or -): {error}"
        ) from error
