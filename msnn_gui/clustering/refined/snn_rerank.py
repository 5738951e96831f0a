"""Confirming neighbours by the neighbours that they share, so that a source falls silent where it is random."""

import math

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.methods import SEARCH_DEPTH
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats
from msnn_gui.compiled import kernel

NEAR = 16  # entries that make a neighbourhood
PROBES = 6  # nearest neighbours that an item's neighbourhood is compared with
PLAINLY_SHARED = 0.1  # a mean correlation with those that needs no further test
SURE = 4.0  # standard deviations, over a whole list
DEEPEST = 256
FEWEST_TO_DOUBT = 60  # items; among fewer, not even a perfect list can be told from chance


def reranked(lists: Indices) -> Indices:
    """Where near neighbours share little, the list is ranked again by what they share.

    A random list becomes empty, and its item leaves the other lists.
    """
    population = int(np.count_nonzero(lists[:, 1] >= 0))
    sharing = _sharing(lists, int(np.clip(population // 4, 3, NEAR)), population)
    doubtful = np.flatnonzero((sharing < PLAINLY_SHARED + (population + 1) ** -0.5) & (lists[:, 1] >= 0))
    confirmed = lists[:, :SEARCH_DEPTH].copy()
    if len(doubtful) and population >= FEWEST_TO_DOUBT:
        _rank_by_sharing(lists, min(DEEPEST, max(population // 3, 3)), population, doubtful, confirmed)
        speaks = np.append(confirmed[:, 1] >= 0, False)[confirmed]
        speaks[:, 0] = True
        order = np.argsort(~speaks, axis=1, kind="stable")
        confirmed = np.take_along_axis(np.where(speaks, confirmed, -1), order, axis=1)
    return confirmed


@kernel
def _shared(lists: Indices, other: int, depth: int, marks: NDArray[np.uint8]) -> tuple[int, int]:
    """How many of the first neighbours of `other` are marked, and how many there are."""
    neighbours, shared, length = lists[other], 0, 0
    for rank in range(np.uint64(1), np.uint64(min(depth, len(neighbours)))):
        shared += marks[np.uint64(neighbours[rank] + 1)]
        length += neighbours[rank] >= 0
    return shared, length


@kernel
def _mark(neighbours: Indices, marks: NDArray[np.uint8], value: int) -> int:
    count = 0
    for neighbour in neighbours:
        if neighbour >= 0:
            marks[neighbour + 1] = value
            count += 1
    return count


@kernel
def _sharing(lists: Indices, near: int, population: int) -> Floats:
    marks, result = np.zeros(len(lists) + 1, dtype=np.uint8), np.zeros(len(lists), dtype=np.float32)
    for item in range(len(lists)):
        chance = _mark(lists[item, :near], marks, 1) / max(population, 1)
        hits = draws = 0
        for other in lists[item, 1 : min(1 + PROBES, near)]:
            if other >= 0:
                shared, length = _shared(lists, other, near, marks)
                hits, draws = hits + shared, draws + length
        if draws and chance < 1:
            result[item] = (hits / draws - chance) / (1 - chance)
        _mark(lists[item, :near], marks, 0)
    return result


@kernel
def _rank_by_sharing(lists: Indices, depth: int, population: int, items: NDArray[np.int64], confirmed: Indices) -> None:
    marks = np.zeros(len(lists) + 1, dtype=np.uint8)
    excess = np.empty(depth, dtype=np.float32)
    for item in items:
        neighbours = lists[item, :depth]
        length = _mark(neighbours, marks, 1)
        chance = (length - 1) / (population - 1)
        total, kept = 0.0, 0
        confirmed[item, 1:] = -1
        for other in neighbours[1:length]:
            shared, draws = _shared(lists, other, depth, marks)
            spread = math.sqrt(draws * chance * (1 - chance) * (1 - draws / population)) + 0.1
            deviations = (shared - draws * chance) / spread
            total += deviations
            if deviations > 2:
                place = kept = min(kept + 1, confirmed.shape[1])
                while place > 1 and excess[place - 1] < deviations:
                    if place < confirmed.shape[1]:
                        excess[place], confirmed[item, place] = excess[place - 1], confirmed[item, place - 1]
                    place -= 1
                if place < confirmed.shape[1]:
                    excess[place], confirmed[item, place] = deviations, other
        if total < SURE * math.sqrt(length - 1):
            confirmed[item, 1:] = -1
        _mark(neighbours, marks, 0)
