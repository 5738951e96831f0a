"""A read-only table of text."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QAbstractItemView, QTableView

from msnn_gui.qt.widgets.basic import explained, tooltip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
LONGEST_CELL = 400


class Rows(QAbstractTableModel):
    def __init__(self, *headings: str) -> None:
        super().__init__()
        self.headings = headings
        self.rows: Sequence[Sequence[str]] = []
        self._icons: Sequence[QIcon] = []

    def show(self, rows: Sequence[Sequence[str]], icons: Sequence[QIcon] = ()) -> None:
        self.beginResetModel()
        self.rows, self._icons = rows, icons
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else len(self.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.headings)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        return self.headings[section] if role == Qt.ItemDataRole.DisplayRole else None

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        text = self.rows[index.row()][index.column()]
        if role == Qt.ItemDataRole.DisplayRole:
            return text[:LONGEST_CELL].replace("\n", " · ")
        if role == Qt.ItemDataRole.DecorationRole and self._icons and index.column() == 0:
            return self._icons[index.row()]
        return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole and text else None


def rows_view(rows: Rows, name: str, tip: str, *widths: int) -> QTableView:
    """`widths` are those of all columns but the last, which takes the rest."""
    view = explained(QTableView(), name, tip)
    rows.setParent(view)
    view.setModel(rows)
    view.setShowGrid(False)
    view.setWordWrap(False)
    view.setTabKeyNavigation(False)
    view.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
    view.verticalHeader().hide()
    header = view.horizontalHeader()
    header.setStretchLastSection(True)
    header.setHighlightSections(False)
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
    for column, width in enumerate(widths):
        view.setColumnWidth(column, width)
    return view
