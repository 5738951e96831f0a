"""What to group by: a preset, and one click away each source, the person's own, and the method."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QStandardItemModel
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QWidget

from msnn_gui.clustering.methods import METHODS
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import button, column, explained, framed, icon_button, label, literal, row, tooltip
from msnn_gui.sources.catalogue import FIELD_PREFIX, PRESETS, SOURCES, describe, preset

WIDEST_TITLE = 100
OWN_CHOICE = "Your choice"
NEEDS = {"time": "It needs dates.", "place": "It needs coordinates."}


class SourcePanel(QWidget):
    def __init__(self, session: Session, add_source: QAction) -> None:
        super().__init__()
        self._session = session
        self._facts: object = None
        self.presets = explained(QComboBox(), "Group by", "What the clusters follow")
        for title in PRESETS:
            _add_item(self.presets, title, "Group by " + ", ".join(describe(n).title for n in preset(title, SOURCES)))
        self.presets.setPlaceholderText(OWN_CHOICE)
        self.presets.activated.connect(lambda: self._use(self.presets.currentText()))
        self.boxes: dict[str, QCheckBox] = {}
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self._grid.setColumnStretch(0, 6)
        self._grid.setColumnStretch(1, 4)
        self.method = explained(QComboBox(), "Method", "How clusters are found")
        for method in METHODS.values():
            _add_item(self.method, method.title, method.description)
        self.method.activated.connect(lambda position: session.choose(method=list(METHODS)[position]))
        self.add_button = button("Add your own source…", add_source.data(), add_source.trigger, "link")
        self.fields = explained(QComboBox(), "Add a field", "Let a field, such as a table's column, shape the clusters")
        self.fields.setPlaceholderText("Add a field…")
        self.fields.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.fields.activated.connect(self._add_field)
        method_row = row(label("Method", "muted"), self.method)
        method_row.setStretch(1, 1)
        self.details = framed(
            column(self._grid, self.fields, row(self.add_button, None), method_row, spacing=4, margins=(0, 2, 4, 2))
        )
        self.details.hide()
        self.more = icon_button(
            "sliders", "Sources and method", "Choose single sources, and the method", self._disclose
        )
        self.more.setCheckable(True)
        heading = row(label("Group by", "heading"), self.presets, self.more, spacing=6)
        heading.setStretch(1, 1)
        self.setLayout(column(heading, self.details, spacing=6, margins=(12, 8, 8, 8)))
        for changed in (session.request_changed, session.changed):
            changed.connect(self._show)
        session.collection_changed.connect(self._list_fields)
        self._show()

    def _list_fields(self) -> None:
        self.fields.clear()
        self.fields.addItems(self._session.collection.fields.names if self._session.collection else [])

    def _add_field(self) -> None:
        sources = dict.fromkeys([*self._session.runner.sources, FIELD_PREFIX + self.fields.currentText()])
        self.fields.setCurrentIndex(-1)
        self._session.choose(sources=tuple(sources))

    def _disclose(self) -> None:
        self.details.setVisible(self.more.isChecked())

    def _usable(self) -> list[str]:
        """Those that are ready, on their way, or can be asked for."""
        analysis, defaults = self._session.analysis, self._session.runner.default_sources
        present = defaults if analysis is None else analysis.sources if analysis.complete else analysis.store.extractors
        fields = self._session.collection.fields if self._session.collection else None
        has = {"time": fields and fields.date, "place": fields and "latitude" in fields}
        optional = (name for name, source in SOURCES.items() if not source.default and has.get(name, True))
        return list(dict.fromkeys([*present, *optional]))

    def _show(self) -> None:
        session, usable = self._session, self._usable()
        self.setEnabled(session.collection is not None)
        if self._facts == (facts := (usable, session.runner.sources, session.runner.method)):
            return
        self._facts = facts
        if (names := list(dict.fromkeys([*SOURCES, *usable]))) != list(self.boxes):
            self._make_boxes(names)
        ticked = {name for name in session.runner.sources if name in usable}
        for name, box in self.boxes.items():
            source, note = describe(name), ""
            if name not in usable:
                applies = session.analysis and name in session.analysis.store.extractors
                note = "Its model is missing." if applies else NEEDS.get(name, "It needs captions.")
            elif not source.default:
                note = "It is computed when you tick it."
            box.setChecked(name in ticked)
            box.setEnabled(name in usable)
            explained(box, source.title, f"{source.description}. {note}".strip())
        model = self.presets.model()
        assert isinstance(model, QStandardItemModel)
        chosen = [set(preset(title, usable)) for title in PRESETS]
        for position, sources in enumerate(chosen):
            model.item(position).setEnabled(bool(sources))
        self.presets.setCurrentIndex(chosen.index(ticked) if ticked in chosen else -1)
        self.method.setCurrentIndex(list(METHODS).index(session.runner.method))
        explained(self.method, "Method", METHODS[session.runner.method].description)

    def _make_boxes(self, names: list[str]) -> None:
        for box in self.boxes.values():
            self._grid.removeWidget(box)
            box.deleteLater()
        self.boxes = {}
        previous: QWidget = self.more
        rows = (len(names) + 1) // 2
        for position, name in enumerate(names):
            title = self.fontMetrics().elidedText(describe(name).title, Qt.TextElideMode.ElideRight, WIDEST_TITLE)
            box = self.boxes[name] = QCheckBox(literal(title))
            box.setProperty("modality", describe(name).modality)
            box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
            box.clicked.connect(self._take_boxes)
            self._grid.addWidget(box, position % rows, position // rows)
            QWidget.setTabOrder(previous, box)
            previous = box

    def _take_boxes(self) -> None:
        if ticked := [name for name, box in self.boxes.items() if box.isChecked()]:
            # A source that cannot be used now stays as it was, for when it can.
            waiting = [name for name in self._session.runner.sources if name not in self._usable()]
            self._session.choose(sources=(*ticked, *waiting))
        else:
            self._session.notified.emit("Clusters need at least one source.")
            self._facts = None
            self._show()

    def _use(self, title: str) -> None:
        offered = dict.fromkeys([*self._session.runner.default_sources, *self._usable()])
        self._session.choose(sources=preset(title, offered) if PRESETS[title] else None)


def _add_item(box: QComboBox, title: str, tip: str) -> None:
    box.addItem(title)
    box.setItemData(box.count() - 1, tooltip(tip), Qt.ItemDataRole.ToolTipRole)
