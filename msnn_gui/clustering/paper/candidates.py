"""The paper's candidates: every centre's first k neighbours under every source, scored for every k."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.significance import FALSE_ALARMS, Doubles, list_lengths, select_sources, significance, surprise
from msnn_gui.compiled import kernel
from msnn_gui.progress import Progress, parallel_map, spans

SPARE_BINS = 2048  # misses go to many bins, so that one increment need not wait for the last
STEPS_PER_CHUNK = 3e7


@dataclass(frozen=True, eq=False)
class Candidates:
    """Centres × sizes. Column k - 1 describes the centre's best candidate of k items."""

    scores: NDArray[np.float32]  # SSI; 0 where chance explains every candidate
    makers: NDArray[np.uint8]  # the source whose list the candidate is


def score_candidates(lists: Indices, progress: Progress) -> Candidates:
    """`lists` is sources × items × depth. Takes time in items × sources² × depth²."""
    sources, items, depth = lists.shape
    lengths = list_lengths(list(lists))
    populations = np.count_nonzero(lengths, axis=1).astype(np.float64)
    floor = math.log(items * sources * depth / FALSE_ALARMS) + sources * math.log(2)
    result = Candidates(np.zeros((items, depth), np.float32), np.zeros((items, depth), np.uint8))

    def score_span(span: tuple[int, int]) -> None:
        _score_centres(lists, lengths, populations, floor, span[0], span[1], result.scores, result.makers)

    chunks = spans(items, 1 + int(STEPS_PER_CHUNK / (sources * depth) ** 2))
    list(parallel_map(score_span, chunks, progress, "Scoring candidates"))
    return result


def ball_significances(lists: Indices, lengths: Indices, centre: int, maker: int) -> Doubles:
    """Sizes × sources: SI of the centre's first 1, 2, … neighbours under `maker`."""
    sources, items, depth = lists.shape
    counts = np.zeros((4, depth, sources))
    populations = np.count_nonzero(lengths, axis=1).astype(np.float64)
    size = _count_ball(lists, lengths, populations, centre, maker, _no_positions(items, depth), counts)
    return counts[0, :size]


@kernel
def _no_positions(items: int, depth: int) -> NDArray[np.uint16]:
    """Each item's position in a candidate, offset by one so that the padding has a place. Past `depth` is outside."""
    return (depth + np.arange(items + 1) % SPARE_BINS).astype(np.uint16)


@kernel
def _score_centres(
    lists: Indices,
    lengths: Indices,
    populations: Doubles,
    floor: float,
    start: int,
    stop: int,
    scores: NDArray[np.float32],
    makers: NDArray[np.uint8],
) -> None:
    sources, items, depth = lists.shape
    positions = _no_positions(items, depth)
    counts = np.zeros((4, depth, sources))
    significances, hits, draws, expected = counts[0], counts[1], counts[2], counts[3]
    order = np.empty(sources, dtype=np.int64)
    for centre in range(start, stop):
        for maker in range(sources):
            for last in range(1, _count_ball(lists, lengths, populations, centre, maker, positions, counts)):
                score, selected = select_sources(significances[last], order)
                if score > scores[centre, last]:
                    all_hits = all_draws = all_expected = 0.0
                    for place in range(selected):
                        all_hits += hits[last, order[place]]
                        all_draws += draws[last, order[place]]
                        all_expected += expected[last, order[place]]
                    if surprise(all_hits, all_draws, all_expected) > floor:
                        scores[centre, last], makers[centre, last] = score, maker


@kernel
def _count_ball(
    lists: Indices,
    lengths: Indices,
    populations: Doubles,
    centre: int,
    maker: int,
    positions: NDArray[np.uint16],
    counts: Doubles,
) -> int:
    """Fill `counts` with SI, hits, draws and expected hits, each sizes × sources. Returns the largest size.

    The member at position i whose r-th neighbour sits at position j is a hit for every size above max(i, j, r).
    """
    depth, size = lists.shape[2], lengths[maker, centre] + 1
    members = lists[maker, centre]
    for position in range(size):
        positions[members[position] + 1] = position
    first_hits = np.empty(depth + SPARE_BINS, dtype=np.int32)
    ending = np.empty(depth + 1, dtype=np.int32)
    for source in range(len(lists)):
        first_hits[:depth] = 0
        ending[:] = 0
        hits = draws = growing = heard = judging = 0
        for position in range(size):
            length = lengths[source, members[position]]
            heard += length > 0
            draws += growing
            growing -= ending[position]
            if length and (position or source != maker):  # the list that made the candidate cannot miss it
                judging += 1
                draws += min(length, position)
                if length > position:
                    growing += 1
                    ending[length] += 1
                _tally(lists[source, members[position]], position, size, positions, first_hits)
            hits += first_hits[position]
            counts[0, position, source] = significance(hits, draws, judging, heard, populations[source])
            counts[1, position, source], counts[2, position, source] = hits, draws
            counts[3, position, source] = draws * (heard - 1) / max(populations[source] - 1, 1)
    for position in range(size):
        positions[members[position] + 1] = depth + (members[position] + 1) % SPARE_BINS
    return size


@kernel
def _tally(neighbours: Indices, position: int, size: int, positions: NDArray[np.uint16], first_hits: Indices) -> None:
    # Unsigned indices spare a check for negative ones in the loop where all the time goes.
    own: Any = np.uint64(position)
    at_once = 0
    for rank in range(np.uint64(1), own):
        there: Any = np.uint64(positions[np.uint64(neighbours[rank] + 1)])
        first_hits[there] += 1  # the bins before `position` have been read already
        at_once += there < own
    first_hits[own] += at_once
    for rank in range(max(own, np.uint64(1)), np.uint64(size)):
        there = np.uint64(positions[np.uint64(neighbours[rank] + 1)])
        first_hits[max(there, rank)] += 1
