"""The tree of clusters beside the grid: for jumping, for screen readers, and as a place to drop images."""

from PySide6.QtCore import (
    QEvent,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    QRect,
    QSize,
    QStringListModel,
    Qt,
    Signal,
)
from PySide6.QtGui import (
    QContextMenuEvent,
    QDragEnterEvent,
    QDragLeaveEvent,
    QDragMoveEvent,
    QDropEvent,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPen,
)
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from msnn_gui.project.edits import united
from msnn_gui.qt import theme
from msnn_gui.qt.grid import dragging
from msnn_gui.qt.grid.header import LEFT_MIDDLE
from msnn_gui.qt.grid.main_listing import MainListing
from msnn_gui.qt.panels.cluster_rows import ClusterRows, Row
from msnn_gui.qt.widgets.basic import counted, tooltip
from msnn_gui.sources.catalogue import MODALITIES
from msnn_gui.workspace.terms.clusters import Listed

ROW = 32
COVER = 24
ARROW = 16
INDENT = 12

Flag = QItemSelectionModel.SelectionFlag
Index = QModelIndex | QPersistentModelIndex


class ClusterList(QListView):
    dropped = Signal(object)  # the Section that the selection was dropped on
    chosen = Signal(object)  # the person went to this Section

    def __init__(self, listing: MainListing) -> None:
        super().__init__()
        self.session, self.listing = listing.session, listing
        self.rows: list[Row] = []
        self.drop_row: int | None = None
        self._builder = ClusterRows(listing)
        self._sections: object = None
        self._following = False  # the selection is being copied from the session, or to it
        self._model = QStringListModel(self)  # a model written in Python is called for every row on every layout
        self.setModel(self._model)
        self.setItemDelegate(_Row(self))
        self.setAccessibleName("Clusters")
        self.setProperty("role", "plain")
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setSelectionMode(QListView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QListView.EditTrigger.NoEditTriggers)
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setDragDropMode(QListView.DragDropMode.DragDrop)
        self.setDropIndicatorShown(False)
        listing.replaced.connect(self._follow_listing)
        self.session.scores_changed.connect(self._builder.opened.clear)
        self.session.selection_changed.connect(self._show_selection)
        self.selectionModel().selectionChanged.connect(self._pass_selection_on)
        self.clicked.connect(
            lambda index: self._go_to(self.rows[index.row()]) if index.row() < len(self.rows) else None
        )

    def set_open(self, position: int, is_open: bool) -> None:
        row = self.rows[position]
        if row.heading and row.is_open is not None:
            self._builder.set_open(row.heading, is_open)
            self._show_rows()
            self.selectionModel().setCurrentIndex(self._model.index(position), Flag.NoUpdate)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if not self._toggle_at(event):
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if not self._toggle_at(event):
            super().mouseDoubleClickEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Left, Qt.Key.Key_Right) and self.currentIndex().isValid():
            self.set_open(self.currentIndex().row(), event.key() == Qt.Key.Key_Right)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self.session.menu_requested.emit(event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            row = self.rows[index.row()]
            held = ", ".join(MODALITIES[name].title for name in row.section.chips) if row.section else ""
            text = f"{row.title}\n{counted(len(row.members), 'image')}\n{held}"
            QToolTip.showText(event.globalPos(), tooltip(text.strip()), self)
            return True
        return super().viewportEvent(event)

    def startDrag(self, actions: Qt.DropAction) -> None:
        dragging.drag_selection(self, self.session)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(dragging.carries_selection(event, self.session))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # scrolls at the edges
        row = self.indexAt(event.position().toPoint()).row()
        section = self.rows[row].section if row >= 0 else None
        self.drop_row = row if section and dragging.would_take(section, self.session) else None
        event.setAccepted(self.drop_row is not None)
        self.viewport().update()

    def dragLeaveEvent(self, event: QDragLeaveEvent) -> None:
        self.drop_row = None
        super().dragLeaveEvent(event)

    def dropEvent(self, event: QDropEvent) -> None:
        row = self.drop_row
        self.dragLeaveEvent(QDragLeaveEvent())
        if row is not None:
            event.accept()
            self.dropped.emit(self.rows[row].section)

    def _toggle_at(self, event: QMouseEvent) -> bool:
        position = self.indexAt(event.position().toPoint()).row()
        row = self.rows[position] if position >= 0 else None
        if row is None or row.is_open is None or event.position().x() > 8 + INDENT * row.depth + ARROW:
            return False
        self.set_open(position, not row.is_open)
        return True

    def _follow_listing(self) -> None:
        narrowing = self.listing.narrowing
        sections = self.session.outline, narrowing and list(map(id, narrowing.selected.values()))
        if sections != self._sections:  # a search or a kind changes the grid alone
            self._sections = sections
            self._show_rows()

    def _show_rows(self) -> None:
        top, self.drop_row, self.rows = self.verticalScrollBar().value(), None, self._builder.build()
        states = {None: "", True: ", open", False: ", closed"}
        self._following = True
        self._model.setStringList(
            [f"{row.title}, {counted(len(row.members), 'image')}{states[row.is_open]}" for row in self.rows]
        )
        self._following = False
        self.doItemsLayout()
        self._show_selection()
        self.verticalScrollBar().setValue(top)

    def _show_selection(self) -> None:
        if self._following:
            return
        self._following = True
        selection, selected, current = QItemSelection(), set(self.session.selected_groups), self.session.current_group
        for position, row in enumerate(self.rows if selected or current else ()):
            index = self._model.index(position)
            if row.heading and not row.within and selected and selected.issuperset(row.heading.groups()):
                selection.select(index, index)
            if row.heading and current and row.heading.group is current:
                self.selectionModel().setCurrentIndex(index, Flag.NoUpdate)
        self.selectionModel().select(selection, Flag.ClearAndSelect)
        self._following = False

    def _pass_selection_on(self, added: QItemSelection) -> None:
        if self._following:
            return
        self._following = True
        rows = [self.rows[index.row()] for index in self.selectedIndexes()]
        if any(row.within or not row.heading for row in rows):
            self.session.select_images(united(*(row.members for row in rows)), group=rows[0].within)
        else:
            groups = (group for row in rows if row.heading for group in row.heading.groups())
            self.session.select_groups(list(dict.fromkeys(groups)))
        if not added.isEmpty():
            self._go_to(self.rows[added.indexes()[-1].row()])
        self._following = False

    def _go_to(self, row: Row) -> None:
        if row.within and row.heading:
            self.session.add_term(Listed(f"{row.within.name} › {row.title}", row.heading.members))
        else:
            groups = set(row.heading.groups()) if row.heading else set()
            self.chosen.emit(row.section or next(each for each in self.listing.clusters if each.group in groups))


class _Row(QStyledItemDelegate):
    def __init__(self, view: ClusterList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view, row = self._view, self._view.rows[index.row()]
        colours, state, box = theme.colours(), QStyle.StateFlag, option.rect.adjusted(6, 1, -2, -1)
        aimed_at = index.row() == view.drop_row
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colours.link, 1) if aimed_at or option.state & state.State_HasFocus else Qt.PenStyle.NoPen)
        painter.setBrush(colours.raised if option.state & state.State_MouseOver else Qt.BrushStyle.NoBrush)
        if aimed_at or option.state & state.State_Selected:
            painter.setBrush(colours.tint)
        painter.drawRoundedRect(box.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

        box.adjust(INDENT * row.depth, 0, 0, 0)
        if row.is_open is not None:
            theme.icon("down" if row.is_open else "right").paint(painter, box.left() + 3, box.top(), 12, box.height())
        cover = QRect(box.left() + ARROW + 2, box.top() + (box.height() - COVER) // 2, COVER, COVER)
        if row.heading:
            view.session.thumbnails.paint(view, painter, cover, view.listing.pictures[row.members[0]])
        else:
            theme.icon("image").paint(painter, cover.adjusted(3, 3, -3, -3))
        count, group = f"{len(row.members):,}", row.heading and row.heading.group
        text = box.adjusted(ARROW + COVER + 10, 0, -8, 0)
        painter.setFont(theme.font(0.92))
        painter.setPen(colours.muted)
        painter.drawText(text, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, count)
        text.setRight(text.right() - painter.fontMetrics().horizontalAdvance(count) - 6)
        if group and (group.pinned or group.edited):
            theme.icon("pin" if group.pinned else "pencil").paint(
                painter, text.right() - 14, text.top(), 14, text.height()
            )
            text.setRight(text.right() - 18)
        painter.setFont(theme.font(bold=bool(row.heading and row.heading.children)))
        painter.setPen(colours.text if row.heading and not row.within else colours.muted)
        painter.drawText(
            text, LEFT_MIDDLE, painter.fontMetrics().elidedText(row.title, Qt.TextElideMode.ElideRight, text.width())
        )
