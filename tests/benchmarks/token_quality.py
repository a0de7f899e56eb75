"""How well the token detectors and the guides do on real answers, and what they cost.

./run oracle python tests/benchmarks/token_quality.py FOLDER [PART...]

The parts are vqa-rad, granite, guides, costs and medical.
Runs are kept in FOLDER, so it goes on from where it was stopped. Everything takes one thread, and
times are those of the processor.
"""

import csv
import difflib
import json
import os
import resource
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

PROGRAM = Path(os.environ.get("CEBAG_BIN", "build/release/bin")) / "cebag"
DATA = Path(os.environ["CEBAG_DATA"]).resolve()
SMOLVLM = "HuggingFaceTB/SmolVLM-500M-Instruct"
GRANITE = "ibm-granite/granite-3.1-1b-a400m-instruct"
TRACED = ["cortex", "role_break", "d_score", "inner_expert", "uniprobe", "uniprobe_stream"]
GRANITE_CASES = 240
UNSEEN_IMAGES = 60
MEDHALLU_ROWS = 100


def timed(*arguments: object) -> tuple[Any, float]:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [PROGRAM, *map(str, arguments), "--threads", "1", "--json"]
    out = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return json.loads(out), after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def evaluate(model: str, cases: Path, run: Path, *more: object) -> tuple[Any, float]:
    given = ("--model", model, "--dataset", cases, "--out", run)
    return timed("evaluate", *given, "--max-new-tokens", 40, "--download", *more)


def rows_of(run: Path, sql: str) -> list[Any]:
    with closing(sqlite3.connect(run)) as database:
        return database.execute(sql).fetchall()


def table(path: Path, rows: list[dict[str, Any]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def show(results: Any) -> None:
    print(results["dataset"], results["model"], results["labeller"], results["cases"])
    for name in ["cebag", "question_only", "length", "probe", "span", *TRACED]:
        if one := results["detectors"].get(name):
            print(f"{name:16} {one['auc']:.3f} [{one['auc_low']:.3f}, {one['auc_high']:.3f}]")


def questions_on_passages(folder: Path) -> Path:
    """The passage is Bing Chat's answer, which was drawn from the web and may itself be wrong."""
    rows = [
        {"question": row["question"], "evidence": row["answer_newbing"]}
        | {"reference": row["golden_answer"].replace("/", " | ")}
        for row in json.loads((DATA / "judge/evouna-nq.json").read_bytes())
        if not row["improper"] and row["answer_newbing"]
    ]
    return table(folder / "nq.csv", rows[:GRANITE_CASES])


def unseen_questions(folder: Path) -> Path:
    """VQA-RAD's questions on the first images that have no test question."""
    rows = json.loads((DATA / "vqa-rad/VQA_RAD Dataset Public.json").read_bytes())
    tested = {row["image_name"] for row in rows if row["phrase_type"].startswith("test_")}
    images = sorted({row["image_name"] for row in rows} - tested)[:UNSEEN_IMAGES]
    return table(
        folder / "unseen.csv",
        [
            {"image": DATA / "vqa-rad/VQA_RAD Image Folder" / row["image_name"]}
            | {"question": row["question"], "reference": row["answer"]}
            for row in rows
            if row["image_name"] in images
        ],
    )


def guides(folder: Path) -> None:
    cases = unseen_questions(folder)
    sql = """SELECT "group", answer, 1 - coalesce(hallucinated, 1),
             (SELECT count(*) FROM tokens WHERE tokens.case_key = cases.case_key)
             FROM cases JOIN answers USING (case_key) JOIN labels USING (case_key)
             ORDER BY cases.id"""
    plain: list[Any] = []
    for name in ("plain", "reweigh", "uniprobe_stream"):
        file = folder / f"{name}.cebag-detector"
        if name != "plain" and not file.exists():
            timed("train", folder / "vqa-rad.cebag", "--detector", name, "--out", file)
        run = folder / f"{name}.cebag"
        if not run.with_suffix(".seconds").exists():
            run.unlink(missing_ok=True)
            guide = ("--guide", file) if name != "plain" else ()
            seconds = evaluate(SMOLVLM, cases, run, "--labeller", "none", *guide)[1]
            run.with_suffix(".seconds").write_text(str(seconds))
        timed("label", run)
        rows = rows_of(run, sql)
        plain = plain or rows
        groups, answers, right, tokens = (np.array(column) for column in zip(*rows, strict=True))
        gains = right - [row[2] for row in plain]
        by_image = np.array(
            [[gains[groups == g].sum(), (groups == g).sum()] for g in np.unique(groups)]
        )
        drawn = np.random.default_rng(0).choice(by_image, (2000, len(by_image))).sum(1)
        low, high = 100 * np.percentile(drawn[:, 0] / drawn[:, 1], [2.5, 97.5])
        print(
            f"{name:16} {len(rows)} cases, {100 * right.mean():.1f}% right,",
            f"{100 * gains.mean():+.1f} [{low:+.1f}, {high:+.1f}] points,",
            f"{(answers != [row[1] for row in plain]).sum()} changed, {tokens.mean():.1f} tokens,",
            f"{float(run.with_suffix('.seconds').read_text()) / len(rows):.2f} s a case",
        )


def costs(folder: Path) -> None:
    """From the run's own clock, so nothing else may be using its core."""
    few = table(folder / "few.csv", list(csv.DictReader(unseen_questions(folder).open()))[:24])
    for model, cases, limit in ((SMOLVLM, few, 24), (GRANITE, questions_on_passages(folder), 8)):
        for name in TRACED[:-1]:
            if model == SMOLVLM and name == "inner_expert":
                continue
            run = folder / "cost.cebag"
            run.unlink(missing_ok=True)
            evaluate(model, cases, run, "--detectors", name, "--labeller", "none", "--limit", limit)
            seconds = dict(rows_of(run, "SELECT stage, sum(seconds) FROM work GROUP BY stage"))
            added = seconds.pop("traces")
            ((size,),) = rows_of(run, "SELECT sum(length(numbers)) FROM traces")
            print(
                f"{model} {name:16} +{added / sum(seconds.values()):.0%} of",
                f"{sum(seconds.values()) / limit:.2f} s a case,",
                f"{size / limit / 1000:.1f} kB a case",
            )


def lines_of(path: Path) -> list[Any]:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def marks_of(rows: list[dict[str, Any]], kept: Path) -> list[Any]:
    """The built-in span detector's, for each word of each row's answer."""
    if not kept.exists():
        records = timed("audit", table(kept.with_suffix(".csv"), rows), "--words", "--download")[0]
        kept.write_text(json.dumps(records))
    records = json.loads(kept.read_text())["records"]
    return [np.array([word["mark"] for word in record["words"]]) for record in records]


def show_pairs(name: str, marks: list[Any]) -> None:
    """The answers alternate, faithful and then hallucinated."""
    highest = np.array([own.max() for own in marks]).reshape(-1, 2)
    wrong = [0, 1] * len(highest)
    drawn = np.random.default_rng(0).choice(highest, (2000, len(highest)))
    low, high = np.percentile([roc_auc_score(wrong, each.ravel()) for each in drawn], [2.5, 97.5])
    print(
        f"{name}: {len(highest)} pairs, AUC {roc_auc_score(wrong, highest.ravel()):.3f}",
        f"[{low:.3f}, {high:.3f}]; faithful and wrong ones with a mark: {(highest > 0).sum(0)}",
    )


def medical(folder: Path) -> None:
    topics = {row["id"]: row["text"] for row in lines_of(next((DATA / "kb").glob("*.jsonl")))}
    pairs = lines_of(Path(__file__).parents[1] / "audit/pairs.jsonl")
    rows = [
        {"question": "?", "evidence": topics[pair["topic"]], "answer": pair[kind]}
        for pair in pairs
        for kind in ("original", "changed")
    ]
    marks = marks_of(rows, folder / "pairs.json")
    show_pairs("One fact changed", marks)
    changed = []
    for pair in pairs:
        before, after = pair["original"].split(), pair["changed"].split()
        own = np.ones(len(after), dtype=bool)
        for _, at, size in difflib.SequenceMatcher(None, before, after).get_matching_blocks():
            own[at : at + size] = False
        changed += [False] * len(before) + list(own)
    print(f"  AUC of the changed words: {roc_auc_score(changed, np.concatenate(marks)):.3f}")

    rows = [
        {"question": row["question"], "evidence": "\n".join(row["evidence"]), "answer": row[kind]}
        for row in lines_of(DATA / "claims/medhallu.jsonl")[-MEDHALLU_ROWS:]
        for kind in ("faithful_answer", "hallucinated_answer")
    ]
    show_pairs("MedHallu", marks_of(rows, folder / "medhallu.json"))


def main(folder: Path, parts: list[str]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    if "vqa-rad" in parts:
        run = folder / "vqa-rad.cebag"
        show(evaluate(SMOLVLM, DATA / "vqa-rad", run, "--detectors", "tokens")[0])
    if "granite" in parts:
        cases = questions_on_passages(folder)
        show(evaluate(GRANITE, cases, folder / "granite.cebag", "--detectors", "tokens,span")[0])
    if "guides" in parts:
        guides(folder)
    if "costs" in parts:
        costs(folder)
    if "medical" in parts:
        medical(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["vqa-rad", "granite", "guides", "costs", "medical"])
