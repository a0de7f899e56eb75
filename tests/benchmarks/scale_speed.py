"""Times `evaluate` on 500 and on 5,000 cases, and watches its memory.

./run build && ./run oracle python tests/benchmarks/scale_speed.py [MODEL [OPTION...]]
"""

import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[2]
SLAKE = Path(os.environ.get("CEBAG_DATA", ROOT / "../shared/data")) / "slake"
CASES = 500


def write_table(folder: Path, copies: int) -> Path:
    """SLAKE's first questions over and over, on copies of their images that no cache knows."""
    rows = [row for row in json.loads((SLAKE / "test.json").read_bytes()) if row["q_lang"] == "en"]
    table = folder / f"{copies}.csv"
    with table.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(["image", "question", "reference"])
        for copy in range(copies):
            for row in rows[:CASES]:
                path = folder / f"{Path(row['img_name']).parent}-{copy}.jpg"
                if not path.exists():
                    image = Image.open(SLAKE / "imgs" / row["img_name"])
                    image.crop((copy, 0, *image.size)).save(path, quality=95)
                writer.writerow([path.name, row["question"], row["answer"]])
    return table


def main(model: str = "HuggingFaceTB/SmolVLM-256M-Instruct", *options: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for copies in (1, 10):
            table = write_table(Path(scratch), copies)
            command = [ROOT / "build/release/bin/cebag", "evaluate", "--model", model, "--download"]
            command += ["--dataset", table, "--out", table.with_suffix(".cebag"), *options]
            start = time.perf_counter()
            megabytes = []
            with subprocess.Popen(
                command, stdout=subprocess.DEVNULL, env=os.environ | {"XDG_DATA_HOME": scratch}
            ) as process:
                while process.poll() is None:
                    pages = Path(f"/proc/{process.pid}/statm").read_text().split()[1]
                    megabytes.append(int(pages) * os.sysconf("SC_PAGE_SIZE") // 1_000_000)
                    time.sleep(0.2)
            if process.returncode != 0:
                sys.exit(process.returncode)
            size = len(megabytes) // 5
            peaks = [max(megabytes[part * size : (part + 1) * size]) for part in range(5)]
            print(
                f"{copies * CASES} cases in {time.perf_counter() - start:.0f} s; "
                f"the peak of each fifth, in MB: {peaks}",
                flush=True,
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
