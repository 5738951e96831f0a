"""Two to four pictures side by side at full resolution, zoomed and moved together."""

from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QDialog, QGridLayout, QSizePolicy, QWidget

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.model import Picture
from msnn_gui.progress import Progress
from msnn_gui.qt import theme
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.tabs.review.state import ReviewState
from msnn_gui.qt.thumbnails import to_image
from msnn_gui.qt.widgets.basic import ElidedLabel, button, column, explained, icon_button, label, row, show_dialog

MOST = 4
LONGEST_SIDE = 16_384  # of a panorama; Qt draws little more
CLOSEST = 8  # screen pixels for each of the picture's
MIDDLE = QPointF(0.5, 0.5)
MOVES: dict[int, QPointF] = {
    Qt.Key.Key_Left: QPointF(-1, 0),
    Qt.Key.Key_Right: QPointF(1, 0),
    Qt.Key.Key_Up: QPointF(0, -1),
    Qt.Key.Key_Down: QPointF(0, 1),
}


def compare(parent: QWidget, state: ReviewState, images: Indices) -> None:
    show_dialog(Comparison(parent.window(), state, images))


class Comparison(QDialog):
    """Of more than four images, the first stays and the others take turns beside it."""

    def __init__(self, window: QWidget, state: ReviewState, images: Indices) -> None:
        super().__init__(window)
        assert state.session.collection
        self._state, self._collection, self.images = state, state.session.collection, images
        self.zoom, self.centre, self._start = 1.0, MIDDLE, 1  # 1 fits; the centre is a share of each picture's size
        self.panes = [Pane(self) for _ in images[:MOST]]
        self.keep_buttons, self._names = [], [ElidedLabel() for _ in self.panes]
        stage, across = QGridLayout(), 2 if len(self.panes) == MOST else MOST
        stage.setSpacing(10)
        for number, (pane, name) in enumerate(zip(self.panes, self._names, strict=True)):
            tip = f"Set the other {len(images) - 1} aside. No file is deleted. ({number + 1})"
            self.keep_buttons.append(keep := button("Keep only this", tip, partial(self._keep, number), "link"))
            keep.setShortcut(str(number + 1))
            stage.addLayout(column(pane, row(name, None, keep), spacing=2), *divmod(number, across))
            stage.setColumnStretch(number % across, 1)
        self.scale = label(role="muted")
        self.fit_button = button("Fit", "Show the whole pictures (0)", lambda: self.look(1, MIDDLE), "flat")
        self.actual_button = button("Actual size", "One pixel for each of the screen's (Z)", self._actual, "flat")
        self.more_button = button(
            "Next frames", "Show others beside the first (Page Down)", self._turn, "flat", "right"
        )
        self.more_button.setVisible(len(images) > MOST)
        out = icon_button("minus", "Zoom out", "Zoom out (-)", lambda: self.look(self.zoom / 1.5, self.centre))
        closer = icon_button("plus", "Zoom in", "Zoom in (+)", lambda: self.look(self.zoom * 1.5, self.centre))
        for control, key in ((self.fit_button, "0"), (self.actual_button, "Z"), (self.more_button, "PgDown")):
            control.setShortcut(key)
        out.setShortcut("-")
        closer.setShortcut("+")
        close = button("Close", "Back to the grid (Escape)", self.reject)
        tools = row(
            out, closer, self.fit_button, self.actual_button, self.scale, None, self.more_button, close, spacing=4
        )
        self.setLayout(column(tools, stage, margins=(12, 8, 12, 8)))
        self.setWindowTitle("Compare")
        self.resize(window.size() * 0.96)
        self.panes[0].setFocus()
        state.session.collection_changed.connect(self.reject)
        self._load()

    @property
    def shown(self) -> Indices:
        return np.append(self.images[:1], np.roll(self.images[1:], 1 - self._start)[: MOST - 1])

    def look(self, zoom: float, centre: QPointF) -> None:
        self.zoom = max(1, min(zoom, CLOSEST / self.panes[0].fitting()))
        reach = max(0.5 - 0.25 / self.zoom, 0) if self.zoom > 1 else 0
        self.centre = QPointF(*(min(max(share, 0.5 - reach), 0.5 + reach) for share in (centre.x(), centre.y())))
        self.scale.setText(f"{self.zoom * self.panes[0].fitting():.0%}")
        for pane in self.panes:
            pane.update()

    def _actual(self) -> None:
        self.look(1 / self.panes[0].fitting(), self.centre)

    def _turn(self) -> None:
        self._start += MOST - 1
        self._load()

    def _load(self) -> None:
        for pane, name, image in zip(self.panes, self._names, self.shown, strict=True):
            picture = self._collection.pictures[image]
            name.setText(f"{picture.file} · {picture.width:,} × {picture.height:,}")
            pane.load(self._collection.folder, picture)

    def _keep(self, number: int) -> None:
        if self._state.set_aside(self.images[self.images != self.shown[number]]):
            self.accept()


class Pane(QWidget):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__()
        self._comparison, self._grabbed = comparison, QPointF()
        self.picture: Picture | None = None
        self.levels: list[QImage] = []  # each half the size of the last, as Qt's smoothing shrinks no further
        self.message = ""
        self.job = Job(self)
        self.job.failed.connect(lambda problem: self._take([], problem))
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.OpenHandCursor)

    def load(self, folder: Path, picture: Picture) -> None:
        def read(progress: Progress) -> list[QImage]:
            from msnn_gui.collection.images.decode import decode

            levels = [to_image(decode(folder / picture.file, LONGEST_SIDE)).convertToFormat(QImage.Format.Format_RGB32)]
            while min(levels[-1].width(), levels[-1].height()) > 400:
                progress.check()
                levels.append(levels[-1].scaled(levels[-1].size() / 2, mode=Qt.TransformationMode.SmoothTransformation))
            return levels

        if picture != self.picture:
            self.picture = picture
            explained(self, picture.file, "Scroll to zoom, and drag or use the arrow keys to move")
            self._take([], "Reading…")
            self.job.start(read, self._take)

    def fitting(self) -> float:
        """Screen pixels for each of the picture's, before any zoom."""
        assert self.picture
        return min(self.width() / self.picture.width, self.height() / self.picture.height) * self.devicePixelRatioF()

    def box(self) -> QRectF:
        """Where the whole picture lies."""
        assert self.picture
        zoom, centre = self._comparison.zoom, self._comparison.centre
        size = QSizeF(self.picture.width, self.picture.height) * (self.fitting() * zoom / self.devicePixelRatioF())
        corner = QPointF(self.width() / 2 - centre.x() * size.width(), self.height() / 2 - centre.y() * size.height())
        return QRectF(corner, size)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), theme.colours().raised)
            if not self.levels:
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.message)
                return
            wanted = self.box().width() * self.devicePixelRatioF()
            image = next((level for level in reversed(self.levels) if level.width() >= wanted), self.levels[0])
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self.box(), image)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom_at(event.position(), self._comparison.zoom * 1.25 ** (event.angleDelta().y() / 120))

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self._zoom_at(event.position(), 1 if self._comparison.zoom > 1 else max(1 / self.fitting(), 2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._grabbed = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._move(self._grabbed - event.position())
        self._grabbed = event.position()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in MOVES:
            self._move(MOVES[event.key()] * 60)
        else:
            super().keyPressEvent(event)

    def _share(self, pixels: QPointF) -> QPointF:
        return QPointF(pixels.x() / self.box().width(), pixels.y() / self.box().height())

    def _move(self, pixels: QPointF) -> None:
        self._comparison.look(self._comparison.zoom, self._comparison.centre + self._share(pixels))

    def _zoom_at(self, point: QPointF, zoom: float) -> None:
        """What is under the pointer stays there."""
        under = self._share(point - self.box().topLeft())
        self._comparison.look(zoom, under)
        self._comparison.look(zoom, under - self._share(point - QRectF(self.rect()).center()))

    def _take(self, levels: list[QImage], message: str = "") -> None:
        self.levels, self.message = levels, message
        self.update()
