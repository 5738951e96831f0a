"""What an export is given, and what it gives back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np

from msnn_gui.clustering.result import Indices, Tree
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.explore.review.labelling import CORRECTED, labels_of
from msnn_gui.progress import Progress
from msnn_gui.project.arrangement import Arrangement, Group
from msnn_gui.project.edits import CAPTION, NO_IMAGES, STARS, Edits
from msnn_gui.project.exports.options import Options
from msnn_gui.project.tags.stars import stars_at

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis

DEFAULTS = Options()


class Heading(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def named(self) -> bool: ...


@dataclass(frozen=True, eq=False)
class Contents:
    """The images to export, and what was decided about them. A cluster's id is its position in `groups`."""

    collection: Collection  # with its captions as corrected
    cache: Cache
    edits: Edits
    options: Options
    groups: tuple[Group, ...]
    headings: tuple[tuple[Heading, ...], ...]  # for each group: its parents if they are wanted, then itself
    homes: dict[int, list[int]]  # for each image to export, in file order: its clusters' ids, the best first
    set_aside: frozenset[int]
    tree: Tree | None
    analysis: "Analysis | None"

    @classmethod
    def of(
        cls,
        collection: Collection,
        cache: Cache,
        arrangement: Arrangement,
        groups: Sequence[Group] | None = None,
        images: Indices | None = None,
        options: Options = DEFAULTS,
        parents: Callable[[Group], Sequence[Heading]] = lambda group: (),
        analysis: "Analysis | None" = None,
    ) -> "Contents":
        """Everything, or only some groups or some images."""
        wanted = np.full(len(collection.pictures), images is None)
        wanted[NO_IMAGES if images is None else images] = True
        chosen: list[Group] = []
        homes: dict[int, list[int]] = {}
        chosen_ids = {group.id for group in (arrangement.groups if groups is None else groups)}
        for position, group in enumerate(arrangement.groups):
            members = group.members[wanted[group.members]]
            if options.best_only:
                members = members[arrangement.labels[members] == position]
            if len(members) and group.id in chosen_ids:
                for image, is_best in zip(members.tolist(), arrangement.labels[members] == position, strict=True):
                    ids = homes.setdefault(image, [])
                    ids.insert(0 if is_best else len(ids), len(chosen))
                chosen.append(replace(group, members=members))
        alone = np.concatenate([arrangement.unclustered, arrangement.set_aside]) if groups is None else NO_IMAGES
        homes |= {image: [] for image in alone[wanted[alone]].tolist()}
        headings = tuple((*(parents(group) if options.nest else ()), group) for group in chosen)
        homes, set_aside = dict(sorted(homes.items())), frozenset(arrangement.set_aside.tolist())
        parts = (tuple(chosen), headings, homes, set_aside, arrangement.tree, analysis)
        return cls(collection, cache, arrangement.edits, options, *parts)

    @cached_property
    def tags(self) -> dict[int, list[str]]:
        """Only those that the person gave or accepted."""
        tags: dict[int, list[str]] = {}
        for path in sorted(self.edits.tags, key=str.casefold):
            for image in self.edits.tags[path].images.tolist():
                tags.setdefault(image, []).append(path)
        return tags

    @property
    def stars(self) -> Mapping[int, Any]:
        """Only those that the person set; the files' own are the field `rating`."""
        return self.edits.notes.get(STARS, {})

    @property
    def corrected_captions(self) -> Mapping[int, Any]:
        return self.edits.notes.get(CAPTION, {})

    @cached_property
    def corrected_labels(self) -> dict[str, Mapping[int, Any]]:
        """By field."""
        notes = {name: self.edits.notes.get(CORRECTED + name) for name in self.collection.fields.names}
        return {name: labels for name, labels in notes.items() if labels}

    def labels(self, field: str) -> tuple[str, ...]:
        """Every image's, as corrected."""
        labelling = labels_of(self.collection, field, self.edits.notes, self.options.splits_from)
        assert labelling
        return labelling.values

    def stars_of(self, image: int) -> int:
        """As the window shows them."""
        return stars_at(self.collection, self.edits, image)


class Remark(str):
    """A sentence for the export's summary."""


@dataclass(frozen=True)
class Output:
    """One file. `write` creates it under a temporary name, and raises `UserError` if this file alone is at fault."""

    path: Path
    write: Callable[[Path, Progress], object]  # may return a `Remark`
    merges: bool = False  # it keeps what a file of that name holds, so there is nothing to ask
    digest: str = ""  # of the image that it is a copy of, or goes with


@dataclass(frozen=True)
class Format:
    name: str
    title: str
    description: str
    suffix: str  # of the one file that it writes; empty if it fills a folder
    plan: Callable[[Contents, Path, Progress], Sequence[Output | Remark]]
    options: tuple[str, ...] = ()  # the fields of `Options` that it heeds
    beside_images: bool = False  # its usual destination is the image folder
