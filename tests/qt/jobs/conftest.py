"""Whole jobs, from opening a folder to handing something over, with a refresh or a restart on the way."""

import pytest
from PySide6.QtWidgets import QApplication

from msnn_gui.qt.features.fields.panel import FieldsPanel
from msnn_gui.qt.jobs import Job


class Steps:
    """What the jobs have in common."""

    def __init__(self, user):
        self.user = user

    def finish(self):
        self.user.wait_for(lambda: not any(job.busy for job in self.user.window.findChildren(Job)))
        self.user.settle()

    def type_in_dialog(self, text, key="Return"):
        self.user.dialog()
        self.user.press("Ctrl+A")
        self.user.type(text)
        if popup := QApplication.activePopupWidget():
            popup.close()
        self.user.dialog()
        self.user.press(key)
        self.user.wait_for(lambda: not QApplication.activeModalWidget())
        self.user.activate()

    def select(self, *files):
        known = [picture.file for picture in self.user.session.collection.pictures]
        self.user.session.select_images([known.index(file) for file in files])
        self.user.grid.setFocus()
        self.user.settle()

    def tag(self, text):
        self.user.press("T")
        self.type_in_dialog(text)

    def tagged(self, path):
        return sorted(self.user.files(self.user.session.edits.tags[path].images))

    def field(self, name):
        self.user.browser.side.sections["Fields"].set_open(True)
        section = self.user.window.findChild(FieldsPanel).sections[name]
        section.set_open(True)
        self.user.settle()
        return section.chooser

    def review(self, kind):
        panel = self.user.browser.page("Review")
        self.finish()
        self.user.click(panel.tabs[kind])
        return panel

    def export(self, name, destination=None, ticks=(), **choices):
        """Returns what the dialog says."""
        self.user.press("Ctrl+E")
        dialog = self.user.dialog()
        self.user.click(dialog.formats[name])
        for option, text in choices.items():
            self.user.choose(getattr(dialog.options, option), text)
        for option in ticks:
            self.user.click(dialog.options.ticks[option])
        if destination:
            dialog.destination.setText(str(destination))
        self.user.click(dialog.export_button)
        self.user.wait_for(lambda: dialog.message.text() and not dialog.job.busy)
        said = dialog.message.text()
        self.user.click(dialog.close_button)
        self.user.activate()
        return said


@pytest.fixture
def steps(user, monkeypatch):
    monkeypatch.setattr("msnn_gui.qt.dialogs.export.ExportDialog.last_format", "folders")
    return Steps(user)
