"""Checks `cebag ask` against transformers on real weights and VQA-RAD cases.

compare.py PROGRAM MODEL CASES
"""

import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
from PIL import Image

from paper_pipeline import PaperPipeline, Query, vqa_rad_queries

TOKEN_LIMIT = 40
FLOAT32_TOLERANCE = 0.01  # In nats, for every token.
BFLOAT16_RATIO = 1.5  # Of our mean error to that of transformers in bfloat16.


@dataclass(frozen=True)
class Trial:
    name: str
    query: Query
    options: tuple[str, ...] = ()  # What makes the program put the query that way.
    answer: str | None = None


def other_ways_of_asking(first: Query, second: Query, scratch: Path) -> list[Trial]:
    strip = scratch / "strip.png"  # Two rows of tiles, at half the cost of four.
    with Image.open(first.images[0]) as image:
        image.crop((0, image.height // 3, image.width, image.height // 3 + image.width // 3)).save(
            strip
        )
    vase = replace(
        first,
        instruction="Answer this question as concisely as possible based on the provide images: ",
        image_first=False,
        squash_to=512,
    )
    bare = replace(first, system="", instruction="")
    return [
        Trial("a given answer", first, answer="A 3 µm “opacity”, 左肺."),
        Trial("the vase protocol", vase, ("--protocol", "vase"), answer="Yes, on the left."),
        Trial("no system text", bare, ("--system", "", "--instruction", "")),
        Trial("two images", replace(first, images=first.images + second.images)),
        Trial("tiles", replace(first, images=(strip,), tiles=True), ("--tiles",)),
    ]


class Comparison:
    def __init__(self, program: str, model: str) -> None:
        self.command = [program, "ask", "--json", "--model", model]
        self.exact = PaperPipeline(model, torch.float32)
        self.rounded = PaperPipeline(model, torch.bfloat16)
        self.faults: list[str] = []

    def ask(self, trial: Trial, precision: str) -> Any:
        command = [*self.command, "--precision", precision, f"--max-new-tokens={TOKEN_LIMIT}"]
        command += ["--question", trial.query.question, *trial.options]
        command += ["--image", *map(str, trial.query.images)]
        if trial.answer is not None:
            command += ["--answer", trial.answer]
        return json.loads(subprocess.check_output(command))

    def require(self, holds: bool, fault: str) -> None:
        if not holds:
            self.faults.append(fault)

    def in_float32(self, trial: Trial) -> float:
        """The largest error of a log-probability or an entropy."""
        ours = self.ask(trial, "float32")
        seeing = self.exact.inputs(trial.query, with_image=True)
        blind = self.exact.inputs(trial.query, with_image=False)
        tokenizer = self.exact.processor.tokenizer
        if trial.answer is None:
            ids = self.exact.generate(seeing, TOKEN_LIMIT)
        else:
            ids = tokenizer.encode(f" {trial.answer}<end_of_utterance>")
        expected = {
            "prompt_ids": seeing["input_ids"][0].tolist(),
            "text_prompt_ids": blind["input_ids"][0].tolist(),
            "answer": tokenizer.decode(ids, skip_special_tokens=True).strip(),
            "ids": ids,
        }
        ours["ids"] = [token["id"] for token in ours["tokens"]]
        for key, value in expected.items():
            if ours[key] != value:
                self.faults.append(f"{trial.name}: {key} is {ours[key]}, not {value}")
                return float("inf")

        whole = self.exact.log_probabilities(seeing, ids)
        a, b = whole[range(len(ids)), ids], self.exact.score(blind, ids)
        entropy = torch.special.entr(whole.exp()).sum(dim=-1)
        error = float(
            (columns(ours, "logp", "logp_text", "entropy") - torch.cat([a, b, entropy])).abs().max()
        )
        self.require(error <= FLOAT32_TOLERANCE, f"{trial.name}: a token is off by {error}")
        scored = slice(-1) if "vase" in trial.options else slice(None)
        score = float(a[scored].std(correction=0) * (1 + (a - b)[scored].mean().abs()))
        self.require(
            abs(ours["cebag"] - score) <= FLOAT32_TOLERANCE,
            f"{trial.name}: CEBaG is {ours['cebag']}, not {score}",
        )
        print(f"{trial.name:<20}{len(ids):3} tokens  {error:.1e}  {ours['answer'][:50]!r}")
        return error

    def in_bfloat16(self, trial: Trial) -> torch.Tensor:
        """Our errors and those of transformers, in two rows, on the answer that we give."""
        ours = self.ask(trial, "bfloat16")
        ids = [token["id"] for token in ours["tokens"]]

        def both_passes(pipeline: PaperPipeline) -> torch.Tensor:
            prompts = [pipeline.inputs(trial.query, with_image=seen) for seen in (True, False)]
            return torch.cat([pipeline.score(prompt, ids) for prompt in prompts])

        results = torch.stack([columns(ours, "logp", "logp_text"), both_passes(self.rounded)])
        return (results - both_passes(self.exact)).abs()


def columns(result: Any, *keys: str) -> torch.Tensor:
    return torch.tensor([token[key] for key in keys for token in result["tokens"]])


def main(program: str, model: str, cases: str) -> int:
    queries = vqa_rad_queries(int(cases))
    trials = [Trial(query.images[0].stem, query) for query in queries]
    comparison = Comparison(program, model)
    with tempfile.TemporaryDirectory() as scratch:
        others = other_ways_of_asking(queries[0], queries[1], Path(scratch))
        worst = max(comparison.in_float32(trial) for trial in trials + others)
    print(f"float32: largest error {worst:.1e} nats")

    errors = torch.cat([comparison.in_bfloat16(trial) for trial in trials], dim=1)
    ours, theirs = errors.mean(dim=1).tolist()
    print(
        f"bfloat16: mean error {ours:.4f} nats over {errors.shape[1]} values; "
        f"transformers {theirs:.4f}; ratio {ours / theirs:.2f}"
    )
    comparison.require(ours <= BFLOAT16_RATIO * theirs, "the error in bfloat16 is too large")
    for fault in comparison.faults:
        print("FAULT", fault)
    return 1 if comparison.faults else 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
