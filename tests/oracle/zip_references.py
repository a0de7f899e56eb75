"""Makes zips with Python's zipfile, in which each file holds its own name a hundred times.

zip_references.py FOLDER
"""

import io
import struct
import sys
import zipfile
from pathlib import Path
from unittest import mock


def zipped(members: dict[str, bytes], method: int = zipfile.ZIP_DEFLATED) -> bytes:
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        for name, contents in members.items():
            archive.writestr(name, contents)
    return file.getvalue()


def named(*names: str, method: int = zipfile.ZIP_DEFLATED) -> bytes:
    last = {name: name.replace("\\", "/").rpartition("/")[2] for name in names}
    return zipped({name: last[name].encode() * 100 for name in names}, method)


def with_field(archive: bytes, offset: int, form: str, value: int) -> bytes:
    """Changes a field in the directory's entry for the last file."""
    changed = bytearray(archive)
    struct.pack_into(form, changed, archive.rindex(b"PK\1\2") + offset, value)
    return bytes(changed)


def main(folder: Path) -> None:
    plain = named("b", "dir/", "dir/a", "./dir/c", "__MACOSX/dir/._a", "dirt")
    with mock.patch("zipfile.ZIP64_LIMIT", 1), mock.patch("zipfile.ZIP_FILECOUNT_LIMIT", 1):
        zip64 = named("a", "b")
    stored = named("a", "b", method=zipfile.ZIP_STORED)
    nested = zipped({"dir/inner.ZIP": named("a")})
    archives = {
        "plain": plain,
        "stored": stored,
        "zip64": zip64,
        "empty": named(),
        "backslashes": named("dir\\a"),
        "unicode": named("Röntgen/胸片"),
        "code-page": named("R?ntgen/a", "R!ntgen/a")
        .replace(b"R?", b"R\x94")
        .replace(b"R!", b"R\x81"),
        "nested": nested,
        "too-deep": zipped({"middle.zip": nested}),
        "cut": plain[:-30],
        "damaged": stored.replace(b"b" * 100, b"b" * 99 + b"x"),
        "password": with_field(stored, 8, "<H", 1),
        "lzma": named("b", method=zipfile.ZIP_LZMA),
        "understated": with_field(named("b"), 24, "<I", 10),
        "bomb": with_field(named("b"), 24, "<I", 2_000_000_000),
        "parent": named("a", "dir/../../b"),
        "parent-backslash": named("..\\b"),
        "absolute": named("/tmp/b"),
        "drive": named("C:\\b"),
    }
    folder.mkdir(parents=True, exist_ok=True)
    for name, archive in archives.items():
        (folder / f"{name}.zip").write_bytes(archive)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
