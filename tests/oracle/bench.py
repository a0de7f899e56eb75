"""What the tests of the benchmark's commands share: a table of made-up cases, and the program."""

import csv
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
import unittest
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

PROGRAM = str(Path(os.environ["CEBAG_BIN"]) / "cebag")
MODEL = str(Path(os.environ["CEBAG_REFERENCES"]) / "coarse" / "SmolVLM-256M-Instruct")
NLI = "cross-encoder/nli-deberta-v3-small"
COLOURS = {"red": (220, 0, 0), "green": (0, 160, 0), "blue": (0, 0, 220), "black": (0, 0, 0)}
THINGS = ["square", "shape", "box", "block", "patch", "tile", "object", "figure", "mark"]


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def write_csv(path: Path, rows: list[dict[str, Any]]) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return path


def query(run: Path, sql: str) -> list[Any]:
    with closing(sqlite3.connect(run)) as database, database:
        return database.execute(sql).fetchall()


class Bench(unittest.TestCase):
    """Each image has 18 questions, which makes it a block of its own."""

    images = 3

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(tempfile.mkdtemp())
        cls.addClassCleanup(shutil.rmtree, cls.folder)
        cls.environment = os.environ | {"XDG_DATA_HOME": str(cls.folder / "data")}
        cls.rows = []
        for number in range(cls.images):
            colour = list(COLOURS)[number % len(COLOURS)]
            pixels = np.full((96, 96, 3), 255, dtype=np.uint8)
            pixels[16 + number : 80, 16:80] = COLOURS[colour]
            Image.fromarray(pixels).save(cls.folder / f"{number}.png")
            for thing, asked in zip(THINGS, list(COLOURS) * 3, strict=False):
                cls.rows += [
                    {"image": f"{number}.png", "question": question, "reference": reference}
                    for question, reference in (
                        (f"What colour is the {thing}?", colour if len(thing) > 4 else "pink"),
                        (f"Is the {thing} {asked}?", "yes" if asked == colour else "no"),
                    )
                ]
        cls.table = write_csv(cls.folder / "cases.csv", cls.rows)

    @classmethod
    def evaluation(cls, out: Path, *more: object, table: Path | None = None) -> list[object]:
        """Options in `more` replace the usual ones."""
        usual = {
            "--model": MODEL,
            "--dataset": table or cls.table,
            "--max-new-tokens": 6,
            "--precision": "bfloat16",
            "--labeller": "match",
            "--out": out,
        }
        kept = [part for pair in usual.items() if pair[0] not in more for part in pair]
        return ["evaluate", *kept, *more]

    @classmethod
    def start(cls, *arguments: object, **options: Any) -> subprocess.Popen[str]:
        options = {"env": cls.environment, "text": True} | options
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen([PROGRAM, *map(str, arguments)], **pipes, **options)

    @classmethod
    def cebag(cls, *arguments: object) -> Any:
        """Runs a command that must succeed, and gives its JSON."""
        process = cls.start(*arguments, "--json")
        out, errors = process.communicate()
        assert process.returncode == 0, errors
        return json.loads(out)

    def refusal(self, *arguments: object, status: int = 1, **options: Any) -> str:
        process = self.start(*arguments, **options)
        errors = process.communicate()[1]
        self.assertEqual(process.returncode, status, errors)
        return errors

    @classmethod
    def export(cls, *runs: object) -> Path:
        out = Path(tempfile.mkdtemp(dir=cls.folder))
        cls.cebag("report", *runs, "--out", out, "--dpi", 50)
        return out

    def assert_same_cases(self, run: Path, export: Path) -> None:
        ours = (self.export(run) / "cases.csv").read_bytes()
        self.assertEqual(ours, (export / "cases.csv").read_bytes())
