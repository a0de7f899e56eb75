"""PDFs of each kind, and a study with a structured report, written by pydicom, for the audit.

audit_references.py FOLDER
"""

import hashlib
import shutil
import sys
import warnings
from pathlib import Path

from pydicom import config, uid
from pydicom.dataset import Dataset, FileMetaDataset

from patient_references import NAME, UID, image

PADDING = bytes.fromhex("28BF4E5E4E758A4164004E56FFFA01082E2E00B6D0683E802F0CA9FE6453697A")
PICTURE = b"q 300 0 0 300 100 400 cm BI /W 1 /H 1 /BPC 8 /CS /G /F /AHx ID 80> EI Q "


def rc4(key: bytes, data: bytes) -> bytes:
    box, j = list(range(256)), 0
    for i in range(256):
        j = (j + box[i] + key[i % len(key)]) % 256
        box[i], box[j] = box[j], box[i]
    out, j = bytearray(), 0
    for i, byte in ((at % 256, byte) for at, byte in enumerate(data, 1)):
        j = (j + box[i]) % 256
        box[i], box[j] = box[j], box[i]
        out.append(byte ^ box[(box[i] + box[j]) % 256])
    return bytes(out)


def column(left: int, *lines: str) -> bytes:
    shown = " ".join(f"({line}) '" for line in lines)
    return f"BT /F 10 Tf 12 TL {left} 760 Td {shown} ET ".encode("cp1252")


def pdf(*pages: bytes, password: bytes | None = None) -> bytes:
    """With a password, it has the standard's 40-bit encryption."""
    font = "<</Type/Font/Subtype/Type1/BaseFont/Helvetica/Encoding/WinAnsiEncoding>>"
    kids = " ".join(f"{3 + 2 * at} 0 R" for at in range(len(pages)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(pages)}/MediaBox[0 0 595 842]>>".encode(),
    ]
    key, locks = b"", ""
    if password is not None:
        padded = (password + PADDING)[:32]
        owner = rc4(hashlib.md5((b"owner" + PADDING)[:32]).digest()[:5], padded)
        key = hashlib.md5(padded + owner + b"\xfc\xff\xff\xff" + b"A").digest()[:5]
        locks = (
            f"/ID[(A)(A)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O<{owner.hex()}>"
            f"/U<{rc4(key, PADDING).hex()}>>>"
        )
    for content in pages:
        number = len(objects) + 2
        own = hashlib.md5(key + number.to_bytes(5, "little")).digest()[:10]
        stream = rc4(own, content) if key else content
        resources = f"/Resources<</Font<</F{font}>>>>"
        objects.append(f"<</Type/Page/Parent 2 0 R{resources}/Contents {number} 0 R>>".encode())
        objects.append(b"<</Length %d>>stream\n%b\nendstream" % (len(stream), stream))
    body, table = b"%PDF-1.4\n", b"0000000000 65535 f \n"
    for number, one in enumerate(objects, 1):
        table += b"%010d 00000 n \n" % len(body)
        body += b"%d 0 obj\n%b\nendobj\n" % (number, one)
    size = len(objects) + 1
    trailer = f"trailer<</Size {size}/Root 1 0 R{locks}>>\nstartxref\n{len(body)}\n%%EOF\n"
    return body + b"xref\n0 %d\n" % size + table + trailer.encode()


def code(meaning: str, value: str = "1") -> list[Dataset]:
    item = Dataset()
    item.CodeValue, item.CodingSchemeDesignator, item.CodeMeaning = value, "99TEST", meaning
    return [item]


def content(kind: str, name: str, relation: str = "CONTAINS", **values: object) -> Dataset:
    item = Dataset()
    item.RelationshipType, item.ValueType = relation, kind
    item.ConceptNameCodeSequence = code(name)
    item.update(values)
    return item


def save_report(path: Path, kind: uid.UID, dataset: Dataset) -> None:
    dataset.file_meta = FileMetaDataset()
    dataset.file_meta.TransferSyntaxUID = uid.ImplicitVRLittleEndian
    dataset.SpecificCharacterSet = "ISO_IR 100"
    dataset.SOPClassUID, dataset.SOPInstanceUID = kind, f"{UID}.9"
    dataset.PatientName = dataset.PatientID = NAME
    dataset.save_as(path, enforce_file_format=True)


def structured_report(study: str, effusion: str) -> Dataset:
    size = Dataset()
    size.NumericValue, size.MeasurementUnitsCodeSequence = "12", code("millimeter", "mm")
    nodule = [
        content("CODE", "Laterality", "HAS CONCEPT MOD", ConceptCodeSequence=code("Right")),
        content("NUM", "Diameter", "HAS PROPERTIES", MeasuredValueSequence=[size]),
    ]
    findings = [
        content("TEXT", "Finding", TextValue=f"{effusion} Gave 50 µg of fentanyl."),
        content("CODE", "Finding", ConceptCodeSequence=code("Nodule"), ContentSequence=nodule),
    ]
    return content(
        "CONTAINER",
        "Report",
        StudyInstanceUID=study,
        ContentSequence=[
            content("TEXT", "Observer's organization", "HAS OBS CONTEXT", TextValue=NAME),
            content("PNAME", "Dictated by", PersonName=NAME),
            content("CONTAINER", "Findings", ContentSequence=findings),
        ],
    )


def main(folder: Path) -> None:
    warnings.simplefilter("ignore")
    config.settings.writing_validation_mode = config.IGNORE
    shutil.rmtree(folder, ignore_errors=True)
    for part in ("study", "pdfs"):
        (folder / part).mkdir(parents=True)
    first = column(
        50, "Fentanyl is given in doses of", "50 µg for the pain of a drain.", "It acts in minutes."
    ) + column(320, "Aspirin thins the blood.", "Give it with food.", "Children should not")
    text = [first, column(50, "be given aspirin. Rest helps.")]
    files = {
        "guideline": pdf(*text),
        "open-to-all": pdf(column(50, "Warfarin is taken daily."), password=b""),
        "locked": pdf(*text, password=b"secret"),
        "scan": pdf(PICTURE + column(50, "1")),
        "half-scan": pdf(column(50, "Insulin lowers blood sugar."), PICTURE),
        "cut": b"%PDF-1.4\n1 0 obj",
    }
    for name, data in files.items():
        (folder / "pdfs" / f"{name}.pdf").write_bytes(data)

    image(1, 0, 0).save_as(folder / "study" / "image", enforce_file_format=True)
    for name, study, side in (("report", UID, "left"), ("earlier-report", f"{UID}.1", "right")):
        report = structured_report(study, f"Small {side} pleural effusion.")
        save_report(folder / "study" / name, uid.ComprehensiveSRStorage, report)
    wrapped = Dataset()
    wrapped.EncapsulatedDocument = pdf(column(50, "No pneumothorax."))
    save_report(folder / "wrapped.dcm", uid.EncapsulatedPDFStorage, wrapped)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
