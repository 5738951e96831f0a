"""Correcting captions: the selection's, or many by find and replace."""

import os
from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QFormLayout, QLineEdit, QPlainTextEdit, QWidget

from msnn_gui.project import captions
from msnn_gui.project.edits import CAPTION
from msnn_gui.qt.commands.actions import button_for, command
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.session import Session
from msnn_gui.qt.widgets.basic import button, column, counted, explained, framed, label, row, show_dialog
from msnn_gui.qt.widgets.rows import Rows, rows_view

if TYPE_CHECKING:
    from msnn_gui.qt.window import MainWindow

MOST_PREVIEWED = 500
NEVER_IN_FILES = "Corrections are kept with your edits. No image file is changed."


def install(window: "MainWindow") -> None:
    session, add = window.session, partial(command, window)
    edit = add(
        "Edit caption…",
        "Correct the caption of the selection",
        lambda: show_dialog(CaptionDialog(session, window)),
        "E",
    )
    replace = add(
        "Replace in captions…",
        "Find some words in the captions, and replace them",
        lambda: show_dialog(ReplaceDialog(session, window)),
        "Ctrl+Shift+H",
    )
    window.commands.add(edit, "images", lambda: len(session.selection))
    window.menus["Edit"].addAction(replace)
    replace.setEnabled(False)
    link, note = button_for(edit, "Edit caption", "link"), label(role="hint")
    window.browser.inspector.add_below_caption(framed(row(link, note, None, spacing=2)))

    def describe() -> None:
        image, collection = session.current_image, session.collection
        replace.setEnabled(collection is not None)
        if collection and image is not None:
            one = "Edit caption" if collection.pictures[image].caption else "Add a caption"
            link.setText(one if len(session.selection) == 1 else "Edit captions")
            note.setText("corrected" if image in session.edits.notes.get(CAPTION, {}) else "")

    for changed in (session.selection_changed, session.changed):
        changed.connect(describe)


class _Correcting(QDialog):
    def __init__(self, session: Session, parent: QWidget, title: str) -> None:
        super().__init__(parent)
        assert session.collection
        self._session, self._collection = session, session.collection
        self.setWindowTitle(title)
        session.renumbered.connect(self.reject)

    def _correct(self, changes: Mapping[int, str | None]) -> None:
        report = f"Changed {counted(len(changes), 'caption')}"
        if not changes or self._session.edit("Edit captions", lambda edits: captions.correct(edits, changes), report):
            self.accept()


class CaptionDialog(_Correcting):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Edit caption")
        pictures, self._images = self._collection.pictures, session.selection.tolist()
        present = {pictures[image].caption for image in self._images}
        self.text = explained(QPlainTextEdit(tabChangesFocus=True), "Caption", "The new caption")
        self.text.setPlainText(min(present) if len(present) == 1 else "")
        self.text.setPlaceholderText("Their captions differ. This replaces them all." if len(present) > 1 else "")
        self.text.moveCursor(self.text.textCursor().MoveOperation.End)
        corrected = [image for image in self._images if image in session.edits.notes.get(CAPTION, {})]
        revert = partial(self._correct, dict.fromkeys(corrected))
        self.revert = button("Use the original", "Forget the correction, and use what the files say", revert, "link")
        self.revert.setEnabled(bool(corrected))
        self.save = button("Save", "Keep this caption (Ctrl+Enter)", self._save, "primary")
        self.save.setShortcut(QKeySequence("Ctrl+Return"))
        self.save.setEnabled(len(present) == 1)
        self.text.textChanged.connect(lambda: self.save.setEnabled(True))
        title = pictures[self._images[0]].file if len(self._images) == 1 else counted(len(self._images), "image")
        buttons = row(self.revert, None, button("Cancel", "Change nothing", self.reject), self.save)
        parts = label(title, "heading", True), self.text, label(NEVER_IN_FILES, "muted", True), buttons
        self.setLayout(column(*parts, margins=(16, 14, 16, 14)))
        self.resize(480, 260)

    def _save(self) -> None:
        text, pictures = self.text.toPlainText().strip(), self._collection.pictures
        self._correct({image: text for image in self._images if pictures[image].caption != text})


class ReplaceDialog(_Correcting):
    def __init__(self, session: Session, parent: QWidget) -> None:
        super().__init__(session, parent, "Replace in captions")
        self._changes: dict[int, str] = {}
        self.job = Job(self)
        self.old = explained(QLineEdit(), "Find", "The text to look for")
        self.new = explained(QLineEdit(), "Replace with", "Leave it empty to delete the text")
        self.match_case = explained(QCheckBox("Match case"), "Match case", "Tell capitals from small letters")
        self.whole_words = explained(QCheckBox("Whole words"), "Whole words", "Not as a part of a longer word")
        self.scope = explained(QComboBox(), "In", "Whose captions to change")
        selected, filtered = session.chosen_images(), session.matches.images if session.matches else ()
        scopes = {"The selection": selected, "What the filter shows": filtered}
        scopes["The whole folder"] = np.arange(len(self._collection.pictures), dtype=np.int32)
        self._scopes = [images for images in scopes.values() if len(images)]
        self.scope.addItems([f"{name} ({len(images):,})" for name, images in scopes.items() if len(images)])
        self.scope.setCurrentIndex(int(len(selected) == 1))  # one image is where the person is, and hardly a choice
        self.rows, self.summary = Rows("Image", "Now", "After"), label(NEVER_IN_FILES, "muted", wrap=True)
        self.confirm = button("Replace", "Change these captions", lambda: self._correct(self._changes), "primary")
        self.confirm.setDefault(True)
        form = QFormLayout()
        for title, part in (("Find", self.old), ("Replace with", self.new)):
            form.addRow(title, part)
        form.addRow("In", row(self.scope, 8, self.match_case, self.whole_words, None))
        buttons = row(self.summary, button("Cancel", "Change nothing", self.reject), self.confirm)
        buttons.setStretch(0, 1)
        preview = rows_view(self.rows, "Changes", "Each caption that would change", 130, 290)
        self.setLayout(column(form, preview, buttons, spacing=10, margins=(16, 14, 16, 14)))
        self.resize(760, 440)
        typed, ticked = (
            (self.old.textChanged, self.new.textChanged),
            (self.match_case.toggled, self.whole_words.toggled),
        )
        for changed in (*typed, *ticked, self.scope.currentIndexChanged):
            changed.connect(self._preview)
        self.finished.connect(self.job.cancel)
        self._show({})

    def _preview(self) -> None:
        collection, images, old = self._collection, self._scopes[self.scope.currentIndex()], self.old.text()
        options = self.new.text(), self.match_case.isChecked(), self.whole_words.isChecked()
        self.confirm.setEnabled(False)
        self.job.start(lambda _: captions.replaced(collection, images, old, *options) if old else {}, self._show)

    def _show(self, changes: dict[int, str]) -> None:
        self._changes, pictures = changes, self._collection.pictures
        first = list(changes)[:MOST_PREVIEWED]
        self.rows.show(
            [(pictures[image].file, *_from_change(pictures[image].caption, changes[image])) for image in first]
        )
        self.summary.setText(f"{counted(len(changes), 'caption')} would change." if self.old.text() else NEVER_IN_FILES)
        self.confirm.setEnabled(bool(changes))


def _from_change(before: str, after: str) -> tuple[str, str]:
    """Both texts from just before they first differ, so that the change shows in a narrow column."""
    start = before.rfind(" ", 0, max(len(os.path.commonprefix([before, after])) - 12, 0)) + 1
    return "…" * bool(start) + before[start:], "…" * bool(start) + after[start:]
