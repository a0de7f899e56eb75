"""Records what scikit-learn and scipy give for the regressions and the calibrators.

risk_references.py FOLDER
"""

import json
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import expit
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.isotonic import IsotonicRegression
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, log_loss
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.preprocessing import StandardScaler

Array = np.ndarray[Any, Any]

RNG = np.random.default_rng(8)


def regression(x: Array, y: Array, c: float, balanced: bool) -> LogisticRegression:
    weights = "balanced" if balanced else None
    return LogisticRegression(
        C=c, class_weight=weights, solver="newton-cholesky", tol=1e-12, max_iter=500
    ).fit(x, y)


def sample(size: int, strength: float) -> tuple[Array, Array]:
    x = RNG.normal(size=(size, 4)) @ RNG.normal(size=(4, 4)) + [0, 3, -1, 10]
    logit = strength * StandardScaler().fit_transform(x) @ [1, -0.5, 0.3, 0] - 0.8
    return x, RNG.random(size) < expit(logit)


def logistics() -> list[dict[str, Any]]:
    fits = []
    # The last can be parted without an error, so only the penalty holds its weights.
    for size, strength, c, balanced in [
        (300, 1, 1, False),
        (90, 2, 0.01, True),
        (60, 999, 100, False),
    ]:
        x, y = sample(size, strength)
        fitted = regression(x, y, c, balanced)
        fits.append(
            {"x": x, "y": y, "c": c, "balanced": balanced}
            | {"weights": fitted.coef_[0], "intercept": fitted.intercept_[0]}
        )
    return fits


def best_f1(y: Array, risk: Array) -> float:
    return max(f1_score(y, risk >= t) for t in np.unique(risk))


def selection() -> dict[str, Any]:
    x, y = sample(260, 1.2)
    scaled = StandardScaler().fit(x[:200]).transform(x)
    grid = [(c, balanced) for c in (0.01, 0.1, 1, 10, 100) for balanced in (False, True)]
    fits = [regression(scaled[:200], y[:200], *choice) for choice in grid]
    best = max(fits, key=lambda fit: best_f1(y[200:], fit.predict_proba(scaled[200:])[:, 1]))
    return {"x": x, "y": y, "training": 200, "logits": best.decision_function(scaled[200:])}


def calibrators(decimals: int) -> dict[str, Any]:
    z = RNG.normal(scale=2, size=250).round(decimals)
    y = RNG.random(250) < expit(0.6 * z + 0.4)
    asked = np.r_[z[:40], np.linspace(-9, 9, 61)]
    temperature = minimize_scalar(
        lambda t: log_loss(y, expit(z / t)), bounds=(0.1, 20), options={"xatol": 1e-9}
    ).x
    isotonic = IsotonicRegression(out_of_bounds="clip").fit(expit(z), y)
    return {"z": z, "y": y, "asked": asked} | {
        "none": expit(asked),
        "temperature": expit(asked / temperature),
        "platt": regression(z[:, None], y, 1, False).predict_proba(asked[:, None])[:, 1],
        "isotonic": isotonic.predict(expit(asked)),
    }


def ridge() -> dict[str, Any]:
    """More cases than are solved together, and one group that is larger than that."""
    groups = np.sort(np.r_[RNG.integers(25, size=170), np.full(140, 11)])
    similarities = rbf_kernel(RNG.normal(size=(len(groups), 6)))
    targets = RNG.normal(size=len(groups))
    model = KernelRidge(alpha=0.3, kernel="precomputed")
    held = cross_val_predict(model, similarities, targets, groups=groups, cv=LeaveOneGroupOut())
    return {"groups": groups, "similarities": similarities.ravel(), "targets": targets} | {
        "weights": model.fit(similarities, targets).dual_coef_,
        "held_out": held,
    }


def terms() -> dict[str, Any]:
    texts = ["Left lung, left lobe.", "The LEFT kidney", "No.", "", "lung and kidney", "A lobe"]
    vectors = TfidfVectorizer(binary=True, token_pattern=r"\w+").fit_transform(texts)
    return {"texts": texts, "cosines": (vectors @ vectors.T).toarray()}


def main(folder: Path) -> None:
    warnings.simplefilter("ignore", FutureWarning)
    references = {
        "logistic": logistics(),
        "selection": selection(),
        "calibrators": [calibrators(9), calibrators(0)],
        "ridge": ridge(),
        "terms": terms(),
    }
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cases.json").write_text(json.dumps(references, default=lambda one: one.tolist()))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
