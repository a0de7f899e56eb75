"""`./run compare`, as someone with the real weights would call it."""

import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

from paper_pipeline import public_data

STAND_INS = Path(os.environ["CEBAG_REFERENCES"]) / "checkpoints"
RUN = Path(__file__).parents[2] / "run"


def compare(*arguments: object) -> subprocess.CompletedProcess[str]:
    return subprocess.run([RUN, "compare", *map(str, arguments)], capture_output=True, text=True)


class OracleScriptTest(unittest.TestCase):
    def test_every_kind_of_checkpoint_agrees(self) -> None:
        names = ["medgemma-4b-it", "llava-med-hf", "llava-med", "huatuo", "green", "deberta"]
        for arguments in (
            *([STAND_INS / name] for name in names),
            [STAND_INS / "medgemma-1.5-4b-it", "--precision", "bfloat16"],
            [STAND_INS / "llava-med-hf", "--adapter", STAND_INS / "rslora"],
            ["HuggingFaceTB/SmolLM2-135M-Instruct"],
        ):
            with self.subTest(arguments):
                done = compare(*arguments)
                self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
                self.assertIn("They agree.", done.stdout)

    def test_a_difference_is_reported(self) -> None:
        """transformers follows a changed template, and the program does not."""
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(shutil.copytree(STAND_INS / "medgemma-4b-it", Path(scratch) / "model"))
            template = folder / "chat_template.jinja"
            template.write_text(template.read_text().replace(">model", ">assistant"))
            done = compare(folder)
        self.assertEqual(done.returncode, 1)
        self.assertIn("prompt_ids", done.stdout)


if __name__ == "__main__":
    public_data("checkpoints")
    unittest.main()
