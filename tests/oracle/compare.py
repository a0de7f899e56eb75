"""Compares the program with transformers on a model's own weights. It reads no patient's data.

./run compare MODEL [--adapter DIR] [--cases N] [--precision bfloat16]
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import torch
import transformers
from PIL import Image

from paper_pipeline import (
    PaperPipeline,
    Query,
    green_prompt,
    loaded,
    log_probabilities,
    quiet,
    read_json,
    vqa_rad_queries,
)

TOKEN_LIMIT = 40
FLOAT32_TOLERANCE = 0.01  # In nats, for every token.
BFLOAT16_RATIO = 1.5  # Of our mean error to that of transformers in bfloat16.
BFLOAT16_TOLERANCE = 0.15  # The mean difference, where float32 is not there to measure against.


@dataclass(frozen=True)
class Trial:
    name: str
    query: Query
    options: tuple[str, ...] = ()  # What makes the program put the query that way.
    answer: str | None = None


def sample_queries() -> list[Query]:
    """On the images that come with the program."""
    folder = next(Path(os.environ["CEBAG_SAMPLES"]).glob("lib/python*/site-packages/skimage/data"))
    return [
        Query((folder / "retina.jpg",), "Where is the optic disc?"),
        Query((folder / "cell.png",), "What kind of microscopy is this?"),
    ]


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


def columns(result: Any, *keys: str) -> torch.Tensor:
    return torch.tensor([token[key] for key in keys for token in result["tokens"]])


def ids_of(result: Any) -> list[int]:
    return [token["id"] for token in result["tokens"]]


def both_passes(pipeline: PaperPipeline, trial: Trial, ours: Any) -> torch.Tensor:
    prompts = [pipeline.inputs(trial.query, with_image=seen) for seen in (True, False)]
    return torch.cat([pipeline.score(prompt, ids_of(ours)) for prompt in prompts])


class Comparison:
    """The program runs first and transformers afterwards, so that one model is in memory."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.program = options.program
        self.model = ["--json", "--model", options.model, "--device", options.device]
        self.model += ["--adapter", options.adapter] if options.adapter else []
        self.exact = options.precision == "float32"
        self.faults: list[str] = []
        self.checkup = self.run("doctor", "--precision", options.precision, "--max-new-tokens=8")
        self.folder = Path(self.checkup["folder"])
        self.adapter = self.checkup["adapter"]
        self.dtype = getattr(torch, options.precision)

    def run(self, command: str, *options: str) -> Any:
        done = subprocess.run(
            [self.program, command, *self.model, *options], stdout=subprocess.PIPE
        )
        result = json.loads(done.stdout or "{}")
        # A model that loads and then says nothing is one that is worth comparing.
        loads = any(check["part"] == "Tensors" for check in result.get("checks", []))
        if done.returncode != 0 and not (loads and result["tokens"]):
            sys.exit(1)  # It has said why.
        return result

    def ask(self, trial: Trial, precision: str) -> Any:
        options = ["--precision", precision, f"--max-new-tokens={TOKEN_LIMIT}", *trial.options]
        options += ["--question", trial.query.question, "--image", *map(str, trial.query.images)]
        return self.run("ask", *options, *(["--answer", trial.answer] if trial.answer else []))

    def require(self, holds: bool, fault: str) -> bool:
        if not holds:
            self.faults.append(fault)
        return holds

    def require_close(self, name: str, ours: torch.Tensor, theirs: torch.Tensor) -> None:
        errors = (ours - theirs).abs()
        error = float(errors.max() if self.exact else errors.mean())
        print(f"{name:<20}{'largest' if self.exact else 'mean'} difference {error:.1e}")
        tolerance = FLOAT32_TOLERANCE if self.exact else BFLOAT16_TOLERANCE
        self.require(error <= tolerance, f"{name}: the numbers are off by {error}")

    def check_answer(self, pipeline: PaperPipeline, trial: Trial, ours: Any) -> None:
        seeing, blind = (pipeline.inputs(trial.query, with_image=seen) for seen in (True, False))
        ids = ids_of(ours)
        spoken = [token["id"] for token in ours["tokens"] if token["scored"]]
        expected = {
            "prompt_ids": seeing["input_ids"][0].tolist(),
            "text_prompt_ids": blind["input_ids"][0].tolist(),
            "ids": ids if trial.answer is None else pipeline.turns.answer(trial.answer),
            "answer": pipeline.tokenizer.decode(spoken, skip_special_tokens=True).strip(),
        }
        for key, value in expected.items():
            given = (ours | {"ids": ids})[key]
            if not self.require(given == value, f"{trial.name}: {key} is {given}, not {value}"):
                return

        whole = pipeline.log_probabilities(seeing, ids)
        a, b = whole[range(len(ids)), ids], pipeline.score(blind, ids)
        entropy = torch.special.entr(whole.exp()).sum(dim=-1)
        self.require_close(
            trial.name, columns(ours, "logp", "logp_text", "entropy"), torch.cat([a, b, entropy])
        )
        if self.exact and trial.answer is None:
            likeliest = whole.argmax(dim=-1).tolist()
            self.require(ids == likeliest, f"{trial.name}: the greedy answer is {likeliest}")
            ended = ids[-1] == pipeline.tokenizer.convert_tokens_to_ids(pipeline.turns.end)
            self.require(ended or len(ids) == TOKEN_LIMIT, f"{trial.name}: it ended too soon")
        if self.exact and ours["cebag"] is not None:
            scored = columns(ours, "scored")
            score = float(a[scored].std(correction=0) * (1 + (a - b)[scored].mean().abs()))
            self.require(
                abs(ours["cebag"] - score) <= FLOAT32_TOLERANCE,
                f"{trial.name}: CEBaG is {ours['cebag']}, not {score}",
            )

    def answers(self, queries: list[Query], scratch: Path) -> None:
        plain = [Trial(query.images[0].stem, query) for query in queries]
        trials = plain + other_ways_of_asking(queries[0], queries[-1], scratch)
        if read_json(self.folder / "config.json")["model_type"] != "idefics3":
            trials = [trial for trial in trials if not trial.query.tiles]
        ours = [self.ask(trial, "float32" if self.exact else "bfloat16") for trial in trials]
        rounded = [self.ask(trial, "bfloat16") for trial in plain if self.exact]

        pipeline = PaperPipeline(self.folder, self.dtype, self.adapter)
        for trial, result in zip(trials, ours, strict=True):
            self.check_answer(pipeline, trial, result)
        if not self.exact:
            return
        pairs = list(zip(plain, rounded, strict=True))
        truth = torch.cat([both_passes(pipeline, *pair) for pair in pairs])
        del pipeline
        pipeline = PaperPipeline(self.folder, torch.bfloat16, self.adapter)
        theirs = (torch.cat([both_passes(pipeline, *pair) for pair in pairs]) - truth).abs().mean()
        error = (
            (torch.cat([columns(one, "logp", "logp_text") for one in rounded]) - truth).abs().mean()
        )
        print(
            f"bfloat16: mean error {error:.4f} nats over {len(truth)} values; "
            f"transformers {theirs:.4f}; ratio {error / theirs:.2f}"
        )
        self.require(bool(error <= BFLOAT16_RATIO * theirs), "the error in bfloat16 is too large")

    def judge(self) -> None:
        question, ids = self.checkup["question"], ids_of(self.checkup)
        if any(check["detail"].startswith("GREEN") for check in self.checkup["checks"]):
            prompt = green_prompt(self.folder, question)
        else:
            prompt = transformers.AutoTokenizer.from_pretrained(self.folder).apply_chat_template(
                [{"role": "user", "content": question}], add_generation_prompt=True
            )["input_ids"]
        if self.require(self.checkup["prompt_ids"] == prompt, f"the prompt should be {prompt}"):
            model = loaded(
                transformers.AutoModelForCausalLM, self.folder, self.adapter, dtype=self.dtype
            )
            whole = log_probabilities(model, {"input_ids": torch.tensor([prompt])}, ids)
            self.require_close(
                "the reply", columns(self.checkup, "logp"), whole[range(len(ids)), ids]
            )

    @torch.inference_mode()
    def nli(self) -> None:
        tokenizer = transformers.AutoTokenizer.from_pretrained(self.folder)
        model = loaded(
            transformers.AutoModelForSequenceClassification, self.folder, dtype=self.dtype
        )
        names = [model.config.id2label[index].lower() for index in range(3)]
        for number, pair in enumerate(self.checkup["pairs"], 1):
            inputs = tokenizer(pair["premise"], pair["hypothesis"], return_tensors="pt")
            theirs = model(**inputs).logits[0].float().softmax(0)
            self.require_close(
                f"pair {number}", torch.tensor([pair[name] for name in names]), theirs
            )

    @torch.inference_mode()
    def embedder(self) -> None:
        tokenizer = transformers.AutoTokenizer.from_pretrained(self.folder)
        model = loaded(transformers.AutoModel, self.folder, dtype=self.dtype)
        for number, sentence in enumerate(self.checkup["sentences"], 1):
            states = model(**tokenizer(sentence["text"], return_tensors="pt")).last_hidden_state
            theirs = torch.nn.functional.normalize(states[0].float().mean(0), dim=0)
            self.require_close(f"sentence {number}", torch.tensor(sentence["embedding"]), theirs)


def main() -> int:
    parser = argparse.ArgumentParser("./run compare", description=__doc__.splitlines()[0])
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("model", help="a folder, or the hub id of a downloaded model")
    parser.add_argument("--adapter", help="the folder of a PEFT adapter")
    parser.add_argument("--device", default="auto", help="where the program runs")
    parser.add_argument("--cases", type=int, help="so many of VQA-RAD's, in place of the samples")
    parser.add_argument(
        "--precision",
        choices=["float32", "bfloat16"],
        default="float32",
        help="bfloat16 needs half the memory, and shows only gross faults",
    )
    options = parser.parse_args()
    quiet()
    queries = vqa_rad_queries(options.cases) if options.cases else None
    comparison = Comparison(options)
    if comparison.checkup["role"] == "answers":
        with tempfile.TemporaryDirectory() as scratch:
            comparison.answers(queries or sample_queries(), Path(scratch))
    else:
        getattr(comparison, comparison.checkup["role"])()
    for fault in comparison.faults:
        print("FAULT", fault)
    print("They differ." if comparison.faults else "They agree.")
    return 1 if comparison.faults else 0


if __name__ == "__main__":
    sys.exit(main())
