"""Clustering some of the items, or the items in another order, under their original numbers."""

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.result import Cluster, Clustering, Controls, Evidence, Indices, Scored, Tree


class Subset:
    """`scored` knows item `items[i]`, one of `total`, as i."""

    def __init__(self, scored: Scored, items: Indices, total: int) -> None:
        self._scored, self._items = scored, items.astype(np.int32)
        self._places = np.full(total, -1, dtype=np.int32)
        self._places[items] = np.arange(len(items))
        self._renumbered: dict[Cluster, Cluster] = {}  # the last answer, most of which outlasts a slider move
        self._tree: Tree | None = None
        self.defaults, self.limits = scored.defaults, scored.limits
        self.is_whole = len(items) == total

    def select(self, controls: Controls) -> Clustering:
        inner = self._scored.select(controls)
        if self._tree is None and inner.tree is not None:
            self._tree = Tree(inner.tree.parents, self._for_all(inner.tree.leaves))
        before = self._renumbered
        self._renumbered = renumbered = {
            one: before.get(one) or Cluster(self._items[one.members], one.sources, one.score, one.node)
            for one in inner.clusters
        }
        return Clustering(tuple(renumbered.values()), self._for_all(inner.labels), self._tree, inner.capped)

    def evidence(self, members: Indices) -> Evidence:
        return self._scored.evidence(self._known(members))

    def profile(self, members: Indices) -> tuple[Indices, NDArray[np.float64]]:
        known = self._known(members)
        return self._scored.profile(known) if len(known) else (known, np.zeros(0))

    def _for_all(self, labels: Indices) -> Indices:
        return np.append(labels, np.int32(-1))[self._places]

    def _known(self, members: Indices) -> Indices:
        places = self._places[members]
        return places[places >= 0]
