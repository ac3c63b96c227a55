"""The rows of layers.tsv, as a user of PyTorch writes them."""

from collections.abc import Callable
from typing import Any

import torch
from torch.nn import functional


def batch_norm_gradients(x: Any, dy: Any, mean: Any, inverse: Any, scale: Any) -> Any:
    mean, inverse, scale = (each[:, None, None] for each in (mean, inverse, scale))
    normal = (x - mean) * inverse
    dshift, dscale = dy.sum((0, 2, 3)), (dy * normal).sum((0, 2, 3))
    share = len(mean) / x.numel()
    return scale * inverse * (dy - (dshift[:, None, None] + normal * dscale[:, None, None]) * share), dscale, dshift


def layer_norm_gradient(normal: Any, dy: Any, scale: Any, inverse: Any) -> Any:
    scaled = dy * scale
    return (scaled - scaled.mean(1, True) - normal * (scaled * normal).mean(1, True)) * inverse[:, None]


def price_of_call(spot: Any, strike: Any, years: Any) -> Any:
    rate, volatility = 0.02, 0.3
    spot, strike, years = spot + 1, strike + 1, years + 0.25
    spread = years.sqrt() * volatility
    d = ((spot / strike).log() + years * (rate + volatility**2 / 2)) / spread
    return spot * torch.special.ndtr(d) - strike * (years * -rate).exp() * torch.special.ndtr(d - spread)


def force(x: Any, y: Any, z: Any) -> Any:
    near = ((x + 0.5).square() + (y + 0.5).square() + (z + 0.5).square()).reciprocal()
    sixth = near * near * near
    return near * sixth * (sixth * 48 - 24)


def lstm_cell(gates: Any, before: Any) -> Any:
    enter, keep, new, leave = gates.chunk(4, 1)
    cell = keep.sigmoid() * before + enter.sigmoid() * new.tanh()
    return cell, leave.sigmoid() * cell.tanh()


def ray_weights(density: Any, step: Any) -> Any:
    depth = density * step
    return (1 - (-depth).exp()) * (depth - depth.cumsum(1)).exp()


def upsampled(x: Any) -> Any:
    return functional.interpolate(x.permute(0, 3, 1, 2), scale_factor=2).permute(0, 2, 3, 1)


def layers(numbers: list[int]) -> dict[str, Callable[..., Any]]:
    return {
        "groupnorm": lambda x, scale, shift: functional.group_norm(x, numbers[0], scale, shift),
        "batchnorm": lambda x, scale, shift: functional.batch_norm(x, None, None, scale, shift, training=True),
        "batchnormback": batch_norm_gradients,
        "layernormback": layer_norm_gradient,
        "options": price_of_call,
        "geluback": lambda x, dy: torch.ops.aten.gelu_backward(dy, x, approximate="tanh"),
        "forces": force,
        "lstm": lstm_cell,
        "rays": ray_weights,
        "upsampled": upsampled,
        "pixels": lambda x, bias: x.permute(0, 2, 3, 1).contiguous() + bias,
    }
