"""Contexts: clusters of the features' context vectors, and the one that each region takes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from msnn_gui.contexts.kmeans import Floats, Indices, cosine_kmeans, spread_centres, tally, unit
from msnn_gui.contexts.random_indexing import RandomIndex
from msnn_gui.contexts.regions import Regions
from msnn_gui.contexts.scenes import Scenes
from msnn_gui.contexts.settings import DEFAULTS, Settings
from msnn_gui.progress import Progress, spans

OWN_SHARE = 0.2  # of a region's own feature in the choice of its context; the rest is its whole image's


@dataclass(frozen=True, eq=False)
class Contexts:
    vectors: Floats  # each feature's context vector
    centres: Floats  # each context's; the context with the most regions is first
    of_regions: Indices

    def __len__(self) -> int:
        return len(self.centres)


def find_contexts(
    regions: Regions, scenes: Scenes | None, settings: Settings, progress: Progress, parts: Indices | None = None
) -> Contexts:
    """Index, cluster and assign. A context that no region takes is dropped.

    Without `scenes` the parser is off. Given each feature's part, features of one part then share an index vector,
    so that the grass under a cow and the grass under a sheep are the same company.
    """
    progress.report("Finding contexts")
    vectors, centres = cluster_features(regions, scenes, settings, progress, parts)
    cosines, mixes = vectors @ centres.T, feature_mixes(regions)
    chosen = np.empty(len(regions), np.int32)
    for first, last in spans(mixes.shape[0], 1000):
        progress.check()
        span = slice(regions.starts[first], regions.starts[last])
        around = (mixes[first:last] @ cosines)[regions.images[span] - first]
        chosen[span] = (OWN_SHARE * cosines[regions.features[span]] + (1 - OWN_SHARE) * around).argmax(axis=1)
    sizes = np.bincount(chosen)
    order = np.argsort(-sizes, kind="stable")
    return Contexts(vectors, centres[order[: np.count_nonzero(sizes)]], np.argsort(order).astype(np.int32)[chosen])


def cluster_features(
    regions: Regions, scenes: Scenes | None, settings: Settings, progress: Progress, parts: Indices | None = None
) -> tuple[Floats, Floats]:
    """The features' context vectors, and the centres that k-means finds among them."""
    index = indexed(regions, scenes, settings, parts)
    vectors = index.context_vectors()
    if scenes is None:
        first = spread_centres(vectors, settings.contexts or max(1, round(len(vectors) ** 0.5 / 2)), settings.seed)
    else:
        # From random starts, k-means spends its centres on splitting the large categories and loses the small ones.
        first = unit(sparse.csr_array(index.occurrences.T) @ vectors)
        count = settings.contexts or len(first)
        if count < len(first):
            first = spread_centres(first, count, settings.seed)
        else:
            first = spread_centres(vectors, count, settings.seed, given=first)
    return vectors, cosine_kmeans(vectors, first, progress)


def indexed(regions: Regions, scenes: Scenes | None, settings: Settings, parts: Indices | None = None) -> RandomIndex:
    index = RandomIndex(settings)
    if scenes:
        index.add(regions.images, regions.features, scenes.categories[regions.images])
    else:
        index.add(regions.images, regions.features, parts=None if parts is None else parts[regions.features])
    return index


def feature_mixes(regions: Regions) -> sparse.csr_array:
    """Images × features, each row summing to 1. A region weighs the root of its area, so that small ones count."""
    weights = np.sqrt(regions.areas)
    weights /= np.bincount(regions.images, weights)[regions.images]
    return tally(regions.images, regions.features, weights)


def image_vectors(regions: Regions, settings: Settings = DEFAULTS) -> Floats:
    """The sum of the context vectors of each image's regions. The parser is off, so no label has a part in it."""
    return unit(feature_mixes(regions) @ indexed(regions, None, settings).context_vectors())
