"""The live controls: θ and the k range, each with number boxes and a hint."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDoubleSpinBox, QFrame, QSpinBox

from msnn_gui.clustering.methods import METHODS
from msnn_gui.clustering.result import Controls
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import ElidedLabel, column, explained, icon_button, label, row
from msnn_gui.qt.widgets.log_slider import LogSlider
from msnn_gui.workspace.branches import details, without_detail

THETA_DECIMALS = 3


class SliderBar(QFrame):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.theta, self.sizes = LogSlider(1, THETA_DECIMALS), LogSlider(2, 0)
        self.theta_box = QDoubleSpinBox(
            decimals=THETA_DECIMALS, stepType=QDoubleSpinBox.StepType.AdaptiveDecimalStepType
        )
        self.smallest_box = explained(QSpinBox(), "Smallest cluster", "The fewest images that a cluster may have")
        self.largest_box = explained(QSpinBox(), "Largest cluster", "The most images that a cluster may have")
        self._boxes = self.theta_box, self.smallest_box, self.largest_box
        self.reset_button = icon_button("refresh", "Reset sliders", "Back to the defaults", self._reset)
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
        for changed in (session.scores_changed, session.request_changed, session.edits_changed):
            changed.connect(self._show_request)
        self._method = ""
        self._show_request()

    def _show_request(self) -> None:
        runner = self._session.runner
        controls, scored = runner.controls, runner.scored
        if self._method != runner.method:
            self._method, method = runner.method, METHODS[runner.method]
            self._theta_name.setText("Overlap θ" if runner.method == "paper" else "Detail θ")
            self._theta_hint.setText(method.theta_hint)
            self._sizes_hint.setText(method.k_hint)
            explained(self.theta, "Theta", method.theta_hint)
            explained(self.theta_box, "Theta value", method.theta_hint)
            explained(self.sizes, "Cluster size range", method.k_hint)
            self.theta.limits, self.sizes.limits = method.theta_limits, (2, 200)
            self._show(Controls(method.theta, 10, 200))
        if controls and scored:
            self.sizes.limits = scored.scores.limits
            self._show(controls)
            self.reset_button.setEnabled(controls != scored.scores.defaults or bool(details(self._session.edits)))
        self.setEnabled(controls is not None)

    def _reset(self) -> None:
        if details(self._session.edits):
            self._session.edit("Reset the branches", without_detail)
        self._session.choose(theta=None, k_min=None, k_max=None)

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

    def _take_sliders(self) -> None:
        self._take(Controls(self.theta.values[0], round(self.sizes.values[0]), round(self.sizes.values[1])))

    def _take_boxes(self) -> None:
        smallest, largest = self.smallest_box.value(), self.largest_box.value()
        if smallest > largest:  # the box that was typed in pushes the other
            smallest = largest = smallest if smallest != self.sizes.values[0] else largest
        self._take(Controls(self.theta_box.value(), smallest, largest))

    def _take(self, controls: Controls) -> None:
        """Only what was moved is a choice. The far end of the k range means no limit, however the folder grows."""
        before, scored = self._session.runner.controls, self._session.runner.scored
        if before is None or scored is None:
            return
        shown = {"theta": before.theta, "k_min": before.k_min, "k_max": min(before.k_max, self.sizes.limits[1])}
        moved = {name: getattr(controls, name) for name in shown if getattr(controls, name) != shown[name]}
        if moved.get("k_max") == self.sizes.limits[1] <= scored.scores.defaults.k_max:
            moved["k_max"] = None
        self._session.choose(**moved)
