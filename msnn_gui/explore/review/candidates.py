"""The few pairs of images that are worth comparing, and the sets that confirmed pairs make."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from msnn_gui.clustering.neighbours.search import nearest
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats, View
from msnn_gui.explore.review.placement import spectra
from msnn_gui.explore.review.sketches import Sketches
from msnn_gui.progress import Progress, spans

Pairs = NDArray[np.int32]  # pairs × 2

BY_LAYOUT = 6  # candidates for each image
LEAST_LAYOUT = 0.92  # cosine


def alike_in_layout(sketches: Sketches, images: Indices, progress: Progress) -> Pairs:
    """Finds whole pictures however they are mirrored, turned, toned or blurred, with no learned model."""
    view = View(np.concatenate([_layout(sketches["grey"][images[a:b]]) for a, b in spans(len(images), 4096)]), "cosine")
    pairs = pairs_of(nearest(view, BY_LAYOUT + 1, progress, "Looking for copies"))
    return images[pairs[cosines(view, pairs) >= LEAST_LAYOUT]]


def _layout(greys: NDArray[np.uint8]) -> Floats:
    """Mirroring changes only the signs of a spectrum, and a quarter turn transposes it."""
    size = np.abs(spectra(greys, 10))
    turned, upper = size.swapaxes(1, 2), np.triu_indices(10)
    level = greys.mean(axis=(1, 2), dtype=np.float32)[:, None] / 160  # all that tells blank pictures apart
    parts = [np.maximum(size, turned)[:, *upper], np.minimum(size, turned)[:, *upper]]
    return np.hstack([*(part - part.mean(axis=1, keepdims=True) for part in parts), np.cos(level), np.sin(level)])


def pairs_of(lists: Indices) -> Pairs:
    """Each item of ranked lists with each of its neighbours."""
    rows, places = np.nonzero(lists[:, 1:] >= 0)
    return distinct(np.stack([lists[rows, 0], lists[rows, places + 1]], axis=1))


def distinct(pairs: Pairs) -> Pairs:
    """Each pair once, the lower image first."""
    ordered = np.sort(pairs[pairs[:, 0] != pairs[:, 1]], axis=1).astype(np.int64)
    keys = np.unique(ordered[:, 0] << 32 | ordered[:, 1])
    return np.stack([keys >> 32, keys & 0xFFFFFFFF], axis=1).astype(np.int32)


def cosines(view: View, pairs: Pairs) -> Floats:
    result = np.empty(len(pairs), np.float32)
    for start, stop in spans(len(pairs), 4096):
        result[start:stop] = np.einsum("ij,ij->i", *view.rows[pairs[start:stop].T])
    return result


def components(pairs: Iterable[Iterable[int]], count: int) -> list[Indices]:
    """The sets of two or more that chains of pairs join."""
    ends = np.array(list(pairs), np.int32).reshape(-1, 2).T
    labels = connected_components(sparse.coo_array((np.ones(ends.shape[1]), tuple(ends)), (count, count)), False)[1]
    joined = np.flatnonzero(np.bincount(labels)[labels] > 1).astype(np.int32)
    joined = joined[np.argsort(labels[joined], kind="stable")]
    return np.split(joined, np.flatnonzero(np.diff(labels[joined])) + 1) if len(joined) else []


def partners(pairs: Iterable[Iterable[int]]) -> dict[int, list[int]]:
    found = defaultdict(list)
    for one, other in pairs:
        found[one].append(other)
        found[other].append(one)
    return found


def around_leaders(
    ranked: Iterable[int], near: dict[int, list[int]], belongs: Callable[[int, int], bool]
) -> Iterator[list[int]]:
    """Sets, best first, whose members each pass `belongs(leader, member)`: chains of likeness would drift far."""
    placed: set[int] = set()
    for leader in ranked:
        if leader in placed:
            continue
        members, tried = [leader], {leader}
        for member in members:  # grows as it is read
            for other in near[member]:
                if other not in tried and other not in placed and belongs(leader, other):
                    members.append(other)
                tried.add(other)
        placed.update(members)
        if len(members) > 1:
            yield members
