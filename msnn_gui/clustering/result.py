"""What clustering takes from the user and gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from msnn_gui.errors import UserError

Indices = NDArray[np.int32]


@dataclass(frozen=True)
class Controls:
    """The live controls: how many clusters there are, and the sizes that they may have."""

    theta: float
    k_min: int
    k_max: int
    branches: tuple[tuple[int, int], ...] = ()  # (node, steps): positive is finer for that branch, negative coarser


@dataclass(frozen=True, eq=False)
class Tree:
    """Nested groups of items. Nodes are numbered depth first, so a node's descendants follow it without a gap."""

    parents: Indices  # for each node; -1 at the top
    leaves: Indices  # for each item, its lowest node; -1 for none

    def members(self, node: int) -> Indices:
        """The items of a node and of all below it, in ascending order."""
        items, starts = self._items_by_leaf
        return np.sort(items[starts[node] : starts[self.ends[node]]])

    def children(self, node: int) -> Indices:
        """The children of -1 are the nodes at the top."""
        first, end = (node + 1, self.ends[node]) if node >= 0 else (0, len(self.parents))
        return (first + np.flatnonzero(self.parents[first:end] == node)).astype(np.int32)

    @cached_property
    def ends(self) -> Indices:
        """For each node, the first later node that is not below it."""
        ends = list(range(1, len(self.parents) + 1))
        for node, parent in reversed(list(enumerate(self.parents.tolist()))):
            if parent >= 0 and ends[node] > ends[parent]:
                ends[parent] = ends[node]
        return np.array(ends, dtype=np.int32)

    @cached_property
    def sizes(self) -> Indices:
        starts = self._items_by_leaf[1]
        return starts[self.ends] - starts[:-1]

    @cached_property
    def _items_by_leaf(self) -> tuple[Indices, Indices]:
        counts = np.bincount(self.leaves + 1, minlength=len(self.parents) + 1)
        return np.argsort(self.leaves, kind="stable").astype(np.int32), np.cumsum(counts, dtype=np.int32)


@dataclass(frozen=True, eq=False)
class Cluster:
    members: Indices  # most typical first
    sources: tuple[int, ...]  # positions among the sources given, strongest first
    score: float
    node: int = -1  # in the tree, if there is one


@dataclass(frozen=True, eq=False)
class Clustering:
    clusters: tuple[Cluster, ...]  # best first; the paper's may overlap
    labels: Indices  # each item's best cluster, -1 for none
    tree: Tree | None = None  # the same at every setting of the controls
    capped: bool = False  # whether k_max is cutting clusters apart


@dataclass(frozen=True, eq=False)
class Evidence:
    """Why a set of items is, or is not, a cluster."""

    significance: NDArray[np.float64]  # for each source, in standard deviations above chance
    cohesion: NDArray[np.float64]  # for each source: 0 at chance, 1 if members have only members as neighbours
    sources: tuple[int, ...]  # those selected, strongest first
    score: float


class Scored(Protocol):
    """The slow part of a method, done once. Everything here is quick, and safe to call from any thread."""

    defaults: Controls  # fitted to the number of items
    limits: tuple[int, int]  # the widest k range on offer

    def select(self, controls: Controls) -> Clustering:
        """The clusters at these settings. A k range outside `limits` is clipped."""

    def evidence(self, members: Indices) -> Evidence:
        """Judge any set of items, such as a cluster that the user made."""

    def profile(self, members: Indices) -> tuple[Indices, NDArray[np.float64]]:
        """Sizes k, and the score that the set has when shrunk or grown to each."""


def flatten(sets: Sequence[Indices]) -> tuple[Indices, Indices]:
    """The sets' members end to end, and for each the position of its set."""
    owners = np.repeat(np.arange(len(sets), dtype=np.int32), [len(members) for members in sets])
    return np.concatenate([np.zeros(0, np.int32), *sets]), owners


def best_labels(sets: Sequence[Indices], preferred: Indices) -> Indices:
    """For each item: its preferred set if it is in that one, else the first that has it, else -1."""
    members, owners = flatten(sets)
    labels = np.full(len(preferred), len(sets), np.int32)
    np.minimum.at(labels, members, owners)
    labels[labels == len(sets)] = -1
    stays = owners == preferred[members]
    labels[members[stays]] = owners[stays]
    return labels


def check_controls(theta: float | None, k_min: int | None, k_max: int | None) -> None:
    if theta is not None and not 0 <= theta <= 1:
        raise UserError(f"theta must lie between 0 and 1, not {theta}.")
    for name, k in (("k_min", k_min), ("k_max", k_max)):
        if k is not None and not (k >= 2 and k == int(k)):
            raise UserError(f"{name} must be a whole number of at least 2, not {k}.")
    if k_min is not None and k_max is not None and k_min > k_max:
        raise UserError(f"k_min ({k_min}) is above k_max ({k_max}).")


def chosen_controls(defaults: Controls, theta: float | None, k_min: int | None, k_max: int | None) -> Controls:
    """`defaults` with what the user gave. A default end of the k range gives way to a given one."""
    low = int(k_min or min(defaults.k_min, k_max or defaults.k_min))
    return Controls(defaults.theta if theta is None else float(theta), low, int(k_max or max(defaults.k_max, low)))
