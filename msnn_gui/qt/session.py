"""The window's side of the workspace: it passes requests to the runner, and shows what comes back."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.model import CaptionChoice
from msnn_gui.errors import UserError
from msnn_gui.project.arrangement import Arrangement, Focus
from msnn_gui.project.edits import Edits, replay
from msnn_gui.project.settings import Settings
from msnn_gui.qt.jobs import Job, call_soon
from msnn_gui.qt.platform.preferences import Preferences
from msnn_gui.qt.shown import Shown
from msnn_gui.sources.catalogue import own_names
from msnn_gui.workspace.filter import Filter, Term
from msnn_gui.workspace.request import Request
from msnn_gui.workspace.runner import Runner
from msnn_gui.workspace.steps import Opened
from msnn_gui.workspace.terms.clusters import Inside

REST_MILLISECONDS = 400  # after the last change, before the settings are saved


class Session(Shown):
    folder_changed = Signal()
    request_changed = Signal()  # the settings or the filter; what is shown follows when it is computed
    work_changed = Signal()  # a stage began or ended
    pictures_arrived = Signal(object)  # while a new folder is read
    saved = Signal()  # or not: see `project.problem`
    refused = Signal(str)  # the folder cannot be opened
    failed = Signal(str)  # something less went wrong, and the folder stays open

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.preferences = Preferences()
        self.may_leave: Callable[[], bool] = lambda: True  # asked when the edits cannot be saved
        self.runner = runner = Runner(eager=True)
        self.jobs = {stage.name: Job(self) for stage in runner.stages}
        runner.jobs.update(self.jobs)
        runner.on_change, runner.holds = self._update, self._person_is_busy
        runner.on_pictures = lambda progress, batch: self.jobs["opened"].post(progress, self._take_pictures, batch)
        self._request: Request | None = None  # as last announced
        self._opened: Opened | None = None
        self._table: Indices | None = None  # from the images on show to those of a refresh that is not shown yet
        self._kept: Settings | None = None  # as this window last saved them
        self._fallback: Path | None = None
        self._refusal = ""  # why the fallback is being opened
        self._rest = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self._rest.timeout.connect(self.save_settings)
        for name, job in self.jobs.items():
            job.failed.connect(partial(self._fail, name))
            job.busy_changed.connect(self.work_changed)
        self.selection_changed.connect(self._catch_up)

    @property
    def folder(self) -> Path | None:
        return self.runner.request.folder if self.runner.request else None

    @property
    def settings(self) -> Settings:
        return self.runner.settings

    @property
    def filter(self) -> Filter:
        return self.runner.filter

    @property
    def busy(self) -> bool:
        return any(job.busy for job in self.jobs.values())

    def open(self, folder: Path, captions: CaptionChoice | None = None, project_file: Path | None = None) -> None:
        """Without `captions`, those chosen the last time for this folder are used."""
        if (folder := folder.resolve()) == self.folder and self.collection and not project_file:
            self.runner.choose(captions=captions or self.settings.captions)
            self.refresh()
        elif self._leave():
            self._fallback = self.collection.folder if self.collection else None
            settings = Settings(captions=captions) if captions else Settings()
            self._begin(Request(folder, settings, project_file=project_file))

    def close(self) -> bool:
        """False if the person chose to stay, since their edits cannot be saved."""
        if may := self._leave():
            self._begin(None)
        return may

    def refresh(self) -> None:
        self.runner.refresh()
        self.runner.advance()

    def stop(self) -> None:
        if self.jobs["matches"].busy:
            self.set_filter(Filter(self.filter.terms[:-1]))
        self.runner.stop()
        self._update()

    def resume(self, *stages: str) -> None:
        """Carry on after Cancel, and run these stages again."""
        self.runner.stopped = False
        for name in stages:
            self.runner.redo(name)
        self.runner.advance()

    def choose(self, **changes: Any) -> None:
        """Change some of the folder's settings. They are saved."""
        self.runner.choose(**changes)
        self.runner.release()
        self.runner.stopped &= set(changes) <= {"theta", "k_min", "k_max", "extra"}
        self.runner.advance()

    def choose_extra(self, topic: str, value: Any) -> None:
        """A tab's own choices for this folder, as JSON values."""
        self.choose(extra=self.settings.with_extra(topic, value).extra)

    def set_filter(self, terms: Filter) -> None:
        if self.folder and terms != self.filter:
            self.runner.set_filter(terms)
            self.runner.advance()

    def add_term(self, term: Term) -> None:
        self.set_filter(self.filter.with_term(term if self._table is None else term.renumbered(self._table)))

    def remove_terms(self, *slots: object) -> None:
        self.set_filter(self.filter.without(*slots))

    def toggle_term(self, term: Term) -> None:
        self.remove_terms(term.slot) if term in self.filter.terms else self.add_term(term)

    def look_inside(self, name: str, images: Indices) -> None:
        """Cluster only these images, in place of whatever else the filter holds."""
        inside = Inside(name, Focus(images, self.edits))
        self.select_groups([])
        self.set_filter(Filter((inside if self._table is None else inside.renumbered(self._table),)))

    def show_better_clusters(self) -> None:
        if self.runner.waiting:
            self.runner.release()
            self.runner.advance()

    def edit(self, title: str, change: Callable[[Edits], Edits], report: str = "") -> bool:
        """Make an edit that is saved and can be undone. A `UserError` is shown, and gives False."""
        if not self._may_edit() or not self.project:
            return False
        try:
            self.project.apply(title, change(self.project.edits))
        except UserError as error:
            self.notified.emit(str(error))
            return False
        self._edited(report)
        return True

    def edit_clusters(self, title: str, operation: Callable[[Arrangement], Edits], report: str = "") -> bool:
        """An edit of the clusters on show, which may be one edit behind."""
        seen = self.arrangement
        return seen is not None and self.edit(title, lambda now: replay(seen.edits, operation(seen), now), report)

    def undo(self) -> None:
        if self.project and (title := self.project.undo_label) and self._may_edit():
            self.project.undo()
            self._edited(f"Undone: {title}")

    def redo(self) -> None:
        if self.project and (title := self.project.redo_label) and self._may_edit():
            self.project.redo()
            self._edited(f"Redone: {title}")

    def load_project(self, path: Path) -> None:
        if self.project and self._may_edit():
            self.project.load(path)
            self.set_filter(Filter())
            self.choose(**vars(self.project.settings))
            self.notified.emit(f"Opened {path.name}")

    def save_settings(self) -> None:
        """A table or a file of vectors is kept only once it has been read."""
        if project := self.runner.project:
            settings, analysis = self.settings, self.runner.values.get("analysis")
            if self.jobs["described"].busy:
                settings = replace(settings, captions=project.settings.captions)
            added = set(settings.vector_files) - set(project.settings.vector_files)
            if added and not (analysis and set(own_names(settings.vector_files)) <= set(analysis.sources)):
                settings = replace(settings, vector_files=project.settings.vector_files)
            project.remember(
                project.settings.with_change(self._kept or project.settings, settings)
            )  # keeps another window's
            self._kept = settings

    def _begin(self, request: Request | None) -> None:
        self._opened = self._table = self._kept = None
        self._refusal = ""
        self.runner.open(request)
        self.show(None)
        self.thumbnails.read_from(self.folder, self.runner.cache if request else None)
        self.folder_changed.emit()
        self.runner.advance()

    def _leave(self) -> bool:
        self.save_settings()
        project = self.runner.project
        return project is None or project.flush() or self.may_leave()

    def _update(self) -> None:
        runner = self.runner
        if runner.opened and runner.opened is not self._opened:
            self._take_folder(runner.opened)
        if runner.request != self._request:
            self._request = runner.request
            self.request_changed.emit()
        result = runner.result
        # After a refresh the earlier clusters stay on show until there are new ones.
        awaited = self._table is not None and self.arrangement and self.busy and not (result and result.arrangement)
        if result and not awaited:
            table, self._table = self._table, None
            self.show(result, table)
        self.work_changed.emit()
        self._rest.start()

    def _take_folder(self, opened: Opened) -> None:
        self._opened = opened
        if opened.project:
            opened.project.on_saved = lambda: call_soon(self, self._take_saved)
            opened.project.mark_seen()
        if opened.table is None:
            self.preferences.note_opened(opened.scan.folder)
        elif self.result:
            self._table = opened.table if self._table is None else np.append(opened.table, -1)[self._table]
        if self._refusal:
            call_soon(self, partial(self.failed.emit, self._refusal))
            self._refusal = ""

    def _take_pictures(self, pictures: object) -> None:
        if self.collection is None:
            self.pictures_arrived.emit(pictures)

    def _take_saved(self) -> None:
        self.saved.emit()
        if self.project and self.project.catch_up():  # joined with another window's
            self.runner.advance()

    def _may_edit(self) -> bool:
        reading = self.jobs["opened"].busy or self._table is not None
        if reading:
            self.notified.emit("The folder is being read again. Try that once more in a moment.")
        return not reading

    def _edited(self, report: str) -> None:
        self.runner.advance()
        if report:
            self.notified.emit(report)

    def _fail(self, stage: str, reason: str) -> None:
        """Go back to what last worked."""
        saved = self.runner.project.settings if self.runner.project else None
        if stage == "opened" and not self.collection and self._fallback:
            fallback, self._fallback = self._fallback, None
            self._begin(Request(fallback))
            self._refusal = reason
        elif stage == "opened" and not self.collection:
            self._begin(None)
            self.refused.emit(reason)
        elif stage == "matches":
            self.set_filter(Filter(self.filter.terms[:-1]))
            self.notified.emit(reason)
        else:
            if saved and stage == "described":
                self.choose(captions=replace(saved.captions, is_recalled=True))
            elif saved and stage == "analysis":
                self.choose(vector_files=saved.vector_files, sources=saved.sources)
            self._update()
            self.failed.emit(reason)

    def _person_is_busy(self) -> bool:
        selecting = self.current_image is not None or self.current_group is not None
        in_dialog = QApplication.activeModalWidget() or QApplication.activePopupWidget()
        return selecting or bool(in_dialog) or QApplication.mouseButtons() != Qt.MouseButton.NoButton

    def _catch_up(self) -> None:
        if self.current_image is None and self.current_group is None:
            self.show_better_clusters()
