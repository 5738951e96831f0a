"""How much sources agree about who is near whom."""

from collections.abc import Sequence

import numpy as np

from msnn_gui.clustering.refined.confirmation import NEAR
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.significance import Doubles, surprise
from msnn_gui.compiled import kernel

CONVINCING = 18.0  # -ln of the chance of an agreement


def agreements(lists: Sequence[Indices]) -> tuple[Doubles, np.ndarray]:
    """For each pair, the share of near neighbours in common beyond chance, and whether chance is ruled out."""
    items = len(lists[0])
    near = [np.ascontiguousarray(one[:, 1 : int(np.clip(items // 4, 3, NEAR))]) for one in lists]
    agreement, convincing = np.eye(len(lists)), np.eye(len(lists), dtype=bool)
    needed = np.clip(items / 20, 2, CONVINCING)  # few items cannot prove much, and dropping a good source costs more
    for i, j in zip(*np.triu_indices(len(lists), 1), strict=True):
        shared, draws, expected = _overlap(near[i], near[j])
        agreement[i, j] = agreement[j, i] = (shared - expected) / max(draws - expected, 1)
        convincing[i, j] = convincing[j, i] = surprise(shared, draws, expected) > needed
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


def qualities(agreement: Doubles, items: int) -> Doubles:
    """Independent sources agree by the product of their qualities. Twins agree by more, so fit the lower edge."""
    agreement = np.maximum(agreement, max(2 / items, 1e-3))  # less cannot be measured
    if len(agreement) < 3:
        return np.full(len(agreement), np.sqrt(agreement.min(initial=1)))
    first, second = np.triu_indices(len(agreement), 1)
    design = np.eye(len(agreement))[first] + np.eye(len(agreement))[second]
    target, emphasis = np.log(agreement[first, second]), np.ones(len(first))
    for _ in range(50):
        logs = np.linalg.solve(design.T @ (design * emphasis[:, None]), design.T @ (emphasis * target))
        residuals = target - design @ logs
        emphasis = np.where(residuals > 0, 0.15, 0.85) / np.maximum(np.abs(residuals), 0.1)
    return np.exp(logs)
