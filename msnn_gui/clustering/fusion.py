"""Reciprocal rank fusion: the one way that rankings from several sources are combined."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import csr_array

from msnn_gui.clustering.result import Indices

OFFSET = 5


def by_rank(ranks: NDArray[np.float32], offset: float = OFFSET) -> NDArray[np.float32]:
    """The weight of each rank, counted from 0."""
    return np.float32(offset) / (np.float32(offset) + ranks.clip(0))


def votes(rankings: Sequence[Indices], weights: Sequence[ArrayLike], items: int, offset: float = OFFSET) -> csr_array:
    """Rows × items. Each item gets its source's weight × its rank's, summed over the sources.

    Each ranking is rows × depth, and -1 takes no rank. Each weight is one number, or one for each row.
    """
    total = csr_array((len(rankings[0]), items), dtype=np.float32)
    for ranked, weight in zip(rankings, weights, strict=True):
        weight = np.broadcast_to(np.asarray(weight, dtype=np.float32), len(ranked))[:, None]
        listed = (ranked >= 0) & (weight > 0)
        sizes = weight * by_rank(np.cumsum(listed, axis=1, dtype=np.float32) - 1, offset)
        total = total + links_of(np.where(listed, ranked, -1), sizes, items)
    return total


def links_of(ends: Indices, weights: NDArray[np.floating], items: int) -> csr_array:
    """Rows × items, from two arrays of rows × depth. An end of -1 is no link."""
    listed = ends >= 0
    starts = np.concatenate([[0], np.cumsum(listed.sum(axis=1))]).astype(np.int32)
    return csr_array((weights[listed].astype(np.float32), ends[listed].astype(np.int32), starts), (len(ends), items))


def normalised(links: csr_array) -> csr_array:
    """Each row, unless it is empty, sums to 1."""
    return csr_array(
        (links.data / np.repeat(links.sum(axis=1), np.diff(links.indptr)), links.indices, links.indptr), links.shape
    )


def undirected(links: csr_array) -> csr_array:
    return csr_array(links + links.T)
