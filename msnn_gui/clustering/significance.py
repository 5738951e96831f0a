"""The paper's measures (Hamzaoui, Joly and Boujemaa, 2010, section 3), and the test against chance.

A *draw* is one entry in a member's neighbour list, and a *hit* is a draw that is a member too. An item's own place
in its list is no draw. SR and SI both follow from those two counts.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.result import Indices
from msnn_gui.compiled import kernel

Doubles = NDArray[np.float64]

FALSE_ALARMS = 0.01  # clusters that pure noise may be expected to give


@kernel
def set_correlation(shared: float, first: float, second: float, items: float) -> float:
    """Equation 3.1, from the sizes of two sets and of their intersection."""
    spread = first * second * (1 - first / items) * (1 - second / items)
    return (shared - first * second / items) / math.sqrt(spread) if spread > 0 else 1.0


@kernel
def significance(hits: float, draws: float, lists: float, members: float, population: float) -> float:
    """SI under one source (equation 3.3): standard deviations of `hits` above chance, for draws from `lists` lists.

    `members` and `population` count only the items that the source is not silent about.
    """
    if draws <= 0 or members < 2 or members >= population:
        return 0.0
    chance = (members - 1) / (population - 1)
    variance = draws * chance * (1 - chance) * (population - 1 - draws / lists) / (population - 2)
    return (hits - draws * chance) / math.sqrt(variance) if variance > 0 else 0.0


@kernel
def select_sources(significances: Doubles, order: NDArray[np.int64]) -> tuple[float, int]:
    """SSI (equations 3.4 to 3.6) and how many sources reach it. Fills `order` with the sources, strongest first."""
    for source in range(len(significances)):
        place = source
        while place and significances[order[place - 1]] < significances[source]:
            order[place] = order[place - 1]
            place -= 1
        order[place] = source
    best, count, total = -np.inf, 0, 0.0
    for place in range(len(order)):
        total += significances[order[place]]
        score = total / math.sqrt(place + 1)
        if score > best:
            best, count = score, place + 1
    return best, count


def selection(significances: Doubles) -> tuple[float, tuple[int, ...]]:
    """SSI, and the sources that reach it, strongest first."""
    order = np.empty(len(significances), dtype=np.int64)
    score, count = select_sources(significances, order)
    return score, tuple(order[:count].tolist())


@kernel
def surprise(hits: float, draws: float, expected: float) -> float:
    """Chernoff's bound on -ln P(so many hits by chance). The true tail is much heavier than a Gaussian's."""
    if hits <= expected or expected <= 0:
        return 0.0
    misses = draws - hits
    return hits * math.log(hits / expected) + (misses * math.log(misses / (draws - expected)) if misses > 0 else 0.0)


def list_lengths(lists: Sequence[Indices]) -> Indices:
    """Sources × items: how many neighbours each list has besides its own item."""
    return np.array([np.count_nonzero(one[:, 1:] >= 0, axis=1) for one in lists], dtype=np.int32)
