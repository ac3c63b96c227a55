"""Checks each whole program against its PyTorch twin, and times both: call by call, and replayed from a graph."""

import argparse
import functools
import statistics
from pathlib import Path
from typing import Any

import torch
from method import Call, Clock, median_time
from ours import OurError, Ours
from twins import PROGRAMS, Compiler, Twin
from with_torch import DEVICE, Torch, relative_error, use_full_precision

MODES = ["plain", "graph"]
COMPILERS: dict[str, Compiler] = {
    "torch": lambda function: function,
    "torch.compile": functools.partial(torch.compile, dynamic=False),
}


class Disagreement(Exception):
    """A result is not that of the eager twin."""


def result_of(twin: Twin, step: Call) -> Any:
    return [step() for _ in range(twin.steps_to_compare)][-1]


def require_agreement(who: str, twin: Twin, result: Any, expected: Any) -> None:
    error = relative_error([twin.comparable(result)], [twin.comparable(expected)])
    if not error <= twin.tolerance:
        raise Disagreement(f"{who} is off by {error:.2g}")


def times_of(clock: Clock, step: Call) -> dict[str, float]:
    plain = median_time(clock, step)
    replay = clock.capture(step, 1)
    assert replay is not None
    return {"plain": plain, "graph": median_time(clock, replay)}


def time_ours(ours: Ours, twin: Twin, expected: Any) -> dict[str, float]:
    ours.set_up(twin.job, twin.inputs, twin.numbers)
    result_of(twin, ours.call)
    [first] = ours.results()
    require_agreement("ours", twin, first, expected)
    times = times_of(ours, ours.call) if DEVICE == "cuda" else {}

    ours.set_up(twin.job, twin.inputs, twin.numbers)
    result_of(twin, ours.capture(ours.call, 1))
    if not torch.equal(ours.results()[0], first):
        raise Disagreement("ours gives other bits from a graph")
    return times


def time_twin(peer: str, twin: Twin, expected: Any) -> dict[str, float]:
    torch.compiler.reset()  # or it would fall back to eager after a few shapes
    try:
        step = twin.start(COMPILERS[peer])
        require_agreement(peer, twin, result_of(twin, step), expected)
        return times_of(Torch(compiled=False), step)
    except Exception as error:  # noqa: BLE001 - whatever a peer raises for one program, the others are still wanted
        print(f"  {peer} has no time:", " ".join(f"{type(error).__name__}: {error}".split())[:200])
        return {}


def run_program(ours: Ours, name: str, peers: list[str]) -> list[dict[str, Any]]:
    make, sizes, small_sizes = PROGRAMS[name]
    torch.manual_seed(1)
    twin = make(*(sizes if DEVICE == "cuda" else small_sizes))
    expected = result_of(twin, twin.start(COMPILERS["torch"]))
    own = time_ours(ours, twin, expected)
    if not own:
        print(f"{name} agrees with its twin at a small size")
        return []
    times = {peer: time_twin(peer, twin, expected) for peer in peers}
    rows = []
    for mode in MODES:
        theirs = {peer: times[peer][mode] for peer in peers if times[peer]}
        rows.append({"name": f"{name}_{mode}", **theirs, "best": min(theirs.values(), default=None), "ours": own[mode]})
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", help="that of bench/driven")
    parser.add_argument("table", type=Path, help="where the times are written, in microseconds")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"any of {', '.join(PROGRAMS)}; by default all")
    parser.add_argument("--peers", nargs="*", choices=COMPILERS, default=list(COMPILERS))
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.names if name not in PROGRAMS]:
        parser.error(f"there is no program {unknown[0]}; there are {', '.join(PROGRAMS)}")
    use_full_precision()
    torch.backends.cudnn.benchmark = True

    ours, columns = Ours(arguments.library), [*COMPILERS, "best", "ours"]
    lines, ratios, all_right = ["\t".join(["name", *columns])], [], True
    for name in arguments.names or PROGRAMS:
        try:
            rows = run_program(ours, name, arguments.peers)
        except (Disagreement, OurError) as error:
            print(name, "FAILED:", error, flush=True)
            rows, all_right = [], False
        for row in rows:
            cells = {column: f"{row[column]:.1f}" if row.get(column) else "-" for column in columns}
            lines.append("\t".join([row["name"], *cells.values()]))
            ratios += [row["ours"] / row["best"]] if row["best"] else []
            print(f"{row['name']:<24}", *(f"{column} {cell:<10}" for column, cell in cells.items()), flush=True)
            arguments.table.write_text("\n".join(lines) + "\n")
    if ratios:
        print(f"Ours over the best: geometric mean {statistics.geometric_mean(ratios):.3f}, worst {max(ratios):.3f}")
        print("Written to", arguments.table)
    raise SystemExit(0 if all_right else 1)


if __name__ == "__main__":
    main()
