"""Ranked neighbour lists, the only form in which the clusterers see a source.

A source's lists are an items × depth array: the item itself, then its neighbours from the nearest, padded with -1.
"""

import threading

import numpy as np
from threadpoolctl import threadpool_limits

from msnn_gui.clustering.neighbours.ranking import best_of
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import View
from msnn_gui.progress import Progress, parallel_map, spans

MOST_EXACT = 15_000  # items; about where the index becomes twice as fast
BLOCK_SIMILARITIES = 1 << 21  # held at once by each core


def nearest(view: View, depth: int, progress: Progress | None = None, stage: str = "", exact: bool = False) -> Indices:
    """Exact lists, but for dense vectors of more than `MOST_EXACT` items."""
    lists = np.full((len(view), depth), -1, dtype=np.int32)
    lists[:, 0] = np.arange(len(view))
    present = np.flatnonzero(view.present).astype(np.int32)
    if len(present) < 2 or depth < 2:
        return lists
    view = view if len(present) == len(view) else view.take(present)
    with threadpool_limits(1, user_api="blas"):
        if exact or view.is_sparse or len(view) <= max(MOST_EXACT, 20 * depth):
            found = _search(view, depth - 1, progress, stage)
        else:
            from msnn_gui.clustering.neighbours.approximate import search

            found = search(view, depth - 1, progress, stage)
    lists[present, 1:] = np.append(present, np.int32(-1))[found]
    return lists


def _search(view: View, count: int, progress: Progress | None, stage: str) -> Indices:
    everyone = np.arange(len(view), dtype=np.int32)[None]
    rows = int(np.clip(BLOCK_SIMILARITIES // len(view), 16 if view.is_sparse else 64, 512))
    buffers = threading.local()  # fresh memory for each block would cost more than the arithmetic

    def search_block(span: tuple[int, int]) -> Indices:
        if not hasattr(buffers, "block"):
            buffers.block = np.empty((rows, len(view)), dtype=np.float32)
        similarities = view.similarities(view.rows[span[0] : span[1]], buffers.block[: span[1] - span[0]])
        return best_of(similarities, everyone, span[0], count, len(view))

    view.similarities(view.rows[:1])  # prepares the columns once, before the threads ask for them
    return np.concatenate(list(parallel_map(search_block, spans(len(view), rows), progress, stage)))
