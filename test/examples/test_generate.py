"""`./run generate` as a user meets it. It downloads the model, so it is no part of `./run test`."""

import subprocess
import tempfile
import unittest
from pathlib import Path

from huggingface_hub import hf_hub_download

ROOT = Path(__file__).parents[2]
FILES = ["config.json", "tokenizer.json", "model.safetensors"]


def generate(*arguments):
    return subprocess.run([ROOT / "run", "generate", *arguments], capture_output=True, text=True, check=False)


class Generate(unittest.TestCase):
    def expect_error(self, words, *arguments):
        result = generate(*arguments)
        self.assertNotEqual(result.returncode, 0)
        self.assertIn(words, result.stderr.splitlines()[-1])

    def test_the_greedy_text_is_that_of_transformers(self):
        result = generate("The capital of France is", "--tokens=9")
        self.assertEqual(
            result.stdout, "The capital of France is the capital of the French Republic. The capital\n", result.stderr
        )

    def test_a_missing_or_damaged_file_is_named(self):
        with tempfile.TemporaryDirectory() as folder:
            for name in FILES:
                original, copy = Path(hf_hub_download("distilbert/distilgpt2", name)), Path(folder, name)
                self.expect_error(f"{copy} is missing", "a", f"--model={folder}")
                with original.open("rb") as whole:
                    copy.write_bytes(whole.read(500))
                self.expect_error(f"{copy} cannot be used", "a", f"--model={folder}")
                copy.unlink()
                copy.symlink_to(original)

    def test_a_text_that_the_model_cannot_hold_is_refused(self):
        self.expect_error("would pass the model's 1024", "a", "--tokens=1024")


if __name__ == "__main__":
    unittest.main()
