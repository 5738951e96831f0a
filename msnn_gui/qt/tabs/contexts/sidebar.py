"""The list of contexts, the controls that regroup them, and how good the result is."""

import math

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from msnn_gui.contexts.settings import CURVE_DIMENSIONS, DEFAULTS, MOST_CATEGORIES
from msnn_gui.qt.tabs.contexts.context_list import ContextList, Entry
from msnn_gui.qt.tabs.contexts.cs_plot import CsPlot
from msnn_gui.qt.tabs.contexts.state import ContextsState
from msnn_gui.qt.widgets.basic import button, column, explained, label, row, rule

# The setting, its title, the value of one step, and what it does.
SLIDERS = (
    ("contexts", "Contexts", 1, "How many contexts to look for. One that no region takes is dropped."),
    ("dimensions", "Length d", 10, "The length of the random index vectors. Longer ones interfere less."),
    ("nonzeros", "Non-zero ε", 2, "How many entries of an index vector are +1 or −1."),
)
AGREEMENT = (
    "Precision and recall of the classes that each feature's contexts are named after, against the classes of its"
    " images, and their harmonic mean. Measured on the labelled images, which also taught the parser."
)


class Sidebar(QWidget):
    def __init__(self, state: ContextsState) -> None:
        super().__init__()
        self._state = state
        self.contexts = explained(ContextList(), "Contexts", "Each context, with its number of regions")
        self.sliders = {name: QSlider(Qt.Orientation.Horizontal) for name, *_ in SLIDERS}
        self._values = {name: label(role="muted") for name in self.sliders}
        grid = QGridLayout()
        grid.setSpacing(6)
        for line, (name, title, step, tip) in enumerate(SLIDERS):
            slider = explained(self.sliders[name], title, tip)
            slider.valueChanged.connect(lambda value, name=name, step=step: state.adjust(**{name: value * step}))
            self._values[name].setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            self._values[name].setMinimumWidth(28)
            for position, part in enumerate((label(title), slider, self._values[name])):
                grid.addWidget(part, line, position)
        self.reset = button("Reset", "One context for each category, d = 300 and ε = 10", self._reset, "link")
        self.cs, self.plot = label(role="muted"), CsPlot(state)
        self.agreement = explained(label(role="muted"), "Precision, recall and F", AGREEMENT)
        controls = column(
            row(label("Grouping", "heading"), None, self.reset),
            grid,
            4,
            row(label("CS against d", "heading"), None, self.cs),
            self.plot,
            self.agreement,
            spacing=4,
            margins=(12, 6, 10, 10),
        )
        layout = column(6, self.contexts, rule(), controls, spacing=0)
        layout.setStretchFactor(self.contexts, 1)
        self.setLayout(layout)
        state.changed.connect(self._show_settings)
        state.exhibit_changed.connect(self._show_contexts)
        state.region_changed.connect(self._mark_context)

    def _reset(self) -> None:
        self._state.adjust(**vars(DEFAULTS))

    def _show_settings(self) -> None:
        exhibit, settings = self._state.exhibit, self._state.settings
        if not exhibit:
            return
        categories = len(exhibit.found.scenes.names) if exhibit.found.scenes else 0
        contexts = settings.contexts or categories or len(exhibit.names)
        limits = {
            "contexts": (1, min(MOST_CATEGORIES, max(60, 3 * categories, contexts))),
            "dimensions": (CURVE_DIMENSIONS[0], CURVE_DIMENSIONS[-1]),
            "nonzeros": (2, 40),
        }
        for name, _, step, _ in SLIDERS:
            value = getattr(settings, name) or contexts
            with QSignalBlocker(slider := self.sliders[name]):
                slider.setRange(limits[name][0] // step, limits[name][1] // step)
                slider.setValue(value // step)
            self._values[name].setText(str(value))
        self.reset.setEnabled(settings != DEFAULTS)

    def _show_contexts(self) -> None:
        exhibit = self._state.exhibit
        if not exhibit:
            return
        sizes = map(len, exhibit.shelves["region"])
        self.contexts.show_entries(
            [Entry(*entry) for entry in zip(range(len(exhibit.names)), exhibit.names, sizes, strict=True)]
        )
        self.cs.setText(f"now {exhibit.cs:.3f}" if math.isfinite(exhibit.cs) else "")
        self.agreement.setVisible(exhibit.agreement is not None)
        if exhibit.agreement:
            self.agreement.setText("Precision {:.2f} · Recall {:.2f} · F {:.2f}".format(*exhibit.agreement))
        self._mark_context()

    def _mark_context(self) -> None:
        if self._state.exhibit and self._state.region is not None:
            self.contexts.mark(self._state.exhibit.context(self._state.region))
