"""Measures the claim audit on MedHallu, on the frozen pairs, and on MedlinePlus's own questions.

    ./run oracle python tests/benchmarks/audit_quality.py CEBAG DATA FOLDER [--tuning] [PART...]

The parts are own, pooled, pairs and topics. MedHallu's first 200 rows and pairs_tuning.jsonl are
for tuning, and only --tuning uses them. Records are kept in FOLDER, and are not made again.
"""

import argparse
import json
import subprocess
import time
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.metrics import roc_auc_score

TUNING_ROWS = 200
Options = argparse.Namespace
Rows = list[dict[str, Any]]


def rows_of(path: Path) -> Rows:
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def written(path: Path, rows: Rows) -> Path:
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def printed(cebag: str, *arguments: object) -> Any:
    command = [cebag, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


def records_of(options: Options, name: str, rows: Rows, library: Path | None) -> Rows:
    kept = options.folder / f"{name}{'-tuning' * options.tuning}.json"
    if not kept.exists():
        table = written(kept.with_suffix(".jsonl"), rows)
        start = time.monotonic()
        found = printed(options.cebag, "audit", table, *(["--kb", library] if library else []))
        print(f"{name}: {len(rows)} answers in {time.monotonic() - start:.0f} s")
        kept.write_text(json.dumps(found))
    records = json.loads(kept.read_text())["records"]
    assert len(records) == len(rows)
    return records


def wording_of(record: dict[str, Any]) -> float:
    """The terms of the suspicion that need no evidence."""
    bold = [m["start"] for m in record["hallucination_markers"] if m["kind"] == "overconfident"]
    terms = [
        3 * claim["centrality"]
        - 1.2 * (claim["stance"] != "certain")
        + 1.5 * any(claim["start"] <= start < claim["end"] for start in bold)
        for claim in record["extracted_claims"]
    ]
    return float(np.mean(terms or [0]))


def report_separation(name: str, answers: list[str], records: Rows) -> None:
    """The answers alternate, faithful and then hallucinated."""
    wrong = np.arange(len(answers)) % 2
    risks = np.array([record["hallucination_risk_score"] for record in records], dtype=float)
    unscored = np.isnan(risks)
    risks[unscored] = 0.4
    lengths = np.array([len(answer) for answer in answers])
    draws = np.random.default_rng(0).integers(len(wrong) // 2, size=(1000, len(wrong) // 2))
    low, high = np.percentile(
        [roc_auc_score(wrong, risks.reshape(-1, 2)[rows].ravel()) for rows in draws], [2.5, 97.5]
    )
    print(f"{name}: AUC {roc_auc_score(wrong, risks):.3f} ({low:.3f} to {high:.3f})")
    print(f"  with no risk {unscored.sum()}; shortness {roc_auc_score(wrong, -lengths):.3f}")
    near = np.abs(np.log(lengths[1::2, None] / lengths[None, ::2])) < np.log(1.1)
    above = np.sign(risks[1::2, None] - risks[None, ::2]) / 2 + 0.5
    print(f"  among answers within 10% in length: {above[near].mean():.3f}")
    nli = [
        np.mean(
            [
                0.2 * np.log(claim["contradiction"] + 1e-6)
                - 0.3 * np.log(claim["entailment"] + 1e-6)
                for claim in record["extracted_claims"]
            ]
            or [0]
        )
        for record in records
    ]
    print(f"  the NLI terms alone: {roc_auc_score(wrong, nli):.3f}")
    wording = [wording_of(record) for record in records]
    print(f"  the terms of wording alone: {roc_auc_score(wrong, wording):.3f}")
    for label, kind in enumerate(["faithful", "hallucinated"]):
        print(f"  {kind}: {dict(Counter(one['recommended_action'] for one in records[label::2]))}")


def medhallu(options: Options, pooled: bool) -> None:
    everything = rows_of(options.data / "claims" / "medhallu.jsonl")
    chosen = everything[:TUNING_ROWS] if options.tuning else everything[TUNING_ROWS:]
    rows = [
        {"question": row["question"], "answer": row[kind]}
        | ({} if pooled else {"evidence": "\n".join(row["evidence"])})
        for row in chosen
        for kind in ("faithful_answer", "hallucinated_answer")
    ]
    library = options.folder / "pooled-evidence.jsonl"
    if pooled and not library.exists():
        written(library, [{"text": "\n".join(row["evidence"])} for row in everything])
    name = "pooled" if pooled else "own"
    records = records_of(options, name, rows, library if pooled else None)
    report_separation(name, [row["answer"] for row in rows], records)


def is_supported(record: dict[str, Any]) -> bool:
    return bool(record["verified_claims"]) and not record["unverified_claims"]


def pairs(options: Options) -> None:
    name = "pairs_tuning.jsonl" if options.tuning else "pairs.jsonl"
    frozen = rows_of(Path(__file__).parents[1] / "audit" / name)
    rows = [
        {"question": "?", "answer": pair[kind]}
        for pair in frozen
        for kind in ("original", "changed")
    ]
    records = records_of(options, "pairs", rows, options.data / "kb")
    for change in ("negation", "side", "dose", None):
        at = [2 * i for i, pair in enumerate(frozen) if change in (None, pair["change"])]
        flagged = sum(records[i + 1]["recommended_action"] == "flag" for i in at)
        print(
            f"pairs, {change or 'all'}: {len(at)};",
            f"originals supported {sum(is_supported(records[i]) for i in at)},",
            f"flagged {sum(records[i]['recommended_action'] == 'flag' for i in at)};",
            f"changed supported {sum(is_supported(records[i + 1]) for i in at)}, flagged {flagged}",
        )


def topics(options: Options) -> None:
    rows = rows_of(next((options.data / "kb").glob("*.jsonl")))
    searches = [f"--search={row['question']}" for row in rows]
    found = printed(options.cebag, "library", options.data / "kb", *searches)["searches"]
    titles = [[hit["title"] for hit in hits] for hits in found]
    first = sum(row["title"] == own[0] for row, own in zip(rows, titles, strict=True))
    among = sum(row["title"] in own for row, own in zip(rows, titles, strict=True))
    print(f"topics: of {len(rows)}, {first} first and {among} among three passages")


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("cebag")
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true")
    parser.add_argument("parts", nargs="*", default=["topics", "pairs", "own", "pooled"])
    options = parser.parse_intermixed_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for part in options.parts:
        if part in ("own", "pooled"):
            medhallu(options, part == "pooled")
        else:
            {"pairs": pairs, "topics": topics}[part](options)


if __name__ == "__main__":
    main()
