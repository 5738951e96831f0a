"""A table view with none of a spreadsheet's look, for delegates that paint all of it."""

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QHeaderView, QStyledItemDelegate, QTableView

from msnn_gui.qt.widgets.basic import explained

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()


def plain_table(model: QAbstractTableModel, cells: QStyledItemDelegate, name: str, tip: str, height: int) -> QTableView:
    table = explained(QTableView(), name, tip)
    table.setModel(model)
    table.setItemDelegate(cells)
    table.setProperty("role", "plain")
    table.setShowGrid(False)
    table.setTabKeyNavigation(False)
    table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    table.setVerticalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
    table.verticalScrollBar().setSingleStep(24)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(height)
    for header in (table.verticalHeader(), table.horizontalHeader()):
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    return table
