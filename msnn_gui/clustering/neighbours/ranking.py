"""The best few of each row of similarities. Ties fall in a different, fixed order for each item, favouring nobody."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.neighbours.partition import partition
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import TOO_FEW_TO_COMPILE, Floats
from msnn_gui.compiled import kernel

NO_KEY = np.iinfo(np.int64).min


def best_of(
    similarities: Floats, queries: Indices, candidates: Indices, count: int, items: int
) -> tuple[Indices, Floats]:
    """For each query, the `count` best candidates but itself, and their similarities, from queries × candidates."""
    index_mask = (1 << items.bit_length()) - 1
    keys = np.full((len(similarities), count + count // 2 + 2), NO_KEY)
    if items > TOO_FEW_TO_COMPILE:
        _shortlist(similarities, queries, candidates, count, index_mask, keys)
    else:
        every = _key(
            similarities.view(np.int32).astype(np.int64),
            candidates.astype(np.int64),
            queries[:, None].astype(np.int64),
            index_mask,
        )
        keys = np.hstack([keys, np.where((similarities > -np.inf) & (candidates != queries[:, None]), every, NO_KEY)])
    keys.sort(axis=1)
    best = keys[:, : -count - 1 : -1]
    bits, none = (best >> 32).astype(np.int32), best == NO_KEY
    bits ^= (bits >> 31) & 0x7FFFFFFF
    return np.where(none, -1, best & index_mask).astype(np.int32), np.where(none, -np.inf, bits.view(np.float32))


def _key(bits: Any, name: Any, item: Any, index_mask: int) -> Any:
    """The bits of a similarity in an order that sorts, above a tie-breaker, above the name. All are of 64 bits."""
    mixed = (name * 0x9E3779B1 + item * 0x85EBCA6B) & 0xFFFFFFFF
    mixed = ((mixed ^ (mixed >> 15)) * 0x2C1B3C6D) & 0xFFFFFFFF
    mixed = ((mixed ^ (mixed >> 12)) * 0x297A2D39) & 0xFFFFFFFF
    return ((bits ^ ((bits >> 31) & 0x7FFFFFFF)) << 32) | (mixed & ~index_mask) | name


_compiled_key = kernel(_key)


@kernel
def _shortlist(
    similarities: Floats, queries: Indices, names: Indices, count: int, index_mask: int, keys: NDArray[np.int64]
) -> None:
    """Fill `keys` with a few more than the best of each row."""
    width = similarities.shape[1]
    maxima = np.empty(3 * (count + 1), dtype=np.float32)
    found = np.empty(width, dtype=np.int64)
    for row in range(len(similarities)):
        values, item = similarities[row], np.int64(queries[row])
        floor = _floor_of_best(values, count + 1, maxima)
        bits, size = values.view(np.int32), 0
        for column in range(width):
            if values[column] >= floor and names[column] != item:
                found[size] = _compiled_key(np.int64(bits[column]), np.int64(names[column]), item, index_mask)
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
