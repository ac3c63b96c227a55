"""Continues a text with GPT-2."""

import argparse
import sys
from contextlib import closing

from checkpoint import CheckpointError, read_checkpoint
from model import Model, ModelError


def main() -> None:
    parser = argparse.ArgumentParser(prog="./run generate", description=__doc__)
    parser.add_argument("--library", required=True, help=argparse.SUPPRESS)
    parser.add_argument("prompt")
    parser.add_argument("--model", default="distilbert/distilgpt2", help="a folder, or a name on the Hugging Face Hub")
    parser.add_argument("--tokens", type=int, default=20, help="how many to add at most (default: %(default)s)")
    parser.add_argument("--top-k", type=int, default=1, help="draw each from the K likeliest (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0, help="of those draws (default: %(default)s)")
    options = parser.parse_args()
    if options.tokens < 1 or options.top_k < 1 or options.seed < 0:
        parser.error("--tokens and --top-k must be positive, and --seed not negative")
    try:
        options.prompt.encode()
    except UnicodeError:
        parser.error("the prompt is not valid UTF-8")

    checkpoint = read_checkpoint(options.model)
    config = checkpoint.config
    tokens = checkpoint.tokenizer.encode(options.prompt).ids or [config.eos_token_id]
    if len(tokens) + options.tokens > config.n_positions:
        parser.error(f"{len(tokens)} tokens and {options.tokens} more would pass the model's {config.n_positions}")

    with closing(Model(options.library, checkpoint)) as model:
        added = list(model.generate(tokens, options.tokens, min(options.top_k, config.vocab_size), options.seed))
    print(checkpoint.tokenizer.decode(tokens + added))


if __name__ == "__main__":
    try:
        main()
    except (CheckpointError, ModelError) as error:
        sys.exit(f"generate: {error}")
