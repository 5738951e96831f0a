"""k-means under cosine similarity, for visual words, region features and contexts alike."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from msnn_gui.progress import Progress, spans

Floats = NDArray[np.float32]
Indices = NDArray[np.int32]

_BLOCK = 4_000_000  # similarities held at once


def unit(vectors: NDArray[np.number]) -> Floats:
    """Scale along the last axis to length 1. Zeros stay zeros."""
    floats = np.asarray(vectors, np.float32)
    return floats / np.maximum(np.linalg.norm(floats, axis=-1, keepdims=True), np.float32(1e-12))


def tally(
    rows: NDArray[np.integer],
    columns: NDArray[np.integer],
    weights: NDArray[np.number] | None = None,
    shape: tuple[int, ...] | None = None,
) -> sparse.csr_array:
    """A table with the total weight of each (row, column) pair, or its count if `weights` is None."""
    return sparse.csr_array((np.ones(len(rows), np.int64) if weights is None else weights, (rows, columns)), shape)


def turns(groups: NDArray[np.integer]) -> NDArray[np.intp]:
    """For each item, how many of its group come before it."""
    order = np.argsort(groups, kind="stable")
    found = np.empty(len(groups), np.intp)
    found[order] = np.arange(len(groups)) - np.searchsorted(groups[order], groups[order])
    return found


def split(items: Indices, groups: NDArray[np.integer], count: int = 0) -> list[Indices]:
    """The items of each group, in their order."""
    return np.split(items[np.argsort(groups, kind="stable")], np.cumsum(np.bincount(groups, minlength=count))[:-1])


def nearest(vectors: NDArray[np.number], centres: Floats, progress: Progress | None = None) -> Indices:
    """The centre at the smallest angle to each vector. The centres have unit length."""
    found = np.empty(len(vectors), np.int32)
    for start, stop in spans(len(vectors), max(1, _BLOCK // len(centres))):
        if progress:
            progress.check()
        found[start:stop] = (vectors[start:stop].astype(np.float32, copy=False) @ centres.T).argmax(axis=1)
    return found


def cosine_kmeans(vectors: Floats, centres: Floats, progress: Progress | None = None, rounds: int = 30) -> Floats:
    """Move `centres` until no vector changes its nearest one. Both have unit rows; centres left empty are dropped."""
    groups = np.full(len(vectors), -1, np.int32)
    for _ in range(rounds):
        before, groups = groups, nearest(vectors, centres, progress)
        if np.array_equal(before, groups):
            break
        members = tally(
            groups, np.arange(len(vectors)), np.ones(len(vectors), np.float32), (len(centres), len(vectors))
        )
        centres = unit(members @ vectors)[np.bincount(groups, minlength=len(centres)) > 0]
    return centres


def spread_centres(vectors: Floats, count: int, seed: int, given: Floats | None = None) -> Floats:
    """Greedy k-means++: add rows of `vectors` to the `given` centres until there are `count`, or no row is new."""
    random = np.random.default_rng(seed)
    centres = list(vectors[random.integers(len(vectors), size=1)] if given is None else given)
    gaps = 1 - (vectors @ np.transpose(centres)).max(axis=1)
    while len(centres) < count and gaps.max() > 1e-5:
        chances = np.maximum(gaps, 0, dtype=np.float64)
        tried = vectors[random.choice(len(vectors), 6, p=chances / chances.sum())]
        outcomes = np.minimum(gaps, 1 - tried @ vectors.T)
        best = outcomes.sum(axis=1).argmin()
        centres.append(tried[best])
        gaps = outcomes[best]
    return np.array(centres)
