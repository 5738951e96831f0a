"""What teaches the parser, how scenes and regions are compared, and Export."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QComboBox, QFileDialog, QFrame, QMenu

from msnn_gui.contexts.settings import DESCRIPTORS, PARSERS
from msnn_gui.progress import Progress
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.tabs.contexts.choices import TEACHERS
from msnn_gui.qt.tabs.contexts.state import ContextsState
from msnn_gui.qt.widgets.basic import button, explained, label, row, tooltip

EXPORTS = {
    "": ("Tables…", "contexts.json, and regions.csv with a row for each region"),
    "masks": ("Tables and masks…", "Also a PNG for each image, whose pixel values number its regions"),
    "cut-outs": ("Tables and cut-outs…", "Also a folder for each context, with its regions as transparent PNGs"),
}


class Toolbar(QFrame):
    def __init__(self, state: ContextsState) -> None:
        super().__init__()
        self._state, self.job = state, Job(self)
        self.setProperty("role", "bar")
        self.teacher = _choice(TEACHERS, "Learn from", "Where the scene parser gets its categories and examples")
        self.parser = _choice(PARSERS, "Scenes by", "How the parser compares images. Subject needs regions by subject.")
        self.descriptor = _choice(DESCRIPTORS, "Regions by", "How regions are compared. Subject needs DINOv2 (88 MB).")
        self.teacher.activated.connect(self._choose_teacher)
        self.parser.activated.connect(lambda: state.choose_parser(self.parser.currentData()))
        self.descriptor.activated.connect(lambda: state.choose_descriptor(self.descriptor.currentData()))
        self.export = button(
            "Export regions", "Write regions and contexts in a new folder", lambda: None, icon="export"
        )
        menu = QMenu(self, toolTipsVisible=True)
        for extra, (title, tip) in EXPORTS.items():
            menu.addAction(title, partial(self._export, extra)).setToolTip(tooltip(tip))
        self.export.setMenu(menu)
        choices = [
            row(label(box.accessibleName(), "muted"), box, spacing=6)
            for box in (self.teacher, self.parser, self.descriptor)
        ]
        self.resume = button("Continue", "What is shown does not follow these choices yet", state.resume, "link")
        self.setLayout(
            row(
                *choices,
                self.resume,
                None,
                self.export,
                spacing=16,
                margins=(14, 7, 12, 7),
            )
        )
        self.job.failed.connect(state.warned)
        state.changed.connect(self._show_choices)

    def _show_choices(self) -> None:
        state, by_subject = self._state, self._state.descriptor == "subject"
        teachers = self.teacher.model()
        assert isinstance(teachers, QStandardItemModel)
        teachers.item(self.teacher.findData("subfolders")).setEnabled(bool(state.labels.get("subfolders")))
        self.teacher.setItemText(
            self.teacher.findData("table"), f"{state.table.name}…" if state.table else TEACHERS["table"]
        )
        shown = (state.teacher, state.parser if by_subject else "pyramid", state.descriptor)
        for box, key in zip((self.teacher, self.parser, self.descriptor), shown, strict=True):
            if not box.view().isVisible():
                box.setCurrentIndex(box.findData(key))
        self.parser.setEnabled(by_subject)
        self.export.setEnabled(state.exhibit is not None)
        self.resume.setVisible(state.stopped and state.exhibit is not None)

    def _choose_teacher(self) -> None:
        collection, teacher = self._state.session.collection, self.teacher.currentData()
        self._state.warned.emit("")
        if teacher != "table":
            self._state.choose_teacher(teacher)
        elif collection:
            start = str(self._state.table or collection.folder)
            kinds = "Tables of file and label (*.csv *.tsv *.txt *.xlsx);;All files (*)"
            if path := QFileDialog.getOpenFileName(self, "Choose a labels table", start, kinds)[0]:
                self._state.choose_table(Path(path))
        self._show_choices()

    def _export(self, extra: str) -> None:
        if not (exhibit := self._state.exhibit):
            return
        start = str(exhibit.regions.collection.folder.parent)
        parent = QFileDialog.getExistingDirectory(self, "Export into a new folder inside…", start)

        def write(progress: Progress) -> tuple[str, bool]:
            from msnn_gui.context_exports import export_folder

            progress.report("Exporting")
            export = export_folder(exhibit.found, Path(parent), extra)
            export.run(progress)
            return export.summary, bool(export.failures)

        def tell(outcome: tuple[str, bool]) -> None:
            (self._state.warned if outcome[1] else self._state.session.notified).emit(outcome[0])

        if parent:
            self.job.follow(write, tell)


def _choice(options: dict[str, str], name: str, tip: str) -> QComboBox:
    box = explained(QComboBox(), name, tip)
    for key, title in options.items():
        box.addItem(title, key)
    return box
