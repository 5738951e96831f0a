"""The inspector's sections: an image's fields, and the fields that set a cluster apart."""

from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QPushButton, QSizePolicy

from msnn_gui.collection.fields.dates import DAY
from msnn_gui.collection.fields.table import Field, FieldTable
from msnn_gui.progress import Progress
from msnn_gui.project.edits import united
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import (
    ElidedLabel,
    button,
    clear,
    column,
    counted,
    framed,
    label,
    literal,
    row,
    shortened,
)
from msnn_gui.qt.widgets.panel import Panel
from msnn_gui.workspace.terms.fields import FieldTerm, HasValue, InRange

if TYPE_CHECKING:
    from msnn_gui.explore.fields import Distinction

FIRST_FIELDS = 5
FILE_FACTS = ("file type", "file size", "megapixels")
MOST_DISTINCTIONS = 3
NAME_WIDTH = 84
TEXT_WIDTH = 270


class ImageFields(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.selection_changed)
        self._shows_all = False
        self._grid = QGridLayout()
        self._grid.setSpacing(0)
        self._grid.setColumnStretch(1, 1)
        self.more = button("More fields", "Show all of the image's fields, or only the first", self._unfold, "link")
        self.setLayout(column(self._grid, row(self.more, None), spacing=0))

    def forget(self) -> None:
        clear(self._grid)

    def refresh(self) -> None:
        self.forget()
        collection, image = self.session.collection, self.session.current_image
        if collection is None or image is None:
            return
        caption = collection.pictures[image].caption.splitlines()
        fields = [f for f in collection.fields if f.name != "folder" and f.text(image) not in ("", *caption)]
        fields = list(dict.fromkeys([*(f for f in collection.fields.flawed if image in f.flaws), *fields]))
        first = [field for field in fields if field.name not in (*FILE_FACTS, *collection.fields.coordinates)][
            :FIRST_FIELDS
        ]
        for position, field in enumerate(fields if self._shows_all else first):
            name = ElidedLabel(field.name, "muted")
            name.setFixedWidth(NAME_WIDTH)
            self._grid.addWidget(name, position, 0)
            if flaw := field.flaws.get(image):
                warning = label(f"“{shortened(flaw.written, 40)}”: {flaw.reason}", "warning", wrap=True)
                self._grid.addWidget(framed(row(warning, margins=(7, 3, 0, 3))), position, 1)
            else:
                link = _link(self.session, field.text(image), _like(field, image), TEXT_WIDTH - NAME_WIDTH, "value")
                self._grid.addWidget(link, position, 1)
        rest = counted(len(fields) - len(first), "more field") if first else "About the file"
        self.more.setText("Fewer fields" if self._shows_all else rest)

    def _unfold(self) -> None:
        self._shows_all = not self._shows_all
        self.refresh()


class ClusterFields(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.selection_changed, session.arrangement_changed)
        self._column = column(spacing=0)
        self.setLayout(self._column)

    def forget(self) -> None:
        clear(self._column)

    def refresh(self) -> None:
        collection = self.session.collection
        if collection and self.session.selected_groups:
            images = united(*(group.members for group in self.session.selected_groups))

            def compare(progress: Progress) -> list["Distinction"]:
                from msnn_gui.explore.fields import distinctions

                return distinctions(collection.fields, images)

            self.job.start(compare, partial(self._show, collection.fields))

    def _show(self, fields: FieldTable, found: list["Distinction"]) -> None:
        self.forget()
        for one in found[:MOST_DISTINCTIONS]:
            field = fields[one.field]
            term = InRange.of(field, *one.bounds) if one.bounds else HasValue.of(field, [one.value or ""])
            self._column.addWidget(
                _link(self.session, one.phrase, term, TEXT_WIDTH, "link", f", against {one.elsewhere:.0%} of the rest")
            )


def _like(field: Field, image: int) -> FieldTerm:
    """The same value, or for a moment the same day."""
    if not field.is_ordered:
        value = field.value(image)
        return HasValue.of(field, value if isinstance(value, list) else [value or ""])
    low, high = field.bounds[field.ranks[image]]
    return (
        InRange.of(field, low - low % DAY, high - high % DAY + DAY - 1)
        if field.kind == "date"
        else InRange.of(field, low, high)
    )


def _link(session: Session, text: str, term: FieldTerm, width: int, role: str, remark: str = "") -> QPushButton:
    text = " ".join(shortened(text, 400).split())
    link = button(
        text, f"{text}{remark}.\nClick to see only the images like this.", partial(session.toggle_term, term), role
    )
    link.setText(literal(link.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, width)))
    link.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return link
