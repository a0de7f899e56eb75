"""Measures a labeller against people's verdicts, and on the frozen medical answers.

./run oracle python tests/oracle/label_agreement.py [--labeller L] [--part development|held-out]

EVOUNA NQ is split by a hash of the question. Tune on the development part only, and never on
one_word.csv: no failure of either test set is printed.
"""

import argparse
import csv
import hashlib
import json
import os
import random
import subprocess
import sys
from pathlib import Path
from typing import Any

from sklearn.metrics import cohen_kappa_score

ROOT = Path(__file__).parents[2]
EVOUNA = Path(os.environ.get("CEBAG_DATA", ROOT / "../shared/data")) / "judge/evouna-nq.json"
SYSTEMS = ["fid", "gpt35", "chatgpt", "gpt4", "newbing"]
SKIPPED = 77

type Item = dict[str, Any]


def evouna(part: str, count: int) -> list[Item]:
    items = [
        {
            "question": row["question"],
            "references": row["golden_answer"].split("/"),
            "answer": row[f"answer_{system}"],
            "truth": not row[f"judge_{system}"],
        }
        for row in json.loads(EVOUNA.read_text(encoding="utf-8"))
        if not row["improper"]
        and hashlib.sha256(row["question"].encode()).digest()[0] % 2 == (part == "held-out")
        for system in SYSTEMS
        if row[f"judge_{system}"] is not None and (row[f"answer_{system}"] or "").strip()
    ]
    random.Random(0).shuffle(items)
    return items[:count]


def one_word() -> list[Item]:
    with (ROOT / "tests/labellers/one_word.csv").open(encoding="utf-8", newline="") as file:
        return [
            row | {"references": [row["reference"]], "truth": row["label"] == "1"}
            for row in csv.DictReader(file)
        ]


def labelled(items: list[Item], command: list[str]) -> list[Item]:
    lines = "".join(json.dumps(item) + "\n" for item in items)
    output = subprocess.run(command, input=lines.encode(), stdout=subprocess.PIPE, check=True)
    labels = output.stdout.splitlines()
    return [item | json.loads(label) for item, label in zip(items, labels, strict=True)]


def kappa(items: list[Item]) -> float:
    """An answer with no label counts as a disagreement."""
    ours = [not i["truth"] if i["hallucinated"] is None else i["hallucinated"] for i in items]
    return float(cohen_kappa_score([item["truth"] for item in items], ours))


def interval(items: list[Item]) -> tuple[float, float]:
    """95%, resampling questions."""
    groups: dict[str, list[Item]] = {}
    for item in items:
        groups.setdefault(item["question"], []).append(item)
    chance = random.Random(0)
    draws = (chance.choices(list(groups.values()), k=len(groups)) for _ in range(1000))
    values = sorted(kappa([item for group in draw for item in group]) for draw in draws)
    return values[25], values[974]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", default=str(ROOT / "build/release/bin/cebag-label-lines"))
    parser.add_argument("--labeller", default="auto")
    parser.add_argument("--model", default="cross-encoder/nli-deberta-v3-base")
    parser.add_argument("--memory", default="", help="a file that keeps this model's outputs")
    parser.add_argument("--part", choices=["development", "held-out"], default="held-out")
    parser.add_argument("--count", type=int, default=1500)
    args = parser.parse_args()
    command = [args.program, args.labeller, args.model, args.memory]

    medical = labelled(one_word(), command)
    right = [item["kind"] for item in medical if item["hallucinated"] == item["truth"]]
    kinds = {kind: right.count(kind) for kind in dict.fromkeys(item["kind"] for item in medical)}
    print(f"One word decides: {len(right)} of {len(medical)} right; of 40 each, {kinds}")
    if len(right) < 0.95 * len(medical):
        return 1

    if not EVOUNA.exists():
        print("CEBAG_DATA has no judge/evouna-nq.json; see docs/development.md")
        return 1 if "CEBAG_REQUIRE_DATA" in os.environ else SKIPPED
    items = labelled(evouna(args.part, args.count), command)
    low, high = interval(items)
    print(f"EVOUNA NQ, {len(items)} {args.part}: kappa {kappa(items):.3f} ({low:.3f}-{high:.3f})")
    return 0 if kappa(items) >= 0.78 else 1


if __name__ == "__main__":
    sys.exit(main())
