"""A made-up patient's study, written by pydicom with an identifier in every tag that can hold one.

patient_references.py FOLDER
"""

import shutil
import sys
import warnings
from pathlib import Path

import numpy as np
from pydicom import config
from pydicom.datadict import DicomDictionary
from pydicom.dataset import Dataset
from pydicom.uid import CTImageStorage, ExplicitVRLittleEndian, RLELossless

NAME = "QUIXLE"
UID = "1.2.999.7365421"
DATE = "19370621"
PLANTED = dict.fromkeys(["AE", "LO", "LT", "PN", "SH", "ST", "UC", "UR", "UT"], NAME)
# Spelt as a name: a few technical tags are shown whenever they hold a well-formed code.
PLANTED |= {"CS": f"{NAME}^J", "UI": UID, "DA": DATE, "DT": DATE}
# Without sound values in these there would be no image.
STRUCTURAL = {"SpecificCharacterSet", "PixelDataProviderURL"}
ORDER = [3, 0, 5, 1, 4, 2]  # Of the files along the body; their names and numbers say otherwise.


def planted() -> Dataset:
    dataset = Dataset()
    for tag, (vr, _, _, _, keyword) in DicomDictionary.items():
        if vr in PLANTED and tag >> 16 >= 8 and keyword not in STRUCTURAL:
            dataset.add_new(tag, vr, PLANTED[vr])
    dataset.private_block(0x0029, NAME, create=True).add_new(1, "LO", NAME)
    dataset.OtherPatientIDsSequence = [Dataset()]
    dataset.OtherPatientIDsSequence[0].PatientID = NAME
    return dataset


def image(series: int, number: int, place: int) -> Dataset:
    """Air, with a square of 40 HU times one more than its place in the middle."""
    pixels = np.zeros((64, 96), dtype=np.uint16)
    pixels[8:56, 16:80] = 1024 + 40 * (place + 1)
    pixels[0, 0] = series
    dataset = planted()
    dataset.set_pixel_data(pixels, "MONOCHROME2", 12)
    dataset.file_meta.TransferSyntaxUID = ExplicitVRLittleEndian
    dataset.SOPClassUID = CTImageStorage
    dataset.SOPInstanceUID = f"{UID}.{series}.{number}"
    dataset.SeriesInstanceUID = f"{UID}.{series}"
    dataset.Modality = "CT"
    dataset.SeriesNumber, dataset.InstanceNumber = series, number
    dataset.ImageOrientationPatient = [1, 0, 0, 0, 1, 0]
    dataset.ImagePositionPatient = [0, 0, 5 * place]
    dataset.PixelSpacing = [1.5, 1]
    dataset.RescaleSlope, dataset.RescaleIntercept = 1, -1024
    dataset.WindowWidth, dataset.WindowCenter = 500, 50
    if series == 1:
        dataset.RescaleType = "HU"
    return dataset


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    config.settings.writing_validation_mode = config.IGNORE
    shutil.rmtree(folder, ignore_errors=True)
    study = folder / NAME
    study.mkdir(parents=True)
    for number, place in enumerate(ORDER):
        image(1, number, place).save_as(study / f"{NAME}{number}", enforce_file_format=True)
    shutil.copytree(study, folder / "series")
    image(2, 0, 0).save_as(study / f"{NAME}-other", enforce_file_format=True)
    (study / f"{NAME}.txt").write_text("A report.")
    shutil.make_archive(str(study), "zip", folder, NAME)

    # The first slice of the first series again, with other tags and compressed.
    again = image(1, 9, 0)
    again.PatientName = again.PatientID = "Another"
    again.compress(RLELossless)
    again.save_as(folder / "another.dcm", enforce_file_format=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
