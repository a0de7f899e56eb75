"""Random weights at the full size of the paper's models. It needs 20 GB of memory and 30 of disk.

CEBAG_KEEP names a folder in which the checkpoints are kept between runs.
"""

import json
import os
import struct
import subprocess
import tempfile
import time
import unittest
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import transformers as hf

import stand_in_tokenizers as tokenizers
import stand_ins
from bench import PROGRAM, Bench, read_csv
from paper_pipeline import public_data, read_json

HEADROOM = 1.5e9
ESTIMATE_ERROR = 0.15


def save_random(kind: Any, config: Any, folder: Path, rename: Callable[[str], str] = str) -> None:
    """Streams one block of random numbers, over and over, into a safetensors file."""
    with torch.device("meta"):
        shapes = {rename(name): weight.shape for name, weight in kind(config).named_parameters()}
    header, end = {}, 0
    for name, shape in shapes.items():
        header[name] = {
            "dtype": "BF16",
            "shape": shape,
            "data_offsets": [end, end + 2 * shape.numel()],
        }
        end += 2 * shape.numel()
    torch.manual_seed(0)
    numbers = torch.randn(10_000_019)
    # With a larger tied table, a model would repeat the prompt's last newline for ever.
    usual, table = (
        (scale * numbers).bfloat16().view(torch.uint8).numpy().data for scale in (0.02, 0.002)
    )
    text = json.dumps(header).encode()
    with (folder / "model.safetensors").open("wb") as file:
        file.write(struct.pack("<Q", len(text)) + text)
        for index, (name, shape) in enumerate(shapes.items()):
            block = (table if "embed_tokens" in name else usual)[2 * index :]
            for start in range(0, 2 * shape.numel(), len(block)):
                file.write(block[: 2 * shape.numel() - start])


def medgemma(folder: Path) -> None:
    config = stand_ins.gemma_files(
        folder, stand_ins.real("medgemma-4b-it/config.json"), real_ids=True
    )
    assert read_json(folder / "config.json") == stand_ins.real("medgemma-4b-it/config.json")
    save_random(hf.Gemma3ForConditionalGeneration, config, folder, stand_ins.hub_name)


def llava_med(folder: Path) -> None:
    tokenizers.for_llava("mistral-7b-v0.2/tokenizer.legacy-false.json", folder)
    config = stand_ins.llava_files(folder, stand_ins.mistral_text(), {})
    save_random(hf.LlavaForConditionalGeneration, config, folder, stand_ins.hub_name)


def large_judge(folder: Path) -> None:
    """Of GREEN's size and tokenizer. It speaks ChatML, since GREEN's prompt is not here."""
    tokenizers.llama2(folder)
    settings = read_json(folder / "tokenizer_config.json")
    for key, name in (("31998", "<|im_start|>"), ("31999", "<|im_end|>")):
        settings["added_tokens_decoder"][key] = {"content": name, "special": True}
    settings["chat_template"] = (
        "{% for message in messages %}{{ '<|im_start|>' + message['role'] + '\n' + "
        "message['content'] + '<|im_end|>' + '\n' }}{% endfor %}"
        "{% if add_generation_prompt %}{{ '<|im_start|>assistant\n' }}{% endif %}"
    )
    tokenizers.write_json(folder / "tokenizer_config.json", settings)
    config = hf.LlamaConfig(max_position_embeddings=4096, architectures=["LlamaForCausalLM"])
    config.save_pretrained(folder)
    save_random(hf.LlamaForCausalLM, config, folder)


class FullSizeTest(Bench):
    def checkpoint(self, make: Callable[[Path], None]) -> Path:
        kept = os.environ.get("CEBAG_KEEP") or self.enterContext(tempfile.TemporaryDirectory())
        folder = Path(kept) / make.__name__
        if not folder.exists():
            make(folder)
        return folder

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
