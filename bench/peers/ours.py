"""Calls a library of bench/driven. Tensors go to it and come back through the host, so it may run on the emulator."""

import ctypes
from collections.abc import Mapping, Sequence
from ctypes import byref, c_char_p, c_double, c_long, c_void_p
from typing import Any

import torch
from method import Call


class HostArray(ctypes.Structure):
    _fields_ = [("name", c_char_p), ("type", c_char_p), ("data", c_void_p), ("rank", c_long), ("shape", c_long * 4)]


class OurError(Exception):
    """A report of Eigen-contrib, or work that the library lacks."""


class Ours:
    def __init__(self, library: str) -> None:
        self.library = ctypes.CDLL(library)
        self.result_count = c_long()

    def ask(self, name: str, *arguments: Any) -> None:
        function = getattr(self.library, name)
        function.restype = c_char_p
        if failure := function(*arguments):
            raise OurError(" ".join(failure.decode().split()))

    def set_up(self, name: str, inputs: Mapping[str, Any], numbers: Sequence[int]) -> None:
        on_host = {key: x.detach().contiguous().cpu() for key, x in inputs.items()}
        arrays = [
            HostArray(key.encode(), str(x.dtype).removeprefix("torch.").encode(), x.data_ptr(), x.ndim, tuple(x.shape))
            for key, x in on_host.items()
        ]
        self.ask(
            "setUpJob",
            name.encode(),
            (HostArray * len(arrays))(*arrays),
            c_long(len(arrays)),
            (c_long * len(numbers))(*numbers),
            c_long(len(numbers)),
            byref(self.result_count),
        )

    def call(self) -> None:
        self.ask("callJob")

    def results(self) -> list[Any]:
        """Those of the last call or replay, flat."""
        results = []
        for n in map(c_long, range(self.result_count.value)):
            array = HostArray()
            self.ask("describeResult", n, byref(array))
            results.append(torch.empty(array.shape[0], dtype=getattr(torch, array.type.decode())))
            self.ask("downloadResult", n, c_void_p(results[-1].data_ptr()))
        return results

    def time_batch(self, call: Call, calls: int) -> float:
        microseconds = c_double()
        self.ask("startClock")
        for _ in range(calls):
            call()
        self.ask("stopClock", byref(microseconds))
        return microseconds.value

    def capture(self, call: Call, calls: int) -> Call:
        assert call == self.call
        self.ask("captureJob", c_long(calls))
        return lambda: self.ask("replayJob")
