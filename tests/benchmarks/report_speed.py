"""Times `cebag import` and `cebag report --out` on made-up answers with tokens and three scores.

report_speed.py [FOLDER]; the runs are kept there if it is given.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

PROGRAM = Path(__file__).parents[2] / "build/release/bin/cebag"


def write_answers(path: Path, count: int) -> None:
    random = np.random.default_rng(count)
    with path.open("w") as file:
        for number in range(count):
            wrong = int(random.integers(2))
            tokens = random.exponential(1 + wrong / 2, (3, random.integers(2, 20))).round(5)
            case = {
                "id": number,
                "image": f"{number // 4}.png",
                "type": f"Type {number % 11}",
                "question": f"What is in region {number}?",
                "reference": "yes" if number % 2 else "the liver",
                "answer": "The liver.",
                "label": wrong,
                "logp": list(-tokens[0]),
                "logp_text": list(-tokens[1]),
                "entropy": list(tokens[2]),
            }
            scores = {name: random.normal(wrong) for name in ("se", "radflag", "vase")}
            print(json.dumps(case | scores), file=file)


def seconds_of(folder: Path, *arguments: object) -> float:
    start = time.perf_counter()
    environment = os.environ | {"XDG_DATA_HOME": str(folder)}
    subprocess.run([PROGRAM, *arguments], check=True, capture_output=True, env=environment)
    return time.perf_counter() - start


def main(folder: Path) -> None:
    for count in (700, 7_000, 35_000, 70_000):
        answers, run = folder / f"{count}.jsonl", folder / f"{count}.cebag"
        write_answers(answers, count)
        importing = seconds_of(folder, "import", answers, "--out", run)
        reporting = seconds_of(folder, "report", run, "--out", folder / f"{count}.zip")
        print(f"{count:6} cases: import {importing:.1f} s, report {reporting:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1] if len(sys.argv) > 1 else scratch))
