"""A list of contexts, each with a count and a bar for it."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPen
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStyle, QStyledItemDelegate, QStyleOptionViewItem

from msnn_gui.qt import theme
from msnn_gui.qt.tabs.contexts.marks import paint_context, paint_text
from msnn_gui.qt.widgets.basic import counted, tooltip

ROW = 28


class Entry(NamedTuple):
    context: int
    name: str
    regions: int


class ContextList(QListWidget):
    chosen = Signal(int)  # a context

    def __init__(self, with_shares: bool = False) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self.with_shares, self.total = with_shares, 1
        self.setItemDelegate(_Row(self))
        self.setProperty("role", "plain")
        self.setUniformItemSizes(True)
        self.setMouseTracking(True)
        self.setVerticalScrollMode(QListWidget.ScrollMode.ScrollPerPixel)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.itemSelectionChanged.connect(self._announce)
        self.clicked.connect(self._announce)

    def show_entries(self, entries: Sequence[Entry]) -> None:
        top = self.verticalScrollBar().value()
        self.blockSignals(True)
        self.clear()
        self.entries, self.total = entries, sum(entry.regions for entry in entries)
        for context, name, regions in entries:
            item = QListWidgetItem(f"{context + 1}, {name}, {counted(regions, 'region')}", self)
            item.setToolTip(tooltip(f"{name}\n{counted(regions, 'region')}"))
        self.blockSignals(False)
        self.doItemsLayout()
        self.verticalScrollBar().setValue(top)

    def mark(self, row: int) -> None:
        """Select a row, without `chosen`."""
        self.blockSignals(True)
        self.setCurrentRow(row)
        self.blockSignals(False)

    def _announce(self) -> None:
        if self.selectedItems():
            self.chosen.emit(self.entries[self.row(self.selectedItems()[0])].context)


class _Row(QStyledItemDelegate):
    def __init__(self, view: ContextList) -> None:
        super().__init__(view)
        self._view = view

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return QSize(0, ROW)

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        context, name, regions = self._view.entries[index.row()]
        colours, flag, box = theme.colours(), QStyle.StateFlag, QRectF(option.rect).adjusted(6.5, 1.5, -2.5, -1.5)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(colours.link, 1) if option.state & flag.State_HasFocus else Qt.PenStyle.NoPen)
        painter.setBrush(colours.raised if option.state & flag.State_MouseOver else Qt.BrushStyle.NoBrush)
        if option.state & flag.State_Selected:
            painter.setBrush(colours.tint)
        painter.drawRoundedRect(box, 6, 6)
        box.adjust(14 + paint_context(painter, QPointF(box.left() + 7, box.center().y()), context), 0, -8, 0)
        painter.setFont(theme.font(0.92))
        if self._view.with_shares:
            share = regions / self._view.total
            paint_text(painter, box, f"{regions:,} · {share:.0%}", colours.muted, right=True)
            box.adjust(0, 0, -170, 0)
            painter.setPen(Qt.PenStyle.NoPen)
            for colour, width in ((colours.line, 84), (theme.series_colour(context), max(6, 84 * share))):
                painter.setBrush(colour)
                painter.drawRoundedRect(QRectF(box.right() + 8, box.center().y() - 3, width, 6), 3, 3)
        else:
            box.adjust(0, 0, -8 - paint_text(painter, box, f"{regions:,}", colours.muted, right=True), 0)
        painter.setFont(theme.font())
        paint_text(painter, box, name, colours.text)
