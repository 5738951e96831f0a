"""The quick part of the refined method: cut the tree, reshape, select sources and test against chance."""

import math
from collections.abc import Sequence

import numpy as np
from scipy.special import gammaln

from msnn_gui.clustering.hierarchy import Hierarchy
from msnn_gui.clustering.judge import Judge, Verdicts
from msnn_gui.clustering.methods import METHODS
from msnn_gui.clustering.reshaping import reshape
from msnn_gui.clustering.result import Cluster, Clustering, Controls, Evidence, Indices
from msnn_gui.clustering.significance import FALSE_ALARMS, Doubles, selection, surprise
from msnn_gui.clustering.structure import Structure

LEAST_FOR_A_TAG = 3.0  # standard deviations


class RefinedScores:
    def __init__(self, lists: Sequence[Indices], structure: Structure) -> None:
        self._structure, self._judge = structure, Judge(lists)
        self._hierarchy = Hierarchy(structure.levels, structure.chosen, np.bincount(structure.cells))
        self._items = len(structure.cells)
        self.limits = (2, max(self._items, 2))
        self.defaults = Controls(METHODS["refined"].theta, int(np.clip(self._items // 10, 2, 5)), self.limits[1])

    def select(self, controls: Controls) -> Clustering:
        nodes = self._hierarchy.cut(_fineness(controls.theta), controls.k_min, controls.k_max)
        groups, best = reshape(self._structure.graph, nodes[self._structure.cells], controls.k_max)
        verdicts = self._judge(groups)
        tags = [_tags(row) for row in verdicts.significances]
        sizes = np.array([len(members) for members in groups])
        real = (sizes >= controls.k_min) & self._beat_chance(verdicts, [sources for _, sources in tags], sizes)
        kept = {n: Cluster(groups[n], tags[n][1], tags[n][0]) for n in np.flatnonzero(real).tolist()}
        ranking = sorted(kept, key=lambda number: -kept[number].score)
        labels = np.full(self._items, -1, dtype=np.int32)
        for position, number in enumerate(ranking):
            members = kept[number].members
            labels[members[(best[members] == number) | (labels[members] < 0)]] = position
        return Clustering(tuple(kept[number] for number in ranking), labels)

    def evidence(self, members: Indices) -> Evidence:
        verdicts = self._judge([members])
        score, sources = _tags(verdicts.significances[0])
        return Evidence(verdicts.significances[0], verdicts.cohesions[0], sources, score)

    def profile(self, members: Indices) -> tuple[Indices, Doubles]:
        inside = np.zeros(self._items, dtype=np.float32)
        inside[members] = 1
        pull = self._structure.graph @ inside
        pull += 1e-3 * (self._structure.graph @ pull)  # ranks also those with no link of their own to a member
        order = np.lexsort((-pull, -inside)).astype(np.int32)
        largest = max(min(3 * len(members), self._items - 1), len(members), 2)
        sizes = np.unique(np.append(np.geomspace(2, largest, 60).round(), len(members))).astype(np.int32)
        verdicts = self._judge([order[:size] for size in sizes])
        return sizes, np.array([selection(row)[0] for row in verdicts.significances])

    def _beat_chance(self, verdicts: Verdicts, tags: list[tuple[int, ...]], sizes: np.ndarray) -> np.ndarray:
        """The search could have ended at any set of each size, with any sources, so count them all as tried."""
        selected, strongest = np.zeros((2, *verdicts.hits.shape), dtype=bool)
        for number, sources in enumerate(tags):
            for source in sources:
                selected[number, source], strongest[number, source] = True, source == sources[0]
        surprises = []
        for witnesses in (selected & self._structure.used, strongest):  # a copy of a source is no second witness
            counts = ((one * witnesses).sum(axis=1) for one in (verdicts.hits, verdicts.draws, verdicts.expected))
            surprises.append(np.fromiter(map(surprise, *counts), float))
        sets = gammaln(self._items + 1) - gammaln(sizes + 1) - gammaln(self._items - sizes + 1)
        return np.maximum(*surprises) > sets + selected.shape[1] * math.log(2) - math.log(FALSE_ALARMS)


def _tags(significances: Doubles) -> tuple[float, tuple[int, ...]]:
    score, sources = selection(significances)
    return score, tuple(source for source in sources if significances[source] >= LEAST_FOR_A_TAG)


def _fineness(theta: float) -> float:
    """-1, 0 and 1 at the lowest, the default and the highest θ of the slider."""
    method = METHODS["refined"]
    anchors = np.log([method.theta_limits[0], method.theta, method.theta_limits[1]])
    return float(np.interp(math.log(max(theta, 1e-9)), anchors, [-1, 0, 1]))
