"""Laying a graph out on a grid, one item in each cell, with linked items near each other."""

import numpy as np
from numpy.typing import NDArray
from scipy import fft, ndimage
from scipy.sparse import csr_array, triu

from msnn_gui.clustering.result import Indices
from msnn_gui.compiled import kernel
from msnn_gui.progress import Progress

Points = NDArray[np.float32]

STAGE = "Drawing the map"
ROUNDS = 120
REPULSIONS = 3  # for each attraction
CELLS_PER_ITEM = 2.6  # over the whole map, so that there is sea between the islands
ASPECT = 1.35


def lay_out(graph: csr_array, progress: Progress) -> Indices:
    """Each item's column and row. The same graph gives the same map; the cost is linear in its links."""
    count = graph.shape[0]
    random = np.random.default_rng(0)
    points = _smooth_start(graph, random, progress)
    links = triu(graph, 1, format="coo")
    if links.nnz:
        shuffled = random.permutation(links.nnz)
        chance = np.minimum(links.data * (5 * count / links.data.sum()), 1).astype(np.float32)[shuffled]
        ends = np.stack([links.row, links.col], axis=1).astype(np.int32)[shuffled]
        for done in range(ROUNDS):
            progress.report(STAGE, done, ROUNDS)
            _pull_and_push(points, ends, chance, np.float32(1 - done / ROUNDS), done)
    size = np.ceil(np.sqrt(CELLS_PER_ITEM * count * np.array([ASPECT, 1 / ASPECT]))).astype(int) + 4
    cells = _snap(_spread(_fitted(points, size), size, progress), np.full(size, -1, np.int32))
    return cells - cells.min(axis=0)


def extended(graph: csr_array, cells: Indices) -> Indices:
    """Gives a cell to each item that has (-1, -1). The others keep theirs, or make way by a step."""
    cells, placed = cells.copy(), cells[:, 0] >= 0
    new = np.flatnonzero(~placed).astype(np.int32)
    grid = np.full(cells.max(axis=0) + 2 + int(np.sqrt(len(new))), -1, np.int32)
    grid[cells[placed, 0], cells[placed, 1]] = np.flatnonzero(placed)
    best_known_first = new[np.argsort(-(graph[new] @ placed.astype(np.float32)), kind="stable")]
    _squeeze_in(best_known_first, graph.indptr, graph.indices, graph.data, cells, grid)
    return cells


def _smooth_start(graph: csr_array, random: np.random.Generator, progress: Progress) -> Points:
    """Noise, averaged along the links until mostly the graph's large-scale shape is left."""
    degree = graph.sum(axis=1)[:, None] + np.float32(1e-6)
    values = random.standard_normal((graph.shape[0], 16), np.float32)
    for _ in range(30):
        progress.report(STAGE, 0, ROUNDS)
        values = (values + graph @ values / degree) / 2
    points = _principal(values)[:, :2]
    points = 5 * points / (points.std(axis=0) + 1e-9) + 0.05 * random.standard_normal(points.shape)
    return np.ascontiguousarray(points, np.float32)


def _principal(values: np.ndarray) -> np.ndarray:
    centred = values - values.mean(axis=0)
    return centred @ np.linalg.eigh(centred.T @ centred)[1][:, ::-1]


@kernel
def _pull_and_push(points: Points, ends: Indices, chance: Points, rate: np.float32, seed: int) -> None:
    """One round of gradient descent with a heavy-tailed kernel and sampled repulsion, as in LargeVis and UMAP."""
    state = np.uint64(seed + 1)
    for link in range(len(ends)):
        state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
        if (state >> np.uint64(40)) >= chance[link] * (1 << 24):
            continue
        side = (link + seed) & 1
        item, other = ends[link, side], ends[link, 1 - side]
        dx, dy = points[item, 0] - points[other, 0], points[item, 1] - points[other, 1]
        pull = rate / (1 + dx * dx + dy * dy)
        points[other, 0] += pull * dx
        points[other, 1] += pull * dy
        x, y = points[item, 0] - pull * dx, points[item, 1] - pull * dy
        for _ in range(REPULSIONS):
            state = state * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
            stranger = ((state >> np.uint64(32)) * np.uint64(len(points))) >> np.uint64(32)
            dx, dy = x - points[stranger, 0], y - points[stranger, 1]
            square = dx * dx + dy * dy
            push = 3 * rate / ((0.15 + square) * (1 + square))
            x, y = x + push * dx, y + push * dy
        points[item, 0], points[item, 1] = x, y


def _fitted(points: Points, size: np.ndarray) -> np.ndarray:
    """Turned to lie along the map, with wide empty stretches narrowed, and scaled to its inner part."""
    points = _principal(points.astype(float))
    low, high = points.min(axis=0), points.max(axis=0)
    even = points.argsort(axis=0).argsort(axis=0) / max(len(points) - 1, 1)
    return (0.1 + 0.8 * (0.6 * (points - low) / (high - low + 1e-9) + 0.4 * even)) * (size - 1)


def _spread(points: np.ndarray, size: np.ndarray, progress: Progress) -> np.ndarray:
    """Let crowded places swell like a fluid until a cell has about one point, which keeps neighbours together."""
    waves = [(np.pi * np.arange(side) / side) ** 2 for side in size]
    stiffness = waves[0][:, None] + waves[1] + 1e-9
    for _ in range(30):
        progress.check()
        cells = np.ravel_multi_index(np.rint(points).astype(int).T, size)
        density = ndimage.gaussian_filter(np.bincount(cells, minlength=size.prod()).reshape(size).astype("f"), 1.2)
        excess = np.maximum(density - 1, 0) / np.maximum(density, 1)
        pressure = fft.idctn(fft.dctn(excess - excess.mean()) / stiffness)
        flow = [ndimage.map_coordinates(slope, points.T, order=1) for slope in np.gradient(pressure)]
        points = np.clip(points - 0.9 * np.stack(flow, axis=1), 0, size - 1)
    return points


@kernel
def _snap(points: NDArray[np.float64], grid: Indices) -> Indices:
    """Each point takes the nearest free cell."""
    cells = np.zeros((len(points), 2), np.int32)
    for item in range(len(points)):
        column, row = _nearest_free(grid, points[item, 0], points[item, 1])
        grid[column, row], cells[item, 0], cells[item, 1] = item, column, row
    return cells


@kernel
def _squeeze_in(
    items: Indices, starts: Indices, others: Indices, strengths: Points, cells: Indices, grid: Indices
) -> None:
    """Each item goes beside the placed one that it is most strongly linked to, or else in the far corner."""
    for item in items:
        x, y, strongest = grid.shape[0] - 1, grid.shape[1] - 1, 0.0
        for link in range(starts[item], starts[item + 1]):
            if cells[others[link], 0] >= 0 and strengths[link] > strongest:
                x, y, strongest = cells[others[link], 0], cells[others[link], 1], strengths[link]
        column, row = _nearest_free(grid, float(x), float(y))
        for steps in range(
            max(abs(x - column), abs(y - row)), 1, -1
        ):  # those in between each move a cell towards the gap
            left, top = column + round((x - column) / steps), row + round((y - row) / steps)
            moved = grid[left, top]
            grid[column, row] = moved
            if moved >= 0:
                cells[moved, 0], cells[moved, 1] = column, row
            column, row = left, top
        grid[column, row], cells[item, 0], cells[item, 1] = item, column, row


@kernel
def _nearest_free(grid: Indices, x: float, y: float) -> tuple[int, int]:
    best, reach, found = np.inf, 1, (0, 0)
    while best > (reach // 2) ** 2:
        for column in range(max(int(x) - reach, 0), min(int(x) + reach + 2, grid.shape[0])):
            for row in range(max(int(y) - reach, 0), min(int(y) + reach + 2, grid.shape[1])):
                if grid[column, row] < 0 and (column - x) ** 2 + (row - y) ** 2 < best:
                    best, found = (column - x) ** 2 + (row - y) ** 2, (column, row)
        reach *= 2
    return found
