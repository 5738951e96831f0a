"""Admitting each item to a cluster, to two, or to none, by the share of its links that lead there."""

from itertools import pairwise
from typing import Any

import numpy as np

from msnn_gui.clustering.refined.communities import renumbered
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats
from msnn_gui.compiled import kernel

# As parts of the share that the cluster's typical member has.
TO_STAY = 0.42
TO_JOIN = 0.55
TO_BELONG_TWICE = 0.42
RIVAL = 0.75  # a second cluster also needs this part of the item's share in its best one


def reshape(graph: Any, nodes: Indices, k_max: int) -> tuple[list[Indices], Indices]:
    """Members of each cluster, most typical first, and each item's best cluster. `nodes` is -1 outside all."""
    labels = renumbered(np.append(nodes + 1, 0))[:-1] - np.int32(1)
    own, pull, other, other_share = _shares(graph.indptr, graph.indices, graph.data, labels)
    count = labels.max() + 1
    # Weighting by the share itself keeps a crowd of hangers-on from lowering the bar.
    typical = np.bincount(labels + 1, own * own, count + 1) / np.maximum(np.bincount(labels + 1, own, count + 1), 1e-9)
    typical[0] = np.inf
    stays = own > TO_STAY * typical[labels + 1]
    twice = (other_share > TO_BELONG_TWICE * typical[other + 1]) & (other_share > RIVAL * own)
    joins = np.where(stays, twice, other_share > TO_JOIN * typical[other + 1])
    items = np.concatenate([np.flatnonzero(stays), np.flatnonzero(joins)]).astype(np.int32)
    owners = np.concatenate([labels[stays], other[joins]])
    fit = np.concatenate([(own * pull)[stays], (other_share * other_share)[joins] / 2])
    order = np.argsort((owners.astype(np.int64) << 32) - fit.astype(np.float32).view(np.int32))
    items, starts = items[order], [0, *np.cumsum(np.bincount(owners, minlength=count)).tolist()]
    groups = [items[start : min(stop, start + k_max)] for start, stop in pairwise(starts)]
    return groups, np.where(stays, labels, np.where(joins, other, -1))


@kernel
def _shares(starts: Indices, ends: Indices, weights: Floats, labels: Indices) -> tuple[Floats, Floats, Indices, Floats]:
    """For each item: its own cluster's share of its links and their weight, the best other cluster and its share.

    An item whose links weigh under 1 in all, because its sources are doubtful, has smaller shares.
    """
    items = len(labels)
    own, pull, other_share = np.zeros((3, items), dtype=np.float32)
    other, sums = np.full(items, -1, dtype=np.int32), np.zeros(items + 1, dtype=np.float32)
    for item in range(items):
        first, last, label = np.uint64(starts[item]), np.uint64(starts[item + 1]), labels[item]
        total = inside = best = np.float32(0)
        for edge in range(first, last):
            total += weights[edge]
            inside += weights[edge] * (labels[np.uint32(ends[edge])] == label)
        total, inside = max(total, np.float32(1)), inside * (label >= 0)
        if 3 * inside < 2 * total:  # otherwise no other cluster can matter
            for edge in range(first, last):
                there = labels[np.uint32(ends[edge])]
                sums[there + 1] += weights[edge]
                if sums[there + 1] > best and there != label and there >= 0:
                    best, other[item] = sums[there + 1], there
            for edge in range(first, last):
                sums[labels[np.uint32(ends[edge])] + 1] = 0
        own[item], pull[item], other_share[item] = inside / total, inside, best / total
    return own, pull, other, other_share
