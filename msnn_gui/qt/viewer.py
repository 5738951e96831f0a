"""The current image, as large as the window. The arrow keys go through its cluster."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from msnn_gui.qt.grid.listing import Listing
from msnn_gui.qt.widgets.basic import ElidedLabel, button, column, framed, icon_button, label, row, shortened
from msnn_gui.qt.widgets.preview import Preview
from msnn_gui.qt.workspace import Workspace

STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}


class Viewer(QFrame):
    closed = Signal()

    def __init__(self, workspace: Workspace, listing: Listing) -> None:
        super().__init__()
        self._workspace, self._listing = workspace, listing
        self.preview = Preview(workspace)
        self.preview.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.preview.double_clicked.connect(self.closed)
        self.title, self.place, self.caption = ElidedLabel(role="heading"), ElidedLabel(role="muted"), label(wrap=True)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        self.caption.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        self._previous = icon_button("left", "Previous image", "Previous image (Left)", lambda: self.step(-1))
        self._next = icon_button("right", "Next image", "Next image (Right)", lambda: self.step(1))
        for arrow in (self._previous, self._next):
            arrow.setIconSize(QSize(28, 64))
        back = button("Back", "Back to the grid (Escape)", self.closed.emit, "flat", "left")
        bar = framed(row(back, 6, self.title, None, self.place, margins=(8, 7, 16, 7)), "bar")
        stage = row(self._previous, self.preview, self._next, margins=(8, 14, 8, 4))
        self.setLayout(column(bar, stage, row(self.caption, margins=(80, 0, 80, 6))))
        self.setProperty("role", "canvas")
        self.setAccessibleName("Image viewer")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        workspace.selection_changed.connect(self._show)

    def step(self, step: int) -> None:
        if place := self._listing.cursor():
            _, members, group = self._listing.sections[place.section]
            if 0 <= place.position + step < len(members):
                self._workspace.select_images([members[place.position + step]], group=group)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.closed.emit()
        elif step := STEPS.get(Qt.Key(event.key())):
            self.step(step)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._workspace.menu_requested.emit(event.globalPos())

    def setVisible(self, visible: bool) -> None:
        super().setVisible(visible)
        self._show()

    def _show(self) -> None:
        image, collection = self._workspace.current_image, self._workspace.collection
        if not self.isVisible():
            return
        if image is None or collection is None:
            self.closed.emit()
            return
        picture, place = collection.pictures[image], self._listing.cursor()
        self.preview.show_picture(picture)
        self.title.setText(picture.file)
        self.caption.setText(shortened(picture.caption, 420))
        section = self._listing.sections[place.section] if place else None
        position, count = (place.position, len(section.members)) if place and section else (0, 1)
        self.place.setText(f"{section.title} · {position + 1:,} of {count:,}" if section else "")
        self._previous.setEnabled(position > 0)
        self._next.setEnabled(position + 1 < count)
