"""Reads the export that round_trip_test made of answers.json, as a user of Python would."""

import json
import runpy
import shutil
import sys
import tempfile
from contextlib import redirect_stdout
from io import StringIO
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

EXAMPLES = Path(__file__).parents[2] / "examples"
SAME = ["question", "reference", "answer", "label", "scored", "logp", "entropy", "answer_cluster"]
SAME += [f"{kind}_{part}" for kind in ("draw", "perturbed") for part in ("cluster", "mean_logp")]
RENAMED = {"tokens": "token_text", "draws": "draw_text", "perturbed_draws": "perturbed_text"}


def check_evidence(folder: Path) -> None:
    given = json.loads((folder / "answers.json").read_text())
    table = pq.read_table(folder / "export/evidence.parquet")
    for row, case in zip(given, table.to_pylist(), strict=True):
        assert case["id"] == str(row["id"])
        for theirs, ours in ({key: key for key in SAME} | RENAMED).items():
            assert case[ours] == row[theirs], (row["id"], ours)
        assert case["logp_text"] == (row["logp_text"] or [None] * len(row["logp"]))
        assert case["failure"] is None
        assert "QUIXLE" not in str(case)
    assert json.loads(table.schema.metadata[b"cebag"])["settings"] == {"precision": "float32"}


def check_recomputing(export: Path) -> None:
    recompute = runpy.run_path(str(EXAMPLES / "recompute_scores.py"))["main"]
    with redirect_stdout(StringIO()) as output:
        status = recompute(export)
    print(output.getvalue())
    counts = [int(line.split()[1]) for line in output.getvalue().splitlines()]
    assert status == 0 and len(counts) == 12 and min(counts) > 50

    table = pq.read_table(export / "evidence.parquet")
    for change in (lambda value: value + 1e-6, lambda value: None):
        rows = table.to_pylist()
        for row in rows:
            row["entropy"][0] = change(row["entropy"][0])
        with tempfile.TemporaryDirectory() as spoilt, redirect_stdout(StringIO()):
            shutil.copy(export / "cases.csv", spoilt)
            pq.write_table(pa.Table.from_pylist(rows), Path(spoilt) / "evidence.parquet")
            assert recompute(Path(spoilt)) == 1


def check_own_detector(folder: Path) -> None:
    sys.argv = ["own_detector.py", str(folder / "export/evidence.parquet")]
    with redirect_stdout(StringIO()) as output:
        runpy.run_path(str(EXAMPLES / sys.argv[0]))
    given = json.loads((folder / "answers.json").read_text())
    assert output.getvalue().split()[1:] == [f"{row['id']},{-row['logp'][0]}" for row in given]


def main(folder: Path) -> None:
    check_evidence(folder)
    check_recomputing(folder / "export")
    check_own_detector(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
