"""Series whose order is known from how they were made, names, and planted identifiers."""

import random
import shutil
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pydicom
from pydicom import Dataset, uid
from pydicom.datadict import DicomDictionary
from pydicom.fileset import FileSet

from dicom_files import AXIAL, SAGITTAL, by_pillow, encoded, image, in_syntax, item, noise, save

NAMES = {
    "ISO_IR 100": "Buc^Jérôme",
    "ISO_IR 101": "Dvořák^Łucja",
    "ISO_IR 144": "Иванов^Пётр",
    "ISO_IR 148": "Çavuşoğlu^İpek",
    "ISO_IR 166": "นามสกุล",
    "ISO_IR 13": "ﾔﾏﾀﾞ^ﾀﾛｳ",
    "ISO_IR 192": "Wang^XiaoDong=王^小東",
    "GB18030": "Wang^XiaoDong=王^小东",
    "GBK": "乗^镕",  # The first character's second byte is a backslash.
    "\\ISO 2022 IR 87": "Yamada^Tarou=山田^太郎=やまだ^たろう",
    "\\ISO 2022 IR 87\\ISO 2022 IR 159": "Mori^Ogai=森^鷗外",
    "\\ISO 2022 IR 149": "Hong^Gildong=洪^吉洞=홍^길동",
    "\\ISO 2022 IR 58": "Zhang^XiaoDong=张^小东",
    "ISO 2022 IR 100\\ISO 2022 IR 126": "Διονυσιος^Jérôme",
}


def slice_at(z: float | None, number: int, **tags: Any) -> Dataset:
    place = {"ImageOrientationPatient": AXIAL, "ImagePositionPatient": [0, 0, z]}
    tags = (place if z is not None else {}) | tags
    return image(noise(0, 9, "uint8", (2, 2)), InstanceNumber=number, **tags)


def ordered_series() -> Iterator[tuple[str, list[Dataset]]]:
    """Each with its files in the order in which they should be shown."""
    yield "by-position", [slice_at(z, n) for z, n in [(-10, 3), (-2.5, 1), (0, 4), (11, 2)]]
    sagittal = {"ImageOrientationPatient": SAGITTAL}
    sideways = [slice_at(0, x, ImagePositionPatient=[x, 0, x], **sagittal) for x in (9, 3, -4)]
    yield "along-the-normal", sideways
    yield "by-number", [slice_at(None, n) for n in (1, 2, 10, 11)]
    yield "same-place", [slice_at(z, n) for z, n in [(0, 3), (0, 4), (5, 1), (5, 2)]]
    yield "by-uid", [slice_at(0, 1, SOPInstanceUID=f"2.25.7.{n}") for n in range(1, 5)]
    scout = slice_at(1, 1, ImageType=["ORIGINAL", "PRIMARY", "LOCALIZER"], **sagittal)
    yield "localiser", [slice_at(0, 4), slice_at(2, 3), slice_at(4, 2), scout]
    yield "two-planes", [slice_at(-20, 2, **sagittal), slice_at(-30, 3), slice_at(0, 4)]
    echoes = [slice_at(z, 2 * z + echo, EchoNumbers=echo) for echo in (1, 2) for z in range(3)]
    yield "echoes", echoes
    phases = [slice_at(z, 9 - z, AcquisitionNumber=n) for n in (1, 2) for z in range(3)]
    yield "phases", phases
    blocks = [(0, 2), (1, 2), (2, 2), (2, 1), (3, 1), (4, 1)]
    yield "overlap", [slice_at(z, n, AcquisitionNumber=a) for n, (z, a) in enumerate(blocks)]
    yield "one-uid", [slice_at(z, 1, SOPInstanceUID="2.25.7") for z in range(3)]


def shuffled(folder: Path, files: list[bytes]) -> list[str]:
    """Saves them under names that say nothing, and returns those in the files' order."""
    names = [f"{n % 3}/IM{n}" for n in range(len(files))]
    random.Random(1).shuffle(names)
    for name, file in zip(names, files, strict=True):
        save(folder / name, file)
    return names


def head_ct(folder: Path, source: Path) -> dict[str, list[str]]:
    def height(path: Path) -> float:
        header = pydicom.dcmread(path, stop_before_pixels=True)
        axes = np.reshape(header.ImageOrientationPatient, (2, 3))
        return float(np.cross(*axes) @ np.array(header.ImagePositionPatient))

    files = sorted(source.iterdir(), key=height)
    names = shuffled(folder / "head", [file.read_bytes() for file in files])
    with zipfile.ZipFile(folder / "head.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
        for name in sorted(names):
            zipped.write(folder / "head" / name, name)
    return {"published": [file.name for file in files], "renamed": names}


def save_mixed(folder: Path) -> None:
    first = encoded(slice_at(0, 1, SeriesNumber=10, StudyDate="20240229"))
    save(folder / "a", first)
    save(folder / "b-copy", first)
    save(folder / "c-cut", encoded(slice_at(1, 2))[:-2])
    later = {"StudyInstanceUID": "2.25.0.0", "StudyDate": "20250101", "SeriesNumber": 1}
    save(folder / "d-later", slice_at(0, 1, **later))
    second = {"SeriesInstanceUID": "2.25.0.9", "SeriesNumber": 2, "StudyDate": "20240229"}
    save(folder / "e-second", slice_at(0, 1, **second))
    save(folder / "f-other", slice_at(0, 1, PatientName="Roe^Ann", PatientID="P2"))
    for name in ("g/1", "g/2", "h/1"):
        unknown = {"StudyInstanceUID": None, "SeriesInstanceUID": None, "PatientName": "Zed"}
        save(folder / name, slice_at(None, 1, **unknown))
    save(folder / "i-plan", slice_at(0, 1, SOPClassUID=uid.RTPlanStorage, PixelData=None))
    save(folder / "j.txt", b"Some notes.\n")
    save(folder / "k.png", by_pillow(noise(0, 9, "uint8"), "PNG"))
    save(folder / "l.zip", b"Not a zip.")
    save(folder / "m-empty", b"")


def save_enhanced(path: Path) -> None:
    def frame_at(z: float) -> Dataset:
        return item(PlanePositionSequence=[item(ImagePositionPatient=[0, 0, z])])

    shared = item(PlaneOrientationSequence=[item(ImageOrientationPatient=AXIAL)])
    groups = {
        "SharedFunctionalGroupsSequence": [shared],
        "PerFrameFunctionalGroupsSequence": [frame_at(z) for z in (5, -5, 0)],
    }
    save(path, image(noise(0, 256, "uint8", (3, 128, 128)), **groups))
    with zipfile.ZipFile(path.with_suffix(".zip"), "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.write(path, "inner/cine")


def save_disc(folder: Path) -> None:
    """In lower case, as Linux shows a disc, with one file lost and one that is not listed."""
    disc = FileSet()
    required = {"StudyDate": "20240229", "StudyTime": "1200", "StudyID": "1", "SeriesNumber": 1}
    for z in range(3):
        disc.add(slice_at(z, z + 1, **required))
    disc.write(folder)
    for path in sorted(folder.rglob("*"), reverse=True):
        path.rename(path.with_name(path.name.lower()))
    lost = min(folder.rglob("im*"))
    lost.rename(lost.with_name("unlisted"))
    shutil.make_archive(str(folder), "zip", folder.parent, folder.name)


def save_planted(folder: Path) -> None:
    """Every element that can hold text holds "secret" or 19870605, as do the patient's numbers."""
    made = image(noise(0, 9, "uint8"), Modality="CT", SliceThickness=2.5)
    texts = dict.fromkeys(["AE", "CS", "LO", "LT", "PN", "SH", "ST", "UC", "UR", "UT"], "secret")
    texts |= dict.fromkeys(["DA", "DT", "TM", "AS"], "19870605") | {"UI": "1.2.19870605"}
    for tag, (vr, *_) in DicomDictionary.items():
        if 0x0008_0005 < tag < 0x7FE0_0000 and tag not in made:
            if vr in texts:
                made.add_new(tag, vr, texts[vr])
            elif vr in ("DS", "IS") and tag >> 16 in (0x0010, 0x0016):
                made.add_new(tag, vr, "19870605")
    made.SpecificCharacterSet = "ISO_IR 100"
    made.ReferencedImageSequence = [
        item(SpecificCharacterSet="ISO_IR 144", PatientName="secret^Пётр", Rows=7)
    ]
    private = made.private_block(0x0029, "secret", create=True)
    private.add_new(1, "IS", "19870605")
    private.add_new(2, "SQ", [item(KVP="19870605")])
    save(folder / "planted", made)
    save(folder / "planted-implicit", in_syntax(made, uid.ImplicitVRLittleEndian))


def save_studies(folder: Path, data: Path | None) -> dict[str, Any]:
    orders = {
        name: shuffled(folder / "orders" / name, [encoded(file) for file in files])
        for name, files in ordered_series()
    }
    save_mixed(folder / "mixed")
    save_enhanced(folder / "enhanced")
    save_disc(folder / "disc")
    save_planted(folder)
    names = {}
    for n, (sets, name) in enumerate(NAMES.items()):
        file = slice_at(0, 1, SpecificCharacterSet=sets, PatientName=name)
        names[str(save(folder / "names" / str(n), file))] = name
    for path in (data / "charset").glob("*.dcm") if data else []:
        if "PixelData" in (file := pydicom.dcmread(path)):
            names[str(path)] = str(file.PatientName)
    return {
        "orders": orders,
        "names": names,
        "head": head_ct(folder, data / "series-ct-head") if data else None,
    }
