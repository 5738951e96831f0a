import csv

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QPushButton


def test_open_adjust_rename_merge_undo_restart_export(user, photos, tmp_path, monkeypatch):
    before = {path.name: path.read_bytes() for path in photos.iterdir()}
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(photos))
    user.click(user.window.welcome.open_button)
    assert user.browser.isVisible()
    assert all(len({file[0] for file in user.files(group.members)}) == 1 and group.sources for group in user.groups)

    scores, defaults = user.session.scores, user.session.controls
    user.drag_handle(user.browser.sliders.sizes, 0, 0.3)
    adjusted = user.session.controls
    assert adjusted.k_min != defaults.k_min and user.session.scores is scores

    user.click_header(0)
    user.press("F2")
    user.type("Holiday")
    user.press("Return")
    holiday = set(user.files(user.named("Holiday").members))

    count, others = len(user.groups), [set(user.files(group.members)) for group in user.groups[1:3]]
    user.click_header(1, modifier=Qt.KeyboardModifier.ControlModifier)
    user.press("Ctrl+J")
    assert set(user.files(user.named("Holiday").members)) == holiday | others[0]
    user.click_header(user.names.index("Holiday"))
    user.click_header(int(user.names[0] == "Holiday"), modifier=Qt.KeyboardModifier.ControlModifier)
    user.press("Ctrl+J")
    assert len(user.groups) == count - 2
    user.press("Ctrl+Z")
    assert len(user.groups) == count - 1

    user.restart()
    user.click(next(each for each in user.window.welcome.findChildren(QPushButton) if each.text() == "photos"))
    assert user.session.controls == adjusted
    assert set(user.files(user.named("Holiday").members)) == holiday | others[0]

    user.press("Ctrl+E")
    dialog = user.dialog()
    user.click(dialog.formats["csv"])
    dialog.destination.setText(str(table := tmp_path / "clusters.csv"))
    user.click(dialog.export_button)
    user.wait_for(lambda: table.exists() and not dialog.job.busy)
    user.click(dialog.close_button)
    with table.open(encoding="utf-8-sig") as lines:
        assert {row["file"] for row in csv.DictReader(lines) if "Holiday" in row.values()} == holiday | others[0]
    assert {path.name: path.read_bytes() for path in photos.iterdir()} == before


def test_a_saved_project_brings_its_edits_to_another_computer(browsing, tmp_path, monkeypatch):
    user = browsing
    user.editor.rename(user.groups[0], "Keepers")
    user.press("Ctrl+S")
    dialog = user.dialog()
    dialog.selectFile(str(tmp_path / "mine"))
    user.type(str(tmp_path / "mine"))
    user.press("Return")
    assert (tmp_path / "mine.msnn").exists()

    monkeypatch.setenv("MSNN_DATA_DIR", str(tmp_path / "elsewhere"))
    user.restart()
    user.open(tmp_path / "mine.msnn")
    assert "Keepers" in user.names


def test_a_damaged_project_is_refused_by_name(browsing, tmp_path):
    (tmp_path / "bad.msnn").write_text("{")
    names = browsing.names
    browsing.open(tmp_path / "bad.msnn")
    assert "bad.msnn" in browsing.dialog().text()
    assert browsing.names == names


def test_the_window_remembers_how_it_was_left(browsing, photos):
    user = browsing
    user.press("Ctrl+=", "Ctrl+I")
    user.window.views.themes["dark"].trigger()
    zoom = user.grid.zoom
    user.restart()
    user.open(photos)
    assert user.grid.zoom == user.window.status.zoom.value() == zoom
    assert not user.browser.inspector.isVisible()
    assert user.grid.viewport().grab().toImage().pixelColor(1, 1).lightness() < 60


def test_quitting_with_unsaved_edits_asks_and_can_try_again(browsing, photos, monkeypatch):
    from msnn_gui.project.autosave import Autosave

    def full(*_):
        raise OSError(28, "No space left on device")

    def answer(box):
        assert "No space left" in box.informativeText()
        if (text := answers.pop(0)) == "Try again":
            disk.undo()
        next(each for each in box.buttons() if each.text() == text).click()

    user, answers, disk = browsing, ["Cancel", "Try again"], pytest.MonkeyPatch()
    monkeypatch.setattr(QMessageBox, "exec", answer)
    disk.setattr(Autosave, "save", full)
    user.editor.rename(user.groups[0], "Precious")
    user.wait_for(lambda: "project" in user.browser.notices.texts)
    assert not user.window.close() and user.window.isVisible()
    user.restart()
    user.open(photos)
    assert "Precious" in user.names and not answers
