"""Ranked neighbour lists, the only form in which the clusterers see a source.

A source's lists are an items × depth array: the item itself, then its neighbours from the nearest, padded with -1.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from msnn_gui.clustering.partition import partition
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats, View
from msnn_gui.compiled import kernel
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress, parallel_map, spans

BLOCK_SIMILARITIES = 1 << 21  # held at once by each core
NO_KEY = np.iinfo(np.int64).min


def nearest(view: View, depth: int, progress: Progress | None = None, stage: str = "") -> Indices:
    """Exact lists. Ties fall in a different, fixed order for each item, so that they favour nobody."""
    lists = np.full((len(view), depth), -1, dtype=np.int32)
    lists[:, 0] = np.arange(len(view))
    present = np.flatnonzero(view.present).astype(np.int32)
    if len(present) > 1 and depth > 1:
        found = _search(view if len(present) == len(view) else view.take(present), depth - 1, progress, stage)
        lists[present, 1:] = np.where(found < 0, -1, present[found])
    return lists


def checked_lists(given: Any) -> Indices:
    """Someone else's lists, made safe for kernels that check no bounds. A repeated neighbour counts once."""
    if not isinstance(given, np.ndarray) or (given != np.rint(given)).any():
        raise UserError("Precomputed neighbours must be a dense array of whole numbers.")
    if given.min() < -1 or given.max() >= len(given):
        raise UserError(f"Precomputed neighbours must lie between -1 and {len(given) - 1}.")
    # Among identical items, a search may put a twin before the item itself.
    if ((given >= 0).any(axis=1) & (given != np.arange(len(given))[:, None]).all(axis=1)).any():
        raise UserError("Each row of precomputed neighbours must start with its own item.")
    return _tidied(np.ascontiguousarray(given, dtype=np.int32))


@kernel
def _tidied(lists: Indices) -> Indices:
    tidy = np.full((len(lists), max(lists.shape[1], 2)), -1, dtype=np.int32)
    seen = np.full(len(lists), -1, dtype=np.int32)
    for item in range(len(lists)):
        tidy[item, 0], seen[item], length = item, item, 1
        for neighbour in lists[item]:
            if neighbour >= 0 and seen[neighbour] != item:
                tidy[item, length], seen[neighbour] = neighbour, item
                length += 1
    return tidy


def _search(view: View, count: int, progress: Progress | None, stage: str) -> Indices:
    everyone = np.arange(len(view), dtype=np.int32)[None]

    def search_block(span: tuple[int, int]) -> Indices:
        similarities = view.similarities(view.rows[span[0] : span[1]])
        return best_of(similarities, everyone, span[0], count, len(view))

    view.similarities(view.rows[:1])  # prepares the columns once, before the threads ask for them
    blocks = spans(len(view), int(np.clip(BLOCK_SIMILARITIES // len(view), 64, 512)))
    with one_blas_thread():
        return np.concatenate(list(parallel_map(search_block, blocks, progress, stage)))


@contextmanager
def one_blas_thread() -> Iterator[None]:
    with threadpool_limits(1, user_api="blas"):
        yield


def best_of(similarities: Floats, candidates: Indices, first_item: int, count: int, items: int) -> Indices:
    """The `count` best candidates of each row but its own item. `candidates` has one row for all, or one for each."""
    index_mask = (1 << items.bit_length()) - 1
    keys = np.full((len(similarities), count + count // 2 + 2), NO_KEY)
    _shortlist(similarities, candidates, first_item, count, index_mask, keys)
    keys.sort(axis=1)
    best = keys[:, : -count - 1 : -1]
    return np.where(best == NO_KEY, -1, best & index_mask).astype(np.int32)


@kernel
def _shortlist(
    similarities: Floats, candidates: Indices, first_item: int, count: int, index_mask: int, keys: NDArray[np.int64]
) -> None:
    """Fill `keys` with a few more than the best of each row. A key is the similarity, a tie-breaker and the item."""
    width = similarities.shape[1]
    maxima = np.empty(3 * (count + 1), dtype=np.float32)
    found = np.empty(width, dtype=np.int64)
    for row in range(len(similarities)):
        values, item = similarities[row], first_item + row
        floor = _floor_of_best(values, count + 1, maxima)
        bits, names, size = values.view(np.int32), candidates[row % len(candidates)], 0
        for column in range(width):
            if values[column] >= floor and names[column] != item:
                ordered = np.int64(bits[column] ^ ((bits[column] >> 31) & 0x7FFFFFFF))
                mixed = (np.int64(names[column]) * 0x9E3779B1 + item * 0x85EBCA6B) & 0xFFFFFFFF
                mixed = ((mixed ^ (mixed >> 15)) * 0x2C1B3C6D) & 0xFFFFFFFF
                mixed = ((mixed ^ (mixed >> 12)) * 0x297A2D39) & 0xFFFFFFFF
                found[size] = (ordered << 32) | (mixed & ~index_mask) | names[column]
                size += 1
        start = max(size - keys.shape[1], 0)
        if start:
            partition(found[:size], start)
        for place in range(start, size):
            keys[row, place - start] = found[place]


@kernel
def _floor_of_best(values: Floats, count: int, maxima: Floats) -> float:
    """A value that at least `count` reach, and few more: the count-th highest among the maxima of several groups."""
    lowest = np.float32(-3e38)
    if len(values) < 2 * len(maxima):
        return lowest
    maxima[:] = lowest
    for start in range(0, len(values), len(maxima)):
        piece = values[start : start + len(maxima)]
        for group in range(len(piece)):
            maxima[group] = piece[group] if piece[group] > maxima[group] else maxima[group]
    partition(maxima, len(maxima) - count)
    return maxima[len(maxima) - count]
