"""Communities of a weighted graph, by modularity."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from msnn_gui.clustering.result import Indices
from msnn_gui.compiled import kernel


def contracted(graph: Any, labels: Indices) -> Any:
    """The graph between groups numbered without gaps. The weight inside a group is on the diagonal."""
    members = np.argsort(labels, kind="stable")
    arrays = _contract(graph.indptr, graph.indices, graph.data, labels, members)
    return sparse.csr_array(arrays, shape=(len(arrays[2]) - 1,) * 2)


def communities(graph: Any, cost: float, seed: int = 0) -> Indices:
    """Louvain's method on a symmetric graph. Two nodes in one community cost `cost` × the product of their degrees."""
    random = np.random.default_rng(seed)
    levels = []
    while True:
        labels = improved(graph, np.arange(graph.shape[0], dtype=np.int32), cost, random)
        if labels.max() + 1 == len(labels):
            break
        levels.append((graph, labels))
        graph = contracted(graph, labels)
    for graph, finer in reversed(levels):  # a node that joined too early gets another chance at each level
        labels = improved(graph, labels[finer], cost, random)
    return labels


def improved(graph: Any, labels: Indices, cost: float, random: np.random.Generator) -> Indices:
    """`labels` after moving single nodes for as long as that raises modularity."""
    degrees, labels = graph.sum(axis=1).astype(np.float64), labels.astype(np.int32)
    queue = np.argsort(degrees, kind="stable")[random.permutation(len(labels))]  # whatever the nodes' numbers
    _move(graph.indptr, graph.indices, graph.data, degrees, cost, queue, labels)
    return renumbered(labels)


def renumbered(labels: NDArray[np.integer]) -> Indices:
    """The same groups, numbered from 0 without gaps."""
    return (np.cumsum(np.bincount(labels) > 0, dtype=np.int32) - np.int32(1))[labels]


@kernel
def _move(
    starts: Indices,
    ends: Indices,
    weights: NDArray[np.float32],
    degrees: NDArray[np.float64],
    cost: float,
    queue: NDArray[np.int64],
    labels: Indices,
) -> None:
    """Move each queued node to its best community, and queue again the neighbours that it leaves behind."""
    nodes = len(labels)
    volumes, pull = np.zeros(nodes), np.zeros(nodes)
    for node in range(nodes):
        volumes[labels[node]] += degrees[node]
    queued, met = np.ones(nodes, dtype=np.bool_), np.empty(nodes, dtype=np.int32)
    head, tail = 0, nodes
    while head < tail:
        node = queue[head % nodes]
        head, queued[node], own, meetings = head + 1, False, labels[node], 0
        for edge in range(starts[node], starts[node + 1]):
            if ends[edge] != node and weights[edge] > 0:
                label = labels[ends[edge]]
                if pull[label] == 0:
                    met[meetings] = label
                    meetings += 1
                pull[label] += weights[edge]
        volumes[own] -= degrees[node]
        best, best_gain = own, pull[own] - cost * degrees[node] * volumes[own] + 1e-9 * degrees[node]
        for place in range(meetings):
            label = met[place]
            gain = pull[label] - cost * degrees[node] * volumes[label]
            pull[label] = 0
            if gain > best_gain:
                best, best_gain = label, gain
        volumes[best] += degrees[node]
        labels[node] = best
        if best != own:
            for other in ends[starts[node] : starts[node + 1]]:
                if not queued[other] and labels[other] != best:
                    queue[tail % nodes], queued[other] = other, True
                    tail += 1


@kernel
def _contract(
    starts: Indices, ends: Indices, weights: NDArray[np.float32], labels: Indices, members: NDArray[np.int64]
) -> tuple[NDArray[np.float32], Indices, Indices]:
    groups = labels[members[-1]] + 1
    new_starts, new_ends = np.zeros(groups + 1, dtype=np.int32), np.empty(len(ends), dtype=np.int32)
    new_weights, places = np.empty(len(ends), dtype=np.float32), np.full(groups, -1, dtype=np.int32)
    size = 0
    for node in members:
        first = new_starts[labels[node]]
        for edge in range(starts[node], starts[node + 1]):
            other = labels[ends[edge]]
            if places[other] < first:
                places[other], new_ends[size], new_weights[size] = size, other, 0
                size += 1
            new_weights[places[other]] += weights[edge]
        new_starts[labels[node] + 1] = size
    return new_weights[:size].copy(), new_ends[:size].copy(), new_starts
