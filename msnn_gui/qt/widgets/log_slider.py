"""A logarithmic slider with one handle or two."""

import math

from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QWidget

from msnn_gui.qt import theme

RADIUS = 7
INSET = RADIUS + 3
STEPS = {  # as shares of the whole travel
    Qt.Key.Key_Left: -0.02,
    Qt.Key.Key_Down: -0.02,
    Qt.Key.Key_Right: 0.02,
    Qt.Key.Key_Up: 0.02,
    Qt.Key.Key_PageDown: -0.15,
    Qt.Key.Key_PageUp: 0.15,
    Qt.Key.Key_Home: -1,
    Qt.Key.Key_End: 1,
}


class LogSlider(QWidget):
    """Handles cannot pass each other. Tab goes from one to the next."""

    moved = Signal()  # by the user

    def __init__(self, handles: int, decimals: int) -> None:
        super().__init__()
        self.limits = (1.0, 10.0)
        self.values = [1.0] * handles
        self._decimals = decimals
        self._active = 0
        self._stacked = False
        self._grip: float | None = None  # from the pointer to the middle of the handle that it holds
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return QSize(160, 2 * INSET)

    def minimumSizeHint(self) -> QSize:
        return QSize(80, 2 * INSET)

    def show_values(self, *values: float) -> None:
        self.values = [max(self.limits[0], min(value, self.limits[1])) for value in values]
        self.update()

    def handle_centre(self, handle: int) -> QPointF:
        return QPointF(INSET + self._share(self.values[handle]) * (self.width() - 2 * INSET), self.height() / 2)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            x, centres = event.position().x(), [self.handle_centre(n).x() for n in range(len(self.values))]
            self._active = 0 if x < (centres[0] + centres[-1]) / 2 else len(centres) - 1
            self._grip = centres[self._active] - x if abs(centres[self._active] - x) <= INSET else 0
            self._stacked = self.values[0] == self.values[-1]
            if self._grip == 0:
                self.mouseMoveEvent(event)
            self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            value = self._value((event.position().x() + self._grip - INSET) / (self.width() - 2 * INSET))
            if self._stacked and value != self.values[0]:  # they part in whichever way they are pulled
                self._active, self._stacked = 0 if value < self.values[0] else len(self.values) - 1, False
            self._move_to(value)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._grip = None

    def keyPressEvent(self, event: QKeyEvent) -> None:
        step = STEPS.get(Qt.Key(event.key()))
        if step is None:
            super().keyPressEvent(event)
            return
        present = self.values[self._active]
        value = self._value(self._share(present) + step)
        self._move_to(value if value != present else present + math.copysign(10**-self._decimals, step))

    def focusNextPrevChild(self, forwards: bool) -> bool:
        following = self._active + (1 if forwards else -1)
        if self.hasFocus() and 0 <= following < len(self.values):
            self._active = following
            self.update()
            return True
        self._active = 0
        return super().focusNextPrevChild(forwards)

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, middle = theme.colours(), self.height() / 2
        fill = colours.accent if self.isEnabled() else colours.line
        centres = [self.handle_centre(handle) for handle in range(len(self.values))]
        start = centres[0].x() if len(centres) > 1 else 3
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            for colour, left, right in ((colours.line, 3, self.width() - 3), (fill, start, centres[-1].x())):
                painter.setBrush(colour)
                painter.drawRoundedRect(QRectF(left, middle - 2, right - left, 4), 2, 2)
            if self.hasFocus():
                painter.setBrush(theme.faded(colours.link, 0.3))
                painter.drawEllipse(centres[self._active], INSET, INSET)
            painter.setPen(QPen(fill, 2))
            painter.setBrush(colours.text if theme.is_dark() and self.isEnabled() else colours.canvas)
            for centre in centres:
                painter.drawEllipse(centre, RADIUS - 0.5, RADIUS - 0.5)

    def _share(self, value: float) -> float:
        low, high = self.limits
        return math.log(value / low) / math.log(high / low) if high > low else 0

    def _value(self, share: float) -> float:
        low, high = self.limits
        return round(low * (high / low) ** max(0, min(share, 1)), self._decimals)

    def _move_to(self, value: float) -> None:
        bounds = [self.limits[0], *self.values, self.limits[1]]
        value = max(bounds[self._active], min(value, bounds[self._active + 2]))
        if value != self.values[self._active]:
            self.values[self._active] = value
            self.update()
            self.moved.emit()
