"""The one path from a file to upright sRGB pixels."""

import io
import stat
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, PngImagePlugin, UnidentifiedImageError

from msnn_gui.collection.captions.description import Metadata
from msnn_gui.collection.captions.embedded import embedded_metadata
from msnn_gui.collection.images import tones
from msnn_gui.collection.images.formats import (
    PILLOW_FORMATS,
    RAW_EXTENSIONS,
    UNSUPPORTED_EXTENSIONS,
    extension,
    starts_like_image,
)
from msnn_gui.collection.images.repairs import repaired
from msnn_gui.collection.limits import MAX_IMAGE_BYTES, MAX_PIXELS
from msnn_gui.collection.model import os_reason
from msnn_gui.errors import UserError

Image.MAX_IMAGE_PIXELS = MAX_PIXELS
Image.core.set_block_size(64 << 20)  # glibc keeps smaller blocks for each thread after they are freed
PngImagePlugin.MAX_TEXT_CHUNK = PngImagePlugin.MAX_TEXT_MEMORY
warnings.filterwarnings("ignore", module=r"PIL\.")  # about broken metadata, which is passed over anyway

# Large files and large bitmaps take turns, so that a folder of panoramas needs the memory of one.
_one_at_a_time = threading.RLock()
_LARGE_BYTES = 100_000_000
_LARGE_PIXELS = 30_000_000

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_TOO_MANY_PIXELS = f"more than the limit of {MAX_PIXELS // 10**6} megapixels"


class Unreadable(UserError):
    """A file that gives no image. `lasting` is false if trying again might work."""

    def __init__(self, path: Path, reason: str, lasting: bool = True) -> None:
        super().__init__(f"Cannot read {path}: {reason}.")
        self.reason = reason
        self.lasting = lasting


@dataclass(frozen=True)
class Decoded:
    image: Image.Image  # RGB, upright, reduced
    width: int  # upright, at full size
    height: int
    metadata: Metadata
    xmp: str  # the packet inside the file, if any


def decode(path: Path, longest_side: int) -> NDArray[np.uint8]:
    """Upright RGB pixels (height × width × 3), shrunk to fit `longest_side` and never enlarged."""
    with contents(path) as data:
        return np.array(decode_contents(data, path, longest_side).image)


@contextmanager
def contents(path: Path) -> Iterator[bytes]:
    """The bytes of an image file. Failing to read them, or running out of memory over them, raises `Unreadable`."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise Unreadable(path, "not a regular file")
        if status.st_size > MAX_IMAGE_BYTES:
            raise Unreadable(path, f"larger than the limit of {MAX_IMAGE_BYTES // 10**9} GB")
        with _one_at_a_time if status.st_size > _LARGE_BYTES else nullcontext():
            yield path.read_bytes()
    except OSError as error:
        raise Unreadable(path, os_reason(error), lasting=False) from error
    except MemoryError as error:
        raise Unreadable(path, "too large for the memory that is free", lasting=False) from error


def decode_contents(data: bytes, path: Path, longest_side: int, formats: tuple[str, ...] = PILLOW_FORMATS) -> Decoded:
    try:
        if extension(path.name) in RAW_EXTENSIONS:
            from msnn_gui.collection.images.raw import raw_preview

            if preview := raw_preview(data, _open):
                return _reduced(preview.image, longest_side, preview.orientation, preview.size)
        image = _open(data, formats)
        if image.width * image.height > MAX_PIXELS:
            raise Unreadable(path, f"{image.width:,} × {image.height:,} pixels is {_TOO_MANY_PIXELS}")
        if image.format == "JPEG" and image.width * image.height > 1024 * len(data):
            raise Unreadable(path, "the file is cut short")  # even a blank JPEG takes a bit for every 64 pixels
        return _reduced(image, longest_side)
    except (Unreadable, MemoryError):
        raise
    except Image.DecompressionBombError as error:
        raise Unreadable(path, f"its header claims {_TOO_MANY_PIXELS}") from error
    except UnidentifiedImageError as error:
        if data[4:8] == b"ftyp" and "HEIF" not in formats:
            from msnn_gui.collection.images.heif import decoded_apart

            return decoded_apart(data, path, longest_side)
        raise Unreadable(path, _what_it_is(data, path)) from error
    except Exception as error:  # decoders raise nearly every type on damaged files
        raise Unreadable(path, f"damaged image data ({' '.join(str(error).split())})") from error


def _open(data: bytes, formats: tuple[str, ...] = PILLOW_FORMATS) -> Image.Image:
    return Image.open(io.BytesIO(repaired(data)), formats=formats)


def _what_it_is(data: bytes, path: Path) -> str:
    if not data:
        return "the file is empty"
    if extension(path.name) in UNSUPPORTED_EXTENSIONS:
        return f"{extension(path.name).upper()} images are not supported"
    if starts_like_image(data[:12]):
        return "the image's header is damaged"
    if b"<html" in data[:1000].lower() or data[:100].lstrip().lower().startswith(b"<!doctype html"):
        return "a web page, not an image"
    if data.startswith(b"version https://git-lfs"):
        return "a Git LFS pointer, not the image itself"
    return "not an image in a known format"


def _reduced(
    source: Image.Image, longest_side: int, orientation: int = 1, full_size: tuple[int, int] | None = None
) -> Decoded:
    stored = source.size
    scale = min(1, longest_side / max(stored))
    size = max(1, round(stored[0] * scale)), max(1, round(stored[1] * scale))
    is_progressive = source.info.get("progressive")  # its decoder holds the whole image, whatever size is asked for
    drafted = source.draft(None, size)
    pixels = stored[0] * stored[1] if is_progressive else source.width * source.height
    with _one_at_a_time if pixels > _LARGE_PIXELS else nullcontext():
        source.load()
        box = drafted[1] if drafted else None
        image = tones.resizable(source).resize(size, Image.Resampling.BICUBIC, box, reducing_gap=3)
        # Read after loading: the TIFF and HEIF decoders turn the pixels themselves, and then drop the tag.
        exif = _exif(source)
        metadata, xmp = embedded_metadata(
            source, source.info.get("raw_exif") or exif
        )  # TIFF's are read from the open file
        source.close()
    image = tones.as_shown(image, source.info.get("icc_profile"))
    width, height = full_size or stored
    orientation = exif.get(ExifTags.Base.Orientation, orientation)
    if isinstance(orientation, int) and orientation in _TURNS:
        image = image.transpose(_TURNS[orientation])
        width, height = (height, width) if orientation >= 5 else (width, height)
    return Decoded(image, width, height, metadata, xmp)


def _exif(image: Image.Image) -> Image.Exif:
    try:
        exif = image.getexif()
        exif.get(ExifTags.Base.Orientation)
        exif.get_ifd(ExifTags.IFD.Exif)
    except Exception:  # broken metadata must not cost the pixels
        return Image.Exif()
    return exif
