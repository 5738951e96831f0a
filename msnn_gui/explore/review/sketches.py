"""What one look at each thumbnail gives: a tiny grey copy for matching, and measures of focus and exposure."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.thumbnails import KIND, Thumbnails
from msnn_gui.collection.model import Collection
from msnn_gui.compiled import kernel
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress, parallel_map, spans

SIDE = 32
TILES = 6  # across and down, for sharpness

SKETCH = np.dtype(
    [
        ("grey", np.uint8, (SIDE, SIDE)),
        ("levels", np.uint8, 3),  # the grey levels at 0.1%, 99% and 99.9%
        ("sharpness", np.float32),  # of the sharpest part, in the softest direction; about 1 for a crisp photo
        ("readable", np.bool_),
        # The rest are measured only where a good part of the picture is pure white.
        ("clipped", np.float32),  # share of pixels with a channel at its limit
        ("white", np.float32),  # share of pixels
        ("white_edge", np.float32),  # share of the outline
        ("flat", np.float32),  # share of the pixels, white ones apart, that equal their neighbours
    ]
)
Sketches = NDArray[np.void]


def sketch_all(collection: Collection, cache: Cache, progress: Progress) -> Sketches:
    """A record for each image; all zero if its file has gone."""
    pictures, thumbnails = collection.pictures, Thumbnails(collection.folder, cache)

    def draw(image: int) -> bytes:
        try:
            return sketch(thumbnails.encoded(pictures[image])).tobytes()
        except UserError:
            return b""

    def draw_all(images: list[int]) -> Iterator[bytes]:
        batches = [images[start:stop] for start, stop in spans(len(images), 32)]
        return chain.from_iterable(parallel_map(lambda batch: [*map(draw, batch)], batches, progress))

    digests = [picture.digest for picture in pictures]
    stored = cache.computed(f"sketch-7 of {KIND}", digests, draw_all, progress, "Checking the pictures")
    records = (record or draw(image) or bytes(SKETCH.itemsize) for image, record in enumerate(chain(*stored)))
    return np.frombuffer(b"".join(records), SKETCH)


def sketch(thumbnail: bytes) -> Sketches:
    grey = decoded(thumbnail, cv2.IMREAD_GRAYSCALE)
    counts = cv2.calcHist([grey], [0], None, [256], [0, 256]).ravel()
    record = np.zeros((), SKETCH)
    record["grey"] = cv2.resize(grey, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    record["levels"] = np.searchsorted(counts.cumsum(), grey.size * np.array([0.001, 0.99, 0.999]))
    record["sharpness"], record["readable"] = sharpness(grey), True
    if counts[255] > 0.03 * grey.size:
        white = grey >= 248
        flat = (grey[1:, 1:] == grey[:-1, 1:]) & (grey[1:, 1:] == grey[1:, :-1]) & ~white[1:, 1:]
        unclipped = cv2.inRange(decoded(thumbnail), np.zeros(3), np.full(3, 249.0))
        record["clipped"] = 1 - cv2.countNonZero(unclipped) / grey.size
        record["white"] = counts[248:].sum() / grey.size
        record["white_edge"] = np.concatenate([white[0], white[-1], white[:, 0], white[:, -1]]).mean()
        record["flat"] = np.count_nonzero(flat) / max(counts[:248].sum(), 1)
    return record


def decoded(thumbnail: bytes, mode: int = cv2.IMREAD_COLOR) -> NDArray[np.uint8]:
    """Grey or RGB. OpenCV takes a third of Pillow's time over a file this small."""
    pixels = np.asarray(cv2.imdecode(np.frombuffer(thumbnail, np.uint8), mode))
    return pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB))


def sharpness(grey: NDArray[Any]) -> float:
    """How abruptly edges turn, whatever their contrast.

    The best tile counts, so a soft background costs nothing; and the worst direction, since shake blurs along one.
    """
    slopes, bends = tile_energies(grey)
    ratios = np.sqrt(np.maximum(bends - 4, 0) / (slopes + 10)).max(axis=(1, 2))  # the constants discount noise
    strongest = slopes.max(axis=(1, 2))
    return float(ratios[strongest >= 0.01 * strongest.max()].min())  # stripes have no edges along their length


@kernel
def tile_energies(grey: NDArray[Any]) -> NDArray[np.float32]:
    """Mean squares of the first and second differences: 2 × four directions × tiles × tiles."""
    height, width = max(grey.shape[0] - 6, 0), max(grey.shape[1] - 6, 0)  # scans often have a hard rim
    energies = np.zeros((2, 4, TILES, TILES), np.float32)
    slopes, bends = np.zeros(width, np.float32), np.zeros(width, np.float32)
    for direction, (down, across) in enumerate(((0, 1), (1, 0), (1, 1), (1, -1))):
        for row in range(TILES):
            top, bottom = row * height // TILES, (row + 1) * height // TILES
            for x in range(width):
                slopes[x] = bends[x] = 0
            for y in range(top + 3, bottom + 3):
                before, middle, after = grey[y - down, 3 - across :], grey[y, 3:], grey[y + down, 3 + across :]
                for x in range(width):
                    a, b, c = np.float32(before[x]), np.float32(middle[x]), np.float32(after[x])
                    slopes[x] += (a - c) * (a - c)
                    bends[x] += (a + c - b - b) * (a + c - b - b)
            for column in range(TILES):
                left, right = column * width // TILES, (column + 1) * width // TILES
                area = max((bottom - top) * (right - left), 1)
                for x in range(left, right):
                    energies[0, direction, row, column] += slopes[x] / area
                    energies[1, direction, row, column] += bends[x] / area
    return energies
