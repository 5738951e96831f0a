"""For many items: cut them into small cells, and compare each cell's items only with those of the cells nearby."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from msnn_gui.clustering.components import SAMPLE, principal_axes
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats, View
from msnn_gui.progress import Progress, parallel_map, spans

CELL = 96  # items, on average
BRANCHES = 128  # the most cells that one run of k-means makes
SKETCH = 96  # dimensions in which cells are made
PROBES = 12  # cells that each item votes for
CANDIDATES_PER_NEIGHBOUR = 24  # among 10,000 items; beyond, it grows with the cube root of their number
RARE = 24  # items; all those with so rare a feature of a sparse view are compared


class Cells:
    def __init__(self, view: View, count: int, progress: Progress | None) -> None:
        self._view, self._points = view, _sketch(view.rows)
        self._budget = int(CANDIDATES_PER_NEIGHBOUR * max(count, 42) * max(len(view) / 10_000, 1) ** (1 / 3))
        self.members = _cells(self._points, np.arange(len(view), dtype=np.int32), progress)
        self._sizes = np.array([len(cell) for cell in self.members])
        self._centres = np.array([self._points[cell].mean(axis=0) for cell in self.members])
        self._offsets = np.square(self._centres).sum(axis=1) / 2
        if view.is_sparse:
            holders = view.rows.T.tocsr()
            self._holders = sparse.diags_array((np.diff(holders.indptr) <= RARE).astype(np.float32)) @ holders

    def candidates(self, queries: Indices) -> Indices:
        """For items that lie close together: the items of the cells that most of them are near."""
        points = self._points[queries]
        nearness = self._centres @ points.mean(axis=0) - self._offsets
        nearby = np.argsort(-nearness, kind="stable")[: 12 * self._budget // CELL]
        ranked = np.argsort(self._offsets[nearby] - points @ self._centres[nearby].T, axis=1)[:, :PROBES]
        votes = np.bincount(ranked.ravel(), np.tile(1 / np.arange(1, ranked.shape[1] + 1), len(queries)), len(nearby))
        chosen = nearby[np.argsort(-votes / np.sqrt(self._sizes[nearby]), kind="stable")]
        chosen = chosen[: np.searchsorted(np.cumsum(self._sizes[chosen]), self._budget) + 1]
        found = np.concatenate([self.members[cell] for cell in chosen])
        if self._view.is_sparse:
            sharing = self._holders[np.unique(self._view.rows[queries].indices)].indices
            found = np.union1d(found, sharing[:: 1 + len(sharing) // (4 * self._budget)]).astype(np.int32)
        return found


def _sketch(rows: Any) -> Floats:
    """Few coordinates that keep most of the distances."""
    if sparse.issparse(rows):  # principal components would lose the rare features
        return rows @ np.random.default_rng(0).standard_normal((rows.shape[1], SKETCH), np.float32)
    if rows.shape[1] <= 1.5 * SKETCH:
        return rows - rows[0]
    axes, mean, _ = principal_axes(rows[:: 1 + len(rows) // SAMPLE], SKETCH, rounds=1)
    return rows @ axes - mean


def _cells(points: Floats, items: Indices, progress: Progress | None) -> list[Indices]:
    """k-means, and again inside each part that is too large."""
    if len(items) <= 3 * CELL:
        return [items]
    random, count = np.random.default_rng(0), min(len(items) // CELL, BRANCHES)
    sample = points[random.choice(items, 24 * count, replace=False)]
    centres = k_means(sample, sample[:count])[0]
    pieces = spans(len(items), 8192)
    run = parallel_map if len(pieces) > 2 else map
    labels = np.concatenate(list(run(lambda span: _assigned(points[items[slice(*span)]], centres), pieces)))
    if progress:
        progress.check()
    if labels.min() == labels.max():  # identical items
        return np.array_split(items, len(items) // CELL)
    parts = np.split(items[np.argsort(labels, kind="stable")], np.cumsum(np.bincount(labels))[:-1])
    return [cell for part in parts if len(part) for cell in _cells(points, part, progress)]


def k_means(points: Floats, centres: Floats) -> tuple[Floats, NDArray[np.intp]]:
    """Centres and labels after three rounds, which is enough for a rough grouping. Empty groups go."""
    for _ in range(3):
        labels = np.unique(_assigned(points, centres), return_inverse=True)[1]
        shares = (labels == np.arange(labels.max() + 1)[:, None]).astype(np.float32)
        centres = shares @ points / shares.sum(axis=1, keepdims=True)
    return centres, labels


def _assigned(points: Floats, centres: Floats) -> NDArray[np.intp]:
    return (points @ centres.T - np.square(centres).sum(axis=1) / 2).argmax(axis=1)
