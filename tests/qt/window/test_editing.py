from PySide6.QtCore import Qt

from msnn_gui.qt.grid.geometry import Place

SHIFT = Qt.KeyboardModifier.ShiftModifier


def select_three(user):
    user.click_image(0, 0)
    user.click_image(0, 2, SHIFT)
    return set(user.session.selection)


def test_images_dropped_on_a_cluster_move_there_and_back(browsing):
    user = browsing
    moved, target, following = select_three(user), set(user.groups[1].members), user.image_at(0, 3)
    assert not user.drop(user.grid.viewport(), user.grid.box(Place(0, 5)).center())
    assert user.drop(user.grid.viewport(), user.grid.box(Place(1, 1)).center())
    assert [set(group.members) for group in user.groups if moved & set(group.members)] == [target | moved]
    assert user.session.current_image == following
    user.press("Ctrl+Z")
    assert moved <= set(user.groups[0].members)
    user.press("Ctrl+Shift+Z")
    assert not moved & set(user.groups[0].members)


def test_a_cluster_dropped_on_another_in_the_side_list_merges(browsing):
    user, side = browsing, browsing.browser.cluster_list
    both = {*user.groups[0].members, *user.groups[2].members}
    user.click_header(0)
    assert user.drop(side.viewport(), side.visualRect(side.model().index(2)).center())
    assert [set(group.members) for group in user.session.selected_groups] == [both]


def test_moving_by_keyboard(browsing):
    user = browsing
    moved, name, target = select_three(user), user.names[2], set(user.groups[2].members)
    user.press("Ctrl+Shift+M")
    user.dialog()
    user.type(name)
    user.press("Return")
    assert target | moved in [set(group.members) for group in user.groups]


def test_moving_to_a_name_that_no_cluster_has_makes_one(browsing):
    moved = select_three(browsing)
    browsing.press("Ctrl+Shift+M")
    browsing.dialog()
    browsing.type("To print")
    browsing.press("Return")
    assert set(browsing.named("To print").members) == moved


def test_merging_with_a_cluster_chosen_by_name(browsing):
    both = {*browsing.groups[0].members, *browsing.groups[1].members}
    browsing.click_header(0)
    browsing.press("Ctrl+J")
    browsing.dialog()
    browsing.press("Return")
    assert set(browsing.session.current_group.members) == both


def test_a_new_cluster_asks_for_its_name_and_outlasts_the_controls(browsing):
    user = browsing
    chosen = select_three(user)
    user.press("Ctrl+G")
    user.type("Best")
    user.press("Return")
    user.drag_handle(user.browser.sliders.theta, 0, 0.9)
    user.choose(user.browser.sources.presets, "Words")
    assert set(user.named("Best").members) == chosen


def test_escape_abandons_a_name(browsing):
    user, names = browsing, browsing.names
    user.click_header(0)
    user.qtbot.mouseDClick(user.grid.viewport(), Qt.MouseButton.LeftButton, pos=user.header_point(0, "title"))
    assert user.grid.name_editor.hasFocus()
    user.type("Oops")
    user.press("Esc")
    assert user.names == names and user.session.selected_groups and user.grid.hasFocus()


def test_removed_images_can_be_put_back(browsing):
    user = browsing
    user.click_image(0, 0)
    removed = [user.image_at(0, 0), user.image_at(0, 1)]
    user.press("Del", "Del")
    assert set(removed) <= set(user.listing.sections[-1].members) and user.listing.sections[-1].group is None
    user.session.select_images(removed)
    user.window.commands.restore.trigger()
    user.settle()
    assert set(removed) <= set(user.groups[0].members)


def test_split_and_forget(browsing):
    user, whole = browsing, set(browsing.groups[0].members)
    user.click_header(0)
    user.press("Ctrl+Shift+J")
    parts = [group for group in user.groups if whole & set(group.members)]
    assert len(parts) == 2 and {*parts[0].members, *parts[1].members} == whole
    user.session.select_groups(parts)
    user.window.commands.release.trigger()
    user.settle()
    assert set(user.groups[0].members) == whole


def test_a_second_edit_before_the_screen_catches_up_keeps_the_first(browsing):
    first, second = browsing.groups[:2]
    browsing.editor.rename(first, "One")
    browsing.editor.rename(second, "Two")
    browsing.settle()
    assert browsing.names[:2] == ["One", "Two"]
