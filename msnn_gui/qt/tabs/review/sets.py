"""Sets of images as the rows of a table, each picture with two lines of text under it."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QObject, QRect, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from msnn_gui.clustering.result import Indices
from msnn_gui.qt import theme
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import tooltip
from msnn_gui.qt.widgets.chips import HEIGHT, chip_width
from msnn_gui.qt.widgets.panel import CENTRE, fill, outline, picture_tip, write
from msnn_gui.qt.widgets.table import ROOT, Index

SIDE = 136
MARGIN = 10
LINE = 16
CELL_WIDTH = SIDE + 2 * MARGIN
CELL_HEIGHT = SIDE + 2 * MARGIN + 3 * LINE + 4


class SetsModel(QAbstractTableModel):
    """A set that is wider than the table goes on in the next rows."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self.session = session
        self.sets: Sequence[Indices] = ()
        self.across = 1
        self.badge = ""  # on the first image of each set
        self.captioned = False  # captions go under the pictures, instead of their sizes and folders
        self._rows: list[tuple[int, int]] = []  # the set, and where in it the row starts

    def set_sets(self, sets: Sequence[Indices], across: int) -> None:
        self.beginResetModel()
        self.sets, self.across = sets, across
        self._rows = [(number, start) for number, each in enumerate(sets) for start in range(0, len(each), across)]
        self.endResetModel()

    def images_in(self, row: int) -> Indices:
        number, start = self._rows[row]
        return self.sets[number][start : start + self.across]

    def image_at(self, index: Index) -> int | None:
        images = self.images_in(index.row()) if index.isValid() else ()
        return int(images[index.column()]) if 0 <= index.column() < len(images) else None

    def begins_set(self, row: int) -> bool:
        return self._rows[row][1] == 0

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self._rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return self.across

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        wanted: dict[int, Callable[[str], str]] = {
            Qt.ItemDataRole.DisplayRole: str,
            Qt.ItemDataRole.ToolTipRole: tooltip,
        }
        image = self.image_at(index) if role in wanted else None
        return None if image is None else wanted[role](picture_tip(self.session, image))


class SetCells(QStyledItemDelegate):
    def __init__(self, model: SetsModel, view: QWidget) -> None:
        super().__init__(model)
        self._model, self.view = model, view

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        model, colours, box = self._model, theme.colours(), option.rect
        session, image, first_row = model.session, model.image_at(index), model.begins_set(index.row())
        if first_row and index.row():
            painter.fillRect(QRect(box.left(), box.top(), box.width(), 1), colours.line)
        if image is None or session.collection is None:
            return
        picture = session.collection.pictures[image]
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        card = QRect(box.left() + 4, box.top() + 5, CELL_WIDTH - 8, box.height() - 9)
        if image in session.selection:
            fill(painter, card, colours.tint, 8)
        if option.state & QStyle.StateFlag.State_HasFocus or image == session.current_image:
            outline(painter, card, colours.link, 8, 1.5)
        square = QRect(box.left() + MARGIN, box.top() + MARGIN + 1, SIDE, SIDE)
        removed = session.arrangement is not None and image in session.arrangement.edits.removed
        painter.setOpacity(0.35 if removed else 1)
        session.thumbnails.paint(self.view, painter, square, picture, crop=False)
        painter.setOpacity(1)
        if badge := "Set aside" if removed else model.badge if first_row and not index.column() else "":
            tag = QRect(square.left() + 3, square.top() + 3, chip_width(badge), HEIGHT)
            fill(painter, tag, colours.muted if removed else colours.accent, HEIGHT / 2)
            write(painter, tag, badge, colours.canvas if removed else theme.LIGHT.canvas, CENTRE, 0.88, bold=True)

        text = QRect(square.left(), square.bottom() + 4, SIDE, LINE)
        if model.captioned:
            painter.setFont(theme.font(0.88))
            painter.setPen(colours.muted if index.column() else colours.text)
            room = text.adjusted(0, 0, 0, 3 * painter.fontMetrics().lineSpacing() - LINE)
            shown = painter.fontMetrics().elidedText(picture.caption[:200], Qt.TextElideMode.ElideRight, 5 * SIDE // 2)
            painter.drawText(room, Qt.TextFlag.TextWordWrap, shown)
            return
        folder, _, name = picture.file.rpartition("/")
        write(painter, text, name, colours.text, CENTRE, 0.92)
        for line, detail in enumerate((f"{picture.width:,} × {picture.height:,}", folder and f"in {folder}"), 1):
            write(painter, text.translated(0, line * LINE), detail, colours.muted, CENTRE, 0.88)
