"""Which sources describe the same items, judged by the neighbours that they have in common."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
from scipy.sparse.csgraph import connected_components

from msnn_gui.clustering.refined.source import Source
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.significance import surprise

NEAR = 15  # neighbours that are compared
MOST_ROWS = 2000
COPY = 0.9  # the share of them in common above which two sources are one
CONVINCING = 18.0  # -ln of the chance of an agreement
FEWEST_IN_COMMON = 10  # items; two sources that share fewer cannot contradict each other


def agreeing_sets(sources: Sequence[Source]) -> list[list[int]]:
    """Sets of sources that agree beyond chance. Copies of earlier sources, and silent ones, are in none."""
    items = len(sources[0].lists)
    near = [source.lists[:, 1 : 1 + int(np.clip(items // 4, 2, NEAR))] for source in sources]
    kept = np.array([(one[:, 0] >= 0).any() for one in near])
    joined = np.eye(len(sources), dtype=bool)
    needed = np.clip(items / 20, 2, CONVINCING)  # few items cannot prove much, and dropping a good source costs more
    for i, j in combinations(np.flatnonzero(kept).tolist(), 2):
        roles = {sources[i].hints.role, sources[j].hints.role}
        both = np.flatnonzero((near[i][:, 0] >= 0) & (near[j][:, 0] >= 0))
        if roles <= {"content", "appearance"} or roles <= {"time", "place"} or len(both) < FEWEST_IN_COMMON:
            joined[i, j] = True
        elif kept[i] and kept[j]:
            shared, draws, expected = _overlap(near[i], near[j], both)
            joined[i, j] = surprise(shared, draws, expected) > needed
            kept[j] = shared <= COPY * draws or sources[j].hints.role != "any" or len(both) < COPY * items
    numbers = np.flatnonzero(kept)
    count, labels = connected_components(joined[np.ix_(numbers, numbers)], directed=False)
    return [numbers[labels == label].tolist() for label in range(count)]


def _overlap(first: Indices, second: Indices, both: np.ndarray) -> tuple[float, float, float]:
    """Neighbours in common, the most there could be, and as many as chance gives with these hubs."""
    known = np.zeros(len(first) + 1, dtype=bool)
    known[both] = True
    rows = both[:: 1 + len(both) // MOST_ROWS]
    one, other = first[rows], second[rows]
    shared = np.count_nonzero(np.where(known[one], one, -2)[:, :, None] == other[:, None, :])
    popular, also = (np.bincount(ends[known[ends]], minlength=len(first)) for ends in (one, other))
    expected = max(float(popular @ also - shared), 1) / (len(rows) - 1)
    return float(shared), float(max(min(popular.sum(), also.sum()), expected + 1)), expected
