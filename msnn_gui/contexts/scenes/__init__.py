"""A category for every image, from the labels of some."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_64_hexdigest

from msnn_gui.clustering.classifier.features import Features
from msnn_gui.clustering.classifier.learning import classify
from msnn_gui.clustering.view import View
from msnn_gui.collection.model import Picture
from msnn_gui.contexts.kmeans import Indices, cosine_kmeans, spread_centres
from msnn_gui.contexts.regions import Regions
from msnn_gui.contexts.scenes import pyramid
from msnn_gui.contexts.scenes.parser import SceneParser
from msnn_gui.contexts.settings import MOST_CATEGORIES
from msnn_gui.contexts.store import by_content
from msnn_gui.progress import Progress, parallel_map

_VIEWS = 4
_IMAGES_FOR_WORDS = 300
_DESCRIPTOR_STEP = 11  # shares no factor with the grid's side, so that every row and column is sampled


@dataclass(frozen=True, eq=False)
class Scenes:
    names: tuple[str, ...]  # of the categories
    taught: Indices  # each image's given category, or -1
    categories: Indices  # the given one where there is one, and otherwise the parser's; -1 for an image without regions


def parse_scenes(regions: Regions, labels: Sequence[str], progress: Progress, parser: str = "subject") -> Scenes | None:
    """Train on the images that have a label (the others have ""), and generalise to the rest. None without any.

    The "subject" parser needs regions with the "subject" descriptor; with others, the spatial pyramid is used.
    """
    covered = regions.covered
    names, given = number_labels([labels[image] for image in covered.tolist()])
    if not names:
        return None
    parsed, unknown = given.copy(), np.flatnonzero(given < 0)
    if len(unknown) and parser == "subject" and regions.scenes is not None:
        # The classifier keeps a fixed number of axes for each view, too few to tell dozens of categories apart.
        views = [View(columns[covered], "cosine") for columns in np.hsplit(regions.scenes, _VIEWS)]
        parsed = classify(Features(views, progress), given)[0]
    elif len(unknown):
        maps = _word_maps(regions, progress)
        parsed[unknown] = SceneParser.train(pyramid.pyramid_kernel, maps, given, progress).parse(
            maps[unknown], progress
        )
    taught, categories = np.full((2, len(labels)), -1, np.int32)
    taught[covered], categories[covered] = given, parsed
    return Scenes(names, taught, categories)


def number_labels(labels: Sequence[str]) -> tuple[tuple[str, ...], Indices]:
    """The labels in order, and each image's position among them: -1 for none, or for one too rare to keep."""
    counts = Counter(label for label in labels if label)
    names = tuple(sorted(name for name, _ in counts.most_common(MOST_CATEGORIES)))
    numbers = {name: number for number, name in enumerate(names)}
    return names, np.array([numbers.get(label, -1) for label in labels], np.int32)


def _word_maps(regions: Regions, progress: Progress) -> np.ndarray:
    store, pictures = regions.store, [regions.collection.pictures[image] for image in regions.covered]
    sample = [pictures[place] for place in by_content(pictures, range(len(pictures)))[:_IMAGES_FOR_WORDS]]

    def some_descriptors(picture: Picture) -> np.ndarray:
        return pyramid.dense_descriptors(store.thumbnails.pixels(picture))[::_DESCRIPTOR_STEP]

    descriptors = np.vstack(list(parallel_map(some_descriptors, sample, progress, "Learning visual words")))
    words = cosine_kmeans(descriptors, spread_centres(descriptors, pyramid.WORDS, seed=0), progress, rounds=10)

    def encode(missing: list[int]) -> Iterator[bytes]:
        return parallel_map(
            lambda n: pyramid.word_map(store.thumbnails.pixels(pictures[n]), words).tobytes(), missing, progress
        )

    kind, digests = f"pyramid/{xxh3_64_hexdigest(words.tobytes())}", [picture.digest for picture in pictures]
    batches = store.cache.computed(kind, digests, encode, progress, "Building spatial pyramids")
    return np.frombuffer(b"".join(b"".join(batch) for batch in batches), np.uint8).reshape(len(pictures), -1).copy()
