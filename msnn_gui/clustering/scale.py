"""Choosing how fine the clusters are, from a ladder of modularity resolutions."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.communities import communities, contracted, likeness
from msnn_gui.clustering.result import Indices
from msnn_gui.compiled import kernel
from msnn_gui.progress import Progress, parallel_map

RESOLUTIONS = np.geomspace(0.25, 40, 23)
RUNS = 2
# Of: ln resolution, its square, likeness to the finer and to the coarser rungs, mean SR, ln leakage.
MERIT = np.array([8.0, -3.3, 35.0, 25.0, 20.0, -14.0])


def ladder(graph: Any, links: Indices, atoms: Indices, progress: Progress) -> tuple[list[Indices], NDArray[np.float64]]:
    coarse, sizes = contracted(graph, atoms), np.bincount(atoms, graph.sum(axis=1) > 0)
    total = float(coarse.sum())
    jobs = [(rung, run) for rung in range(len(RESOLUTIONS)) for run in range(RUNS)]

    def climb(job: tuple[int, int]) -> tuple[Indices, float, float, float]:
        labels = communities(coarse, RESOLUTIONS[job[0]] / total, job[0] + 100 * job[1])
        between = contracted(coarse, labels)
        chance = float(np.square(between.sum(axis=1) / total).sum())
        return labels, float(between.trace()) / total, chance, _mean_sr(links, labels[atoms])

    found = list(parallel_map(climb, jobs, progress, "Finding groups"))
    partitions = [one[0] for one in found]
    inside, chance, sr = np.array([one[1:] for one in found]).reshape(-1, RUNS, 3).transpose(2, 0, 1)
    last = len(RESOLUTIONS) - 1
    features = np.zeros((last + 1, 8))
    for rung in range(last + 1):
        for column, steps in ((2, (1, 2, 3)), (3, (-1, -2, -3))):
            features[rung, column] = np.mean(
                [
                    likeness(
                        partitions[rung * RUNS + run],
                        partitions[np.clip(rung + step, 0, last) * RUNS + (run + step) % RUNS],
                        sizes,
                    )
                    for step in steps
                    for run in range(RUNS)
                ]
            )
    features[:, 0] = np.log(RESOLUTIONS)
    features[:, 1] = features[:, 0] ** 2
    features[:, 4] = (sr * (1 - chance)).mean(axis=1)
    features[:, 5] = np.log(1.03 - (inside - chance) / np.maximum(1 - chance, 1e-9)).mean(axis=1)
    features[:, 6] = chance.max(axis=1)
    features[:, 7] = (inside - chance).mean(axis=1)
    best = (inside - RESOLUTIONS[:, None] * chance).argmax(axis=1)
    return [partitions[rung * RUNS + run] for rung, run in enumerate(best)], features


def choose_scale(graph: Any, links: Indices, atoms: Indices, progress: Progress) -> tuple[Indices, float]:
    partitions, features = ladder(graph, links, atoms, progress)
    rung = int(np.argmax(features[:, :6] @ MERIT - 1e3 * np.maximum(features[:, 6] - 0.85, 0)))
    return partitions[rung][atoms], float(RESOLUTIONS[rung])


@kernel
def _mean_sr(links: Indices, labels: Indices) -> float:
    sizes = np.zeros(len(labels), dtype=np.int64)
    for label in labels:
        sizes[label] += 1
    total, count = 0.0, 0
    for item in range(0, len(labels), 1 + len(labels) // 5000):
        if links[item, 0] >= 0:
            depth, hits = min(max(sizes[labels[item]] - 1, 1), links.shape[1]), 0
            for other in links[item, :depth]:
                hits += other >= 0 and labels[other] == labels[item]
            chance = (sizes[labels[item]] - 1) / (len(labels) - 1)
            total += (hits / depth - chance) / max(1 - chance, 1e-9)
            count += 1
    return total / max(count, 1)
