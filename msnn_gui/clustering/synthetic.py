"""The paper's synthetic categories and sources (section 5.1)."""

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.result import Indices


def categories(
    random: np.random.Generator, items: int = 5000, count: int = 30, smallest: int = 20, largest: int = 200
) -> Indices:
    """Each item's category. Sizes run from `smallest` to `largest`, skewed as far as their sum requires."""
    steps = np.linspace(0, 1, count)
    ladders = (largest - (largest - smallest) * steps**power for power in np.geomspace(0.05, 20, 400))
    sizes = min(ladders, key=lambda sizes: abs(sizes.sum() - items))
    ends = np.rint(np.cumsum(sizes) * items / sizes.sum())
    return random.permutation(np.searchsorted(ends, np.arange(items), side="right")).astype(np.int32)


def normal_source(
    random: np.random.Generator, labels: Indices, t: float, r: float, depth: int = 200
) -> tuple[Indices, NDArray[np.bool_]]:
    """Neighbour lists, and for each category whether they work for it, as they do for a share `t`.

    Where they work, each neighbour comes from the item's category with probability `r`, until that is used up.
    """
    items, count = len(labels), labels.max() + 1
    works = random.permutation(count) < round(t * count)
    fellows = [np.flatnonzero(labels == category) for category in range(count)]
    lists = np.empty((items, depth), dtype=np.int32)
    for item, category in enumerate(labels):
        places = 1 + np.flatnonzero(random.random(depth - 1) < r * works[category])
        chosen = random.permutation(fellows[category][fellows[category] != item])[: len(places)]
        row = np.full(depth, -1)
        row[0], row[places[: len(chosen)]] = item, chosen
        anyone = random.choice(items, min(items, 2 * depth), replace=False)
        row[row < 0] = anyone[~np.isin(anyone, row, kind="table")][: depth - 1 - len(chosen)]
        lists[item] = row
    return lists, works


def perfect_source(random: np.random.Generator, labels: Indices, depth: int = 200) -> Indices:
    return normal_source(random, labels, 1, 1, depth)[0]


def random_source(random: np.random.Generator, labels: Indices, depth: int = 200) -> Indices:
    return normal_source(random, labels, 0, 0, depth)[0]
