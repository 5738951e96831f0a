"""The live controls: θ and the k range, each with number boxes and a hint."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QFrame, QSpinBox

from msnn_gui.clustering.methods import METHODS
from msnn_gui.clustering.result import Controls
from msnn_gui.qt.grouper import Grouper
from msnn_gui.qt.widgets.basic import ElidedLabel, column, explained, icon_button, label, row
from msnn_gui.qt.widgets.log_slider import LogSlider
from msnn_gui.qt.workspace import Workspace

THETA_DECIMALS = 3


class SliderBar(QFrame):
    def __init__(self, workspace: Workspace, grouper: Grouper) -> None:
        super().__init__()
        self._workspace, self._grouper = workspace, grouper
        self.theta, self.sizes = LogSlider(1, THETA_DECIMALS), LogSlider(2, 0)
        self.theta_box = QDoubleSpinBox(
            decimals=THETA_DECIMALS, stepType=QDoubleSpinBox.StepType.AdaptiveDecimalStepType
        )
        self.smallest_box = explained(QSpinBox(), "Smallest cluster", "The fewest images that a cluster may have")
        self.largest_box = explained(QSpinBox(), "Largest cluster", "The most images that a cluster may have")
        self._boxes = self.theta_box, self.smallest_box, self.largest_box
        self.reset_button = icon_button(
            "refresh", "Reset sliders", "Back to the defaults", lambda: grouper.set_controls(None)
        )
        self._theta_hint, self._sizes_hint = ElidedLabel(role="hint"), ElidedLabel(role="hint")
        self._theta_name = label(role="heading")
        for box in self._boxes:
            box.setKeyboardTracking(False)
            box.setCorrectionMode(QSpinBox.CorrectionMode.CorrectToNearestValue)
            box.setButtonSymbols(QSpinBox.ButtonSymbols.NoButtons)
            box.setAlignment(Qt.AlignmentFlag.AlignCenter)
            box.setFixedWidth(self.fontMetrics().horizontalAdvance("000000") + 14)
            box.valueChanged.connect(self._take_boxes)
        theta = column(row(self._theta_name, None, self.theta_box), self.theta, self._theta_hint, spacing=1)
        size_boxes = row(
            label("Size k", "heading"), None, self.smallest_box, label("to", "muted"), self.largest_box, spacing=6
        )
        sizes = column(size_boxes, self.sizes, self._sizes_hint, spacing=1)
        layout = row(theta, 18, sizes, self.reset_button, margins=(16, 7, 8, 7))
        layout.setStretch(0, 1)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.setProperty("role", "strip")
        self.theta.moved.connect(self._take_sliders)
        self.sizes.moved.connect(self._take_sliders)
        workspace.scores_changed.connect(self._show_scores)
        grouper.controls_replaced.connect(self._show_scores)
        grouper.changed.connect(lambda: self.setEnabled(grouper.is_adjustable))
        self.setEnabled(False)
        self._show_scores()

    def _show_scores(self) -> None:
        scores = self._workspace.scores
        name = scores.method if scores else self._grouper.method
        method = METHODS[name]
        self._theta_name.setText("Overlap θ" if name == "paper" else "Detail θ")
        self._theta_hint.setText(method.theta_hint)
        self._sizes_hint.setText(method.k_hint)
        explained(self.theta, "Theta", method.theta_hint)
        explained(self.theta_box, "Theta value", method.theta_hint)
        explained(self.sizes, "Cluster size range", method.k_hint)
        self.theta.limits, self.sizes.limits = method.theta_limits, scores.limits if scores else (2, 200)
        self._show(self._grouper.controls or Controls(method.theta, 10, 200))

    def _show(self, controls: Controls) -> None:
        self.theta.show_values(controls.theta)
        self.sizes.show_values(controls.k_min, controls.k_max)
        shown = zip(
            self._boxes, (self.theta, self.sizes, self.sizes), (*self.theta.values, *self.sizes.values), strict=True
        )
        for box, slider, value in shown:
            box.blockSignals(True)
            box.setRange(*slider.limits)  # type: ignore[attr-defined]
            box.setValue(value)  # type: ignore[attr-defined]
            box.blockSignals(False)
        self.reset_button.setEnabled(self._grouper.is_adjusted)

    def _take_sliders(self) -> None:
        self._take(Controls(self.theta.values[0], *map(round, self.sizes.values)))

    def _take_boxes(self) -> None:
        smallest, largest = self.smallest_box.value(), self.largest_box.value()
        if smallest > largest:  # the box that was typed in pushes the other
            smallest = largest = smallest if smallest != self.sizes.values[0] else largest
        self._take(Controls(self.theta_box.value(), smallest, largest))

    def _take(self, controls: Controls) -> None:
        self._grouper.set_controls(controls)
        self._show(controls)
