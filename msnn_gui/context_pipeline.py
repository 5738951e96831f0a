"""The stages between an opened folder and its contexts, run alike by the window and the command."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.collection.tables.labels import read_labels
from msnn_gui.contexts.grouping import Contexts, find_contexts
from msnn_gui.contexts.kmeans import tally
from msnn_gui.contexts.measures import Agreement, agreement, cs_index
from msnn_gui.contexts.regions import Regions, find_regions
from msnn_gui.contexts.scenes import Scenes, parse_scenes
from msnn_gui.contexts.settings import DEFAULTS, DESCRIPTORS, PARSERS, Settings
from msnn_gui.errors import UserError
from msnn_gui.explore.caption_index import index_of
from msnn_gui.models.weights import Unavailable
from msnn_gui.progress import Progress
from msnn_gui.project.arrangement import Arrangement

SECOND_CATEGORY = 0.5  # of the first category's area in a context, for a second to be part of its name


@dataclass(frozen=True, eq=False)
class Discovery:
    regions: Regions
    scenes: Scenes | None  # None if no image had a label
    contexts: Contexts
    names: tuple[str, ...]  # of the contexts
    settings: Settings

    def category(self, image: int) -> str | None:
        return self.scenes.names[self.scenes.categories[image]] if self.scenes else None

    def cs(self) -> float:
        return cs_index(self.contexts.vectors, self.contexts.centres)

    def agreement(self) -> Agreement | None:
        """Precision, recall and F on the images that taught the parser."""
        return agreement(self.regions, self.contexts, self.scenes.taught) if self.scenes else None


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


def available_regions(collection: Collection, cache: Cache, progress: Progress, descriptor: str) -> Regions:
    """Without the subject model, describe regions by their look. The result's `descriptor` says which was used."""
    try:
        return find_regions(collection, cache, progress, descriptor)
    except Unavailable:
        return find_regions(collection, cache, progress, "look")


def regroup(regions: Regions, scenes: Scenes | None, settings: Settings, progress: Progress) -> Discovery:
    """The last and quick stage: Random Indexing, k-means and names."""
    contexts = find_contexts(regions, scenes, settings, progress)
    return Discovery(regions, scenes, contexts, _names(regions, scenes, contexts), settings)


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


def _names(regions: Regions, scenes: Scenes | None, contexts: Contexts) -> tuple[str, ...]:
    """Each context's main categories. Caption words, and failing those a number, tell namesakes apart."""
    cover = tally(contexts.of_regions, regions.images, regions.areas)
    stems = [""] * len(contexts)
    if scenes:
        areas = tally(contexts.of_regions, scenes.categories[regions.images], regions.areas).toarray()
        for context, row in enumerate(areas):
            main = np.argsort(-row, kind="stable")[:2]
            stems[context] = " + ".join(scenes.names[c] for c in main if row[c] >= SECOND_CATEGORY * row[main[0]])
    words = index_of(regions.collection).distinguishing(np.split(cover.indices, cover.indptr[1:-1]), 4)
    names: dict[str, None] = {}
    for stem, terms in zip(stems, words, strict=True):
        details = [term.word for term in terms if term.word not in stem.casefold()]
        worded = [stem, *(f"{stem} · {word}" for word in details)] if stem else [", ".join(details[:2]).capitalize()]
        numbered = (f"{stem or 'Context'} {number}" for number in range(1 + bool(stem), len(stems) + 3))
        names[next(name for options in (worded, numbered) for name in options if name and name not in names)] = None
    return tuple(names)
