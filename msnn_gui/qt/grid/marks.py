"""What is drawn on and under a thumbnail."""

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QPainter, QPen

from msnn_gui.qt import theme
from msnn_gui.qt.grid.listing import Cell
from msnn_gui.qt.widgets.panel import CENTRE, fill, write

SMALL = 0.85
SHADE = QColor(18, 20, 28, 195)  # behind text on a picture
_PLAIN = Cell()


def text_height(lines: int) -> int:
    return lines * QFontMetrics(theme.font(SMALL)).height() + 3 * bool(lines)


def paint_notes(painter: QPainter, box: QRect, cell: Cell, lines: int) -> None:
    if cell == _PLAIN:
        return
    colours, metrics = theme.colours(), QFontMetrics(theme.font(SMALL, bold=True))
    if cell.suggested:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.setPen(QPen(colours.link, 1.5, Qt.PenStyle.DashLine))
        painter.drawRoundedRect(QRectF(box).adjusted(-1, -1, 1, 1), 5, 5)
    for text, on_top in ((cell.badge, True), (cell.mark, False)):
        if text:
            pill = QRect(0, 0, min(metrics.horizontalAdvance(text) + 11, box.width() - 6), metrics.height() + 2)
            inner = box.adjusted(3, 3, -3, -3)
            pill.moveTopRight(inner.topRight()) if on_top else pill.moveBottomLeft(inner.bottomLeft())
            fill(painter, pill, colours.accent if on_top else SHADE, pill.height() / 2)
            write(painter, pill.adjusted(3, 0, -3, 0), text, QColor("white"), CENTRE, SMALL, bold=True)
    for number, line in enumerate(cell.lines[:lines]):
        room = QRect(box.left(), box.bottom() + 3 + number * metrics.height(), box.width(), metrics.height())
        write(painter, room, " ".join(line[:200].split()), colours.muted if number else colours.text, CENTRE, SMALL)


def paint_remainder(painter: QPainter, box: QRect, count: int) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(SHADE)
    painter.drawRoundedRect(box, box.width() / 22, box.width() / 22)
    painter.setPen(Qt.GlobalColor.white)
    painter.setFont(theme.font(1.2 if box.width() > 70 else 0.85, bold=True))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, f"+{count:,}")


def paint_selected(painter: QPainter, box: QRect) -> None:
    colours = theme.colours()
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.setPen(QPen(colours.canvas, 2))
    painter.drawRoundedRect(QRectF(box).adjusted(2, 2, -2, -2), 3, 3)
    painter.setPen(QPen(colours.link, 3))
    painter.drawRoundedRect(QRectF(box).adjusted(-0.5, -0.5, 0.5, 0.5), 5, 5)
    badge = QRect(box.left() + 6, box.top() + 6, 18, 18)
    painter.setPen(QPen(Qt.GlobalColor.white, 1.2))
    painter.setBrush(colours.accent)
    painter.drawEllipse(badge)
    theme.icon("tick").paint(painter, badge.adjusted(3, 3, -3, -3))
