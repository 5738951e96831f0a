"""Where a cluster comes apart most easily."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array, triu
from scipy.sparse.linalg import LinearOperator, eigsh

from msnn_gui.clustering.fusion import undirected, votes
from msnn_gui.clustering.result import Indices
from msnn_gui.errors import UserError

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis

LINKS = 15  # of each member, under each source
SMALLEST_SHARE = 0.1  # of the members, in either part


def suggest_parts(analysis: "Analysis", members: Indices, sources: Sequence[str] = ()) -> list[Indices]:
    """Two parts, the larger first, by a normalised cut of the members' links under `sources` (or under all)."""
    if len(members) < 2:
        raise UserError("A cluster of one image cannot be split.")
    names = [name for name in sources if name in analysis.sources] or analysis.sources
    position = np.full(len(analysis.collection.pictures) + 1, -1, np.int32)  # the last entry serves the padding
    position[members] = np.arange(len(members))
    lists = [position[analysis.neighbours(name, members)[:, 1:]] for name in names]
    lists = [np.where(np.cumsum(one >= 0, axis=1) <= LINKS, one, -1) for one in lists]
    graph = undirected(votes(lists, [1 / place for place in range(1, len(names) + 1)], len(members)))
    order = _spectral_order(graph) if len(members) > 2 else np.arange(2)
    cut = _best_cut(graph, order)
    return sorted((members[np.sort(part)] for part in (order[:cut], order[cut:])), key=len, reverse=True)


def _spectral_order(graph: csr_array) -> np.ndarray:
    # A faint link between all pairs stops a few stray members from being the easiest thing to cut off.
    count = graph.shape[0]
    faint = (0.05 * graph.sum() / count + 1e-6) / count
    scale = (graph.sum(axis=1, dtype=float) + faint * count) ** -0.5
    spread = LinearOperator(graph.shape, lambda x: scale * (graph @ (scale * x) + faint * (scale @ x)), dtype=float)
    vectors = eigsh(spread, k=2, which="LA", tol=1e-4, v0=np.random.default_rng(0).random(count))[1]
    return np.argsort(vectors[:, 0] * scale, kind="stable")


def _best_cut(graph: csr_array, order: np.ndarray) -> int:
    count = len(order)
    links = triu(graph[order][:, order], 1, format="coo")
    crossing = np.cumsum(np.bincount(links.row, links.data, count) - np.bincount(links.col, links.data, count))[:-1]
    sizes = np.arange(1, count)
    cost = (crossing + 1e-6) / (sizes * (count - sizes))
    cost[np.minimum(sizes, count - sizes) < int(SMALLEST_SHARE * count)] = np.inf
    return int(sizes[np.argmin(cost)])
