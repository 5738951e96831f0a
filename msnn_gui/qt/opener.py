"""From a folder to its collection, its saved edits and its analysis, in the background."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from msnn_gui.collection.model import CaptionChoice, Collection
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.platform.preferences import Preferences
from msnn_gui.qt.workspace import Workspace
from msnn_gui.sources.catalogue import DEFAULT_SOURCES, SOURCES

if TYPE_CHECKING:
    from msnn_gui.collection.cache import Cache
    from msnn_gui.pipeline import Analysis
    from msnn_gui.project.project import Project


class Opener(QObject):
    leaving = Signal()  # the last chance to save anything about the open folder
    folder_changed = Signal()
    pictures_arrived = Signal(object)
    refused = Signal(str)  # the folder cannot be opened
    failed = Signal(str)  # something less went wrong, and the folder stays open

    def __init__(self, workspace: Workspace, preferences: Preferences) -> None:
        super().__init__(workspace)
        self._workspace, self._preferences = workspace, preferences
        self.folder: Path | None = None
        self._request: tuple[CaptionChoice | None, Path | None] = None, None
        self._fallback: Path | None = None
        self._last_project: Project | None = None  # a refresh carries on from it
        self._refusal = ""  # why the fallback is being opened
        self.sources = DEFAULT_SOURCES
        self.requested: set[str] = set()  # the sources that are computed only on request, and were requested
        self.reading, self.analysing = Job(self), Job(self)
        self.reading.failed.connect(self._refuse)
        self.analysing.failed.connect(self.failed)

    @property
    def vector_files(self) -> list[Path]:
        return self._preferences.vector_files(self.folder) if self.folder else []

    def cache(self) -> "Cache":
        if self._workspace.cache is None:
            from msnn_gui.collection.cache import Cache

            self._workspace.cache = Cache()
        return self._workspace.cache

    def open(self, folder: Path, captions: CaptionChoice | None = None, project_file: Path | None = None) -> None:
        """Without `captions`, those chosen the last time for this folder are used."""
        from msnn_gui.collection.choices import recalled_choice

        self._fallback = self._workspace.collection.folder if self._workspace.collection else None
        self._start_afresh(folder := folder.resolve())
        self._request = captions, project_file
        cache, job, choice = self.cache(), self.reading, captions or recalled_choice(folder)
        earlier = self._last_project

        def read(progress: Progress) -> tuple[Collection, "Project"]:
            progress.report("Looking for images")
            from msnn_gui.collection.images.thumbnails import Thumbnails
            from msnn_gui.collection.opening import open_collection
            from msnn_gui.project.project import Project

            job.post(progress, self._workspace.thumbnails.read_from, folder, Thumbnails(folder, cache))
            collection = open_collection(
                folder, cache, progress, choice, lambda batch: job.post(progress, self.pictures_arrived.emit, batch)
            )
            project = Project(collection)
            if earlier:
                project.carry_on_from(earlier)
            if project_file:
                project.load(project_file)
            return collection, project

        job.start(read, lambda opened: self._take_collection(*opened))

    def close(self) -> None:
        self._last_project = None
        self._start_afresh(None)

    def refresh(self) -> None:
        if self.folder:
            self.open(self.folder)

    def resume(self) -> None:
        """Carry on after Cancel."""
        if self._workspace.collection:
            self.analyse()
        elif self.folder:
            self.open(self.folder, *self._request)

    def require(self, sources: Iterable[str]) -> None:
        """Compute the optional sources among these, and stop computing any other."""
        optional = {name for name in sources if name in SOURCES and not SOURCES[name].default}
        if optional - self.requested or (self.analysing.busy and optional != self.requested):
            self.requested = optional
            self.analyse()

    def analyse(self, vector_files: list[Path] | None = None) -> None:
        """`vector_files` replace the user's own sources, once they have been read."""
        collection, cache, job = self._workspace.collection, self.cache(), self.analysing
        if collection is None:
            return
        sources = [*self.sources, *self.requested]
        files = self.vector_files if vector_files is None else vector_files

        def run(progress: Progress, files: list[Path]) -> None:
            from msnn_gui.pipeline import analyse

            for analysis in analyse(collection, cache, progress, sources, files):
                job.post(progress, self._take_analysis, analysis, vector_files)

        def work(progress: Progress) -> None:
            progress.report("Preparing")
            try:
                run(progress, files)
            except UserError as error:
                if not files or vector_files is not None:
                    raise
                job.post(progress, self.failed.emit, f"{error} Your own sources are left out.")
                run(progress, [])

        job.start(work, lambda _: None)

    def _start_afresh(self, folder: Path | None) -> None:
        self.leaving.emit()
        self.reading.cancel()
        self.analysing.cancel()
        self.folder, self.requested, self._refusal = folder, set(), ""
        self._workspace.set_collection(None)
        self.folder_changed.emit()

    def _refuse(self, reason: str) -> None:
        """Go back to the folder that was open, or else to the welcome screen."""
        if self._fallback:
            self.open(self._fallback)
            self._refusal = reason
        else:
            self.close()
            self.refused.emit(reason)

    def _take_collection(self, collection: Collection, project: "Project") -> None:
        from msnn_gui.collection.choices import remember_choice

        if self._request[0] is not None:
            remember_choice(collection.folder, collection.choice)
        self._preferences.note_opened(collection.folder)
        self._last_project = project
        self._workspace.set_collection(collection, project=project)
        if not self.analysing.busy:  # a listener may have required an optional source
            self.analyse()
        if self._refusal:
            self.failed.emit(self._refusal)

    def _take_analysis(self, analysis: "Analysis", vector_files: list[Path] | None) -> None:
        if vector_files is not None:
            self._preferences.set_vector_files(analysis.collection.folder, vector_files)
        present = self._workspace.analysis
        if analysis.complete or present is None or set(analysis.sources) - set(present.sources):
            self._workspace.set_analysis(analysis)
