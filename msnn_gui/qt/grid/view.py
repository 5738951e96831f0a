"""The grid's mouse, keyboard, tooltips, and drag and drop."""

import numpy as np
from PySide6.QtCore import QEvent, QPoint, Qt, QTimer, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QWheelEvent,
)
from PySide6.QtWidgets import QApplication, QMenu, QToolTip

from msnn_gui.project.arrangement import Group
from msnn_gui.project.edits import NO_IMAGES, united, without
from msnn_gui.qt.grid import dragging
from msnn_gui.qt.grid.canvas import DEFAULT_ZOOM, FOLDED_ROWS, GridCanvas
from msnn_gui.qt.grid.geometry import HEADER, ON_HEADER, Place
from msnn_gui.qt.grid.header import Part, facts
from msnn_gui.qt.grid.listing import Listing
from msnn_gui.qt.grid.name_editor import NameEditor
from msnn_gui.qt.widgets.basic import literal, tooltip
from msnn_gui.workspace.terms.clusters import HeldBy

Key = Qt.Key
Modifier = Qt.KeyboardModifier
SCROLL_ZONE = 48  # a drag this near the top or bottom edge scrolls


class GridView(GridCanvas):
    dropped = Signal(object)  # the Section that the selection was dropped on
    renamed = Signal(object, str)
    picked = Signal(object)  # the Place that the person clicked or moved to

    def __init__(self, listing: Listing, zoom: int = DEFAULT_ZOOM, rows: int = FOLDED_ROWS) -> None:
        super().__init__(listing, zoom, rows)
        self.name_editor = NameEditor(self)
        self.name_editor.renamed.connect(self.renamed)
        self._range_start: tuple[int | None, Group | None] = None, None  # not a Place, which a regrouping spoils
        self._pressed: tuple[QPoint, Place, bool] | None = None  # and whether releasing selects only that place
        self._column = 0
        self._drag_point = QPoint()
        self._edge_scroller = QTimer(self, interval=16)
        self._edge_scroller.timeout.connect(self._scroll_at_edge)
        self.setAccessibleName("Images by cluster")
        self.setAcceptDrops(True)
        self.viewport().setMouseTracking(True)
        listing.changed.connect(self._forget_places)
        self._session.collection_changed.connect(self._forget_folder)
        self.verticalScrollBar().actionTriggered.connect(self.name_editor.finish)

    def reveal_selection(self) -> None:
        place = self.listing.cursor()
        if place and place.position == ON_HEADER:
            self.scroll_to(self.cells.span(place.section)[0])
        elif place:
            self.bring_into_view(place)

    def rename(self) -> None:
        """Let the user type over the current cluster's name."""
        group = self._session.current_group
        section = self.listing.position_of(group)
        if group and section is not None:
            if not 0 <= self.box(Place(section)).top() < self.viewport().height() - HEADER:
                self.bring_into_view(Place(section))
            self.name_editor.begin(group, next(part.box for part in self.header(section).parts if part.kind == "title"))

    def select_all(self) -> None:
        """The section that the cursor is in, and the second time everything."""
        if self._session.collection is None:
            return
        sections, place, session = self.listing.sections, self.listing.cursor(), self._session
        if place and len(without(sections[place.section].members, session.selection)):
            session.select_images(sections[place.section].members, session.current_image, session.current_group)
        else:
            session.select_images(united(*(section.members for section in sections)), session.current_image)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point, modifiers = event.position().toPoint(), event.modifiers()
        place, part = self.place_at(point), self._part_at(point)
        self._pressed = None
        if event.button() != Qt.MouseButton.LeftButton or self._session.collection is None:
            return
        if place is None:
            self._session.select_groups([])
        elif part and part.kind == "chip":
            self._session.toggle_term(HeldBy(part.text))
        elif part and part.kind == "button":
            self.header(place.section).offer(part).act()
        elif (part and part.kind == "fold") or self._is_remainder(place):
            self.unfold(place.section)
        elif part and part.kind == "menu":
            self._ask_for_menu(place, part.box.bottomLeft())
        else:
            may_be_a_drag = self._is_selected(place) and modifiers == Modifier.NoModifier
            self._pressed = point, place, may_be_a_drag
            if not may_be_a_drag:
                self._select(place, modifiers)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        if pressed and pressed[2]:
            self._select(pressed[1])

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        place, part = self.place_at(point), self._part_at(point)
        if place is None or place != self.listing.cursor() or event.modifiers() != Modifier.NoModifier:
            self.mousePressEvent(event)
        elif place.position != ON_HEADER:
            self._session.viewer_requested.emit(self.listing)
        elif part is None:
            self.unfold(place.section)
        elif part.kind == "title":
            self.rename()
        else:
            self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point = event.position().toPoint()
        if self._pressed and (point - self._pressed[0]).manhattanLength() > QApplication.startDragDistance():
            self._pressed = None
            dragging.drag_selection(self, self._session)
            return
        place, part = self.place_at(point), self._part_at(point)
        clickable = (part and part.kind in ("chip", "button", "fold", "menu")) or (place and self._is_remainder(place))
        self.viewport().setCursor(Qt.CursorShape.PointingHandCursor if clickable else Qt.CursorShape.ArrowCursor)
        self._hover(part)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if event.modifiers() & Modifier.ControlModifier:
            self.set_zoom(round(self.zoom * 1.15 ** (event.angleDelta().y() / 120)))
        else:
            super().wheelEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        place = self.place_at(event.pos()) if by_mouse else self.listing.cursor()
        if place and self._session.collection:
            place = Place(place.section) if self._is_remainder(place) else place
            self._ask_for_menu(place, event.pos() if by_mouse else self.box(place).center())

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hover(None)
        elif isinstance(event, QHelpEvent) and event.type() == QEvent.Type.ToolTip:
            text = self.tip_at(event.pos())
            QToolTip.showText(event.globalPos(), tooltip(text) if text else "", self)
            return True
        return super().viewportEvent(event)

    def tip_at(self, point: QPoint) -> str:
        place, part = self.place_at(point), self._part_at(point)
        if place is None or place.position == ON_HEADER:
            return self.header(place.section).tip(part) if place and part else ""
        return "Show all" if self._is_remainder(place) else self._describe(place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        place, key = self.listing.cursor(), event.key()
        if self._session.collection is None or not len(self.cells):
            super().keyPressEvent(event)
        elif place and key in (Key.Key_Return, Key.Key_Enter, Key.Key_Space):
            if place.position == ON_HEADER:
                self.unfold(place.section)
            else:
                self._session.viewer_requested.emit(self.listing)
        elif place and place.position == ON_HEADER and key in (Key.Key_Left, Key.Key_Right):
            self.unfold(place.section, key == Key.Key_Right)
        elif target := self._destination(place, key):
            extending = event.modifiers() & Modifier.ShiftModifier
            if place and extending and (target.position == ON_HEADER) != (place.position == ON_HEADER):
                target = self._past_other_kind(place, target)
            self._select(target, extending)
            self.bring_into_view(target)
        else:
            super().keyPressEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(dragging.carries_selection(event, self._session))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        self._drag_point = event.position().toPoint()
        self._edge_scroller.start()
        self._aim_drop()
        event.setAccepted(self.drop_section is not None)

    def dragLeaveEvent(self, event: QDragLeaveEvent | QDropEvent) -> None:
        self._edge_scroller.stop()
        self.drop_section = None
        self.viewport().update()

    def dropEvent(self, event: QDropEvent) -> None:
        section = self.drop_section
        self.dragLeaveEvent(event)
        if section is not None:
            event.accept()
            self.dropped.emit(self.listing.sections[section])

    def _aim_drop(self) -> None:
        section = self.cells.section_at(self.top + self._drag_point.y())
        takes = section is not None and dragging.would_take(self.listing.sections[section], self._session)
        self.drop_section = section if takes else None
        self.viewport().update()

    def _scroll_at_edge(self) -> None:
        y = self._drag_point.y()
        if overshoot := min(y - SCROLL_ZONE, 0) + max(y + SCROLL_ZONE - self.viewport().height(), 0):
            self.scroll_to(self.top + overshoot // 2)
            self._aim_drop()

    def _destination(self, place: Place | None, key: int) -> Place | None:
        cells, last = self.cells, len(self.cells) - 1
        if key == Key.Key_Home:
            return Place(0, 0)
        if key == Key.Key_End:
            return Place(last, cells.shown(last) - 1)
        if key not in (Key.Key_Left, Key.Key_Right, Key.Key_Up, Key.Key_Down, Key.Key_PageUp, Key.Key_PageDown):
            return None
        if place is None:
            section, positions = next(cells.between(self.top + HEADER, cells.height), (0, range(0)))
            return Place(section, min(positions.start, cells.shown(section) - 1))
        place = Place(place.section, min(place.position, cells.shown(place.section) - 1))
        if key in (Key.Key_Left, Key.Key_Right):
            return cells.beside(place, 1 if key == Key.Key_Right else -1)
        lines = 1 if key in (Key.Key_Up, Key.Key_Down) else max(1, self.viewport().height() // cells.pitch)
        for _ in range(lines):
            place = (cells.below if key in (Key.Key_Down, Key.Key_PageDown) else cells.above)(place, self._column)
        return place

    def _past_other_kind(self, place: Place, target: Place) -> Place:
        """A range holds images or clusters, so extending it passes over the other kind."""
        forwards = target > place
        if place.position == ON_HEADER:
            return Place(max(0, min(place.section + (1 if forwards else -1), len(self.cells) - 1)))
        target = (self.cells.below if forwards else self.cells.above)(target, self._column)
        return place if target.position == ON_HEADER else target

    def _select(self, place: Place, modifiers: Modifier = Modifier.NoModifier) -> None:
        session, sections = self._session, self.listing.sections
        members, group = sections[place.section].members, sections[place.section].group
        adding, extending = modifiers & Modifier.ControlModifier, modifiers & Modifier.ShiftModifier
        start = (self._find_range_start() or place) if extending else place
        first, last = sorted([start, place])
        self._drop_anchor()
        self.listing.picked = place
        if place.position == ON_HEADER and group is None and not (adding or extending):
            session.select_images(members)
        elif place.position == ON_HEADER:
            groups = [each.group for each in sections[first.section : last.section + 1] if each.group is not group]
            groups = [*(session.selected_groups if adding else ()), *groups]
            chosen = [each for each in dict.fromkeys(groups) if each and each is not group]
            session.select_groups(
                chosen if group is None or (adding and self._is_selected(place)) else [*chosen, group]
            )
        elif adding and not extending and self._is_selected(place):
            session.select_images(without(session.selection, members[[place.position]]), group=group)
        else:
            images = [session.selection if adding else NO_IMAGES]
            for section in range(first.section, last.section + 1):
                begin = max(first.position, 0) if section == first.section else 0
                end = last.position + 1 if section == last.section else self.cells.shown(section)
                images.append(sections[section].members[begin:end])
            session.select_images(np.concatenate(images), int(members[place.position]), group)
            self._column = place.position % self.cells.columns
        begun = sections[start.section]
        self._range_start = None if start.position == ON_HEADER else int(begun.members[start.position]), begun.group
        self.setAccessibleDescription(self._describe(place))
        self.picked.emit(place)

    def _find_range_start(self) -> Place | None:
        image, group = self._range_start[0], self._session.successor(self._range_start[1])
        if image is not None and image in self._session.selection:
            return self.listing.locate(image, group)
        if group in self._session.selected_groups and (section := self.listing.position_of(group)) is not None:
            return Place(section)
        return self.listing.cursor()

    def _ask_for_menu(self, place: Place, point: QPoint) -> None:
        if not self._is_selected(place):
            self._select(place)
        where, offers = self.viewport().mapToGlobal(point), self.listing.sections[place.section].buttons
        if offers and place.position == ON_HEADER:  # the keyboard's way to a header's buttons
            menu = QMenu(self)
            for offer in offers:
                menu.addAction(literal(offer.text), offer.act)
            menu.aboutToHide.connect(menu.deleteLater)
            menu.popup(where)
        else:
            self._session.menu_requested.emit(where)

    def _describe(self, place: Place) -> str:
        section = self.listing.sections[place.section]
        if place.position == ON_HEADER:
            return f"{section.title}, {facts(section)}"
        picture = self.listing.pictures[section.members[place.position]]
        cell = self.listing.cell(place)
        lines = dict.fromkeys([picture.file, cell.badge, *cell.lines, picture.caption])
        return cell.tip or "\n".join(filter(None, lines))

    def _is_selected(self, place: Place) -> bool:
        section = self.listing.sections[place.section]
        if place.position == ON_HEADER:
            return section.group in self._session.selected_groups
        return section.members[place.position] in self._session.selection

    def _is_remainder(self, place: Place) -> bool:
        return place.position == self.cells.shown(place.section)

    def _part_at(self, point: QPoint) -> Part | None:
        place = self.place_at(point)
        return self.header(place.section).part_at(point) if place and place.position == ON_HEADER else None

    def _hover(self, part: Part | None) -> None:
        if part != self._hovered_part:
            self._hovered_part = part
            self.viewport().update()

    def _forget_folder(self) -> None:
        self._range_start = None, None
        self.name_editor.abandon()

    def _forget_places(self) -> None:
        self.drop_section = None
        if self._pressed:  # it may still become a drag
            self._pressed = (*self._pressed[:2], False)
