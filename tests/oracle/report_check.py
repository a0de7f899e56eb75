"""Exports two made-up runs full of awkward text, and reads the zip as other programs do.

report_check.py CEBAG_REPORT_BENCH figures    recomputes the tables from cases.csv
report_check.py CEBAG_REPORT_BENCH programs   gives them to pdflatex and LibreOffice
"""

import csv
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np

Row = dict[str, str]
Array = np.ndarray[Any, Any]

SKIPPED = 77
ANSWERS = ["=1+1", "-ve", "NA", "<b>x</b>", "50% & more"]
SETTINGS = ["50_more_all_b_y", "50_more_all_b_y_2"]


def table(path: Path) -> list[Row]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, strict=True))
    assert rows, path
    assert all(row["cebag_format"] == "1" and None not in row for row in rows), path
    return [{key: cell.removeprefix("'") for key, cell in row.items()} for row in rows]


def column(rows: list[Row], name: str) -> Array:
    return np.array([float(row[name] or "nan") for row in rows])


def same(ours: Any, theirs: Any) -> None:
    np.testing.assert_allclose(np.asarray(ours, float), theirs, rtol=1e-12, equal_nan=False)


def check_setting(folder: Path, setting: str) -> None:
    from sklearn.metrics import average_precision_score, roc_auc_score

    from stats_references import auc_by_pairs, aug

    def rows_of(name: str) -> list[Row]:
        return [row for row in table(folder / name) if row["setting"] == setting]

    everyone = table(folder / setting / "cases.csv")
    assert [row["answer"] for row in everyone[: len(ANSWERS)]] == ANSWERS
    cases = [row for row in everyone if row["label"]]
    label, credit = column(cases, "label") == 1, column(cases, "label_score")

    sigma, evidence = column(cases, "sigma_only"), column(cases, "e_only")
    groups = sorted({row["group"] for row in cases})
    fold = np.array([groups.index(row["group"]) % 5 for row in cases])

    def tuned_on(seen: Array) -> Array:
        grid = sorted(np.linspace(-5, 5, 41), key=lambda weight: abs(weight - 1))
        scores = [sigma * (1 + weight * evidence) for weight in grid]
        return max(scores, key=lambda score: auc_by_pairs(score[seen], label[seen]))

    same(column(cases, "cebag_tuned"), np.choose(fold, [tuned_on(fold != i) for i in range(5)]))

    *summary, oracle = rows_of("summary.csv")
    assert len(summary) == 17
    same(oracle["auc"], roc_auc_score(label, tuned_on(fold >= 0)))
    for row in summary:
        score = column(cases, row["detector"])
        same(row["auc"], roc_auc_score(label, score))
        same(row["average_precision"], average_precision_score(label, score))
        same(row["aug"], aug(score, credit))
        assert float(row["auc_low"]) < float(row["auc"]) < float(row["auc_high"])
        if row["detector"] != "cebag":
            same(row["auc_difference"], float(row["auc"]) - float(summary[0]["auc"]))

    types = [row for row in rows_of("strata.csv") if row["by"] == "Question type"]
    assert len(types) == 9 * 17
    for row in types:
        inside = np.array([case["type"] == row["stratum"] for case in cases])
        same(row["auc"], auc_by_pairs(column(cases, row["detector"])[inside], label[inside]))

    (results,) = rows_of("all_results_cebg_pp.csv")
    same(results["RadFlag_AUC"], 100 * roc_auc_score(label, column(cases, "radflag")))
    same(results["CEBG_pp_AUG"], 100 * aug(column(cases, "cebag"), credit))
    thresholds = [r for r in rows_of("green_threshold_sensitivity.csv") if r["method"] == "SE"]
    same(
        column(thresholds, "AUC"),
        [100 * roc_auc_score(credit < t / 10, column(cases, "se")) for t in range(1, 11)],
    )
    passes = {row["method"]: row["passes"] for row in rows_of("computational_overhead.csv")}
    assert [passes[name] for name in ("CEBG_pp", "SE", "VASE", "a_b")] == ["2", "11", "21", ""]
    same(
        column(table(folder / f"{setting}_hallscore.csv"), "RadFlag"), 1 - column(cases, "radflag")
    )
    terms = table(folder / "lambda_analysis" / f"{setting}_persample.csv")
    shift = abs(column(terms, "gain")) / column(terms, "length")
    same(column(terms, "sigma") * (1 + shift), column(cases, "cebag"))

    drawing = ElementTree.parse(folder / setting / "roc.svg")
    words = " ".join(" ".join(drawing.getroot().itertext()).split())
    for wanted in ("<b>x</b> (AUC", "not a medical model", "nli-deberta-v3-base"):
        assert wanted in words, (wanted, words)


def run(folder: Path, *command: str) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def check_programs(folder: Path) -> None:
    import openpyxl

    (folder / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage[T1]{fontenc}\usepackage{booktabs,graphicx}"
        rf"\begin{{document}}Start \input{{table}}\input{{{SETTINGS[0]}/table}} End\end{{document}}"
    )
    for tex in ("paper.tex", "table.tex", f"{SETTINGS[0]}/table.tex"):
        log = run(folder, "pdflatex", "-halt-on-error", "-interaction=nonstopmode", tex)
        assert "Overfull" not in log, log
    words = "".join(run(folder, "pdftotext", "table.pdf", "-").split())
    for wanted in ("50%&more", "<b>x</b>", "\\input{x}#$", "[σ,λ]", "U+80F8", "0.679"):
        assert wanted in words, (wanted, words)

    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    run(
        folder, "soffice", profile, "--headless", "--convert-to", "xlsx", f"{SETTINGS[0]}/cases.csv"
    )
    sheet = openpyxl.load_workbook(folder / "cases.xlsx").active
    for cell, answer in zip(sheet["E"][1:], ANSWERS, strict=False):
        assert (cell.data_type, cell.value.removeprefix("'")) == ("s", answer)
    assert sheet["H2"].data_type == "n"


def main(program: str, part: str) -> None:
    if part == "programs" and not all(map(shutil.which, ("pdflatex", "pdftotext", "soffice"))):
        sys.exit(SKIPPED)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        run(folder, program, "300", "all.zip", "--awkward", "--several", "--size", "85", "60")
        with zipfile.ZipFile(folder / "all.zip") as archive:
            archive.extractall(folder)
        if part == "programs":
            check_programs(folder)
        else:
            for setting in SETTINGS:
                check_setting(folder, setting)


if __name__ == "__main__":
    main(*sys.argv[1:])
