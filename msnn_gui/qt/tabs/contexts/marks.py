"""Small painted labels. A context is always shown by its number as well as its colour."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from msnn_gui.qt import theme

HEIGHT = 18


def paint_pill(painter: QPainter, anchor: QPointF, text: str, fill: QColor, align: float = 0) -> float:
    """`align` is 0 to start at `anchor`, 0.5 to be centred on it and 1 to end there. Returns the width."""
    painter.setFont(theme.font(0.82, bold=True))
    width = max(HEIGHT + 2, painter.fontMetrics().horizontalAdvance(text) + 10)
    box = QRectF(anchor.x() - align * width, anchor.y() - HEIGHT / 2, width, HEIGHT)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(fill)
    painter.drawRoundedRect(box, 5, 5)
    luminance = 0.2126 * fill.redF() ** 2.2 + 0.7152 * fill.greenF() ** 2.2 + 0.0722 * fill.blueF() ** 2.2
    painter.setPen(QColor("#101218" if luminance > 0.2 else "white"))
    painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
    return width


def paint_context(painter: QPainter, anchor: QPointF, context: int, align: float = 0) -> float:
    return paint_pill(painter, anchor, str(context + 1), theme.series_colour(context), align)


def paint_text(painter: QPainter, box: QRectF, text: str, colour: QColor, right: bool = False) -> float:
    """One line in the painter's font, shortened to fit. Returns its width."""
    shown = painter.fontMetrics().elidedText(" ".join(text.split()), Qt.TextElideMode.ElideRight, int(box.width()))
    side = Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft
    painter.setPen(colour)
    painter.drawText(box, side | Qt.AlignmentFlag.AlignVCenter, shown)
    return painter.fontMetrics().horizontalAdvance(shown)
