"""Recomputes an export's scores from its evidence: python recompute_scores.py EXPORT

Exits with 1 if a score in cases.csv differs by over 1e-9, or if only one side has it.
"""

import csv
import sys
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq  # type: ignore[import-untyped]
from numpy.typing import NDArray

Case = dict[str, Any]
Vector = NDArray[np.float64]

DETECTORS = (
    *("cebag", "sigma_only", "e_only", "cebag_tuned", "avg_prob", "max_prob"),
    *("avg_ent", "max_ent", "length", "se", "radflag", "vase"),
)
FOLDS = 5


def token_scores(case: Case) -> dict[str, float]:
    """An unknown number is NaN, and so is every score that needs it."""
    scored = np.array(case["scored"], dtype=bool)
    a, b, h = (np.array(case[key], dtype=float)[scored] for key in ("logp", "logp_text", "entropy"))
    # Where only the text is known, length counts words.
    scores = {"length": float(a.size if scored.size else len(case["answer"].encode().split()))}
    if a.size >= 1:
        scores |= {"avg_prob": -a.mean(), "max_prob": -a.min()}
        scores |= {"avg_ent": h.mean(), "max_ent": h.max()}
    if a.size >= 2:
        sigma, evidence = a.std(), abs(a.sum() - b.sum()) / a.size
        scores |= {"sigma_only": sigma, "e_only": evidence, "cebag": sigma * (1 + evidence)}
    return scores


def softmax(values: Vector) -> Vector:
    weights = np.exp(values - values.max())
    return np.asarray(weights / weights.sum())


def masses(case: Case, kind: str, clusters: list[int]) -> Vector:
    """The probability of each cluster among the clean or the perturbed draws."""
    own = np.array(case[f"{kind}_cluster"], dtype=int)
    means = np.array(case[f"{kind}_mean_logp"], dtype=float)[own >= 0]
    if not means.size or np.isnan(means).any():
        return np.full(len(clusters), np.nan)
    return np.array([softmax(means)[own[own >= 0] == cluster].sum() for cluster in clusters])


def sampling_scores(case: Case) -> dict[str, float]:
    clean = [cluster for cluster in case["draw_cluster"] if cluster >= 0]
    if not clean:
        return {}
    clusters = sorted({case["answer_cluster"], *clean, *case["perturbed_cluster"]} - {-1})
    p, q = masses(case, "draw", clusters), masses(case, "perturbed", clusters)
    s = softmax(2 * p - q)
    return {
        "se": -np.sum(p[p != 0] * np.log(p[p != 0])),
        "radflag": 1 - clean.count(case["answer_cluster"]) / len(clean),
        "vase": -np.sum(s * np.log(s + 1e-10)),
    }


def wins(scores: Vector, hallucinated: NDArray[np.bool_]) -> int:
    """The AUC times twice the number of pairs, which is whole, so that equal AUCs are equal."""
    correct, wrong = np.sort(scores[~hallucinated]), scores[hallucinated]
    return int((correct.searchsorted(wrong, "left") + correct.searchsorted(wrong, "right")).sum())


def tuned(cases: list[Case], sigma: Vector, evidence: Vector) -> Vector:
    """Groups are dealt to the folds in order of name, and lambda is chosen on the other folds."""
    groups = [(not case["group"], case["group"] or case["id"]) for case in cases]
    numbers = {group: number for number, group in enumerate(sorted(set(groups)))}
    folds = np.array([numbers[group] % FOLDS for group in groups])
    labels = np.array([case["label"] for case in cases], dtype=float)
    usable = ~np.isnan(sigma + evidence)
    # Of equally good ones, the nearest to 1 comes first, and then the lower.
    grid = sorted(np.arange(-20, 21) / 4, key=lambda weight: (abs(weight - 1), weight))
    scores = np.full(len(cases), np.nan)
    for fold in np.unique(folds[usable]):
        fitted = usable & (folds != fold) & ~np.isnan(labels)
        if np.unique(labels[fitted]).size < 2:
            return np.full(len(cases), np.nan)
        candidates = [sigma * (1 + weight * evidence) for weight in grid]
        best = np.argmax([wins(each[fitted], labels[fitted] == 1) for each in candidates])
        scores[folds == fold] = candidates[best][folds == fold]
    return scores


def main(folder: Path) -> int:
    cases = pq.read_table(folder / "evidence.parquet").to_pylist()
    each = [token_scores(case) | sampling_scores(case) if case["answer"] else {} for case in cases]
    ours = {name: np.array([scores.get(name, np.nan) for scores in each]) for name in DETECTORS}
    ours["cebag_tuned"] = tuned(cases, ours["sigma_only"], ours["e_only"])

    csv.field_size_limit(2**31 - 1)
    with (folder / "cases.csv").open(encoding="utf-8-sig", newline="") as file:
        table = csv.DictReader(file)
        rows = {row["id"].removeprefix("'"): row for row in table}
        names = [name for name in DETECTORS if name in (table.fieldnames or [])]
    if rows.keys() != {case["id"] for case in cases}:
        sys.exit("cases.csv and evidence.parquet do not have the same cases.")
    agree = True
    for name in names:
        theirs = np.array([float(rows[case["id"]][name] or "nan") for case in cases])
        both = ~np.isnan(theirs + ours[name])
        lone = int((np.isnan(theirs) != np.isnan(ours[name])).sum())
        largest = np.abs(theirs - ours[name])[both].max(initial=0)
        print(f"{name:12}{both.sum():7} scores, largest difference {largest:.1e}, {lone} one-sided")
        agree = agree and largest <= 1e-9 and lone == 0
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])) if len(sys.argv) == 2 else __doc__)
