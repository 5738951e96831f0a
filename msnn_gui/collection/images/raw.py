"""The preview inside a camera's RAW file."""

import io
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import rawpy
from PIL import Image
from PIL.ExifTags import IFD

_HEAD = 2_000_000  # bytes, within which cameras keep their tags
_EXIF_ORIENTATION = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}  # by LibRaw's "flip"


class Preview(NamedTuple):
    image: Image.Image
    orientation: int  # applies unless the preview has its own
    size: tuple[int, int]  # of the photo, before turning


def raw_preview(data: bytes, open_jpeg: Callable[[bytes], Image.Image]) -> Preview | None:
    """None if this is not a RAW file. One with no preview is developed at half size."""
    try:
        raw = rawpy.imread(io.BytesIO(data))
    except rawpy.LibRawError:
        return None
    with raw:
        orientation, size = _EXIF_ORIENTATION.get(raw.sizes.flip, 1), (raw.sizes.width, raw.sizes.height)
        try:
            preview = raw.extract_thumb().data
        except rawpy.LibRawError:
            preview = raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0)
    image = open_jpeg(preview) if isinstance(preview, bytes) else Image.fromarray(preview)
    start = data.find(b"<x:xmpmeta")
    if start >= 0:  # the photo's own, which its preview lacks
        image.info["xmp"] = data[start : data.find(b"</x:xmpmeta>", start) + len(b"</x:xmpmeta>")]
    with suppress(Exception):  # broken metadata must not cost the pixels
        image.info["raw_exif"] = _exif(data)
    return Preview(image, orientation, size)


def _exif(data: bytes) -> Image.Exif:
    """Most RAW files are TIFFs, some under another magic number. Canon's CR3 keeps a small TIFF for each directory."""
    if data[4:8] != b"ftyp":
        return _directory(data, 0)
    exif = _directory(data, data.index(b"CMT1") + 4)
    for box, directory in ((b"CMT2", IFD.Exif), (b"CMT4", IFD.GPSInfo)):
        exif.get_ifd(directory).update(_directory(data, data.index(box) + 4))
    return exif


def _directory(data: bytes, start: int) -> Image.Exif:
    exif = Image.Exif()
    exif.load({b"II": b"II*\0", b"MM": b"MM\0*"}[data[start : start + 2]] + data[start + 4 : start + _HEAD])
    return exif
