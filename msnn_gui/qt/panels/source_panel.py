"""What to group by: presets, a checkbox for each source, the user's own sources, and the method."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QComboBox, QGridLayout, QWidget

from msnn_gui.clustering.methods import METHODS
from msnn_gui.qt.grouper import Grouper
from msnn_gui.qt.widgets.basic import button, column, explained, label, literal, row, tooltip
from msnn_gui.qt.widgets.segments import Segments
from msnn_gui.qt.workspace import Workspace
from msnn_gui.sources.catalogue import DEFAULT_SOURCES, PRESETS, SOURCES, describe, preset

WIDEST_TITLE = 100


class SourcePanel(QWidget):
    def __init__(self, workspace: Workspace, grouper: Grouper, add_source: QAction) -> None:
        super().__init__()
        self._workspace, self._grouper = workspace, grouper
        self._segments = Segments({title: self._preset_tip(title) for title in PRESETS})
        self._segments.chosen.connect(self._use)
        self.presets = self._segments.buttons
        self.boxes: dict[str, QCheckBox] = {}
        self._grid = QGridLayout()
        self._grid.setSpacing(4)
        self._grid.setColumnStretch(0, 6)
        self._grid.setColumnStretch(1, 4)
        self.method = explained(QComboBox(), "Method", "How clusters are found")
        for name, method in METHODS.items():
            self.method.addItem(method.title, name)
            self.method.setItemData(self.method.count() - 1, tooltip(method.description), Qt.ItemDataRole.ToolTipRole)
        self.method.currentIndexChanged.connect(lambda: grouper.set_method(self.method.currentData()))
        self.add_button = button("Add your own…", add_source.data(), add_source.trigger, "link")
        method_row = row(label("Method", "muted"), self.method)
        method_row.setStretch(1, 1)
        heading = row(label("Group by", "heading"), None, self.add_button)
        self.setLayout(
            column(heading, self._segments, 2, self._grid, 2, method_row, spacing=6, margins=(12, 7, 12, 10))
        )
        grouper.changed.connect(self._show)
        self._show()

    def _usable(self) -> list[str]:
        """Those that are ready, on their way, or can be asked for."""
        analysis, collection = self._workspace.analysis, self._workspace.collection
        if analysis is None:
            captioned = collection is None or collection.captions.origins
            return [name for name, source in SOURCES.items() if captioned or source.modality != "text"]
        present = analysis.sources if analysis.complete else analysis.store.measures
        return list(dict.fromkeys([*present, *(name for name in SOURCES if name not in DEFAULT_SOURCES)]))

    def _show(self) -> None:
        usable, analysis = self._usable(), self._workspace.analysis
        names = list(dict.fromkeys([*SOURCES, *usable]))
        if names != list(self.boxes):
            self._make_boxes(names)
        ticked = {name for name in self._grouper.sources if name in usable}
        for name, box in self.boxes.items():
            source, note = describe(name), ""
            if name not in usable:
                note = "Its model is missing." if analysis and name in analysis.store.measures else "It needs captions."
            elif not source.default:
                note = "It is computed when you tick it, which takes a while."
            box.setChecked(name in ticked)
            box.setEnabled(name in usable)
            explained(box, source.title, f"{source.description}. {note}".strip())
        self._segments.mark(next((title for title in PRESETS if set(preset(title, usable)) == ticked), ""))
        for title, segment in self.presets.items():
            segment.setEnabled(bool(preset(title, usable)))
        self.method.setCurrentIndex(self.method.findData(self._grouper.method))
        explained(self.method, "Method", METHODS[self._grouper.method].description)
        self.setEnabled(self._workspace.collection is not None)

    def _make_boxes(self, names: list[str]) -> None:
        for box in self.boxes.values():
            self._grid.removeWidget(box)
            box.deleteLater()
        self.boxes = {}
        previous: QWidget = list(self.presets.values())[-1]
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
        ticked = [name for name, box in self.boxes.items() if box.isChecked()]
        if ticked:  # a source that cannot be used now stays as it was, for when it can
            self._grouper.set_sources(
                [*ticked, *(name for name in self._grouper.sources if name not in self._usable())]
            )
        else:
            self._workspace.notified.emit("Clusters need at least one source.")
            self._show()

    def _use(self, title: str) -> None:
        self._grouper.set_sources(preset(title, self.boxes))

    @staticmethod
    def _preset_tip(title: str) -> str:
        return "Group by " + ", ".join(describe(name).title for name in preset(title, SOURCES))
