"""Records what scikit-learn and plain numpy give for the metrics and the bootstrap.

stats_references.py FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import average_precision_score, cohen_kappa_score, roc_auc_score

Array = np.ndarray[Any, Any]

RNG = np.random.default_rng(1)


def aug(score: Array, credit: Array) -> float:
    """Each case takes the mean credit of those that share its score."""
    _, tie, sizes = np.unique(score, return_inverse=True, return_counts=True)
    sums = np.cumsum(np.r_[0, np.repeat(np.bincount(tie, credit) / sizes, sizes)])
    cuts = np.array([int(k * 0.01 * len(score)) for k in range(101)])
    return float(np.trapezoid(sums[cuts] / np.maximum(cuts, 1), dx=0.01))


def auc_by_pairs(score: Array, label: Array) -> float:
    return float(np.sign(score[label][:, None] - score[~label]).mean() + 1) / 2


def sample(size: int, groups: int, decimals: int) -> dict[str, Array]:
    group = RNG.permutation(np.r_[np.arange(groups), RNG.integers(groups, size=size - groups)])
    label = RNG.random(size) < RNG.uniform(0.1, 0.7, groups)[group]
    label[:2] = True, False
    score = label + RNG.normal(size=groups)[group] + RNG.normal(size=size)
    return {
        "group": group,
        "label": label,
        "credit": np.where(label, RNG.choice([0, 0.25, 1 / 3, 0.5], size), 1),
        "score": score.round(decimals),
        "other": (score + RNG.normal(size=size)).round(decimals),
    }


def with_metrics(cases: dict[str, Array]) -> dict[str, Any]:
    score, label, credit = cases["score"], cases["label"], cases["credit"]
    weights = RNG.poisson(1, (cases["group"].max() + 1, 16))
    weights[cases["group"][:2]] += 1
    rows = [np.repeat(np.arange(len(score)), lane[cases["group"]]) for lane in weights.T]
    return cases | {
        "auc": roc_auc_score(label, score),
        "ap": average_precision_score(label, score),
        "aug": aug(score, credit),
        "kappa": cohen_kappa_score(label, score >= score.max().clip(max=0.5)),
        "weights": weights,
        "weighted_auc": [roc_auc_score(label[row], score[row]) for row in rows],
        "weighted_aug": [aug(score[row], credit[row]) for row in rows],
    }


def with_intervals(cases: dict[str, Array]) -> dict[str, Any]:
    members = [np.flatnonzero(cases["group"] == group) for group in np.unique(cases["group"])]
    figures = []
    for _ in range(4000):
        rows = np.concatenate([members[i] for i in RNG.integers(len(members), size=len(members))])
        score, label = cases["score"][rows], cases["label"][rows]
        auc = auc_by_pairs(score, label)
        difference = auc_by_pairs(cases["other"][rows], label) - auc
        figures.append((auc, aug(score, cases["credit"][rows]), difference))
    return cases | {"intervals": np.percentile(figures, [2.5, 97.5], axis=0).T}


def lambdas() -> dict[str, Any]:
    sigma, evidence = RNG.exponential(size=(2, 200))
    label = sigma * (1 + 3 * evidence) + RNG.normal(size=200) > 3
    grid = np.linspace(-5, 5, 41)
    aucs = [roc_auc_score(label, sigma * (1 + weight * evidence)) for weight in grid]
    best = grid[np.argmax(aucs)]
    return {"sigma": sigma, "evidence": evidence, "label": label, "aucs": aucs, "best": best}


def main(folder: Path) -> None:
    # 100 cases meet the rounding of k * 0.01 * N. With -2 decimals all the scores are equal.
    shapes = [(3, 2, 9), (7, 7, 0), (50, 20, -2), (100, 40, 9), (451, 203, 0), (1061, 96, 1)]
    values = RNG.normal(size=333)
    references = {
        "metrics": [with_metrics(sample(*shape)) for shape in shapes],
        "bootstrap": with_intervals(sample(300, 80, 1)),
        "percentiles": {"values": values, "interval": np.percentile(values, [2.5, 97.5])},
        "lambda": lambdas(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cases.json").write_text(json.dumps(references, default=lambda one: one.tolist()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
