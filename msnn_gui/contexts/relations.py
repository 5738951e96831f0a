"""What a region looks like, and what its feature goes with."""

from typing import NamedTuple

import numpy as np

from msnn_gui.contexts.grouping import Contexts
from msnn_gui.contexts.kmeans import Floats, Indices, split, tally, unit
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
        best = np.argsort(-regions.typicality * regions.areas, kind="stable").astype(np.int32)
        self._examples = split(best, regions.features[best])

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
        examples = [
            members[np.argmax(images[members] != images[region])] for members in map(self._examples.__getitem__, best)
        ]
        return Ranking(np.array(examples, np.int32), cosines[best])


def _highest(scores: Floats, count: int) -> Indices:
    best = np.argpartition(-scores, min(count, len(scores)) - 1)[:count]
    best = best[np.isfinite(scores[best])]
    return best[np.argsort(-scores[best], kind="stable")].astype(np.int32)
