"""One image with its regions outlined and named."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPainterPath, QPen, QPolygonF, QTransform

from msnn_gui.collection.model import Picture
from msnn_gui.qt import theme
from msnn_gui.qt.grid.marks import SHADE, SMALL
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.thumbnails import to_image
from msnn_gui.qt.widgets.basic import explained
from msnn_gui.qt.widgets.panel import ARROWS, CENTRE, Drawing, fill, outline, write

if TYPE_CHECKING:
    from msnn_gui.contexts.store import RegionStore
    from msnn_gui.explore.parts.folding import Parts

MASK_SIDE = 640  # borders are traced at this size, to be smooth on screen


class _Drawing(NamedTuple):
    image: QImage
    mask: np.ndarray
    paths: list[QPainterPath]  # in the mask's pixels
    middles: list[QPointF]


class OutlinedImage(Drawing):
    picked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.job, self._problem = Job(self), ""
        self.parts: Parts | None = None
        self.region: int | None = None
        self._siblings = range(0)  # the image's regions
        self._picture: Picture | None = None
        self._drawing: _Drawing | None = None
        explained(self, "Regions of the image", "Click a region, or step through them with the arrow keys.")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumHeight(120)
        self.job.failed.connect(lambda problem: self._take(None, problem))

    def show_region(self, parts: "Parts | None", region: int | None) -> None:
        self.parts, self.region = parts, region
        if parts and region is not None:
            store, picture = parts.regions.store, parts.regions.picture(region)
            self._siblings = parts.regions.of(parts.regions.images[region])
            self.setAccessibleDescription(parts.name(region))
            if picture is not self._picture:
                self._picture, self._drawing, side = picture, None, round(MASK_SIDE * self.devicePixelRatioF())
                self.job.start(lambda progress: _draw(store, picture, side), self._take)
        self.update()

    def middle_of(self, number: int) -> QPoint:
        """A point well inside one of the image's regions."""
        assert self._drawing
        return self._placement(self._drawing).map(self._drawing.middles[number]).toPoint()

    def draw(self, painter: QPainter) -> None:
        parts, drawing, colours = self.parts, self._drawing, theme.colours()
        if not (parts and drawing):
            write(painter, self.rect(), self._problem, colours.muted, CENTRE)
            return
        placement = self._placement(drawing)
        frame = placement.mapRect(QRect(0, 0, *drawing.mask.shape[::-1]))
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        painter.drawImage(frame, drawing.image)
        ranked = sorted(zip(self._siblings, drawing.paths, strict=False), key=lambda each: each[0] != self.region)
        for region, path in reversed(ranked):
            width = 2.2 if region == self.region else 0.8
            painter.strokePath(placement.map(path), _pen(QColor(0, 0, 0, 110), width + 1.6))
            painter.strokePath(placement.map(path), _pen(QColor("white"), width))
        taken: list[QRect] = []
        for region, _ in ranked:  # the picked one and then the largest, while there is room
            painter.setFont(theme.font(SMALL, bold=True))
            box = QRect(0, 0, min(painter.fontMetrics().horizontalAdvance(parts.name(region)) + 12, frame.width()), 18)
            box.moveCenter(self.middle_of(region - self._siblings.start))
            box.moveLeft(min(max(box.left(), frame.left()), frame.right() - box.width()))
            box.moveTop(min(max(box.top(), frame.top()), frame.bottom() - box.height()))
            if not any(box.intersects(other) for other in taken):
                taken.append(box)
                fill(painter, box, colours.accent if region == self.region else SHADE, 9)
                write(painter, box, parts.name(region), QColor("white"), CENTRE, SMALL, bold=True)
        if self.hasFocus():
            outline(painter, QRectF(frame).adjusted(-2.5, -2.5, 2.5, 2.5), colours.link, 2, 1)

    def tip_at(self, point: QPoint) -> str:
        region = self._region_at(point)
        return self.parts.name(region) if self.parts and region is not None else ""

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (region := self._region_at(event.position().toPoint())) is not None:
            self.picked.emit(region)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.region is not None and event.key() in ARROWS:
            number = self.region - self._siblings.start + sum(ARROWS[event.key()])
            self.picked.emit(self._siblings[number % len(self._siblings)])
        else:
            super().keyPressEvent(event)

    def _take(self, drawing: _Drawing | None, problem: str = "") -> None:
        self._drawing, self._problem = drawing, problem
        self.update()

    def _placement(self, drawing: _Drawing) -> QTransform:
        """From the mask's pixels to the widget's."""
        rows, columns = drawing.mask.shape
        scale = min((self.width() - 8) / columns, (self.height() - 8) / rows)
        return QTransform(scale, 0, 0, scale, (self.width() - scale * columns) / 2, (self.height() - scale * rows) / 2)

    def _region_at(self, point: QPoint) -> int | None:
        if not (self.parts and (drawing := self._drawing)):
            return None
        spot = self._placement(drawing).inverted()[0].map(point)
        is_inside = QRect(0, 0, *drawing.mask.shape[::-1]).contains(spot)
        return self._siblings[drawing.mask[spot.y(), spot.x()]] if is_inside else None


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
