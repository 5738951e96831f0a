from itertools import combinations

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.qt.grid.geometry import Place

CONTROL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier


def test_a_cell_shows_its_picture(browsing):
    user, place = browsing, Place(0, 1)
    user.grid.viewport().grab()
    user.wait_for(lambda: not user.session.thumbnails.busy)
    shown = user.grid.viewport().grab().toImage().pixelColor(user.grid.box(place).center())
    pixels = Thumbnails(user.session.folder, user.session.cache).pixels(user.listing.pictures[user.image_at(*place)])
    assert abs(pixels.mean((0, 1)) - shown.getRgb()[:3]).max() < 60


def test_selecting_an_image_shows_it_with_its_caption(browsing):
    user, inspector = browsing, browsing.browser.inspector
    user.click_image(1, 2)
    picture = user.listing.pictures[user.image_at(1, 2)]
    user.wait_for(lambda: not inspector.preview.image.isNull())
    assert (inspector.title.text(), inspector.caption.text()) == (picture.file, picture.caption)
    assert inspector.why_image.isVisible()
    assert picture.caption in user.grid.tip_at(user.grid.box(Place(1, 2)).center())
    user.click_header(1)
    assert inspector.title.text() == user.names[1] and inspector.why_cluster.isVisible()
    assert not inspector.why_image.isVisible()


def test_shift_and_control_select_several(browsing):
    user = browsing
    user.click_image(0, 1)
    user.click_image(0, 4, SHIFT)
    user.click_image(0, 2, CONTROL)
    user.click_image(1, 0, CONTROL)
    wanted = [user.image_at(*place) for place in ((0, 1), (0, 3), (0, 4), (1, 0))]
    assert user.session.selection.tolist() == wanted
    user.click_image(0, 3)
    assert user.session.selection.tolist() == [wanted[1]]
    user.press("Ctrl+A")
    assert set(user.session.selection) == set(user.groups[0].members)
    user.press("Ctrl+A")
    assert len(user.session.selection) == 96


def test_the_keys_walk_the_grid_and_the_viewer(browsing):
    user, columns = browsing, browsing.grid.cells.columns
    user.press("Right", "Right", "Down")
    assert user.listing.cursor() == Place(0, columns + 1)
    user.press("Down")
    assert user.session.selected_groups == (user.groups[1],)
    user.press("Down", "Shift+Right", "Shift+Right")
    assert user.session.selection.tolist() == [user.image_at(1, n) for n in (1, 2, 3)]
    user.press("Return", "Right")
    assert (
        user.window.viewer.isVisible()
        and user.window.viewer.preview.picture is user.listing.pictures[user.image_at(1, 4)]
    )
    user.press("Esc")
    assert user.grid.hasFocus() and user.listing.cursor() == Place(1, 4)
    user.press("End")
    assert user.grid.viewport().rect().contains(user.grid.box(user.listing.cursor()))
    user.press("Esc")
    assert user.session.current_image is None


def test_a_large_cluster_expands_and_stays_so_through_a_regrouping(browsing):
    user = browsing
    size, shown = len(user.groups[0].members), user.grid.cells.shown(0)
    assert shown < size
    user.click_at(user.grid.box(Place(0, shown)).center())
    assert user.grid.cells.shown(0) == size
    user.editor.rename(user.groups[0], "Open")
    user.settle()
    assert [user.grid.cells.shown(n) for n in (0, 1)] == [size, shown]
    user.click_header(0, "fold")
    assert user.grid.cells.shown(0) == shown


def test_a_chip_filters_by_its_modality(browsing):
    user = browsing
    modality = user.groups[0].modalities[0]
    user.click_header(0, "chip")
    assert [each.group for each in user.listing.sections] == [g for g in user.groups if modality in g.modalities]
    assert "Held together by" in user.browser.filter_bar.pills[0].text()
    user.press("Esc")
    assert not user.session.filter and not user.browser.filter_bar.isVisible()


def test_every_modality_of_a_cluster_has_its_chip_at_any_width(browsing):
    for width in (1280, 1000):
        browsing.window.resize(width, 720)
        browsing.settle()
        for section, group in enumerate(browsing.groups):
            parts = browsing.grid.header(section).parts
            assert tuple(part.text for part in parts if part.kind == "chip") == group.modalities
            assert not any(one.box.intersects(other.box) for one, other in combinations(parts, 2))


def test_the_side_list_jumps_and_follows(browsing):
    user, side = browsing, browsing.browser.cluster_list
    assert side.model().index(1).data().startswith(f"{user.names[1]}, {len(user.groups[1].members)} images")
    user.qtbot.mouseClick(
        side.viewport(), Qt.MouseButton.LeftButton, pos=side.visualRect(side.model().index(1)).center()
    )
    assert user.session.selected_groups == (user.groups[1],) and user.grid.top == user.grid.cells.span(1)[0]
    user.click_header(2)
    assert [index.row() for index in side.selectedIndexes()] == [2]


def test_the_menu_holds_what_applies_to_the_selection(browsing):
    browsing.click_header(0, "menu")
    menu = QApplication.activePopupWidget()
    texts = [action.iconText() for action in menu.actions()]
    assert "Rename" in texts and "Set aside" not in texts
    pin = menu.actions()[texts.index("Pin")]
    browsing.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(pin).center())
    browsing.settle()
    assert browsing.groups[0].pinned
