"""What some jobs are doing, how far they are, and Cancel."""

import time
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from msnn_gui.qt.jobs import Job
from msnn_gui.qt.widgets.basic import ElidedLabel, button, explained, label, row
from msnn_gui.qt.widgets.time_left import Pace, in_words


class ProgressStrip(QWidget):
    """Shows itself while any of the jobs is busy, and follows the first of them that is."""

    cancelled = Signal()

    def __init__(self, *jobs: Job, cancel: Callable[[], object] | None = None) -> None:
        """`cancel` is for jobs whose owner must do the cancelling."""
        super().__init__()
        self._jobs, self._cancel = jobs, cancel
        self._paces = {job: Pace() for job in jobs}
        self._reports: dict[Job, tuple[str, int, int, float | None]] = {}
        self.stage, self.detail = ElidedLabel(), label(role="muted")
        self.bar = explained(QProgressBar(), "Progress", "How far this stage is")
        self.bar.setTextVisible(False)
        self.bar.setFixedWidth(140)
        self.cancel_button = button("Cancel", "Stop now. What is done so far is kept.", self.cancel, "link")
        self.setLayout(row(self.bar, self.stage, self.detail, self.cancel_button, None, spacing=10))
        self._delay = QTimer(self, singleShot=True, interval=150)  # quick work should not flicker
        self._delay.timeout.connect(self._show_report)
        self.hide()
        for job in jobs:
            job.progressed.connect(partial(self._take_report, job))
            job.busy_changed.connect(partial(self._take_state, job))

    def cancel(self) -> None:
        if self._cancel:
            self._cancel()
        for job in self._jobs:
            job.cancel()
        self.cancelled.emit()

    def _take_report(self, job: Job, stage: str, done: int, total: int) -> None:
        self._reports[job] = stage, done, total, self._paces[job].seconds_left(stage, done, total, time.monotonic())
        if not self.isHidden():
            self._show_report()

    def _take_state(self, job: Job, busy: bool) -> None:
        self._reports.pop(job, None)
        if not self.isHidden():
            self._show_report()
        elif not any(each.busy for each in self._jobs):
            self._delay.stop()
        elif not self._delay.isActive():
            self._delay.start()

    def _show_report(self) -> None:
        job = next((job for job in self._jobs if job.busy), None)
        self.setVisible(job is not None)
        if job is None:
            return
        stage, done, total, seconds = self._reports.get(job, ("Working", 0, 0, None))
        self.stage.setText(stage)
        self.bar.setRange(0, total)
        self.bar.setValue(done)
        left = "" if seconds is None else f" · {in_words(seconds)}"
        self.detail.setText(f"{done / total:.0%}{left}" if total else "")
