"""Writes tables with Python's libraries, and records what those libraries read back.

tables_references.py FOLDER
"""

import csv
import datetime
import itertools
import json
import random
import shutil
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont

Grid = list[list[str]]

RNG = random.Random(4)
PIECES = [*"ab ,;\t\"'\n\\|=&<[{", "\r\n", "\u2028", "µ", "胸", "🫁", "NA", "None", "null", "007"]
MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"


def random_grid() -> Grid:
    """No row is empty, and the headers are h0, h1 and so on."""
    width = RNG.randint(2, 5)
    rows = [
        ["".join(RNG.choices(PIECES, k=RNG.randint(0, 5))) for _ in range(width)]
        for _ in range(RNG.randint(1, 8))
    ]
    for row in rows:
        row[RNG.randrange(width)] += "x"
    return [[f"h{column}" for column in range(width)], *rows]


def records(grid: Grid) -> list[dict[str, str]]:
    return [dict(zip(grid[0], row, strict=True)) for row in grid[1:]]


def grid_of(rows: list[dict[str, str]]) -> Grid:
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def delimited(folder: Path) -> Iterator[tuple[Path, Grid]]:
    encodings = ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"]
    forms = itertools.product(",;\t", encodings, ["\r\n", "\n", "\r"], [False, True], range(3))
    for index, (delimiter, encoding, ending, quote_all, _) in enumerate(forms):
        path = folder / f"{index}.csv"
        with path.open("w", encoding=encoding, newline="") as file:
            file.write("\ufeff" if encoding == "utf-16-be" else "")
            quoting: Any = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
            writer = csv.writer(file, delimiter=delimiter, lineterminator=ending, quoting=quoting)
            writer.writerows(random_grid())
        with path.open(encoding=encoding.removesuffix("-be"), newline="") as file:
            yield path, list(csv.reader(file, delimiter=delimiter))


def structured(folder: Path) -> Iterator[tuple[Path, Grid]]:
    for index in range(20):
        rows = records(random_grid())
        path = folder / f"{index}.json"
        path.write_text(json.dumps(rows, ensure_ascii=index % 2 == 0, indent=index % 3 or None))
        yield path, grid_of(json.loads(path.read_text()))

        path = path.with_suffix(".jsonl")
        path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows))
        yield path, grid_of([json.loads(line) for line in path.read_bytes().splitlines()])

        path = path.with_suffix(".parquet")
        codec = ["snappy", "zstd", "gzip", "none"][index % 4]
        pq.write_table(pa.Table.from_pylist(rows), path, row_group_size=3, compression=codec)
        yield path, grid_of(pq.ParquetFile(path).read().to_pylist())

        path = path.with_suffix(".xlsx")
        book = openpyxl.Workbook()
        for row in grid_of(rows):
            book.active.append(row)
        for cell in itertools.chain(*book.active.rows):
            cell.data_type = "s"  # Even if it starts with "=".
        book.save(path)
        values = openpyxl.load_workbook(path).active.values
        yield path, [[value or "" for value in row] for row in values]


def with_sheet(source: Path, target: Path, rows: str) -> None:
    """A copy of a workbook with other XML in its first sheet, and with shared strings.

    Excel shares all its strings, but openpyxl writes them inline.
    """
    strings = "<si><t>h1</t></si><si><t/></si><si><r><t>a </t></r><r><rPr/><t>b</t></r></si>"
    link = f'<Relationship Id="s" Type="{RELATIONS}/sharedStrings" Target="strings.xml"/>'
    with zipfile.ZipFile(source) as old:
        parts = {name: old.read(name).decode() for name in old.namelist()}
    parts["xl/strings.xml"] = f'<sst xmlns="{MAIN}">{strings}</sst>'
    parts["xl/worksheets/sheet1.xml"] = (
        f'<x:worksheet xmlns:x="{MAIN}"><x:sheetData>{rows}</x:sheetData></x:worksheet>'
    )
    links = "xl/_rels/workbook.xml.rels"
    parts[links] = parts[links].replace("</Relationships>", f"{link}</Relationships>")
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as new:
        for name, text in parts.items():
            new.writestr(name, text)


def save_workbooks(folder: Path) -> None:
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Values"
    sheet["B2"] = "A title"
    sheet["B4"], sheet["D4"] = "h0", "h1"
    rich = CellRichText("left ", TextBlock(InlineFont(b=True), "lower"), " lobe")
    values = [rich, 4, 0.1, 1e15, True, 0.05, datetime.date(2024, 2, 1), "NA"]
    for row, value in enumerate(values, start=6):
        sheet.cell(row, 4, value)
    sheet["D11"].number_format = "0%"
    book.create_sheet("Empty")
    book.create_sheet("Hidden").append(["secret"])
    book["Hidden"].sheet_state = "hidden"
    book.create_sheet("Last").append(["h2", "h3"])
    book.save(folder / "values.xlsx")
    with zipfile.ZipFile(folder / "values.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "values.xlsx", "in/values.xlsx")

    def row_of(*cells: str) -> str:
        return f"<x:row>{''.join(cells)}</x:row>"

    def inline(text: str) -> str:
        return f'<x:c t="inlineStr"><x:is>{text}</x:is></x:c>'

    def shared(index: int) -> str:
        return f'<x:c t="s"><x:v>{index}</x:v></x:c>'

    sheets = {
        "shared": row_of(shared(0), shared(0)) + row_of(shared(1), shared(2)),
        "inline": row_of(inline("<x:t>h0</x:t>"), inline("<x:t>h1</x:t>"))
        + row_of(
            inline("<x:r><x:t>胸</x:t></x:r><x:rPh><x:t>ムネ</x:t></x:rPh>"),
            '<x:c t="str"><x:f>A1</x:f><x:v>a_x000D_b</x:v></x:c>',
        )
        + row_of("<x:c/>", "<x:c><x:v>0.10000000000000001</x:v></x:c>"),
        "sparse": row_of('<x:c r="XFD1"><x:v>1</x:v></x:c>') * 2000,
        "dangling": row_of(shared(3)),
        "unclosed": "<x:row>",
    }
    for name, rows in sheets.items():
        with_sheet(folder / "values.xlsx", folder / f"{name}.xlsx", rows)


def save_parquet(folder: Path) -> None:
    def image(data: bytes | None, path: str | None = None) -> dict[str, Any]:
        return {"bytes": data, "path": path}

    typed = {
        "count": [3, None],
        "score": [0.1, float("nan")],
        "single": pa.array([0.1, None], pa.float32()),
        "flag": [True, False],
        "answers": [["a", "b"], []],
        "day": [datetime.date(2024, 2, 1), None],
        "views": [[image(b"front"), image(b"side")], None],
    }
    pq.write_table(pa.table(typed), folder / "typed.parquet")
    images = [image(b"one"), image(None, "two.png"), image(b"one"), image(b"three"), image(b"one")]
    pq.write_table(pa.table({"image": images}), folder / "images.parquet", row_group_size=2)
    with zipfile.ZipFile(folder / "images.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "images.parquet", "images.parquet")
    # Too large for its images to be read in passing. Each is a million of one byte.
    large = pa.table({"image": [image(bytes([row // 2]) * 1_000_000) for row in range(130)]})
    plain = {"compression": "none", "use_dictionary": False}
    pq.write_table(large, folder / "large.parquet", row_group_size=50, **plain)
    pq.write_table(pa.table({"h0": pa.nulls(2_000_001, pa.string())}), folder / "long.parquet")


def main(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    (samples := folder / "random").mkdir(parents=True)
    grids = {path.name: grid for path, grid in [*delimited(samples), *structured(samples)]}
    (folder / "random.json").write_text(json.dumps(grids))
    save_workbooks(folder)
    save_parquet(folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
