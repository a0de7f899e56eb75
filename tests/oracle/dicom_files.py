"""Builds small DICOM files with pydicom, for what the public data lacks."""

import io
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from pydicom import Dataset, FileMetaDataset, uid
from pydicom.encaps import encapsulate

Array = np.ndarray[Any, Any]

RNG = np.random.default_rng(1)
SHAPE = (37, 53)  # A multiple of no block or byte.
AXIAL = [1, 0, 0, 0, 1, 0]
SAGITTAL = [0, 1, 0, 0, 0, -1]
_SERIALS = count(1)


def noise(low: int, high: int, dtype: str, shape: tuple[int, ...] = SHAPE) -> Array:
    return RNG.integers(low, high, shape).astype(dtype)


def item(**tags: Any) -> Dataset:
    """A value of None leaves its element out."""
    made = Dataset()
    made.update({keyword: value for keyword, value in tags.items() if value is not None})
    return made


def image(pixels: Array, **tags: Any) -> Dataset:
    """`pixels` are frames, if there are several, of rows of pixels of samples, if it has three."""
    samples = 3 if pixels.ndim > 2 and pixels.shape[-1] == 3 else 1
    *frames, rows, columns = pixels.shape[:-1] if samples == 3 else pixels.shape
    bits = pixels.itemsize * 8
    stored = tags.get("BitsStored", bits)
    integers = {
        "BitsStored": stored,
        "HighBit": stored - 1,
        "PixelRepresentation": int(pixels.dtype.kind == "i"),
        "PixelData": pixels.tobytes(),
    }
    floats = {"FloatPixelData" if bits == 32 else "DoubleFloatPixelData": pixels.tobytes()}
    usual = {
        "SOPClassUID": uid.SecondaryCaptureImageStorage,
        "SOPInstanceUID": f"2.25.{next(_SERIALS)}",
        "StudyInstanceUID": "2.25.0.1",
        "SeriesInstanceUID": "2.25.0.2",
        "PatientName": "Doe^Jane",
        "PatientID": "P1",
        "Modality": "OT",
        "NumberOfFrames": frames[0] if frames else None,
        "Rows": rows,
        "Columns": columns,
        "SamplesPerPixel": samples,
        "PlanarConfiguration": 0 if samples == 3 else None,
        "PhotometricInterpretation": "RGB" if samples == 3 else "MONOCHROME2",
        "BitsAllocated": bits,
    }
    made = item(**(usual | (floats if pixels.dtype.kind == "f" else integers) | tags))
    made.file_meta = FileMetaDataset()
    return in_syntax(made, uid.ExplicitVRLittleEndian)


def in_syntax(made: Dataset, syntax: str) -> Dataset:
    made.file_meta.TransferSyntaxUID = syntax
    return made


def compressed(made: Dataset, syntax: str) -> Dataset:
    made.compress(syntax, generate_instance_uid=False)
    return made


def wrapped(made: Dataset, syntax: str, frames: list[bytes], fragments: int = 1) -> Dataset:
    """With these as its compressed frames, and no table of offsets."""
    made.PixelData = encapsulate(frames, fragments, has_bot=False)
    made["PixelData"].VR = "OB"
    made["PixelData"].is_undefined_length = True
    return in_syntax(made, syntax)


def by_pillow(pixels: Array, kind: str, **options: Any) -> bytes:
    Image.fromarray(pixels).save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def table(first: int, entries: Array, bits: int = 16) -> list[Dataset]:
    """A modality or VOI sequence."""
    made = Dataset()
    made.add_new("LUTDescriptor", "SS" if first < 0 else "US", [len(entries), first, bits])
    made.add_new("LUTData", "OW", entries.astype("<u2").tobytes())
    return [made]


def encoded(made: Dataset) -> bytes:
    made.save_as(file := io.BytesIO(), enforce_file_format=True)
    return file.getvalue()


def save(path: Path, made: Dataset | bytes) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(made if isinstance(made, bytes) else encoded(made))
    return path
