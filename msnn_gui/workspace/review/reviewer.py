"""The stages of a review, each redone only when what it reads has changed."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.explore.review.findings import KINDS, Findings
from msnn_gui.explore.review.labelling import Labelling, labels_of, splits_of
from msnn_gui.progress import Progress
from msnn_gui.project.edits import Tag
from msnn_gui.workspace.result import Result
from msnn_gui.workspace.review.decisions import TAGS, Review, tags_as_labels
from msnn_gui.workspace.stages import Inputs, Stage, Stages

if TYPE_CHECKING:
    from msnn_gui.explore.review.repeats import Repeats
    from msnn_gui.pipeline import Analysis


@dataclass(frozen=True, eq=False)
class _Part:
    collection: Collection | None
    findings: Findings
    repeats: "Repeats | None" = None
    labels: Labelling | None = None
    splits: Labelling | None = None
    fields: "_Part | None" = None  # the labels and splits that it rests on


class Reviewer(Stages):
    """`latest` gives the folder's result, if one is open."""

    def __init__(self, latest: Callable[[], Result | None]) -> None:
        super().__init__(
            [
                Stage("fields", self._field_inputs, _fields),
                Stage("pictures", self._picture_inputs, _pictures),
                Stage("labels", self._label_inputs, _labels),
                Stage("leaks", self._leak_inputs, _leaks),
                Stage("captions", self._caption_inputs, _captions),
            ]
        )
        self._latest = latest
        self._early: Analysis | None = None
        self.labels_from: str | None = None
        self.splits_from: str | None = None
        self.tags: Mapping[str, Tag] = {}  # as they were when the review began, so that its list holds still

    def review(self) -> Review | None:
        """All that has been found so far, less what has been dealt with."""
        if not (result := self._latest()):
            return None
        fields = self.part("fields")
        parts = [self.part(stage.name) for stage in self.stages]
        current = [part for part in parts if part.fields in (None, fields)]
        found = {kind: each for part in current for kind, each in part.findings.items()}
        return Review(result, {kind: found[kind] for kind in KINDS if kind in found}, fields.labels, fields.splits)

    def part(self, name: str) -> _Part:
        """A stage's value, or an empty one if it is missing or of another collection."""
        result, part = self._latest(), self.values.get(name)
        return part if result and part and part.collection is result.collection else _Part(None, {})

    def _field_inputs(self) -> Inputs | None:
        result, tags = self._latest(), self.tags if (self.labels_from or "").startswith(TAGS) else {}
        return (result.collection, self.labels_from, self.splits_from, tags) if result else None

    def _picture_inputs(self) -> Inputs | None:
        result = self._latest()
        return (result.collection, self._analysis(), result.cache) if result else None

    def _label_inputs(self) -> Inputs | None:
        analysis, fields = self._analysis(), self.part("fields")
        return (analysis, fields) if analysis and fields.collection else None

    def _leak_inputs(self) -> Inputs | None:
        pictures, fields = self.part("pictures"), self.part("fields")
        return (pictures.repeats, fields) if pictures.repeats and fields.collection else None

    def _caption_inputs(self) -> Inputs | None:
        result, analysis = self._latest(), self._analysis()
        return (analysis, result.cache) if result and analysis and analysis.complete else None

    def _analysis(self) -> "Analysis | None":
        """The first that has the Subject source, and then the last: those between are not worth starting again for."""
        result = self._latest()
        analysis = result.analysis if result else None
        if analysis is None or analysis.complete:
            self._early = None
            return analysis
        if not self._early or self._early.collection is not analysis.collection:
            self._early = analysis if "subject" in {*analysis.sources} - {*analysis.estimated} else None
        return self._early


def review_now(
    result_at: Callable[..., Result], labels_from: str | None, splits_from: str | None, progress: Progress
) -> Review:
    """On this thread. `result_at` computes the folder's result as far as a named stage."""
    result = result_at("collection")
    reviewer = Reviewer(lambda: result)
    reviewer.labels_from, reviewer.splits_from, reviewer.tags = labels_from, splits_from, result.edits.tags
    reviewer.settle(progress, skip=["pictures", "labels", "captions"])  # refuses a wrong field before the long work
    result = result_at("analysis")
    reviewer.settle(progress)
    review = reviewer.review()
    assert review
    return review


def _fields(
    progress: Progress,
    collection: Collection,
    labels_from: str | None,
    splits_from: str | None,
    tags: Mapping[str, Tag],
) -> _Part:
    if labels_from and labels_from.partition("/")[0] == TAGS and (tags or labels_from not in collection.fields):
        labels: Labelling | None = tags_as_labels(tags, labels_from, len(collection.pictures))
    else:
        labels = labels_of(collection, labels_from, splits_from=splits_from)
    return _Part(collection, {}, labels=labels, splits=splits_of(collection, splits_from))


# The checks are imported late, as their libraries would slow the window's start.


def _pictures(progress: Progress, collection: Collection, analysis: "Analysis | None", cache: Cache) -> _Part:
    from msnn_gui.explore.review.checks import check_pictures
    from msnn_gui.explore.review.repeats import find_repeats

    repeats = find_repeats(collection, analysis, cache, progress)
    return _Part(collection, check_pictures(collection, repeats, cache, progress), repeats)


def _labels(progress: Progress, analysis: "Analysis", fields: _Part) -> _Part:
    from msnn_gui.explore.review.checks import check_labels

    return _Part(
        analysis.collection, check_labels(analysis, fields.labels, progress) if fields.labels else {}, fields=fields
    )


def _leaks(progress: Progress, repeats: "Repeats", fields: _Part) -> _Part:
    from msnn_gui.explore.review.checks import check_leaks

    return _Part(fields.collection, check_leaks(repeats, fields.splits, fields.labels), fields=fields)


def _captions(progress: Progress, analysis: "Analysis", cache: Cache) -> _Part:
    from msnn_gui.explore.review.checks import check_captions

    return _Part(analysis.collection, check_captions(analysis, cache, progress))
