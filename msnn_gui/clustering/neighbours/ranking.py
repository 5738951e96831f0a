"""The best few of each row of similarities. Ties fall in a different, fixed order for each item, favouring nobody."""

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.neighbours.partition import partition
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats
from msnn_gui.compiled import kernel

NO_KEY = np.iinfo(np.int64).min


def best_of(
    similarities: Floats, queries: Indices, candidates: Indices, count: int, items: int
) -> tuple[Indices, Floats]:
    """For each query, the `count` best candidates but itself, and their similarities, from queries × candidates."""
    index_mask = (1 << items.bit_length()) - 1
    keys = np.full((len(similarities), count + count // 2 + 2), NO_KEY)
    _shortlist(similarities, queries, candidates, count, index_mask, keys)
    keys.sort(axis=1)
    best = keys[:, : -count - 1 : -1]
    bits, none = (best >> 32).astype(np.int32), best == NO_KEY
    bits ^= (bits >> 31) & 0x7FFFFFFF
    return np.where(none, -1, best & index_mask).astype(np.int32), np.where(none, -np.inf, bits.view(np.float32))


@kernel
def _shortlist(
    similarities: Floats, queries: Indices, names: Indices, count: int, index_mask: int, keys: NDArray[np.int64]
) -> None:
    """Fill `keys` with a few more than the best of each row. A key is the similarity, a tie-breaker and the item."""
    width = similarities.shape[1]
    maxima = np.empty(3 * (count + 1), dtype=np.float32)
    found = np.empty(width, dtype=np.int64)
    for row in range(len(similarities)):
        values, item = similarities[row], np.int64(queries[row])
        floor = _floor_of_best(values, count + 1, maxima)
        bits, size = values.view(np.int32), 0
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
def _floor_of_best(values: Floats, count: int, maxima: Floats) -> np.float32:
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
