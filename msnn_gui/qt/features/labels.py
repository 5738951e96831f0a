"""Giving images another label than the one that Review suggests, and showing which labels were corrected."""

from typing import TYPE_CHECKING

from PySide6.QtWidgets import QComboBox, QDialog, QWidget

from msnn_gui.explore.review.labelling import CORRECTED
from msnn_gui.qt.commands.actions import command
from msnn_gui.qt.tabs.review.state import ReviewState
from msnn_gui.qt.widgets.basic import button, column, counted, explained, label, row, show_dialog

if TYPE_CHECKING:
    from msnn_gui.qt.window import MainWindow


def install(window: "MainWindow") -> None:
    session, state = window.session, ReviewState.of(window.session)
    tip = "Choose the label that the selection has in Review and in the exports. No file moves."
    change = command(window, "Change &label…", tip, lambda: show_dialog(LabelDialog(state, window)), "L")
    window.commands.add(change, "images", lambda: len(session.selection) and state.review and state.review.labels)
    window.browser.inspector.add_section("image", note := label(wrap=True))

    def describe() -> None:
        image = session.current_image
        corrections = (each for topic, each in session.edits.notes.items() if topic.startswith(CORRECTED))
        labels = [f"“{each[image]}”" for each in corrections if image is not None and image in each]
        note.setText(f"Label corrected to {' and '.join(labels)}")
        note.setVisible(bool(labels))

    for changed in (session.selection_changed, session.edits_changed):
        changed.connect(describe)


class LabelDialog(QDialog):
    def __init__(self, state: ReviewState, parent: QWidget) -> None:
        super().__init__(parent)
        review, session = state.review, state.session
        assert review and review.labels
        self._state, self._images = state, session.selection.tolist()
        self.labels = explained(QComboBox(), "Label", "Type the first letters to find one")
        self.labels.addItems(sorted(set(review.labels.values) - {""}, key=str.casefold))
        self.labels.setCurrentText(review.label_of(self._images[0]))
        self.save = button("Change", "Give them this label", self._save, "primary")
        self.save.setDefault(True)
        title = label(f"Label of {counted(len(self._images), 'image')}", "heading")
        buttons = row(None, button("Cancel", "Change nothing", self.reject), self.save)
        self.setLayout(column(title, self.labels, buttons, spacing=10, margins=(16, 14, 16, 14)))
        self.setWindowTitle("Change label")
        self.setMinimumWidth(360)
        session.renumbered.connect(self.reject)

    def _save(self) -> None:
        self._state.relabel(dict.fromkeys(self._images, self.labels.currentText()))
        self.accept()
