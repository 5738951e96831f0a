"""The files that were skipped, the captions that reached no image, and the values that could not be read."""

from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QWidget

from msnn_gui.collection.model import Collection
from msnn_gui.qt.widgets.basic import EmptyState, button, column, counted, label, row
from msnn_gui.qt.widgets.rows import Rows, rows_view

MOST_VALUES = 5000


def problem_count(collection: Collection) -> int:
    return len(collection.skipped) + collection.captions.unmatched_count + collection.fields.flaw_count


class ProblemsPanel(QWidget):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.rows = Rows("File", "Problem")
        self.summary = label(wrap=True)
        self.copy_button = button("Copy list", "Copy every row, for a spreadsheet or a message", self._copy)
        self._table = rows_view(self.rows, "Problems", "What was left out, and why", 260)
        self._empty = EmptyState()
        self._empty.say("No problems", "Every image was read, and every caption found its image.", "tick")
        heading = row(self.summary, self.copy_button)
        heading.setStretch(0, 1)
        self.setLayout(column(heading, self._table, self._empty, margins=(14, 12, 14, 12)))
        self.show_collection(None)

    def show_collection(self, collection: Collection | None) -> None:
        rows: list[tuple[str, str]] = []
        sentences = []
        if collection and collection.skipped:
            rows += [(entry.file, f"Skipped: {entry.reason}") for entry in collection.skipped]
            sentences.append(f"{counted(len(rows), 'file')} skipped.")
        if collection and (report := collection.captions).unmatched:
            rows += [(entry.place, f"Caption not used: {entry.problem}") for entry in report.unmatched]
            sentences.append(f"{counted(report.unmatched_count, 'caption')} not used.")
            if report.unmatched_count > len(report.unmatched):
                sentences.append(f"The first {len(report.unmatched):,} are listed.")
        if collection and (count := collection.fields.flaw_count):
            rows += [(file, f"Value not read: {problem}") for file, problem in collection.unread_values(MOST_VALUES)]
            sentences.append(f"{counted(count, 'value')} not read in full.")
        self.rows.show(rows)
        self.summary.setText(" ".join(sentences))
        for part in (self.summary, self.copy_button, self._table):
            part.setVisible(bool(rows))
        self._empty.setVisible(not rows)

    def _copy(self) -> None:
        # Each line starts with our own words, so that a spreadsheet takes no file name for a formula.
        lines = (" ".join(f"{problem}, in {file}".split()) for file, problem in self.rows.rows)
        QGuiApplication.clipboard().setText("\n".join(lines))
