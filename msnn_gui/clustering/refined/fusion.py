"""One weighted graph from the sources' lists."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from msnn_gui.clustering.neighbours.partition import partition
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats
from msnn_gui.compiled import kernel
from msnn_gui.progress import Progress, parallel_map, spans

RANK_POWER = 0.4
CONSENSUS_POWER = 2.4  # above 1, a neighbour under several sources outweighs as many under one each


def fuse(
    lists: Sequence[Indices], weights: Floats, absent: NDArray[np.bool_], progress: Progress
) -> tuple[Indices, Floats]:
    """Each item's strongest links, strongest first, and their strengths. `weights` and `absent` are sources × items."""
    items, depth = len(lists[0]), max(one.shape[1] for one in lists)
    by_rank = (np.log((depth + 1) / np.arange(1, depth + 1)) ** RANK_POWER).astype(np.float32)
    silences = {n: silent for n, silent in enumerate(absent) if silent.any()}

    def votes(span: tuple[int, int]) -> tuple[Indices, Floats]:
        rows = slice(*span)
        ends = np.hstack([one[rows, 1:] for one in lists])
        sizes = np.hstack([weights[n, rows, None] * by_rank[1 : one.shape[1]] for n, one in enumerate(lists)])
        if silences:
            # Or items that all have captions would be closer than a pair of which one has none.
            unable = sum(weights[n, rows, None] * silent[ends] for n, silent in silences.items())
            sizes /= np.maximum(1 - unable / np.maximum(weights[:, rows].sum(axis=0), 1e-9)[:, None], 0.2)
        return _strongest(np.arange(len(ends) + 1) * ends.shape[1], ends.ravel(), sizes.ravel(), items, depth)

    ends, sizes = map(np.concatenate, zip(*parallel_map(votes, spans(items, 2048), progress), strict=True))
    both_ways = graph_of(ends, sizes)

    def links(span: tuple[int, int]) -> tuple[Indices, Floats]:
        starts = both_ways.indptr[span[0] : span[1] + 1].astype(np.int64)
        return _strongest(starts, both_ways.indices, both_ways.data, items, depth)

    ends, sizes = map(np.concatenate, zip(*parallel_map(links, spans(items, 2048), progress), strict=True))
    return ends, sizes ** np.float32(CONSENSUS_POWER)


def graph_of(ends: Indices, strengths: Floats) -> Any:
    """The symmetric graph of items × links arrays. A link to -1 is none."""
    real = (ends >= 0) & (strengths > 0)
    starts = np.concatenate([[0], np.cumsum(real.sum(axis=1))]).astype(np.int32)
    directed = sparse.csr_array((strengths[real], ends[real], starts), shape=(len(ends), len(ends)))
    return directed + directed.T.tocsr()


def _strongest(starts: Any, ends: Indices, sizes: Floats, items: int, count: int) -> tuple[Indices, Floats]:
    """For each row, the `count` ends whose sizes have the largest sums, in falling order, and those sums."""
    keys = np.zeros((len(starts) - 1, count), dtype=np.int64)
    _sum_rows(starts, ends, sizes, items, keys)
    keys.sort(axis=1)
    keys = keys[:, ::-1]
    return (keys & 0xFFFFFFFF).astype(np.int32) - 1, (keys >> 32).astype(np.int32).view(np.float32)


@kernel
def _sum_rows(starts: Any, ends: Indices, sizes: Floats, items: int, keys: Any) -> None:
    """A key is the bits of a sum, which order as the sum does, above its end plus one."""
    sums, found = np.zeros(items, dtype=np.float32), np.empty(items, dtype=np.int64)
    bits = sums.view(np.int32)
    for row in range(len(keys)):
        count = 0
        for entry in range(starts[row], starts[row + 1]):
            end = ends[entry]
            if end >= 0 and sizes[entry] > 0:
                found[count] = end
                count += sums[end] == 0
                sums[end] += sizes[entry]
        for place in range(count):
            end = found[place]
            found[place], sums[end] = (np.int64(bits[end]) << 32) | (end + 1), 0
        first = max(count - keys.shape[1], 0)
        if first:
            partition(found[:count], first)
        for place in range(first, count):
            keys[row, place - first] = found[place]
