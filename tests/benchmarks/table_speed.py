"""Times `cebag dataset` on large tables in each format, each row with an image of its own.

./run oracle python tests/benchmarks/table_speed.py [ROWS]

The times include starting the program and printing the cases. The first line gives the start alone.
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

PROGRAM = Path(__file__).parents[2] / "build/release/bin/cebag"


def save_tables(folder: Path, count: int) -> list[str]:
    # Imported here, in another process: a child's peak memory starts at its parent's size.
    import openpyxl
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows = [
        {
            "id": f"case{n}",
            "image": f"images/{n}.png",
            "question": f"Is there an effusion, or another finding, in region {n}?",
            "answer": "yes" if n % 2 else "left lower lobe",
        }
        for n in range(count)
    ]
    (folder / "images").mkdir()
    for row in rows:
        (folder / row["image"]).touch()
    foreign = [row | {"image": f"D:\\Study\\IMAGES\\{n}.PNG"} for n, row in enumerate(rows)]
    for name, content in {"t.csv": rows, "windows-paths.csv": foreign}.items():
        with (folder / name).open("w", newline="") as file:
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in content)])
    (folder / "t.json").write_text(json.dumps(rows, indent=1))
    (folder / "t.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    pq.write_table(pa.Table.from_pylist(rows), folder / "t.parquet")
    book = openpyxl.Workbook(write_only=True)
    sheet = book.create_sheet()
    for values in [list(rows[0]), *(list(row.values()) for row in rows)]:
        sheet.append(values)
    book.save(folder / "t.xlsx")
    with zipfile.ZipFile(folder / "t.zip", "w") as archive:
        archive.write(folder / "t.csv", "t.csv")
        for row in rows:
            archive.writestr(row["image"], b"")
    for size in (1, 10):
        embedded = [row | {"image": {"bytes": os.urandom(size * 1000)}} for row in rows]
        path = folder / f"embedded-{size}kB.parquet"
        pq.write_table(pa.Table.from_pylist(embedded), path, row_group_size=100)
    return sorted(path.name for path in folder.iterdir() if path.is_file())


def measure(name: str, arguments: list[str], lines: int) -> None:
    runs = []
    for _ in range(3):
        with tempfile.TemporaryFile() as out:
            start = time.perf_counter()
            process = subprocess.Popen([PROGRAM, *arguments], stdout=out, stderr=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            seconds = time.perf_counter() - start
            out.seek(0)
            assert status == 0 and sum(1 for _ in out) == lines, name
        runs.append((seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1000))
    seconds, busy, megabytes = sorted(runs)[1]
    print(f"{name:<24}{seconds:5.2f} s  ({busy:.2f} s of processor)  {megabytes:4.0f} MB at most")


def main(rows: str = "70000") -> None:
    with tempfile.TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1) as pool:
            names = pool.submit(save_tables, Path(folder), int(rows)).result()
        print(f"{rows} rows, the median of 3 runs")
        measure("--version", ["--version"], 1)
        for name in names:
            measure(name, ["dataset", f"{folder}/{name}"], int(rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
