"""Where a source shows real groups. Any cloud of points has communities, but in noise they leak and never recur."""

import numpy as np

from msnn_gui.clustering.refined.communities import communities, contracted
from msnn_gui.clustering.refined.confirmation import NEAR, Confirmed
from msnn_gui.clustering.refined.fusion import graph_of
from msnn_gui.clustering.view import Floats

SOLID = 1.0  # Gaussian noise in eight or more dimensions averages less
PLAINLY_SOLID = 1.5


def solidity(source: Confirmed) -> Floats:
    """For each item, from 0 to 2: the cohesion of its community, plus how closely a second search finds that again."""
    ends = source.lists[:, 1 : int(np.clip(source.confidence.sum() // 6, 3, NEAR))]
    graph = graph_of(ends, np.broadcast_to(source.confidence[:, None], ends.shape))
    first, second = (communities(graph, 1 / float(graph.data.sum()), seed) for seed in (0, 1))
    between = contracted(graph, first)
    volumes = np.maximum(between.sum(axis=1), 1e-9)
    chance = volumes / volumes.sum()
    cohesion = (between.diagonal() / volumes - chance) / np.maximum(1 - chance, 1e-3)
    _, pairs, shared = np.unique(first.astype(np.int64) * len(first) + second, return_inverse=True, return_counts=True)
    sizes = np.bincount(first)
    jaccard = shared[pairs] / (sizes[first] + np.bincount(second)[second] - shared[pairs])
    recurrence = (np.bincount(first, np.sqrt(jaccard)) / sizes) ** 2
    return np.maximum(cohesion + recurrence, 0.01).astype(np.float32)[first] * (source.confidence > 0)
