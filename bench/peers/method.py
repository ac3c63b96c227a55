"""Verifies and times a table with one peer, by the method of bench/Harness.h, and prints it as the benchmark does."""

import functools
import statistics
import sys
from collections.abc import Callable, Set
from pathlib import Path
from time import sleep
from typing import Any, Protocol

from workloads import Workload, read_table

Call = Callable[[], Any]

# Long enough that the first call's dispatch, in Python, is no part of the result to speak of.
BATCH_MICROSECONDS = 20000
SHORT_MICROSECONDS = 50
LONGEST_DISPATCH_MICROSECONDS = 400
CALLS_PER_REPLAY = 10
REST_SECONDS = 0.5


class Clock(Protocol):
    def time_batch(self, call: Call, calls: int) -> float:
        """Microseconds for them all."""

    def capture(self, call: Call, calls: int) -> Call | None:
        """Replays the calls from a graph, where it can."""


class Peer(Clock, Protocol):
    waiting: Set[str]  # the operations that wait for the GPU, and so cannot be captured

    def inputs(self, row: Workload) -> list[Any]: ...

    def function(self, row: Workload) -> Callable[..., Any] | None:
        """The row as this peer's users would write it, or None if it has no such operation."""

    def error(self, row: Workload, result: Any, inputs: list[Any]) -> float:
        """The largest difference from the same in double precision, over the largest result."""


def median_time(clock: Clock, call: Call) -> float:
    clock.time_batch(call, 1)
    calls = int(min(max(3 * BATCH_MICROSECONDS / clock.time_batch(call, 3), 1), 100))
    clock.time_batch(call, calls)
    return statistics.median(clock.time_batch(call, calls) / calls for _ in range(7))


def time_of_call(clock: Clock, call: Call, waits: bool) -> float:
    """A short call is replayed from a graph, so that the host's time stays out."""
    time = median_time(clock, call)
    is_short = time < SHORT_MICROSECONDS + LONGEST_DISPATCH_MICROSECONDS
    if is_short and not waits and (replay := clock.capture(call, CALLS_PER_REPLAY)):
        sleep(REST_SECONDS)
        time = min(time, median_time(clock, replay) / CALLS_PER_REPLAY)
    return time


def measure(peer: Peer, row: Workload) -> str:
    function = peer.function(row)
    if function is None:
        return f"skipped: there is no {row.op}"
    inputs = peer.inputs(row)
    call = functools.partial(function, *inputs)
    error = peer.error(row, call(), inputs)
    if not error <= (2e-2 if row.type.endswith("f16") else 1e-3):
        return f"FAILED: it is off by {error:.2g}"
    return f"{time_of_call(peer, call, row.op in peer.waiting):.2f}"


def run_table(peer: Peer) -> None:
    for row in read_table(Path(sys.argv[1])):
        try:
            outcome = measure(peer, row)
        except Exception as error:  # noqa: BLE001 - whatever a peer raises for one row, the others are still wanted
            outcome = "skipped: " + " ".join(f"{type(error).__name__}: {error}".split())[:120]
        print(row.name, outcome, flush=True)
