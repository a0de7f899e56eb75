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
from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from typing import Any

import torch
from huggingface_hub import hf_hub_download
from sklearn.metrics import roc_auc_score

from full_size_models import kept, medgemma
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
SHAPE = "MedGemma 4B's shape with random weights"
SHAPE_TOKENS = 24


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
        asked = Case(case["image"], case["question"].strip(), case["reference"])
        images.setdefault(asked.image, []).append(asked)
    return random.Random(7).sample(list(images.values()), len(images))


def flat(images: list[list[Case]]) -> list[Case]:
    return [case for questions in images for case in questions]


@cache
def pulled(model: str) -> Path:
    subprocess.run([BIN / "cebag", "pull", model], check=True, capture_output=True)
    return Path(hf_hub_download(model, "config.json", local_files_only=True)).parent


def sample_of(cases: list[Case], seed: int, count: int = 10) -> list[Case]:
    """For transformers, whose time for one case does not depend on the others."""
    return random.Random(seed).sample(cases, min(count, len(cases)))


def limit_of(folder: Path, precision: str) -> Limit:
    with Asker(BIN / "cebag-ask-bench", folder, 1, precision) as probe:
        return Limit(folder, probe.greeting)


def auc_of(runs: list[Path]) -> float:
    """CEBaG's over all their cases, with the default labeller."""
    rows = []
    for run in runs:
        cebag("label", run, "--labeller", "auto", "--nli", pulled(NLI))
        cebag("report", run, "--out", run.parent / "report", "--dpi", 50)
        with (run.parent / "report/cases.csv").open(encoding="utf-8-sig", newline="") as file:
            rows += [row for row in csv.DictReader(file) if row["label"] and row["cebag"]]
    return float(roc_auc_score(*([float(row[key]) for row in rows] for key in ("label", "cebag"))))


class Comparison:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.options, self.scratch = options, scratch
        self.turns: int = options.turns
        self.runs: list[Path] = []

    def llama(self, kind: str, slots: int) -> dict[str, Callable[[], LlamaServer]]:
        paths = self.options.llama_server, self.options.llama_models
        start = partial(LlamaServer, *paths, kind, slots, torch.get_num_threads(), TOKEN_LIMIT)
        return {f"llama.cpp {kind}": start} if self.options.llama_server else {}

    def evaluate(self, cases: list[Case], **options: object) -> Timing:
        """The whole command, with its start, its loading and its report, but without labels."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        with (folder / "cases.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([vars(cases[0]), *(vars(case).values() for case in cases)])
        self.runs.append(folder / "run.cebag")
        usual = {"dataset": folder / "cases.csv", "out": self.runs[-1], "labeller": "none"}
        usual |= {"device": "cpu", "precision": "bfloat16", "max_new_tokens": TOKEN_LIMIT}
        flags = [f"--{key.replace('_', '-')}={value}" for key, value in (usual | options).items()]
        _, seconds, peak = cebag("evaluate", *flags)
        with closing(sqlite3.connect(self.runs[-1])) as run:
            tokens = run.execute("SELECT count(*) FROM tokens").fetchone()[0]
        return Timing(seconds, len(cases), peak, tokens)

    def single(self, name: str, folder: Path, tokens: int, each_turn: int) -> None:
        """Question by question. Each program is alone in memory, and a first image warms it up."""
        rows = [Row(f"{name}, a question on a new image"), Row(f"{name}, a further question")]
        first, *images = (each[:2] for each in images_of("vqa-rad") if len(each) > 1)
        programs: dict[str, Callable[[], Asker | LlamaServer]] = {
            OURS: partial(Asker, BIN / "cebag-ask-bench", folder, tokens, "bfloat16"),
            "transformers": partial(Asker, *TRANSFORMERS, "ask", folder, tokens, 0),
            **(self.llama("bf16", 1) if name != SHAPE else {}),
        }
        limit = limit_of(folder, "bfloat16")
        for turn in range(self.turns):
            for who, start in programs.items():
                with start() as program:
                    program.ask(first[:1])
                    for cases in images[turn :: self.turns][:each_turn]:
                        for row, case, new in zip(rows, cases, (1, 0), strict=True):
                            row.timings[who].append(timing := program.ask([case]))
                            if who == OURS:
                                least = limit.seconds([case], new, timing.tokens, alone=True)
                                row.least_seconds += least
        for row in rows:
            row.show()

    def questions(self) -> None:
        self.single("SmolVLM-500M", pulled(MODEL), TOKEN_LIMIT, 5)

    def medgemma(self) -> None:
        self.single(SHAPE, kept(medgemma, self.scratch), SHAPE_TOKENS, 1)

    def gpu(self) -> None:
        row = Row(f"{SHAPE}, vqa-rad on a GPU")
        folder = kept(medgemma, self.scratch)
        everything = images_of("vqa-rad")[: self.options.images]
        with Asker(*TRANSFORMERS, "ask", folder, SHAPE_TOKENS, 0, "cuda") as slow:
            slow.ask(flat(everything[:3]))
            for turn in range(self.turns):
                cases = flat(everything[turn :: self.turns])
                row.timings[OURS].append(
                    self.evaluate(cases, model=folder, device="cuda", max_new_tokens=SHAPE_TOKENS)
                )
                row.timings["transformers"].append(slow.ask(sample_of(cases, turn)))
        row.show()

    def dataset(self, name: str) -> None:
        """Each turn takes its share of the images."""
        rows = {precision: Row(f"{name} in {precision}") for precision in ("bfloat16", "int8")}
        limits = {precision: limit_of(pulled(MODEL), precision) for precision in rows}
        runs: dict[str, list[Path]] = {precision: [] for precision in rows}
        everything = images_of(name)[: self.options.images]
        plain = self.llama("bf16", self.options.llama_slots)
        with Asker(*TRANSFORMERS, "ask", MODEL, TOKEN_LIMIT, 0) as slow:
            slow.ask(everything[0][:1])
            for turn in range(self.turns):
                images = everything[turn :: self.turns]
                cases = flat(images)
                for precision, row in rows.items():
                    timing = self.evaluate(cases, model=MODEL, precision=precision)
                    row.timings[OURS].append(timing)
                    row.least_seconds += limits[precision].seconds(
                        cases, len(images), timing.tokens
                    )
                    runs[precision].append(self.runs[-1])
                rows["bfloat16"].timings["transformers"].append(slow.ask(sample_of(cases, turn)))
                for who, start in (plain | self.llama("q8_0", self.options.llama_slots)).items():
                    with start() as server:
                        timing = server.ask(cases)
                    for row in rows.values() if who in plain else [rows["int8"]]:
                        row.timings[who].append(timing)
        for precision, row in rows.items():
            row.show()
            print(f"  CEBaG's AUC: {auc_of(runs[precision]):.4f}", flush=True)

    def sampling(self) -> None:
        """The peer is spared the perturbing and the NLI, which our time includes."""
        row = Row(f"SE, RadFlag and VASE with {DRAWS} draws")
        images = images_of("vqa-rad")
        methods = {"detectors": "se,radflag,vase", "draws": DRAWS, "nli": pulled(NLI)}
        pulled(MODEL)
        with Asker(*TRANSFORMERS, "ask", MODEL, TOKEN_LIMIT, DRAWS) as slow:
            for turn in range(self.turns):
                cases = flat(images[turn :: self.turns][:3])
                row.timings[OURS].append(self.evaluate(cases, model=MODEL, **methods))
                row.timings["transformers"].append(slow.ask(sample_of(cases, turn, 1)))
        row.show()

    def nli(self) -> None:
        """As in clustering: a question with its answer, and the same with some others."""
        cases = cebag("dataset", public_data("vqa-rad"), "--split", "train")[0]["cases"]
        answers = [case["reference"] for case in cases if not case["closed"]]
        rng = random.Random(1)
        row = Row("NLI, in pairs")
        pulled(NLI)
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
        pulled(MODEL)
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
    parser.add_argument("works", nargs="*", choices=[*WORKS, "gpu"], help="by default all but gpu")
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
