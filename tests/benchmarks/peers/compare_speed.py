"""Times the workbench, the paper's pipeline in transformers and llama.cpp, in turns: ./run bench.

Each ratio is followed by its least and its greatest over the turns.
"""

import argparse
import csv
import json
import os
import random
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download

import full_size_models
from limit import Limit
from llama_server import LlamaServer
from paper_pipeline import public_data
from programs import BIN, Asker, Case, Child, Timing, rest
from table import OURS, Row

MODEL = "HuggingFaceTB/SmolVLM-500M-Instruct"
NLI = "cross-encoder/nli-deberta-v3-base"
TRANSFORMERS = (sys.executable, Path(__file__).with_name("in_transformers.py"))
TOKEN_LIMIT = 40
DRAWS = 10
WORKS = ["questions", "vqa-rad", "slake", "sampling", "nli", "medgemma", "launch"]


def cebag(*arguments: object) -> tuple[Any, float, int]:
    """A command's JSON, its seconds from launch to exit, and its peak."""
    rest()
    child = Child(BIN / "cebag", *arguments, "--json", stderr=subprocess.DEVNULL)
    output, peak = child.finish()
    return json.loads(output), child.elapsed(), peak


def images_of(dataset: str) -> list[list[Case]]:
    """The test questions on each image, with the images in a seeded order."""
    images: dict[str, list[Case]] = {}
    for case in cebag("dataset", public_data(dataset))[0]["cases"]:
        images.setdefault(case["image"], []).append(Case(case["image"], case["question"].strip()))
    return random.Random(7).sample(list(images.values()), len(images))


def flat(images: list[list[Case]]) -> list[Case]:
    return [case for questions in images for case in questions]


class Comparison:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.turns: int = options.turns
        for model in (MODEL, NLI):
            subprocess.run([BIN / "cebag", "pull", model], check=True, capture_output=True)
        self.folder = Path(hf_hub_download(MODEL, "config.json", local_files_only=True)).parent

    def llama(self, stack: ExitStack, kind: str, slots: int) -> dict[str, LlamaServer]:
        if not self.options.llama_server:
            return {}
        paths = self.options.llama_server, self.options.llama_models
        server = LlamaServer(*paths, kind, slots, torch.get_num_threads(), TOKEN_LIMIT)
        return {f"llama.cpp {kind}": stack.enter_context(server)}

    def evaluate(self, cases: list[Case], precision: str, *more: object) -> Timing:
        """The whole command, with its start, its loading and its report."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        with (folder / "cases.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([("image", "question"), *(vars(c).values() for c in cases)])
        _, seconds, peak = cebag(
            *("evaluate", "--model", MODEL, "--dataset", folder / "cases.csv", "--device", "cpu"),
            *("--precision", precision, "--max-new-tokens", TOKEN_LIMIT),
            *("--out", folder / "run.cebag", *more),
        )
        with closing(sqlite3.connect(folder / "run.cebag")) as run:
            tokens = run.execute("SELECT count(*) FROM tokens").fetchone()[0]
        return Timing(seconds, len(cases), peak, tokens)

    def single(self, name: str, folder: Path, tokens: int, count: int) -> None:
        """Question by question; the first image only warms each program up."""
        rows = [Row(f"{name}, a question on a new image"), Row(f"{name}, a further question")]
        images = [each[:2] for each in images_of("vqa-rad") if len(each) > 1][: count + 1]
        with ExitStack() as stack:
            ours = stack.enter_context(Asker(BIN / "cebag-ask-bench", folder, tokens, "bfloat16"))
            programs: dict[str, Asker | LlamaServer] = {
                OURS: ours,
                "transformers": stack.enter_context(Asker(*TRANSFORMERS, "ask", folder, tokens, 0)),
                **(self.llama(stack, "bf16", 1) if folder == self.folder else {}),
            }
            limit = Limit(folder, ours.greeting)
            for program in programs.values():
                program.ask(images[0][:1])
            for cases in images[1:]:
                for row, case, new in zip(rows, cases, (1, 0), strict=True):
                    for who, program in programs.items():
                        row.timings[who].append(program.ask([case]))
                    length = row.timings[OURS][-1].tokens
                    row.least_seconds += limit.seconds([case], new, length, alone=True)
        for row in rows:
            row.show()

    def questions(self) -> None:
        self.single("SmolVLM-500M", self.folder, TOKEN_LIMIT, 10 * self.turns)

    def medgemma(self) -> None:
        folder = full_size_models.kept(full_size_models.medgemma, self.scratch)
        self.single("MedGemma 4B's shape with random weights", folder, 24, self.turns)

    def dataset(self, name: str) -> None:
        """Each turn takes its share of the images. transformers takes a few cases of those, as
        its time for one does not depend on the others."""
        rows = {precision: Row(f"{name} in {precision}") for precision in ("bfloat16", "int8")}
        limits = {}
        for precision in rows:
            with Asker(BIN / "cebag-ask-bench", MODEL, 1, precision) as probe:
                limits[precision] = Limit(self.folder, probe.greeting)
        everything = images_of(name)[: self.options.images]
        with ExitStack() as stack:
            slow = stack.enter_context(Asker(*TRANSFORMERS, "ask", MODEL, TOKEN_LIMIT, 0))
            slow.ask(everything[0][:1])
            plain = self.llama(stack, "bf16", self.options.llama_slots)
            servers = plain | self.llama(stack, "q8_0", self.options.llama_slots)
            for turn in range(self.turns):
                images = everything[turn :: self.turns]
                cases = flat(images)
                for precision, row in rows.items():
                    row.timings[OURS].append(timing := self.evaluate(cases, precision))
                    row.least_seconds += limits[precision].seconds(
                        cases, len(images), timing.tokens
                    )
                sample = random.Random(turn).sample(cases, min(10, len(cases)))
                rows["bfloat16"].timings["transformers"].append(slow.ask(sample))
                for who, server in servers.items():
                    timing = server.ask(cases)
                    for row in rows.values() if who in plain else [rows["int8"]]:
                        row.timings[who].append(timing)
        for row in rows.values():
            row.show()

    def sampling(self) -> None:
        """The peer is spared the perturbing and the NLI, which our time includes."""
        row = Row(f"SE, RadFlag and VASE with {DRAWS} draws")
        images = images_of("vqa-rad")
        methods = ("--detectors", "se,radflag,vase", "--draws", DRAWS)
        with Asker(*TRANSFORMERS, "ask", MODEL, TOKEN_LIMIT, DRAWS) as slow:
            for turn in range(self.turns):
                cases = flat(images[turn :: self.turns][:3])
                row.timings[OURS].append(self.evaluate(cases, "bfloat16", *methods))
                row.timings["transformers"].append(slow.ask(random.Random(turn).sample(cases, 2)))
        row.show()

    def nli(self) -> None:
        """As in clustering: a question with its answer, and the same with some others."""
        cases = cebag("dataset", public_data("vqa-rad"), "--split", "train")[0]["cases"]
        answers = [case["reference"] for case in cases if not case["closed"]]
        rng = random.Random(1)
        row = Row("NLI, in pairs")
        for _ in range(self.turns):
            pairs: set[tuple[str, ...]] = set()
            while len(pairs) < 1000:
                case = rng.choice(cases)
                ends = case["reference"], ", ".join(rng.sample(answers, rng.randrange(1, 9)))
                pairs.add(tuple(" ".join(f"{case['question']} {end}".split()) for end in ends))
            text = "".join(f"{first}\n{second}\n" for first, second in sorted(pairs))
            for who, command in {
                OURS: (BIN / "cebag-nli-bench", NLI, "bfloat16", len(pairs)),
                "transformers": (*TRANSFORMERS, "nli", NLI),
            }.items():
                output, peak = Child(*command).finish(text)
                row.timings[who].append(Timing(float(output.split()[0]), len(pairs), peak))
        row.show()

    def launch(self) -> None:
        environment = os.environ | (
            {} if "DISPLAY" in os.environ else {"QT_QPA_PLATFORM": "offscreen"}
        )
        times: dict[str, list[float]] = {"a usable window": [], "SmolVLM-500M ready": []}
        for _ in range(5):
            rest()
            with Child(BIN / "cebag-inspect-bench", MODEL, env=environment) as window:
                for taken in times.values():
                    window.line()
                    taken.append(window.elapsed())
        print()
        for what, taken in times.items():
            least, _, median, _, most = sorted(taken)
            print(f"From launch to {what}: {median:.2f} s ({least:.2f} to {most:.2f})", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser("./run bench", description=__doc__)
    parser.add_argument("works", nargs="*", choices=WORKS, help="by default all")
    parser.add_argument("--llama-server", type=Path, help="without it, llama.cpp is left out")
    parser.add_argument("--llama-models", type=Path, help="the folder of its four GGUF files")
    parser.add_argument("--llama-slots", type=int, default=8, help="over a dataset")
    parser.add_argument("--turns", type=int, default=2)
    parser.add_argument("--images", type=int, help="take only so many of each dataset")
    options = parser.parse_args()
    if bool(options.llama_server) != bool(options.llama_models):
        parser.error("--llama-server and --llama-models go together")

    print(f"{torch.get_num_threads()} threads for each program", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_DATA_HOME"] = scratch  # The user's own index stays as it is.
        comparison = Comparison(options, Path(scratch))
        for work in options.works or WORKS:
            if work in ("vqa-rad", "slake"):
                comparison.dataset(work)
            else:
                getattr(comparison, work)()


if __name__ == "__main__":
    main()
