"""A category for every image, from the labels of some."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from xxhash import xxh3_64_hexdigest

from msnn_gui.collection.model import Picture
from msnn_gui.contexts import pyramid
from msnn_gui.contexts.cached import by_content, remembered
from msnn_gui.contexts.kmeans import Indices, cosine_kmeans, spread_centres
from msnn_gui.contexts.parser import Kernel, SceneParser, subject_kernel
from msnn_gui.contexts.regions import Regions
from msnn_gui.contexts.settings import MOST_CATEGORIES
from msnn_gui.contexts.store import RegionStore
from msnn_gui.progress import Progress, parallel_map

_IMAGES_FOR_WORDS = 300
_DESCRIPTOR_STEP = 11  # shares no factor with the grid's side, so that every row and column is sampled


@dataclass(frozen=True, eq=False)
class Scenes:
    names: tuple[str, ...]  # of the categories
    taught: Indices  # each image's given category, or -1
    categories: Indices  # the given one where there is one, and otherwise the parser's


def parse_scenes(regions: Regions, labels: Sequence[str], progress: Progress, parser: str = "subject") -> Scenes | None:
    """Train on the images that have a label (the others have ""), and generalise to the rest. None without any.

    The "subject" parser needs regions with the "subject" descriptor; with others, the spatial pyramid is used.
    """
    names, taught = number_labels(labels)
    if not names:
        return None
    categories, unknown = taught.copy(), np.flatnonzero(taught < 0)
    if len(unknown):
        kernel: Kernel = subject_kernel
        inputs = regions.scenes if parser == "subject" else None
        if inputs is None:
            kernel, inputs = pyramid.pyramid_kernel, _word_maps(regions.store, progress)
        categories[unknown] = SceneParser.train(kernel, inputs, taught, progress).parse(inputs[unknown], progress)
    return Scenes(names, taught, categories)


def number_labels(labels: Sequence[str]) -> tuple[tuple[str, ...], Indices]:
    """The labels in order, and each image's position among them: -1 for none, or for one too rare to keep."""
    counts = Counter(label for label in labels if label)
    names = tuple(sorted(name for name, _ in counts.most_common(MOST_CATEGORIES)))
    numbers = {name: number for number, name in enumerate(names)}
    return names, np.array([numbers.get(label, -1) for label in labels], np.int32)


def _word_maps(store: RegionStore, progress: Progress) -> np.ndarray:
    pictures = store.collection.pictures
    sample = [pictures[image] for image in by_content(pictures)[:_IMAGES_FOR_WORDS]]

    def some_descriptors(picture: Picture) -> np.ndarray:
        return pyramid.dense_descriptors(store.thumbnails.pixels(picture))[::_DESCRIPTOR_STEP]

    descriptors = np.vstack(list(parallel_map(some_descriptors, sample, progress, "Learning visual words")))
    words = cosine_kmeans(descriptors, spread_centres(descriptors, pyramid.WORDS, seed=0), progress, rounds=10)

    def encode(picture: Picture) -> bytes:
        return pyramid.word_map(store.thumbnails.pixels(picture), words).tobytes()

    kind = f"pyramid/{xxh3_64_hexdigest(words.tobytes())}"
    batches = remembered(kind, pictures, lambda: encode, store.cache, progress, "Building spatial pyramids")
    return np.frombuffer(b"".join(b"".join(batch) for batch in batches), np.uint8).reshape(len(pictures), -1).copy()
