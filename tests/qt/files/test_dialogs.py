import shutil

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import CaptionChoice
from msnn_gui.collection.opening import open_collection
from msnn_gui.progress import Progress
from msnn_gui.qt.dialogs.cache import CacheDialog
from msnn_gui.qt.dialogs.captions import CaptionsDialog
from msnn_gui.qt.dialogs.problems import ProblemsPanel, problem_count
from msnn_gui.qt.platform import watcher

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "photos").mkdir()
    for colour in ("blue", "red"):
        Image.new("RGB", (8, 6), colour).save(tmp_path / "photos" / f"{colour}.png")
    return tmp_path / "photos"


def opened(folder, **choice):
    return open_collection(folder, Cache(), Progress(), CaptionChoice(**choice))


def shown(qtbot, widget):
    qtbot.addWidget(widget)
    widget.show()
    return widget


def previewed(qtbot, dialog):
    qtbot.waitUntil(lambda: dialog.status.text() != "Reading…")
    return [caption for _, caption in dialog.rows.rows]


def test_an_unclear_column_is_chosen_with_a_preview(qtbot, folder):
    (folder / "t.csv").write_text("file,caption_en,caption_de\nblue.png,the sea,das Meer\nx.png,lost,weg")
    dialog = shown(qtbot, CaptionsDialog(opened(folder)))
    assert previewed(qtbot, dialog) == ["", ""]
    assert not dialog.use_button.isEnabled()
    qtbot.keyClick(dialog.caption_columns.boxes["caption_de"], Qt.Key.Key_Space)
    assert previewed(qtbot, dialog) == ["das Meer", ""]
    assert "row 3: no such image (x.png)" in dialog.warning.text()
    qtbot.keyClick(dialog.use_names, Qt.Key.Key_Space)
    assert previewed(qtbot, dialog) == ["das Meer\nblue", "red"]
    with qtbot.waitSignal(dialog.accepted):
        qtbot.mouseClick(dialog.use_button, LEFT)
    assert dialog.choice() == CaptionChoice(folder / "t.csv", "file", ("caption_de",), use_names=True)


def test_another_file_can_be_chosen_and_a_bad_one_cannot(qtbot, folder):
    (folder / "red.txt").write_text("beside")
    (folder.parent / "captions.csv").write_text("file,caption\nblue.png,from above")
    dialog = shown(qtbot, CaptionsDialog(opened(folder)))
    assert previewed(qtbot, dialog) == ["beside", ""]
    qtbot.keyClick(dialog.source, Qt.Key.Key_End)
    assert previewed(qtbot, dialog) == ["from above", "beside"]
    dialog.choose_file(folder / "red.png")
    assert previewed(qtbot, dialog) == []
    assert "red.png" in dialog.warning.text()
    assert not dialog.use_button.isEnabled()


def test_problems_are_listed_with_reasons(qtbot, folder):
    (folder / "=<b>.jpg").touch()
    (folder / "captions.csv").write_text("file,caption\nred.png,here\ngone.png,lost")
    panel, collection = shown(qtbot, ProblemsPanel()), opened(folder)
    panel.show_collection(collection)
    assert (problem_count(collection), panel.summary.text()) == (2, "1 file skipped. 1 caption not used.")
    assert "&lt;b&gt;" in panel.rows.index(0, 0).data(Qt.ItemDataRole.ToolTipRole)
    qtbot.mouseClick(panel.copy_button, LEFT)
    assert QGuiApplication.clipboard().text().splitlines() == [
        "Skipped: the file is empty, in =<b>.jpg",
        "Caption not used: no such image (gone.png), in captions.csv, row 3",
    ]


def test_the_cache_is_measured_cleared_and_bounded(qtbot):
    cache = Cache()
    cache.put("kind", "key", bytes(3_000_000))
    dialog = shown(qtbot, CacheDialog(cache))
    qtbot.waitUntil(lambda: dialog.size_label.text() == "3 MB in use")
    qtbot.mouseClick(dialog.clear_button, LEFT)
    qtbot.waitUntil(lambda: dialog.size_label.text() == "0 MB in use")
    assert cache.get("kind", "key") is None
    dialog.limit.setValue(2)
    with qtbot.waitSignal(dialog.accepted):
        qtbot.keyClick(dialog, Qt.Key.Key_Return)
    assert Cache().limit_bytes == 2 * 10**9


@pytest.mark.parametrize(
    "change",
    [
        lambda folder: shutil.copy(folder / "red.png", folder / "new.png"),
        lambda folder: (folder / "red.png").write_bytes(b"edited"),
        lambda folder: (folder.parent / "mine.csv").write_text("file,caption\nred.png,edited"),
        lambda folder: folder.rename(folder.with_name("moved")),
    ],
)
def test_the_watcher_notices_changes_that_matter(qtbot, monkeypatch, folder, change):
    monkeypatch.setattr(watcher, "SHORTEST_PAUSE", 0.01)
    monkeypatch.setattr(watcher, "PAUSE_PER_SECOND_OF_WORK", 0)
    (folder.parent / "mine.csv").write_text("file,caption\nred.png,one")
    watching = watcher.FolderWatcher()
    watching.watch(opened(folder, file=folder.parent / "mine.csv"))
    with qtbot.assertNotEmitted(watching.changed, wait=100):
        (folder / "Thumbs.db").touch()
    with qtbot.waitSignal(watching.changed):
        change(folder)
