"""Makes DICOM files, and records what pydicom gives for them and for the public ones.

dicom_references.py FOLDER
"""

import csv
import hashlib
import json
import os
import shutil
import sys
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom import Dataset, uid
from pydicom.pixels import (
    apply_color_lut,
    apply_modality_lut,
    apply_voi,
    apply_windowing,
    get_decoder,
)

from dicom_files import Array, item, save
from dicom_images import readable, refused, twins
from dicom_studies import save_studies

LOSSY_JPEG = (uid.JPEGBaseline8Bit, uid.JPEGExtended12Bit)
LOSSY = (*LOSSY_JPEG, uid.JPEGLSNearLossless, uid.JPEG2000, uid.HTJ2K)


def group(file: Dataset, frame: int, keyword: str) -> Dataset:
    own = list(file.get("PerFrameFunctionalGroupsSequence", []))[frame : frame + 1]
    for groups in [*own, *file.get("SharedFunctionalGroupsSequence", [])]:
        if groups.get(keyword):
            return groups[keyword][0]
    return file


def windowed(values: Array, imaged: Array, voi: Dataset) -> Array:
    if voi.get("VOILUTSequence"):
        bits = voi.VOILUTSequence[0].LUTDescriptor[2]
        return apply_voi(values.astype(int), voi) * (255 / (2**bits - 1))
    low, high = float(imaged.min()), float(imaged.max())
    widths, levels = (np.atleast_1d(voi.get(key, [])) for key in ("WindowWidth", "WindowCenter"))
    for width, level in zip(widths, levels, strict=True):
        if width and level - width / 2 <= high and level + width / 2 >= low:
            # Our one departure: by the letter, this window turns a map of fractions all white.
            fractions = width == 1 and 0 < high - low < 1
            # pydicom windows into the range of the stored type, so it is told of eight bits.
            window = item(
                PhotometricInterpretation="MONOCHROME2",
                BitsStored=8,
                PixelRepresentation=0,
                WindowWidth=width,
                WindowCenter=level,
                VOILUTFunction="LINEAR_EXACT" if fractions else voi.get("VOILUTFunction"),
            )
            return apply_windowing(values, window)
    return (np.nan_to_num(values, nan=low) - low) * (255 / (high - low))


def shown(file: Dataset, frame: int) -> Array:
    stored, _ = get_decoder(file.file_meta.TransferSyntaxUID).as_array(file, index=frame)
    if file.PhotometricInterpretation == "PALETTE COLOR":
        colours = apply_color_lut(stored, file)
        return colours * (255 / np.iinfo(colours.dtype).max)
    if file.SamplesPerPixel == 3:
        return stored * (255 / (2**file.BitsStored - 1))
    values = apply_modality_lut(stored, group(file, frame, "PixelValueTransformationSequence"))
    imaged = np.isfinite(values)
    if (padding := file.get("PixelPaddingValue")) is not None:
        imaged &= (stored < padding) | (stored > file.get("PixelPaddingRangeLimit", padding))
    greys = windowed(values, values[imaged], group(file, frame, "FrameVOILUTSequence"))
    inverse = file.get("PresentationLUTShape") == "INVERSE"
    return 255 - greys if inverse or file.PhotometricInterpretation == "MONOCHROME1" else greys


def expectation(path: Path, stem: Path) -> dict[str, Any]:
    file = pydicom.dcmread(path, force=True)
    if "TransferSyntaxUID" not in file.file_meta:
        little = file.original_encoding[1]
        syntax = uid.ExplicitVRLittleEndian if little else uid.ExplicitVRBigEndian
        file.file_meta.TransferSyntaxUID = syntax
    syntax = file.file_meta.TransferSyntaxUID
    stored, _ = get_decoder(syntax).as_array(file, raw=True)
    stored = stored.astype(stored.dtype.newbyteorder("<"))
    frames = int(file.get("NumberOfFrames") or 1)
    ends = sorted({0, frames - 1})
    greys = np.stack([shown(file, frame) for frame in ends])
    save(stem.with_suffix(".shown"), greys.round().clip(0, 255).astype("uint8").tobytes())
    case = {
        "path": str(path),
        "frames": frames,
        "shown": str(stem.with_suffix(".shown")),
        "shownFrames": ends,
        # The standard lets JPEG decoders differ in rounding and in how they enlarge chroma.
        "decodersDiffer": syntax in LOSSY_JPEG,
    }
    if syntax not in LOSSY:
        return case | {"digest": hashlib.sha256(stored.tobytes()).hexdigest()}
    raw = save(stem.with_suffix(".stored"), stored.astype("<i4").tobytes())
    return case | {"stored": str(raw), "signed": stored.dtype.kind == "i"}


def public_cases(data: Path, folder: Path) -> dict[str, Any]:
    cases = {}
    with (data / "MANIFEST.tsv").open(encoding="utf-8") as manifest:
        for n, row in enumerate(csv.DictReader(manifest, delimiter="\t", quoting=csv.QUOTE_NONE)):
            if row["sha256_le"]:
                case = cases[row["file"]] = expectation(data / row["file"], folder / str(n))
                if "digest" in case:
                    case["digest"] = row["sha256_le"]
    return cases


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")  # The files bend the standard on purpose.
    pydicom.config.settings.writing_validation_mode = pydicom.config.IGNORE
    shutil.rmtree(folder, ignore_errors=True)
    data = Path(os.environ.get("CEBAG_DATA", ""), "dicom").absolute()
    has_data = (data / "MANIFEST.tsv").exists()

    made = {
        name: expectation(save(folder / "made" / name, file), folder / "expected" / name)
        for name, file in readable()
    }
    for name, file, plain in twins():
        save(folder / "twins" / name / "rare", file)
        save(folder / "twins" / name / "plain", plain)
    for name, file in refused():
        save(folder / "refused" / name, file)
    answers = {
        "made": made,
        "public": public_cases(data, folder / "expected") if has_data else {},
        "studies": save_studies(folder, data if has_data else None),
    }
    for name, answer in answers.items():
        (folder / f"{name}.json").write_text(json.dumps(answer))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
