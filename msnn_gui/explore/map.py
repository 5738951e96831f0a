"""The map of a collection: a mosaic in which every image has a cell, near those that it resembles."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from msnn_gui.pipeline import Analysis, Scores

LINKS = 15  # of each image, under each source
ACROSS_CLUSTERS = 0.15  # what a link keeps of its strength if it leaves its cluster
MOST_CHANGED = 0.2  # the share of images that may come or go before the map is drawn afresh
KIND = "map/1"  # for each image: its column, its row, and how many images the map was drawn for, or 0 if it came later


@dataclass(frozen=True, eq=False)
class Mosaic:
    cells: Indices  # for each image, its column and row
    grid: Indices  # rows × columns: the image there, or -1

    def image_at(self, column: float, row: float) -> int | None:
        inside = 0 <= row < self.grid.shape[0] and 0 <= column < self.grid.shape[1]
        image = int(self.grid[int(row), int(column)]) if inside else -1
        return image if image >= 0 else None

    def inside(self, outline: ArrayLike) -> Indices:
        """The images whose cells have their centres within a polygon of (column, row) corners."""
        start = np.asarray(outline, float).reshape(-1, 2)
        end = np.roll(start, -1, axis=0)
        centres = np.arange(len(self.grid)) + 0.5
        edge, row = np.nonzero((start[:, 1:] < centres) != (end[:, 1:] < centres))
        (x0, y0), (x1, y1) = start[edge].T, end[edge].T
        column = np.ceil(x0 + (centres[row] - y0) * (x1 - x0) / (y1 - y0) - 0.5).clip(0, self.grid.shape[1])
        winding = np.zeros((self.grid.shape[0], self.grid.shape[1] + 1), np.int32)
        np.add.at(winding, (row, column.astype(int)), np.where(y1 > y0, 1, -1))
        return self.grid[(winding.cumsum(axis=1)[:, :-1] != 0) & (self.grid >= 0)]

    def step(self, image: int, right: int, down: int) -> int:
        """The nearest image in a direction, or the same one at the edge."""
        offsets = self.cells - self.cells[image]
        ahead, aside = offsets @ (right, down), np.abs(offsets @ (down, right))
        return int(np.argmin(np.where(ahead > 0, ahead + 3 * aside, np.inf))) if (ahead > 0).any() else image

    def hearts(self, sets: Sequence[Indices]) -> Indices:
        """For each set, the cell of its most central member."""
        hearts = np.zeros((len(sets), 2), np.int32)
        for position, members in enumerate(sets):
            cells = self.cells[members]
            middle = np.sort(cells, axis=0)[len(cells) // 2]
            hearts[position] = cells[np.abs(cells - middle).sum(axis=1).argmin()]
        return hearts


def make_map(analysis: "Analysis", scores: "Scores", progress: Progress) -> Mosaic:
    """The folder's last map under these sources, with any new images fitted in, or else a fresh one."""
    from msnn_gui.explore.layout import STAGE, extended, lay_out
    from msnn_gui.pipeline.store import Table

    progress.report(STAGE)
    store = analysis.store
    kind = "/".join([KIND, scores.method, *(store.extractors[name].kind for name in scores.sources)])
    table = Table(store.cache, store.collection, kind, store.ids_under(scores.sources))
    lasting = scores.is_whole and not set(analysis.estimated) & set(scores.sources)
    places = table.read() if lasting else None
    if places is None:
        earlier, rows = table.earlier() if lasting else (None, None)
        places = np.tile(np.array([-1, -1, 0], dtype=np.int32), (len(store.order), 1))
        if earlier is not None and rows is not None:
            places[rows >= 0] = earlier[rows[rows >= 0]]
        if np.count_nonzero(places[:, 2]) >= (1 - MOST_CHANGED) * max(len(places), places[:, 2].max()):
            places[:, :2] = extended(_links(analysis, scores), places[:, :2])
        else:
            places[:, :2], places[:, 2] = lay_out(_links(analysis, scores), progress), len(places)
        if lasting:
            table.write(places)
    cells = places[:, :2].copy()
    grid = np.full(cells.max(axis=0)[::-1] + 1, -1, np.int32)
    grid[cells[:, 1], cells[:, 0]] = np.arange(len(cells))
    return Mosaic(cells, grid)


def _links(analysis: "Analysis", scores: "Scores") -> "csr_array":
    """Each image is drawn to its neighbours under the sources that its cluster selected at the default settings.

    So the map agrees with the clusters, and stays still while the sliders move.
    """
    from msnn_gui.clustering.fusion import undirected, votes

    clustering = scores.select(scores.defaults)
    labels = clustering.labels
    weights = np.zeros((len(clustering.clusters) + 1, len(scores.sources)), np.float32)  # the last row: no cluster
    for row, cluster in zip(weights, clustering.clusters, strict=False):
        row[list(cluster.sources)] = 1 / np.arange(1, len(cluster.sources) + 1) ** 2
    weights[-1] = weights[labels].mean(axis=0) ** 2 + 1e-6
    weights[weights < 0.1 * weights.max(axis=1, keepdims=True)] = 0
    weights /= weights.sum(axis=1, keepdims=True) + 1e-12
    lists = [analysis.neighbours(name, depth=LINKS + 1)[:, 1:] for name in scores.sources]
    graph = undirected(votes(lists, list(weights[labels].T), len(labels)))
    graph.data[np.repeat(labels, np.diff(graph.indptr)) != labels[graph.indices]] *= ACROSS_CLUSTERS
    return graph
