"""Lays the public datasets out as users get them, and records their cases as Python reads them.

datasets_references.py FOLDER

Without CEBAG_DATA, it writes only the small tables that need no public data.
"""

import hashlib
import io
import json
import os
import shutil
import sys
import warnings
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq

Case = dict[str, Any]

IMAGE = pa.struct([("bytes", pa.binary()), ("path", pa.string())])


@cache
def digest(image: Path) -> str:
    return hashlib.sha1(image.read_bytes()).hexdigest()


def case(key: Any, image: Path, question: str, answer: Any, split: str) -> Case:
    reference = str(answer).strip()
    return {
        "id": str(key),
        "image": image,
        "question": question.strip(),
        "reference": reference,
        "split": split,
        "closed": reference.lower() in ("yes", "no"),
        "language": "",
    }


def record(path: Path, cases: list[Case]) -> None:
    present = [item | {"image": digest(item["image"])} for item in cases if item["image"].exists()]
    path.write_text(json.dumps({"cases": present, "skipped": len(cases) - len(present)}))


def files_in(folder: Path, prefix: str) -> dict[str, bytes]:
    files = (file for file in sorted(folder.rglob("*")) if file.is_file())
    return {f"{prefix}{file.relative_to(folder)}": file.read_bytes() for file in files}


def zipped(files: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def save_shards(folder: Path, split: str, rows: list[tuple[bytes, str, str]], count: int) -> None:
    (folder / "data").mkdir(parents=True, exist_ok=True)
    size = -(-len(rows) // count)
    for index in range(count):
        images, questions, answers = zip(*rows[index * size : (index + 1) * size], strict=True)
        column = pa.array([{"bytes": image, "path": None} for image in images], IMAGE)
        pq.write_table(
            pa.table({"image": column, "question": questions, "answer": answers}),
            folder / f"data/{split}-{index:05}-of-{count:05}-e5bc3d20.parquet",
            row_group_size=100,
        )


def save_hub_copy(folder: Path, splits: dict[str, list[Case]]) -> None:
    numbered = []
    for split, cases in splits.items():
        rows = [(item["image"].read_bytes(), item["question"], item["reference"]) for item in cases]
        save_shards(folder, split, rows, 2)
        numbered += [item | {"id": f"{split}-{n}"} for n, item in enumerate(cases, start=1)]
    record(folder.with_name(f"{folder.name}-hub.json"), numbered)


def vqa_rad(data: Path, out: Path) -> None:
    def of(key: Any, phrase: str, image: str, question: str, answer: Any) -> Case:
        split = "test" if phrase.startswith("test_") else "train"
        return case(key, data / "VQA_RAD Image Folder" / Path(image).name, question, answer, split)

    rows = json.loads((data / "VQA_RAD Dataset Public.json").read_bytes())
    keys = ("qid", "phrase_type", "image_name", "question", "answer")
    cases = [of(*(row[key] for key in keys)) for row in rows]
    record(out / "vqa-rad.json", cases)

    def shown(cell: Any) -> Any:
        return f"{cell.value:.0%}" if cell.number_format == "0%" else cell.value

    with warnings.catch_warnings(action="ignore"):
        _, *cells = openpyxl.load_workbook(data / "VQA_RAD Dataset Public.xlsx").active.rows
    record(out / "vqa-rad-xlsx.json", [of(*(shown(r[c]) for c in (0, 1, 4, 7, 12))) for r in cells])

    litter = {"__MACOSX/osfstorage/._x": b""}
    (out / "download.zip").write_bytes(zipped(files_in(data, "osfstorage/") | litter))
    splits = {name: [c for c in cases if c["split"] == name] for name in ("test", "train")}
    save_hub_copy(out / "vqa-rad", splits | {"train": splits["train"][:20]})
    (out / "hub.zip").write_bytes(zipped(files_in(out / "vqa-rad", "VQA_RAD/")))


def slake(data: Path, out: Path) -> None:
    cases = [
        case(row["qid"], data / "imgs" / row["img_name"], row["question"], row["answer"], split)
        | {"closed": row["answer_type"] == "CLOSED", "language": row["q_lang"]}
        for name, split in (("test", "test"), ("validate", "validation"))
        for row in json.loads((data / f"{name}.json").read_bytes())
    ]
    record(out / "slake.json", cases)
    record(out / "slake-test.json", [item for item in cases if item["split"] == "test"])
    (hub := out / "slake").mkdir()
    shutil.copyfile(data / "test.json", hub / "test.json")
    shutil.copyfile(data / "validate.json", hub / "validation.json")
    (hub / "imgs.zip").write_bytes(zipped(files_in(data / "imgs", "imgs/")))
    (out / "slake.zip").write_bytes(zipped(files_in(hub, "Slake1.0/")))


def path_vqa(data: Path, out: Path) -> None:
    def of(key: Any, image: str, question: str, label: dict[str, int]) -> Case:
        return case(key, data / f"images/test/{image}.jpg", question, next(iter(label)), "test")

    rows = json.loads((data / "derived/test_vqa_sample.json").read_bytes())
    cases = [of(row["question_id"], row["img_id"], row["sent"], row["label"]) for row in rows]
    record(out / "path-vqa.json", cases)
    save_hub_copy(out / "path-vqa", {"test": cases})

    # The list by image has no ids, so they come from the list by question.
    ids: dict[str, list[int]] = {}
    for row in sorted(rows, key=lambda row: row["question_id"]):
        ids.setdefault(row["img_id"], []).append(row["question_id"])
    by_image = [
        of(ids[row["img_id"]][index] if row["img_id"] in ids else "", row["img_id"], *pair)
        for row in json.loads((data / "official/pvqa_test.json").read_bytes())
        for index, pair in enumerate(zip(row["sentf"]["pvqa"], row["labelf"]["pvqa"], strict=True))
    ]
    record(out / "path-vqa-official.json", by_image)


def own_tables(out: Path) -> None:
    """Each file's bytes are its name, so that a test sees which was found."""
    rows = [["a.png", "Is it 5 µm, or more?", "NA"], ["b.png", "Any effusion?", "Yes"]]
    book = openpyxl.Workbook()
    book.active.append(["Notes on this study"])
    sheet = book.create_sheet("Cases")
    for row in [["Questions"], [], ["Image Path", None, "QUESTION", "Ground truth"]]:
        sheet.append(row)
    for image, question, answer in rows:
        sheet.append([image, None, question, answer])
    book.save(out / "messy.xlsx")
    book.create_sheet("More").append(["image", "question"])
    book.save(out / "two-sheets.xlsx")

    images = {f"images/{name}": name.encode() for name in ("a.png", "b.png")}
    table = {"messy.xlsx": (out / "messy.xlsx").read_bytes()}
    (out / "own.zip").write_bytes(zipped({f"top/{k}": v for k, v in (images | table).items()}))
    (out / "images.zip").write_bytes(zipped(images))
    study = {f"DICOM/IM{index}": b"DICM" for index in range(3000)}
    (out / "pacs.zip").write_bytes(zipped(study | {"index.csv": b"patient,file\nA,IM1\n"}))
    (out / "escaping.zip").write_bytes(zipped({"../q.csv": b"image,question\n"}))
    embedded = [(image.encode(), question, answer) for image, question, answer in rows]
    save_shards(out / "unnamed", "test", embedded, 2)
    save_shards(out / "unnamed", "train", embedded, 1)


def main(out: Path) -> None:
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    own_tables(out)
    for name, lay_out in {"vqa-rad": vqa_rad, "slake": slake, "path-vqa": path_vqa}.items():
        if (data := Path(os.environ.get("CEBAG_DATA", "")) / name).is_dir():
            lay_out(data, out)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
