"""The small charts of "Why this cluster?"."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPolygonF

from msnn_gui.qt import theme
from msnn_gui.qt.widgets.panel import CENTRE, LEFT, RIGHT, Drawing, fill, outline, tick, write


@dataclass(frozen=True)
class Bar:
    title: str
    length: float  # from 0 to 1
    note: str
    modality: str
    tip: str
    ticked: bool | None = None  # None where there is nothing to choose


class Bars(Drawing):
    def __init__(self) -> None:
        super().__init__()
        self.bars: Sequence[Bar] = ()

    @property
    def _pitch(self) -> int:
        return self.fontMetrics().height() + 5

    def set_bars(self, bars: Sequence[Bar]) -> None:
        self.bars = bars
        self.setFixedHeight(self._pitch * len(bars))
        marks = {True: ", selected", False: ", not selected", None: ""}
        self.setAccessibleDescription("; ".join(f"{bar.title}: {bar.note}{marks[bar.ticked]}" for bar in bars))
        self.update()

    def tip_at(self, point: QPoint) -> str:
        return self.bars[point.y() // self._pitch].tip if point.y() // self._pitch < len(self.bars) else ""

    def draw(self, painter: QPainter) -> None:
        colours, pitch = theme.colours(), self._pitch
        start, end = round(0.44 * self.width()), self.width() - self.fontMetrics().horizontalAdvance("very strong") - 2
        for position, bar in enumerate(self.bars):
            top, middle = position * pitch, position * pitch + pitch // 2
            rejected, indent = bar.ticked is False, 0 if bar.ticked is None else 16
            colour = theme.faded(colours.muted, 0.55) if rejected else theme.modality_colour(bar.modality)
            if bar.ticked:
                tick(painter, QPoint(5, middle), colour)
            ink = colours.muted if rejected else colours.text
            write(painter, QRect(indent, top, start - indent - 4, pitch), bar.title, ink)
            fill(painter, QRectF(start, middle - 3, end - start, 6), colours.raised, 3)
            if bar.length > 0:
                fill(painter, QRectF(start, middle - 3, max(bar.length * (end - start), 4), 6), colour, 3)
            write(painter, QRect(end, top, self.width() - end, pitch), bar.note, ink, RIGHT, 0.9)


class ScoreCurve(Drawing):
    """The score against the size k, on a logarithmic axis, with the cluster's own size marked."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(104)
        self.set_curve(np.array([1, 2]), np.zeros(2), 1)

    def set_curve(self, sizes: np.ndarray, scores: np.ndarray, size: int) -> None:
        self._sizes, self._scores, self._size = sizes, np.maximum(scores, 0), size
        self._low, self._high = int(min(sizes[0], size)), int(max(sizes[-1], size, sizes[0] + 1))
        self.setAccessibleDescription(f"Highest at {sizes[scores.argmax()]} images. This cluster has {size}.")
        self.update()

    def tip_at(self, point: QPoint) -> str:
        nearest = int(np.abs(self._x(self._sizes) - point.x()).argmin())
        return f"Shrunk or grown to {self._sizes[nearest]:,} images, it would score {self._scores[nearest]:,.0f}."

    def _x(self, sizes: np.ndarray | int) -> np.ndarray:
        return 5 + (self.width() - 10) * np.log(sizes / self._low) / np.log(self._high / self._low)

    def draw(self, painter: QPainter) -> None:
        colours, floor = theme.colours(), self.height() - 19
        xs, ys = self._x(self._sizes), floor - (floor - 22) * self._scores / max(self._scores.max(), 1e-9)
        line = [QPointF(x, y) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(theme.faded(colours.link, 0.13))
        painter.drawPolygon(QPolygonF([QPointF(xs[0], floor), *line, QPointF(xs[-1], floor)]))
        painter.fillRect(QRect(0, floor, self.width(), 1), colours.line)
        painter.setPen(QPen(colours.link, 1.7))
        painter.drawPolyline(line)

        x = float(self._x(self._size))
        y = float(np.interp(x, xs, ys))
        painter.setPen(QPen(colours.link, 1, Qt.PenStyle.DashLine))
        painter.drawLine(QPointF(x, y), QPointF(x, floor))
        painter.setPen(QPen(colours.panel, 1.5))
        painter.setBrush(colours.link)
        painter.drawEllipse(QPointF(x, y), 4.5, 4.5)
        side = LEFT if x < 45 else RIGHT if x > self.width() - 45 else CENTRE
        above = QRect(int(np.clip(x - 45, 0, self.width() - 90)), int(y) - 23, 90, 18)
        write(painter, above, f"k = {self._size:,}", colours.text, side, 0.9, bold=True)
        axis = QRect(0, floor + 2, self.width(), 17)
        for text, alignment in ((f"{self._low:,}", LEFT), ("images", CENTRE), (f"{self._high:,}", RIGHT)):
            write(painter, axis, text, colours.muted, alignment, 0.85)


class PaletteStrip(Drawing):
    """Swatches as wide as their shares, named where there is room."""

    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(42)
        self._swatches: Sequence[tuple[str, QColor, float]] = ()

    def set_swatches(self, swatches: Sequence[tuple[str, QColor, float]]) -> None:
        self._swatches = swatches
        self.setAccessibleDescription(self.tip_at(QPoint()))
        self.update()

    def tip_at(self, point: QPoint) -> str:
        return ", ".join(f"{name} {share:.0%}" for name, _, share in self._swatches)

    def draw(self, painter: QPainter) -> None:
        strip, shape = QRectF(0.5, 0.5, self.width() - 1, 23), QPainterPath()
        shape.addRoundedRect(strip, 6, 6)
        total, left = sum(share for *_, share in self._swatches), 0
        for name, colour, share in self._swatches:
            width = round(self.width() * share / total + 0.5)
            piece = QPainterPath()
            piece.addRect(left, 0, width, 24)
            painter.fillPath(shape.intersected(piece), colour)
            if 0.85 * self.fontMetrics().horizontalAdvance(name) + 4 < width:
                write(painter, QRect(left, 25, width, 17), name, theme.colours().muted, CENTRE, 0.85)
            left += width
        outline(painter, strip, theme.colours().line, 6, 1)
