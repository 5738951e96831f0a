"""A histogram to drag across."""

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from msnn_gui.collection.fields.bins import Bins
from msnn_gui.qt import theme
from msnn_gui.qt.widgets.basic import counted
from msnn_gui.qt.widgets.panel import ARROWS, RIGHT, Drawing, fill, outline, write

BARS_HEIGHT = 44


class Histogram(Drawing):
    """Pale bars count all images, and strong ones those that pass the rest of the filter."""

    chosen = Signal(object)  # the lowest and highest value, or None

    def __init__(self, bins: Bins) -> None:
        super().__init__()
        self.bins = bins
        self.totals = self.counts = bins.counts()
        self.span: tuple[int, int] | None = None  # bars, from where the drag began to where it is
        self._may_clear = self._is_pressed = False
        self.setFixedHeight(BARS_HEIGHT + self.fontMetrics().height() + 4)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def show_state(self, counts: np.ndarray, bounds: tuple[float, float] | None) -> None:
        self.counts = counts
        low, high = bounds or (np.inf, -np.inf)
        inside = np.flatnonzero((self.bins.highs >= low) & (self.bins.lows <= high))
        span = (int(inside[0]), int(inside[-1])) if len(inside) else None
        if not self._is_pressed and span != (self.span and tuple(sorted(self.span))):
            self.span = span
        self.update()

    def bar(self, position: int) -> QRectF:
        width = (self.width() - 2) / len(self.bins)
        return QRectF(1 + position * width, 2, width, BARS_HEIGHT - 2)

    def draw(self, painter: QPainter) -> None:
        colours, field, bins = theme.colours(), self.bins.field, self.bins
        first, last = sorted(self.span) if self.span else (0, len(bins) - 1)
        if self.span:
            fill(painter, self.bar(first) | self.bar(last), colours.tint, 3)
        for position, pair in enumerate(zip(self.totals.tolist(), self.counts.tolist(), strict=True)):
            strong = colours.accent if first <= position <= last else colours.faint
            for count, colour in zip(pair, (colours.line, strong), strict=True):
                if count:  # the square root keeps small bars in sight
                    box, share = self.bar(position), (count / self.totals.max()) ** 0.5
                    fill(painter, box.adjusted(0.5, (1 - share) * (box.height() - 2), -0.5, 0), colour, 1)
        if self.hasFocus():
            outline(painter, QRectF(0.5, 0.5, self.width() - 1, BARS_HEIGHT + 1), colours.link, 3, 1)
        half = QRect(0, BARS_HEIGHT + 2, self.width() // 2, self.height() - BARS_HEIGHT - 2)
        write(painter, half, field.end_in_words(field.bounds.min()), colours.muted, scale=0.85)
        write(
            painter,
            half.translated(half.width(), 0),
            field.end_in_words(field.bounds.max()),
            colours.muted,
            RIGHT,
            0.85,
        )

    def tip_at(self, point: QPoint) -> str:
        bar = self._bar_at(point.x())
        words = self.bins.field.range_in_words(self.bins.lows[bar], self.bins.highs[bar])
        return f"{words}: {counted(int(self.counts[bar]), 'image')}\nDrag across the bars to filter."

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            bar = self._bar_at(event.position().x())
            self._may_clear, self._is_pressed = self.span == (bar, bar), True
            self._choose((bar, bar))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_pressed and self.span and (bar := self._bar_at(event.position().x())) != self.span[1]:
            self._may_clear = False
            self._choose((self.span[0], bar))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._is_pressed and self._may_clear:
            self._choose(None)
        self._is_pressed = False

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := ARROWS.get(event.key(), (0, 0))[0]:
            bar = (
                min(max(self.span[1] + step, 0), len(self.bins) - 1) if self.span else (len(self.bins) - 1) * (step < 0)
            )
            extends = self.span and event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._choose((self.span[0] if self.span and extends else bar, bar))
        elif event.key() == Qt.Key.Key_Space:
            self._choose(None)
        else:
            event.ignore()

    def _bar_at(self, x: float) -> int:
        return min(max(int((x - 1) / self.bar(0).width()), 0), len(self.bins) - 1)

    def _choose(self, span: tuple[int, int] | None) -> None:
        self.span = span
        self.update()
        self.chosen.emit(span and (self.bins.lows[min(span)], self.bins.highs[max(span)]))
