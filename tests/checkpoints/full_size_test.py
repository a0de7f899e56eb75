"""Random weights at the full size of the paper's models. It needs 20 GB of memory and 30 of disk.

CEBAG_KEEP names a folder in which the checkpoints are kept between runs.
"""

import json
import os
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

from bench import PROGRAM, Bench, read_csv
from full_size_models import kept, large_judge, llava_med, medgemma
from paper_pipeline import public_data

HEADROOM = 1.5e9
ESTIMATE_ERROR = 0.15


class FullSizeTest(Bench):
    def checkpoint(self, make: Callable[[Path], None]) -> Path:
        return kept(make, Path(self.enterContext(tempfile.TemporaryDirectory())))

    def measured(self, *arguments: object, **environment: str) -> tuple[Any, str, int]:
        """A command's JSON, its messages and its peak of resident bytes."""
        started = time.monotonic()
        with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as errors:
            command = [PROGRAM, *map(str, arguments), "--json"]
            process = subprocess.Popen(
                command, stdout=out, stderr=errors, env=self.environment | environment
            )
            _, process.returncode, usage = os.wait4(process.pid, 0)
            out.seek(0)
            errors.seek(0)
            messages = errors.read()
            self.assertEqual(process.returncode, 0, messages)
            peak = 1024 * usage.ru_maxrss
            print(
                f"{arguments[0]}: peak {peak / 1e9:.2f} GB in {time.monotonic() - started:.0f} s",
                flush=True,
            )
            return json.load(out), messages, peak

    def check(self, make: Callable[[Path], None]) -> None:
        folder = self.checkpoint(make)
        weights = (folder / "model.safetensors").stat().st_size
        found, _, peak = self.measured("doctor", "--model", folder, "--precision", "bfloat16")
        # A block that is too large for one batch, with the image after the question.
        block = ("--model", folder, "--limit", 14, "--protocol", "vase", "--max-new-tokens", 8)
        _, _, busiest = self.measured(
            *self.evaluation(self.folder / f"{make.__name__}.cebag", *block)
        )
        print(f"weights {weights / 1e9:.2f} GB, estimate {found['memory'] / 1e9:.2f} GB")
        self.assertTrue(found["ok"] and found["answer"])
        for measured in (peak, busiest):
            self.assertLess(measured, weights + HEADROOM)
            self.assertLess(abs(found["memory"] / measured - 1), ESTIMATE_ERROR)

    def test_medgemma(self) -> None:
        self.check(medgemma)

    def test_llava_med(self) -> None:
        self.check(llava_med)

    def test_a_model_and_a_judge_that_do_not_fit_together_take_turns(self) -> None:
        run = self.folder / "turns.cebag"
        options = ("--model", self.checkpoint(medgemma), "--limit", 2, "--max-new-tokens", 3)
        options += ("--labeller", "judge", "--judge", self.checkpoint(large_judge))
        _, messages, peak = self.measured(*self.evaluation(run, *options), CEBAG_MEMORY="18")
        self.assertIn("Judging case", messages)
        self.assertLess(peak, 13.5e9 + HEADROOM)
        for case in read_csv(self.export(run) / "cases.csv"):
            self.assertTrue(case["answer"])


if __name__ == "__main__":
    public_data("checkpoints")
    unittest.main()
