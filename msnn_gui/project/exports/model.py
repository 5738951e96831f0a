"""What an export is given, and what it gives back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.progress import Progress
from msnn_gui.project.arrangement import Arrangement, Group
from msnn_gui.project.edits import NO_IMAGES, without


@dataclass(frozen=True, eq=False)
class Contents:
    """The clusters to export. A cluster's id in an export is its position in `groups`."""

    collection: Collection
    cache: Cache
    groups: tuple[Group, ...]
    homes: dict[int, list[int]]  # for each image to export, in file order: its clusters' ids, the best first
    leftovers: dict[str, Indices]  # the images that are in no cluster, under a title

    @classmethod
    def of(
        cls,
        collection: Collection,
        cache: Cache,
        arrangement: Arrangement,
        groups: Sequence[Group] | None = None,
        images: Indices | None = None,
        best_only: bool = False,
    ) -> "Contents":
        """Everything, or only some groups or some images. With `best_only`, no image is in two clusters."""
        wanted = np.full(len(collection.pictures), images is None)
        wanted[NO_IMAGES if images is None else images] = True
        chosen: list[Group] = []
        homes: dict[int, list[int]] = {}
        for position, group in enumerate(arrangement.groups):
            members = group.members[wanted[group.members]]
            if best_only:
                members = members[arrangement.labels[members] == position]
            if len(members) and (groups is None or group in groups):
                for image, is_best in zip(members.tolist(), arrangement.labels[members] == position, strict=True):
                    ids = homes.setdefault(image, [])
                    ids.insert(0 if is_best else len(ids), len(chosen))
                chosen.append(replace(group, members=members))
        alone = arrangement.unclustered[wanted[arrangement.unclustered]] if groups is None else NO_IMAGES
        homes |= {image: [] for image in alone.tolist()}
        unplaced = without(alone, arrangement.edits.removed)
        parts = {"Unclustered": unplaced, "Set aside": without(alone, unplaced)}
        leftovers = {title: part for title, part in parts.items() if len(part)}
        return cls(collection, cache, tuple(chosen), {image: homes[image] for image in sorted(homes)}, leftovers)


@dataclass(frozen=True)
class Output:
    """One file. `write` creates it under a temporary name, and raises `UserError` if this file alone is at fault."""

    path: Path
    write: Callable[[Path, Progress], object]
    merges: bool = False  # it keeps what a file of that name holds, so there is nothing to ask


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    description: str
    suffix: str  # of the one file that it writes; empty if it fills a folder
    plan: Callable[[Contents, Path], list[Output]]
    beside_images: bool = False  # its usual destination is the image folder
