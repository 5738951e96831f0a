"""What is left of a review's findings, and the edits that deal with them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.errors import UserError
from msnn_gui.explore.review import findings as kinds
from msnn_gui.explore.review.findings import KINDS, Finding, Findings, Kind
from msnn_gui.explore.review.labelling import CORRECTED, Labelling
from msnn_gui.project.edits import NO_IMAGES, Edits, Tag, united, without
from msnn_gui.workspace.result import Result

DISMISSED = "dismissed:"  # with a kind's key, a topic of notes
TAGS = "tags"  # as a source of labels; "tags/Animals" is those below one parent


@dataclass(frozen=True, eq=False)
class Review:
    result: Result
    found: Findings  # everything, even if it has been dealt with or the filter hides it
    labels: Labelling | None
    splits: Labelling | None

    @cached_property
    def left(self) -> Findings:
        """Without what is set aside, corrected, dismissed or outside the filter."""
        return {kind: [one for one in each if not self._is_dismissed(one)] for kind, each in self._open.items()}

    @cached_property
    def dismissed(self) -> Findings:
        return {kind: [one for one in each if self._is_dismissed(one)] for kind, each in self._open.items()}

    def json(self) -> dict[str, Any]:
        """What is left, by file name."""
        pictures = self.result.collection.pictures

        def entry(one: Finding) -> Any:
            files = [pictures[image].file for image in one.subjects]
            if one.kind.is_set:
                return files
            if one.kind is kinds.WRONG_LABELS:
                return {"file": files[0], "label": one.remarks[0], "suggested": one.suggested}
            return {"file": files[0], "reason" if one.kind is kinds.POOR else "caption": one.remarks[0]}

        changes = {
            pictures[image].file: change
            for one in self.left.get(kinds.VARIANTS, ())
            for image, change in zip(one.images, one.remarks, strict=True)
            if change
        }
        return {
            "format": 1,
            **{kind.key: [entry(one) for one in self.left.get(kind, ())] for kind in KINDS},
            "changes": changes,
            "skipped": [{"file": one.file, "reason": one.reason} for one in self.result.collection.skipped],
            "labels_from": self.labels.field if self.labels else None,
            "splits_from": self.splits.field if self.splits else None,
        }

    def label_of(self, image: int) -> str:
        """As corrected."""
        if not self.labels:
            return ""
        if self.labels.from_tags:
            return _only(self.result.edits.tags_of(image), self.labels.field)
        return self.result.edits.notes.get(CORRECTED + self.labels.field, {}).get(image, self.labels.values[image])

    def relabelled(self, edits: Edits, labels: Mapping[int, str]) -> Edits:
        assert self.labels
        if not self.labels.from_tags:
            changes = {image: None if new == self.labels.values[image] else new for image, new in labels.items()}
            return edits.with_notes(CORRECTED + self.labels.field, changes)
        moves = defaultdict(list)
        for image, new in labels.items():
            moves[self.label_of(image), new].append(image)
        for (old, new), images in moves.items():
            moved = np.array(images, np.int32)
            if old in edits.tags:
                edits = edits.with_tags({old: replace(edits.tags[old], images=without(edits.tags[old].images, moved))})
            tag = edits.tags.get(new, Tag())
            edits = edits.with_tags(
                {new: replace(tag, images=united(tag.images, moved), rejected=without(tag.rejected, moved))}
            )
        return edits

    @cached_property
    def _open(self) -> Findings:
        result = self.result
        shown = result.matches.mask.copy() if result.matches else np.ones(len(result.collection.pictures), bool)
        shown[result.edits.removed[result.edits.removed < len(shown)]] = False
        narrowed = {kind: [_narrowed(one, shown) for one in each] for kind, each in self.found.items()}
        return {kind: [one for one in each if one and self._stands(one)] for kind, each in narrowed.items()}

    def _stands(self, finding: Finding) -> bool:
        if finding.kind is kinds.WRONG_LABELS:
            return self.label_of(int(finding.images[0])) == finding.remarks[0]
        if finding.kind is kinds.CONFLICTS:
            return len({*map(self.label_of, finding.images.tolist())} - {""}) > 1
        return finding.kind is not kinds.LEAKS or len({*finding.remarks} - {""}) > 1

    def _is_dismissed(self, finding: Finding) -> bool:
        """A set that gains an image is in question again."""
        notes = self.result.edits.notes.get(DISMISSED + finding.kind.key)
        return bool(notes and all(notes.get(image) == _token(finding) for image in finding.subjects.tolist()))


def dismiss(edits: Edits, found: Sequence[Finding], dismissed: bool = True) -> Edits:
    for kind in {one.kind for one in found}:
        notes = {
            image: _token(one) if dismissed else None for one in found if one.kind is kind for image in one.subjects
        }
        edits = edits.with_notes(DISMISSED + kind.key, notes)
    return edits


def to_keep(finding: Finding, chosen: Indices = NO_IMAGES) -> Indices:
    """Of a set: those that were chosen, or else the first; and of a leak, the rest of their split."""
    picked = np.isin(finding.images, chosen)
    if picked.all() or not picked.any():
        picked = np.arange(len(picked)) == 0
    if finding.kind is kinds.LEAKS:
        picked = np.array(finding.remarks) == finding.remarks[picked.argmax()]
    return finding.images[picked]


def extras(found: Iterable[Finding], chosen: Indices = NO_IMAGES) -> Indices:
    """What accepting these findings sets aside."""
    return united(*(without(one.images, to_keep(one, chosen)) if one.kind.is_set else one.subjects for one in found))


def changes_labels(kind: Kind) -> bool:
    """When accepted. The other kinds set images aside."""
    return kind in (kinds.WRONG_LABELS, kinds.CONFLICTS)


def tags_as_labels(tags: Mapping[str, Tag], field: str, count: int) -> Labelling:
    """An image with several of the tags has no one class."""
    given = defaultdict(list)
    for path, tag in tags.items():
        for image in tag.images.tolist():
            given[image].append(path)
    values = tuple(_only(given[image], field) if image in given else "" for image in range(count))
    if not any(values):
        raise UserError(f"No image has exactly one of the {field}, so they cannot be checked as labels.")
    return Labelling(field, values, from_tags=True)


def tag_choices(tags: Mapping[str, Tag]) -> list[str]:
    """The families of tags that could be classes."""
    parents = Counter(path.rpartition("/")[0] for path, tag in tags.items() if len(tag.images))
    return [f"{TAGS}/{parent}".rstrip("/") for parent, children in sorted(parents.items()) if children > 1]


def _only(paths: Sequence[str], field: str) -> str:
    below = [path for path in paths if f"{TAGS}/{path}".startswith(f"{field}/")]
    return below[0] if len(below) == 1 else ""


def _narrowed(finding: Finding, shown: np.ndarray) -> Finding | None:
    kept = shown[finding.subjects]
    if kept.all():
        return finding
    if kept.sum() < 2:
        return None
    remarks = tuple(remark for remark, keep in zip(finding.remarks, kept, strict=True) if keep)
    return replace(finding, images=finding.images[kept], remarks=remarks)


def _token(finding: Finding) -> str | bool:
    """A label that was judged right says nothing about another label of the same image."""
    return finding.remarks[0] if finding.kind is kinds.WRONG_LABELS else True
