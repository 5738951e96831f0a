"""Incremental Random Indexing of features by what they occur with (Nakouri and Limam, section 3.3)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from msnn_gui.contexts.kmeans import Floats, tally, unit
from msnn_gui.contexts.settings import DEFAULTS, Settings


def index_vectors(features: int, settings: Settings) -> sparse.csr_array:
    """Sparse ternary rows, half of the ε entries +1 and half -1. Asking for more rows changes none of the first."""
    lots = np.random.default_rng(settings.seed).random((features, settings.dimensions))
    places = np.argpartition(lots, (settings.nonzeros // 2 - 1, settings.nonzeros - 1))[:, : settings.nonzeros]
    signs = np.tile(np.repeat([1, -1], settings.nonzeros // 2), features)
    return tally(np.arange(features).repeat(settings.nonzeros), places.ravel(), signs, lots.shape)


class RandomIndex:
    """Running sums from which each feature's context vector is read.

    The sums are whole numbers, so any split of the images into batches gives exactly the same vectors. Memory grows
    with the features and categories, not with the images.
    """

    def __init__(self, settings: Settings = DEFAULTS) -> None:
        self._settings = settings
        self._index = index_vectors(0, settings)
        self._in_images = np.zeros((0, settings.dimensions), np.int64)
        self.occurrences = np.zeros((0, 0), np.int64)  # of each feature in each category

    def add(
        self,
        images: ArrayLike,
        features: ArrayLike,
        categories: ArrayLike | None = None,
        parts: ArrayLike | None = None,
    ) -> None:
        """Index whole images. Each argument has a number for each region; features and categories may be new.

        With `parts`, numbered no higher than the features, the company is the parts that an image has, once each.
        """
        images, features = np.asarray(images), np.asarray(features)
        count, width = np.maximum(self.occurrences.shape, [_count(features), _count(categories)])
        more = count - len(self.occurrences)
        if more:
            self._index = index_vectors(count, self._settings)
        found = tally(images, features, None, (_count(images), count))
        if parts is None:  # a region is no company for itself
            company = found.T @ found - sparse.diags_array(found.sum(axis=0), dtype=np.int64)
        else:
            company = found.T @ tally(images, np.asarray(parts), None, found.shape).sign()
        sums = company @ self._index
        self._in_images = np.pad(self._in_images, ((0, more), (0, 0))) + sums.toarray()
        self.occurrences = np.pad(self.occurrences, ((0, more), (0, width - self.occurrences.shape[1])))
        if categories is not None:
            self.occurrences += tally(features, np.asarray(categories), None, (count, width)).toarray()

    def context_vectors(self) -> Floats:
        """A unit row for each feature: the company that it keeps in its images and in its categories, half each."""
        categories = unit((self._index.T @ self.occurrences).T)
        vectors = unit(self._in_images) + unit(sparse.csr_array(self.occurrences) @ categories)
        alone = np.flatnonzero(~vectors.any(axis=1))  # without any company, a feature is its own context
        vectors[alone] = self._index[alone].toarray()
        return unit(vectors)


def _count(numbers: ArrayLike | None) -> int:
    return 0 if numbers is None else int(np.asarray(numbers).max(initial=-1)) + 1
