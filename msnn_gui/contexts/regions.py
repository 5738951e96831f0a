"""All the regions of a collection, each with its feature."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection, Picture
from msnn_gui.contexts.kmeans import Floats, Indices, nearest, tally, unit
from msnn_gui.contexts.store import RegionStore, by_content
from msnn_gui.contexts.vocabulary import Codes, Projection, learn_features
from msnn_gui.progress import Progress, spans

_BATCHES_TO_LEARN_FROM = 8  # only these are ever held at full length
_SCENE_WEIGHTS = np.array([[1], [0.7]], np.float32)  # of the embedding and the mean patch vector


@dataclass(frozen=True, eq=False)
class Regions:
    """Each array but `scenes` has an entry for each region: image by image, and within an image largest first.

    Images that were left out have no regions.
    """

    store: RegionStore
    descriptor: str
    images: Indices  # positions in `collection.pictures`
    areas: Floats  # shares of the image
    rims: Floats  # shares of the image's outermost pixels
    codes: Codes  # shortened descriptors, to be compared by cosine
    features: Indices
    scenes: NDArray[np.float16] | None  # each image's embedding, under the "subject" descriptor

    def __len__(self) -> int:
        return len(self.images)

    @property
    def collection(self) -> Collection:
        return self.store.collection

    @cached_property
    def starts(self) -> NDArray[np.intp]:
        """Each image's first region, and last the number of regions."""
        return np.searchsorted(self.images, np.arange(len(self.collection.pictures) + 1))

    @cached_property
    def covered(self) -> Indices:
        """The images that have regions."""
        return np.unique(self.images)

    @cached_property
    def centres(self) -> Floats:
        """Each feature's mean code, of unit length."""
        return unit(tally(self.features, np.arange(len(self)), self.areas) @ self.codes)

    @cached_property
    def typicality(self) -> Floats:
        """The cosine between each region and its feature."""
        pieces = (slice(*span) for span in spans(len(self), 20_000))
        return np.concatenate([(unit(self.codes[s]) * self.centres[self.features[s]]).sum(axis=1) for s in pieces])

    def picture(self, region: int) -> Picture:
        return self.collection.pictures[self.images[region]]

    def number(self, region: int) -> int:
        """Its value in its image's mask."""
        return int(region - self.starts[self.images[region]])

    def of(self, image: int) -> range:
        """The image's regions, in the order of the numbers in its mask."""
        return range(self.starts[image], self.starts[image + 1])


def find_regions(
    collection: Collection,
    cache: Cache,
    progress: Progress,
    descriptor: str = "subject",
    images: Iterable[int] | None = None,
) -> Regions:
    """Segment and describe the images that the cache does not know, and learn their features. `images` picks some.

    The "subject" descriptor raises `Unavailable` if it needs the model and cannot get it; "look" needs no model.
    """
    store, count = RegionStore(collection, cache), len(collection.pictures)
    order = by_content(collection.pictures, range(count) if images is None else images)
    batches = store.rows([collection.pictures[image] for image in order], descriptor, progress)
    first = list(islice(batches, _BATCHES_TO_LEARN_FROM))
    sample = np.vstack([rows for batch in first for rows in batch])
    shorten = Projection.learn(sample[sample[:, 0] > 0, 2:])
    scenes = np.zeros((count, 2 * (sample.shape[1] - 2)), np.float16) if descriptor == "subject" else None

    parts = []
    waiting = iter(order)
    for batch in chain(first, batches):
        owners = np.fromiter(islice(waiting, len(batch)), np.int32)
        rows = np.vstack(batch)
        is_region = rows[:, 0] > 0
        owner_of_row = owners.repeat([len(each) for each in batch])
        parts.append((owner_of_row[is_region], rows[is_region, :2], shorten(rows[is_region, 2:])))
        if scenes is not None:
            wholes = unit(rows[~is_region, 2:]).reshape(len(batch), 2, -1) * _SCENE_WEIGHTS
            scenes[owners] = wholes.reshape(len(batch), -1)
    owners, placements, codes = map(np.concatenate, zip(*parts, strict=True))

    progress.report("Learning the kinds of region")
    features = np.unique(nearest(codes, learn_features(codes, progress), progress), return_inverse=True)[1]
    by_image = np.argsort(owners, kind="stable")
    return Regions(
        store,
        descriptor,
        owners[by_image],
        placements[by_image, 0],
        placements[by_image, 1],
        codes[by_image],
        features[by_image].astype(np.int32),
        scenes,
    )
