"""The quick part of the refined method: cutting the tree where the controls say."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.fusion import votes
from msnn_gui.clustering.methods import METHODS
from msnn_gui.clustering.refined.candidates import DEFAULT, Candidates, selected_sources
from msnn_gui.clustering.result import Cluster, Clustering, Controls, Evidence, Indices, Tree
from msnn_gui.clustering.set_scores import SetScorer
from msnn_gui.clustering.significance import Doubles

Mask = NDArray[np.bool_]

MOST_FINER = 12  # times as many clusters at the highest θ as at the default


class RefinedScores:
    def __init__(self, lists: Sequence[Indices], candidates: Candidates) -> None:
        self._lists, self._candidates = lists, candidates
        self.tree = Tree(candidates.parents, candidates.leaves)
        self._clusters: dict[int, Cluster] = {}
        items = len(candidates.leaves)
        self.limits = (2, max(items, 2))
        self.defaults = Controls(METHODS["refined"].theta, int(np.clip(items // 10, 2, 5)), self.limits[1])

    def select(self, controls: Controls) -> Clustering:
        tree, parents = self.tree, self.tree.parents
        eligible = (tree.sizes >= controls.k_min) & self._candidates.real
        leads_on = self._any_below(eligible)
        count = len(parents) + 1
        # A split that would leave most of a cluster in pieces under k_min is not made.
        survives = 2 * np.bincount(parents + 1, tree.sizes * leads_on, count)[1:] > tree.sizes
        pieces = np.bincount(parents + 1, leads_on, count)[1:]
        may_split = survives & ((pieces > 1) | (self._candidates.levels <= DEFAULT)) | ~eligible & (pieces > 0)
        splits = self._from_the_top(self._by_theta(controls.theta, eligible) & may_split)
        for node, steps in controls.branches:
            if 0 <= node < len(parents):
                splits = self._stepped(splits, may_split, node, steps)
        too_large = tree.sizes > controls.k_max
        capped = bool((self._cut(splits) & eligible & too_large).any())
        splits = self._from_the_top(splits | too_large & (pieces > 0))
        nodes = np.flatnonzero(self._cut(splits) & eligible)
        nodes = nodes[np.argsort(-self._candidates.scores[nodes], kind="stable")]
        clusters = tuple(self._cluster(node, controls.k_max) for node in nodes.tolist())
        labels = np.full(len(tree.leaves), -1, dtype=np.int32)
        for position, cluster in enumerate(clusters):
            labels[cluster.members] = position
        return Clustering(clusters, labels, tree, capped)

    def evidence(self, members: Indices) -> Evidence:
        figures = self._scorer([members])
        scores, strengths = selected_sources(figures)
        return Evidence(figures.significances[0], figures.cohesions[0], _ranked(strengths[0]), float(scores[0]))

    def profile(self, members: Indices) -> tuple[Indices, Doubles]:
        items, asked = len(self.tree.leaves), members[:: 1 + len(members) // 500]
        weights = np.maximum(self._scorer([members]).cohesions[0], 1e-3) ** 2
        pull = votes([one[asked, 1:] for one in self._lists], list(weights), items).sum(axis=0)
        pull[members] += pull.max() + 1
        order = np.argsort(-pull, kind="stable").astype(np.int32)
        largest = max(min(3 * len(members), items - 1), len(members), 2)
        sizes = np.unique(np.append(np.geomspace(2, largest, 60).round(), len(members))).astype(np.int32)
        return sizes, selected_sources(self._scorer([order[:size] for size in sizes]))[0]

    @cached_property
    def _scorer(self) -> SetScorer:
        return SetScorer(self._lists)

    @cached_property
    def _splitting_order(self) -> NDArray[np.intp]:
        """A parent always comes before its children."""
        return np.lexsort((-self.tree.sizes, self._candidates.levels))

    def _by_theta(self, theta: float, eligible: Mask) -> Mask:
        """Nodes split one at a time, so that equal moves of the slider multiply the clusters by equal factors."""
        method, order, parents = METHODS["refined"], self._splitting_order, self.tree.parents
        anchors = np.log([method.theta_limits[0], method.theta, method.theta_limits[1]])
        pieces = np.bincount(parents + 1, eligible, len(parents) + 1)
        clusters = np.cumsum(np.append(max(pieces[0], 1), np.maximum(pieces[1:][order] - 1, 0)))
        count = int(np.count_nonzero(self._candidates.levels <= DEFAULT))
        counts = np.log([clusters[0], clusters[count], min(clusters[-1], MOST_FINER * clusters[count])])
        wanted = round(math.exp(np.interp(math.log(max(theta, 1e-9)), anchors, counts)))
        splits = np.zeros(len(parents), dtype=bool)
        splits[order[: count if wanted == clusters[count] else np.searchsorted(clusters, wanted)]] = True
        return splits | ~eligible & (self._candidates.levels <= DEFAULT)

    def _stepped(self, splits: Mask, may_split: Mask, node: int, steps: int) -> Mask:
        """A step finer splits each cluster of a branch, and a step coarser undoes the branch's lowest splits."""
        parents, numbers = self.tree.parents, np.arange(len(splits))
        for _ in range(min(abs(steps), len(splits))):
            cut, branch = self._cut(splits), (numbers >= node) & (numbers < self.tree.ends[node])
            around = (numbers <= node) & (self.tree.ends > node)
            if steps > 0:
                splits = splits | cut & (branch | around) & may_split
            else:
                lowest = np.bincount(parents + 1, splits, len(splits) + 1)[1:] == 0
                above = np.flatnonzero(around & splits)[-1:]
                undone = branch & lowest if splits[node] else np.isin(numbers, above)
                splits = self._from_the_top(splits & ~undone)
        return splits

    def _any_below(self, marked: Mask) -> Mask:
        """Whether each node, or one below it, is marked."""
        counts = np.concatenate([[0], np.cumsum(marked)])
        return counts[self.tree.ends] > counts[:-1]

    def _from_the_top(self, splits: Mask) -> Mask:
        """Only the splits whose ancestors all split."""
        return np.maximum.accumulate(np.where(splits, 0, self.tree.ends)) <= np.arange(len(splits))

    def _cut(self, splits: Mask) -> Mask:
        return ~splits & np.append(splits, True)[self.tree.parents]

    def _cluster(self, node: int, k_max: int) -> Cluster:
        if (whole := self._clusters.get(node)) is None:
            members, known = self.tree.members(node), self._candidates
            members = members[np.argsort(-known.typicality[members], kind="stable")]
            whole = self._clusters[node] = Cluster(
                members, _ranked(known.strengths[node]), known.scores[node].item(), node
            )
        return (
            whole if len(whole.members) <= k_max else Cluster(whole.members[:k_max], whole.sources, whole.score, node)
        )


def _ranked(strengths: NDArray[np.float32]) -> tuple[int, ...]:
    values = strengths.tolist()
    return tuple(sorted((source for source, value in enumerate(values) if value > 0), key=lambda one: -values[one]))
