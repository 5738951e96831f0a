"""Features of one name, folded into a part."""

from collections.abc import Container, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from msnn_gui.contexts.kmeans import Indices, split, tally, turns
from msnn_gui.explore.parts.naming import SAYING_NOTHING, Naming

RARE = 0.15  # a part in a smaller share of some images does not describe them


class Telling(NamedTuple):
    part: int
    inside: float  # the share of some images that have it
    overall: float  # and of all images


class Parts:
    """Parts are numbered from the one that most images have, with "other" and "background" last.

    `renamed` maps the given names to a person's own.
    """

    def __init__(self, naming: Naming, renamed: Mapping[str, str] | None = None) -> None:
        self.naming, self.regions = naming, naming.regions
        regions = self.regions
        shown, numbers = np.unique([(renamed or {}).get(name, name) for name in naming.names], return_inverse=True)
        spread = tally(regions.images, numbers[regions.features]).sign().sum(axis=0)
        order = np.lexsort((-spread, np.isin(shown, SAYING_NOTHING)))
        self.names: tuple[str, ...] = tuple(shown[order].tolist())
        self.counts = spread[order]  # of the images that have each
        self.of_features: Indices = np.argsort(order).astype(np.int32)[numbers]
        self.of_regions: Indices = self.of_features[regions.features]
        # How well a region shows its part: surely named, typical of its feature, and large enough to see.
        self.clarity = naming.sureness[regions.features] * np.maximum(regions.typicality, 0.01)
        self.clarity *= np.sqrt(np.minimum(regions.areas, 0.25))
        shape = len(regions.collection.pictures), len(self.names)
        self.strengths = tally(regions.images, self.of_regions, self.clarity, shape)  # images × parts

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def presence(self) -> sparse.csr_array:
        """Images × parts, of ones."""
        return self.strengths.sign()

    @cached_property
    def clearest_first(self) -> Indices:
        return np.argsort(-self.clarity, kind="stable").astype(np.int32)

    @cached_property
    def members(self) -> list[Indices]:
        """Each part's regions, clearest first."""
        return split(self.clearest_first, self.of_regions[self.clearest_first])

    def name(self, region: int) -> str:
        return self.names[self.of_regions[region]]

    def given_names(self, part: int) -> set[str]:
        """What its features were called before any renaming."""
        return {self.naming.names[feature] for feature in np.flatnonzero(self.of_features == part)}

    def holding(self, given_names: Container[str]) -> int | None:
        """The part whose features were given one of these names."""
        return next((int(self.of_features[n]) for n, name in enumerate(self.naming.names) if name in given_names), None)

    def telling(self, images: Indices, count: int, but: int = -1) -> list[Telling]:
        """The parts that many of these images have, and the more so if few others do."""
        here = self.presence[images]
        inside = here.sum(axis=0) / max(np.count_nonzero(np.diff(here.indptr)), 1)
        overall = self.counts / len(self.regions.covered)
        order = np.argsort(-inside * np.log1p(inside / overall), kind="stable").tolist()
        kept = [
            part for part in order if inside[part] >= RARE and part != but and self.names[part] not in SAYING_NOTHING
        ]
        return [Telling(part, float(inside[part]), float(overall[part])) for part in kept[:count]]

    def spelt(self, telling: list[Telling]) -> str:
        return " · ".join(self.names[each.part] for each in telling)

    def images_with(self, part: int) -> Indices:
        return np.unique(self.regions.images[self.members[part]])

    def company(self, part: int, count: int) -> list[Telling]:
        return self.telling(self.images_with(part), count, but=part)

    def in_turns(self, regions: Indices, leading: list[Telling]) -> Indices:
        """One region of each of the leading parts, then a second of each, and last the other parts in the same way."""
        rank = np.arange(len(self)) + len(leading)
        rank[[each.part for each in leading]] = range(len(leading))
        ranks = rank[self.of_regions[regions]]
        return regions[np.lexsort((ranks, turns(ranks), ranks >= len(leading)))]
