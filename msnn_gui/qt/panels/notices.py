"""Decides which notices are due."""

from PySide6.QtCore import QObject

from msnn_gui.qt.commands.files import FileCommands
from msnn_gui.qt.platform.watcher import FolderWatcher
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.banners import Notices, Offer


class Herald(QObject):
    def __init__(self, session: Session, files: FileCommands, notices: Notices) -> None:
        super().__init__(session)
        self._session, self._files, self._notices = session, files, notices
        self._told_of_first_look = False
        self.watcher = FolderWatcher(self)
        self.watcher.changed.connect(self._folder_changed)
        session.workspace.collection_changed.connect(self._collection_changed)
        session.workspace.analysis_changed.connect(self._analysis_changed)
        session.workspace.scores_changed.connect(self._scores_changed)
        session.grouper.changed.connect(self._grouping_changed)
        for saved in (session.editor.changed, session.grouper.saved):
            saved.connect(self._project_saved)
        for failed in (session.opener.failed, session.grouper.scoring.failed, session.grouper.arranging.failed):
            failed.connect(lambda reason: notices.post("error", reason, warning=True))
        session.opener.analysing.busy_changed.connect(self._note_work)

    def stopped(self) -> None:
        resume = Offer("Resume", "Carry on from where the work stopped", self._session.resume)
        self._notices.withdraw("better")
        self._notices.post("stopped", "Stopped before the end. What was done is kept.", resume)

    def _note_work(self, busy: bool) -> None:
        if busy:
            self._notices.withdraw("stopped", "error")

    def _collection_changed(self) -> None:
        collection = self._session.workspace.collection
        self._notices.withdraw(*self._notices.texts)
        self._told_of_first_look = False
        self.watcher.watch(collection)
        if collection:
            choose = Offer(
                "Choose…", "Pick the file and the columns that hold the captions", self._files.choose_captions
            )
            self._notices.post("captions", collection.captions.question, choose)
            self._project_saved()

    def _folder_changed(self) -> None:
        refresh = Offer("Refresh", "Read what is new. Your edits stay.", self._session.opener.refresh)
        self._notices.post("folder", "Files in this folder have changed.", refresh)

    def _analysis_changed(self) -> None:
        analysis, cache = self._session.workspace.analysis, self._session.workspace.cache
        offers = (
            Offer("Try again", "Download the missing models", self._session.opener.analyse),
            Offer("Use a folder…", "Take the models from a folder on this computer", self._files.choose_weights),
        )
        notes = " ".join(analysis.notes) if analysis else ""
        self._notices.post("models", notes, *(offers if analysis and analysis.missing_models else ()), warning=True)
        self._notices.post("cache", cache.trouble if cache and analysis else "", warning=True)

    def _scores_changed(self) -> None:
        scores = self._session.workspace.scores
        self._notices.post("scores", scores.note if scores else "")

    def _grouping_changed(self) -> None:
        grouper = self._session.grouper
        show = Offer("Show them", "Replace these first clusters. Your edits stay.", grouper.show_better_clusters)
        if grouper.has_better_clusters:
            self._notices.post("better", "Better clusters are ready, now that every source is in.", show)
        elif not grouper.is_first_look:
            self._notices.withdraw("better")
        elif not self._told_of_first_look:
            self._told_of_first_look = True
            self._notices.post(
                "better", "This is a first look, from the quick sources. Better clusters are on the way."
            )

    def _project_saved(self) -> None:
        project = self._session.workspace.project
        if project and project.problem:
            self._notices.post("project", project.problem, warning=True)
