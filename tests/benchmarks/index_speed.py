"""Times `cebag study` and pydicom on the same files, in one run, with both reading headers only.

./run oracle python tests/benchmarks/index_speed.py [FILES] [TEMPLATE]

The files are made from TEMPLATE, by default the CT slice that comes with pydicom. The workbench's
time includes starting the program, ordering the slices and printing them; pydicom's is only that of
calling dcmread.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable
from pathlib import Path

import pydicom
from pydicom import examples

PROGRAM = Path(__file__).parents[2] / "build/release/bin/cebag"
ROUNDS = 3
SLICES_IN_SERIES = 250


def make_files(folder: Path, count: int, template: str) -> list[Path]:
    file = pydicom.dcmread(template) if template else examples.ct
    paths = []
    for n in range(count):
        series, number = divmod(n, SLICES_IN_SERIES)
        file.SeriesInstanceUID = f"2.25.1.{series}"
        file.SOPInstanceUID = f"2.25.2.{n}"
        file.InstanceNumber = number + 1
        file.ImagePositionPatient = [0, 0, -number]
        paths.append(folder / f"SE{series}" / f"IM{number}")
        paths[-1].parent.mkdir(parents=True, exist_ok=True)
        file.save_as(paths[-1])
    return paths


def in_pydicom(paths: list[Path]) -> None:
    for path in paths:
        pydicom.dcmread(path, stop_before_pixels=True)


def in_workbench(root: Path, count: int) -> None:
    index = json.loads(subprocess.check_output([PROGRAM, "study", root, "--json"]))
    assert sum(series["frames"] for series in index["series"]) == count


def main(files: str = "5000", template: str = "") -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder, archive = Path(scratch, "study"), Path(scratch, "study.zip")
        paths = make_files(folder, int(files), template)
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
            for path in paths:
                zipped.write(path, path.relative_to(folder))
        jobs: dict[str, Callable[[], None]] = {
            "pydicom, headers only": lambda: in_pydicom(paths),
            "cebag, folder": lambda: in_workbench(folder, len(paths)),
            "cebag, zip": lambda: in_workbench(archive, len(paths)),
            "cebag, one file": lambda: in_workbench(paths[0], 1),
        }
        times: dict[str, list[float]] = {name: [] for name in jobs}
        for _ in range(ROUNDS):
            for name, job in jobs.items():
                start = time.perf_counter()
                job()
                times[name].append(time.perf_counter() - start)
    medians = {name: statistics.median(seconds) for name, seconds in times.items()}
    print(f"{files} files, median of {ROUNDS}")
    for name, seconds in medians.items():
        print(f"{name:24}{seconds:6.2f} s {medians['pydicom, headers only'] / seconds:6.1f}x")


if __name__ == "__main__":
    main(*sys.argv[1:])
