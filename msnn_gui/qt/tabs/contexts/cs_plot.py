"""The CS index against d."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from msnn_gui.contexts.settings import CURVE_DIMENSIONS
from msnn_gui.qt import theme
from msnn_gui.qt.tabs.contexts.state import ContextsState
from msnn_gui.qt.widgets.basic import explained

FIRST, LAST = CURVE_DIMENSIONS[0], CURVE_DIMENSIONS[-1]
ABOUT = "Compactness over separation against d, averaged over five seeds. Lower is better. Click to choose d."


class CsPlot(QWidget):
    def __init__(self, state: ContextsState) -> None:
        super().__init__()
        self._state = state
        self.setFixedHeight(84)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        state.changed.connect(self._describe)
        self._describe()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._state.adjust(dimensions=min(CURVE_DIMENSIONS, key=lambda d: abs(self._x(d) - event.position().x())))

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, area, curve, centre = theme.colours(), self._area(), self._curve(), Qt.AlignmentFlag.AlignCenter
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(theme.font(0.8))
            painter.setPen(colours.muted)
            for d in CURVE_DIMENSIONS:
                painter.drawText(QRectF(self._x(d) - 20, area.bottom() + 3, 40, 14), centre, str(d))
            if not curve:
                waiting = "Measuring…" if self._state.measuring.busy else ""
                painter.drawText(area, centre, "Needs two contexts" if self._state.curve else waiting)
                return
            # A tight scale would make a flat curve look steep.
            low, high = 0.9 * min(curve.values()), 1.1 * max(curve.values()) + 1e-3
            for value, y in ((low, area.bottom()), (high, area.top())):
                painter.setPen(colours.muted)
                painter.drawText(QRectF(0, y - 7, area.left(), 14), Qt.AlignmentFlag.AlignVCenter, f"{value:.3f}")
                painter.setPen(colours.line)
                painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
            chosen = self._x(self._state.settings.dimensions)
            painter.setPen(QPen(colours.muted, 1, Qt.PenStyle.DotLine))
            painter.drawLine(QPointF(chosen, area.top()), QPointF(chosen, area.bottom()))
            points = [
                QPointF(self._x(d), area.bottom() - (cs - low) / (high - low) * area.height())
                for d, cs in curve.items()
            ]
            painter.setPen(QPen(colours.link, 1.6))
            painter.drawPolyline(points)
            painter.setBrush(colours.panel)
            for point in points:
                painter.drawEllipse(point, 2.6, 2.6)

    def _curve(self) -> dict[int, float]:
        return {d: cs for d, cs in self._state.curve.items() if math.isfinite(cs)}

    def _describe(self) -> None:
        explained(self, "CS against d", "\n".join([ABOUT, *(f"d = {d}: {cs:.3f}" for d, cs in self._curve().items())]))
        self.update()

    def _area(self) -> QRectF:
        return QRectF(36.5, 7.5, self.width() - 48, self.height() - 26)

    def _x(self, dimensions: int) -> float:
        return self._area().left() + (dimensions - FIRST) / (LAST - FIRST) * self._area().width()
