"""A row of buttons, at most one of which is down."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from msnn_gui.qt.widgets.basic import button, row


class Segments(QFrame):
    chosen = Signal(str)

    def __init__(self, tips: dict[str, str]) -> None:
        super().__init__()
        self.buttons = {
            title: button(title, tip, partial(self.choose, title), "segment") for title, tip in tips.items()
        }
        for each in self.buttons.values():
            each.setCheckable(True)
        self.setProperty("role", "segments")
        self.setLayout(row(*self.buttons.values(), spacing=0, margins=(2, 2, 2, 2)))
        self.mark(next(iter(tips)))

    def mark(self, title: str) -> None:
        """Put this button down, or none for "", without a signal."""
        self.current = title
        for name, each in self.buttons.items():
            each.setChecked(name == title)

    def choose(self, title: str) -> None:
        self.mark(title)
        self.chosen.emit(title)
