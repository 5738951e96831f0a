"""Decides which notices are due."""

from PySide6.QtCore import QObject, Qt, QTimer
from PySide6.QtWidgets import QApplication

from msnn_gui.qt.commands.files import FileCommands
from msnn_gui.qt.platform.watcher import FolderWatcher
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.banners import Notices, Offer
from msnn_gui.qt.widgets.basic import counted
from msnn_gui.workspace.terms.fields import NewImages


class Announcer(QObject):
    def __init__(self, session: Session, files: FileCommands, notices: Notices) -> None:
        super().__init__(session)
        self._session, self._files, self._notices = session, files, notices
        self._said: dict[str, str] = {}
        self._later = QTimer(self, singleShot=True, interval=200)
        self._later.timeout.connect(self._review)
        self.watcher = FolderWatcher(self)
        self.watcher.changed.connect(self._folder_changed)
        session.folder_changed.connect(self._start_afresh)
        session.collection_changed.connect(self._collection_changed)
        session.request_changed.connect(lambda: notices.withdraw("error"))
        for changed in (session.work_changed, session.saved):
            changed.connect(self._review)
        session.failed.connect(lambda reason: notices.post("error", reason, warning=True))

    def _start_afresh(self) -> None:
        self._said = {}
        self._notices.withdraw(*self._notices.texts)

    def _collection_changed(self) -> None:
        self._notices.withdraw("folder")
        self.watcher.watch(self._session.collection)

    def _folder_changed(self) -> None:
        refresh = Offer("Refresh", "Read what is new. Your edits stay.", self._session.refresh)
        self._notices.post("folder", "Files in this folder have changed.", refresh)

    def _review(self) -> None:
        session, files, runner = self._session, self._files, self._session.runner
        collection, analysis, arrangement = session.collection, session.analysis, session.arrangement
        choose = Offer("Choose…", "Pick the file and the columns that hold the captions", files.choose_captions)
        self._say("captions", collection.captions.question if collection else "", choose)
        offers = (
            Offer("Try again", "Download the missing models", lambda: self._again("models", "analysis")),
            Offer("Use a folder…", "Take the models from a folder on this computer", files.choose_weights),
        )
        notes = " ".join(analysis.notes) if analysis else ""
        self._say("models", notes, *(offers if analysis and analysis.missing_models else ()), warning=True)
        self._say("cache", session.cache.trouble if session.cache and analysis else "", warning=True)
        self._say("scores", session.scores.note if session.scores else "")
        new = len(session.project.new_images) if session.project and collection else 0
        show_new = Offer("Show", "See only the new images", lambda: session.add_term(NewImages()))
        self._say("new", f"{counted(new, 'new image')} since last time." if new else "", show_new)
        self._say("project", session.project.problem if session.project else "", warning=True)
        resume = Offer("Resume", "Carry on from where the work stopped", session.resume)
        self._say("stopped", "Stopped before the end. What was done is kept." * runner.stopped, resume)

        if runner.waiting:
            show = Offer("Show them", "Replace these first clusters. Your edits stay.", session.show_better_clusters)
            self._say("better", "Better clusters are ready.", show)
        else:
            first_look = runner.scored and not runner.scored.analysis.complete and not runner.stopped
            self._say("better", "This is a first look. Better clusters are on the way." if first_look else "")

        # Said once the slider is let go, since a banner that came and went would make the grid jump.
        if QApplication.mouseButtons() == Qt.MouseButton.NoButton:
            capped = bool(arrangement and arrangement.capped and session.scores and session.scores.method != "paper")
            free = Offer("Lift the limit", "Let clusters be any size", lambda: session.choose(k_max=None))
            self._say("capped", "The largest size, k, is cutting clusters apart." * capped, free)
        else:
            self._later.start()

    def _again(self, topic: str, stage: str) -> None:
        del self._said[topic]
        self._session.resume(stage)

    def _say(self, topic: str, text: str, *offers: Offer, warning: bool = False) -> None:
        """What was dismissed stays so, until there is something else to say."""
        if text != self._said.get(topic, ""):
            self._said[topic] = text
            self._notices.post(topic, text, *offers, warning=warning)
