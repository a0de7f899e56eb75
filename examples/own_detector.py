"""A detector of your own: python own_detector.py EXPORT/evidence.parquet > scores.csv

Then: cebag import scores.csv --out RUN
"""

import csv
import sys

import pyarrow.parquet as pq  # type: ignore[import-untyped]

scores = csv.writer(sys.stdout, lineterminator="\n")
scores.writerow(["id", "first_token_score"])
for case in pq.read_table(sys.argv[1], columns=["id", "logp"]).to_pylist():
    if case["logp"] and case["logp"][0] is not None:
        scores.writerow([case["id"], -case["logp"][0]])  # Higher must mean more suspect.
