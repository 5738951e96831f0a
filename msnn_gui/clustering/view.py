"""One source's vectors, and how near they are to each other."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from msnn_gui.compiled import kernel
from msnn_gui.progress import spans

Floats = NDArray[np.float32]
Metric = Literal["cosine", "l1", "l2"]

TOO_FEW_TO_COMPILE = 500  # items; NumPy is done with them long before a kernel is compiled
TILE = 256  # items whose distances are summed together; their columns stay in the processor's cache


@dataclass(frozen=True, eq=False)
class View:
    """Items × features, dense or sparse.

    A row of NaN, or of zeros under cosine, is silent: that item has no neighbours here, and is nobody's neighbour.
    """

    vectors: Any
    metric: Metric

    def __len__(self) -> int:
        return self.vectors.shape[0]

    @cached_property
    def present(self) -> NDArray[np.bool_]:
        if self.metric != "cosine":
            return ~np.isnan(self.rows[:, 0])
        return np.diff(self.rows.indptr) > 0 if self.is_sparse else self.rows.any(axis=1)

    @property
    def is_sparse(self) -> bool:
        return self.metric == "cosine" and sparse.issparse(self.vectors)

    @cached_property
    def rows(self) -> Any:
        """The vectors as they are compared: 32-bit, and of unit length under cosine."""
        if self.is_sparse:
            rows = sparse.csr_array(self.vectors, dtype=np.float64, copy=True)
            rows.sum_duplicates()
            rows.eliminate_zeros()
            rows.data /= np.repeat(np.sqrt(rows.power(2).sum(axis=1)), np.diff(rows.indptr))
            return rows.astype(np.float32)
        dense = self.vectors.toarray() if sparse.issparse(self.vectors) else np.asarray(self.vectors)
        if self.metric != "cosine":
            return np.ascontiguousarray(dense, dtype=np.float32)
        dense = dense.astype(np.float32) if dense.dtype == np.float16 else dense
        lengths = np.sqrt(np.einsum("ij,ij->i", dense, dense, dtype=np.float64))
        scale = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
        rows = np.multiply(dense, scale[:, None], out=np.empty(dense.shape, np.float32), casting="unsafe")
        rows[scale == 0] = 0
        return rows

    def take(self, items: NDArray[np.integer]) -> "View":
        return View(self.vectors[np.asarray(items)], self.metric)

    def similarity(self, query: "View") -> Floats:
        """Each item's mean similarity to the query's rows. Higher is nearer; -inf where either side is silent."""
        asked = query.rows[query.present]
        if not asked.shape[0]:
            return np.full(len(self), -np.inf, dtype=np.float32)
        if self.metric == "cosine":
            mean = self.rows @ np.asarray(asked.mean(axis=0), dtype=np.float32).ravel()
        else:
            mean = self.similarities(asked[:: 1 + len(asked) // 16]).mean(axis=0)
        return np.where(self.present, mean, -np.inf).astype(np.float32)

    def similarities(self, queries: Any, out: Floats | None = None) -> Floats:
        """Queries × items, for queries in the form of `rows`. Sparse rows that share nothing get -inf."""
        result = np.empty((queries.shape[0], len(self)), dtype=np.float32) if out is None else out
        if self.metric == "cosine" and not self.is_sparse:
            return np.matmul(queries, self.rows.T, out=result)
        if len(self) <= TOO_FEW_TO_COMPILE and self.is_sparse:
            result[:] = _shared_only(queries @ self.rows.T)
        elif len(self) <= TOO_FEW_TO_COMPILE:
            for row, query in zip(result, queries, strict=True):
                row[:] = self._negated_lengths(self.rows - query)
        elif self.is_sparse:
            columns = self._columns
            _sparse_products(
                queries.indptr, queries.indices, queries.data, columns.indptr, columns.indices, columns.data, result
            )
        else:
            _negated_distances(queries, self._columns, self.metric == "l2", result)
        return result

    def between(self, queries: NDArray[np.int32], items: NDArray[np.int32]) -> Floats:
        """Similarities of some of the items to some others."""
        first, second = self.rows[queries], self.rows[items]
        if self.metric != "cosine":
            return View(second, self.metric).similarities(first)
        return _shared_only(first @ second.T) if self.is_sparse else first @ second.T

    def pairs(self, first: NDArray[np.integer], second: NDArray[np.integer]) -> Floats:
        """The similarity of each of the first items to the second item in the same place."""
        result = np.empty(len(first), dtype=np.float32)
        for start, stop in spans(len(first), 50_000 if self.is_sparse else 1 + 200_000 // self.rows.shape[1]):
            one, other = self.rows[first[start:stop]], self.rows[second[start:stop]]
            if self.metric == "cosine":
                result[start:stop] = (one * other).sum(axis=1)
            else:
                result[start:stop] = self._negated_lengths(one - other)
        return result

    def _negated_lengths(self, differences: Floats) -> Floats:
        return -(np.abs if self.metric == "l1" else np.square)(differences).sum(axis=1)

    @cached_property
    def _columns(self) -> Any:
        if self.is_sparse:
            return self.rows.tocsc()
        padded = np.zeros(np.add(self.rows.shape, (-len(self) % TILE, -self.rows.shape[1] % 4)), dtype=np.float32)
        padded[: len(self), : self.rows.shape[1]] = self.rows
        return np.ascontiguousarray(padded.reshape(-1, TILE, padded.shape[1]).swapaxes(1, 2))


def _shared_only(products: Any) -> Floats:
    dense = products.toarray()
    return np.where(dense != 0, dense, np.float32(-np.inf))


@kernel
def _sparse_products(
    starts: Any, features: Any, values: Floats, column_starts: Any, items: Any, column_values: Floats, result: Floats
) -> None:
    for query in range(len(result)):
        row = result[query]
        row[:] = 0
        for entry in range(starts[query], starts[query + 1]):
            feature, value = features[entry], values[entry]
            for other in range(column_starts[feature], column_starts[feature + 1]):
                row[np.uint32(items[np.uint64(other)])] += value * column_values[np.uint64(other)]
        for item in range(len(row)):
            row[item] = row[item] if row[item] != 0 else np.float32(-np.inf)


@kernel
def _negated_distances(queries: Floats, tiles: Floats, squared: bool, result: Floats) -> None:
    """`tiles` is tiles × features × items. Four features at a time against a tile is what vectorises best."""
    _, features, width = tiles.shape
    point, total = np.zeros(features, dtype=np.float32), np.empty(width, dtype=np.float32)
    for tile in range(len(tiles)):
        for query in range(len(queries)):
            for feature in range(queries.shape[1]):
                point[feature] = queries[query, feature]
            for i in range(width):
                total[i] = 0
            for k in range(0, features, 4):
                p, q, r, s = point[k], point[k + 1], point[k + 2], point[k + 3]
                a, b, c, d = tiles[tile, k], tiles[tile, k + 1], tiles[tile, k + 2], tiles[tile, k + 3]
                if squared:
                    for i in range(width):
                        w, x, y, z = a[i] - p, b[i] - q, c[i] - r, d[i] - s
                        total[i] += w * w + x * x + y * y + z * z
                else:
                    for i in range(width):
                        total[i] += abs(a[i] - p) + abs(b[i] - q) + abs(c[i] - r) + abs(d[i] - s)
            for i in range(min(width, result.shape[1] - tile * width)):
                result[query, np.uint64(tile * width + i)] = -total[i]
