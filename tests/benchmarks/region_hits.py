"""Measures how often the evidence map's strongest region lies on one of SLAKE's boxes.

region_hits.py MODEL IMAGES

On each image, in a seeded order, one box is drawn at random and its name is scored as the answer.
A cell of the 3 by 3 grid is a hit if it holds the box's centre. The totals are printed as it goes.
"""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).parents[2]
DATA = Path(os.environ.get("CEBAG_DATA", ROOT.parent / "shared" / "data"))
SIDE = 3


def falls_of(model: str, image: Path, name: str) -> list[float]:
    command = [
        ROOT / "build/release/bin/cebag",
        "ask",
        "--json",
        "--model",
        model,
        "--image",
        image,
    ]
    command += ["--question", "Name an organ or a finding in this image.", "--answer", name]
    done = subprocess.run([*command, "--regions", str(SIDE)], check=True, capture_output=True)
    return [region["fall"] for region in json.loads(done.stdout)["regions"]]


def main(model: str, images: int) -> None:
    rng = random.Random(0)
    files = sorted((DATA / "slake" / "imgs").glob("*/detection.json"))
    files = [file for file in files if json.loads(file.read_bytes())]
    rng.shuffle(files)
    mapped = central = 0
    for count, file in enumerate(files[:images], 1):
        ((name, (left, top, across, down)),) = rng.choice(json.loads(file.read_bytes())).items()
        image = file.with_name("source.jpg")
        with Image.open(image) as opened:
            width, height = opened.size
        cell = int(SIDE * (top + down / 2) / height) * SIDE + int(
            SIDE * (left + across / 2) / width
        )
        falls = falls_of(model, image, name.capitalize() + ".")
        mapped += falls.index(max(falls)) == cell
        central += cell == SIDE * SIDE // 2
        print(f"{count} images: the map hits {mapped}, the centre {central}", flush=True)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], int(sys.argv[2])) if len(sys.argv) == 3 else __doc__)
