"""The preview inside a camera's RAW file."""

import io
from collections.abc import Callable
from typing import NamedTuple

import rawpy
from PIL import Image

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
    return Preview(image, orientation, size)
