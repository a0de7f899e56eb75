"""Makes image files, and records how Pillow and SmolVLM's processor decode and resize them.

imaging_references.py FOLDER
"""

import hashlib
import json
import shutil
import struct
import sys
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageOps
from transformers.models.idefics3.image_processing_pil_idefics3 import Idefics3ImageProcessorPil

Array = np.ndarray[Any, Any]
Case = dict[str, Any]
Tag = ExifTags.Base

RNG = np.random.default_rng(1)
SHAPE = (37, 53)  # A multiple of no block, tile or byte.
FILTERS = {
    "bilinear": Image.Resampling.BILINEAR,
    "bicubic": Image.Resampling.BICUBIC,
    "lanczos": Image.Resampling.LANCZOS,
}


def noise(*shape: int, low: int = 0, high: int = 256, dtype: str = "uint8") -> Array:
    """Shows any difference in a filter, and makes it overshoot."""
    return RNG.integers(low, high, shape).astype(dtype)


def digest(pixels: Array) -> str:
    return hashlib.sha256(pixels.tobytes()).hexdigest()


def layout(pixels: Array) -> Case:
    height, width, channels = np.atleast_3d(pixels).shape
    return {"width": width, "height": height, "channels": channels}


def source(folder: Path, width: int, height: int, channels: int) -> tuple[Image.Image, Case]:
    pixels = noise(height, width, 3) if channels == 3 else noise(height, width)
    name = f"{width}x{height}x{channels}.raw"
    (folder / name).write_bytes(pixels.tobytes())
    return Image.fromarray(pixels), {"file": name, **layout(pixels)}


def resizes(folder: Path) -> Iterator[Case]:
    sizes = [(1, 1), (1, 9), (9, 1), (2, 3), (64, 64), (64, 31), (201, 97), (3, 300), (3, 301)]
    for size in [*sizes, (5, 2000), (2000, 5)]:
        for channels in (1, 3):
            image, case = source(folder, *size, channels)
            for target in sizes:
                for name, resample in FILTERS.items():
                    pixels = np.asarray(image.resize(target, resample))
                    yield {**case, "to": target, "filter": name, "digest": digest(pixels)}


def views(folder: Path) -> Iterator[Case]:
    small = [(1, 1), (7, 3), (99, 100), (640, 480), (333, 1001), (900, 1), (1, 900), (6, 1500)]
    trials = [(512, 2048, (2481, 3507, 1)), (512, 2048, (567, 101, 3))]
    trials += [(32, edge, (*size, 3)) for edge in (128, 100, 32) for size in small]

    sources = {shape: source(folder, *shape) for shape in sorted({trial[2] for trial in trials})}
    for side, edge, shape in trials:
        image, case = sources[shape]
        processor = Idefics3ImageProcessorPil(
            size={"longest_edge": edge},
            max_image_size={"longest_edge": side},
            do_rescale=False,
            do_normalize=False,
            do_pad=False,
        )
        for tiles in (False, True):
            made = processor([[image]], do_image_splitting=tiles, return_row_col_info=True)
            squares = [np.moveaxis(square, 0, 2) for square in made["pixel_values"][0]]
            yield {
                **case,
                "side": side,
                "longEdge": edge,
                "tiles": tiles,
                "rows": made["rows"][0][0],
                "columns": made["cols"][0][0],
                "digests": [digest(square[..., : case["channels"]]) for square in squares],
            }


def png(width: int, height: int, bits: int, colour: int, rows: bytes, **extra: bytes) -> bytes:
    """For the kinds that Pillow cannot write."""
    header = struct.pack(">IIBB3x", width, height, bits, colour)
    file = b"\x89PNG\r\n\x1a\n"
    for name, body in {"IHDR": header, **extra, "IDAT": zlib.compress(rows), "IEND": b""}.items():
        chunk = name.encode() + body
        file += struct.pack(">I", len(body)) + chunk + struct.pack(">I", zlib.crc32(chunk))
    return file


def scanlines(pixels: Array) -> bytes:
    return b"".join(b"\0" + row.tobytes() for row in pixels)


def tiff(blocks: list[bytes], fields: dict[Any, int], *, order: str = "<") -> bytes:
    """For the kinds that Pillow cannot write. The blocks are strips or tiles, uncompressed."""
    tiled = Tag.TileWidth in fields
    sizes = [len(block) for block in blocks]
    body = b"".join(blocks)
    entries = {Tag.ImageLength: SHAPE[0], Tag.ImageWidth: SHAPE[1], **fields}
    lists: dict[Any, Any] = {tag: [value] for tag, value in entries.items()} | {
        Tag.TileOffsets if tiled else Tag.StripOffsets: 8 + np.cumsum([0, *sizes[:-1]]),
        Tag.TileByteCounts if tiled else Tag.StripByteCounts: sizes,
    }
    directory = struct.pack(order + "H", len(lists))
    for tag, values in sorted(lists.items()):
        packed = struct.pack(f"{order}{len(values)}I", *values)
        if len(values) > 1:
            packed, body = struct.pack(order + "I", 8 + len(body)), body + packed
        directory += struct.pack(order + "HHI", tag, 4, len(values)) + packed
    start = (b"II" if order == "<" else b"MM") + struct.pack(order + "HI", 42, 8 + len(body))
    return start + body + directory + bytes(4)


def kind(bits: int, photometric: int = 1, samples: int = 1) -> dict[Any, int]:
    return {
        Tag.BitsPerSample: bits,
        Tag.PhotometricInterpretation: photometric,
        Tag.SamplesPerPixel: samples,
    }


def save_with_pillow(folder: Path) -> None:
    colour = Image.fromarray(noise(*SHAPE, 3))
    alpha = Image.fromarray(noise(*SHAPE, 4))
    images = {
        "grey": colour.convert("L"),
        "colour": colour,
        "grey-as-colour": colour.convert("L").convert("RGB"),
        "cmyk": Image.frombytes("CMYK", alpha.size, alpha.tobytes()),
        "bilevel": colour.convert("1"),
        "palette": colour.quantize(200),
        "small-palette": colour.quantize(13),
        "alpha": alpha,
        "grey-alpha": alpha.convert("LA"),
        "16-bit": Image.fromarray(noise(*SHAPE, low=300, high=4000, dtype="uint16")),
        "one-row": colour.crop((0, 0, 9, 1)),
        "one-column": colour.crop((0, 0, 1, 9)),
    }
    for name, image in images.items():
        image.save(folder / f"{name}.tif", compression="tiff_lzw", strip_size=1000)
        if image.mode != "CMYK":
            image.save(folder / f"{name}.png")
        if image.mode in {"L", "RGB", "CMYK"}:
            image.save(folder / f"{name}.jpg")
    for orientation in range(10):  # 0 and 9 are invalid, and mean no turn.
        exif = Image.Exif()
        exif.endian = "<>"[orientation % 2]
        exif[Tag.Make] = "Lab"
        exif[Tag.Orientation] = orientation
        for name in ("colour.jpg", "colour.png", "16-bit.png"):
            images[Path(name).stem].save(folder / f"turn-{orientation}-{name}", exif=exif)
        if 1 <= orientation <= 8:
            for name in ("colour", "palette", "16-bit"):
                images[name].save(
                    folder / f"turn-{orientation}-{name}.tif",
                    compression="tiff_adobe_deflate",
                    exif=exif,
                )
    colour.save(folder / "progressive.jpg", progressive=True)
    colour.save(folder / "bad-profile.png", icc_profile=b"not a profile")
    images["palette"].save(folder / "transparent-palette.png", transparency=3)
    colour.save(folder / "plain.tif")
    colour.save(folder / "big.tif", big_tiff=True)
    colour.convert("YCbCr").save(folder / "jpeg.tif", compression="jpeg")
    colour.save(folder / "pages.tif", save_all=True, append_images=[alpha.copy()])
    images["bilevel"].save(folder / "fax.tif", compression="group4")
    for name in ("grey", "bilevel"):
        white = {Tag.PhotometricInterpretation: 0}
        images[name].save(folder / f"min-is-white-{name}.tif", tiffinfo=white)
    Image.fromarray(RNG.normal(size=SHAPE).astype("float32")).save(folder / "float.tif")
    Image.fromarray(noise(*SHAPE, low=-9, high=99_999, dtype="int32")).save(folder / "32-bit.tif")

    jpeg = (folder / "colour.jpg").read_bytes()
    (folder / "padded.jpg").write_bytes(jpeg[:-2] + bytes(12) + jpeg[-2:] + b"trailer")
    (folder / "stray-bytes.jpg").write_bytes(jpeg.replace(b"\xff\xdb", bytes(40) + b"\xff\xdb", 1))


def save_by_hand(folder: Path) -> dict[str, Array]:
    """Returns the pixels of those files that Pillow cannot read, or not at their full depth."""
    deep = noise(*SHAPE, low=5, high=4096, dtype="uint16")
    colour = noise(*SHAPE, 3, high=4096, dtype="uint16")
    signed = noise(*SHAPE, low=-1024, high=3000, dtype="int16")
    padded = np.pad(deep, ((0, 11), (0, 11)))
    tiles = [padded[y : y + 16, x : x + 32].tobytes() for y in (0, 16, 32) for x in (0, 32)]
    bits = (deep[..., None] >> np.arange(11, -1, -1) & 1).reshape(SHAPE[0], -1)
    passes = [(0, 0, 8, 8), (0, 4, 8, 8), (4, 0, 8, 4), (0, 2, 4, 4), (2, 0, 4, 2), (0, 1, 2, 2)]
    grey = noise(*SHAPE)
    adam7 = b"".join(scanlines(grey[y::dy, x::dx]) for y, x, dy, dx in [*passes, (1, 0, 2, 1)])
    interlaced = struct.pack(">IIBB2xB", *SHAPE[::-1], 8, 0, 1)
    planes = [colour[..., channel].tobytes() for channel in range(3)]
    files = {
        "interlaced.png": png(*SHAPE[::-1], 8, 0, adam7, IHDR=interlaced),
        "2-bit.png": png(20, 9, 2, 0, scanlines(noise(9, 5))),
        "gamma.png": png(*SHAPE[::-1], 8, 0, scanlines(grey), gAMA=struct.pack(">I", 100_000)),
        "16-bit-colour.png": png(*SHAPE[::-1], 16, 2, scanlines(colour.astype(">u2"))),
        "big-endian.tif": tiff([deep.astype(">u2").tobytes()], kind(16), order=">"),
        "tiled.tif": tiff(tiles, kind(16) | {Tag.TileWidth: 32, Tag.TileLength: 16}),
        "12-bit.tif": tiff([np.packbits(bits, axis=1).tobytes()], kind(12)),
        "signed.tif": tiff([signed.tobytes()], kind(16) | {Tag.SampleFormat: 2}),
        "min-is-white-16-bit.tif": tiff([deep.tobytes()], kind(16, 0)),
        "16-bit-colour.tif": tiff([colour.tobytes()], kind(16, 2, 3)),
        "planar.tif": tiff(planes, kind(16, 2, 3) | {Tag.PlanarConfiguration: 2}),
    }
    for name, file in files.items():
        (folder / name).write_bytes(file)
    return {
        "16-bit-colour.png": colour,
        "16-bit-colour.tif": colour,
        "planar.tif": colour,
        "min-is-white-16-bit.tif": 65535 - deep,
    }


def opened(file: Path) -> Array:
    with Image.open(file) as stored:
        image = ImageOps.exif_transpose(stored)
    if image.mode.startswith("I;16"):
        return np.asarray(image).astype("uint16")
    if image.mode in {"I", "F"}:
        return np.asarray(image).astype("float32")
    pixels = np.asarray(image.convert("RGB"))
    return pixels[..., 0] if (pixels == pixels[..., :1]).all() else pixels


def decodings(folder: Path) -> Iterator[Case]:
    save_with_pillow(folder)
    known = save_by_hand(folder)
    for file in sorted(folder.iterdir()):
        pixels = known[file.name] if file.name in known else opened(file)
        yield {
            "file": file.name,
            **layout(pixels),
            "digest": digest(pixels),
            "range": [float(pixels.min()), float(pixels.max())],
        }


def save_refused(folder: Path) -> None:
    huge = {Tag.ImageWidth: 60_000, Tag.ImageLength: 50_000}
    (folder / "huge.png").write_bytes(png(60_000, 50_000, 8, 0, b""))
    (folder / "huge.tif").write_bytes(tiff([bytes(99)], kind(8) | huge))
    Image.new("L", (0x123, 0x45)).save(jpeg := folder / "huge.jpg", progressive=True)
    size = struct.pack(">HH", 50_000, 60_000)
    jpeg.write_bytes(jpeg.read_bytes().replace(b"\x00\x45\x01\x23", size))
    vast = {Tag.ImageWidth: 10_000, Tag.ImageLength: 10_000, Tag.SampleFormat: 3}
    (folder / "vast.tif").write_bytes(tiff([bytes(99)], kind(64, 2, 3) | vast))
    Image.new("L", (0x123, 0x45)).save(jpeg := folder / "12-bit.jpg")
    jpeg.write_bytes(jpeg.read_bytes().replace(b"\x08\x00\x45", b"\x0c\x00\x45"))
    Image.new("F", (2, 2), float("nan")).save(folder / "nan.tif")
    Image.new("L", (2, 2)).save(folder / "other.bmp")
    (folder / "five-channels.tif").write_bytes(tiff([noise(*SHAPE, 5).tobytes()], kind(8, 1, 5)))
    (folder / "codec.tif").write_bytes(tiff([bytes(99)], kind(8) | {Tag.Compression: 34712}))


def main(folder: Path) -> None:
    for name in ("resize", "views", "decode", "refused"):
        shutil.rmtree(folder / name, ignore_errors=True)
        (folder / name).mkdir(parents=True)
    for name, cases in {"resize": resizes, "views": views, "decode": decodings}.items():
        (folder / f"{name}.json").write_text(json.dumps(list(cases(folder / name))))
    save_refused(folder / "refused")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
