"""Times a table with us and with each peer, one after another on one GPU, and writes a table and a chart."""

import argparse
import importlib.util
import os
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent
PEERS = ["eigen", "torch", "torch.compile", "jax", "cupy", "cub"]
FLOOR_GIGABYTES_PER_SECOND = 3160  # the most that any peer has reached on an H100

Times = dict[str, float]


def figures_of(name: str, command: list[str], must_succeed: bool = False) -> dict[str, list[str]]:
    """The figures that follow each row's name. What a row says in their place is passed on."""
    print(f"Timing {name}", flush=True)
    process = subprocess.run(command, capture_output=True, text=True, check=False)
    figures = {}
    for row, *rest in (line.split() for line in process.stdout.splitlines() if " " in line):
        if rest[0].replace(".", "").isdigit():
            figures[row] = rest
        elif rest[0] == "FAILED:" or (rest[0] == "skipped:" and name != "cub"):
            print(" ", row, *rest)
    if process.returncode != 0 and (must_succeed or not figures):
        print(" ", process.stderr.strip().rpartition("\n")[2])
        if must_succeed:
            raise SystemExit(process.returncode)
    return figures


def peer_commands(arguments: argparse.Namespace) -> dict[str, list[str]]:
    table = str(arguments.table)
    commands = {name: [str(path), table] for name, path in [("eigen", arguments.stock), ("cub", arguments.cub)] if path}
    for name in ["torch", "torch.compile", "jax", "cupy"]:
        package, *mode = name.split(".")
        if importlib.util.find_spec(package):
            commands[name] = [sys.executable, str(HERE / f"with_{package}.py"), table, *mode]
    wanted = os.environ.get("PEERS", " ".join(PEERS)).split()
    if unknown := set(wanted) - set(PEERS):
        raise SystemExit(f"PEERS names {', '.join(sorted(unknown))}, but the peers are {', '.join(PEERS)}")
    return {name: command for name, command in commands.items() if name in wanted}


def write_chart(path: Path, ours: Times, peers: dict[str, Times]) -> None:
    from matplotlib.figure import Figure

    rows = list(ours)
    figure = Figure(figsize=(9, 1.5 + 0.24 * len(rows)), layout="constrained")
    axes = figure.subplots()
    axes.axvline(1, color="black", linewidth=1)
    widest = 32
    for (name, times), marker in zip(peers.items(), "osD^vP", strict=False):
        timed = [row for row in rows if row in times]
        ratios = [min(times[row] / ours[row], widest) for row in timed]
        axes.scatter(ratios, [rows.index(row) for row in timed], label=name, marker=marker, s=22, alpha=0.8)
    axes.set_xscale("log", base=2)
    axes.set_xticks([0.5, 1, 2, 4, 8, 16, widest], ["0.5", "1", "2", "4", "8", "16", f"{widest}+"])
    axes.set_xlabel("the peer's time over ours: left of the line, the peer is faster")
    axes.set_yticks(range(len(rows)), rows)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.grid(alpha=0.25)
    figure.legend(loc="outside upper center", ncols=len(peers))
    figure.savefig(path, dpi=90)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=Path)
    parser.add_argument("folder", type=Path, help="for benchmark.tsv and benchmark.png")
    parser.add_argument("--ours", type=Path, required=True, help="the benchmark, or the library of bench/driven")
    parser.add_argument("--twins", type=Path, help="ours, built for column-major tensors")
    parser.add_argument("--stock", type=Path)
    parser.add_argument("--cub", type=Path)
    arguments = parser.parse_args()

    commands = peer_commands(arguments)
    loader = [sys.executable, str(HERE / "with_ours.py")] if arguments.ours.suffix == ".so" else []
    figures = figures_of("ours", [*loader, str(arguments.ours), str(arguments.table)], must_succeed=True)
    ours = {row: float(cells[0]) for row, cells in figures.items()}
    twins = {}
    if arguments.twins:
        twins = figures_of("column-major twins", [str(arguments.twins), str(arguments.table)], must_succeed=True)
    if missing := [name for name in PEERS if name not in commands]:
        print("Not installed, not built or not asked for:", ", ".join(missing))
    peers = {
        name: {row: float(cells[0]) for row, cells in figures_of(name, commands[name]).items()}
        for name in PEERS
        if name in commands
    }

    lines = [["name", *PEERS, "best", "floor", "ours"]]
    ratios = {}
    for row, time in ours.items():
        times = [peers.get(name, {}).get(row) for name in PEERS]
        best = min(filter(None, times), default=None)
        floor = time * float(figures[row][1]) / FLOOR_GIGABYTES_PER_SECOND
        is_bound_by_memory = floor >= 50 and not row.startswith("matmul")
        cells = [*times, best, floor if is_bound_by_memory else None, time]
        lines.append([row, *("-" if cell is None else f"{cell:.{2 if cell < 10 else 1}f}" for cell in cells)])
        if best:
            ratios[row] = time / best
    for row, *shown in lines:
        ratio = f"{ratios[row]:.3f}" if row in ratios else "ours/best" if row == "name" else "-"
        twin = twins[row][0] if row in twins else "column-major" if row == "name" else "-"
        print(f"{row:<24}", *(f"{cell:>13}" for cell in [*shown, ratio, twin]))
    if ratios:
        print(f"Geometric mean {statistics.geometric_mean(ratios.values()):.3f}. The worst:")
        for row in sorted(ratios, key=ratios.__getitem__, reverse=True)[:10]:
            print(f"  {ratios[row]:.3f} {row}")

    (arguments.folder / "benchmark.tsv").write_text("".join("\t".join(line) + "\n" for line in lines))
    if not importlib.util.find_spec("matplotlib"):
        print("There is no chart without Matplotlib.")
    elif peers:
        write_chart(arguments.folder / "benchmark.png", ours, peers)
    print("Written to", arguments.folder)


if __name__ == "__main__":
    main()
