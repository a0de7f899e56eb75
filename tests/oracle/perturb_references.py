"""Records what Pillow, on which torchvision's transforms rest, and NumPy make of VASE's steps.

perturb_references.py FOLDER
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image, ImageEnhance

WIDTH, HEIGHT = 61, 48
RNG = np.random.default_rng(1)


def distortion(index: int) -> dict[str, Any]:
    y, x = np.mgrid[:HEIGHT, :WIDTH]
    waves = [140 + 115 * np.sin(x / 5 + shift) * np.cos(y / 7 - shift) for shift in range(3)]
    image = Image.fromarray(np.dstack(waves).astype(np.uint8)).convert(("L", "RGB")[index % 2])
    left, top, width, height = RNG.integers([0, 0, 54, 42], [4, 3, 58, 46]).tolist()
    right, down = RNG.integers(-5, 6, 2).tolist()
    degrees = RNG.uniform(-10, 10)
    brightness, contrast = RNG.uniform(0.8, 1.2, 2)
    brightness_first = index % 4 < 2

    result = image.crop((left, top, left + width, top + height))
    result = result.resize(image.size, Image.Resampling.BILINEAR).rotate(degrees)
    jitter = [(ImageEnhance.Brightness, brightness), (ImageEnhance.Contrast, contrast)]
    for enhancer, factor in jitter if brightness_first else jitter[::-1]:
        result = enhancer(result).enhance(factor)
    result = result.transform(image.size, Image.Transform.AFFINE, (1, 0, -right, 0, 1, -down))
    return {
        "size": [WIDTH, HEIGHT, len(image.mode)],
        "change": [left, top, width, height, degrees, brightness, contrast, brightness_first],
        "shift": [right, down],
        "source": list(image.tobytes()),
        "result": list(result.tobytes()),
    }


def noise(level: int) -> list[float]:
    """The share of results at or below each byte."""
    values = np.clip(level / 255 + RNG.normal(0, 0.07, 400_000), 0, 1)
    values = np.clip(RNG.poisson(70 * values) / 70, 0, 1)
    counts = np.bincount(np.floor(values * 255 + 0.5 + 1e-9).astype(int), minlength=256)
    return list(counts.cumsum() / counts.sum())


def main(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    cases = {
        "distortions": [distortion(index) for index in range(12)],
        "noise": {level: noise(level) for level in (0, 12, 128, 240, 255)},
    }
    (folder / "cases.json").write_text(json.dumps(cases))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
