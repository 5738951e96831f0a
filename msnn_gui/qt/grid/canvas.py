"""Lays out, scrolls and paints the listing, and keeps the user's place when it changes."""

from collections.abc import Hashable
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPoint, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from msnn_gui.clustering.result import Indices
from msnn_gui.qt import theme
from msnn_gui.qt.grid import marks
from msnn_gui.qt.grid.geometry import FOOT, HEADER, MARGIN, ON_HEADER, Geometry, Place
from msnn_gui.qt.grid.header import Header, Part, need_two_lines
from msnn_gui.qt.grid.listing import Listing, Section
from msnn_gui.qt.widgets.basic import keep_room_for_scroll_bar
from msnn_gui.workspace.terms.clusters import HeldBy

ZOOM_LIMITS = (48, 320)
DEFAULT_ZOOM = 92
FOLDED_ROWS = 2
REMEMBERED_PLACES = 8


class _Anchor(NamedTuple):
    """Something on screen that should stay where it is."""

    section: Section
    section_y: int
    image: int | None
    image_y: int


class GridCanvas(QAbstractScrollArea):
    zoom_changed = Signal(int)

    def __init__(self, listing: Listing, zoom: int = DEFAULT_ZOOM, rows: int = FOLDED_ROWS) -> None:
        super().__init__()
        self._session, self.listing, self.rows = listing.session, listing, rows
        self.zoom, self.crop = zoom, True
        self.cells = Geometry([], [], 1, self.zoom, self.rows)
        self.drop_section: int | None = None
        self._hovered_part: Part | None = None
        self._unfolded: list[bool] = []
        self._all_unfolded = False
        self._exceptions: list[Section] = []  # to `_all_unfolded`
        self._selected = np.zeros(0, bool)
        self._anchor: _Anchor | None = None  # kept until the user moves, so that a long slider drag does not drift
        self._topic: Hashable = None
        self._places: dict[Hashable, _Anchor | None] = {}  # where the person was under the last few topics
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        keep_room_for_scroll_bar(self)
        self.setProperty("role", "canvas")
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.verticalScrollBar().setSingleStep(36)
        self.verticalScrollBar().actionTriggered.connect(self._drop_anchor)
        listing.about_to_change.connect(self._note_place)
        listing.replaced.connect(self._show_listing)
        self._session.renumbered.connect(self._renumber)
        self._session.selection_changed.connect(self._show_selection)

    @property
    def top(self) -> int:
        return self.verticalScrollBar().value()

    def box(self, place: Place) -> QRect:
        """In the viewport. A header sticks to the top while its section passes."""
        box = QRect(*self.cells.box(place)).translated(0, -self.top)
        if place.position == ON_HEADER and box.top() < 0:
            box.moveTop(min(0, self.cells.span(place.section)[1] - self.top - box.height()))
        return box

    def place_at(self, point: QPoint) -> Place | None:
        section = self.cells.section_at(self.top + point.y())
        if section is not None and self.box(Place(section)).contains(point):
            return Place(section)
        return self.cells.place_at(point.x(), self.top + point.y())

    def header(self, section: int) -> Header:
        foldable = self.cells.can_fold(section) and self.listing.sections[section].foldable
        fold_text = "" if not foldable else "Show fewer" if self._unfolded[section] else "Show all"
        listed = self.listing.sections[section]
        return Header(listed, self.box(Place(section)), fold_text, self.listing.parent_of(listed))

    def set_zoom(self, zoom: int) -> None:
        zoom = max(ZOOM_LIMITS[0], min(zoom, ZOOM_LIMITS[1]))
        if zoom != self.zoom:
            self.zoom = zoom
            self._lay_out_in_place()
            self.zoom_changed.emit(zoom)

    def set_crop(self, crop: bool) -> None:
        self.crop = crop
        self.viewport().update()

    def unfold(self, section: int, unfolded: bool | None = None) -> None:
        """Show all of a section or only its first rows. The default is to switch."""
        if self.listing.sections[section].foldable and unfolded != self._unfolded[section]:
            self._unfolded[section] = not self._unfolded[section]
            chosen = self.listing.sections[section]
            self._exceptions = [each for each in self._exceptions if self.listing.successor(each) != section]
            self._exceptions += [chosen] * (self._unfolded[section] != self._all_unfolded)
            self._lay_out()
            self.scroll_to(min(self.top, self.cells.span(section)[0]) if not self._unfolded[section] else self.top)

    def unfold_all(self, unfolded: bool) -> None:
        self._all_unfolded, self._exceptions = unfolded, []
        self._unfolded = self._unfolded_sections()
        self._lay_out_in_place()

    def scroll_to(self, top: int) -> None:
        self._drop_anchor()
        self.verticalScrollBar().setValue(top)

    def bring_into_view(self, place: Place) -> None:
        if place.position >= self.cells.shown(place.section):
            self.unfold(place.section, True)
        _, top, _, height = self.cells.box(place)
        above, below = (
            (0, self.cells.pitch) if place.position == ON_HEADER else (self.cells.header_height(place.section), FOOT)
        )
        self.scroll_to(min(max(self.top, top + height + below - self.viewport().height()), top - above))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out_in_place()

    def scrollContentsBy(self, dx: int, dy: int) -> None:
        self._hovered_part = None
        self.viewport().update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self.viewport()) as painter:
            painter.fillRect(event.rect(), theme.colours().canvas)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            # The store loads the latest request first, so paint from the bottom up.
            for section, positions in reversed(list(self.cells.between(self.top, self.top + self.viewport().height()))):
                self._paint_section(painter, section, positions)

    def _paint_section(self, painter: QPainter, section: int, positions: range) -> None:
        colours, session = theme.colours(), self._session
        members, group = self.listing.sections[section].members, self.listing.sections[section].group
        top, bottom = (y - self.top for y in self.cells.span(section))
        chosen = group in session.selected_groups or section == self.drop_section
        ground = colours.tint if chosen else colours.canvas
        panel = QRectF(MARGIN / 2 - 2, top + 3, self.cells.width - MARGIN + 4, bottom - top - 8)
        if chosen:
            painter.setPen(QPen(colours.link, 2) if section == self.drop_section else Qt.PenStyle.NoPen)
            painter.setBrush(ground)
            painter.drawRoundedRect(panel.intersected(QRectF(0, -20, panel.right(), self.height() + 40)), 10, 10)
        shown = self.cells.shown(section)
        for position in reversed(positions):
            place = Place(section, position)
            image, box, cell = int(members[position]), self.box(place), self.listing.cell(place)
            painter.setOpacity(0.35 if cell.dimmed else 1)
            session.thumbnails.paint(self, painter, box, self.listing.pictures[image], self.crop, cell.cutout)
            painter.setOpacity(1)
            if position == shown:
                marks.paint_remainder(painter, box, len(members) - shown)
                continue
            marks.paint_notes(painter, box, cell, self.listing.lines)
            if (
                image < len(self._selected)
                and self._selected[image]
                and (not cell.cutout or place == self.listing.picked)
            ):
                marks.paint_selected(painter, box)
        header = self.header(section)
        if top < 0:
            painter.fillRect(QRectF(panel.left() + 1, header.box.top(), panel.width() - 2, header.box.height()), ground)
        held = session.filter.find(HeldBy)
        header.paint(painter, self._hovered_part, held.modality if held else "")

    def _renumber(self, table: Indices) -> None:
        self._places = {}
        if (anchor := self._anchor) and anchor.image is not None:
            self._anchor = anchor._replace(image=int(table[anchor.image]) if table[anchor.image] >= 0 else None)

    def _show_selection(self) -> None:
        self._selected = np.zeros(len(self.listing.pictures), bool)
        selection = self._session.selection
        self._selected[selection[selection < len(self._selected)]] = True
        self.viewport().update()

    def _drop_anchor(self) -> None:
        self._anchor = None

    def _note_place(self) -> None:
        arrangement = self._session.arrangement
        edited = arrangement is not None and arrangement.edits is not self._session.edits
        if self._anchor and not edited:
            return
        self._anchor = None
        height, current = self.viewport().height(), self._session.current_image
        visible = list(self.cells.between(self.top + HEADER, self.top + height))
        for section, positions in visible if current is not None and not edited else ():  # a moved image is let go
            listed = self.listing.sections[section]
            if len(found := np.flatnonzero(listed.members[positions.start : positions.stop] == current)):
                self._anchor = self._anchor_at(Place(section, positions[found[0]]))
                return
        if visible and self.top:
            section, positions = next((each for each in visible if each[1]), visible[0])
            self._anchor = self._anchor_at(Place(section, positions.start if positions.start else ON_HEADER))
            if edited:
                self._anchor = self._anchor._replace(image=None)

    def _anchor_at(self, place: Place) -> _Anchor:
        section = self.listing.sections[place.section]
        in_section = 0 <= place.position < len(section.members)
        image = int(section.members[place.position]) if in_section else None
        return _Anchor(section, self.cells.span(place.section)[0] - self.top, image, self.box(place).top())

    def _show_listing(self) -> None:
        moved_on = self.listing.topic != self._topic
        if moved_on:
            self._places = dict([*self._places.items(), (self._topic, self._anchor)][-REMEMBERED_PLACES:])
            self._topic = self.listing.topic
            self._anchor = self._places.pop(self._topic, None)
        if not self.listing.pictures:  # another folder
            self._anchor, self._places, self._exceptions = None, {}, []
        self._unfolded = self._unfolded_sections()
        self._lay_out()
        self._show_selection()
        if self._anchor:
            self.verticalScrollBar().setValue(self._top_for(self._anchor))
        elif moved_on:
            self.verticalScrollBar().setValue(0)

    def _top_for(self, anchor: _Anchor) -> int:
        section = self.listing.successor(anchor.section)
        if anchor.image is not None and anchor.image < len(self.listing.pictures):
            place = self.listing.locate(anchor.image, None if section is None else self.listing.sections[section].group)
            if place and place.position < self.cells.shown(place.section):
                return self.cells.box(place)[1] - anchor.image_y
            section = place.section if place else section
        if section is None:
            return self.top
        top, bottom = self.cells.span(section)
        return min(top - anchor.section_y, bottom - HEADER)

    def _unfolded_sections(self) -> list[bool]:
        unfolded = [self._all_unfolded or not section.foldable for section in self.listing.sections]
        for section in map(self.listing.successor, self._exceptions):
            if section is not None and self.listing.sections[section].foldable:
                unfolded[section] = not self._all_unfolded
        return unfolded

    def _lay_out(self) -> None:
        sections, width = self.listing.sections, self.viewport().width()
        sizes = [len(section.members) for section in sections]
        tall, text = need_two_lines(sections, width), marks.text_height(self.listing.lines)
        self.cells = Geometry(sizes, self._unfolded, width, self.zoom, self.rows, tall, text)
        self.verticalScrollBar().setRange(0, max(0, self.cells.height + FOOT - self.viewport().height()))
        self.verticalScrollBar().setPageStep(self.viewport().height() - HEADER)
        self.viewport().update()

    def _lay_out_in_place(self) -> None:
        """For a new width or zoom: the same part of the same section stays at the top."""
        section = self.cells.section_at(self.top)
        if section is None:
            self._lay_out()
            return
        top, bottom = self.cells.span(section)
        share = (self.top - top) / (bottom - top)
        self._lay_out()
        top, bottom = self.cells.span(section)
        self.verticalScrollBar().setValue(top + round(share * (bottom - top)))
