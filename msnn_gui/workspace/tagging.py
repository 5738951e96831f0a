"""The part of the Python API that is about tags, stars and captions. Images are given by their files."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.errors import UserError
from msnn_gui.project import captions
from msnn_gui.project.tags import importing, operations, sorting, stars
from msnn_gui.project.tags.paths import Spelling

if TYPE_CHECKING:
    from msnn_gui.workspace.api import Workspace

Files = str | Iterable[str]
Examples = str | PathLike[str] | Mapping[str, Files]


class Tagging:
    """`Workspace.tags`. Each change is saved, as in the window."""

    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace

    def all(self) -> dict[str, tuple[str, ...]]:
        """Each tag's files, with those of the tags below it."""
        edits = self._workspace.result("collection").edits
        return {path: self._workspace.files(np.sort(images)) for path, images in operations.members(edits).items()}

    def add(self, tag: str, files: Files = ()) -> None:
        self._workspace.edit("Tag", lambda edits: operations.add(edits, {tag: indices(self._workspace, files)}))

    def remove(self, tag: str, files: Files) -> None:
        path, images = self._known(tag), indices(self._workspace, files)
        self._workspace.edit("Remove tag", lambda edits: operations.remove(edits, path, images))

    def reject(self, tag: str, files: Files) -> None:
        path, images = self._known(tag), indices(self._workspace, files)
        self._workspace.edit("Reject", lambda edits: operations.reject(edits, path, images))

    def rename(self, tag: str, new: str) -> None:
        """Also moves it, or merges it with the tag that is there."""
        self._workspace.edit("Rename tag", lambda edits: operations.rename(edits, self._known(tag), new))

    def delete(self, tag: str) -> None:
        self._workspace.edit("Delete tag", lambda edits: operations.delete(edits, self._known(tag)))

    def set_exclusive(self, parent: str = "", exclusive: bool = True) -> None:
        path = parent and self._known(parent)
        self._workspace.edit("Change tags", lambda edits: operations.set_exclusive(edits, path, exclusive))

    def take_in(self, field: str = "", table: str | PathLike[str] | None = None, under: str = "") -> None:
        """From a field, such as "keywords" or "folder", or from a `file,label` table."""
        collection = self._workspace.result("collection").collection
        if table is None:
            tagged = importing.from_field(collection, field, under)
        else:
            tagged = importing.from_table(collection, Path(table), under)
        self._workspace.edit("Import tags", lambda edits: operations.add(edits, tagged))

    def suggestions(self) -> dict[str, dict[str, float]]:
        """For each tag, the files that pass the filter and are proposed for it, surest first, with the confidence."""
        from msnn_gui.project.tags.suggestions import suggester_of

        result, progress = self._workspace.result("analysis"), self._workspace.progress
        assert result.analysis
        shown, pictures = set(self._workspace.images().tolist()), result.collection.pictures
        return {
            path: {pictures[i].file: float(c) for i, c in zip(each.images, each.confidence, strict=True) if i in shown}
            for path, each in suggester_of(result.analysis, progress).suggest(result.edits, progress).items()
        }

    def questions(self, parent: str = "", count: int = 8) -> tuple[str, ...]:
        """The files whose tags under `parent` would teach the most."""
        from msnn_gui.project.tags.suggestions import suggester_of

        result, progress = self._workspace.result("analysis"), self._workspace.progress
        assert result.analysis
        suggester, path = suggester_of(result.analysis, progress), parent and self._known(parent)
        images, _ = suggester.questions(result.edits, path, count, progress, self._workspace.images())
        return self._workspace.files(images)

    def stars(self) -> dict[str, int]:
        """Of the files that have any."""
        result = self._workspace.result("collection")
        counts = stars.stars_of(result.collection, result.edits)
        return dict(zip(self._workspace.files(np.flatnonzero(counts)), counts[counts > 0].tolist(), strict=True))

    def set_stars(self, files: Files, count: int | None) -> None:
        self._workspace.edit("Stars", lambda edits: stars.set_stars(edits, indices(self._workspace, files), count))

    def _known(self, tag: str) -> str:
        tags = self._workspace.result("collection").edits.tags
        if (path := Spelling(tags)(tag)) not in tags:
            raise UserError(f"There is no tag “{tag}”.")
        return path


def indices(workspace: "Workspace", files: Files) -> Indices:
    numbers = {picture.file: image for image, picture in enumerate(workspace.result("collection").collection.pictures)}
    try:
        return np.array([numbers[file] for file in ([files] if isinstance(files, str) else files)], np.int32)
    except KeyError as error:
        raise UserError(f"The folder has no image {error.args[0]!r}.") from None


def sort(workspace: "Workspace", examples: Examples | None, categories: Sequence[str]) -> list[sorting.Sorted]:
    given: dict[str, list[int]] = {}
    if isinstance(examples, Mapping):
        given = {name: indices(workspace, files).tolist() for name, files in examples.items()}
    elif examples is not None:
        from msnn_gui.collection.tables.labels import read_labels

        for image, label in enumerate(read_labels(Path(examples), workspace.result("collection").collection)):
            if label:
                given.setdefault(label, []).append(image)
    for name in (" ".join(each.split()) for each in ([categories] if isinstance(categories, str) else categories)):
        if name and name.casefold() not in map(str.casefold, given):
            given[name] = []
    if not given:
        raise UserError("There is nothing to sort into: give some examples, or the names of some categories.")
    analysis = workspace.result("analysis").analysis
    assert analysis
    everything = sorting.sort(analysis, given, workspace.progress)
    return [everything[image] for image in workspace.images()]


def correct_captions(workspace: "Workspace", texts: Mapping[str, str | None]) -> None:
    changes = dict(zip(indices(workspace, list(texts)).tolist(), texts.values(), strict=True))
    workspace.edit("Edit caption", lambda edits: captions.correct(edits, changes))


def replace_in_captions(workspace: "Workspace", old: str, new: str, match_case: bool, whole_words: bool) -> int:
    collection = workspace.result("collection").collection
    changes = captions.replaced(collection, workspace.images(), old, new, match_case, whole_words)
    workspace.edit("Replace in captions", lambda edits: captions.correct(edits, changes))
    return len(changes)
