"""The tree that users see, made from the dendrogram: which nodes it keeps, when each splits, and what holds each."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass, fields
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.neighbours.approximate import k_means
from msnn_gui.clustering.refined.dendrogram import Dendrogram
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.set_scores import SetScorer, SetScores
from msnn_gui.clustering.significance import FALSE_ALARMS, Doubles, surprise
from msnn_gui.clustering.view import Floats

FINER = np.concatenate([-np.geomspace(1, 0.01, 12), [0], np.geomspace(0.01, 1, 20)])  # the cuts, from the coarsest
DEFAULT = int(np.flatnonzero(FINER == 0)[0])
HEADINGS = 12  # the most nodes at the top
SMALLEST = 2  # items in a node
STEP = 0.7  # a node that no cut takes is kept only if it is smaller than its parent by this factor
LEAST_SIGNIFICANCE = 3.0  # standard deviations, for a source to be selected
LEAST_COHESION = 0.6  # and as a share of the best source's


@dataclass(frozen=True, eq=False)
class Candidates:
    """Nodes are numbered as in `Tree`."""

    parents: Indices
    leaves: Indices
    typicality: Floats  # for each item
    levels: Indices  # for each node, the first of the cuts in `FINER` at which it is split
    real: NDArray[np.bool_]  # whether chance is ruled out
    scores: Doubles
    strengths: Floats  # nodes × sources: the cohesion under each selected source, and 0 for the others
    used: NDArray[np.bool_]  # for each source, whether it had a say

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, *(getattr(self, one.name) for one in fields(self)))
        return file.getvalue()

    @staticmethod
    def from_bytes(content: bytes) -> "Candidates":
        return Candidates(*np.load(io.BytesIO(content)).values())


def no_candidates(items: int, used: NDArray[np.bool_]) -> Candidates:
    none, strengths = np.zeros(0, dtype=np.int32), np.zeros((0, len(used)), dtype=np.float32)
    leaves = np.full(items, -1, dtype=np.int32)
    return Candidates(none, leaves, np.zeros(items, np.float32), none, none > 0, np.zeros(0), strengths, used)


def candidates(
    tree: Dendrogram,
    splits: NDArray[np.bool_],
    typicality: Doubles,
    points: Floats | None,
    lists: Sequence[Indices],
    used: NDArray[np.bool_],
) -> Candidates:
    """`splits` is nodes × `FINER`."""
    levels = np.count_nonzero(~splits, axis=1).tolist()
    children, sizes = tree.children.tolist(), tree.sizes.tolist()
    parents: list[int] = []
    kept: list[tuple[list[int], int]] = []  # the dendrogram's nodes that make each one, and its level
    owners = np.full(len(sizes) + 1, -1, dtype=np.int32)
    for heading in _headings(tree, levels, points):
        if len(heading) > 1:
            parents.append(-1)
            kept.append((heading, 0))
        top = len(parents) - 1 if len(heading) > 1 else -1
        waiting = [(node, top, sum(sizes[one] for one in heading)) for node in sorted(heading, key=sizes.__getitem__)]
        while waiting:
            node, parent, above = waiting.pop()
            is_cluster = parent < 0 or levels[node] > kept[parent][1]
            stands_out = sizes[node] < STEP * above
            if sizes[node] >= SMALLEST and (is_cluster or stands_out):
                parents.append(parent)
                kept.append(([node], levels[node]))
                parent, above = len(parents) - 1, sizes[node]
            owners[node] = parent
            waiting += [(one, parent, above) for one in sorted(children[node], key=sizes.__getitem__) if one >= 0]
    # The smallest go, until there is at most one node for every three items.
    counts = np.array([sum(sizes[node] for node in nodes) for nodes, _ in kept])
    stays = counts > np.append(np.sort(counts)[::-1], 0)[min(len(tree.leaves) // 3, len(counts))]
    numbers = np.append(np.cumsum(stays) - 1, -1)
    for node in np.flatnonzero(~stays).tolist():
        numbers[node] = numbers[parents[node]]
    owners, parents = numbers[owners], numbers[np.array(parents, dtype=np.intp)][stays].tolist()
    kept = list(compress(kept, stays))
    leaves = owners[tree.leaves].astype(np.int32)
    sets = [np.concatenate([*map(tree.members, nodes)]) if nodes[1:] else tree.members(nodes[0]) for nodes, _ in kept]
    figures = SetScorer(lists)(sets)
    scores, strengths = selected_sources(figures)
    real = _beat_chance(figures, (strengths > 0) & used, [len(members) for members in sets], len(leaves))
    nodes = np.array(parents, dtype=np.int32), leaves, typicality.astype(np.float32)
    return Candidates(*nodes, np.array([level for _, level in kept], dtype=np.int32), real, scores, strengths, used)


def selected_sources(figures: SetScores) -> tuple[Doubles, Floats]:
    """For each set: the paper's score, and the cohesion under each source that really holds it, or 0."""
    ranked = -np.sort(-figures.significances, axis=1)
    scores = (ranked.cumsum(axis=1) / np.sqrt(np.arange(1, ranked.shape[1] + 1))).max(axis=1)
    cohesions = np.where(figures.significances >= LEAST_SIGNIFICANCE, figures.cohesions, 0)
    holds = cohesions >= LEAST_COHESION * cohesions.max(axis=1, keepdims=True)
    return scores, (cohesions * holds).astype(np.float32)


def _beat_chance(figures: SetScores, selected: NDArray[np.bool_], sizes: list[int], items: int) -> NDArray[np.bool_]:
    """The search could have ended at any set of each size, with any sources, so count them all as tried."""
    counts = ((one * selected).sum(axis=1) for one in (figures.hits, figures.draws, figures.expected))
    sets = [math.lgamma(items + 1) - math.lgamma(size + 1) - math.lgamma(items - size + 1) for size in sizes]
    tried = np.array(sets) + selected.shape[1] * math.log(2)
    return np.fromiter(map(surprise, *counts), float) > tried - math.log(FALSE_ALARMS)


def _headings(tree: Dendrogram, levels: list[int], points: Floats | None) -> list[list[int]]:
    """The nodes at the top, largest first. Each is one of the dendrogram's, or several that no link joins."""
    tops = np.flatnonzero((tree.parents < 0) & (tree.sizes >= SMALLEST)).tolist()
    clusters = np.count_nonzero(tree.parents < 0) + sum(level <= DEFAULT for level in levels)
    # Of the cuts with a handy number of nodes, the one that lasts over the widest range of resolutions.
    fewest, most = np.clip([clusters // 12, clusters // 2], 2, [HEADINGS // 2, HEADINGS])
    heights = tree.heights(1e-9)
    best, widest, height = tops, -np.inf, heights.min()
    while len(tops) <= most and (divided := [node for node in tops if levels[node] <= DEFAULT]):
        node = min(divided, key=lambda node: heights[node])
        width = heights[node] - height
        balanced = 3 * tree.sizes[tops].max() < 2 * tree.sizes[tops].sum()
        if len(tops) < fewest or width + 10 * balanced > widest:
            best, widest = tops, width + 10 * balanced if len(tops) >= fewest else -np.inf
        tops, height = [one for one in tops if one != node] + tree.children[node].tolist(), heights[node]
    tops = best if widest > -np.inf else tops
    headings = [[node] for node in tops]
    if len(tops) > HEADINGS and points is not None:
        centres = np.array([points[tree.members(node)[:100]].mean(axis=0) for node in tops])
        labels = k_means(centres, centres[np.argsort(-tree.sizes[tops], kind="stable")[:HEADINGS]])[1]
        headings = [np.array(tops)[labels == label].tolist() for label in np.unique(labels)]
    return sorted(headings, key=lambda nodes: -tree.sizes[nodes].sum())
