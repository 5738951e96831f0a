"""What a region looks like, what a feature goes with, and what each context holds."""

from typing import NamedTuple

import numpy as np

from msnn_gui.contexts.grouping import Contexts
from msnn_gui.contexts.kmeans import Floats, Indices, tally, unit
from msnn_gui.contexts.regions import Regions
from msnn_gui.progress import spans


class Ranking(NamedTuple):
    regions: Indices
    cosines: Floats


class Relations:
    """Make it in a worker: it sorts every region."""

    def __init__(self, regions: Regions, contexts: Contexts) -> None:
        self._regions, self._contexts = regions, contexts
        self.appearances = tally(regions.features, contexts.of_regions).toarray()  # features × contexts
        centres = unit(tally(regions.features, np.arange(len(regions)), regions.areas) @ regions.codes)
        # A good example is large enough to see, is a thing rather than its backdrop, and is typical of its feature.
        self._fit = np.sqrt(np.minimum(regions.areas, 0.3)) * (1.05 - regions.rims) ** 2
        for start, stop in spans(len(regions), 20_000):
            self._fit[start:stop] *= (unit(regions.codes[start:stop]) * centres[regions.features[start:stop]]).sum(1)
        self._by_feature = np.lexsort((-self._fit, regions.features)).astype(np.int32)
        self._feature_starts = np.searchsorted(regions.features[self._by_feature], np.arange(len(centres) + 1))

    def regions_of(self, feature: int) -> Indices:
        """Best example first."""
        return self._by_feature[self._feature_starts[feature] : self._feature_starts[feature + 1]]

    def lookalikes(self, region: int, count: int) -> Ranking:
        """The regions whose descriptors are nearest to this one's, each from another image."""
        codes, images = self._regions.codes, self._regions.images
        query = unit(codes[region])
        rough = np.concatenate([codes[start:stop] @ query for start, stop in spans(len(codes), 4000)])
        rough[images == images[region]] = -np.inf
        best = _highest(rough, 4 * count)
        cosines = unit(codes[best]) @ query
        order = np.argsort(-cosines, kind="stable")
        order = order[np.sort(np.unique(images[best[order]], return_index=True)[1])[:count]]
        return Ranking(best[order], cosines[order])

    def companions(self, region: int, count: int) -> Ranking:
        """The features whose context vectors are nearest to that of this region's, each as an example region."""
        feature, images = self._regions.features[region], self._regions.images
        cosines = self._contexts.vectors @ self._contexts.vectors[feature]
        cosines[feature] = -np.inf
        best = _highest(cosines, count)
        examples = [members[np.argmax(images[members] != images[region])] for members in map(self.regions_of, best)]
        return Ranking(np.array(examples, np.int32), cosines[best])

    def contents(self) -> list[Indices]:
        """Each context's regions: one of each of its features, most telling first, then a second of each...."""
        features, contexts = self._regions.features, self._contexts.of_regions
        order = self._by_feature[np.argsort(contexts[self._by_feature], kind="stable")]
        pairs = contexts[order].astype(np.int64) * len(self.appearances) + features[order]
        turn = np.arange(len(order)) - np.searchsorted(pairs, pairs)
        here, anywhere = self.appearances.ravel(order="F")[pairs], self.appearances.sum(axis=1)[features[order]]
        order = order[np.lexsort((-np.sqrt(here) * here / anywhere * self._fit[order], turn, contexts[order]))]
        return np.split(order, np.cumsum(np.bincount(contexts))[:-1])


def _highest(scores: Floats, count: int) -> Indices:
    best = np.argpartition(-scores, min(count, len(scores)) - 1)[:count]
    best = best[np.isfinite(scores[best])]
    return best[np.argsort(-scores[best], kind="stable")].astype(np.int32)
