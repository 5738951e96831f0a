"""A row of buttons, one of which is down."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from msnn_gui.qt.widgets import button, row


class Segments(QFrame):
    changed = Signal(str)

    def __init__(self, tips: dict[str, str]) -> None:
        super().__init__()
        self.buttons = {
            title: button(title, tip, partial(self.choose, title), "segment") for title, tip in tips.items()
        }
        for each in self.buttons.values():
            each.setCheckable(True)
            each.setMinimumWidth(each.sizeHint().width() + 2)
        self.setProperty("role", "segments")
        self.setLayout(row(*self.buttons.values(), spacing=0, margins=(2, 2, 2, 2)))
        self.current = ""
        self.choose(next(iter(tips)))

    def choose(self, title: str) -> None:
        before, self.current = self.current, title
        for name, each in self.buttons.items():
            each.setChecked(name == title)
        if title != before:
            self.changed.emit(title)
