"""Neighbour lists for many items: faiss proposes candidates from compressed vectors, and true distances rank them."""

from typing import Any

import faiss
import numpy as np

from msnn_gui.clustering.neighbours.ranking import best_of
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats, View
from msnn_gui.compiled import kernel
from msnn_gui.progress import Progress, parallel_map, spans

MOST_DIMENSIONS = 192
MOST_CODES = 64  # for each item; a wider vector is padded to a multiple of this
CELLS_PROBED = 16
CANDIDATES_PER_NEIGHBOUR = 3
TRAINING_ITEMS = 16_000


def search(view: View, count: int, progress: Progress | None, stage: str) -> Indices:
    points = _compressed(view.rows)
    cells = round(1.5 * len(view) ** 0.5)
    index: Any = faiss.index_factory(points.shape[1], f"IVF{cells},PQ{min(points.shape[1], MOST_CODES)}x4fs")
    index.cp.niter, index.pq.cp.niter, index.cp.min_points_per_centroid = 4, 5, 1
    index.nprobe = max(CELLS_PROBED, 20 * count * cells // len(view))
    index.train(np.ascontiguousarray(points[:: 1 + len(view) // TRAINING_ITEMS]))
    index.add(points)
    # Items of one cell have the same candidates, which then stay in the processor's cache.
    sizes = [index.invlists.list_size(cell) for cell in range(cells)]
    order = np.concatenate(
        [faiss.rev_swig_ptr(index.invlists.get_ids(n), size) for n, size in enumerate(sizes) if size]
    )
    places = np.append(np.argsort(order), -1).astype(np.int32)
    points, rows = points[order], view.rows[order]

    def search_block(span: tuple[int, int]) -> Indices:
        faiss.omp_set_num_threads(1)
        candidates = places[index.search(points[span[0] : span[1]], CANDIDATES_PER_NEIGHBOUR * count)[1]]
        return best_of(
            _similarities(rows, span[0], candidates, view.metric == "l1"), candidates, span[0], count, len(view)
        )

    found = np.empty((len(view), count), dtype=np.int32)
    blocks = parallel_map(search_block, spans(len(view), 512), progress, stage)
    found[order] = np.append(order, -1).astype(np.int32)[np.concatenate(list(blocks))]
    return found


def _compressed(rows: Floats) -> Floats:
    """The leading principal components, mixed so that every coordinate deserves its four bits equally."""
    sample = rows[:: 1 + len(rows) // TRAINING_ITEMS]
    mean = sample.mean(axis=0)
    sample, random = sample - mean, np.random.default_rng(0)
    basis = random.standard_normal((rows.shape[1], min(rows.shape[1], MOST_DIMENSIONS)), np.float32)
    for _ in range(3 if rows.shape[1] > MOST_DIMENSIONS else 0):
        basis = np.linalg.qr(sample.T @ (sample @ basis))[0]
    width = basis.shape[1] if basis.shape[1] <= MOST_CODES else MOST_CODES * -(-basis.shape[1] // MOST_CODES)
    mixing = np.linalg.qr(random.standard_normal((width, basis.shape[1]), np.float32))[0]
    projection = np.linalg.qr(basis)[0] @ mixing.T
    return rows @ projection - mean @ projection


@kernel
def _similarities(rows: Floats, first_item: int, candidates: Indices, manhattan: bool) -> Floats:
    """Negated distances. Rows under cosine have unit length, so squared distance ranks them as cosine does."""
    result = np.full(candidates.shape, -np.inf, dtype=np.float32)
    for query in range(len(candidates)):
        item = np.uint64(first_item + query)
        for place in range(candidates.shape[1]):
            if candidates[query, place] >= 0:
                other, total = np.uint64(candidates[query, place]), np.float32(0)
                for feature in range(rows.shape[1]):
                    gap = rows[item, feature] - rows[other, feature]
                    total += abs(gap) if manhattan else gap * gap
                result[query, place] = -total
    return result
