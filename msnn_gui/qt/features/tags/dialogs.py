"""Typing a tag with completion, and taking tags in from the files."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QStringListModel, Qt, Signal
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QDialog, QFileDialog, QFormLayout, QLineEdit, QWidget

from msnn_gui.errors import UserError
from msnn_gui.project.tags import importing
from msnn_gui.project.tags.paths import in_order, title_of
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import button, column, counted, explained, label, row
from msnn_gui.qt.widgets.rows import Rows, rows_view

HOW_TO_TYPE = "A slash nests a tag, as in Animals/Horses. Commas separate several."
TITLES = {importing.KEYWORDS: "Keywords in the files", "folder": "Subfolders"}


class TagEntry(QLineEdit):
    """Completes any part of a tag's path."""

    def __init__(self, session: Session, name: str, tip: str) -> None:
        super().__init__()
        explained(self, name, tip)
        self._session, self._paths = session, QStringListModel(self)
        completer = QCompleter(self._paths, self)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        self.setCompleter(completer)
        self.textEdited.connect(self._list_paths)

    def focusInEvent(self, event: QFocusEvent) -> None:
        self._list_paths()
        super().focusInEvent(event)

    def _list_paths(self) -> None:
        if (paths := in_order(self._session.edits.tags)) != self._paths.stringList():
            self._paths.setStringList(paths)


class TagDialog(QDialog):
    """Stays open while `act` raises `UserError` for what was typed."""

    def __init__(
        self, session: Session, parent: QWidget, title: str, advice: str, act: Callable[[str], object], text: str = ""
    ) -> None:
        super().__init__(parent)
        self._act, self.entry, self.problem = act, TagEntry(session, "Tag", advice), label(role="warning", wrap=True)
        self.entry.setText(text)
        self.entry.setSelection(start := text.rfind("/") + 1, len(text) - start)
        confirm = button("OK", title, self._confirm, "primary")
        confirm.setDefault(True)
        buttons = row(None, button("Cancel", "Change nothing", self.reject), confirm)
        parts = label(title, "heading", True), self.entry, label(advice, "muted", True), self.problem, buttons
        self.setLayout(column(*parts, margins=(16, 14, 16, 14)))
        self.problem.hide()
        self.setWindowTitle("Tags")
        self.setMinimumWidth(400)

    def _confirm(self) -> None:
        try:
            self._act(self.entry.text())
        except UserError as error:
            self.problem.setText(str(error))
            self.problem.show()
        else:
            self.accept()


class ImportDialog(QDialog):
    chosen = Signal(object)  # images by path

    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(parent)
        assert session.collection
        self._collection, self._tagged, self.job = session.collection, importing.Tagged(), Job(self)
        self.origin = explained(QComboBox(), "Take from", "Where the tags come from")
        for field in importing.offered(self._collection):
            self.origin.addItem(TITLES.get(field.name, f"The field “{field.name}”"), field.name)
        self.under = TagEntry(session, "Put under", "A tag to hold the new ones")
        self.under.setPlaceholderText("The top level")
        self.rows, self.summary = Rows("Tag", "Images"), label(role="muted", wrap=True)
        self.confirm = button("Import", "Add these tags. You can undo it.", self._import, "primary")
        self.confirm.setDefault(True)
        origins = row(self.origin, button("A table…", "Choose a table of files and labels", self._choose_table))
        origins.setStretch(0, 1)
        form = QFormLayout()
        form.addRow("Take from", origins)
        form.addRow("Put under", self.under)
        buttons = row(self.summary, button("Cancel", "Change nothing", self.reject), self.confirm)
        buttons.setStretch(0, 1)
        preview = rows_view(self.rows, "Tags to add", "Each tag, and how many images get it", 340)
        self.setLayout(column(form, preview, buttons, spacing=10, margins=(16, 14, 16, 14)))
        self.setWindowTitle("Import tags")
        self.resize(500, 420)
        self.origin.currentIndexChanged.connect(self._preview)
        self.under.textChanged.connect(self._preview)
        self.job.failed.connect(self._refuse)
        self.finished.connect(self.job.cancel)
        session.collection_changed.connect(self.reject)
        self._preview()

    def add_table(self, path: Path) -> None:
        self.origin.addItem(path.name, path)
        self.origin.setCurrentIndex(self.origin.count() - 1)

    def _choose_table(self) -> None:
        kinds = "Tables (*.csv *.tsv *.xlsx *.json *.jsonl);;All files (*)"
        if name := QFileDialog.getOpenFileName(self, "A table of labels", str(self._collection.folder), kinds)[0]:
            self.add_table(Path(name))

    def _preview(self) -> None:
        collection, origin, under = self._collection, self.origin.currentData(), self.under.text().strip()
        self.confirm.setEnabled(False)
        if origin is None:
            self._refuse("These images have no keywords or subfolders. You can choose a table of files and labels.")
        elif isinstance(origin, Path):
            self.job.start(lambda _: importing.from_table(collection, origin, under), self._show)
        else:
            self.job.start(lambda _: importing.from_field(collection, origin, under), self._show)

    def _show(self, tagged: importing.Tagged) -> None:
        self._tagged = tagged
        self.rows.show([(title_of(path), f"{len(tagged[path]):,}") for path in sorted(tagged, key=str.casefold)])
        self.summary.setText(counted(len(tagged), "tag"))
        self.confirm.setEnabled(True)

    def _refuse(self, reason: str) -> None:
        self.rows.show([])
        self.summary.setText(reason)

    def _import(self) -> None:
        self.accept()
        self.chosen.emit(self._tagged)
