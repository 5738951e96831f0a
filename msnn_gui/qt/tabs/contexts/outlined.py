"""One image with its regions outlined, and coloured by context."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QImage,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPaintEvent,
    QPen,
    QPolygonF,
    QTransform,
)
from PySide6.QtWidgets import QToolTip, QWidget

from msnn_gui.collection.model import Picture
from msnn_gui.qt import theme
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.tabs.contexts.marks import paint_context
from msnn_gui.qt.tabs.contexts.state import ContextsState
from msnn_gui.qt.thumbnails import to_image
from msnn_gui.qt.widgets.basic import explained, tooltip

if TYPE_CHECKING:
    from msnn_gui.contexts.store import RegionStore

MASK_SIDE = 640  # borders are traced at this size, to be smooth on screen


class _Drawing(NamedTuple):
    image: QImage
    mask: np.ndarray
    paths: list[QPainterPath]  # in the mask's pixels
    middles: list[QPointF]


class OutlinedImage(QWidget):
    def __init__(self, state: ContextsState) -> None:
        super().__init__()
        self._state, self.job = state, Job(self)
        self._picture: Picture | None = None
        self._drawing: _Drawing | None = None
        self._problem = ""
        self._hovered: int | None = None
        explained(self, "Regions of the image", "Click a region, or step through them with the arrow keys.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)
        self.setMinimumHeight(120)
        self.job.failed.connect(lambda problem: self._take(None, problem))
        state.region_changed.connect(self._load)
        state.exhibit_changed.connect(self._load)

    def middle_of(self, number: int) -> QPointF:
        """A point well inside one of the image's regions."""
        assert self._drawing
        return self._placement(self._drawing).map(self._drawing.middles[number])

    def paintEvent(self, event: QPaintEvent) -> None:
        exhibit, drawing, current = self._state.exhibit, self._drawing, self._state.region
        with QPainter(self) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            if not (exhibit and drawing) or current is None:
                painter.setPen(theme.colours().muted)
                painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self._problem)
                return
            placement = self._placement(drawing)
            frame = placement.mapRect(QRectF(0, 0, *drawing.mask.shape[::-1]))
            painter.drawImage(frame, drawing.image)
            shapes = dict(
                zip(exhibit.regions.of(exhibit.image(current)), map(placement.map, drawing.paths), strict=False)
            )
            for region, path in shapes.items():
                colour = theme.series_colour(exhibit.context(region))
                if region != current:
                    painter.fillPath(path, theme.faded(colour, 0.06 if region == self._hovered else 0.2))
                painter.strokePath(path, _pen(QColor(0, 0, 0, 90), 2.6))
                painter.strokePath(path, _pen(colour.lighter(145), 1.5))
            if current in shapes:
                painter.strokePath(shapes[current], _pen(QColor(0, 0, 0, 170), 4.5))
                painter.strokePath(shapes[current], _pen(QColor("white"), 2.2))
            inner = frame.adjusted(12, 11, -12, -11)
            for region, middle in zip(shapes, map(self.middle_of, range(len(drawing.middles))), strict=False):
                x, y = np.clip(middle.toTuple(), inner.topLeft().toTuple(), inner.bottomRight().toTuple())
                paint_context(painter, QPointF(x, y), exhibit.context(region), 0.5)
            if self.hasFocus():
                painter.setPen(QPen(theme.colours().link, 1))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                painter.drawRect(frame.adjusted(-2.5, -2.5, 2.5, 2.5))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (region := self._region_at(event.position())) is not None:
            self._state.pick(region)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._region_at(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}
        exhibit, current = self._state.exhibit, self._state.region
        if exhibit and current is not None and event.key() in steps:
            regions = exhibit.regions.of(exhibit.image(current))
            self._state.pick(regions[(exhibit.number(current) + steps[event.key()]) % len(regions)])
        else:
            super().keyPressEvent(event)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self._state.exhibit and self._hovered is not None:
            QToolTip.showText(event.globalPos(), tooltip(self._state.exhibit.describe(self._hovered)), self)
            return True
        return super().event(event)

    def _load(self) -> None:
        exhibit, region = self._state.exhibit, self._state.region
        picture = exhibit.picture(region) if exhibit and region is not None else None
        if picture is not self._picture:
            self._picture, self._hovered = picture, None
            self.job.cancel()
            self._take(None)
            if exhibit and picture:
                store, side = exhibit.regions.store, round(MASK_SIDE * self.devicePixelRatioF())
                self.job.start(lambda progress: _draw(store, picture, side), self._take)
        self.update()

    def _take(self, drawing: _Drawing | None, problem: str = "") -> None:
        self._drawing, self._problem = drawing, problem
        self.update()

    def _hover(self, region: int | None) -> None:
        if region != self._hovered:
            self._hovered = region
            self.setCursor(Qt.CursorShape.ArrowCursor if region is None else Qt.CursorShape.PointingHandCursor)
            self.update()

    def _placement(self, drawing: _Drawing) -> QTransform:
        """From the mask's pixels to the widget's."""
        rows, columns = drawing.mask.shape
        room = QSizeF(self.width() - 8, self.height() - 8)
        scale = min(room.width() / columns, room.height() / rows)
        return QTransform(scale, 0, 0, scale, (self.width() - scale * columns) / 2, (self.height() - scale * rows) / 2)

    def _region_at(self, point: QPointF) -> int | None:
        exhibit, drawing, current = self._state.exhibit, self._drawing, self._state.region
        if not (exhibit and drawing) or current is None:
            return None
        spot = self._placement(drawing).inverted()[0].map(point)
        if not (0 <= spot.y() < drawing.mask.shape[0] and 0 <= spot.x() < drawing.mask.shape[1]):
            return None
        return exhibit.regions.of(exhibit.image(current))[drawing.mask[int(spot.y()), int(spot.x())]]


def _pen(colour: QColor, width: float) -> QPen:
    return QPen(colour, width, Qt.PenStyle.SolidLine, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def _draw(store: "RegionStore", picture: Picture, side: int) -> _Drawing:
    from msnn_gui.collection.images.decode import decode
    from msnn_gui.contexts.blobworld import enlarge
    from msnn_gui.contexts.cutouts import outlines

    pixels = decode(store.collection.folder / picture.file, side)
    scale = MASK_SIDE / max(picture.width, picture.height)
    mask = enlarge(store.mask(picture), max(1, round(picture.width * scale)), max(1, round(picture.height * scale)))
    paths, middles = [], []
    for borders, middle in outlines(mask):
        paths.append(path := QPainterPath())
        middles.append(QPointF(*middle))
        for border in borders:
            path.addPolygon(QPolygonF([QPointF(x + 0.5, y + 0.5) for x, y in border.tolist()]))
            path.closeSubpath()
    return _Drawing(to_image(pixels), mask, paths, middles)
