"""Average linkage on a graph, from micro-clusters upwards, and the best cuts through it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from msnn_gui.clustering.refined.communities import communities, contracted
from msnn_gui.clustering.refined.constants import Constants
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.significance import Doubles

ITEMS_PER_RESOLUTION = 20  # gives micro-clusters of about five items
FAINT = 0.002  # a conductance; below it, two nodes are simply apart
LOWEST = 0.05  # the resolution at which a node that is linked to no other counts as merged
SLIGHT = 0.15  # of a node
LONG_LIFE = 3.0  # in the logarithm of the resolution


@dataclass(frozen=True, eq=False)
class Dendrogram:
    """A binary forest. The micro-clusters are its first nodes, and every parent comes after its children."""

    leaves: Indices  # each item's micro-cluster, or -1 if it has no link
    children: Indices  # nodes × 2; -1 for a micro-cluster
    rounds: list[slice]  # runs of nodes whose children are all before the run
    sizes: Doubles
    volumes: Doubles  # the weight of its items' links
    inside: Doubles  # and of those that stay in it
    alike: Doubles | None = None  # the mean cosine of its pairs of items, where that has a known scale; or NaN

    @cached_property
    def parents(self) -> Indices:
        parents = np.full(len(self.sizes) + 1, -1, dtype=np.int32)
        parents[self.children] = np.arange(len(self.sizes))[:, None]
        return parents[:-1]

    @cached_property
    def shares(self) -> Doubles:
        return self.volumes / self.volumes[self.parents < 0].sum()

    def heights(self, faint: float) -> Doubles:
        """The logarithm of the resolution below which modularity merges a node's children.

        `faint` is added to the conductance between them.
        """
        between = (self.inside - self.inside[self.children].sum(axis=1)).clip(0) / 2
        merged = (between / self.volumes[self.children].min(axis=1) + faint) / self.shares[self.children].max(axis=1)
        return np.log(np.where(self.children[:, 0] >= 0, merged, len(self.leaves) / 10))

    @cached_property
    def persistence(self) -> Doubles:
        """From 0 to 1, the range of resolutions at which modularity prefers a node to its children and its parent."""
        births = self.heights(FAINT).clip(np.log(LOWEST))
        deaths = np.append(births, np.log(LOWEST))[self.parents]
        # A node lives on as its parent if that is little larger.
        larger = np.take_along_axis(self.children, self.volumes[self.children].argmax(axis=1)[:, None], axis=1)[:, 0]
        same = (larger >= 0) & (self.volumes[larger] > (1 - SLIGHT) * self.volumes)
        for run in self.rounds:
            births[run] = np.where(same[run], births[larger[run]], births[run])
        for run in reversed(self.rounds):
            deaths[larger[run][same[run]]] = deaths[run][same[run]]
        return np.clip((births - deaths) / LONG_LIFE, 0, 1)

    @cached_property
    def layout(self) -> tuple[Indices, NDArray[np.intp]]:
        """The items in an order in which each node's are side by side, and where each node's begin."""
        sizes, roots = self.sizes.astype(np.intp), self.parents < 0
        starts = np.zeros(len(sizes), dtype=np.intp)
        starts[roots] = np.cumsum(sizes[roots]) - sizes[roots]
        for run in reversed(self.rounds):
            first, second = self.children[run].T
            starts[first], starts[second] = starts[run], starts[run] + sizes[first]
        linked = np.flatnonzero(self.leaves >= 0).astype(np.int32)
        return linked[np.argsort(starts[self.leaves[linked]], kind="stable")], starts

    def members(self, node: int) -> Indices:
        items, starts = self.layout
        return items[starts[node] : starts[node] + int(self.sizes[node])]

    def mixtures(self, constants: Constants) -> NDArray[np.bool_]:
        """The nodes whose items are known to be too unlike for one cluster."""
        return (self.children[:, 0] >= 0) & (False if self.alike is None else self.alike < constants.mixed)

    def splits(self, constants: Constants, finer: Doubles) -> NDArray[np.bool_]:
        """Nodes × `finer`: whether a node is above the cut with the highest sum of size × quality.

        Each of `finer` is added to the cost of size. A higher one gives a cut that is nowhere coarser.
        """
        share = self.shares
        quality = (self.inside / self.volumes - share) / (1.001 - share)
        if self.alike is not None:
            quality -= constants.isolation_gain * np.nan_to_num(self.alike).clip(0) ** 2 * np.log(1.03 - quality)
        quality += constants.persistence_gain * self.persistence - constants.share_cost * share
        quality[self.mixtures(constants)] = -1
        best = self.sizes[:, None] * (quality[:, None] - np.log(self.sizes)[:, None] * (constants.size_cost + finer))
        splits = np.zeros(best.shape, dtype=bool)
        for run in self.rounds:
            parts = best[self.children[run]].sum(axis=1)
            splits[run] = (parts > best[run]) | (share[run, None] > 0.999)
            best[run] = np.maximum(parts, best[run])
        return self.from_the_top(splits)

    def from_the_top(self, splits: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Only the splits whose ancestors all split."""
        for run in reversed(self.rounds):
            splits[self.children[run]] &= splits[run][:, None]
        return splits

    def labels(self, splits: NDArray[np.bool_]) -> Indices:
        """Each item's node in a cut."""
        owners = np.arange(len(splits) + 1, dtype=np.int32)
        owners[-1] = -1
        for run in reversed(self.rounds):
            owners[self.children[run]] = np.where(splits[run, None], self.children[run], owners[run, None])
        return owners[self.leaves]


def dendrogram(graph: csr_array, resolution: float, fixed: Indices | None = None) -> Dendrogram:
    """`graph` has a link. Its communities at `resolution` become nodes, but for the groups that `fixed` numbers."""
    linked, total = np.diff(graph.indptr) > 0, float(graph.data.sum(dtype=np.float64))
    leaves = np.full(len(linked), -1, dtype=np.int32)
    graph = graph if linked.all() else graph[linked][:, linked]
    coarse = communities(graph, resolution / total)
    if fixed is not None:
        coarse = np.where(fixed[linked] >= 0, len(coarse) + fixed[linked], coarse).astype(np.int32)
    fine = max(len(coarse) / ITEMS_PER_RESOLUTION, 3 * resolution)
    leaves[linked] = micro = communities(_kept_inside(graph, coarse), fine / total)
    graph, sizes = contracted(graph, micro), np.bincount(micro).astype(np.float64)
    groups, nodes = np.zeros(len(sizes), dtype=np.int32), np.arange(len(sizes), dtype=np.int32)
    groups[micro] = coarse
    volumes = graph.sum(axis=1, dtype=np.float64)
    made = [(np.full((len(nodes), 2), -1, dtype=np.int32), sizes, volumes, graph.diagonal())]
    rounds, count = [], len(nodes)
    for within in (groups, None):
        while len(pairs := _closest_pairs(graph, volumes, within)):
            stays = np.ones(len(nodes), dtype=bool)
            stays[pairs[:, 1]] = False
            labels = np.cumsum(stays, dtype=np.int32) - np.int32(1)
            labels[pairs[:, 1]] = new = labels[pairs[:, 0]]
            graph = contracted(graph, labels)
            sizes, volumes = (np.bincount(labels, one).astype(np.float64) for one in (sizes, volumes))
            made.append((nodes[pairs], sizes[new], volumes[new], graph.diagonal()[new]))
            nodes, within = nodes[stays], None if within is None else within[stays]
            nodes[new] = np.arange(count, count + len(new))
            rounds.append(slice(count, count := count + len(new)))
    children, sizes, volumes, inside = map(np.concatenate, zip(*made, strict=True))
    return Dendrogram(leaves, children, rounds, sizes, volumes, inside.astype(np.float64))


def _closest_pairs(graph: csr_array, volumes: Doubles, groups: Indices | None) -> NDArray[np.intp]:
    """Nodes that are each other's closest. Merging them all at once gives the same tree as one pair at a time."""
    lengths = np.diff(graph.indptr)
    rows, ends = np.repeat(np.arange(len(lengths)), lengths), graph.indices
    allowed = rows != ends if groups is None else (rows != ends) & (groups[rows] == groups[ends])
    rows, ends, weights = rows[allowed], ends[allowed], graph.data[allowed]
    if not len(rows):
        return np.zeros((0, 2), dtype=np.intp)
    closeness, best = weights / volumes[ends], np.zeros(len(lengths))
    np.maximum.at(best, rows, closeness)
    partners, top = np.full(len(lengths), len(lengths)), closeness >= best[rows] * (1 - 1e-5)
    np.minimum.at(partners, rows[top], ends[top])
    first = np.flatnonzero((partners < len(lengths)) & (partners > np.arange(len(lengths))))
    mutual = first[partners[partners[first]] == first]
    first = mutual if len(mutual) else first[:1]  # rounding can make a cycle
    return np.column_stack([first, partners[first]])


def _kept_inside(graph: csr_array, labels: Indices) -> csr_array:
    """Links between groups become loops, so that degrees stay and no community spans two groups."""
    rows = np.repeat(np.arange(len(labels), dtype=np.int32), np.diff(graph.indptr))
    ends = np.where(labels[rows] == labels[graph.indices], graph.indices, rows)
    return csr_array((graph.data, ends, graph.indptr), shape=graph.shape)
