"""The model beside that of transformers. BUILD names the folder of the build."""

import os
import sys
import unittest
from contextlib import closing
from pathlib import Path

import numpy as np
import torch
from transformers import GPT2Config, GPT2LMHeadModel

sys.path.append(str(Path(__file__).parents[2] / "examples/generate"))
from checkpoint import Checkpoint, Config
from model import Model

PROMPT = [464, 3139, 286, 4881, 318]  # "The capital of France is"


class Gpt2(unittest.TestCase):
    def expect_same_text(self, theirs):
        config = Config(**{name: getattr(theirs.config, name) for name in Config.__annotations__})
        weights = {name: np.ascontiguousarray(theirs.transformer.state_dict()[name]) for name in config.shapes()}
        text, logits, worst = list(PROMPT), np.empty(config.vocab_size, np.float32), 0
        library = Path(os.environ["BUILD"], "examples/libgpt2.so")
        with closing(Model(str(library), Checkpoint(config, None, weights))) as ours, torch.no_grad():
            for token in ours.generate(PROMPT, 20, logits=logits):
                expected = theirs.eval()(torch.tensor([text])).logits[0, -1].numpy()
                worst = max(worst, np.abs(logits - expected).max())
                self.assertEqual(token, expected.argmax())
                text.append(token)
        self.assertEqual(len(text), len(PROMPT) + 20)
        self.assertLess(worst, 1e-3)
        print(f"the logits differ by at most {worst:.1e}")

    def test_downloaded_weights(self):
        self.expect_same_text(GPT2LMHeadModel.from_pretrained("distilbert/distilgpt2"))

    def test_seeded_weights_of_the_same_shapes(self):
        torch.manual_seed(1)
        theirs = GPT2LMHeadModel(GPT2Config(n_layer=6))
        for parameter in theirs.parameters():  # or every bias would be zero
            parameter.data += torch.randn_like(parameter) * 0.03
        self.expect_same_text(theirs)
