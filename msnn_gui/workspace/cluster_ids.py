"""Ids that stay with clusters while sliders move and files come and go."""

import threading
from dataclasses import replace
from itertools import count

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.project.arrangement import Arrangement
from msnn_gui.project.edits import LOWEST_ID


class ClusterIds:
    """An automatic cluster inherits the id of the earlier one that it shares most with, if the choice is mutual."""

    def __init__(self) -> None:
        self._ids = np.zeros(0, np.int64)  # for each image, the id of its best cluster, or -1
        self._fresh = count()
        self._lock = threading.Lock()

    def renumber(self, table: Indices, images: int) -> None:
        with self._lock:
            before, self._ids = self._ids, np.full(images, -1, np.int64)
            if len(before):
                self._ids[table[table >= 0]] = before[table >= 0]

    def assign(self, arrangement: Arrangement) -> Arrangement:
        with self._lock:
            inherited, labels = self._inherited(arrangement.labels), arrangement.labels
            groups = tuple(
                group
                if group.id >= LOWEST_ID
                else group.with_id(inherited[position] if position in inherited else next(self._fresh))
                for position, group in enumerate(arrangement.groups)
            )
            self._ids = np.array([*(group.id for group in groups), -1], np.int64)[labels]
        return replace(arrangement, groups=groups)

    def _inherited(self, labels: Indices) -> dict[int, int]:
        if len(self._ids) != len(labels):
            return {}
        both = (labels >= 0) & (self._ids >= 0) & (self._ids < LOWEST_ID)
        pairs, shared = np.unique(self._ids[both] * len(labels) + labels[both], return_counts=True)
        ids, positions = np.divmod(pairs[np.argsort(-shared, kind="stable")], len(labels))
        mutual = np.intersect1d(np.unique(ids, return_index=True)[1], np.unique(positions, return_index=True)[1])
        return dict(zip(positions[mutual].tolist(), ids[mutual].tolist(), strict=True))
