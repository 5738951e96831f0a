"""The ordinary list of clusters beside the grid: for jumping, for screen readers, and as a place to drop images."""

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
    QPainter,
    QPen,
)
from PySide6.QtWidgets import QListView, QStyle, QStyledItemDelegate, QStyleOptionViewItem, QToolTip

from msnn_gui.qt import theme
from msnn_gui.qt.grid import dragging
from msnn_gui.qt.grid.header import LEFT_MIDDLE, facts
from msnn_gui.qt.grid.listing import Listing
from msnn_gui.qt.widgets.basic import counted, tooltip
from msnn_gui.qt.workspace import Workspace
from msnn_gui.sources.catalogue import describe

ROW = 34
COVER = 26

Index = QModelIndex | QPersistentModelIndex


class ClusterList(QListView):
    dropped = Signal(object)  # the Section that the selection was dropped on
    chosen = Signal(int)  # the user went to this row

    def __init__(self, workspace: Workspace, listing: Listing) -> None:
        super().__init__()
        self._workspace, self._listing = workspace, listing
        self._following = False  # the selection is being copied from the workspace, or to it
        self.drop_row: int | None = None
        self._rows = QStringListModel(self)  # a model written in Python is called for every row on every layout
        self.setModel(self._rows)
        self.setItemDelegate(_Row(self, workspace, listing))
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
        listing.replaced.connect(self._show_clusters)
        workspace.selection_changed.connect(self._show_selection)
        self.selectionModel().selectionChanged.connect(self._pass_selection_on)
        self.clicked.connect(lambda index: self.chosen.emit(index.row()))

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._workspace.selected_groups:
            self._workspace.menu_requested.emit(event.globalPos())

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (index := self.indexAt(event.pos())).isValid():
            section = self._listing.clusters[index.row()]
            sources = ", ".join(describe(name).title for name in section.group.sources) if section.group else ""
            QToolTip.showText(event.globalPos(), tooltip(f"{section.title}\n{facts(section)}\n{sources}".strip()), self)
            return True
        return super().viewportEvent(event)

    def startDrag(self, actions: Qt.DropAction) -> None:
        dragging.drag_selection(self, self._workspace)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(dragging.carries_selection(event, self._workspace))

    def dragMoveEvent(self, event: QDragMoveEvent) -> None:
        super().dragMoveEvent(event)  # scrolls at the edges
        row = self.indexAt(event.position().toPoint()).row()
        self.drop_row = row if row >= 0 and dragging.would_take(self._listing.clusters[row], self._workspace) else None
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
            self.dropped.emit(self._listing.clusters[row])

    def _show_clusters(self) -> None:
        if self._following:  # choosing a row closed the search results, and the rows are the same
            return
        top = self.verticalScrollBar().value()
        self.drop_row = None
        self._rows.setStringList(
            [f"{title}, {counted(len(members), 'image')}" for title, members, _ in self._listing.clusters]
        )
        self.doItemsLayout()
        self._show_selection()
        self.verticalScrollBar().setValue(top)

    def _show_selection(self) -> None:
        if self._following:
            return
        self._following = True
        selection, selected = QItemSelection(), set(self._workspace.selected_groups)
        for row, section in enumerate(self._listing.clusters if selected else ()):
            if section.group in selected:
                selection.select(self._rows.index(row), self._rows.index(row))
        flag = QItemSelectionModel.SelectionFlag
        self.selectionModel().select(selection, flag.ClearAndSelect)
        if (current := self._listing.position_of(self._workspace.current_group)) is not None:
            self.selectionModel().setCurrentIndex(self._rows.index(current), flag.NoUpdate)
        self._following = False

    def _pass_selection_on(self, added: QItemSelection) -> None:
        if self._following:
            return
        self._following = True
        groups = [self._listing.clusters[index.row()].group for index in self.selectedIndexes()]
        self._workspace.select_groups([group for group in groups if group])
        if not added.isEmpty():
            self.chosen.emit(added.indexes()[-1].row())
        self._following = False


class _Row(QStyledItemDelegate):
    def __init__(self, view: ClusterList, workspace: Workspace, listing: Listing) -> None:
        super().__init__(view)
        self._view, self._workspace, self._listing = view, workspace, listing

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, ROW)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        title, members, group = self._listing.clusters[index.row()]
        colours, state, box = theme.colours(), QStyle.StateFlag, option.rect.adjusted(6, 1, -2, -1)
        aimed_at = index.row() == self._view.drop_row
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colours.link, 1) if aimed_at or option.state & state.State_HasFocus else Qt.PenStyle.NoPen)
        painter.setBrush(colours.raised if option.state & state.State_MouseOver else Qt.BrushStyle.NoBrush)
        if aimed_at or option.state & state.State_Selected:
            painter.setBrush(colours.tint)
        painter.drawRoundedRect(box.toRectF().adjusted(0.5, 0.5, -0.5, -0.5), 6, 6)

        cover = QRect(box.left() + 6, box.top() + (box.height() - COVER) // 2, COVER, COVER)
        if group:
            self._workspace.thumbnails.paint(painter, cover, self._listing.pictures[members[0]])
        else:
            theme.icon("image").paint(painter, cover.adjusted(3, 3, -3, -3))
        count = f"{len(members):,}"
        text = box.adjusted(COVER + 14, 0, -8, 0)
        painter.setFont(theme.font(0.92))
        painter.setPen(colours.muted)
        painter.drawText(text, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, count)
        text.setRight(text.right() - painter.fontMetrics().horizontalAdvance(count) - 6)
        if group and (group.pinned or group.edited):
            theme.icon("pin" if group.pinned else "pencil").paint(
                painter, text.right() - 14, text.top(), 14, text.height()
            )
            text.setRight(text.right() - 18)
        painter.setFont(theme.font())
        painter.setPen(colours.text if group else colours.muted)
        painter.drawText(
            text, LEFT_MIDDLE, painter.fontMetrics().elidedText(title, Qt.TextElideMode.ElideRight, text.width())
        )
