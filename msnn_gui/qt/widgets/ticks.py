"""A check box for each of several names."""

from collections.abc import Container, Sequence

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QScrollArea, QWidget

from msnn_gui.qt.widgets.basic import explained, literal

ACROSS = 4
MOST_ROWS_SHOWN = 3
LONGEST_NAME = 20


class Ticks(QScrollArea):
    changed = Signal()

    def __init__(self, tip: str) -> None:
        super().__init__()
        self._tip = tip
        self.boxes: dict[str, QCheckBox] = {}
        self.setWidgetResizable(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def offer(self, names: Sequence[str], ticked: Container[int] = ()) -> None:
        page = QWidget()
        grid = QGridLayout(page)
        grid.setContentsMargins(0, 2, 0, 2)
        self.boxes = {}
        for position, name in enumerate(names):
            shown = name if len(name) <= LONGEST_NAME else name[: LONGEST_NAME - 1] + "…"
            box = self.boxes[name] = explained(QCheckBox(literal(shown)), name, f"{name}: {self._tip}")
            box.setChecked(position in ticked)
            box.toggled.connect(self.changed)
            grid.addWidget(box, *divmod(position, ACROSS))
        self.setWidget(page)
        self.setFixedHeight(page.sizeHint().height() * min(MOST_ROWS_SHOWN, grid.rowCount()) // grid.rowCount() + 2)

    def ticked(self) -> tuple[str, ...]:
        return tuple(name for name, box in self.boxes.items() if box.isChecked())
