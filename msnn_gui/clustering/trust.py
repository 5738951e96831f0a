"""How far to trust each source, judged without labels from how the sources agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse.csgraph import connected_components

from msnn_gui.clustering.communities import cohesion, communities, likeness
from msnn_gui.clustering.confirmation import NEAR, Confirmed
from msnn_gui.clustering.fusion import graph_of
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.significance import Doubles, surprise
from msnn_gui.compiled import kernel

COPY = 0.9  # the agreement above which two sources are one
CONVINCING = 18.0  # -ln of the chance of an agreement
STRUCTURED = 1.0  # cohesion plus stability of communities; Gaussian noise in 8 or more dimensions stays below
AGREEMENT_POWER = 0.5
SHARING_POWER = 2.0


@dataclass(frozen=True)
class Prior:
    """What is known about a source before seeing it."""

    weight: float = 1.0
    family: str = ""  # sources of one family read the same thing, so their agreement proves nothing


def trust(sources: Sequence[Confirmed], priors: Sequence[Prior]) -> Doubles:
    """A weight for each source. It is exactly 0 for a copy, and for a source that is noise or belongs to other items."""
    weights = np.zeros(len(sources))
    kept = [number for number, source in enumerate(sources) if source.confidence.sum() >= 2]
    if not kept:
        return weights
    agreement, convincing = _agreements([sources[number].lists for number in kept])
    originals = np.flatnonzero(~np.triu(agreement > COPY, 1).any(axis=0))
    among = np.ix_(originals, originals)
    believed = originals[_believed([(sources[kept[i]], priors[kept[i]]) for i in originals], convincing[among])]
    agreement = agreement[np.ix_(believed, believed)]
    quality = _qualities(agreement)
    twins = np.clip(agreement - np.outer(quality, quality), 0, 1)
    np.fill_diagonal(twins, 1)
    for place, number in enumerate(np.take(kept, believed)):
        merit = quality[place] ** AGREEMENT_POWER * (sources[number].sharing + 0.01) ** SHARING_POWER
        weights[number] = priors[number].weight * merit / twins[place].sum()
    return weights / (weights.sum() or 1)


def _agreements(lists: Sequence[Indices]) -> tuple[Doubles, np.ndarray]:
    """For each pair, the share of near neighbours in common beyond chance, and whether chance is ruled out."""
    items = len(lists[0])
    near = [np.ascontiguousarray(one[:, 1 : int(np.clip(items // 4, 3, NEAR))]) for one in lists]
    agreement, convincing = np.eye(len(lists)), np.eye(len(lists), dtype=bool)
    for i, j in zip(*np.triu_indices(len(lists), 1), strict=True):
        shared, draws, expected = _overlap(near[i], near[j])
        agreement[i, j] = agreement[j, i] = (shared - expected) / max(draws - expected, 1)
        convincing[i, j] = convincing[j, i] = surprise(shared, draws, expected) > CONVINCING
    return agreement, convincing


@kernel
def _overlap(first: Indices, second: Indices) -> tuple[float, float, float]:
    """Neighbours in common, the most there could be, and as many as chance gives with these hubs."""
    marks = np.full(len(first), -1, dtype=np.int32)
    popularity = np.zeros((2, len(first)))
    shared = draws = rows = 0
    for item in range(len(first)):
        if first[item, 0] >= 0 and second[item, 0] >= 0:
            rows += 1
            for neighbour in first[item]:
                if neighbour >= 0 and second[neighbour, 0] >= 0:
                    marks[neighbour] = item
                    popularity[0, neighbour] += 1
            for neighbour in second[item]:
                if neighbour >= 0 and first[neighbour, 0] >= 0:
                    shared += marks[neighbour] == item
                    popularity[1, neighbour] += 1
    expected = 0.0
    for item in range(len(first)):
        expected += popularity[0, item] * popularity[1, item] / max(rows - 1, 1)
    draws = min(popularity[0].sum(), popularity[1].sum())
    return float(shared), float(draws), expected


def _believed(sources: Sequence[tuple[Confirmed, Prior]], convincing: np.ndarray) -> list[int]:
    """Sources that agree form camps. The best camp is believed, and so is any other that speaks about other items."""
    count, labels = connected_components(convincing)
    camps = [np.flatnonzero(labels == camp).tolist() for camp in range(count)]

    def standing(camp: list[int]) -> tuple[float, ...]:
        witnesses = len({sources[number][1].family or number for number in camp})
        if witnesses > 1:
            return witnesses, sum(sources[number][1].weight for number in camp)
        structure = max(_structure(sources[number][0]) for number in camp)
        return structure >= STRUCTURED, max(sources[number][1].weight for number in camp), structure

    believed: list[int] = []
    claimed = np.zeros(len(sources[0][0].confidence))
    for rank, camp in sorted(zip(map(standing, camps), camps, strict=True), reverse=True):
        voice = np.max([sources[number][0].confidence for number in camp], axis=0)
        if rank[0] and voice @ claimed < voice.sum() / 2:
            believed += camp
            claimed = np.maximum(claimed, voice)
    return sorted(believed)


def _structure(source: Confirmed) -> float:
    """Any cloud of points has communities. Real ones hold most of their links, and a second search finds them again."""
    ends = source.lists[:, 1 : int(np.clip(source.confidence.sum() // 6, 3, NEAR))]
    graph = graph_of(ends, np.broadcast_to(source.confidence[:, None], ends.shape))
    first, second = (communities(graph, 1 / float(graph.sum()), seed) for seed in (0, 1))
    return cohesion(graph, first) + likeness(first, second, graph.sum(axis=1))


def _qualities(agreement: Doubles) -> Doubles:
    """Independent sources agree by the product of their qualities. Twins agree by more, so fit the lower edge."""
    if len(agreement) < 3:
        return np.full(len(agreement), np.sqrt(max(agreement.min(initial=1), 1e-3)))
    first, second = np.triu_indices(len(agreement), 1)
    design = np.eye(len(agreement))[first] + np.eye(len(agreement))[second]
    target, emphasis = np.log(np.maximum(agreement[first, second], 1e-3)), np.ones(len(first))
    for _ in range(50):
        logs = np.linalg.solve(design.T @ (design * emphasis[:, None]), design.T @ (emphasis * target))
        residuals = target - design @ logs
        emphasis = np.where(residuals > 0, 0.15, 0.85) / np.maximum(np.abs(residuals), 0.1)
    return np.exp(logs)
