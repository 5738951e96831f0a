"""Each image's mask and region descriptors, computed once."""

import zlib
from collections.abc import Callable, Iterator, Sequence

import cv2
import numpy as np

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.collection.model import Collection, Picture
from msnn_gui.contexts.blobworld import Mask, segment
from msnn_gui.contexts.cached import remembered
from msnn_gui.contexts.descriptors import LOOK_SIZE, describe_look, describe_subject, placement
from msnn_gui.contexts.kmeans import Floats
from msnn_gui.models.dino import WIDTH, Dino, load_dino
from msnn_gui.models.weights import MODELS, is_ready
from msnn_gui.progress import Progress

VERSION = 4  # raise it whenever masks or descriptors change
MASK_KIND = f"blobworld/{VERSION}"
KINDS = {"look": f"{MASK_KIND}/look", "subject": f"{MASK_KIND}/{MODELS['subject'].revision[:12]}"}
_WIDTHS = {"look": LOOK_SIZE, "subject": WIDTH}


def descriptor_at_hand() -> str:
    """The best that needs no download."""
    return "subject" if is_ready("subject") else "look"


class RegionStore:
    """Safe from any thread. Whatever the cache has lost is computed again, with the same result."""

    def __init__(self, collection: Collection, cache: Cache) -> None:
        self.collection, self.cache = collection, cache
        self.thumbnails = Thumbnails(collection.folder, cache)

    def mask(self, picture: Picture) -> Mask:
        """Each pixel's region, from 0, at the size at which the image was segmented."""
        encoded = self.cache.get(MASK_KIND, picture.digest)
        if encoded is None:
            return self._segment(picture)[0]
        return np.asarray(cv2.imdecode(np.frombuffer(encoded, np.uint8), cv2.IMREAD_GRAYSCALE), np.uint8)

    def rows(self, pictures: Sequence[Picture], descriptor: str, progress: Progress) -> Iterator[list[Floats]]:
        """For each picture, in batches, a row for each region: its two `placement` values, then its descriptor.

        Under "subject" two rows of area 0 follow, for the whole scene: its embedding and its mean patch vector.
        """

        def prepare() -> Callable[[Picture], bytes]:
            if descriptor == "look":
                return lambda picture: self._segment(picture)[1]
            dino = load_dino(progress)
            return lambda picture: self._subject(picture, dino)

        for batch in remembered(KINDS[descriptor], pictures, prepare, self.cache, progress, "Finding regions"):
            stored = (np.frombuffer(zlib.decompress(value), np.float16) for value in batch)
            yield [rows.reshape(-1, 2 + _WIDTHS[descriptor]).astype(np.float32) for rows in stored]

    def _segment(self, picture: Picture) -> tuple[Mask, bytes]:
        segmentation = segment(self.thumbnails.pixels(picture))
        look = packed(np.column_stack([placement(segmentation.mask), describe_look(segmentation)]))
        self.cache.put(MASK_KIND, picture.digest, cv2.imencode(".png", segmentation.mask)[1].tobytes())
        self.cache.put(KINDS["look"], picture.digest, look)
        return segmentation.mask, look

    def _subject(self, picture: Picture, dino: Dino) -> bytes:
        mask = self.mask(picture)
        whole, patches = dino.encode(self.thumbnails.pixels(picture))
        vectors = np.vstack([describe_subject(mask, patches), whole, patches.mean(axis=(0, 1))])
        return packed(np.column_stack([np.pad(placement(mask), ((0, 2), (0, 0))), vectors]))


def packed(rows: np.ndarray) -> bytes:
    return zlib.compress(rows.astype(np.float16).tobytes(), 1)
