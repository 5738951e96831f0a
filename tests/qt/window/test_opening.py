import os
import shutil
import threading

import pytest
from PySide6.QtCore import QMimeData, QPoint, QUrl

from msnn_gui import pipeline
from msnn_gui.qt.dialogs.problems import ProblemsPanel


def dropped(path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path)])
    return data


@pytest.fixture
def stuck(monkeypatch):
    """The analysis makes no headway until this is set."""
    released, analyse = threading.Event(), pipeline.analyse

    def slow(collection, cache, progress, *others):
        while not released.wait(0.01):
            progress.report("Measuring", 1, 4)
        yield from analyse(collection, cache, progress, *others)

    monkeypatch.setattr(pipeline, "analyse", slow)
    return released


def test_a_dropped_folder_opens(user, photos):
    assert user.drop(user.window, QPoint(300, 300), dropped(photos))
    assert len(user.session.collection.pictures) == 96
    assert "96 of 96" in user.window.status.captions.text()


@pytest.mark.parametrize("name", ["missing", "empty"])
def test_a_folder_without_images_is_explained_on_the_welcome_screen(user, tmp_path, name):
    (tmp_path / "empty").mkdir()
    user.open(tmp_path / name)
    assert user.window.welcome.problem.isVisible() and name in user.window.welcome.problem.text()
    assert user.session.preferences.recent_folders() == []


def test_captions_that_cannot_be_read_leave_the_folder_open(browsing, photos, tmp_path):
    browsing.window.files.open(photos, tmp_path / "gone.csv")
    browsing.settle()
    assert browsing.groups and "gone.csv" in browsing.browser.notices.texts["error"]


@pytest.mark.parametrize("count", [1, 3])
def test_too_few_images_are_still_shown(user, photos, count):
    for path in sorted(photos.iterdir())[count:]:
        path.unlink()
    user.open(photos)
    assert sum(len(section.members) for section in user.listing.sections) == count
    assert user.groups or "too few" in user.browser.grid_page.advice
    user.drag_handle(user.browser.sliders.sizes, 1, 0.1)
    user.click_image(0, 0)
    assert user.session.current_image is not None


def test_an_unreadable_image_is_listed_with_the_reason(user, photos):
    (photos / "broken.jpg").write_bytes(b"")
    user.open(photos)
    user.click(user.window.status.problems)
    assert user.dialog().findChild(ProblemsPanel).rows.rows == [("broken.jpg", "Skipped: the file is empty")]


def test_pictures_show_during_the_work_which_can_be_cancelled_and_resumed(user, photos, stuck):
    user.window.files.open(photos)
    strip = user.window.status.progress
    user.wait_for(lambda: strip.isVisible() and strip.stage.text() == "Measuring")
    assert strip.detail.text() == "25%" and len(user.listing.sections[0].members) == 96
    user.click(strip.cancel_button)
    assert not strip.isVisible() and user.session.arrangement is None
    stuck.set()
    user.take_offer("Resume")
    assert user.groups and not user.browser.notices.texts


def test_opening_another_folder_mid_run_shows_only_that_folder(user, photos, tmp_path, stuck):
    other = shutil.copytree(photos, tmp_path / "other", ignore=shutil.ignore_patterns("a*", "f*"))
    user.window.files.open(photos)
    user.wait_for(lambda: user.session.jobs["analysis"].busy)
    user.window.files.open(other)
    stuck.set()
    user.settle()
    assert len(user.session.arrangement.labels) == 48


def test_closing_mid_run_stops_the_work(user, photos, stuck):
    user.window.files.open(photos)
    user.wait_for(lambda: user.session.jobs["analysis"].busy)
    user.window.close()
    user.wait_for(lambda: not any(thread.name == "job" for thread in threading.enumerate()))
    assert user.session.arrangement is None


def test_a_changed_folder_offers_a_refresh_that_keeps_the_edits(browsing, photos):
    user = browsing
    user.editor.rename(user.groups[0], "Mine")
    (photos / "a00.png").unlink()
    user.window.announcer.watcher.check()
    user.take_offer("Refresh")
    assert len(user.session.collection.pictures) == 95 and "Mine" in user.names
    user.press("Ctrl+Z")
    assert "Mine" not in user.names


def test_a_refresh_keeps_the_place(browsing, photos):
    user = browsing
    user.grid.unfold(1, True)
    user.grid.scroll_to(user.grid.cells.span(1)[0] + 30)
    user.session.select_images(user.groups[1].members[:2], group=user.groups[1])
    name, ids, selected = user.groups[1].name, {group.id for group in user.groups}, user.files(user.session.selection)
    (photos / user.files(user.groups[0].members)[-1]).unlink()
    user.window.files.refresh.trigger()
    user.settle()
    section = user.names.index(name)
    assert {group.id for group in user.groups} == ids and user.files(user.session.selection) == selected
    assert user.grid.cells.shown(section) == len(user.groups[section].members)
    bottom = user.grid.verticalScrollBar().maximum()
    assert user.grid.top == min(user.grid.cells.span(section)[0] + 30, bottom) > 0


def test_a_picture_that_has_vanished_says_so(browsing, photos):
    (photos / browsing.files([browsing.image_at(0, 0)])[0]).unlink()
    browsing.click_image(0, 0)
    browsing.wait_for(lambda: browsing.browser.inspector.preview.problem)
    assert "no longer there" in browsing.browser.inspector.preview.problem


@pytest.mark.skipif(os.name == "nt", reason="such names cannot exist on Windows")
def test_odd_names_stay_text(user, photos):
    folder = photos.rename(photos.with_name("<b>R&D, 写真"))
    (folder / "a00.png").rename(folder / "<img src=x>.png")
    user.open(folder)
    assert user.session.preferences.recent_folders() == [folder]
    user.session.reveal_image(0)
    user.settle()
    assert user.browser.inspector.title.text() == "<img src=x>.png"
    assert "<img" not in user.browser.inspector.title.toolTip()
