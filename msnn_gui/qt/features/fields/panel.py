"""The Fields section of the side bar: each field's values, with live counts, to filter by."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPaintEvent
from PySide6.QtWidgets import QCheckBox, QLineEdit, QScrollArea, QSizePolicy, QWidget

from msnn_gui.collection.fields.bins import bins_of
from msnn_gui.collection.fields.table import Field, Mask
from msnn_gui.errors import UserError
from msnn_gui.qt.features.fields.histogram import Histogram
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import (
    button,
    clear,
    column,
    counted,
    explained,
    framed,
    keep_room_for_scroll_bar,
    label,
    literal,
    row,
    shortened,
)
from msnn_gui.qt.widgets.disclosure import Disclosure
from msnn_gui.qt.widgets.panel import Panel
from msnn_gui.workspace.terms.fields import HasValue, InRange, NewImages, slot_of

FIRST_VALUES = 6
MORE_VALUES = 24
MARGINS = (24, 0, 4, 8)


class FieldsPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__(session, session.matches_changed, session.request_changed, session.edits_changed)
        self._table: object = None
        self.sections: dict[str, FieldSection] = {}
        self._open = {"taken"}
        self.new = Choice()
        self.new.box.clicked.connect(lambda: session.toggle_term(NewImages()))
        self._new_part = framed(row(self.new, margins=(10, 2, 4, 4)))
        self._column = column(spacing=0)
        area = explained(QScrollArea(), "Fields", "Open a field, then tick values or drag across its bars")
        area.setWidget(framed(column(self._new_part, self._column, None, spacing=0, margins=(6, 0, 0, 4))))
        area.setWidgetResizable(True)
        area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        keep_room_for_scroll_bar(area)
        self.setLayout(column(area))

    def forget(self) -> None:
        clear(self._column)
        self.sections = {}

    def refresh(self) -> None:
        session = self.session
        if (table := session.result.fields if session.result else None) is not self._table:  # stars were set
            self._table = table
            self.forget()
        for field in table if table and not self.sections else ():
            is_coordinate = table and field.name in table.coordinates
            if (len(field.values) > 1 or len(field.images) < field.size) and not is_coordinate:
                section = self.sections[field.name] = FieldSection(session, field, field.name in self._open)
                section.toggled.connect(partial(self._note_open, field.name))
                self._column.addWidget(section)
        new = session.project.new_images if session.project else np.zeros(0, np.int32)
        is_ticked = NewImages() in session.filter.terms
        self._new_part.setVisible(bool(len(new)) or is_ticked)
        self.new.show_state(NewImages().title, len(session.matches.among(new) if session.matches else new), is_ticked)
        for section in self.sections.values():
            if section.chooser is None or not section.visibleRegion().isEmpty():
                section.refresh()

    def _note_open(self, name: str, is_open: bool) -> None:
        self._open.add(name) if is_open else self._open.discard(name)


class FieldSection(Disclosure):
    """Its chooser is made when it is first opened, and counts only while it is in view."""

    def __init__(self, session: Session, field: Field, is_open: bool) -> None:
        self._holder = column()
        having = counted(int((field.ranks < len(field.values)).sum()), "image")
        tip = f"{field.name}: {counted(len(field.values), 'value')}, on {having}"
        super().__init__(shortened(field.name, 28), tip, framed(self._holder), is_open=is_open)
        self.button.setProperty("role", "field")
        self.button.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._session, self._field, self._table = session, field, session.collection and session.collection.fields
        self.chooser: RangeChooser | ValueChooser | None = None
        self._shown: object = None
        self.toggled.connect(self.refresh)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.is_open and self._shown != self._state():
            QTimer.singleShot(0, self, self.refresh)

    def refresh(self) -> None:
        matches, slot = self._session.matches, slot_of(self._field.name)
        collection = self._session.collection
        if not self.is_open or self._shown == self._state() or not collection or collection.fields is not self._table:
            return
        self._shown = self._state()
        if self.chooser is None:
            self.chooser = (RangeChooser if self._field.is_ordered else ValueChooser)(self._session, self._field)
            self._holder.addWidget(self.chooser)
        is_own = matches and any(term.slot == slot for term in matches.filter)
        self.chooser.count((matches.without(slot) if is_own else matches).mask if matches else None)
        self.chooser.show_state()

    def _state(self) -> object:
        own = [term for term in self._session.filter if term.slot == slot_of(self._field.name)]
        return self._session.matches, own


class Choice(QWidget):
    """A check box with a count."""

    def __init__(self) -> None:
        super().__init__()
        self.box, self.count, self._text = QCheckBox(), label(role="muted"), ""
        self.box.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setLayout(layout := row(self.box, self.count, spacing=4))
        layout.setStretch(0, 1)

    def show_state(self, text: str, count: int, is_ticked: bool) -> None:
        self._text = " ".join(shortened(text, 200).split())
        self.count.setText(f"{count:,}")
        self.box.setChecked(is_ticked)
        explained(self.box, self._text, f"{text}: {counted(count, 'image')}")
        self.resizeEvent(None)

    def resizeEvent(self, event: object) -> None:
        room = self.width() - self.count.sizeHint().width() - 28
        self.box.setText(literal(self.fontMetrics().elidedText(self._text, Qt.TextElideMode.ElideMiddle, room)))


class ValueChooser(QWidget):
    def __init__(self, session: Session, field: Field) -> None:
        super().__init__()
        self._session, self._field, self._limit = session, field, FIRST_VALUES
        self._counts = field.totals
        self._listed: list[int] = []
        self._found: Mask | None = None
        self.choices: list[Choice] = []
        self.search = explained(QLineEdit(), f"Find in {field.name}", "List only the values that hold this text")
        self.search.setPlaceholderText("Find")
        self.search.textChanged.connect(self._find)
        self.more = button("More", "List more values", self._list_more, "link")
        self._column = column(spacing=4)
        self.setLayout(column(self.search, self._column, row(self.more, None), spacing=4, margins=MARGINS))
        self.search.setVisible(len(field.values) > 2 * FIRST_VALUES)

    def count(self, among: Mask | None) -> None:
        self._counts = self._field.counts(among)

    def show_state(self) -> None:
        """The commonest values come first. One that is ticked stays listed."""
        field, counts = self._field, self._counts if self._found is None else self._counts * self._found
        ticked = [field.code_of[value] for value in self._ticked() if value in field.code_of]
        present = np.flatnonzero(counts)
        common = present[np.argsort(-counts[present], kind="stable")[: self._limit]].tolist()
        self._listed = list(dict.fromkeys([*common, *ticked]))
        while len(self.choices) < len(self._listed):
            choice = Choice()
            choice.box.clicked.connect(partial(self._toggle, len(self.choices)))
            self._column.addWidget(choice)
            QWidget.setTabOrder(self.choices[-1].box if self.choices else self.search, choice.box)
            self.choices.append(choice)
        for choice, code in zip(self.choices, self._listed, strict=False):
            choice.show_state(field.label(code), int(self._counts[code]), code in ticked)
        for position, choice in enumerate(self.choices):
            choice.setVisible(position < len(self._listed))
        self.more.setVisible(len(present) > len(common))
        self.more.setText(f"{len(present) - len(common):,} more")

    def _ticked(self) -> tuple[str | float, ...]:
        terms = (term for term in self._session.filter if isinstance(term, HasValue))
        return next((term.values for term in terms if term.field == self._field.name), ())

    def _toggle(self, position: int, *_: object) -> None:
        value, is_ticked = self._field.values[self._listed[position]], self.choices[position].box.isChecked()
        if values := [other for other in self._ticked() if other != value] + [value] * is_ticked:
            self._session.add_term(HasValue.of(self._field, values))
        else:
            self._session.remove_terms(slot_of(self._field.name))

    def _find(self, text: str) -> None:
        wanted = text.strip().casefold()
        self._found = np.array([wanted in str(value).casefold() for value in self._field.values]) if wanted else None
        self.show_state()

    def _list_more(self) -> None:
        self._limit += MORE_VALUES
        self.show_state()


def _example(field: Field) -> str:
    """A range that would find something here."""
    if field.kind != "date" or not len(field.bounds):
        return "1..5"
    first, last = np.array([field.bounds.min(), field.bounds.max()]).astype("datetime64[s]")
    unit = "Y" if last - first > np.timedelta64(3 * 365, "D") else "M"
    return "..".join(np.datetime_as_string(np.array([first + (last - first) // 2, last]), unit))  # type: ignore[call-overload]


class RangeChooser(QWidget):
    def __init__(self, session: Session, field: Field) -> None:
        super().__init__()
        self._session, self._field = session, field
        tip = "Drag across the bars, or use the arrow keys with Shift. Space clears."
        self.histogram = explained(Histogram(bins_of(field)), f"Range of {field.name}", tip)
        self.histogram.chosen.connect(self._choose)
        self._counts = self.histogram.totals
        example = _example(field)
        self.typed = explained(QLineEdit(), f"Exact range of {field.name}", f"A value, or a range such as {example}")
        self.typed.setPlaceholderText(f"Or type {example}")
        self.typed.returnPressed.connect(self._take_typed)
        self.setLayout(column(self.histogram, self.typed, spacing=2, margins=MARGINS))

    def count(self, among: Mask | None) -> None:
        self._counts = self.histogram.bins.counts(among)

    def show_state(self) -> None:
        terms = (term for term in self._session.filter if isinstance(term, InRange) and term.field == self._field.name)
        self.histogram.show_state(self._counts, next(((term.low, term.high) for term in terms), None))

    def _choose(self, bounds: tuple[float, float] | None) -> None:
        self.typed.clear()
        if bounds:
            self._session.add_term(InRange.of(self._field, *bounds))
        else:
            self._session.remove_terms(slot_of(self._field.name))

    def _take_typed(self) -> None:
        try:
            self._choose(self._field.range_of(text) if (text := self.typed.text().strip()) else None)
        except UserError as error:
            self._session.notified.emit(str(error))
