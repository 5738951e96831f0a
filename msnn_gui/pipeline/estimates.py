"""A slow source before it is finished: a spread of the images is embedded first, and the rest predicted."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve
from xxhash import xxh3_128_hexdigest

from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats, View
from msnn_gui.collection.cache import COMPUTED_AT_ONCE, Cache
from msnn_gui.collection.model import Collection
from msnn_gui.pipeline.store import SourceStore
from msnn_gui.progress import Progress, spans
from msnn_gui.sources.extractor import Extractor, Pixels

LARGEST_SPREAD = 1024
GROWTH = 3  # in the number of real vectors, from one estimate to the next
MOST_EXAMPLES = 2048
SHARPNESS, RIDGE = 2.0, 0.1


def with_estimates(store: SourceStore, name: str, guide_name: str, progress: Progress) -> Iterator[SourceStore]:
    """Compute a source's vectors, and now and then yield a store in which those still missing are predicted."""
    guide, count = store.view(guide_name, progress), len(store.order)
    spread_size = due = min(max(count // 10, COMPUTED_AT_ONCE), LARGEST_SPREAD)
    first: list[Indices] = []

    def arrange(missing: Indices) -> Indices:
        shuffled = store.order[np.isin(store.order, missing)]
        sample = shuffled[: 8 * spread_size]
        first.append(sample[spread(guide.take(sample).rows, spread_size)] if len(missing) == count else sample[:0])
        return np.concatenate([first[0], shuffled[~np.isin(shuffled, first[0])]])

    for vectors, known in store.filling(name, progress, arrange):
        if due <= (done := int(known.sum())) < count - COMPUTED_AT_ONCE // 2:
            others = store.order[known[store.order] & ~np.isin(store.order, first[0])]
            examples = np.concatenate([first[0][known[first[0]]], others])[:MOST_EXAMPLES]
            yield store.replacing(name, Estimate(store.extractors[name], vectors, known, guide, examples))
            due = GROWTH * done


def spread(rows: Floats, count: int) -> NDArray[np.intp]:
    """The rows nearest to the centres of k-means. They are of unit length, and in no particular order."""
    centres = rows[:count].copy()
    for _ in range(3):
        np.add.at(centres, (rows @ centres.T).argmax(axis=1), rows)
        centres = View(centres, "cosine").rows
    return np.unique((centres @ rows.T).argmax(axis=1))


class Estimate(Extractor):
    """Kernel ridge regression from the guide's vectors. It costs nothing until its view is asked for."""

    def __init__(
        self, real: Extractor, vectors: NDArray[Any], known: NDArray[np.bool_], guide: View, examples: Indices
    ) -> None:
        super().__init__(f"estimate/{real.kind}/{xxh3_128_hexdigest(known.tobytes() + examples.tobytes())}", 1)
        self._real, self._vectors, self._known, self._guide, self._examples = real, vectors, known, guide, examples

    def view(self, collection: Collection, cache: Cache, progress: Progress) -> View:
        inputs, outputs = self._guide.take(self._examples).rows, self._vectors[self._examples].astype(np.float32)

        def likeness(rows: Floats) -> Floats:
            return np.exp(SHARPNESS * (rows @ inputs.T - 1))

        mean = outputs.mean(axis=0)
        weights = solve(likeness(inputs) + RIDGE * np.eye(len(inputs), dtype="f4"), outputs - mean, assume_a="pos")
        vectors, unknown = self._vectors.copy(), np.flatnonzero(~self._known)
        for start, stop in spans(len(unknown), 2048):
            progress.check()
            images = unknown[start:stop]
            vectors[images] = View(mean + likeness(self._guide.take(images).rows) @ weights, "cosine").rows
        return View(vectors, self.metric)

    def query(self, collection: Collection, progress: Progress, pixels: Pixels | None, text: str) -> View | None:
        return self._real.query(collection, progress, pixels, text)
