"""The stages between an opened folder and its contexts, run alike by the window and the command."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import Path

import numpy as np

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.collection.tables.labels import read_labels
from msnn_gui.contexts.grouping import Contexts, find_contexts, image_vectors
from msnn_gui.contexts.kmeans import Floats, Indices, split, tally
from msnn_gui.contexts.measures import Agreement, agreement, cs_index
from msnn_gui.contexts.out_of_place import lookalike_images, oddness
from msnn_gui.contexts.regions import Regions, find_regions
from msnn_gui.contexts.relations import Relations
from msnn_gui.contexts.scenes import Scenes, parse_scenes
from msnn_gui.contexts.settings import DEFAULTS, DESCRIPTORS, PARSERS, Settings
from msnn_gui.contexts.store import RegionStore, by_content, descriptor_at_hand
from msnn_gui.errors import UserError
from msnn_gui.explore.parts.folding import Parts, Telling
from msnn_gui.explore.parts.naming import Naming, name_features
from msnn_gui.models.weights import Unavailable, is_ready
from msnn_gui.progress import Progress
from msnn_gui.project.arrangement import Arrangement
from msnn_gui.project.edits import Tag

SECOND_CATEGORY = 0.5  # of the first category's area in a context, for a second to be part of its name
PARTS_IN_A_NAME = 4
FIRST_SPREAD, GROWTH = 96, 10  # images


@dataclass(frozen=True, eq=False)
class Discovery:
    regions: Regions
    scenes: Scenes | None  # None if no image had a label
    contexts: Contexts
    names: tuple[str, ...]  # of the contexts
    settings: Settings
    parts: Parts
    members: list[Indices]  # each context's regions, clearest first
    telling: list[list[Telling]]  # each context's main parts

    def category(self, image: int) -> str | None:
        number = self.scenes.categories[image] if self.scenes else -1
        return self.scenes.names[number] if self.scenes and number >= 0 else None

    @cached_property
    def relations(self) -> Relations:
        return Relations(self.regions, self.contexts)

    def cs(self) -> float:
        return cs_index(self.contexts.vectors, self.contexts.centres)

    def agreement(self) -> Agreement | None:
        """Precision, recall and F on the images that taught the parser."""
        return agreement(self.regions, self.contexts, self.scenes.taught) if self.scenes else None

    def oddness(self, progress: Progress | None = None) -> Floats:
        """How far out of place each region is. It takes a while."""
        return out_of_place(self.regions, progress or Progress())


def out_of_place(regions: Regions, progress: Progress) -> Floats:
    return oddness(regions, lookalike_images(regions, progress), image_vectors(regions), progress)


def discover(
    collection: Collection,
    cache: Cache,
    labels: Sequence[str],
    progress: Progress | None = None,
    settings: Settings = DEFAULTS,
    descriptor: str = "subject",
    parser: str = "subject",
) -> Discovery:
    """Run every stage. `labels` has an entry for each image: its category, or "" for the parser to decide."""
    if len(labels) != len(collection.pictures):
        raise UserError(f'There are {len(labels)} labels for {len(collection.pictures)} images. Give "" for none.')
    for choice, options in ((descriptor, DESCRIPTORS), (parser, PARSERS)):
        if choice not in options:
            raise UserError(f"Choose from {' and '.join(options)}, not {choice!r}.")
    progress = progress or Progress()
    regions = available_regions(collection, cache, progress, descriptor)
    return regroup(regions, parse_scenes(regions, labels, progress, parser), settings, progress)


def available_regions(
    collection: Collection, cache: Cache, progress: Progress, descriptor: str, images: Sequence[int] | None = None
) -> Regions:
    """Without the subject model, describe regions by their look. The result's `descriptor` says which was used."""
    try:
        return find_regions(collection, cache, progress, descriptor, images)
    except Unavailable:
        return find_regions(collection, cache, progress, "look", images)


def refining(collection: Collection, cache: Cache, progress: Progress, descriptor: str) -> Iterator[Naming]:
    """Named features for ever larger spreads of the images, and last for all. Nothing is downloaded unasked."""
    descriptor = descriptor or descriptor_at_hand()
    order = by_content(collection.pictures, range(len(collection.pictures)))
    sizes = [size for power in range(4) if (size := FIRST_SPREAD * GROWTH**power) <= len(order) / 2]
    if RegionStore(collection, cache).outstanding(descriptor) < FIRST_SPREAD:
        sizes = sizes[:1]
    for size in (*sizes, len(order)):
        yield name_features(
            available_regions(collection, cache, progress, descriptor, order[:size]), progress, is_ready("concept")
        )


def regroup(
    regions: Regions, scenes: Scenes | None, settings: Settings, progress: Progress, parts: Parts | None = None
) -> Discovery:
    """The last stage: Random Indexing, k-means and names. It is quick once the features have been named."""
    parts = parts or Parts(name_features(regions, progress))
    contexts = find_contexts(regions, scenes, settings, progress, parts.of_features)
    members = split(parts.clearest_first, contexts.of_regions[parts.clearest_first])
    telling = [parts.telling(np.unique(regions.images[each]), 2 * PARTS_IN_A_NAME) for each in members]
    names = _names(parts, scenes, contexts, telling)
    return Discovery(regions, scenes, contexts, names, settings, parts, members, telling)


def table_labels(path: Path, collection: Collection) -> list[str]:
    labels = read_labels(path, collection)
    classes = set(labels) - {""}
    if not classes:
        raise UserError(f"{path.name} gives a label to none of the images in {collection.folder.name}.")
    if len(classes) == 1:
        raise UserError(f"{path.name} has only one class, “{classes.pop()}”. The scene parser needs at least two.")
    return labels


def subfolder_labels(collection: Collection) -> list[str] | None:
    """The name of each image's folder (train/cat and test/cat agree), or else its path. None without classes."""
    paths = [picture.file.rpartition("/")[0] for picture in collection.pictures]
    for labels in ([path.rpartition("/")[2] for path in paths], paths):
        sizes = Counter(label for label in labels if label)
        if 2 <= len(sizes) < sizes.total():
            return labels
    return None


def cluster_labels(arrangement: Arrangement) -> list[str]:
    """The name of each image's best cluster."""
    names = [*(group.name for group in arrangement.groups), ""]
    return [names[position] for position in arrangement.labels.tolist()]


def tag_labels(tags: Mapping[str, Tag], images: int) -> list[str]:
    """Each image's tag. Of several, the one that fewest images have."""
    labels = [""] * images
    for path, tag in sorted(tags.items(), key=lambda item: -len(item[1].images)):
        for image in tag.images.tolist():
            labels[image] = path
    return labels


def _names(parts: Parts, scenes: Scenes | None, contexts: Contexts, telling: list[list[Telling]]) -> tuple[str, ...]:
    """Each context's main categories, or else its parts. Parts, and failing those a number, tell namesakes apart."""
    stems = [parts.spelt(each[:PARTS_IN_A_NAME]) or "Mixed" for each in telling]
    if scenes:
        areas = tally(contexts.of_regions, scenes.categories[parts.regions.images], parts.regions.areas).toarray()
        for context, row in enumerate(areas):
            main = np.argsort(-row, kind="stable")[:2]
            stems[context] = " + ".join(scenes.names[c] for c in main if row[c] >= SECOND_CATEGORY * row[main[0]])
    names: dict[str, None] = {}
    for stem, leading in zip(stems, telling, strict=True):
        details = (parts.names[each.part] for each in leading)
        worded = [stem, *(f"{stem} · {word}" for word in details if word not in stem.casefold())]
        numbered = (f"{stem} {number}" for number in count(2))
        names[next(name for options in (worded, numbered) for name in options if name not in names)] = None
    return tuple(names)
