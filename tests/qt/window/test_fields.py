import csv
import shutil

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton

from msnn_gui.project.tags.stars import set_stars
from msnn_gui.qt.features.fields.grid_choices import GridChoices
from msnn_gui.qt.features.fields.inspector import ClusterFields, ImageFields
from msnn_gui.qt.features.fields.panel import FieldsPanel
from msnn_gui.qt.panels.source_panel import SourcePanel

MAKERS = {"a": "Lee & Co", "f": "Lange", "o": "Lange", "l": "Evans"}


@pytest.fixture
def archive(user, photos):
    """Each theme has a maker. The number in a file's name gives its year, and one date is impossible."""
    rows = [(p.name, MAKERS[p.name[0]], 1930 + int(p.stem[1:])) for p in sorted(photos.glob("*.png"))]
    with (photos / "catalogue.csv").open("w", newline="") as table:
        csv.writer(table).writerows([("file", "creator", "date"), *rows[:-1], (*rows[-1][:2], "1953-02-30")])
    user.open(photos)
    user.browser.side.sections["Fields"].set_open(True)
    return user


def chooser(user, name):
    section = user.window.findChild(FieldsPanel).sections[name]
    section.set_open(True)
    user.settle()
    return section.chooser


def listed(values):
    return {choice.box.accessibleName(): choice.count.text() for choice in values.choices if choice.isVisible()}


def links(user, kind):
    user.wait_for(lambda: user.window.findChild(kind).isVisible() and not user.window.findChild(kind).job.busy)
    return {each.accessibleName(): each for each in user.window.findChild(kind).findChildren(QPushButton)}


def test_values_and_ranges_filter_the_grid_and_each_others_counts(archive, qtbot):
    makers, dates = chooser(archive, "creator"), chooser(archive, "date")
    assert listed(makers) == {"Lange": "48", "Evans": "24", "Lee & Co": "24"}
    archive.click(makers.choices[1].box)
    archive.click(makers.choices[2].box)
    assert {file[0] for file in archive.files(archive.listed)} == {"a", "l"}
    bars = dates.histogram
    qtbot.mousePress(bars, Qt.MouseButton.LeftButton, pos=bars.bar(4).center().toPoint())
    qtbot.mouseMove(bars, bars.bar(2).center().toPoint())
    qtbot.mouseRelease(bars, Qt.MouseButton.LeftButton)
    archive.settle()
    assert [term.title for term in archive.session.filter] == ["creator: Evans or Lee & Co", "date: 1932 to 1934"]
    assert listed(makers) == {"Lange": "6", "Evans": "3", "Lee & Co": "3"}
    bars.setFocus()
    archive.press("Right", "Shift+Right")
    assert sorted(archive.files(archive.listed)) == ["a03.png", "a04.png", "l03.png", "l04.png"]
    dates.typed.setFocus()
    archive.type("1952..")
    archive.press("Return")
    assert len(archive.listed) == 4
    assert archive.window.status.problems.text() == "1 problem"


def test_fields_explain_sort_label_and_group(archive):
    session = archive.session
    apples = next(group for group in archive.groups if archive.files(group.members)[0][0] == "a")
    session.select_groups([apples])
    assert list(links(archive, ClusterFields)) == ["100% by Lee & Co"]
    overview = archive.browser.page("Overview")
    archive.wait_for(lambda: overview.model.fields == ["creator"])
    atlas = archive.browser.page("Map")
    archive.choose(atlas.colouring, "creator")
    assert atlas.map.legend == ["Lange", "Evans", "Lee & Co"]
    session.select_images([0])
    archive.settle()
    archive.wait_for(lambda: links(archive, ImageFields)["Lee & Co"].isVisible())
    archive.click(links(archive, ImageFields)["Lee & Co"])

    for kind, title in (("sort", "date"), ("sort", "In reverse"), ("show", "date")):
        menu = archive.window.findChild(GridChoices).menus[kind]
        menu.aboutToShow.emit()
        next(action for action in menu.actions() if action.text() == title).trigger()
        archive.settle()
    years = [archive.listing.under(image) for image in archive.listing.sections[0].members.tolist()]
    assert years == sorted(set(years), reverse=True)

    sources = archive.window.findChild(SourcePanel)
    archive.click(sources.more)
    archive.choose(sources.fields, "creator")
    assert "field:creator" in session.scores.sources
    assert not sources.boxes["place"].isEnabled()
    archive.choose(sources.presets, "Events")
    assert session.scores.sources == ("time",)


def test_new_since_last_time(archive, photos):
    archive.restart()
    shutil.copy(photos / "a00.png", photos / "new.png")
    with (photos / "new.png").open("ab") as file:
        file.write(b"\0")
    archive.open(photos)
    archive.browser.side.sections["Fields"].set_open(True)
    archive.click(archive.window.findChild(FieldsPanel).new.box)
    assert archive.files(archive.listed) == ["new.png"]


def test_the_grid_sorts_by_the_stars_that_were_set(archive):
    session = archive.session
    first, second = archive.listed[-2:]
    session.edit("Stars", lambda edits: set_stars(edits, [first], 3))
    session.choose_extra("grid", {"sort": "field:rating", "reversed": True})
    session.edit("Stars", lambda edits: set_stars(edits, [second], 5))
    archive.settle()
    listed_images = list(archive.listed)
    assert listed_images.index(second) + 1 == listed_images.index(first) < len(listed_images) - 2
    chooser(archive, "rating").typed.setFocus()
    archive.type("4..5")
    archive.press("Return")
    assert list(archive.listed) == [second]
