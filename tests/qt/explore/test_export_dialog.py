import threading
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import Qt

from msnn_gui.project.exports import FORMATS
from msnn_gui.project.exports.model import Output
from msnn_gui.qt.dialogs.export import ExportDialog
from msnn_gui.workspace.filter import Matches
from msnn_gui.workspace.terms.clusters import Listed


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
    choose(dialog, "folders", tmp_path / "out")
    click(dialog.export_button)
    assert Counter(path.parent.name for path in tmp_path.glob("out/*/*.png")) == {"Apple": 20, "Forest": 20}
    assert dialog.message.text().startswith("Wrote 82 files")  # with the captions' files and tables


def test_it_obeys_the_filter_and_asks_before_removing_stale_copies(shown, settle, session, dialog, click, tmp_path):
    choose(dialog, "folders", tmp_path / "out")
    click(dialog.export_button)
    term = Listed("the sea", np.int32([40, 41]))
    session.show(replace(session.result, matches=Matches.of({term: term.images}, 60)))
    second = shown(ExportDialog(session))
    assert second.scope.currentText() == "The 2 images of the filter: the sea"
    choose(second, "folders", tmp_path / "out")
    second.export_button.click()
    assert "removes 82 unchanged files" in settle(second).message.text() and (tmp_path / "out/Apple").exists()
    second.replace_button.click()
    settle(second)
    assert sorted(path.name for path in tmp_path.glob("out/*/*.png")) == ["o00.png", "o01.png"]


def test_a_clean_subset_shows_its_own_options_and_follows_them(dialog, click, tmp_path):
    options = dialog.options
    choose(dialog, "folders", tmp_path / "out")
    options.ticks["embed"].click()
    assert not options.splits.isVisible()
    choose(dialog, "dataset", tmp_path / "out")
    assert options.splits.isVisible() and not options.ticks["embed"].isVisible()
    options.pick.setCurrentText("The most varied")
    options.per_class.setValue(5)
    options.splits.setCurrentIndex(1)
    click(dialog.export_button)
    made = Counter(path.parent.relative_to(tmp_path / "out").as_posix() for path in tmp_path.rglob("*.png"))
    assert made == {"train/Apple": 4, "train/Forest": 4, "test/Apple": 1, "test/Forest": 1}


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

    slow = replace(FORMATS["folders"], plan=lambda _, folder, __: [Output(folder / name, write) for name in "abc"])
    monkeypatch.setitem(FORMATS, "folders", slow)
    choose(dialog, "folders", tmp_path)
    dialog.export_button.click()
    qtbot.waitUntil(started.is_set)
    dialog.close()
    asked.set()
    assert settle(dialog).isVisible() and dialog.message.text().startswith("Wrote 1 of 3 files")
