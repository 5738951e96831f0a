"""Choosing an export, agreeing to any overwriting, and seeing what was written."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QButtonGroup,
    QDialog,
    QFileDialog,
    QLineEdit,
    QRadioButton,
    QWidget,
)

from msnn_gui.errors import Cancelled
from msnn_gui.progress import Progress
from msnn_gui.project.arrangement import Group
from msnn_gui.project.exports import FORMATS
from msnn_gui.project.exports.model import Format
from msnn_gui.project.exports.writing import Export
from msnn_gui.qt.dialogs.export_options import OptionsForm, choice
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.session import Session
from msnn_gui.qt.tabs.review.state import ReviewState
from msnn_gui.qt.widgets.basic import button, column, counted, explained, framed, label, row, rule
from msnn_gui.qt.widgets.progress_strip import ProgressStrip
from msnn_gui.resources import sample_folder
from msnn_gui.workspace.exporting import plan_export

Result = TypeVar("Result")


class ExportDialog(QDialog):
    """Exports the clusters as they were when it opened. `groups` are the selected ones, if any."""

    last_format = next(iter(FORMATS))

    def __init__(
        self, session: Session, groups: Sequence[Group] = (), parent: QWidget | None = None, format_name: str = ""
    ) -> None:
        super().__init__(parent)
        assert session.result
        self.setWindowTitle("Export")
        self.setMinimumWidth(600)
        self._result, self._folder = session.result, session.result.collection.folder
        self._export: Export | None = None
        self._stopping = False
        self.job = Job(self)
        self.job.failed.connect(partial(self._say, warning=True))

        self._scopes = _scopes(session, groups)
        self.scope = choice(
            "What to export", "All that passes the filter, or what is selected", dict.fromkeys(self._scopes)
        )
        self.scope.setCurrentIndex(1 if len(groups) > 1 else 0)
        self.formats = {name: explained(QRadioButton(f.title), f.title, f.description) for name, f in FORMATS.items()}
        kinds: dict[str, list[QWidget]] = {}
        exclusive = QButtonGroup(self)
        for name, each in FORMATS.items():
            kind = "As one file" if each.suffix else "Beside the images" if each.beside_images else "As folders"
            kinds.setdefault(kind, []).append(self.formats[name])
            exclusive.addButton(self.formats[name])
        choices = row(*(column(label(kind, "heading"), *radios, None) for kind, radios in kinds.items()))
        self.formats[format_name or self.last_format].setChecked(True)
        exclusive.buttonToggled.connect(self._take_format)
        self._description = label(role="hint", wrap=True)
        self._description.setMinimumHeight(2 * self.fontMetrics().height())
        self._description.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.options = OptionsForm(session.result, *ReviewState.of(session).chosen_fields())
        self.destination = explained(QLineEdit(), "Destination", "The file or folder to write")
        browse = button("Choose…", "Pick the destination", self._browse)
        self._form = framed(
            column(
                *(label("Export", "heading"), self.scope, 8),
                *(choices, self._description, self.options, 6, None),
                *(label("To", "heading"), row(self.destination, browse)),
            )
        )

        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._progress = ProgressStrip(self.job)
        self._progress.cancel_button.hide()
        self.export_button = button("Export", "Write the files. Your images are not changed.", self._plan, "primary")
        self.export_button.setDefault(True)
        self.keep_button = button(
            "Keep them", "Write only the files that are not there yet", partial(self._write, False)
        )
        self.replace_button = button(
            "Replace", "Overwrite the files that exist, and remove the stale ones", partial(self._write, True)
        )
        self.stop_button = button("Stop", "Stop after the present file", self.reject)
        self.show_button = button("Open folder", "Open the destination in the file manager", self._open_folder)
        self.close_button = button("Close", "Close this dialog", self.reject)
        self._buttons = (self.keep_button, self.replace_button, self.stop_button, self.export_button)
        footer = row(self.show_button, None, self.close_button, *self._buttons)
        parts = (self._form, 4, self._progress, self.message, rule(), footer)
        self.setLayout(column(*parts, spacing=10, margins=(20, 18, 20, 16)))
        for changed in (self.destination.textChanged, self.scope.currentIndexChanged, self.options.changed):
            changed.connect(lambda: self._say(""))
        self._take_format()

    @property
    def format(self) -> Format:
        return next((FORMATS[name] for name, radio in self.formats.items() if radio.isChecked()), FORMATS["csv"])

    def reject(self) -> None:
        """An export under way is stopped first, so that the dialog can say what was written."""
        if self.job.busy:
            self._stopping = True
        else:
            super().reject()

    def _take_format(self) -> None:
        chosen = self.format
        self._description.setText(chosen.description)
        self.options.show_for(chosen)
        beside = self._folder.parent
        if self._folder == sample_folder().resolve() or not os.access(beside, os.W_OK):
            beside = Path.home()
        name = f"{self._folder.name} {'subset' if 'splits' in chosen.options else 'sorted'}{chosen.suffix}"
        self.destination.setText(str(self._folder if chosen.beside_images else beside / name))
        self._say("")

    def _browse(self) -> None:
        now, chosen = self.destination.text(), self.format
        if chosen.suffix:
            options = QFileDialog.Option.DontConfirmOverwrite  # this dialog asks
            path = QFileDialog.getSaveFileName(
                self, "Export to", now, f"{chosen.title} (*{chosen.suffix})", "", options
            )[0]
        else:
            path = QFileDialog.getExistingDirectory(self, "Export to", now)
        if path:
            self.destination.setText(path)

    def _plan(self) -> None:
        chosen, destination = self.format, Path(os.path.expanduser(self.destination.text().strip()))  # noqa: PTH111
        if not destination.is_absolute():
            self._say("Give the full path of the destination, or use Choose….", warning=True)
            return
        if chosen.suffix and not destination.suffix and not os.path.isdir(destination):  # noqa: PTH112
            destination = destination.with_suffix(chosen.suffix)
        ExportDialog.last_format = chosen.name
        scope = list(self._scopes.values())[self.scope.currentIndex()]
        self._work(partial(plan_export, self._result, chosen, destination, self.options.options(), **scope), self._ask)

    def _ask(self, export: Export | None) -> None:
        self._export = export
        if export is None:
            self._say("Stopped. Nothing was written.")
        elif not export.existing and not export.stale:
            self._write(overwrite=False)
        elif self.format.suffix:
            self._say(f"{export.existing[0]} already exists. Replace it?", True, (self.replace_button,))
        else:
            self._say(_question(export), True, self._buttons[:2])

    def _write(self, overwrite: bool) -> None:
        export = self._export
        assert export is not None

        def report(_: object) -> None:
            self._say(export.summary, warning=len(export.written) + export.skipped < len(export.outputs))
            self.show_button.setVisible(bool(export.written))

        self._work(lambda progress: export.run(progress, overwrite), report)

    def _work(self, work: Callable[[Progress], Result], done: Callable[[Result | None], None]) -> None:
        """Like a job, but `done` is called after Stop too, once the worker has really stopped."""

        def run(progress: Progress) -> Result | None:
            def report(stage: str, count: int, total: int) -> None:
                if self._stopping:
                    raise Cancelled
                progress.report(stage, count, total)

            with suppress(Cancelled):
                return work(Progress(report))
            return None

        self._stopping = False
        self._say("", buttons=(self.stop_button,))
        self._form.setEnabled(False)
        self.close_button.hide()
        self.job.start(run, done)

    def _say(self, text: str, warning: bool = False, buttons: Sequence[QWidget] = ()) -> None:
        self.message.setText(text)
        self.message.setVisible(bool(text))
        self.message.setProperty("role", "warning" if warning else "")
        self.style().polish(self.message)
        self._form.setEnabled(True)
        self.close_button.show()
        self.show_button.hide()
        for each in self._buttons:
            each.setVisible(each in (buttons or (self.export_button,)))
        if self.isVisible():  # a window does not grow by itself for text that wraps
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def _open_folder(self) -> None:
        assert self._export is not None
        place = self._export.destination
        QDesktopServices.openUrl(QUrl.fromLocalFile(place if place.is_dir() else place.parent))


def _question(export: Export) -> str:
    def example(paths: list[Path]) -> Path:
        return paths[0].relative_to(export.destination)

    sentences = []
    if export.existing:
        count = f"{len(export.existing):,} of the {len(export.outputs):,} files"
        sentences.append(f"{count} are there already, such as {example(export.existing)}.")
    if export.stale:
        count = counted(len(export.stale), "unchanged file")
        sentences.append(f"Replacing removes {count} that an earlier export left, such as {example(export.stale)}.")
    return " ".join(sentences)


def _scopes(session: Session, groups: Sequence[Group]) -> dict[str, dict[str, Any]]:
    """The arguments for `plan_export`, under a title."""
    assert session.collection
    if matches := session.matches:
        terms = " and ".join(term.title for term in matches.filter)
        scopes: dict[str, dict[str, Any]] = {f"The {counted(len(matches.images), 'image')} of the filter: {terms}": {}}
    else:
        scopes = {f"All {counted(len(session.collection.pictures), 'image')}": {}}
    if groups:
        title = f"Only “{groups[0].name[:50]}”" if len(groups) == 1 else f"The {len(groups):,} selected clusters"
        scopes[title] = {"groups": groups}
    if len(session.selection):
        scopes[f"Only the {counted(len(session.selection), 'selected image')}"] = {"images": session.selection}
    return scopes
