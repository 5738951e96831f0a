"""Shelves of regions under headings. Only what is in view is painted."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QToolTip

from msnn_gui.qt import theme
from msnn_gui.qt.grid.geometry import MARGIN, ON_HEADER, Geometry, Place
from msnn_gui.qt.tabs.contexts.cutouts import Cutouts
from msnn_gui.qt.tabs.contexts.marks import paint_context, paint_pill, paint_text
from msnn_gui.qt.tabs.contexts.state import ContextsState
from msnn_gui.qt.widgets.basic import tooltip

SHADE = QColor(16, 18, 24, 185)  # behind text on a picture


class Shelf(NamedTuple):
    title: str
    facts: str
    regions: np.ndarray
    kind: str = "region"  # or "feature" or "image": what each of the regions stands for
    context: int | None = None
    badge: Callable[[int], str] | None = None  # for the cell at a position


class Gallery(QAbstractScrollArea):
    picked = Signal(int, bool)  # a region, and whether it stands for its feature

    def __init__(self, state: ContextsState, zoom: int, rows: int, with_files: bool = False) -> None:
        super().__init__()
        self._state, self._zoom, self.rows, self._with_files = state, zoom, rows, with_files
        self.shelves: list[Shelf] = []
        self._unfolded: set[int] = set()
        self._cursor, self._by_keyboard = Place(0), True
        self._hovered: Place | None = None
        self.cutouts = Cutouts(self)
        self.setProperty("role", "plain")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setMouseTracking(True)
        for signal in (self.cutouts.ready, state.region_changed):
            signal.connect(self.viewport().update)
        self._lay_out()

    def show_shelves(self, shelves: Sequence[Shelf], keep_place: bool = False) -> None:
        self.shelves = [shelf for shelf in shelves if len(shelf.regions)]
        self._cursor, self._hovered, self._unfolded = Place(0), None, set()
        self._lay_out()
        if not keep_place:
            self.verticalScrollBar().setValue(0)

    def scroll_to(self, shelf: int) -> None:
        self._cursor = Place(shelf)
        self.verticalScrollBar().setValue(self._geometry.span(shelf)[0])

    def box(self, place: Place) -> QRect:
        """In the viewport."""
        return QRect(*self._geometry.box(place)).translated(0, -self.verticalScrollBar().value())

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._state.exhibit:
            return
        top = self.verticalScrollBar().value()
        with QPainter(self.viewport()) as painter:
            painter.setRenderHints(QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform)
            for section, positions in self._geometry.between(top, top + self.viewport().height()):
                self._paint_heading(painter, section)
                for position in positions:
                    self._paint_cell(painter, Place(section, position))
            if self.hasFocus() and self.shelves and self._by_keyboard:
                painter.setPen(QPen(theme.colours().text, 1.5, Qt.PenStyle.DotLine))
                painter.setBrush(Qt.BrushStyle.NoBrush)
                inset = 6 if self._cursor.position == ON_HEADER else -3
                painter.drawRoundedRect(self.box(self._cursor).adjusted(inset, inset, -inset, -inset), 7, 7)
        self.cutouts.load(self._state.exhibit)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        place = self._place_at(event.position().toPoint())
        if place and event.button() == Qt.MouseButton.LeftButton:
            self._cursor, self._by_keyboard = place, False
            self._activate(place)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        """The first click may have changed the shelves, so a second would pick something else."""

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover(self._place_at(event.position().toPoint()))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        geometry, cursor, key = self._geometry, self._cursor, Qt.Key
        column = max(cursor.position, 0) % geometry.columns
        moves: dict[int, Callable[[], Place]] = {
            key.Key_Left: lambda: geometry.beside(cursor, -1),
            key.Key_Right: lambda: geometry.beside(cursor, 1),
            key.Key_Up: lambda: geometry.above(cursor, column),
            key.Key_Down: lambda: geometry.below(cursor, column),
            key.Key_Home: lambda: Place(0),
            key.Key_End: lambda: Place(len(geometry) - 1),
        }
        if self.shelves and event.key() in moves:
            self._cursor, self._by_keyboard = moves[event.key()](), True
            box, bar = self.box(self._cursor), self.verticalScrollBar()
            bar.setValue(bar.value() + min(box.top() - 6, 0) + max(box.bottom() + 6 - self.viewport().height(), 0))
            self.viewport().update()
        elif self.shelves and event.key() in (key.Key_Return, key.Key_Enter, key.Key_Space):
            self._activate(cursor)
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hover(None)
        if isinstance(event, QHelpEvent) and self._state.exhibit and (place := self._place_at(event.pos())):
            region, shelf = self._region(place), self.shelves[place.section]
            text = f"{shelf.title}\n{shelf.facts}" if region is None else self._state.exhibit.describe(region)
            QToolTip.showText(event.globalPos(), tooltip(text), self)
            return True
        return super().viewportEvent(event)

    def _lay_out(self) -> None:
        sizes = [len(shelf.regions) for shelf in self.shelves]
        unfolded = [section in self._unfolded for section in range(len(sizes))]
        self._geometry = Geometry(sizes, unfolded, self.viewport().width(), self._zoom, self.rows)
        bar = self.verticalScrollBar()
        bar.setRange(0, max(0, self._geometry.height - self.viewport().height()))
        bar.setPageStep(self.viewport().height())
        bar.setSingleStep(self._geometry.pitch // 3)
        self.viewport().update()

    def _place_at(self, point: QPoint) -> Place | None:
        return self._geometry.place_at(point.x(), point.y() + self.verticalScrollBar().value())

    def _region(self, place: Place) -> int | None:
        """None for a heading, and for the cell that stands for the rest of a folded shelf."""
        shown = 0 <= place.position < self._geometry.shown(place.section)
        return int(self.shelves[place.section].regions[place.position]) if shown else None

    def _hover(self, place: Place | None) -> None:
        if place != self._hovered:
            self._hovered = place
            live = place and (place.position != ON_HEADER or self._geometry.can_fold(place.section))
            self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if live else Qt.CursorShape.ArrowCursor)
            self.viewport().update()

    def _activate(self, place: Place) -> None:
        region = self._region(place)
        if region is not None:
            self.picked.emit(region, self.shelves[place.section].kind == "feature")
        elif self._geometry.can_fold(place.section):
            self._unfolded ^= {place.section}
            self._lay_out()

    def _paint_heading(self, painter: QPainter, section: int) -> None:
        shelf, colours = self.shelves[section], theme.colours()
        box = QRectF(self.box(Place(section))).adjusted(MARGIN, 4, -MARGIN, 0)
        if shelf.context is not None:
            box.adjust(8 + paint_context(painter, QPointF(box.left(), box.center().y()), shelf.context), 0, 0, 0)
        if self._geometry.can_fold(section):
            painter.setFont(theme.font(0.94))
            text = "Show fewer" if section in self._unfolded else "Show all"
            box.adjust(0, 0, -10 - paint_text(painter, box, text, colours.link, right=True), 0)
        painter.setFont(theme.font(1 if shelf.context is None else 1.12, bold=True))
        box.adjust(10 + paint_text(painter, box, shelf.title, colours.text), 1, 0, 0)
        painter.setFont(theme.font(0.94))
        paint_text(painter, box, shelf.facts, colours.muted)

    def _paint_cell(self, painter: QPainter, place: Place) -> None:
        exhibit, colours, shelf = self._state.exhibit, theme.colours(), self.shelves[place.section]
        region, box = self._region(place), self.box(place)
        assert exhibit
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(colours.raised)
        painter.drawRoundedRect(box, 5, 5)
        if region is None:
            painter.setFont(theme.font(1.05, bold=True))
            painter.setPen(colours.link if place == self._hovered else colours.muted)
            painter.drawText(box, Qt.AlignmentFlag.AlignCenter, f"+{len(shelf.regions) - place.position:,}")
            return
        side = round(box.width() * self.devicePixelRatioF())
        if shelf.kind == "image":
            self._state.session.thumbnails.paint(self, painter, box, exhibit.picture(region))
        elif pixmap := self.cutouts.pixmap(exhibit, region, side):
            painter.save()
            painter.translate(box.topLeft())
            painter.scale(box.width() / side, box.width() / side)
            painter.setBrush(pixmap)
            painter.drawRoundedRect(0, 0, side, side, side / 20, side / 20)
            painter.restore()
        if self._with_files:
            band = QRectF(box.left(), box.bottom() - 14, box.width(), 15)
            painter.setBrush(SHADE)
            painter.drawRoundedRect(band, 4, 4)
            painter.setFont(theme.font(0.78))
            name = exhibit.picture(region).file.rpartition("/")[2]
            paint_text(painter, band.adjusted(4, 0, -2, 0), name.rpartition(".")[0] or name, QColor("white"))
        if shelf.badge:
            paint_pill(painter, QPointF(box.left() + 3, box.top() + 12), shelf.badge(place.position), SHADE)
        current = self._state.region
        identity = {"image": exhibit.image, "feature": exhibit.feature}.get(shelf.kind, lambda region: region)
        chosen = current is not None and identity(current) == identity(region)
        if chosen or place == self._hovered:
            painter.setPen(QPen(colours.link if chosen else colours.muted, 2.5 if chosen else 1))
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.drawRoundedRect(QRectF(box).adjusted(-1, -1, 1, 1), 6, 6)
