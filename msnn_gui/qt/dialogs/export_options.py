"""The export dialog's options. Only those that make a difference to the chosen format are shown."""

from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QSpinBox, QWidget

from msnn_gui.explore.review.labelling import labels_of, splits_of
from msnn_gui.project.exports.model import Format
from msnn_gui.project.exports.options import CLUSTERS, PICKS, TAGS, Options
from msnn_gui.qt.widgets.basic import column, explained, framed, label, row, shortened
from msnn_gui.workspace.result import Result

MOST_VALUES = 1000  # a field with more is not offered for folders

_TICKS = {
    "nest": ("Nest clusters under their parents", "As in the list of clusters, such as Fruit › Apples"),
    "best_only": ("Each image only in its best cluster", "Otherwise an image in two clusters is exported with both"),
    "embed": ("Write keywords and stars inside the copies", "For Lightroom. The pictures are not recompressed."),
    "tags_only": ("Only my tags as keywords", "Leave the clusters' names out"),
    "coordinates": ("Include coordinates", "Anyone who gets the page can then see exactly where each photo was taken"),
}


def choice(name: str, tip: str, items: dict[str, Any]) -> QComboBox:
    box = explained(QComboBox(), name, tip)
    for title, value in items.items():
        box.addItem(shortened(title, 60), value)
    return box


class OptionsForm(QWidget):
    changed = Signal()

    def __init__(self, result: Result, labels_from: str | None, splits_from: str | None) -> None:
        """A clean subset starts from the labels and splits that were reviewed."""
        super().__init__()
        self._labels_from, self._splits_from = labels_from, splits_from
        assert result.arrangement and result.outline
        self._result, self._in_use = result, set[str]()
        self._format: Format | None = None
        self._idle = {  # options that would change nothing here
            "nest": not any(heading.children for heading in result.outline.top),
            "best_only": result.arrangement.group_counts.max() < 2,
            "tags_only": not result.edits.tags,
        }
        self.by = choice("Arrange by", "What each folder or heading stands for", _arrangements(result))
        self.ticks = {name: explained(QCheckBox(text), text, tip) for name, (text, tip) in _TICKS.items()}
        picks = {"All the images": None} | {f"The most {pick}": pick for pick in PICKS}
        self.pick = choice("From each class", "All of each class, or the same number from each", picks)
        tip = "The most to take from a class. Balanced takes as many as the smallest class has."
        self.per_class = explained(QSpinBox(maximum=100_000), "How many", tip)
        self.per_class.setSpecialValueText("Balanced")
        splits = {"As they are": "", "New: 80% train, 20% test": "80,20"}
        splits |= {"New: 80% train, 10% validation, 10% test": "80,10,10"}
        splits |= {"New: 70% train, 15% validation, 15% test": "70,15,15"}
        self.splits = choice("Splits", "New splits never separate copies, variants or bursts", splits)
        self._rows: dict[str, QWidget] = {
            "by": _titled(self.by),
            **self.ticks,
            "pick": _titled(self.pick, self.per_class),
            "splits": _titled(self.splits),
        }
        self.setLayout(column(*self._rows.values(), None))
        for box in (self.by, self.pick, self.splits):
            box.currentIndexChanged.connect(self._update)
        for tick in self.ticks.values():
            tick.toggled.connect(self._update)
        self.per_class.valueChanged.connect(self._update)

    def show_for(self, chosen: Format) -> None:
        self._format, collection = chosen, self._result.collection
        if "splits" in chosen.options:
            existing = splits_of(collection, self._splits_from)
            self.splits.setItemText(0, "Keep the existing ones" if existing else "None: all in train")
            if self.by.currentIndex() == 0:
                guessed = labels_of(collection, splits_from=self._splits_from)
                self.by.setCurrentIndex(max(self.by.findData(self._labels_from or (guessed and guessed.field)), 0))
        self._update()

    def options(self) -> Options:
        given: dict[str, Any] = {name: tick.isChecked() for name, tick in self.ticks.items()}
        given["by"] = self.by.currentData()
        if pick := self.pick.currentData():
            given |= {"pick": pick, "per_class": self.per_class.value() or None, "balanced": not self.per_class.value()}
        if shares := self.splits.currentData():
            given["splits"] = tuple(map(float, shares.split(",")))
        else:
            given["splits_from"] = self._splits_from
        return Options(**{name: value for name, value in given.items() if name in self._in_use})

    def _update(self) -> None:
        assert self._format
        names = {name for name in self._format.options if not self._idle.get(name)}
        if "embed" in names and not self.ticks["embed"].isChecked():
            names -= {"tags_only"}
        if "by" in names and self.by.currentData() != CLUSTERS:
            names -= {"nest", "best_only"}
        self._in_use = names
        for name, widget in self._rows.items():
            widget.setVisible(name in names)
        self.per_class.setVisible(bool(self.pick.currentData()))
        self.changed.emit()


def _titled(box: QComboBox, *beside: QWidget) -> QWidget:
    title = label(box.accessibleName(), "muted")
    title.setMinimumWidth(7 * title.fontMetrics().height())
    layout = row(title, box, *beside)
    layout.setStretch(1, 1)
    return framed(layout)


def _arrangements(result: Result) -> dict[str, str]:
    items = {"Clusters": CLUSTERS} | ({"Tags": TAGS} if result.edits.tags else {})
    branches = sorted({path.partition("/")[0] for path in result.edits.tags if "/" in path}, key=str.casefold)
    items |= {f"Tags under {branch}": f"{TAGS}/{branch}" for branch in branches}
    for field in result.fields:
        repeats = 1 < len(field.values) <= min(MOST_VALUES, len(field.images) // 2) and field.name not in (
            CLUSTERS,
            TAGS,
        )
        measured = field.name in ("file size", "megapixels", *result.collection.fields.coordinates)
        if (repeats and not measured) or field.kind == "date":
            items[f"{field.name} (year)" if field.kind == "date" else field.name] = field.name
    return items
