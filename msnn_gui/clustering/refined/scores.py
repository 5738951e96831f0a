"""The quick part of the refined method: cut the tree, reshape, select sources and test against chance."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.special import gammaln

from msnn_gui.clustering.methods import METHODS
from msnn_gui.clustering.refined.hierarchy import Hierarchy
from msnn_gui.clustering.refined.reshaping import reshape
from msnn_gui.clustering.refined.structure import Structure
from msnn_gui.clustering.result import Cluster, Clustering, Controls, Evidence, Indices, Tree, best_labels
from msnn_gui.clustering.set_scores import Judge, Verdicts
from msnn_gui.clustering.significance import FALSE_ALARMS, Doubles, selection, surprise

LEAST_FOR_A_TAG = 3.0  # standard deviations


class RefinedScores:
    def __init__(self, lists: Sequence[Indices], structure: Structure) -> None:
        self._structure, self._judge = structure, Judge(lists)
        self._hierarchy = Hierarchy(structure.levels, structure.chosen, np.bincount(structure.cells))
        self._items = len(structure.cells)
        self._tree = _tree(structure)
        self._judged: dict[bytes, Cluster | None] = {}
        self.limits = (2, max(self._items, 2))
        self.defaults = Controls(METHODS["refined"].theta, int(np.clip(self._items // 10, 2, 5)), self.limits[1])

    def select(self, controls: Controls) -> Clustering:
        nodes = self._hierarchy.cut(_fineness(controls.theta), controls.k_min, controls.k_max)
        groups, best = reshape(self._structure.graph, nodes[self._structure.cells], controls.k_max)
        judged = enumerate(self._clusters(groups))
        ranking = [(number, one) for number, one in judged if one and len(one.members) >= controls.k_min]
        ranking.sort(key=lambda entry: -entry[1].score)
        clusters = tuple(replace(one, node=self._node(one.members)) for _, one in ranking)
        positions = np.full(len(groups) + 1, -1, dtype=np.int32)
        positions[[number for number, _ in ranking]] = np.arange(len(ranking))
        labels = best_labels([one.members for one in clusters], positions[best])
        free = self._hierarchy.cut(_fineness(controls.theta), controls.k_min, self._items)
        return Clustering(clusters, labels, self._tree, bool((free != nodes).any()))

    def _node(self, members: Indices) -> int:
        tree = self._tree
        counts = np.cumsum(np.bincount(tree.leaves[members] + 1, minlength=len(tree.parents) + 1))
        overlaps = (counts[tree.ends] - counts[:-1]) / (tree.sizes + len(members))
        return int(overlaps.argmax()) if len(overlaps) else -1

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

    def _clusters(self, groups: list[Indices]) -> list[Cluster | None]:
        """None where chance explains a group. Most outlast a slider move, so only the others are judged."""
        keys, before = [members.tobytes() for members in groups], self._judged
        judged = {key: before[key] for key in keys if key in before}
        new = {key: members.copy() for key, members in zip(keys, groups, strict=True) if key not in judged}
        verdicts = self._judge(list(new.values()))
        tags = [_tags(row) for row in verdicts.significances]
        real = self._beat_chance(verdicts, [sources for _, sources in tags], np.array([*map(len, new.values())]))
        for (key, members), (score, sources), is_real in zip(new.items(), tags, real.tolist(), strict=True):
            judged[key] = Cluster(members, sources, score) if is_real else None
        self._judged = judged
        return [judged[key] for key in keys]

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


def _tree(structure: Structure) -> Tree:
    levels = structure.levels[: structure.chosen + 7, structure.cells]
    parents: list[int] = []
    leaves = np.full(levels.shape[1], -1, dtype=np.int32)

    def descend(items: Indices, level: int, parent: int) -> None:
        for label in np.unique(levels[level, items]) if level < len(levels) else ():
            part, node = items[levels[level, items] == label], parent
            if len(part) >= 5:
                if len(part) < len(items) or parent < 0:
                    leaves[part] = node = len(parents)
                    parents.append(parent)
                descend(part, level + 1, node)

    descend(np.arange(len(leaves), dtype=np.int32), 0, -1)
    return Tree(np.array(parents, dtype=np.int32), leaves)


def _tags(significances: Doubles) -> tuple[float, tuple[int, ...]]:
    score, sources = selection(significances)
    return score, tuple(source for source in sources if significances[source] >= LEAST_FOR_A_TAG)


def _fineness(theta: float) -> float:
    """-1, 0 and 1 at the lowest, the default and the highest θ of the slider."""
    method = METHODS["refined"]
    anchors = np.log([method.theta_limits[0], method.theta, method.theta_limits[1]])
    return float(np.interp(math.log(max(theta, 1e-9)), anchors, [-1, 0, 1]))
