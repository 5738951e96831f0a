"""Long work that stands still while the rest of the window is working."""

import threading
from collections.abc import Callable

from PySide6.QtCore import QObject, QTimer

from msnn_gui.progress import Progress
from msnn_gui.qt.jobs import Job


class Courtesy(QObject):
    """A worker of one of `jobs` that reports through `yielding` waits for as long as `others_are_busy`."""

    def __init__(self, parent: QObject, others_are_busy: Callable[[], bool], *jobs: Job) -> None:
        super().__init__(parent)
        self._others_are_busy, self._jobs = others_are_busy, jobs
        self._free = threading.Event()
        self._timer = QTimer(self, interval=50)
        self._timer.timeout.connect(self._look)
        for job in jobs:
            job.busy_changed.connect(self._look)

    def yielding(self, progress: Progress) -> Progress:
        return _Yielding(progress, self._free)

    def _look(self) -> None:
        (self._free.clear if self._others_are_busy() else self._free.set)()
        (self._timer.start if any(job.busy for job in self._jobs) else self._timer.stop)()


class _Yielding(Progress):
    def __init__(self, outer: Progress, free: threading.Event) -> None:
        super().__init__(outer.report)
        self._outer, self._free = outer, free

    def check(self) -> None:
        self._outer.check()
        while not self._free.wait(0.3):
            self._outer.report("Waiting for the other tabs")
