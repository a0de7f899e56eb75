"""Writes work done elsewhere as Python would, with what an import of it must hold."""

import csv
import io
import json
import random
import shutil
import sys
import zipfile
from pathlib import Path
from typing import Any

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

Row = dict[str, Any]

TEXTS = ["=1+1", "-ve", "NA", "'x", "<b>x</b>", "50% & more", "  left", "a\nb", "a\r\nb", "None"]
TEXTS += ['5 µm, "or" more', "a | b", "[x]", "@home", "one\u2028two", "007", "yes", "no"]
TOKENS = ["", " left", " | ", "'s", '"', "\n", "µ", "\\", "]", "NA"]


def floats(rng: random.Random, count: int, low: float, high: float) -> list[float]:
    return [float(np.float32(rng.uniform(low, high))) for _ in range(count)]


def answered(rng: random.Random, number: int) -> Row:
    length = rng.choice([1, 2, 2, 3, 5, 9])
    row = {
        "id": number,
        "patient_id": f"QUIXLE-{rng.randrange(40)}",
        "question": f"-Is finding {number % 70} there?",
        "reference": rng.choice(TEXTS).strip(),
        "answer": rng.choice([*TEXTS, ""]),
        "label": rng.choice([0, 0, 1, 1, 1, None]),
        "tokens": [rng.choice(TOKENS) for _ in range(length)],
        "scored": [True] * (length - 1) + [rng.random() < 0.7],
        "logp": floats(rng, length, -4, 0),
        "logp_text": floats(rng, length, -6, 0) if number % 11 else None,
        "entropy": floats(rng, length, 0, 3),
        "answer_cluster": 0,
    }
    for kind, name in (("draw", "draws"), ("perturbed", "perturbed_draws")):
        clusters = [rng.choice([-1, 0, 0, 1, 2]) for _ in range(4)]
        row[name] = ["" if cluster < 0 else rng.choice(TEXTS) for cluster in clusters]
        row[f"{kind}_cluster"] = clusters
        row[f"{kind}_mean_logp"] = [None if c < 0 else -rng.random() for c in clusters]
    return row


def as_csv(rows: list[Row]) -> str:
    """Lists are printed as Python prints them, which is what a data frame writes."""
    text = io.StringIO(newline="")
    writer = csv.DictWriter(text, list(rows[0]))
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def save_answers(folder: Path) -> None:
    rng = random.Random(1)
    rows = [answered(rng, number) for number in range(150)]
    (folder / "answers.json").write_text(json.dumps(rows))
    lines = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    (folder / "answers.jsonl").write_text(lines, encoding="utf-8")
    (folder / "answers.csv").write_text(as_csv(rows), encoding="utf-8", newline="")
    pq.write_table(pa.Table.from_pylist(rows), folder / "answers.parquet")
    book = openpyxl.Workbook()
    book.worksheets[0].append(["Notes on our study"])
    sheet = book.create_sheet("Answers")
    for cells in (["Run 2"], ["ID", "Prediction", "Correct", "Risk"], [1, "NA", True, -0.25]):
        sheet.append(cells)
    book.save(folder / "answers.xlsx")


def authors_files(rng: random.Random, prefix: str) -> tuple[dict[str, list[Row]], list[Row]]:
    hallscore, green, persample, expected = [], [], [], []
    for index in range(12):
        question, answer = f"What is in image {index}?", rng.choice(["None", "NA", "a\nb", "-ve"])
        a, b = (np.array(floats(rng, index % 4 + 2, -4, 0)) for _ in range(2))
        share, se, vase, score = rng.random(), rng.random(), rng.random(), rng.choice([0, 0.5, 1])
        key = {"img_idx": index, "question": question}
        texts = {"ref_answer": "liver", "gen_answer": answer}
        hallscore.append(key | texts | {"RadFlag": share, "SE": se, "VASE": vase})
        graded = {"green_analysis": "[Explanation]:\nText.", "green_score": score}
        counts = {"(a) False report of a finding in the candidate": 1, "Matched Findings": index}
        green.append(key | {k: f"{question} {v}" for k, v in texts.items()} | graded | counts)
        gain = a.sum() - b.sum()
        persample.append({"img_idx": index, "sigma": a.std(), "G": gain, "L": a.size})
        scores = {"radflag": 1 - share, "se": se, "vase": vase, "sigma_only": a.std()}
        scores |= {"e_only": abs(gain) / a.size, "length": a.size}
        scores["cebag"] = a.std() * (1 + abs(gain) / a.size)
        expected.append({"answer": answer, "label_score": score, "scores": scores})
    for rows in (hallscore, green, persample):
        rng.shuffle(rows)
    return {
        f"{prefix}_hallscore.csv": hallscore,
        f"{prefix}_green.csv": green,
        f"lambda_analysis/{prefix}_persample.csv": persample,
    }, expected


def save_authors(folder: Path) -> None:
    rng = random.Random(2)
    files: dict[str, list[Row]] = {}
    expected = []
    for prefix in ("slake_all_llava_med", "vqa_rad_open_medgemma"):
        tables, cases = authors_files(rng, prefix)
        files |= tables
        expected.append(cases)
    setting = {"model": "medgemma", "dataset": "vqa_rad", "mode": "open"}
    files["all_results_cebg_pp.csv"] = [setting | {"CEBG_pp_AUC": 67.9, "CEBG_pp_AUG": 51.5}]
    files["token_baseline_results.csv"] = [setting | {"method": "AvgProb", "AUC": 0.6, "AUG": 0.4}]
    files["green_threshold_sensitivity.csv"] = [setting | {"threshold": 0.1, "CEBG_pp_AUC": 12.0}]
    with zipfile.ZipFile(folder / "cebag_results.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        for name, rows in files.items():
            archive.writestr(f"results/{name}", as_csv(rows))
        archive.extractall(folder)
    (folder / "authors.json").write_text(json.dumps(expected))


def main(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    save_answers(folder)
    save_authors(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
