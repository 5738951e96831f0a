"""Choose where captions come from, and see the result before keeping it."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QFileDialog,
    QFormLayout,
    QWidget,
)

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import CaptionChoice, Collection
from msnn_gui.progress import Progress
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.widgets.basic import button, column, counted, explained, label, row
from msnn_gui.qt.widgets.rows import Rows, rows_view
from msnn_gui.qt.widgets.ticks import Ticks

if TYPE_CHECKING:
    from msnn_gui.collection.preview import Columns, Preview

FILTER = "Tables (*.csv *.tsv *.txt *.xlsx *.json *.jsonl *.token);;All files (*)"
ICON_SIDE = 36
_NO_TABLE, _FIRST_TABLE = 1, 2  # positions in the list of sources


class CaptionsDialog(QDialog):
    """After it is accepted, open the folder again with `choice()`."""

    def __init__(self, collection: Collection, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Captions")
        self._collection, self._cache = collection, Cache()
        self._tables: list[Path] = []
        self._job = Job(self)

        self.source = explained(QComboBox(), "Captions from", "A table, or the files beside and inside the images")
        self.source.addItems(["Whatever is found in the folder", "Only files beside the images, and their metadata"])
        self.source.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.file_column = explained(QComboBox(), "File names in", "The column that names the images")
        self.caption_columns = Ticks("the ticked columns are joined into one caption")
        self.use_names = explained(
            QCheckBox("Also use the words in file and folder names"),
            "Use file and folder names",
            "Helps where names say what the pictures show, such as Trips/Rome/colosseum.jpg",
        )
        self.rows = Rows("Image", "Caption")
        self.status, self.warning = label(role="muted", wrap=True), label(role="warning", wrap=True)
        self.use_button = button("Use these captions", "Group the images with these captions", self.accept, "primary")
        self.use_button.setDefault(True)
        self._lay_out()

        choice = collection.choice
        for path in collection.captions.tables:
            self._position_of(path)
        # With a question open, start on one of the candidates, so that there is something to compare.
        start = choice.file or (self._tables[0] if collection.captions.question and self._tables else None)
        self.source.setCurrentIndex(self._position_of(start) if start else int(choice.ignore_tables))
        self.use_names.setChecked(choice.use_names)
        self.source.currentIndexChanged.connect(self._take_source)
        self.file_column.activated.connect(self._take_change)
        self.caption_columns.changed.connect(self._take_change)
        self.use_names.toggled.connect(self._take_change)
        self.finished.connect(self._job.cancel)
        self._preview(replace(choice, file=start, is_recalled=False))

    def choice(self) -> CaptionChoice:
        position = self.source.currentIndex()
        return CaptionChoice(
            file=self._tables[position - _FIRST_TABLE] if position >= _FIRST_TABLE else None,
            file_column=self.file_column.currentText() or None,
            caption_columns=self.caption_columns.ticked(),
            use_names=self.use_names.isChecked(),
            ignore_tables=position == _NO_TABLE,
        )

    def choose_file(self, path: Path) -> None:
        self.source.setCurrentIndex(self._position_of(path))

    def _lay_out(self) -> None:
        browse = button("Other file…", "Choose a CSV, TSV, xlsx or JSON file anywhere", self._browse)
        sources = row(self.source, browse)
        sources.setStretch(0, 1)
        self._form = QFormLayout()
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.addRow("Captions from", sources)
        self._form.addRow("File names in", self.file_column)
        self._form.addRow("Captions in", self.caption_columns)
        self._form.addRow("", self.use_names)
        table = rows_view(self.rows, "Preview", "Some of the images, with the captions that they would get", 230)
        table.setIconSize(QSize(ICON_SIDE, ICON_SIDE))
        table.verticalHeader().setDefaultSectionSize(ICON_SIDE + 6)
        question = label(self._collection.captions.question, "heading", wrap=True)
        buttons = row(None, button("Cancel", "Keep the captions as they are", self.reject), self.use_button)
        parts = (question, self._form, table, self.status, self.warning, buttons)
        self.setLayout(column(*parts, spacing=10, margins=(20, 18, 20, 16)))
        question.setVisible(bool(question.text()))
        self._show_columns(None)
        self.resize(760, 600)

    def _position_of(self, table: Path) -> int:
        if table not in self._tables:
            self._tables.append(table)
            folder = self._collection.folder
            self.source.addItem(str(table.relative_to(folder) if table.is_relative_to(folder) else table))
        return _FIRST_TABLE + self._tables.index(table)

    def _browse(self) -> None:
        name, _ = QFileDialog.getOpenFileName(self, "Choose a table of captions", str(self._collection.folder), FILTER)
        if name:
            self.choose_file(Path(name))

    def _take_source(self) -> None:
        self._show_columns(None)
        self._take_change()

    def _take_change(self) -> None:
        self._preview(self.choice())

    def _preview(self, choice: CaptionChoice) -> None:
        collection, cache = self._collection, self._cache

        def work(progress: Progress) -> "Preview":
            from msnn_gui.collection.preview import preview

            return preview(collection, choice, cache, progress)

        self.use_button.setEnabled(False)
        self.status.setText("Reading…")
        self._warn("")
        self._job.start(work, self._show_preview)

    def _show_preview(self, preview: "Preview") -> None:
        for path in preview.tables_nearby:
            self._position_of(path)
        if not self.caption_columns.ticked():  # the columns that were worked out
            self._show_columns(preview.columns)
        icons = [_icon(jpeg) for _, jpeg in preview.examples]
        self.rows.show([(picture.file, picture.caption) for picture, _ in preview.examples], icons)
        report = preview.report
        self.status.setText(f"{report.summary(len(self._collection.pictures))}.")
        self._warn(preview.fault or report.question)
        if report.unmatched and not report.question:
            self._warn(f"{counted(report.unmatched_count, 'caption')} not used. The first is {report.unmatched[0]}.")
        self.use_button.setEnabled(not preview.fault and not report.question)

    def _show_columns(self, columns: "Columns | None") -> None:
        self.file_column.clear()
        self.caption_columns.offer([])
        for field in (self.file_column, self.caption_columns):
            self._form.setRowVisible(field, columns is not None)
        if columns:
            self.file_column.addItems(columns.headings)
            self.file_column.setCurrentIndex(columns.file)
            self.caption_columns.offer(columns.headings, columns.captions)
            order = [self.file_column, *self.caption_columns.boxes.values(), self.use_names]
            for before, after in pairwise(order):
                self.setTabOrder(before, after)

    def _warn(self, message: str) -> None:
        self.warning.setText(message)
        self.warning.setVisible(bool(message))


def _icon(jpeg: bytes) -> QIcon:
    """Square, so that the names line up."""
    pixmap = QPixmap()
    pixmap.loadFromData(jpeg)
    side = min(pixmap.width(), pixmap.height())
    return QIcon(pixmap.copy((pixmap.width() - side) // 2, (pixmap.height() - side) // 2, side, side))
