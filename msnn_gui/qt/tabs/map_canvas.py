"""Drawing the mosaic: coloured tiles from afar, thumbnails when near."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetrics, QImage, QPainter, QPen, QPolygonF

from msnn_gui.collection.fields.bins import classes_of
from msnn_gui.collection.fields.table import Field
from msnn_gui.qt import theme
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.panel import CENTRE, Drawing, fill, outline, picture_tip, write

if TYPE_CHECKING:
    from msnn_gui.explore.map import Mosaic
    from msnn_gui.project.arrangement import Arrangement, Group

PICTURES_FROM = 34  # pixels for each cell
LARGEST_CELL = 240
MOST_PICTURES = 900  # in one frame
MOST_NAMES = 40
MOST_COLOURS = 8
RAMP = ("#46327e", "#365c8d", "#277f8e", "#1fa187", "#4ac16d", "#a0da39", "#fde725")  # viridis
TILE_SIDES = (48, 96, 160, 256)  # thumbnails are loaded at these only, so that zooming reuses them


class MapCanvas(Drawing):
    """`scale` is pixels for each cell, and `centre` the place on the mosaic that is in the middle of the widget."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self.mosaic: Mosaic | None = None
        self.scale, self.centre, self.fitted = 1.0, QPointF(), True
        self.lasso: list[QPointF] = []
        self.names: list[tuple[QRect, Group]] = []  # as last drawn
        self._field: Field | None = None
        self._classes = np.zeros(0, int)
        self.legend: list[str] = []
        self._tiles: tuple[object, QImage, np.ndarray] | None = None
        self._hearts: tuple[Arrangement | None, np.ndarray] = None, np.zeros((0, 2))
        self.setMinimumSize(200, 160)
        for signal in (session.arrangement_changed, session.matches_changed, session.selection_changed):
            signal.connect(self.update)

    def set_mosaic(self, mosaic: "Mosaic | None") -> None:
        self.mosaic, self._tiles, self._hearts, self.names = mosaic, None, (None, np.zeros((0, 2))), []
        self.fit()

    def colour_by(self, field: Field | None) -> None:
        """With no field, by cluster."""
        self._field, self.legend = field, []
        if field:
            self._classes, self.legend = classes_of(field, len(RAMP) if field.is_ordered else MOST_COLOURS)
            if (self._classes < 0).any():
                self.legend.append("None" if field.is_ordered else "Other or none")
        self.update()

    def class_colours(self) -> list[QColor]:
        """One for each class, and the last for all other images."""
        count, rest = self._classes.max() + 1 if self._field else 0, theme.faded(theme.colours().muted, 0.4)
        if self._field and self._field.is_ordered:
            return [*(QColor(RAMP[step]) for step in np.linspace(0, len(RAMP) - 1, count).round().astype(int)), rest]
        return [*map(theme.series_colour, range(count)), rest]

    def fit(self) -> None:
        if self.mosaic:
            rows, columns = self.mosaic.grid.shape
            self.scale, self.centre, self.fitted = self._fitting_scale(), QPointF(columns / 2, rows / 2), True
        self.update()

    def zoom(self, factor: float, anchor: QPointF | None = None) -> None:
        """The place under `anchor` stays where it is."""
        if self.mosaic:
            anchor = QRectF(self.rect()).center() if anchor is None else anchor
            place = self.to_map(anchor)
            self.scale = min(max(self.scale * factor, 0.8 * self._fitting_scale()), LARGEST_CELL)
            self.look_at(self.centre + place - self.to_map(anchor))

    def look_at(self, place: QPointF) -> None:
        if self.mosaic:
            rows, columns = self.mosaic.grid.shape
            self.centre, self.fitted = QPointF(min(max(place.x(), 0), columns), min(max(place.y(), 0), rows)), False
            self.update()

    def to_map(self, point: QPointF) -> QPointF:
        return self.centre + (point - QRectF(self.rect()).center()) / self.scale

    def cell(self, column: float, row: float) -> QRectF:
        corner = (QPointF(column, row) - self.centre) * self.scale + QRectF(self.rect()).center()
        return QRectF(corner.x(), corner.y(), self.scale, self.scale)

    def image_at(self, point: QPointF) -> int | None:
        place = self.to_map(point)
        return self.mosaic.image_at(place.x(), place.y()) if self.mosaic else None

    def group_at(self, point: QPoint) -> "Group | None":
        return next((group for box, group in self.names if box.contains(point)), None)

    def tip_at(self, point: QPoint) -> str:
        if group := self.group_at(point):
            return f"{group.name}\nClick to select this cluster, or double-click to zoom in."
        image = self.image_at(QPointF(point))
        if image is None:
            return ""
        value = f"{self._field.name}: {self._field.text(image) or 'none'}\n" if self._field else ""
        return value + picture_tip(self.session, image)

    def draw(self, painter: QPainter) -> None:
        colours, mosaic, arrangement = theme.colours(), self.mosaic, self.session.arrangement
        painter.fillRect(self.rect(), colours.canvas)
        if mosaic is None or arrangement is None:
            return
        if self.fitted:
            self.scale = self._fitting_scale()
        corner = self.to_map(QPointF())
        seen = QRectF(corner, self.size().toSizeF() / self.scale).toAlignedRect()
        seen &= QRect(0, 0, mosaic.grid.shape[1], mosaic.grid.shape[0])
        shown = mosaic.grid[seen.top() : seen.bottom() + 1, seen.left() : seen.right() + 1]
        tiles, lit = self._coloured(mosaic, arrangement)
        area = QRectF(self.cell(seen.left(), seen.top()).topLeft(), seen.size().toSizeF() * self.scale)
        painter.drawImage(area, tiles, seen)
        if self.scale >= 5:
            self._draw_grout(painter, seen, area)
        if self.scale >= PICTURES_FROM and np.count_nonzero(shown >= 0) <= MOST_PICTURES:
            self._draw_pictures(painter, seen, shown, lit)
        if self.session.current_image is not None:
            box = self.cell(*mosaic.cells[self.session.current_image].tolist())
            reach = max(5 - self.scale / 2, 0.5)
            outline(painter, box.adjusted(-reach, -reach, reach, reach), colours.text, 3)
        self._draw_names(painter, mosaic, arrangement)
        if self.lasso:
            painter.setPen(QPen(colours.link, 1.5, Qt.PenStyle.DashLine))
            painter.setBrush(theme.faded(colours.accent, 0.14))
            painter.drawPolygon(QPolygonF(self.lasso), Qt.FillRule.WindingFill)

    def _fitting_scale(self) -> float:
        rows, columns = self.mosaic.grid.shape if self.mosaic else (1, 1)
        return min((self.width() - 40) / columns, (self.height() - 40) / rows, LARGEST_CELL / 2)

    def _coloured(self, mosaic: "Mosaic", arrangement: "Arrangement") -> tuple[QImage, np.ndarray]:
        """One pixel for each cell, and which images stand out: those chosen, or all if there is at most one."""
        session = self.session
        chosen = session.selection.tobytes(), session.selected_groups
        key = (arrangement, chosen, session.matches, self._field, theme.is_dark())
        if self._tiles is None or self._tiles[0] != key:
            lit = np.full(len(mosaic.cells), len(session.selection) < 2 and not session.selected_groups)
            for images in (session.selection, *(group.members for group in session.selected_groups)):
                lit[images] = True
            if session.matches:
                lit &= session.matches.mask
            series = [] if self._field else [theme.series_colour(group.id % 89) for group in arrangement.groups]
            rgba = np.array([colour.rgba() for colour in (*series, *self.class_colours())], np.uint32)
            pixels = rgba[self._classes if self._field else arrangement.labels]
            pixels = np.append(np.where(lit, pixels, pixels & 0xFFFFFF | 0x38000000), np.uint32(0))[mosaic.grid]
            image = QImage(pixels.tobytes(), pixels.shape[1], pixels.shape[0], QImage.Format.Format_ARGB32).copy()
            self._tiles = key, image, lit
        return self._tiles[1:]

    def _draw_grout(self, painter: QPainter, seen: QRect, area: QRectF) -> None:
        canvas, width = theme.colours().canvas, 1 if self.scale < 16 else 2
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        for step in range(seen.width() + 1):
            painter.fillRect(QRectF(area.x() + step * self.scale - width / 2, area.y(), width, area.height()), canvas)
        for step in range(seen.height() + 1):
            painter.fillRect(QRectF(area.x(), area.y() + step * self.scale - width / 2, area.width(), width), canvas)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)

    def _draw_pictures(self, painter: QPainter, seen: QRect, shown: np.ndarray, lit: np.ndarray) -> None:
        assert self.session.collection is not None
        pictures, store = self.session.collection.pictures, self.session.thumbnails
        side = next((side for side in TILE_SIDES if side >= self.scale * self.devicePixelRatioF()), TILE_SIDES[-1])
        origin, rim = self.cell(seen.left(), seen.top()), 3 if self.scale < 70 else 4
        inner = origin.adjusted(rim, rim, -rim, -rim)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
        for row, column in np.argwhere(shown >= 0).tolist():
            image = shown[row, column]
            if pixmap := store.pixmap(self, pictures[image], side):
                painter.setOpacity(1 if lit[image] else 0.3)
                painter.drawPixmap(inner.translated(column * self.scale, row * self.scale).toRect(), pixmap)
        painter.setOpacity(1)

    def _draw_names(self, painter: QPainter, mosaic: "Mosaic", arrangement: "Arrangement") -> None:
        """The largest clusters in view are named first, and a name that would cover another is left out."""
        groups, colours, self.names = arrangement.groups, theme.colours(), []
        if self._hearts[0] is not arrangement:
            self._hearts = arrangement, mosaic.hearts([group.members for group in groups]) + 0.5
        middle = (self.width() / 2, self.height() / 2)
        places = (self._hearts[1] - (self.centre.x(), self.centre.y())) * self.scale + middle
        in_view = np.flatnonzero((np.abs(places - middle) < middle).all(axis=1)).tolist()
        metrics = QFontMetrics(theme.font(0.88, bold=True))
        for position in sorted(in_view, key=lambda position: -len(groups[position].members))[: 3 * MOST_NAMES]:
            group = groups[position]
            box = QRect(0, 0, min(metrics.horizontalAdvance(group.name), 140) + 14, metrics.height() + 4)
            box.moveCenter(QPointF(*places[position]).toPoint())
            box.moveLeft(min(max(box.left(), 2), self.width() - box.width() - 2))
            roomy = box.adjusted(-4, -4, 4, 4)
            if len(self.names) < MOST_NAMES and not any(roomy.intersects(other) for other, _ in self.names):
                chosen = group in self.session.selected_groups
                fill(painter, box, colours.accent if chosen else theme.faded(colours.canvas, 0.88), box.height() / 2)
                ink = theme.LIGHT.canvas if chosen else colours.text
                write(painter, box.adjusted(5, 0, -5, 0), group.name, ink, CENTRE, 0.88, bold=True)
                self.names.append((box, group))


class Legend(Drawing):
    """What the colours mean, in as many lines as it takes."""

    def __init__(self, canvas: MapCanvas) -> None:
        super().__init__()
        self._canvas = canvas
        self._boxes: list[QRect] = []

    def resizeEvent(self, event: object = None) -> None:
        metrics, self._boxes = QFontMetrics(theme.font(0.88)), []
        box = QRect(6, 0, 0, metrics.height() + 2)
        for name in self._canvas.legend:
            box = QRect(box.right() + 1, box.top(), min(metrics.horizontalAdvance(name), 180) + 30, box.height())
            if box.right() > self.width() and self._boxes:
                box.moveTo(6, box.bottom() + 1)
            self._boxes.append(box)
        self.setFixedHeight(box.bottom() + 1)
        self.update()

    def draw(self, painter: QPainter) -> None:
        for box, name, colour in zip(self._boxes, self._canvas.legend, self._canvas.class_colours(), strict=False):
            fill(painter, QRect(box.left(), box.center().y() - 4, 10, 10), colour, 3)
            write(painter, box.adjusted(15, 0, -8, 0), name, theme.colours().text, scale=0.88)
