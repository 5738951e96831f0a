"""What clustering takes from the user and gives back."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Indices = NDArray[np.int32]


@dataclass(frozen=True)
class Controls:
    """The live controls: how much clusters may overlap, and the sizes that they may have."""

    theta: float
    k_min: int
    k_max: int


@dataclass(frozen=True, eq=False)
class Cluster:
    members: Indices  # most typical first
    sources: tuple[int, ...]  # positions among the sources given, strongest first
    score: float


@dataclass(frozen=True, eq=False)
class Clustering:
    clusters: tuple[Cluster, ...]  # best first; they may overlap
    labels: Indices  # each item's best cluster, -1 for none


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
