"""Ranked neighbour lists.

A source's lists are an items × depth array: the item itself, then its neighbours from the nearest, padded with -1.
"""

import threading
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.neighbours.approximate import Cells
from msnn_gui.clustering.neighbours.ranking import best_of
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.threads import serial_blas
from msnn_gui.clustering.view import Floats, View
from msnn_gui.progress import Progress, parallel_map, spans

EXACT_PER_NEIGHBOUR = 80  # items, for each place in the lists; for sparse vectors, four times as many
BLOCK_SIMILARITIES = 1 << 21  # held at once by each core
FEW_QUERIES = 200  # are compared with everything sooner than cells are made
WORTH_UPDATING = 0.1  # the share of items that may have come or gone

Record = Callable[[Indices, Indices, Floats], None]


def nearest(view: View, depth: int, progress: Progress | None = None, stage: str = "", exact: bool = False) -> Indices:
    """Exact lists for a few thousand items, and nearly exact ones for more."""
    return search(view, depth, progress, stage, exact)[0]


def updated(
    view: View, old_lists: Indices, old_rows: Indices, progress: Progress | None = None, stage: str = ""
) -> Indices:
    """The lists after items came and went. `old_rows` has each item's row in `old_lists`, or -1 if it is new.

    A list that lost neighbours is shorter, until it has lost a quarter and is searched for again.
    """
    depth, kept, new = old_lists.shape[1], np.flatnonzero(old_rows >= 0), np.flatnonzero(old_rows < 0)
    if _is_small(view, depth) or len(new) + len(old_lists) - len(kept) > WORTH_UPDATING * len(view):
        return nearest(view, depth, progress, stage)
    numbers = np.full(len(old_lists) + 1, -1, dtype=np.int32)
    numbers[old_rows[kept]] = kept
    lists = np.full((len(view), depth), -1, dtype=np.int32)
    lists[kept] = numbers[old_lists[old_rows[kept]]]
    lists[:, 0] = np.arange(len(view))
    holed = np.flatnonzero(((lists[:, :-1] < 0) & (lists[:, 1:] >= 0)).any(axis=1))
    lists[holed] = np.take_along_axis(lists[holed], np.argsort(lists[holed] < 0, axis=1, kind="stable"), axis=1)
    again = (old_rows < 0) | (lists[:, 3 * depth // 4] < 0) & view.present
    # Deeper than is kept, because an item may be in the lists of more items than it lists.
    found = search(view, 3 * depth, progress, stage, only=again)[0]
    lists[again] = found[:, :depth]
    found = found[old_rows[again] < 0]
    newcomers, places = np.nonzero((found >= 0) & ~again[found])
    _insert(view, lists, found[newcomers, places], found[newcomers, 0])
    return lists


def _insert(view: View, lists: Indices, rows: Indices, newcomers: Indices) -> None:
    """Put each newcomer in its place in a row, if it is nearer than the last item there."""
    similarities = view.pairs(rows, newcomers)
    low, high = np.ones(len(rows), dtype=np.intp), np.count_nonzero(lists >= 0, axis=1)[rows] - 1
    near = similarities > view.pairs(rows, lists[rows, high])
    rows, newcomers, similarities, low, high = rows[near], newcomers[near], similarities[near], low[near], high[near]
    while (low < high).any():
        middle = (low + high) // 2
        nearer = similarities > view.pairs(rows, lists[rows, middle])
        low, high = np.where(nearer, low, np.minimum(middle + 1, high)), np.where(nearer, middle, high)
    changed, which = np.unique(rows, return_inverse=True)
    order, depth = np.lexsort((-similarities, low, which)), lists.shape[1]
    longer = np.insert(lists[changed].ravel(), (which * depth + low)[order], newcomers[order])
    lengths = depth + np.bincount(which)
    lists[changed] = longer[(np.cumsum(lengths) - lengths)[:, None] + np.arange(depth)]


def _is_small(view: View, depth: int) -> bool:
    return len(view) <= EXACT_PER_NEIGHBOUR * max(depth, 64) * (4 if view.is_sparse else 1)


def search(
    view: View,
    depth: int,
    progress: Progress | None = None,
    stage: str = "",
    exact: bool = False,
    only: NDArray[np.bool_] | None = None,
) -> tuple[Indices, Floats]:
    """The lists of all items or `only` some, and each neighbour's similarity, which is -inf for the item itself."""
    items = np.arange(len(view), dtype=np.int32) if only is None else np.flatnonzero(only).astype(np.int32)
    lists, similarities = np.full((len(items), depth), -1, np.int32), np.full((len(items), depth), -np.inf, np.float32)
    lists[:, 0] = items
    present, asked = np.flatnonzero(view.present).astype(np.int32), view.present[items]
    if len(present) < 2 or depth < 2 or not asked.any():
        return lists, similarities
    queries, rows = np.searchsorted(present, items[asked]).astype(np.int32), np.full(len(present), -1)
    rows[queries], numbers = np.flatnonzero(asked), np.append(present, np.int32(-1))
    view = view if len(present) == len(view) else view.take(present)

    def record(block: Indices, candidates: Indices, values: Floats) -> None:
        best, similarities[rows[block], 1:] = best_of(values, block, candidates, depth - 1, len(view))
        lists[rows[block], 1:] = numbers[best]

    with serial_blas():
        if exact or _is_small(view, depth) or len(queries) < FEW_QUERIES:
            _compare_all(view, queries, record, progress, stage)
        else:
            _compare_nearby(view, rows >= 0, depth - 1, record, progress, stage)
    return lists, similarities


def _compare_all(view: View, queries: Indices, record: Record, progress: Progress | None, stage: str) -> None:
    everyone = np.arange(len(view), dtype=np.int32)
    rows = int(np.clip(BLOCK_SIMILARITIES // len(view), 16 if view.is_sparse else 64, 512))
    buffers = threading.local()  # fresh memory for each block would cost more than the arithmetic

    def compare(span: tuple[int, int]) -> None:
        if not hasattr(buffers, "block"):
            buffers.block = np.empty((rows, len(view)), dtype=np.float32)
        block = queries[slice(*span)]
        record(block, everyone, view.similarities(view.rows[block], buffers.block[: len(block)]))

    view.similarities(view.rows[:1])  # prepares the columns once, before the threads ask for them
    list(parallel_map(compare, spans(len(queries), rows), progress, stage))


def _compare_nearby(
    view: View, asked: NDArray[np.bool_], count: int, record: Record, progress: Progress | None, stage: str
) -> None:
    cells = Cells(view, count, progress)

    def compare(span: tuple[int, int]) -> None:
        for cell in cells.members[slice(*span)]:
            if len(block := cell[asked[cell]]):
                candidates = cells.candidates(block)
                record(block, candidates, view.between(block, candidates))

    list(parallel_map(compare, spans(len(cells.members), 8), progress, stage))
