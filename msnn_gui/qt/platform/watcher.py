"""Notice that the open folder has changed."""

import time

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.qt.jobs import Job

SHORTEST_PAUSE = 3.0  # seconds
PAUSE_PER_SECOND_OF_WORK = 100


class FolderWatcher(QObject):
    """Lists the folder again now and then, and whenever the user comes back to the app. `changed` comes once.

    The system's own notifications miss edits inside files and everything on network drives, and run out in deep trees.
    """

    changed = Signal()

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._collection: Collection | None = None
        self._job = Job(self)
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self.check)
        application = QGuiApplication.instance()
        assert isinstance(application, QGuiApplication)
        application.applicationStateChanged.connect(self._take_state)

    def watch(self, collection: Collection | None) -> None:
        self._collection = collection
        self._job.cancel()
        self._timer.stop()
        if collection:
            self._timer.start(round(1000 * SHORTEST_PAUSE) + len(collection.pictures) // 2)

    def check(self) -> None:
        if (collection := self._collection) and not self._job.busy:
            started = time.monotonic()
            self._job.start(
                lambda progress: _differs(collection, progress), lambda differs: self._take(differs, started)
            )

    def _take_state(self, state: Qt.ApplicationState) -> None:
        if state == Qt.ApplicationState.ApplicationActive:
            self.check()

    def _take(self, differs: bool, started: float) -> None:
        if differs:
            self.watch(None)
            self.changed.emit()
        else:
            pause = max(SHORTEST_PAUSE, PAUSE_PER_SECOND_OF_WORK * (time.monotonic() - started))
            self._timer.start(round(1000 * min(pause, 3600)))


def _differs(collection: Collection, progress: Progress) -> bool:
    from msnn_gui.collection.walk import walk

    try:
        return walk(collection.folder, progress, collection.choice.file).fingerprint() != collection.fingerprint
    except UserError:  # moved or unmounted
        return True
