"""The field that opens over a cluster's name."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QRect, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QAbstractScrollArea, QLineEdit

from msnn_gui.project.operations import LONGEST_NAME
from msnn_gui.qt import theme
from msnn_gui.qt.widgets.basic import explained

if TYPE_CHECKING:
    from msnn_gui.project.arrangement import Group


class NameEditor(QLineEdit):
    renamed = Signal(object, str)

    def __init__(self, grid: QAbstractScrollArea) -> None:
        super().__init__(grid.viewport())
        self._grid = grid
        self._group: Group | None = None
        explained(
            self, "Cluster name", "Enter keeps the name and Escape cancels. Leave it empty for an automatic name."
        )
        self.setMaxLength(LONGEST_NAME)
        self.setPlaceholderText("Automatic name")
        self.setFont(theme.font(1.12, bold=True))
        self.hide()
        self.editingFinished.connect(self.finish)

    def begin(self, group: "Group", title: QRect) -> None:
        self._group = group
        self.setText(group.name)
        self.selectAll()
        self.setGeometry(
            title.left() - 9,
            title.top() - 2,
            self._grid.viewport().width() - 2 * (title.left() - 9),
            title.height() + 4,
        )
        self.show()
        self.setFocus()

    def finish(self) -> None:
        group, self._group = self._group, None
        if self.hasFocus():
            self._grid.setFocus()
        self.hide()
        if group and self.text() != group.name:
            self.renamed.emit(group, self.text())

    def abandon(self) -> None:
        self._group = None
        self.finish()

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.key() in (Qt.Key.Key_Escape, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            if event.type() == QEvent.Type.KeyPress:
                (self.abandon if event.key() == Qt.Key.Key_Escape else self.finish)()
            event.accept()  # neither the grid nor the window's shortcuts should act on the same key
            return True
        if event.type() == QEvent.Type.FocusOut and not self.isModified():
            self.finish()  # editingFinished is silent if nothing was typed
        return super().event(event)
