import threading
from dataclasses import replace

import pytest
from PySide6.QtCore import Qt

from msnn_gui.project.exports import FORMATS
from msnn_gui.project.exports.model import Output
from msnn_gui.qt.dialogs.export import ExportDialog


@pytest.fixture
def dialog(shown, session):
    return shown(ExportDialog(session, session.arrangement.groups[:2]))


@pytest.fixture
def click(qtbot, settle, dialog):
    def click(button):
        assert button.isVisible()
        qtbot.mouseClick(button, Qt.MouseButton.LeftButton)
        settle(dialog)

    return click


def choose(dialog, name, destination):
    dialog.formats[name].click()
    dialog.destination.setText(str(destination))


def test_it_exports_the_selected_clusters(dialog, click, tmp_path):
    choose(dialog, "links", tmp_path / "out")
    click(dialog.export_button)
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == ["Apple", "Forest"]
    assert dialog.message.text().startswith("Wrote 40 files")


def test_it_asks_before_replacing(dialog, click, tmp_path):
    (path := tmp_path / "out.csv").write_text("theirs")
    choose(dialog, "csv", tmp_path / "out")
    click(dialog.export_button)
    assert "already exists" in dialog.message.text() and path.read_text() == "theirs"
    click(dialog.replace_button)
    assert "a00.png" in path.read_text("utf-8")


def test_a_bad_destination_is_explained_and_can_be_put_right(dialog, click, tmp_path):
    (tmp_path / "file").touch()
    choose(dialog, "folders", tmp_path / "file" / "out")
    click(dialog.export_button)
    assert "is a file" in dialog.message.text() and dialog.destination.isEnabled()


def test_closing_stops_the_export_and_says_what_was_written(qtbot, settle, dialog, tmp_path, monkeypatch):
    started, asked = threading.Event(), threading.Event()

    def write(path, _):
        started.set()
        asked.wait(20)
        path.touch()

    slow = replace(FORMATS["folders"], plan=lambda _, folder: [Output(folder / name, write) for name in "abc"])
    monkeypatch.setitem(FORMATS, "folders", slow)
    choose(dialog, "folders", tmp_path)
    dialog.export_button.click()
    qtbot.waitUntil(started.is_set)
    dialog.close()
    asked.set()
    assert settle(dialog).isVisible() and dialog.message.text().startswith("Wrote 1 of 3 files")
