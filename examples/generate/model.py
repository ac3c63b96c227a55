"""Calls the model in library.cu."""

import ctypes
from collections.abc import Iterator, Sequence
from ctypes import byref, c_long, c_uint64, c_void_p
from typing import Any

import numpy as np
from checkpoint import Checkpoint


class ModelError(Exception):
    """A report of Eigen-contrib."""


class Model:
    def __init__(self, library: str, checkpoint: Checkpoint) -> None:
        self.library = ctypes.CDLL(library)
        self.config = checkpoint.config
        self.handle = c_void_p()
        self.call("createGenerator", byref(self.handle))
        for name, values in checkpoint.weights.items():
            rows, columns = (*values.shape, 0)[:2]
            self.call("addWeight", self.handle, name.encode(), values.ctypes, c_long(rows), c_long(columns))

    def close(self) -> None:
        self.call("destroyGenerator", self.handle)

    def call(self, name: str, *arguments: Any) -> None:
        function = getattr(self.library, name)
        function.restype = ctypes.c_char_p
        if failure := function(*arguments):
            raise ModelError(failure.decode())

    def generate(
        self, prompt: Sequence[int], count: int, top_k: int = 1, seed: int = 0, logits: Any = None
    ) -> Iterator[int]:
        """Yields up to `count` tokens. An array `logits` gets those from which each was drawn."""
        self.call(
            "startText", self.handle, self.config.n_layer, c_long(self.config.n_head), c_long(len(prompt) + count)
        )
        tokens, token = np.array(prompt, np.int64), c_long()
        seeds = np.random.default_rng(seed).integers(1, 2**63, count)
        for step_seed in seeds:
            sampling = c_long(top_k), c_uint64(int(step_seed))
            room = None if logits is None else logits.ctypes
            self.call("continueText", self.handle, tokens.ctypes, c_long(len(tokens)), *sampling, byref(token), room)
            if token.value == self.config.eos_token_id:
                return
            yield token.value
            tokens = np.array([token.value], np.int64)
