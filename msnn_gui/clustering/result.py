"""What clustering takes from the user and gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from msnn_gui.errors import UserError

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
