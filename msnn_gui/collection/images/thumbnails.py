"""The small copy of each image that the grids show and every source reads."""

import io
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image
from xxhash import xxh3_128_hexdigest

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.decode import Unreadable, contents, decode_contents
from msnn_gui.collection.model import Picture

SIDE = 256
KIND = "thumbnail-1"


class Thumbnails:
    """Safe from any thread. An evicted thumbnail is made again, which raises `UserError` if the file has changed."""

    def __init__(self, folder: Path, cache: Cache) -> None:
        self._folder = folder
        self._cache = cache

    def pixels(self, picture: Picture) -> NDArray[np.uint8]:
        """Height × width × 3, at most `SIDE` either way, and the same whether cached or not."""
        return _pixels(self.encoded(picture))

    def encoded(self, picture: Picture) -> bytes:
        """As a JPEG file."""
        thumbnail = self._cache.get(KIND, picture.digest)
        if thumbnail is None:
            path = self._folder / picture.file
            with contents(path) as data:
                if digest_of(data) != picture.digest:
                    raise Unreadable(path, "it has changed since the folder was opened", lasting=False)
                thumbnail = encode(decode_contents(data, path, SIDE).image)
            self._cache.put(KIND, picture.digest, thumbnail)
        return thumbnail


def thumbnail_of(path: Path) -> NDArray[np.uint8]:
    """The pixels that a file would have as part of a collection."""
    with contents(path) as data:
        return _pixels(encode(decode_contents(data, path, SIDE).image))


def digest_of(data: bytes) -> str:
    return xxh3_128_hexdigest(data)


def encode(image: Image.Image) -> bytes:
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=90, comment=b"")
    return buffer.getvalue()


def _pixels(thumbnail: bytes) -> NDArray[np.uint8]:
    return np.array(Image.open(io.BytesIO(thumbnail), formats=["JPEG"]))
