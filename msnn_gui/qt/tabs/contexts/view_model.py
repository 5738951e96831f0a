"""A discovery with all that the tab shows of it worked out, so that the GUI thread only looks things up."""

from typing import TYPE_CHECKING

import numpy as np

from msnn_gui.collection.model import Picture

if TYPE_CHECKING:
    from msnn_gui.context_pipeline import Discovery


class Exhibit:
    """Make it in a worker. A feature or an image is always stood for by one of its regions."""

    def __init__(self, found: "Discovery", labelled: bool) -> None:
        from msnn_gui.contexts.relations import Relations

        self.found, self.regions, self.names = found, found.regions, found.names
        self.relations = Relations(found.regions, found.contexts)
        self.cs = found.cs()
        self.agreement = found.agreement() if labelled else None
        contents = self.relations.contents()
        self.shelves = {  # for each way to browse, each context's regions
            "region": contents,
            "feature": [self._one_of_each_feature(members) for members in contents],
            "image": [self._largest_of_each_image(members) for members in contents],
        }

    def image(self, region: int) -> int:
        return int(self.regions.images[region])

    def picture(self, region: int) -> Picture:
        return self.regions.collection.pictures[self.image(region)]

    def number(self, region: int) -> int:
        """Its value in its image's mask."""
        return region - self.regions.of(self.image(region)).start

    def feature(self, region: int) -> int:
        return int(self.regions.features[region])

    def context(self, region: int) -> int:
        return int(self.found.contexts.of_regions[region])

    def describe(self, region: int) -> str:
        return (
            f"{self.picture(region).file}\nFeature {self.feature(region)}, {self.regions.areas[region]:.0%} of it"
            f"\nContext {self.context(region) + 1}: {self.names[self.context(region)]}"
        )

    def _one_of_each_feature(self, members: np.ndarray) -> np.ndarray:
        _, firsts, counts = np.unique(self.regions.features[members], return_index=True, return_counts=True)
        return members[firsts[np.argsort(-counts, kind="stable")]]

    def _largest_of_each_image(self, members: np.ndarray) -> np.ndarray:
        ranked = np.sort(members)  # an image's regions are numbered largest first
        _, firsts, owners = np.unique(self.regions.images[ranked], return_index=True, return_inverse=True)
        cover = np.bincount(owners, self.regions.areas[ranked]).round(2)
        return ranked[firsts][np.argsort(-cover, kind="stable")]
