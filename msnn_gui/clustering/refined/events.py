"""Events: runs of items that are close in time, and in place where that is known."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from msnn_gui.clustering.neighbours.search import nearest
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats, View

SAME_AREA = 25.0  # kilometres
PAUSE, NIGHT, LONGEST_GAP = 4.0, 24.0, 72.0  # hours
UNLIKELY_WAIT = 8  # times the mean wait between an event's items; chance gives one such in 3,000
ENOUGH = 8  # items that show how long an event lasts


@dataclass(eq=False)
class _Run:
    items: list[int]
    start: float
    end: float
    area: int

    def goes_on_as(self, later: "_Run") -> bool:
        gap, count = later.start - self.end, len(self.items) + len(later.items)
        lasting = self.end - self.start + later.end - later.start
        if gap > LONGEST_GAP or (self.area != later.area and min(self.area, later.area) >= 0):
            return False
        if gap < PAUSE or gap * max(count - 2, 1) < UNLIKELY_WAIT * lasting:
            return True
        # The days of a trip are long beside the night between them, unlike two evenings in a row.
        return gap < NIGHT and (gap < 2 * lasting or min(len(self.items), len(later.items)) < ENOUGH)


def events(hours: Floats | None, places: Floats | None) -> Indices:
    """Each item's event, or -1. Both arrays have NaN rows for what is not known. Without times, areas are events."""
    areas = None if places is None else _areas(places)
    if hours is None:
        assert areas is not None
        return areas
    times, labels = hours[:, 0].astype(np.float64), np.full(len(hours), -1, dtype=np.int32)
    dated = np.argsort(times, kind="stable")[: np.count_nonzero(~np.isnan(times))]
    areas = np.full(len(dated), -1) if areas is None else _borrowed(areas[dated], times[dated])
    order = np.lexsort((times[dated], areas))
    items, areas, moments = dated[order], areas[order], times[dated][order]
    cuts = np.flatnonzero((np.diff(moments) > PAUSE) | (np.diff(areas) != 0)) + 1
    runs = [
        _Run(items[start:stop].tolist(), moments[start], moments[stop - 1], int(areas[start]))
        for start, stop in zip([0, *cuts], [*cuts, len(items)], strict=True)
    ]
    # First within each area, so that events at the same time in different places do not interrupt each other.
    for number, run in enumerate(_merged(sorted(_merged(runs, by_area=True), key=lambda run: run.start), False)):
        labels[run.items] = number
    return labels


def _merged(runs: list[_Run], by_area: bool) -> list[_Run]:
    merged: list[_Run] = []
    for run in runs:
        while merged and (merged[-1].area == run.area or not by_area) and merged[-1].goes_on_as(run):
            earlier = merged.pop()
            earlier.items += run.items
            run = _Run(earlier.items, earlier.start, max(earlier.end, run.end), max(earlier.area, run.area))
        merged.append(run)
    return merged


def _areas(places: Floats) -> Indices:
    """Places linked by short steps. They are rounded first, or the many at one spot would see only each other."""
    known, areas = ~np.isnan(places[:, 0]), np.full(len(places), -1, dtype=np.int32)
    spots, which = np.unique(np.round(places[known] / (SAME_AREA / 4)) * (SAME_AREA / 4), axis=0, return_inverse=True)
    lists = nearest(View(spots, "l2"), 16)
    rows, ranks = np.nonzero((lists >= 0) & (np.linalg.norm(spots[lists] - spots[:, None], axis=2) < SAME_AREA))
    steps = csr_array((np.ones(len(rows)), (rows, lists[rows, ranks])), shape=(len(spots), len(spots)))
    areas[known] = connected_components(steps, directed=False)[1][which]
    return areas


def _borrowed(areas: Indices, times: NDArray[np.float64]) -> Indices:
    """An item without a place takes that of the nearest in time, unless a pause lies between. `times` ascend."""
    known = np.flatnonzero(areas >= 0)
    if not len(known):
        return areas
    spells = np.cumsum(np.diff(times, prepend=times[0]) > PAUSE)
    after = np.searchsorted(known, np.arange(len(areas)))
    sides = known[np.clip([after - 1, after], 0, len(known) - 1)]
    waits = np.where(spells[sides] == spells, np.abs(times[sides] - times), np.inf)
    lent = np.where(waits.min(axis=0) < np.inf, areas[np.where(waits[0] < waits[1], *sides)], -1)
    return np.where(areas >= 0, areas, lent)
