"""DICOM images that must open, and others that must be refused."""

import io
import struct
import zlib
from collections.abc import Iterator

import numpy as np
from pydicom import Dataset, dcmwrite, uid
from pydicom.encaps import generate_frames
from pydicom.pixels import pack_bits

from dicom_files import (
    SAGITTAL,
    SHAPE,
    Array,
    by_pillow,
    compressed,
    encoded,
    image,
    in_syntax,
    item,
    noise,
    table,
    wrapped,
)

Files = Iterator[tuple[str, Dataset | bytes]]

LOSSLESS = {"rle": uid.RLELossless, "jpeg-ls": uid.JPEGLSLossless, "j2k": uid.JPEG2000Lossless}
SMOOTH = (np.add.outer(np.arange(SHAPE[0]) * 2, np.arange(SHAPE[1]) * 3)).astype("uint8")
SMOOTH_RGB = np.dstack([SMOOTH, SMOOTH[::-1], SMOOTH // 2])
TILES = by_pillow(SMOOTH, "JPEG2000", no_jp2=True, tile_size=(32, 32), num_resolutions=2)


def ct(**tags: object) -> Dataset:
    usual = {"Modality": "CT", "RescaleSlope": 1, "RescaleIntercept": -1024}
    return image(noise(-200, 2000, "int16"), **(usual | tags))


def bare(made: Dataset, implicit: bool, little: bool = True) -> bytes:
    del made.file_meta
    dcmwrite(file := io.BytesIO(), made, implicit_vr=implicit, little_endian=little)
    return file.getvalue()


def encodings() -> Files:
    yield "implicit", in_syntax(ct(), uid.ImplicitVRLittleEndian)
    yield "deflated", in_syntax(ct(), uid.DeflatedExplicitVRLittleEndian)
    yield "bare-implicit", bare(ct(), implicit=True)
    yield "bare-explicit", bare(ct(), implicit=False)
    yield "bare-big-endian", bare(image(noise(0, 4096, ">u2")), implicit=False, little=False)
    yield "no-preamble", encoded(ct())[132:]
    yield "tiff-preamble", b"II*\0" + encoded(ct())[4:]
    yield "long-header", ct(ICCProfile=bytes(100_000))
    for name, syntax in LOSSLESS.items():
        yield f"{name}-frames", compressed(image(noise(-900, 900, "int16", (3, *SHAPE))), syntax)
        yield f"{name}-colour", compressed(image(noise(0, 256, "uint8", (*SHAPE, 3))), syntax)
    frames = np.stack([SMOOTH, SMOOTH[::-1], SMOOTH[:, ::-1]])
    jpegs = [by_pillow(frame, "JPEG", quality=95) for frame in frames]
    yield "jpeg-fragments", wrapped(image(frames), uid.JPEGBaseline8Bit, jpegs, fragments=3)
    jfif = by_pillow(SMOOTH_RGB, "JPEG", quality=95, subsampling=0)
    yield "jpeg-called-rgb", wrapped(image(SMOOTH_RGB), uid.JPEGBaseline8Bit, [jfif])
    progressive = by_pillow(SMOOTH, "JPEG", quality=95, progressive=True)
    yield "jpeg-progressive", wrapped(image(SMOOTH), uid.JPEGBaseline8Bit, [progressive])
    yield "j2k-tiles", wrapped(image(SMOOTH), uid.JPEG2000Lossless, [TILES])


def depths() -> Files:
    bits = noise(0, 2, "uint8", (3, *SHAPE))
    yield "1-bit-frames", image(bits, BitsAllocated=1, BitsStored=1, PixelData=pack_bits(bits))
    yield "signed-8-bit", image(noise(-128, 128, "int8"))
    yield "overlay-bits", image(noise(0, 65536, "uint16"), BitsStored=12)
    yield "signed-12-bit", image(noise(-32768, 32768, "int16"), BitsStored=12)
    yield "signed-32-bit", image(noise(-(2**30), 2**30, "int32"))
    yield "double", image(noise(0, 999, "float64") / 999)
    holed = noise(5, 999, "float32") / 7
    holed[:3] = np.nan
    yield "not-a-number", image(holed)
    colours = noise(0, 256, "uint8", (2, *SHAPE, 3))
    planes = np.moveaxis(colours, -1, 1).tobytes()
    yield "planar-frames", image(colours, PlanarConfiguration=1, PixelData=planes)
    yield "ybr", image(colours, PhotometricInterpretation="YBR_FULL")


def windows() -> Files:
    brain = {"WindowWidth": 400, "WindowCenter": 40}
    yield "linear", ct(**brain)
    yield "exact", ct(WindowWidth=4, WindowCenter=40, VOILUTFunction="LINEAR_EXACT")
    yield "sigmoid", ct(**brain, VOILUTFunction="SIGMOID")
    yield "window-empty", ct(WindowWidth="", WindowCenter="")
    yield "window-zero", ct(WindowWidth=0, WindowCenter=0)
    yield "window-misses", ct(WindowWidth=100, WindowCenter=9000)
    yield "window-second", ct(WindowWidth=[100, 400], WindowCenter=[9000, 40])
    yield "negative-slope", ct(**brain, RescaleSlope=-0.5, RescaleIntercept=300)
    padded = noise(0, 900, "int16")
    padded[:5] = noise(-2000, -1990, "int16", (5, SHAPE[1]))
    yield "padded", image(padded, PixelPaddingValue=-2000, PixelPaddingRangeLimit=-1990)
    gamma: Array = np.sqrt(np.linspace(0, 1, 1500)) * 4095
    voi = image(noise(-900, 1500, "int16"), VOILUTSequence=table(-500, gamma, 12))
    yield "voi-table", voi
    yield "voi-table-implicit", in_syntax(voi, uid.ImplicitVRLittleEndian)
    yield "modality-table", image(noise(0, 2000, "uint16"), ModalityLUTSequence=table(100, gamma))
    yield "monochrome1", ct(**brain, PhotometricInterpretation="MONOCHROME1")
    yield "inverse-shape", ct(**brain, PresentationLUTShape="INVERSE")
    both = {"PhotometricInterpretation": "MONOCHROME1", "PresentationLUTShape": "INVERSE"}
    yield "inverted-both-ways", ct(**brain, **both)
    shared = item(
        FrameVOILUTSequence=[item(**brain)],
        PixelValueTransformationSequence=[item(RescaleSlope=2, RescaleIntercept=-900)],
    )
    own = item(FrameVOILUTSequence=[item(WindowWidth=900, WindowCenter=300)])
    enhanced = image(
        noise(0, 900, "uint16", (2, *SHAPE)),
        WindowWidth=50,
        WindowCenter=50,
        SharedFunctionalGroupsSequence=[shared],
        PerFrameFunctionalGroupsSequence=[item(), own],
    )
    enhanced["PerFrameFunctionalGroupsSequence"].is_undefined_length = True
    own.is_undefined_length_sequence_item = True
    yield "enhanced", enhanced


def orientations() -> Files:
    yield "sagittal", ct(ImageOrientationPatient=SAGITTAL, PixelSpacing=[1.5, 0.5])
    yield "oblique", ct(ImageOrientationPatient=[1, 0, 0, 0, 0.8, -0.6], PixelSpacing=[1, 1e-9])
    yield "radiograph", image(SMOOTH, PatientOrientation=["L", "FP"], PixelAspectRatio=[1, 2])
    yield "free-text", ct(PatientOrientation=["DOE", "JANE"], RescaleType="DOE")


def readable() -> Files:
    for kind in (encodings, depths, windows, orientations):
        yield from kind()


def twins() -> Iterator[tuple[str, Dataset | bytes, Dataset]]:
    """Files that pydicom cannot decode, each with a plain one that shows the same."""

    def relabelled(made: Dataset, syntax: str) -> bytes:
        file, old = encoded(made), made.file_meta.TransferSyntaxUID
        before, after = (struct.pack("<H", len(text)) + text for text in map(padded, (old, syntax)))
        return file.replace(before, after, 1)

    def padded(text: str) -> bytes:
        return text.encode() + bytes(len(text) % 2)

    pixels = noise(0, 4096, "uint16", (2, *SHAPE))
    yield "high-bit", image(pixels << 4 | 5, BitsStored=12, HighBit=15), image(pixels)
    swapped = in_syntax(image(pixels.byteswap()), uid.ImplicitVRLittleEndian)
    yield "private-ge", relabelled(swapped, "1.2.840.113619.5.2"), image(pixels)
    frames = [frame.tobytes() for frame in pixels]
    deflated = [zlib.compress(frame, wbits=-15) for frame in frames]
    for name, ending, parts in [("fragments", "1.98", frames), ("deflated", "8.1", deflated)]:
        made = wrapped(image(pixels), uid.RLELossless, parts)
        yield name, relabelled(made, f"1.2.840.10008.1.2.{ending}"), image(pixels)

    def palette(prefix: str, words: list[int]) -> Dataset:
        made = image(SMOOTH % 8, PhotometricInterpretation="PALETTE COLOR")
        for colour in ("Red", "Green", "Blue"):
            made.add_new(f"{colour}PaletteColorLookupTableDescriptor", "US", [8, 0, 16])
            data = struct.pack(f"<{len(words)}H", *words)
            made.add_new(f"{prefix}{colour}PaletteColorLookupTableData", "OW", data)
        return made

    # One entry, a ramp of three, one more entry, and a jump back to the ramp.
    segments = palette("Segmented", [0, 1, 0, 1, 3, 9000, 0, 1, 60000, 2, 1, 6, 0])
    yield "segments", segments, palette("", [0, 3000, 6000, 9000, 60000, 43000, 26000, 9000])
    # BT.601's black, white and full cyan.
    ybr = np.array([[[16, 128, 128], [235, 128, 128], [170, 166, 16]]], "uint8")
    rgb = np.array([[[0, 0, 0], [255, 255, 255], [1, 255, 255]]], "uint8")
    yield "partial-range", image(ybr, PhotometricInterpretation="YBR_PARTIAL_420"), image(rgb)


def refused() -> Files:
    yield "huge", ct(Rows=50000, Columns=60000)
    yield "frames", ct(NumberOfFrames=2**31 - 1)
    yield "native-frames", ct(NumberOfFrames=2)
    jpeg = by_pillow(noise(0, 256, "uint8"), "JPEG")
    makers = {name: lambda s=syntax: compressed(ct(), s) for name, syntax in LOSSLESS.items()}
    makers["jpeg"] = lambda: wrapped(image(SMOOTH), uid.JPEGBaseline8Bit, [jpeg])
    for name, make in makers.items():
        made = make()
        frame = next(generate_frames(made.PixelData))
        syntax = made.file_meta.TransferSyntaxUID
        yield f"{name}-cut", wrapped(made, syntax, [frame[:-500]])
        yield f"{name}-hole", wrapped(made, syntax, [frame[:-500] + frame[-4:]])
        for change, tags in {"size": {"Rows": 50}, "frames": {"NumberOfFrames": 2}}.items():
            (made := make()).update(tags)
            yield f"{name}-{change}", made
    short = TILES[: TILES.rindex(b"\xff\x90\x00\x0a")] + b"\xff\xd9"
    yield "j2k-tile", wrapped(image(SMOOTH), uid.JPEG2000Lossless, [short])
    yield "video", wrapped(ct(), uid.MPEG4HP41, [bytes(99)])
    yield "palette", image(SMOOTH, PhotometricInterpretation="PALETTE COLOR")
    yield "report", ct(SOPClassUID=uid.BasicTextSRStorage, PixelData=None)

    sequence = struct.pack("<HHIHHI", 8, 0x1140, 2**32 - 1, 0xFFFE, 0xE000, 2**32 - 1)
    yield "nested", bare(ct(PixelData=None), implicit=True) + sequence * 100_000
    start = encoded(in_syntax(ct(), uid.DeflatedExplicitVRLittleEndian))
    meta_end = 144 + int.from_bytes(start[140:144], "little")
    deflater = zlib.compressobj(wbits=-15)
    megabyte = deflater.compress(bytes(1_000_000)) + deflater.flush(zlib.Z_FULL_FLUSH)
    yield "bomb", start[:meta_end] + megabyte * 2000 + deflater.flush()
