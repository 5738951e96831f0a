"""A heading that shows or hides what is under it."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QSizePolicy, QWidget

from msnn_gui.qt import theme
from msnn_gui.qt.widgets.basic import button, column, row


class Disclosure(QWidget):
    toggled = Signal(bool)

    def __init__(self, title: str, tip: str, body: QWidget, *beside: QWidget, is_open: bool = False) -> None:
        super().__init__()
        self.body = body
        self.button = button(title, tip, lambda: self.set_open(not self.is_open), "disclosure")
        self.button.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        layout = column(row(self.button, *beside, spacing=2, margins=(4, 2, 6, 2)), body, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.set_open(is_open)

    def set_open(self, is_open: bool) -> None:
        self.is_open = is_open
        self.body.setVisible(is_open)
        self.button.setIcon(theme.icon("down" if is_open else "right"))
        self.button.setAccessibleDescription("Open" if is_open else "Closed")
        self.setSizePolicy(
            QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Preferred if is_open else QSizePolicy.Policy.Fixed
        )
        self.toggled.emit(is_open)
