"""Tags, stars, suggestions and caption corrections, through the real window."""

import shutil

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from msnn_gui.qt.features.tags.details import TagDetails
from msnn_gui.qt.features.tags.panel import TagPanel
from msnn_gui.qt.features.tags.tree import WAITING


def panel(user):
    return user.window.findChild(TagPanel)


def tags(user):
    return {path: sorted(user.files(tag.images)) for path, tag in user.session.edits.tags.items() if len(tag.images)}


def select(user, *names):
    files = [picture.file for picture in user.session.collection.pictures]
    user.session.select_images([files.index(f"{name}.png") for name in names])
    user.grid.setFocus()
    user.settle()


def fill_in(user, text):
    dialog = user.dialog()
    dialog.entry.setText(text)
    user.press("Return")
    if not QApplication.activeModalWidget():
        user.activate()


def tag(user, text, *names):
    select(user, *names)
    user.press("T")
    fill_in(user, text)


def point_of(user, path, column=0):
    tree = panel(user).tree
    return tree.visualRect(tree.indexFromItem(tree.items_by_path[path], column)).center()


def choose(user, path, text):
    next(action for action in panel(user).menu(path).actions() if action.text().startswith(text)).trigger()
    user.settle()


@pytest.fixture
def taught(browsing):
    tag(browsing, "Kinds/Red", "a00", "a01", "a02")
    tag(browsing, "kinds/Blue", "o00", "o01", "o02")
    return browsing


def test_tags_are_given_by_typing_keys_and_dragging_and_outlast_a_restart(taught, photos):
    user, tree = taught, panel(taught).tree
    select(user, "a03", "a00")
    user.press("1", "Alt+4")
    select(user, "a01")
    user.press("1")
    details = next(each for each in user.window.findChildren(TagDetails) if each.isVisible())
    details.entry.setFocus()
    user.type("blue, Trip 1")
    user.press("Return")
    assert details.entry.text() == ""
    select(user, "o03")
    assert user.drop(tree.viewport(), point_of(user, "Kinds/Blue"))
    user.restart()
    user.open(photos)
    assert tags(user) == {
        "Kinds/Red": ["a00.png", "a02.png", "a03.png"],
        "Kinds/Blue": ["a01.png", "o00.png", "o01.png", "o02.png", "o03.png"],
        "Trip 1": ["a01.png"],
    }
    assert user.listing.cell(user.listing.locate(3)).mark == "★4 Red"


def test_a_cluster_or_a_search_result_is_tagged_whole_and_a_tag_filters(browsing):
    user = browsing
    user.click_header(0)
    members = sorted(user.files(user.session.chosen_images()))
    user.press("T")
    fill_in(user, "First")
    user.session.select_groups([])
    user.search("lemon")
    found = sorted(user.files(user.listed))
    user.press("T")
    fill_in(user, "Found")
    assert tags(user) == {"First": members, "Found": found}
    user.press("Esc")
    user.qtbot.mouseClick(panel(user).tree.viewport(), Qt.MouseButton.LeftButton, pos=point_of(user, "First"))
    user.settle()
    assert sorted(user.files(user.listed)) == members


def test_tags_are_moved_merged_and_deleted_with_undo(taught):
    user, tree, before = taught, panel(taught).tree, tags(taught)
    assert not user.drop(tree.viewport(), point_of(user, "Kinds/Red"), tree.tag_marker("Kinds"))
    assert user.drop(tree.viewport(), point_of(user, "Kinds/Blue"), tree.tag_marker("Kinds/Red"))
    assert list(tags(user)) == ["Kinds/Blue", "Kinds/Blue/Red"]
    choose(user, "Kinds/Blue/Red", "Merge")
    fill_in(user, "green")
    assert "no other tag" in user.dialog().problem.text()
    fill_in(user, "blue")
    assert [len(files) for files in tags(user).values()] == [6]
    tree.setFocus()
    tree.setCurrentItem(tree.items_by_path["Kinds"])
    user.press("Delete")
    assert not user.session.edits
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert tags(user) == before


def test_suggestions_are_accepted_down_to_a_line_and_rejected_for_good(taught):
    user, tree = taught, panel(taught).tree
    user.wait_for(lambda: tree.items_by_path["Kinds/Red"].text(WAITING))
    user.qtbot.mouseClick(tree.viewport(), Qt.MouseButton.LeftButton, pos=point_of(user, "Kinds/Red", WAITING))
    user.settle()
    listed = user.listed
    assert {file[0] for file in user.files(listed)} == {"a"} and user.listing.sections[0].chips
    user.click_image(0, 3)
    user.press("Shift+Y")
    assert set(listed[:4]) < set(user.session.edits.tags["Kinds/Red"].images.tolist())
    assert user.session.current_image == listed[4] == user.listed[0]
    user.press("N", "Y")
    assert user.session.edits.tags["Kinds/Red"].rejected.tolist() == [listed[4]] and listed[4] not in user.listed
    assert len(tags(user)["Kinds/Red"]) == 8
    user.listing.sections[0].buttons[-1].act()
    assert len(tags(user)["Kinds/Red"]) > 15


def test_questions_are_answered_one_after_another(taught):
    user = taught
    user.click(panel(user).ask)
    user.click_image(0, 0)
    first = user.session.current_image
    user.press("2")
    second = user.session.current_image
    user.press("N")
    assert user.session.edits.tags_of(first) == ["Kinds/Blue"]
    assert any(second in tag.rejected for tag in user.session.edits.tags.values())
    assert not {first, second} & set(user.listed) and user.session.current_image in user.listed


def test_new_photos_arrive_with_suggestions(taught, photos):
    with Image.open(photos / "o09.png") as image:
        Image.fromarray(np.asarray(image)[:, 1:]).save(photos / "new.png")
    (photos / "new.txt").write_text("ocean")
    taught.session.refresh()
    taught.settle()
    taught.take_offer("Show suggestions")
    assert [(each.title, taught.files(each.members)) for each in taught.listing.sections] == [("Blue", ["new.png"])]


def test_subfolders_or_a_table_are_imported(user, photos, tmp_path):
    (photos / "2024" / "Kenya").mkdir(parents=True)
    shutil.move(photos / "a00.png", photos / "2024" / "Kenya")
    (tmp_path / "labels.csv").write_text("file,label\no00.png,Sea\no00.png,Blue/Dark")
    user.open(photos)
    for table in (None, tmp_path / "labels.csv"):
        choose(user, "", "&Import")
        dialog = user.dialog()
        dialog.add_table(table) if table else dialog.under.setText("Albums")
        user.wait_for(dialog.confirm.isEnabled)
        user.click(dialog.confirm)
    assert tags(user) == {"Albums/2024/Kenya": ["2024/Kenya/a00.png"], "Sea": ["o00.png"], "Blue/Dark": ["o00.png"]}
    assert panel(user).tree.itemAt(QPoint(40, 10)).text(0) == "Albums"


def test_corrected_captions_are_searched_and_can_be_undone(browsing, photos):
    user, table = browsing, (photos / "captions.csv").read_bytes()
    select(user, "a00", "f00")
    user.press("E")
    dialog = user.dialog()
    dialog.text.setPlainText("zebra")
    user.click(dialog.save)
    user.activate()
    user.session.select_groups([])
    user.press("Ctrl+Shift+H")
    dialog = user.dialog()
    dialog.old.setText("LEMON")
    dialog.new.setText("zebra")
    user.wait_for(dialog.confirm.isEnabled)
    user.click(dialog.confirm)
    user.activate()
    user.search("zebra")
    assert {"a00.png", "f00.png", "l07.png"} <= set(user.files(user.listed))
    user.press("Ctrl+Z")
    assert sum("zebra" in picture.caption for picture in user.session.collection.pictures) == 2
    assert (photos / "captions.csv").read_bytes() == table
