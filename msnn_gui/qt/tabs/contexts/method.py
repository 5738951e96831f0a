"""The paper's controls and measures, each with a plain sentence."""

import math
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QComboBox, QFileDialog, QScrollArea, QSlider, QWidget

from msnn_gui.contexts.settings import CURVE_DIMENSIONS, DEFAULTS, DESCRIPTORS, MOST_CATEGORIES, PARSERS
from msnn_gui.qt.tabs.contexts.model import ContextsModel
from msnn_gui.qt.widgets.basic import Part, button, column, explained, framed, label, row
from msnn_gui.qt.widgets.charts import Bar, Bars
from msnn_gui.workspace.contexts.choices import TEACHERS, Choices

MENUS = {
    "teacher": ("Learn from", TEACHERS, "Categories of scene, if you give some, pull the contexts towards them."),
    "parser": ("Scenes by", PARSERS, "How an image with no label is given a category."),
    "descriptor": ("Regions by", DESCRIPTORS, "What makes two regions the same kind. Subject needs DINOv2."),
}
SLIDERS = {  # the title, the value of one step, and what it does
    "contexts": ("Contexts", 1, "How many to look for. One that no region takes is dropped."),
    "dimensions": ("Length d", 10, "Each kind of region has a random vector this long. Longer ones interfere less."),
    "nonzeros": ("Non-zero ε", 2, "How many entries of such a vector are +1 or −1."),
}
CS = "How spread out each context is, over how far apart they are. Lower is better."
CURVE = "The same for other lengths, averaged over five random draws."
AGREEMENT = "How well the contexts of each kind of region match the labels of its images. 1 is best."


class Method(QScrollArea):
    def __init__(self, model: ContextsModel) -> None:
        super().__init__(widgetResizable=True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._model, self.menus, self.sliders = model, {}, {}
        self._values = {name: label(role="muted") for name in SLIDERS}
        entries: list[Part] = []
        for name, (title, options, sentence) in MENUS.items():
            self.menus[name] = menu = explained(QComboBox(minimumContentsLength=8), title, sentence)
            menu.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
            for key, text in options.items():
                menu.addItem(text, key)
            menu.activated.connect(partial(self._choose, name))
            entries.append(_entry(sentence, label(title), menu))
        for name, (title, step, sentence) in SLIDERS.items():
            self.sliders[name] = slider = explained(QSlider(Qt.Orientation.Horizontal), title, sentence)
            slider.valueChanged.connect(partial(self._adjust, name, step))
            entries.append(_entry(sentence, label(title), slider, self._values[name]))
        self.reset = button("Reset", "Bring back the defaults", lambda: model.choose(**vars(Choices())), "link")
        self.cs, self.agreement, self.curve = label(), label(), explained(Bars(), "CS against d", CURVE)
        self._agreement = _entry(AGREEMENT, self.agreement)
        entries += [row(self.reset, None), _entry(CS, self.cs), _entry(CURVE, self.curve), self._agreement]
        self.setWidget(framed(column(*entries, None, spacing=10, margins=(12, 4, 8, 10))))
        self.setAccessibleName("Method")
        model.changed.connect(self._show)

    def _choose(self, name: str, position: int) -> None:
        key, choices = self.menus[name].itemData(position), self._model.runner.choices
        kinds = "Tables of file and label (*.csv *.tsv *.txt *.xlsx);;All files (*)"
        if key != "table":
            self._model.choose(**{name: key})
        elif path := QFileDialog.getOpenFileName(
            self, "Choose a labels table", str(choices.table or self._model.session.folder), kinds
        )[0]:
            self._model.runner.redo("parsed")  # it may be the same file, put right
            self._model.choose(teacher=key, table=Path(path))
        self._model.want("found")

    def _adjust(self, name: str, step: int, value: int) -> None:
        settings = vars(self._model.runner.choices.settings) | {name: value * step}
        settings["nonzeros"] = min(settings["nonzeros"], settings["dimensions"])
        self._model.choose(settings=replace(DEFAULTS, **settings))

    def _show(self) -> None:
        runner, found = self._model.runner, self._model.found
        if not found:
            return
        choices, by_subject = runner.choices, found.regions.descriptor == "subject"
        shown = (
            choices.teacher,
            choices.parser if by_subject else "pyramid",
            choices.descriptor or found.regions.descriptor,
        )
        for menu, key in zip(self.menus.values(), shown, strict=True):
            if not menu.view().isVisible():
                menu.setCurrentIndex(menu.findData(key))
        self.menus["parser"].setEnabled(by_subject and bool(choices.teacher))
        contexts = choices.settings.contexts or len(found.names)
        most = min(MOST_CATEGORIES, max(60, contexts, 3 * len(found.scenes.names if found.scenes else ())))
        limits = (1, most), (CURVE_DIMENSIONS[0], CURVE_DIMENSIONS[-1]), (2, 40)
        for (name, (_, step, _)), (low, high) in zip(SLIDERS.items(), limits, strict=True):
            value = getattr(choices.settings, name) or contexts
            with QSignalBlocker(slider := self.sliders[name]):
                slider.setRange(low // step, high // step)
                slider.setValue(value // step)
            self._values[name].setText(str(value))
        self.reset.setEnabled(choices != Choices())
        cs, agreement, curve = runner.values.get("measures", (math.nan, None, {}))
        self.cs.setText(f"CS {cs:.3f}" if math.isfinite(cs) else "CS")
        curve = {d: value for d, value in curve.items() if math.isfinite(value)}
        self.curve.set_bars(
            [Bar(f"d = {d}", v / (max(curve.values()) or 1), f"{v:.3f}", "regions", "") for d, v in curve.items()]
        )
        self._agreement.setVisible(agreement is not None)
        self.agreement.setText("Precision {:.2f} · Recall {:.2f} · F {:.2f}".format(*agreement) if agreement else "")


def _entry(sentence: str, *parts: Part) -> QWidget:
    return framed(column(row(*parts), label(sentence, "hint", wrap=True), spacing=2))
