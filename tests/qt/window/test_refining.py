from PySide6.QtWidgets import QPushButton


def more_button(user):
    return next(each for each in user.browser.filter_bar.findChildren(QPushButton) if each.text().startswith("Show"))


def test_show_more_adds_the_less_sure_apart(browsing):
    user = browsing
    user.search("ocean")
    user.click(more_button(user))
    assert [(each.title, len(each.members)) for each in user.listing.sections] == [
        ("Best matches", 24),
        ("Less sure", 40),
    ]
    user.click(more_button(user))
    assert len(user.session.matches.images) == 96 and not more_button(user).isVisible()


def test_what_is_not_there_says_why_and_offers_the_nearest(browsing):
    user = browsing
    user.search("zebra")
    assert "Only captions" in user.browser.grid_page.empty.advice.text()
    assert more_button(user).text() == "Show the nearest"
    user.click(more_button(user))
    assert [each.title for each in user.listing.sections] == ["Less sure"]


def test_examples_refine_a_search_until_it_starts_again(browsing):
    user = browsing
    user.search("ocean")
    first = user.listed
    user.click_image(0, 5)
    user.press("Ctrl+Alt+Up")
    assert user.listed[0] == first[5]
    unwanted = user.listed[3]
    user.click_image(0, 3)
    user.press("Ctrl+Alt+Down")
    assert unwanted not in user.listed and user.browser.search.text() == "ocean"
    user.listing.sections[0].buttons[-1].act()
    user.settle()
    assert user.listed == first
