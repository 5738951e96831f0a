"""The window's review: it runs the stages in the background, and makes the person's decisions into edits."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QObject, Signal

from msnn_gui.clustering.result import Indices
from msnn_gui.explore.review.findings import CONFLICTS, Finding
from msnn_gui.project import operations
from msnn_gui.project.edits import NO_IMAGES
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import counted
from msnn_gui.workspace.review import decisions
from msnn_gui.workspace.review.decisions import Review
from msnn_gui.workspace.review.reviewer import Reviewer

TOPIC = "review"  # of the folder's settings


class ReviewState(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session, self.reviewer = session, Reviewer(lambda: session.result)
        self.review: Review | None = None
        self.jobs = {stage.name: Job(self) for stage in self.reviewer.stages}
        self.reviewer.jobs.update(self.jobs)
        self.reviewer.on_change = self._update
        self._wanted_by: set[object] = set()
        self._seen: tuple[object, ...] = ()
        for job in self.jobs.values():
            job.failed.connect(session.notified)
        for signal in (session.changed, session.request_changed):
            signal.connect(self._advance)
        session.folder_changed.connect(self._forget)

    @staticmethod
    def of(session: Session) -> "ReviewState":
        return session.findChild(ReviewState) or ReviewState(session)

    @property
    def busy(self) -> bool:
        return any(job.busy for job in self.jobs.values())

    @property
    def choices(self) -> dict[str, Any]:
        saved = self.session.settings.extra.get(TOPIC)
        return saved if isinstance(saved, dict) else {}

    def choose(self, **choices: Any) -> None:
        self.reviewer.tags = self.session.edits.tags
        self.session.choose_extra(
            TOPIC, {key: value for key, value in (self.choices | choices).items() if value} or None
        )
        self.resume()

    def want(self, who: object, wanted: bool) -> None:
        """Nothing new is begun while nobody wants it."""
        if not wanted:
            self._wanted_by.discard(who)
        elif who not in self._wanted_by:
            self._wanted_by.add(who)
            self.reviewer.tags = self.session.edits.tags
            self._advance()

    def stop(self) -> None:
        self.reviewer.stop()
        self.changed.emit()

    def resume(self) -> None:
        self.reviewer.stopped = False
        self._advance()

    def chosen_fields(self) -> tuple[str | None, str | None]:
        """Where labels and splits come from, if the person has said and it is still there."""
        labels, splits = self.choices.get("labels"), self.choices.get("splits")
        return (
            labels if labels and labels in self.sources_of_labels() else None,
            splits if splits and splits in self.sources_of_splits() else None,
        )

    def sources_of_labels(self) -> list[str]:
        return [*self.sources_of_splits(), *decisions.tag_choices(self.session.edits.tags)]

    def sources_of_splits(self) -> list[str]:
        """The fields that put the images in a few classes."""
        fields = self.session.collection.fields if self.session.collection else None
        names = [name for name in ("folder", *fields.columns) if name in fields] if fields else []
        return [
            name
            for name in names
            if fields and fields[name].kind != "date" and 1 < len(fields[name].values) <= max(2, fields[name].size / 2)
        ]

    def accept(self, found: Sequence[Finding], chosen: Indices = NO_IMAGES) -> bool:
        """`found` are of one kind. Of a set, `chosen` are the ones to keep or to take the label from."""
        if not (review := self.review) or not found:
            return False
        if not decisions.changes_labels(found[0].kind):
            return self.set_aside(decisions.extras(found, chosen))
        labels: dict[int, str] = {}
        for one in found:
            label = review.label_of(int(decisions.to_keep(one, chosen)[0])) if one.kind is CONFLICTS else one.suggested
            labels |= {image: label for image in one.subjects.tolist() if label and label != review.label_of(image)}
        return self.relabel(labels)

    def relabel(self, labels: Mapping[int, str]) -> bool:
        if not (review := self.review) or not review.labels:
            return False
        report = f"Corrected {counted(len(labels), 'label')}"
        return self.session.edit("Correct labels", lambda edits: review.relabelled(edits, labels), report)

    def set_aside(self, images: Indices) -> bool:
        if not self.session.arrangement:
            self.session.notified.emit("Images can be set aside once the first clusters are there.")
        report = f"Set {counted(len(images), 'image')} aside. No file was deleted."
        return self.session.edit_clusters("Set aside", lambda seen: operations.remove(seen, images), report)

    def dismiss(self, found: Sequence[Finding], dismissed: bool = True) -> bool:
        title = "Not a problem" if dismissed else "Review again"
        return self.session.edit(title, lambda edits: decisions.dismiss(edits, found, dismissed))

    def _advance(self) -> None:
        if not self._wanted_by:
            self._update()
            return
        self.reviewer.labels_from, self.reviewer.splits_from = self.chosen_fields()
        self.reviewer.advance()

    def _update(self) -> None:
        session = self.session
        seen = session.collection, session.edits, session.matches, *self.reviewer.values.values()
        if seen != self._seen:
            self._seen, self.review = seen, self.reviewer.review()
            self.changed.emit()

    def _forget(self) -> None:
        self.reviewer.stopped = False
        self.reviewer.forget(*self.jobs)
        self._update()
