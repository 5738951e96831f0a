"""One neighbour graph from the lists of several sources."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from msnn_gui.clustering.result import Indices

DEPTH = 15


def fused_graph(lists: Sequence[Indices], weights: NDArray[np.float32]) -> csr_array:
    """A symmetric graph of each item's strongest links. `lists` are items × depth, padded with -1, without the item
    itself; `weights` is items × sources. Links that several sources agree on add up."""
    count = len(weights)
    graph = csr_array((count, count), dtype=np.float32)
    for ranked, weight in zip(lists, weights.T, strict=True):
        listed = ranked >= 0
        ranks = np.cumsum(listed, axis=1, dtype=np.int16)
        items, places = np.nonzero(listed & (ranks <= DEPTH) & (weight[:, None] > 0))
        strength = (weight[items] * 5 / (4 + ranks[items, places])).astype(np.float32)
        graph = graph + csr_array((strength, (items, ranked[items, places])), graph.shape)
    return csr_array(graph + graph.T)
