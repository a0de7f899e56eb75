"""Times the window on a series of chest radiographs and on a table of 70,000 cases.

./run build && ./run oracle python tests/benchmarks/window_speed.py
"""

import csv
import json
import os
import subprocess
import tempfile
from pathlib import Path

import pydicom

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("CEBAG_DATA", ROOT / "../shared/data")).resolve()
CASES = 70_000


def write_series(folder: Path) -> None:
    folder.mkdir()
    radiograph = pydicom.dcmread(DATA / "dicom/pydicom-data/RG1_J2KI.dcm")
    for number in range(8):
        radiograph.SOPInstanceUID = pydicom.uid.generate_uid()
        radiograph.InstanceNumber = number
        radiograph.save_as(folder / f"{number}.dcm")


def write_table(table: Path) -> None:
    """VQA-RAD's questions over and over, each on a link of its own to the image."""
    rows = json.loads((DATA / "vqa-rad/VQA_RAD Dataset Public.json").read_bytes())
    with table.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["image", "question", "answer"])
        for number in range(CASES):
            row = rows[number % len(rows)]
            link = table.with_name(f"{number}.jpg")
            link.symlink_to(DATA / "vqa-rad/VQA_RAD Image Folder" / row["image_name"])
            writer.writerow([link.name, f"{row['question']} ({number})", row["answer"]])


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        series, table = Path(scratch, "series"), Path(scratch, "cases.csv")
        write_series(series)
        write_table(table)
        subprocess.run([ROOT / "build/release/bin/cebag-window-bench", series, table], check=True)


if __name__ == "__main__":
    main()
