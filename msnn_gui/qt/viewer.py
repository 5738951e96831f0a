"""The current image, as large as the window. The arrow keys go through the section that it was opened from."""

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QContextMenuEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from msnn_gui.project.tags.paths import title_of
from msnn_gui.project.tags.stars import stars_at
from msnn_gui.qt.grid.geometry import Place
from msnn_gui.qt.grid.listing import Listing
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import ElidedLabel, button, column, framed, icon_button, label, row, shortened
from msnn_gui.qt.widgets.preview import Preview

STEPS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Up: -1, Qt.Key.Key_Right: 1, Qt.Key.Key_Down: 1}


class Viewer(QFrame):
    closed = Signal()

    def __init__(self, session: Session, listing: Listing) -> None:
        super().__init__()
        self._session, self.listing = session, listing
        self.preview = Preview(session)
        self.preview.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.preview.double_clicked.connect(self.closed)
        self.title, self.place, self.caption = ElidedLabel(role="heading"), ElidedLabel(role="muted"), label(wrap=True)
        self.marks = ElidedLabel()  # stars and tags, which the keys change here too
        self.caption.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
        self.caption.setFixedHeight(3 * self.fontMetrics().lineSpacing())
        self._previous = icon_button("left", "Previous image", "Previous image (Left)", lambda: self.step(-1))
        self._next = icon_button("right", "Next image", "Next image (Right)", lambda: self.step(1))
        for arrow in (self._previous, self._next):
            arrow.setIconSize(QSize(28, 64))
        back = button("Back", "Back to the grid (Escape)", self.closed.emit, "flat", "left")
        bar = framed(row(back, 6, self.title, 12, self.marks, None, self.place, margins=(8, 7, 16, 7)), "bar")
        stage = row(self._previous, self.preview, self._next, margins=(8, 14, 8, 4))
        self.setLayout(column(bar, stage, row(self.caption, margins=(80, 0, 80, 6))))
        self.setProperty("role", "canvas")
        self.setAccessibleName("Image viewer")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        session.selection_changed.connect(self._show)
        session.edits_changed.connect(self._show_marks)

    def step(self, step: int) -> None:
        place = self.listing.cursor()
        if place and 0 <= (position := max(place.position, 0) + step) < len(
            self.listing.sections[place.section].members
        ):
            self.listing.pick(Place(place.section, position))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter, Qt.Key.Key_Space):
            self.closed.emit()
        elif step := STEPS.get(Qt.Key(event.key())):
            self.step(step)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        self._session.menu_requested.emit(event.globalPos())

    def setVisible(self, visible: bool) -> None:
        super().setVisible(visible)
        self._show()

    def _show(self) -> None:
        image, collection = self._session.current_image, self._session.collection
        if not self.isVisible():
            return
        if image is None or collection is None:
            self.closed.emit()
            return
        picture, place = collection.pictures[image], self.listing.cursor()
        self.preview.show_picture(picture)
        self.title.setText(picture.file)
        self.caption.setText(shortened(picture.caption, 420))
        section = self.listing.sections[place.section] if place else None
        position, count = (max(place.position, 0), len(section.members)) if place and section else (0, 1)
        self.place.setText(f"{section.title} · {position + 1:,} of {count:,}" if section else "")
        self._previous.setEnabled(position > 0)
        self._next.setEnabled(position + 1 < count)
        self._show_marks()

    def _show_marks(self) -> None:
        image, collection, edits = self._session.current_image, self._session.collection, self._session.edits
        if self.isVisible() and image is not None and collection:
            stars, tags = "★" * stars_at(collection, edits, image), ", ".join(map(title_of, edits.tags_of(image)))
            self.marks.setText(" · ".join(filter(None, [stars, tags, "Set aside" * (image in edits.removed)])))
