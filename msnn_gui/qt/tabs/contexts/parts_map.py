"""The commonest parts as pictures, linked to their usual company."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QPoint, QRect, Qt
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPen

from msnn_gui.qt import theme
from msnn_gui.qt.tabs.contexts.model import ContextsModel
from msnn_gui.qt.tabs.contexts.sections import cutout
from msnn_gui.qt.widgets.basic import counted, explained
from msnn_gui.qt.widgets.panel import ARROWS, CENTRE, Drawing, fill, outline, write

if TYPE_CHECKING:
    from msnn_gui.explore.parts.map import PartsMap

NAME_HEIGHT = 17


class MapView(Drawing):
    def __init__(self, model: ContextsModel) -> None:
        super().__init__()
        self._model, self.current = model, -1  # the part under the pointer or the keys
        self.map: PartsMap | None = None
        explained(
            self, "Map of parts", "Lines join parts that go together. Click one, or use the arrow keys and Enter."
        )
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMouseTracking(True)

    def show_map(self, drawn: "PartsMap | None") -> None:
        self.map, self.current = drawn, -1
        self.update()

    def boxes(self) -> dict[int, QRect]:
        if not self.map:
            return {}
        (columns, rows), width, height = self.map.shape, self.width(), self.height() - NAME_HEIGHT
        side = max(16, min(int(0.74 * width / (columns + 0.5)), int(0.84 * height / rows) - NAME_HEIGHT, 128))
        places = self.map.places.items()
        return {
            part: QRect(int(x * width - side / 2), int(y * height - side / 2), side, side) for part, (x, y) in places
        }

    def draw(self, painter: QPainter) -> None:
        found, boxes, colours = self._model.found, self.boxes(), theme.colours()
        if not (found and self.map):
            return
        lit = {end for link in self.map.links if self.current in link for end in link} | {self.current}
        for (part, other), share in self.map.links.items():
            quiet = theme.faded(colours.muted, 0.4 if self.current < 0 else 0.12)
            painter.setPen(QPen(colours.link if self.current in (part, other) else quiet, 0.5 + 3 * share))
            painter.drawLine(boxes[part].center(), boxes[other].center())
        for part, box in boxes.items():
            name, region = found.parts.names[part], int(found.parts.members[part][0])
            width = min(self.fontMetrics().horizontalAdvance(name) + 10, int(1.3 * box.width()))
            under = QRect(box.center().x() - width // 2, box.bottom() + 2, width, NAME_HEIGHT)
            fill(painter, box, colours.canvas, 4)
            fill(painter, under, colours.canvas, 4)
            painter.setOpacity(1 if self.current < 0 or part in lit else 0.3)
            self._model.session.thumbnails.paint(
                self, painter, box, found.regions.picture(region), True, cutout(found, region)
            )
            write(painter, under, name, colours.text, CENTRE, 0.9, bold=part == self.current)
            painter.setOpacity(1)
            if part == self.current:
                outline(painter, box, colours.link, 5)

    def tip_at(self, point: QPoint) -> str:
        return self._describe(self._part_at(point))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._go(self._part_at(event.position().toPoint()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (part := self._part_at(event.position().toPoint())) >= 0:
            self._model.pick(part)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if (boxes := self.boxes()) and event.key() in ARROWS:
            start = boxes[self.current].center() if self.current in boxes else self.rect().center()
            steps = {part: box.center() - start for part, box in boxes.items()}
            ahead = [part for part in steps if QPoint.dotProduct(steps[part], QPoint(*ARROWS[event.key()])) > 0]
            along = QPoint(*ARROWS[event.key()]).transposed()
            cost = {part: steps[part].manhattanLength() + abs(QPoint.dotProduct(steps[part], along)) for part in ahead}
            self._go(min(cost, key=cost.__getitem__, default=self.current))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space) and self.current >= 0:
            self._model.pick(self.current)
        else:
            super().keyPressEvent(event)

    def _go(self, part: int) -> None:
        if part != self.current:
            self.current = part
            self.setAccessibleDescription(self._describe(part))
            self.update()

    def _part_at(self, point: QPoint) -> int:
        return next((part for part, box in self.boxes().items() if box.contains(point)), -1)

    def _describe(self, part: int) -> str:
        if not (self._model.found and self.map) or part < 0:
            return ""
        parts, links = self._model.found.parts, self.map.links.items()
        company = (f"{share:.0%} with {parts.names[other]}" for (one, other), share in links if one == part)
        return "\n".join([f"{parts.names[part]}, in {counted(parts.counts[part], 'image')}", *company])
