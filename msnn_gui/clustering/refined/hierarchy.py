"""Nested partitions above and below the chosen one, which θ and the k range cut in a millisecond."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from msnn_gui.clustering.refined.communities import communities, contracted
from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress

STEP = 2**0.5  # between the resolutions of neighbouring levels
FINE_LEVELS = 10  # that θ reaches; below them, a few long steps lead to the cells, for a small k_max


def nested_levels(graph: Any, chosen: Indices, resolution: float, progress: Progress) -> tuple[Indices, int]:
    """Levels × nodes, from coarse to single nodes, and which level is `chosen`."""
    cost = resolution / float(graph.data.sum())
    degrees = graph.sum(axis=1)
    coarser = [chosen]
    between = contracted(graph, chosen)
    for step in range(1, 25):
        merged = communities(between, cost / STEP**step, step)
        if np.bincount(merged[coarser[-1]], degrees).max() > 0.85 * degrees.sum():
            break
        if merged.max() + 1 < len(merged):
            coarser.append(merged[coarser[-1]])
            between = contracted(between, merged)
    finer = [chosen]
    for step in [*range(1, FINE_LEVELS + 1), *range(FINE_LEVELS + 3, FINE_LEVELS + 16, 3)]:
        progress.check()
        graph = _kept_inside(graph, finer[-1])
        finer.append(communities(graph, cost * STEP**step, step))
    return np.array([*coarser[:0:-1], *finer, np.arange(len(chosen))], dtype=np.int32), len(coarser) - 1


def _kept_inside(graph: Any, labels: Indices) -> Any:
    """Links between groups become loops, so that degrees stay and no community spans two groups."""
    edges = graph.tocoo()
    ends = np.where(labels[edges.row] == labels[edges.col], edges.col, edges.row)
    return sparse.csr_array((edges.data, (edges.row, ends)), shape=graph.shape)


class Hierarchy:
    """A tree over cells. Its nodes are numbered level by level, the largest first, which is the order they split in."""

    def __init__(self, levels: Indices, chosen: int, cell_sizes: NDArray[np.int64]) -> None:
        self._nodes = np.empty_like(levels)
        sizes, self._starts = [], [0]
        for level, labels in enumerate(levels):
            counts = np.bincount(labels, cell_sizes)
            order = np.argsort(-counts, kind="stable")
            self._nodes[level] = self._starts[-1] + np.argsort(order)[labels]
            sizes.append(counts[order])
            self._starts.append(self._starts[-1] + len(counts))
        self._sizes, self._chosen = np.concatenate(sizes), chosen
        self._parents = np.full(len(self._sizes), len(self._sizes))
        self._parents[self._nodes[1:]] = self._nodes[:-1]

    def cut(self, fineness: float, k_min: int, k_max: int) -> Indices:
        """Each cell's node, or -1. `fineness` runs from -1 (coarsest) through 0 (the chosen level) to 1."""
        large = self._sizes >= k_min
        count = len(self._sizes)
        pieces = np.bincount(self._parents, large, count + 1)
        # A split that would leave most of a cluster in pieces under k_min is not made.
        survives = 2 * np.bincount(self._parents, self._sizes * large, count + 1)[:count] > self._sizes
        splits = np.arange(count) < self._splits_for(fineness, pieces[-1] + np.cumsum(np.maximum(pieces[:-1] - 1, 0)))
        splits = splits & survives | (self._sizes > k_max) & (pieces[:-1] > 0)
        levels = np.argmin(splits[self._nodes], axis=0)
        nodes = self._nodes[levels, np.arange(self._nodes.shape[1])]
        return np.where(large[nodes], nodes, -1).astype(np.int32)

    def _splits_for(self, fineness: float, clusters: NDArray[np.float64]) -> int:
        """`clusters` is their number after each split. Equal moves of the slider multiply it by equal factors."""
        middle = self._starts[self._chosen]
        end = 0 if fineness < 0 else self._starts[self._chosen + FINE_LEVELS]
        here, there = (max(clusters[max(splits - 1, 0)], 1) for splits in (middle, end))
        wanted = here * (there / here) ** min(abs(fineness), 1)
        if fineness <= -1 or round(wanted) == round(here):
            return end if fineness <= -1 else middle
        return int(np.searchsorted(clusters, round(wanted))) + 1
