import shutil

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QUrl


def test_search_lists_the_matches_and_escape_returns_to_the_same_place(browsing):
    user = browsing
    user.grid.scroll_to(200)
    user.press("Ctrl+F")
    user.type("ocean")
    user.wait_for(lambda: user.session.matches)
    assert sorted(user.files(user.listed)) == [f"o{n:02}.png" for n in range(24)]
    assert user.grid.top == 0
    user.press("Esc")
    assert user.listing.shows_clusters and user.grid.top == 200 and not user.browser.search.text()


def test_a_search_without_matches_says_so(browsing):
    browsing.press("Ctrl+F")
    browsing.type("zebra")
    browsing.press("Return")
    empty = browsing.browser.grid_page.empty
    assert empty.isVisible() and empty.title.text() == "Nothing found"
    browsing.press("Esc")
    assert browsing.grid.isVisible()


def test_find_similar(browsing):
    user = browsing
    user.click_image(0, 0)
    theme = user.files(user.session.selection)[0][0]
    user.press("Ctrl+L")
    assert {file[0] for file in user.files(user.listed[:15])} == {theme}


def test_a_dropped_picture_finds_its_like(browsing, photos, tmp_path):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(shutil.copy(photos / "l07.png", tmp_path / "outside.png"))])
    browsing.drop(browsing.grid.viewport(), QPoint(200, 200), data)
    assert browsing.files(browsing.listed)[0] == "l07.png"


def test_results_can_be_clustered_on_their_own(browsing):
    user, whole = browsing, browsing.session.scores
    user.press("Ctrl+F")
    user.type("0")
    user.press("Return")
    found = set(user.listed)
    user.click(user.browser.filter_bar.cluster_button)
    assert {image for section in user.listing.sections for image in section.members} == found
    assert user.session.arrangement.focused
    user.click(user.browser.filter_bar.pills[0])
    assert user.session.scores is whole


def test_looking_inside_a_cluster_comes_back_to_it(browsing):
    user, members = browsing, set(browsing.groups[1].members)
    user.grid.scroll_to(user.grid.cells.span(1)[0])
    user.click_header(1)
    user.press("Ctrl+K")
    assert {image for section in user.listing.sections for image in section.members} == members
    user.press("Esc")
    assert user.grid.top == user.grid.cells.span(1)[0]


def test_search_finds_a_cluster_by_its_name(browsing):
    user = browsing
    user.editor.rename(user.groups[1], "Summer holidays")
    user.settle()
    user.press("Ctrl+F")
    user.type("holiday sum")
    user.press("Return")
    assert user.listed == user.named("Summer holidays").members.tolist()


def test_terms_combine_and_each_pill_removes_its_own(browsing):
    user = browsing
    user.session.look_inside("half", np.arange(36, dtype=np.int32))
    user.search("forest")
    assert sorted(user.listed) == list(range(24, 36)) and len(user.browser.filter_bar.pills) == 2
    user.click(user.browser.filter_bar.pills[0])
    assert sorted(user.listed) == list(range(24, 48)) and not user.session.arrangement.focused


def test_a_search_leaves_the_tab_as_it_is(browsing):
    browsing.press("Ctrl+2")
    browsing.search("ocean")
    assert browsing.browser.pages["Map"].isVisible() and len(browsing.session.matches.images) == 24
