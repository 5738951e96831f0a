"""The session's parts and contexts, shared by the tab and the cluster inspector. Nothing runs until one asks."""

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from PySide6.QtCore import QObject, Signal

from msnn_gui.errors import UserError
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.session import Session
from msnn_gui.workspace.contexts.choices import TOPIC, Choices
from msnn_gui.workspace.contexts.runner import ContextRunner
from msnn_gui.workspace.terms.parts import WithParts

if TYPE_CHECKING:
    from msnn_gui.context_pipeline import Discovery


class ContextsModel(QObject):
    changed = Signal()  # a choice, or how far the work has come
    found_changed = Signal()
    part_picked = Signal()
    asked = Signal()  # for images

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.session, self.runner = session, ContextRunner(lambda: session.result)
        self.found: Discovery | None = None
        self.part: int | None = None  # the one picked
        self.problem = ""
        self.jobs = {stage.name: Job(self) for stage in self.runner.stages}
        self.runner.jobs.update(self.jobs)
        self.runner.on_change = self._update
        self._collection = session.collection
        for job in self.jobs.values():
            job.failed.connect(self.stop)
        for changed in (session.changed, session.request_changed, session.collection_changed):
            changed.connect(self._advance)
        session.folder_changed.connect(self._leave)

    @classmethod
    def of(cls, session: Session) -> "ContextsModel":
        return session.findChild(cls) or cls(session)

    def want(self, stage: str, wanted: bool = True) -> None:
        (self.runner.wanted.add if wanted else self.runner.wanted.discard)(stage)
        self._advance()

    def choose(self, **changes: Any) -> None:
        self.runner.stopped &= set(changes) == {"settings"}
        self.session.choose_extra(TOPIC, replace(self.runner.choices, **changes).as_json())

    def stop(self, problem: str = "") -> None:
        self.runner.stop()
        self.runner.stopped, self.problem = True, problem
        self.changed.emit()

    def resume(self) -> None:
        self.runner.stopped, self.problem = False, ""
        self.runner.redo("named")
        self._advance()

    def pick(self, part: int | None) -> None:
        self.part = part
        self.part_picked.emit()

    def ask(self, text: str) -> None:
        """Make the question a term of the filter, or take the term away for none."""
        try:
            if self.found and text.strip():
                self.session.add_term(WithParts.asking(text, self.found.parts))
            else:
                self.session.remove_terms(WithParts)
        except UserError as error:
            self.session.notified.emit(str(error))

    def narrow(self, part: int, wanted: bool) -> None:
        """Add a part to the question."""
        from msnn_gui.explore.parts.asking import Question

        if self.found:
            term = self.session.filter.find(WithParts)
            self.ask(str((term.question if term else Question()).also(self.found.parts.names[part], wanted)))
            self.asked.emit()

    def _leave(self) -> None:
        self.runner.wanted.clear()
        self.runner.stopped, self.problem = False, ""
        self._advance()

    def _advance(self) -> None:
        if self._collection is not self.session.collection:
            self._collection = self.session.collection
            self.runner.clear()
        self.runner.choices = Choices.from_json(self.session.settings.extra.get(TOPIC))
        self.runner.advance()

    def _update(self) -> None:
        before, self.found = self.found, self.runner.found
        if self.found is not before:
            given = before.parts.given_names(self.part) if before and self.part is not None else ()
            self.part = self.found.parts.holding(given) if self.found else None
            self.found_changed.emit()
            if self.found and (term := self.session.filter.find(WithParts)):
                self.ask(str(term.question))
        self.changed.emit()
