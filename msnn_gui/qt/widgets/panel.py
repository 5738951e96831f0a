"""What the panels share: waiting until they are seen, and drawing themselves."""

from PySide6.QtCore import QEvent, QPoint, QRect, QRectF, Qt, SignalInstance
from PySide6.QtGui import QColor, QHelpEvent, QPainter, QPaintEvent, QPen, QShowEvent
from PySide6.QtWidgets import QToolTip, QWidget

from msnn_gui.qt import theme
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import tooltip

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
CENTRE = Qt.AlignmentFlag.AlignCenter
ARROWS: dict[int, tuple[int, int]] = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1),
    Qt.Key.Key_Down: (0, 1),
}


class Panel(QWidget):
    """Calls `refresh` after any of `changes`: at once if it is visible, and otherwise when it is next shown."""

    def __init__(self, session: Session, *changes: SignalInstance) -> None:
        super().__init__()
        self.session = session
        self.job = Job(self)
        self.job.failed.connect(session.notified)
        self._stale = True
        for signal in changes:
            signal.connect(self._changed)
        session.collection_changed.connect(self._collection_changed)

    def refresh(self) -> None:
        raise NotImplementedError

    def forget(self) -> None:
        """Drop all that refers to the previous collection, even while hidden."""
        raise NotImplementedError

    def showEvent(self, event: QShowEvent) -> None:
        if self._stale:
            self._stale = False
            self.refresh()

    def _changed(self) -> None:
        self._stale = not self.isVisible()
        if not self._stale:
            self.refresh()

    def _collection_changed(self) -> None:
        self.job.cancel()
        self.forget()
        self._changed()


class Drawing(QWidget):
    """A widget that paints itself in `draw`, and explains the part under the pointer with `tip_at`."""

    def draw(self, painter: QPainter) -> None:
        raise NotImplementedError

    def tip_at(self, point: QPoint) -> str:
        return ""

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(painter)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (tip := self.tip_at(event.pos())):
            QToolTip.showText(event.globalPos(), tooltip(tip), self, QRect(event.pos(), event.pos()))
            return True
        return super().event(event)


def picture_tip(session: Session, image: int) -> str:
    """The image's file, clusters and caption."""
    assert session.collection is not None
    picture = session.collection.pictures[image]
    groups = session.arrangement.groups_of(image) if session.arrangement else []
    homes = "In " + (", ".join(f"“{group.name}”" for group in groups) or "no cluster")
    return f"{picture.file}\n{homes}\n{picture.caption}".strip()


def write(
    painter: QPainter,
    box: QRect,
    text: str,
    colour: QColor,
    alignment: Qt.AlignmentFlag = LEFT,
    scale: float = 1,
    bold: bool = False,
) -> None:
    """One line, elided to fit."""
    painter.setFont(theme.font(scale, bold))
    painter.setPen(colour)
    painter.drawText(box, alignment, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, box.width()))


def fill(painter: QPainter, box: QRect | QRectF, colour: QColor, radius: float) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(colour)
    painter.drawRoundedRect(box, radius, radius)


def outline(painter: QPainter, box: QRect | QRectF, colour: QColor, radius: float, width: float = 2) -> None:
    painter.setPen(QPen(colour, width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(box, radius, radius)


def tick(painter: QPainter, centre: QPoint, colour: QColor) -> None:
    painter.setPen(QPen(colour, 1.7, c=Qt.PenCapStyle.RoundCap, j=Qt.PenJoinStyle.RoundJoin))
    painter.drawPolyline([centre + QPoint(-3, 0), centre + QPoint(-1, 2), centre + QPoint(3, -2)])
