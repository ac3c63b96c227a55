"""The whole programs as PyTorch's users would write them, each with the inputs that ours gets too."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import torch
from method import Call
from torch.nn import functional
from with_torch import DEVICE, causal_attention, conv2d

# torch.compile, or a function that returns its argument.
Compiler = Callable[[Callable[..., Any]], Callable[..., Any]]


@dataclass
class Twin:
    job: str  # its name in bench/driven
    inputs: dict[str, Any]
    numbers: list[int]
    start: Callable[[Compiler], Call]  # makes any state anew, and returns the timed step, which returns the result
    tolerance: float  # of the largest element
    steps_to_compare: int = 1
    comparable: Callable[[Any], Any] = field(default=lambda result: result)


def normal(*shape: int, scale: float = 1) -> Any:
    return torch.randn(shape, device=DEVICE) * scale


def gpt2(batch: int, earlier: int, count: int, layers: int, heads: int, width: int, vocabulary: int) -> Twin:
    """`count` tokens after `earlier` ones that are in the cache, and top-50 sampling. The weights are seeded."""
    k = 50
    weights = {"wte.weight": normal(vocabulary, width, scale=0.05), "wpe.weight": normal(1024, width, scale=0.05)}
    norms = ["ln_f", *(f"h.{layer}.ln_{n}" for layer in range(layers) for n in (1, 2))]
    for name in norms:
        weights |= {f"{name}.weight": 1 + normal(width, scale=0.1), f"{name}.bias": normal(width, scale=0.1)}
    widths = {"attn.c_attn": (1, 3), "attn.c_proj": (1, 1), "mlp.c_fc": (1, 4), "mlp.c_proj": (4, 1)}
    for layer, (name, (rows, columns)) in itertools.product(range(layers), widths.items()):
        weights[f"h.{layer}.{name}.weight"] = normal(rows * width, columns * width, scale=(rows * width) ** -0.5)
        weights[f"h.{layer}.{name}.bias"] = normal(columns * width, scale=0.1)
    weights = {name: values.half() for name, values in weights.items()}
    prompt, tokens = (torch.randint(vocabulary, (batch, length), device=DEVICE) for length in (earlier, count))

    def linear(x: Any, name: str) -> Any:
        return functional.linear(x, weights[f"{name}.weight"].T, weights[f"{name}.bias"])

    def normalised(x: Any, name: str) -> Any:
        return functional.layer_norm(x, (width,), weights[f"{name}.weight"], weights[f"{name}.bias"])

    def forward(tokens: Any, seen: int, cache: list[Any]) -> tuple[Any, Any]:
        end = seen + tokens.shape[1]
        x = functional.embedding(tokens, weights["wte.weight"]) + weights["wpe.weight"][seen:end]
        for layer in range(layers):
            name, keys, values = f"h.{layer}", cache[2 * layer], cache[2 * layer + 1]
            qkv = linear(normalised(x, f"{name}.ln_1"), f"{name}.attn.c_attn")
            q, keys[:, :, seen:end], values[:, :, seen:end] = qkv.unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4)
            mixed = causal_attention(q, keys[:, :, :end], values[:, :, :end])
            x = x + linear(mixed.transpose(1, 2).flatten(2), f"{name}.attn.c_proj")
            hidden = functional.gelu(linear(normalised(x, f"{name}.ln_2"), f"{name}.mlp.c_fc"), approximate="tanh")
            x = x + linear(hidden, f"{name}.mlp.c_proj")
        logits = functional.linear(normalised(x[:, -1], "ln_f"), weights["wte.weight"])
        likeliest, candidates = logits.float().topk(k)
        winner = (likeliest.softmax(1) / torch.empty_like(likeliest).exponential_()).argmax(1, keepdim=True)
        return logits, candidates.gather(1, winner)

    def start(compiler: Compiler) -> Call:
        shape = batch, heads, earlier + count, width // heads
        cache = [torch.zeros(shape, dtype=torch.half, device=DEVICE) for _ in range(2 * layers)]
        if earlier:
            forward(prompt, 0, cache)
        step = compiler(forward)
        return lambda: step(tokens, earlier, cache)[0]

    return Twin("gpt2 f16", {"earlier": prompt, "tokens": tokens, **weights}, [layers, heads, k], start, 1e-2)


def training(batch: int, *widths: int) -> Twin:
    """The loss of the third step is compared, which the updates of the first two have changed."""
    images, labels = normal(batch, widths[0]), torch.randint(widths[-1], (batch,), device=DEVICE)
    first = [normal(rows, columns, scale=(2 / rows) ** 0.5) for rows, columns in itertools.pairwise(widths)]

    def start(compiler: Compiler) -> Call:
        weights = [w.clone().requires_grad_() for w in first]
        biases = [torch.zeros(width, device=DEVICE, requires_grad=True) for width in widths[1:]]
        adam = torch.optim.Adam(weights + biases, 1e-3, fused=True, capturable=DEVICE == "cuda")

        def loss_of(x: Any) -> Any:
            for layer, (w, bias) in enumerate(zip(weights, biases, strict=True)):
                x = torch.addmm(bias, x.relu() if layer else x, w)
            return functional.cross_entropy(x, labels)

        forward, clip = compiler(loss_of), compiler(lambda: torch.nn.utils.clip_grad_norm_(weights + biases, 1.0))

        def step() -> Any:
            adam.zero_grad()
            loss = forward(images)
            loss.backward()
            clip()
            adam.step()
            return loss.detach()

        return step

    inputs = {"images": images, "labels": labels.int(), **{f"weights {n}": w for n, w in enumerate(first)}}
    return Twin("training f32", inputs, list(widths), start, 2e-3, steps_to_compare=3)


def stateless(function: Callable[..., Any], inputs: dict[str, Any]) -> Callable[[Compiler], Call]:
    def start(compiler: Compiler) -> Call:
        step = compiler(function)
        return lambda: step(*inputs.values())

    return start


def residual_block(images: int, side: int, channels: int) -> Twin:
    inputs = {"x": normal(images, side, side, channels).half()}
    for layer in (1, 2):
        inputs[f"filters {layer}"] = normal(channels, 3, 3, channels, scale=(9 * channels) ** -0.5).half()
        inputs |= {f"scale {layer}": 1 + normal(channels, scale=0.1), f"shift {layer}": normal(channels, scale=0.1)}

    def normalised(x: Any, filters: Any, scale: Any, shift: Any) -> Any:
        y = conv2d(x, filters, 1).permute(0, 3, 1, 2)
        return functional.batch_norm(y, None, None, scale, shift, training=True).permute(0, 2, 3, 1)

    def block(x: Any, *weights: Any) -> Any:
        y = (normalised(normalised(x, *weights[:3]).relu(), *weights[3:]) + x).relu()
        return functional.max_pool2d(y.permute(0, 3, 1, 2), 2).permute(0, 2, 3, 1)

    return Twin("residual f16", inputs, [], stateless(block, inputs), 5e-3)


def pixels(*shape: int) -> Any:
    """Small whole numbers, so that both sides have exact distances and choose the same points."""
    return torch.randint(16, shape, device=DEVICE).float()


def k_means(points: int, width: int, centres: int) -> Twin:
    def step(x: Any, old: Any) -> Any:
        owners = torch.cdist(x, old).argmin(1)
        counts = old.new_zeros(centres).index_add_(0, owners, x.new_ones(points))[:, None]
        return torch.where(counts > 0, torch.zeros_like(old).index_add_(0, owners, x) / counts, old)

    inputs = {"points": pixels(points, width), "centres": pixels(centres, width)}
    return Twin("kmeans f32", inputs, [], stateless(step, inputs), 1e-5)


def neighbours(points: int, width: int, queries: int) -> Twin:
    """The distances to the neighbours are compared, since PyTorch may choose others among equal ones."""
    k, inputs = 10, {"points": pixels(points, width), "queries": pixels(queries, width)}

    def nearest(x: Any, asked: Any) -> Any:
        return torch.cdist(asked, x).topk(k, largest=False).indices

    def distances(rows: Any) -> Any:
        return (inputs["points"][rows.to(DEVICE).view(queries, k)] - inputs["queries"][:, None]).square().sum(2)

    return Twin("neighbours f32", inputs, [k], stateless(nearest, inputs), 0, comparable=distances)


def conjugate_gradients(side: int, steps: int) -> Twin:
    b = normal(side, side, side)

    def advance(x: Any, residual: Any, direction: Any, squares: Any) -> tuple[Any, ...]:
        h = functional.pad(direction, (1,) * 6)
        around = h[:-2, 1:-1, 1:-1] + h[2:, 1:-1, 1:-1] + h[1:-1, :-2, 1:-1] + h[1:-1, 2:, 1:-1]
        product = 6 * direction - (around + h[1:-1, 1:-1, :-2] + h[1:-1, 1:-1, 2:])
        alpha = squares / (direction * product).sum()
        x, residual = x + alpha * direction, residual - alpha * product
        following = residual.square().sum()
        return x, residual, residual + following / squares * direction, following

    def start(compiler: Compiler) -> Call:
        step = compiler(advance)

        def solve() -> Any:
            state = torch.zeros_like(b), b, b.clone(), b.square().sum()
            for _ in range(steps):
                state = step(*state)
            return state[0]

        return solve

    return Twin("gradients f32", {"b": b}, [steps], start, 1e-3)


def spectrogram(clips: int, samples: int) -> Twin:
    rate, frame, hop, bands = 16000, 400, 160, 80
    window = torch.hann_window(frame, device=DEVICE)
    mels = torch.log1p(torch.arange(frame // 2 + 1, device=DEVICE) * (rate / frame / 700))
    centres = torch.arange(1, bands + 1, device=DEVICE)
    bank = (1 - (mels[:, None] * ((bands + 1) / math.log1p(rate / 2 / 700)) - centres).abs()).relu()

    def analyse(x: Any) -> Any:
        bins = torch.stft(x, frame, hop, window=window, center=False, return_complex=True)
        logs = (torch.view_as_real(bins.mT).square().sum(-1) @ bank).clamp_min(1e-10).log()
        return functional.layer_norm(logs, logs.shape[1:])

    inputs = {"clips": normal(clips, samples)}
    return Twin("spectrogram f32", inputs, [rate, frame, hop, bands], stateless(analyse, inputs), 2e-3)


DISTILGPT2, TINY_GPT2 = (6, 12, 768, 50257), (2, 2, 32, 600)

# Each has its sizes for a GPU, and then for the emulator.
PROGRAMS: dict[str, tuple[Callable[..., Twin], tuple[int, ...], tuple[int, ...]]] = {
    "prompt_8x512": (gpt2, (8, 0, 512, *DISTILGPT2), (2, 0, 20, *TINY_GPT2)),
    "decode_1": (gpt2, (1, 512, 1, *DISTILGPT2), (1, 9, 1, *TINY_GPT2)),
    "decode_32": (gpt2, (32, 512, 1, *DISTILGPT2), (3, 9, 1, *TINY_GPT2)),
    "training_256": (training, (256, 784, 1024, 1024, 10), (8, 12, 16, 16, 10)),
    "training_4096": (training, (4096, 784, 1024, 1024, 10), (40, 12, 16, 16, 10)),
    "residual_block": (residual_block, (64, 56, 64), (2, 6, 8)),
    "k_means": (k_means, (60000, 784, 256), (300, 20, 30)),
    "neighbours": (neighbours, (60000, 784, 10000), (600, 20, 30)),
    "gradients_128": (conjugate_gradients, (128, 50), (6, 5)),
    "gradients_384": (conjugate_gradients, (384, 50), (9, 5)),
    "spectrogram": (spectrogram, (32, 480000), (2, 1200)),
}
