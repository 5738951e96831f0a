"""One picture, as large as its widget allows: at once from its thumbnail, and then from the file."""

from pathlib import Path

from PySide6.QtCore import QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPainterPath, QPaintEvent
from PySide6.QtWidgets import QWidget

from msnn_gui.collection.model import Picture
from msnn_gui.progress import Progress
from msnn_gui.qt import theme
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.session import Session
from msnn_gui.qt.thumbnails import to_image

GREATEST_ENLARGEMENT = 3


class Preview(QWidget):
    double_clicked = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.picture: Picture | None = None
        self.image = QImage()
        self.problem = ""
        self._requested: tuple[Picture, QSize] | None = None
        self._job = Job(self)
        self._job.failed.connect(self._show_problem)
        self.setAccessibleName("Preview")

    def show_picture(self, picture: Picture | None) -> None:
        if picture != self.picture:
            self._job.cancel()
            self.picture, self.image, self.problem, self._requested = picture, QImage(), "", None
            self.setAccessibleDescription(picture.file if picture else "")
            self.update()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.double_clicked.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        picture, collection = self.picture, self._session.collection
        if picture is None or collection is None:
            return
        full = QSize(picture.width, picture.height)
        room = self.size().boundedTo(full * GREATEST_ENLARGEMENT)
        box = QRect(
            self.rect().topLeft(), full.scaled(room, Qt.AspectRatioMode.KeepAspectRatio).expandedTo(QSize(1, 1))
        )
        box.moveCenter(self.rect().center())
        self._load(collection.folder, picture, box.size() * self.devicePixelRatioF())
        with QPainter(self) as painter:
            if self.problem:
                painter.setPen(theme.colours().warning)
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.problem)
                return
            outline = QPainterPath()
            outline.addRoundedRect(QRectF(box), 6, 6)
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            painter.setClipPath(outline)
            painter.fillRect(box, theme.colours().raised)
            painter.drawImage(box, self.image)

    def _load(self, folder: Path, picture: Picture, size: QSize) -> None:
        if self._requested == (picture, size):
            return
        self._requested = picture, size
        job, cache = self._job, self._session.cache if self.image.isNull() else None

        def load(progress: Progress) -> QImage:
            from msnn_gui.collection.images.decode import decode
            from msnn_gui.collection.images.thumbnails import Thumbnails

            if cache:
                job.post(progress, self._show_image, to_image(Thumbnails(folder, cache).pixels(picture)))
            progress.check()
            image = to_image(decode(folder / picture.file, max(size.width(), size.height())))
            return image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)

        job.start(load, self._show_image)

    def _show_image(self, image: QImage) -> None:
        self.image = image
        self.update()

    def _show_problem(self, problem: str) -> None:
        self.problem = problem
        self.update()
