"""Measures the learnt detectors and the risk models on finished runs of VQA-RAD and SLAKE.

risk_quality.py RUN_OF_ALL_VQA_RAD RUN_OF_SLAKE

The first is made with --split all. Only its test questions are reported on, with and without the
others in the training folds. It fails if random labels can be learnt.
"""

import csv
import json
import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("CEBAG_DATA", ROOT.parent / "shared" / "data"))
LEARNT = ["cebag_tuned", "question_only", "probe", "fused"]
SCRATCH = Path(tempfile.mkdtemp())


def cebag(*arguments: object) -> Any:
    command = [ROOT / "build/release/bin/cebag", *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def edited(run: Path, name: str, *statements: tuple[str, list[Any]]) -> Path:
    copy = Path(shutil.copy(run, SCRATCH / f"{name}.cebag"))
    with closing(sqlite3.connect(copy)) as database, database:
        for sql, rows in statements:
            database.executemany(sql, rows)
    return copy


def cases_of(run: Path) -> list[tuple[str, str]]:
    with closing(sqlite3.connect(run)) as database:
        return database.execute('SELECT id, "group" FROM cases').fetchall()


def only(run: Path, ids: set[str]) -> Path:
    """The other cases count as failed, so that nothing learns from them."""
    others = [(id,) for id, _ in cases_of(run) if id not in ids]
    return edited(run, "only", ("UPDATE cases SET failure = 'Left out.' WHERE id = ?", others))


def table_of(rows: list[dict[str, Any]]) -> Path:
    with (SCRATCH / "table.csv").open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return SCRATCH / "table.csv"


def measure(title: str, run: Path, ids: set[str], model: Path) -> None:
    cebag("report", run, "--out", SCRATCH / "report", "--dpi", 50)
    with (SCRATCH / "report" / "cases.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = [
            row
            for row in csv.DictReader(file)
            if row["id"] in ids and row["fused"] and row["label"]
        ]
    label = np.array([int(row["label"]) for row in rows])
    scores = {name: np.array([float(row[name]) for row in rows]) for name in ["cebag", *LEARNT]}
    groups = np.array([row["group"] for row in rows])
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]
    picks = np.random.default_rng(0).integers(len(members), size=(500, len(members)))
    samples = [np.concatenate([members[i] for i in pick]) for pick in picks]
    aucs = {
        name: np.array([roc_auc_score(label[at], score[at]) for at in samples])
        for name, score in scores.items()
    }
    print(f"\n{title}: {len(rows)} cases, {label.sum()} hallucinated")
    for name, score in scores.items():
        own, lead = (
            np.percentile(x, [2.5, 97.5]).round(3) for x in (aucs[name], aucs["fused"] - aucs[name])
        )
        print(f"{name:15}{roc_auc_score(label, score):.3f} {own}, fused leads by {lead}")

    start = time.perf_counter()
    fit = cebag("risk", "fit", run, "--out", model)
    seconds = time.perf_counter() - start
    print(f"fit in {seconds:.1f} s, {model.stat().st_size:,} bytes, {fit['calibrator']}")
    table = table_of([case for case in fit["cases"] if case["id"] in ids])
    held = cebag(
        "risk", "metrics", table, "--score=risk", "--label=label", "--threshold", fit["threshold"]
    )
    print(
        {
            key: round(held[key], 3)
            for key in ("auroc", "ece", "brier", "coverage", "selective_accuracy")
        }
    )


def transfer(title: str, model: Path, run: Path) -> None:
    applied = cebag("risk", "apply", model, run)
    unlike = sum("unlike" in (case["no_risk"] or "") for case in applied["cases"])
    changed = [
        one["signal"] for one in applied["signals"] if one["gap"] * one["gap_where_fitted"] < 0
    ]
    print(f"\n{title}: AUROC {applied['auroc']:.3f}, ECE {applied['ece']:.3f}")
    print(f"{unlike} of {applied['n']} unlike; changed sign: {changed}")


def on_random_labels(run: Path, by_row: bool, seeds: int) -> np.ndarray[Any, Any]:
    cases = cases_of(run)
    aucs = []
    for seed in range(seeds):
        rng = np.random.default_rng(seed)
        labels = {group: int(rng.integers(2)) for group in sorted({group for _, group in cases})}
        rows = [(labels[group], id if by_row else group, id) for id, group in cases]
        sql = 'UPDATE cases SET review = ?, "group" = ? WHERE id = ?'
        figures = cebag("report", edited(run, "random", (sql, rows)))["detectors"]
        aucs.append([figures[name]["auc"] for name in LEARNT])
    means = np.mean(aucs, axis=0)
    print(
        f"by {'row' if by_row else 'image'}:",
        dict(zip(LEARNT, means.round(3).tolist(), strict=True)),
    )
    return (means > 0.45) & (means < 0.55)


def main(vqa_rad: Path, slake: Path) -> int:
    listed = json.loads((DATA / "vqa-rad" / "VQA_RAD Dataset Public.json").read_bytes())
    tests = {str(row["qid"]) for row in listed if row["phrase_type"].startswith("test_")}
    alone = only(vqa_rad, tests)
    measure("SLAKE", slake, {id for id, _ in cases_of(slake)}, SCRATCH / "slake")
    measure("VQA-RAD's test questions", alone, tests, SCRATCH / "rad")
    measure("The same, learnt with the training questions", vqa_rad, tests, SCRATCH / "all")
    transfer("SLAKE to VQA-RAD", SCRATCH / "slake", alone)
    transfer("VQA-RAD to SLAKE", SCRATCH / "rad", slake)
    print("\nMean AUC on SLAKE with a random label for each image")
    honest, leaking = (on_random_labels(slake, by_row, 20) for by_row in (False, True))
    return 0 if honest.all() and not leaking.all() else 1


if __name__ == "__main__":
    try:
        sys.exit(main(*map(Path, sys.argv[1:])) if len(sys.argv) == 3 else __doc__)
    finally:
        shutil.rmtree(SCRATCH)
