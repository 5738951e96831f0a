"""Each image's mask and region descriptors, computed once."""

import zlib
from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.collection.model import Collection, Picture
from msnn_gui.contexts.blobworld import Mask, segment
from msnn_gui.contexts.descriptors import LOOK_SIZE, describe_look, describe_subject, placement
from msnn_gui.contexts.kmeans import Floats
from msnn_gui.models.dino import WIDTH
from msnn_gui.models.inference import BATCH, encode_patches
from msnn_gui.models.weights import MODELS, is_ready
from msnn_gui.progress import Progress, parallel_map, spans

VERSION = 4  # raise it whenever masks or descriptors change
MASK_KIND = f"blobworld/{VERSION}"
KINDS = {"look": f"{MASK_KIND}/look", "subject": f"{MASK_KIND}/subject-2/{MODELS['subject'].revision[:12]}"}
_WIDTHS = {"look": LOOK_SIZE, "subject": WIDTH}


def descriptor_at_hand() -> str:
    """The best that needs no download."""
    return "subject" if is_ready("subject") else "look"


def by_content(pictures: Sequence[Picture], images: Iterable[int]) -> list[int]:
    """The images in an order that is as good as random, and that renaming the files does not change."""
    return sorted(images, key=lambda image: pictures[image].digest)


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

        def compute(missing: list[int]) -> Iterator[bytes]:
            wanted = [pictures[place] for place in missing]
            if descriptor == "look":
                return parallel_map(lambda picture: self._segment(picture)[1], wanted, progress)
            return self._subjects(wanted, progress)

        digests = [picture.digest for picture in pictures]
        self.cache.spare(KINDS[descriptor])
        for batch in self.cache.computed(KINDS[descriptor], digests, compute, progress, "Finding regions"):
            stored = (np.frombuffer(zlib.decompress(value), np.float16) for value in batch)
            yield [rows.reshape(-1, 2 + _WIDTHS[descriptor]).astype(np.float32) for rows in stored]

    def outstanding(self, descriptor: str) -> int:
        """About how many of the images have yet to be described."""
        step = 1 + len(self.collection.pictures) // 2000
        digests = [picture.digest for picture in self.collection.pictures[::step]]
        return step * self.cache.get_many(KINDS[descriptor], digests).count(None)

    def _segment(self, picture: Picture) -> tuple[Mask, bytes]:
        segmentation = segment(self.thumbnails.pixels(picture))
        look = packed(np.column_stack([placement(segmentation.mask), describe_look(segmentation)]))
        self.cache.put(MASK_KIND, picture.digest, cv2.imencode(".png", segmentation.mask)[1].tobytes())
        self.cache.put(KINDS["look"], picture.digest, look)
        return segmentation.mask, look

    def _subjects(self, pictures: list[Picture], progress: Progress) -> Iterator[bytes]:
        for start, stop in spans(len(pictures), BATCH):
            batch = pictures[start:stop]
            encoded = encode_patches([self.thumbnails.pixels(picture) for picture in batch], progress)
            for mask, (whole, patches) in zip(parallel_map(self.mask, batch, progress), encoded, strict=True):
                vectors = np.vstack([describe_subject(mask, patches), whole, patches.mean(axis=(0, 1))])
                yield packed(np.column_stack([np.pad(placement(mask), ((0, 2), (0, 0))), vectors]))


def packed(rows: np.ndarray) -> bytes:
    return zlib.compress(rows.astype(np.float16).tobytes(), 1)
