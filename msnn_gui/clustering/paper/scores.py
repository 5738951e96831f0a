"""The published method (Hamzaoui, Joly and Boujemaa, 2010, section 4): the best ball of each centre, thinned by θ."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.methods import METHODS
from msnn_gui.clustering.paper.candidates import ball_significances, score_candidates
from msnn_gui.clustering.result import Cluster, Clustering, Controls, Evidence, Indices, best_labels
from msnn_gui.clustering.set_scores import SetScorer
from msnn_gui.clustering.significance import Doubles, list_lengths, selection, set_correlation
from msnn_gui.compiled import kernel
from msnn_gui.progress import Progress


class PaperScores:
    def __init__(self, lists: Sequence[Indices], progress: Progress) -> None:
        items = len(lists[0])
        depth = min(max(one.shape[1] for one in lists), max(items - 1, 2))
        self._lists = np.full((len(lists), items, depth), -1, dtype=np.int32)
        for padded, one in zip(self._lists, lists, strict=True):
            padded[:, : one.shape[1]] = one[:, :depth]
        self._lengths = list_lengths(list(self._lists))
        self._scorer = SetScorer(list(self._lists))
        self._candidates = score_candidates(self._lists, progress)
        self.limits = (2, max(depth, 2))
        k_max = max(min(depth, items // 2), 2)
        self.defaults = Controls(METHODS["paper"].theta, max(min(10, k_max // 3), 2), k_max)

    def select(self, controls: Controls) -> Clustering:
        _, items, depth = self._lists.shape
        k_min, k_max = (int(np.clip(k, 1, depth)) for k in (controls.k_min, controls.k_max))
        sizes = self._candidates.scores[:, k_min - 1 : k_max].argmax(axis=1) + k_min
        scores = self._candidates.scores[np.arange(items), sizes - 1]
        makers = self._candidates.makers[np.arange(items), sizes - 1]
        ranking = np.argsort(-scores, kind="stable")[: np.count_nonzero(scores > 0)]
        kept = _eliminate(self._lists, ranking, makers, sizes, float(controls.theta))
        clusters = tuple(self._ball(int(centre), int(makers[centre]), int(sizes[centre])) for centre in kept)
        no_preference = np.full(items, -1, dtype=np.int32)
        return Clustering(clusters, best_labels([one.members for one in clusters], no_preference))

    def evidence(self, members: Indices) -> Evidence:
        figures = self._scorer([members])
        significances, cohesions = figures.significances[0], figures.cohesions[0]
        for maker, ball in enumerate(self._lists[:, members[0], : len(members)] if len(members) else ()):
            if np.array_equal(ball, members):
                significances = ball_significances(self._lists, self._lengths, members[0], maker)[len(members) - 1]
                break
        score, sources = selection(significances)
        return Evidence(significances, cohesions, sources, score)

    def profile(self, members: Indices) -> tuple[Indices, Doubles]:
        overlaps = [np.isin(ball, members).sum() for ball in self._lists[:, members[0], : len(members)]]
        significances = ball_significances(self._lists, self._lengths, members[0], int(np.argmax(overlaps)))[1:]
        sizes = np.arange(2, len(significances) + 2, dtype=np.int32)
        return sizes, np.array([selection(row)[0] for row in significances])

    def _ball(self, centre: int, maker: int, size: int) -> Cluster:
        score, sources = selection(ball_significances(self._lists, self._lengths, centre, maker)[size - 1])
        return Cluster(self._lists[maker, centre, :size], sources, score)


@kernel
def _eliminate(
    lists: Indices, ranking: NDArray[np.int64], makers: NDArray[np.uint8], sizes: NDArray[np.int64], theta: float
) -> list[int]:
    """The centres, in the order of `ranking`, whose balls correlate with no earlier survivor above `theta`."""
    items = lists.shape[1]
    # Each item's survivors form a linked list, so a candidate meets only those that it overlaps.
    latest = np.full(items, -1, dtype=np.int64)
    earlier, owners, kept = [0][:0], [0][:0], [0][:0]
    shared = np.zeros(items, dtype=np.int32)
    met = np.empty(items, dtype=np.int64)
    for centre in ranking:
        members, meetings, redundant = lists[makers[centre], centre, : sizes[centre]], 0, False
        for member in members:
            link = latest[member]
            while link >= 0 and not redundant:
                owner = owners[link]
                if not shared[owner]:
                    met[meetings] = owner
                    meetings += 1
                shared[owner] += 1
                redundant = set_correlation(shared[owner], len(members), sizes[owner], items) > theta
                link = earlier[link]
        for place in range(meetings):
            shared[met[place]] = 0
        if not redundant:
            kept.append(centre)
            for member in members:
                earlier.append(latest[member])
                latest[member] = len(owners)
                owners.append(centre)
    return kept
