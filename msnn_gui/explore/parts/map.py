"""The commonest parts on a grid, those with like Random Indexing vectors near each other."""

from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from msnn_gui.contexts.kmeans import unit
from msnn_gui.contexts.random_indexing import RandomIndex
from msnn_gui.contexts.settings import Settings
from msnn_gui.explore.parts.folding import Parts
from msnn_gui.explore.parts.naming import SAYING_NOTHING

MOST_PARTS = 28
LINKS = 2  # from each part
ROOM = 1.2  # cells for each part


class PartsMap(NamedTuple):
    places: dict[int, tuple[float, float]]  # for a part, its centre as shares of the width and the height
    shape: tuple[int, int]  # columns and rows
    links: dict[tuple[int, int], float]  # the share of the first part's images that also have the second


def draw_map(parts: Parts, settings: Settings) -> PartsMap:
    shown = [part for part, name in enumerate(parts.names) if name not in SAYING_NOTHING][:MOST_PARTS] or [0]
    company = ((part, each) for part in shown for each in parts.company(part, LINKS))
    links = {
        (part, each.part): each.inside for part, each in company if each.part in shown and each.inside > each.overall
    }
    index = RandomIndex(settings)
    index.add(parts.regions.images, parts.of_regions, parts=parts.of_regions)
    vectors = index.context_vectors()[shown]
    vectors = unit(vectors - vectors.mean(axis=0))

    rows = max(1, round((ROOM * len(shown) / 1.4) ** 0.5))
    columns = int(np.ceil(ROOM * len(shown) / rows))
    row, column = np.divmod(np.arange(rows * columns), columns)
    cells = np.column_stack(
        [column + 0.25 + 0.5 * (row % 2), row + 0.5]
    )  # like bricks, so that fewer links cross a part
    pull = np.zeros((len(cells), len(cells)))
    pull[: len(shown), : len(shown)] = np.maximum(vectors @ vectors.T, 0) ** 2
    np.fill_diagonal(pull, 0)
    for (part, other), share in links.items():
        pull[shown.index(part), shown.index(other)] += 1 + share
    random, gaps = np.random.default_rng(0), cdist(cells, cells)
    _, best = min(_swapped(pull + pull.T, gaps, random.permutation(len(cells))) for _ in range(20))
    places = (cells[best] + np.array([0.25, 0])) / (columns + 0.5, rows)
    return PartsMap(
        {part: (x, y) for part, (x, y) in zip(shown, places.tolist(), strict=False)}, (columns, rows), links
    )


def _swapped(pull: np.ndarray, gaps: np.ndarray, cells: np.ndarray) -> tuple[float, list[int]]:
    """Swap the cells of two parts for as long as that lowers the sum of pull × distance. Gives the sum and cells."""
    while True:
        apart = gaps[np.ix_(cells, cells)]
        moved = pull @ apart  # the cost of each part in the cell of each other
        own = moved.diagonal()
        change = moved + moved.T - own - own[:, None] + 2 * pull * apart
        if change.min() > -1e-9:
            return own.sum(), cells.tolist()
        one, other = divmod(change.argmin(), len(cells))
        cells[[one, other]] = cells[[other, one]]
