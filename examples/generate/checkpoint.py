"""Reads a GPT-2 checkpoint from a folder, or from the Hugging Face Hub."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from huggingface_hub import hf_hub_download
from safetensors.numpy import load_file
from tokenizers import Tokenizer

Contents = TypeVar("Contents")


class CheckpointError(Exception):
    """Names the file, and what is wrong with it."""


@dataclass(frozen=True)
class Config:
    n_layer: int
    n_head: int
    n_embd: int
    n_positions: int
    vocab_size: int
    eos_token_id: int

    def shapes(self) -> dict[str, tuple[int, ...]]:
        width = self.n_embd
        weights: dict[str, tuple[int, ...]] = {"ln_f": (width,)}
        for layer in range(self.n_layer):
            weights |= {
                f"h.{layer}.ln_1": (width,),
                f"h.{layer}.attn.c_attn": (width, 3 * width),
                f"h.{layer}.attn.c_proj": (width, width),
                f"h.{layer}.ln_2": (width,),
                f"h.{layer}.mlp.c_fc": (width, 4 * width),
                f"h.{layer}.mlp.c_proj": (4 * width, width),
            }
        return (
            {"wte.weight": (self.vocab_size, width), "wpe.weight": (self.n_positions, width)}
            | {f"{name}.weight": shape for name, shape in weights.items()}
            | {f"{name}.bias": shape[-1:] for name, shape in weights.items()}
        )


@dataclass(frozen=True)
class Checkpoint:
    config: Config
    tokenizer: Any
    weights: dict[str, Any]


def read_config(path: str) -> Config:
    settings = json.loads(Path(path).read_bytes())
    assumed = {
        "model_type": "gpt2",
        "activation_function": "gelu_new",
        "layer_norm_epsilon": 1e-5,
        "scale_attn_weights": True,
        "scale_attn_by_inverse_layer_idx": False,
        "tie_word_embeddings": True,
    }
    for name, value in assumed.items():
        if settings.get(name, value) != value:
            raise ValueError(f"its {name} is {settings[name]!r}, but this model needs {value!r}")
    for name in Config.__annotations__:
        if not isinstance(settings.get(name), int) or settings[name] < (0 if name == "eos_token_id" else 1):
            raise ValueError(f"its {name} is {settings.get(name)!r}, not a positive integer")
    if settings["n_embd"] % settings["n_head"] != 0:
        raise ValueError("its n_embd is no multiple of its n_head")
    return Config(**{name: settings[name] for name in Config.__annotations__})


def read_tokenizer(path: str) -> Any:
    return Tokenizer.from_file(path).compile()


def read_weights(path: str, config: Config) -> dict[str, Any]:
    stored = {name.removeprefix("transformer."): values for name, values in load_file(path).items()}
    for name, shape in config.shapes().items():
        if name not in stored:
            raise ValueError(f"it has no {name}")
        if stored[name].shape != shape:
            raise ValueError(f"its {name} has the shape {stored[name].shape}, not {shape}")
        if not np.isfinite(stored[name]).all():
            raise ValueError(f"its {name} holds a NaN or an infinity")
    return {name: np.ascontiguousarray(stored[name], np.float32) for name in config.shapes()}


def read_file(model: str, name: str, read: Callable[[str], Contents]) -> Contents:
    # The libraries share no narrower class of error, and the tokenizer's has none at all.
    try:
        path = str(Path(model, name)) if Path(model).is_dir() else hf_hub_download(model, name)
    except Exception as error:
        raise CheckpointError(f"{model} is not a folder, and its {name} could not be downloaded: {error}") from error
    if not Path(path).is_file():
        raise CheckpointError(f"{path} is missing")
    try:
        return read(path)
    except Exception as error:
        raise CheckpointError(
            f"{path} cannot be used: {error}. Replace it, or delete it if it was downloaded"
        ) from error


def read_checkpoint(model: str) -> Checkpoint:
    config = read_file(model, "config.json", read_config)
    tokenizer = read_file(model, "tokenizer.json", read_tokenizer)
    return Checkpoint(config, tokenizer, read_file(model, "model.safetensors", lambda path: read_weights(path, config)))
