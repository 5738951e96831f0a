"""The tree of tags in the side bar: for filtering, for arranging, and as a place to drop images."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QMimeData, QPoint, QRect, QSize, Qt, Signal
from PySide6.QtGui import (
    QContextMenuEvent,
    QDrag,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QKeyEvent,
    QPainter,
    QPalette,
)
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from msnn_gui.errors import UserError
from msnn_gui.project.tags.paths import is_within, name_of, parent_of
from msnn_gui.qt import theme
from msnn_gui.qt.features.tags.commands import TagCommands
from msnn_gui.qt.grid.dragging import carries_selection
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import explained
from msnn_gui.qt.widgets.panel import RIGHT
from msnn_gui.qt.widgets.rows import Index

if TYPE_CHECKING:
    pass

NAME, KEY, WAITING, COUNT = range(4)
PATH = Qt.ItemDataRole.UserRole
DRAGGED_TAG = "application/x-msnn-gui-tag"
MOST_SHOWN_OPEN = 40
OWN_KEYS = (Qt.Key.Key_F2, Qt.Key.Key_Delete, Qt.Key.Key_Backspace)


class TagTree(QTreeWidget):
    chosen = Signal(str, int)  # a path, and the column
    menu_requested = Signal(str, QPoint)  # the path is "" beside the tags

    def __init__(self, session: Session, commands: TagCommands) -> None:
        super().__init__()
        explained(self, "Tags", "Click a tag to see its images. Drop images on it, or drag it into another.")
        self._session, self._commands = session, commands
        self.items_by_path: dict[str, QTreeWidgetItem] = {}
        self.setProperty("role", "plain")
        self.setColumnCount(4)
        self.setHeaderHidden(True)
        self.setIndentation(14)
        self.setUniformRowHeights(True)
        self.setItemDelegate(_Cells(self))
        self.setDragDropMode(QTreeWidget.DragDropMode.DragDrop)
        self.setDropIndicatorShown(False)
        self.setAutoExpandDelay(600)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # a click here leaves the keys with the grid
        self.setSelectionMode(QTreeWidget.SelectionMode.SingleSelection)
        self.header().setStretchLastSection(False)
        self.header().setMinimumSectionSize(4)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.header().setSectionResizeMode(NAME, QHeaderView.ResizeMode.Stretch)
        self.itemClicked.connect(lambda item, clicked: self.chosen.emit(_path(item), clicked))

    def show_paths(self, paths: list[str]) -> None:
        if paths == list(self.items_by_path):
            return
        was_open, current = (
            {p: item.isExpanded() for p, item in self.items_by_path.items() if item.childCount()},
            self.path,
        )
        self.items_by_path = {}
        self.clear()
        for path in paths:
            item = self.items_by_path[path] = QTreeWidgetItem(self.items_by_path.get(parent_of(path), self))
            item.setText(NAME, name_of(path))
            item.setData(NAME, PATH, path)
            item.setExpanded(was_open.get(path, len(paths) <= MOST_SHOWN_OPEN))
        if current in self.items_by_path:
            self.setCurrentItem(self.items_by_path[current])

    @property
    def path(self) -> str:
        return _path(self.currentItem())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent) and event.key() in OWN_KEYS:
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.path and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.chosen.emit(self.path, NAME)
        elif self.path and event.key() in OWN_KEYS:
            (self._commands.ask_to_rename if event.key() == Qt.Key.Key_F2 else self._commands.delete)(self.path)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        by_mouse = event.reason() == QContextMenuEvent.Reason.Mouse
        self.menu_requested.emit(_path(self.itemAt(event.pos())) if by_mouse else self.path, event.globalPos())

    def drawBranches(self, painter: QPainter, box: QRect, index: Index) -> None:
        if self.model().hasChildren(index):
            arrow = theme.icon("down" if self.isExpanded(index) else "right")
            arrow.paint(painter, box.right() - 12, box.top(), 12, box.height())

    def tag_marker(self, path: str) -> QMimeData:
        data = QMimeData()
        data.setData(DRAGGED_TAG, ascii(id(self)).encode())
        self._dragged = path
        return data

    def startDrag(self, actions: Qt.DropAction) -> None:
        drag = QDrag(self)
        drag.setMimeData(self.tag_marker(self.path))
        drag.exec(Qt.DropAction.MoveAction)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(carries_selection(event, self._session) or self._carries_tag(event))
        self.setState(QTreeWidget.State.DraggingState)

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # scrolls at the edges
        self.clearSelection()
        if item := self.itemAt(event.position().toPoint()):
            item.setSelected(True)
        stays = self._carries_tag(event) and _path(item) == parent_of(self._dragged)
        event.setAccepted(not (stays or (self._carries_tag(event) and is_within(_path(item), self._dragged))))

    def dropEvent(self, event: QDropEvent) -> None:
        path = _path(self.itemAt(event.position().toPoint()))
        self.dragLeaveEvent(QDragLeaveEvent())
        event.accept()
        if self._carries_tag(event):
            try:
                self._commands.rename(self._dragged, f"{path}/{name_of(self._dragged)}")
            except UserError as error:
                self._session.notified.emit(str(error))
        elif path:
            self._commands.give([path], self._session.chosen_images())
        else:
            self._commands.ask()

    def _carries_tag(self, event: QDropEvent) -> bool:
        return event.mimeData().data(DRAGGED_TAG).data() == ascii(id(self)).encode()


class _Cells(QStyledItemDelegate):
    def initStyleOption(self, option: QStyleOptionViewItem, index: Index) -> None:
        super().initStyleOption(option, index)
        if index.column() != NAME:
            colour = theme.colours().link if index.column() == WAITING else theme.colours().muted
            option.font, option.displayAlignment, palette = theme.font(0.92), RIGHT, option.palette
            for role in (QPalette.ColorRole.Text, QPalette.ColorRole.HighlightedText):
                palette.setColor(role, colour)
            option.palette = palette

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(super().sizeHint(option, index).width() + 4, 26)


def _path(item: QTreeWidgetItem | None) -> str:
    return item.data(NAME, PATH) if item else ""
