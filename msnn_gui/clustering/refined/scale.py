"""Choosing how fine the clusters are: one rung of a ladder of resolutions, then joining what that rung cut apart.

The constants were fitted to ARI on the quality suite and on random subsets of its classes (docs/methods.md).
"""

from typing import Any

import numpy as np

from msnn_gui.clustering.refined.communities import cohesion, communities, contracted, likeness, renumbered
from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress, parallel_map

RUNGS = np.geomspace(0.4, 40, 21)  # any lower, a few huge groups look stable whatever the classes are
RUNGS_SUIT_ITEMS = 5000  # for more, the ladder moves up with the fourth root of their number
LOOKAHEAD = 3  # finer rungs that a stable partition resembles

LIKELIEST_RUNG = 9.4
PRIOR_WEIGHT = 2.75
STABILITY_WEIGHT = 50.0
LEAKAGE_WEIGHT = 23.0
NEAR_TIE = 3.0  # of merit
VOLUME_PER_RESOLUTION = 80  # each item brings 2 of volume
LARGEST_SHARE = 0.92  # of all links; one community with more is no partition


def choose_scale(graph: Any, atoms: Indices, progress: Progress) -> tuple[Indices, float]:
    """The best partition of the items, keeping atoms whole, and its resolution."""
    coarse = contracted(graph, atoms)
    volumes, total = coarse.sum(axis=1), float(coarse.data.sum())
    resolutions = RUNGS * max(len(atoms) / RUNGS_SUIT_ITEMS, 1) ** 0.25
    runs = 4 if len(atoms) <= RUNGS_SUIT_ITEMS else 1  # on each rung; among many items, luck averages out

    def search(rung: int) -> list[Indices]:
        return [communities(coarse, resolutions[rung] / total, rung + 100 * run) for run in range(runs)]

    found = list(parallel_map(search, range(len(RUNGS)), progress, "Finding groups"))

    def merit(rung: int) -> float:
        finer = found[rung + 1 : rung + 1 + LOOKAHEAD]
        stability = [
            likeness(labels, others[(run + step) % runs], volumes)
            for run, labels in enumerate(found[rung])
            for step, others in enumerate(finer, 1)
        ]
        leakage = [np.log(1.03 - cohesion(coarse, labels)) for labels in found[rung]]
        unlikeliness = np.log(RUNGS[rung] / LIKELIEST_RUNG) ** 2
        return STABILITY_WEIGHT * np.mean(stability) - LEAKAGE_WEIGHT * np.mean(leakage) - PRIOR_WEIGHT * unlikeliness

    def best_run(rung: int) -> Indices:
        def modularity(labels: Indices) -> float:
            between = contracted(coarse, labels)
            return between.trace() - resolutions[rung] * np.square(between.sum(axis=1)).sum() / total

        return max(found[rung], key=modularity)

    # Near the atoms' own resolution every partition is stable, because nothing is left to split.
    rungs = np.flatnonzero(resolutions[:-LOOKAHEAD] <= max(total / VOLUME_PER_RESOLUTION, 1.3)).tolist()
    real = [rung for rung in rungs if np.bincount(found[rung][0], volumes).max() < LARGEST_SHARE * total]
    merits = {rung: merit(rung) for rung in real or rungs[-1:]}
    highest = max(merits.values())
    close = {rung: best_run(rung) for rung in merits if merits[rung] > highest - NEAR_TIE}

    def support(rung: int) -> float:
        """Luck decides which of the close rungs has the most merit, but hardly which is most like the others."""
        return sum(np.exp(merits[other] - highest) * likeness(close[rung], close[other], volumes) for other in close)

    best = max(close, key=support)
    return close[best][atoms], float(resolutions[best])


def rejoined(graph: Any, labels: Indices) -> Indices:
    """Modularity cuts a large class into pieces of the usual size. They link to each other, and to little else."""
    between = contracted(graph, labels)
    while True:
        volumes, pairs = between.sum(axis=1).astype(np.float64), between.tocoo()
        outward = volumes - between.diagonal()
        smaller = np.minimum(volumes[pairs.row], volumes[pairs.col])
        both = volumes[pairs.row] + volumes[pairs.col]
        leakage = (outward[pairs.row] + outward[pairs.col] - 2 * pairs.data) / both + 0.01
        rest = np.maximum(1 - both / volumes.sum(), 1e-3)
        spill = 0.14 * (40 / smaller) ** 1.5  # a cluster with few members must link to others
        bond = (pairs.row < pairs.col) * pairs.data / smaller / (0.68 * (leakage / rest**2.3 + spill))
        if not (bond > 1).any():
            return labels
        targets, busy = np.arange(len(volumes)), np.zeros(len(volumes), dtype=bool)
        for pair in np.argsort(-bond)[: np.count_nonzero(bond > 1)]:
            first, second = pairs.row[pair], pairs.col[pair]
            if not (busy[first] or busy[second]):
                targets[second] = first
            busy[first] = busy[second] = True
        merged = renumbered(targets)
        between, labels = contracted(between, merged), merged[labels]
