"""TF-IDF of the captions."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from scipy import sparse

from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.progress import Progress
from msnn_gui.sources.measure import Measure, Pixels
from msnn_gui.sources.terms import terms


class Vocabulary:
    """The terms of some captions, and each caption's weights for them."""

    def __init__(self, captions: Sequence[str]) -> None:
        self.columns: dict[str, int] = {}
        columns: list[int] = []
        repeats: list[int] = []
        starts = [0]
        for caption in captions:
            counts = Counter(terms(caption))
            columns += [self.columns.setdefault(term, len(self.columns)) for term in sorted(counts)]
            repeats += [counts[term] for term in sorted(counts)]
            starts.append(len(columns))
        indices = np.array(columns, dtype=np.int32)
        self._rarity = np.log((1 + np.count_nonzero(np.diff(starts))) / np.bincount(indices))
        weights = ((1 + np.log(repeats)) * self._rarity[indices]).astype(np.float32)
        shape = (len(captions), max(len(self.columns), 1))
        self.weights = sparse.csr_array((weights, indices, np.array(starts, dtype=np.int32)), shape=shape)

    def row(self, text: str) -> sparse.csr_array:
        row = np.zeros((1, self.weights.shape[1]), dtype=np.float32)
        known = [self.columns[term] for term in terms(text) if term in self.columns]
        row[0, known] = self._rarity[known]
        return sparse.csr_array(row)


@lru_cache(maxsize=1)
def vocabulary_of(collection: Collection) -> Vocabulary:
    return Vocabulary([picture.caption for picture in collection.pictures])


class Words(Measure):
    reads_captions = True

    def applies(self, collection: Collection) -> bool:
        return any(terms(picture.caption) for picture in collection.pictures if picture.caption)

    def view(self, collection: Collection, cache: Cache, progress: Progress) -> View:
        progress.report("Reading captions")
        return View(vocabulary_of(collection).weights, "cosine")

    def query(self, collection: Collection, progress: Progress, pixels: Pixels | None, text: str) -> View | None:
        return View(vocabulary_of(collection).row(text), "cosine") if text else None


MEASURE = Words("words", 1)
