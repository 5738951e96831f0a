"""Choosing some of a class's images, and sharing images out among new splits."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from msnn_gui.progress import Progress


def most_typical(vectors: NDArray[np.float32], count: int) -> list[int]:
    """The positions of the rows that are most like the rest. Rows have unit length."""
    return np.argsort(-(vectors @ vectors.mean(axis=0)), kind="stable")[:count].tolist()


def most_varied(vectors: NDArray[np.float32], count: int, progress: Progress) -> list[int]:
    """The most typical row, and then again and again the one least like any chosen so far."""
    chosen = most_typical(vectors, min(count, 1))
    nearest = np.full(len(vectors), -np.inf)
    while len(chosen) < min(count, len(vectors)):
        progress.check()
        nearest = np.maximum(nearest, vectors @ vectors[chosen[-1]])
        nearest[chosen[-1]] = np.inf
        chosen.append(int(nearest.argmin()))
    return chosen


def apportioned(total: int, sizes: Sequence[int]) -> list[int]:
    """`total` in proportion to `sizes`, by largest remainder."""
    exact = np.multiply(sizes, min(total, sum(sizes))) / sum(sizes)
    shares = exact.astype(int)
    shares[np.argsort(shares - exact, kind="stable")[: min(total, sum(sizes)) - shares.sum()]] += 1
    return shares.tolist()


def new_splits(labels: Mapping[int, str], together: Sequence[Sequence[int]], shares: Sequence[float]) -> dict[int, int]:
    """A split for each labelled image, such that each class has about these shares and no set is separated.

    The sets in `together` may overlap. Images are dealt out in the order of `labels`, the largest sets first.
    """
    leader: dict[int, int] = {}

    def find(image: int) -> int:
        while (above := leader.get(image, image)) != image:
            leader[image] = image = leader.get(above, above)
        return image

    for first, *others in together:
        for other in others:
            leader[find(other)] = find(first)
    units = defaultdict(list)
    for image in labels:
        units[find(image)].append(image)
    owed = {label: np.multiply(shares, size / sum(shares)) for label, size in Counter(labels.values()).items()}
    splits = {}
    for unit in sorted(units.values(), key=len, reverse=True):
        split = int(np.sum([owed[labels[image]] for image in unit], axis=0).argmax())
        for image in unit:
            owed[labels[image]][split] -= 1
            splits[image] = split
    return splits
