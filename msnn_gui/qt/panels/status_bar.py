"""The foot of the window: progress, passing messages, captions, problems and zoom."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QSlider, QWidget

from msnn_gui.qt.commands.files import FileCommands
from msnn_gui.qt.dialogs.problems import problem_count
from msnn_gui.qt.grid.canvas import ZOOM_LIMITS, GridCanvas
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import ElidedLabel, button, counted, explained, framed, label, row
from msnn_gui.qt.widgets.progress_strip import ProgressStrip

MESSAGE_MILLISECONDS = 7000


class StatusBar(QFrame):
    def __init__(self, session: Session, files: FileCommands, grid: GridCanvas) -> None:
        super().__init__()
        self._session = session
        slow = (job for name, job in session.jobs.items() if name not in ("clusters", "prepared"))
        self.progress = ProgressStrip(*slow, cancel=session.stop)
        self.message = ElidedLabel()
        self.problems = button("", files.problems.data(), files.problems.trigger, "flat", "warning")
        self.captions = button("", files.captions.data(), files.captions.trigger, "flat", "text")
        self.zoom = explained(
            QSlider(Qt.Orientation.Horizontal), "Zoom", "The size of the thumbnails (Ctrl and the wheel)"
        )
        self.zoom.setRange(*ZOOM_LIMITS)
        self.zoom.setSingleStep(12)
        self.zoom.setPageStep(48)
        self.zoom.setValue(grid.zoom)
        self.zoom.setFixedWidth(110)
        self.zoom.valueChanged.connect(grid.set_zoom)
        grid.zoom_changed.connect(self.zoom.setValue)
        self._grid_controls = row(6, label("Zoom", "muted"), self.zoom)
        self.zoom_part = framed(self._grid_controls)
        parts = self.progress, self.message, None, self.problems, self.captions, self.zoom_part
        self.setLayout(row(*parts, margins=(12, 1, 14, 0)))
        self.setProperty("role", "foot")
        self.setFixedHeight(self.fontMetrics().height() + 15)
        self._expiry = QTimer(self, singleShot=True, interval=MESSAGE_MILLISECONDS)
        self._expiry.timeout.connect(lambda: self.message.setText(""))
        self._session.notified.connect(self._say)
        self._session.collection_changed.connect(self._show_collection)
        self._show_collection()

    def add_grid_control(self, control: QWidget) -> None:
        """It stands beside the zoom, and shows while the grid does."""
        self._grid_controls.insertWidget(0, control)

    def _say(self, text: str) -> None:
        self.message.setText(text)
        self._expiry.start()

    def _show_collection(self) -> None:
        collection = self._session.collection
        problems = problem_count(collection) if collection else 0
        self.message.setText("")
        self.problems.setVisible(problems > 0)
        self.problems.setText(counted(problems, "problem"))
        self.problems.setAccessibleName(self.problems.text())
        self.captions.setVisible(collection is not None)
        summary = collection.captions.summary(len(collection.pictures)) if collection else "Captions"
        self.captions.setText(
            self.fontMetrics().elidedText(summary, Qt.TextElideMode.ElideRight, 380).replace("&", "&&")
        )
        explained(self.captions, summary, f"{summary}. Click to choose other captions.")
