import json
import time

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QLineEdit

from msnn_gui import context_pipeline
from msnn_gui.project.edits import Tag, united
from msnn_gui.qt.features.parts import TellingParts
from msnn_gui.qt.grid.geometry import Place
from msnn_gui.qt.jobs import Job
from tests.contexts.scenery import SCENES, add_stray, count_segmentations, make_folder, use_model

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture
def folder(user, tmp_path, monkeypatch):
    use_model(monkeypatch)
    add_stray(folder := make_folder(tmp_path / "photos", subfolders=True))
    user.open(folder)
    return folder


@pytest.fixture
def tab(user, folder):
    return opened(user)


def opened(user):
    tab = user.browser.page("Contexts")
    user.wait_for(lambda: tab.model.found)
    rest(user)
    return tab


def rest(user):
    user.wait_for(lambda: not any(job.busy for job in user.window.findChildren(Job)))


def click(user, widget, point=None):
    user.qtbot.mouseClick(widget, LEFT, pos=point) if point else user.click(widget)
    rest(user)


def pick(user, tab, name):
    index = tab.rows.index([row[0] for row in tab.rows.rows].index(name), 0)
    click(user, tab.parts.viewport(), tab.parts.visualRect(index).center())


def titles(tab):
    return [section.title for section in tab.grid.listing.sections]


def listed(user, tab):
    return sorted({file.split("/")[0] for s in tab.grid.listing.sections for file in user.files(s.members)})


def test_from_a_part_to_its_contexts_to_a_filter(user, tab):
    assert any({"sand", "umbrella"} <= set(title.split(" · ")) for title in titles(tab))
    pick(user, tab, "sheep")
    assert tab.company.text() == "goes with grass · sky" and listed(user, tab) == ["meadow"]
    click(user, tab.drop)
    assert tab.view.current == "Images" and tab.question.text() == "without sheep"
    tab.question.setFocus()
    user.type(" with grass")
    user.press("Return")
    rest(user)
    assert listed(user, tab) == user.files(user.listed) == ["stray.png"]
    user.type(" + unicorn")
    with user.qtbot.waitSignal(user.session.notified) as said:
        user.press("Return")
    assert "unicorn" in said.args[0] and len(user.session.matches.images) == 1


def test_a_clicked_region_is_named_and_becomes_a_term(user, tab):
    click(user, tab.view.buttons["Out of place"])
    assert tab.grid.listing.cell(Place(0, 0)).lines == ("car", "with grass · sky")
    click(user, tab.grid.viewport(), tab.grid.box(Place(0, 0)).center())
    inspector = tab.inspector
    assert (inspector.file.text(), inspector.name.text()) == ("stray.png", "car")
    click(user, inspector.image, inspector.image.middle_of(0))
    assert inspector.name.text() == "grass"
    inspector.grid.listing.sections[0].buttons[0].act()
    rest(user)
    assert titles(tab) == ["Like the grass in stray.png"] and listed(user, tab) == ["meadow", "stray.png"]


def test_the_map_works_from_the_keyboard(user, tab):
    click(user, tab.view.buttons["Map"])
    tab.map.setFocus()
    user.press("Right")
    part = tab.map.current
    assert tab.map.accessibleDescription().startswith(tab.model.found.parts.names[part])
    user.press("Return")
    rest(user)
    assert tab.view.current == "Contexts" and tab.name.text() == tab.model.found.parts.names[part]


def test_a_name_and_the_method_are_kept_and_nothing_is_segmented_again(user, tab, folder, monkeypatch):
    calls = count_segmentations(monkeypatch)
    pick(user, tab, "sheep")
    click(user, tab.add)
    pick(user, tab, "sheep")
    user.click(tab.rename)
    dialog = user.dialog()
    dialog.findChild(QLineEdit).setText("<b>Ewe")
    dialog.accept()
    rest(user)
    assert tab.name.text() == "<b>Ewe" and tab.question.text() == "<b>Ewe" and len(user.session.matches.images) == 12
    click(user, tab.disclosure.button)
    user.choose(tab.method.menus["teacher"], "Subfolders")
    tab.method.sliders["dimensions"].setValue(20)
    rest(user)
    assert "F 1.00" in tab.method.agreement.text() and len(tab.method.curve.bars) == 6
    user.restart()
    user.open(folder)
    tab = opened(user)
    assert sorted(titles(tab)) == sorted(SCENES) and tab.model.found.settings.dimensions == 200
    assert "<b>Ewe" in tab.model.found.parts.names and not calls


def test_learning_from_tags_and_from_a_bad_table(user, tab, tmp_path, monkeypatch):
    click(user, tab.disclosure.button)
    user.choose(tab.method.menus["teacher"], "My tags")
    rest(user)
    assert "two different tags" in tab.summary.text() and tab.model.found.scenes is None
    user.session.edit("Tag", lambda edits: edits.with_tags({"Sea": Tag(united([0, 1])), "Farm": Tag(united([12, 13]))}))
    rest(user)
    assert [tab.model.found.category(image) for image in (5, 17)] == ["Sea", "Farm"]
    (table := tmp_path / "labels.csv").write_text("file,label\nbeach/00.png,a\n")
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(table), ""))
    user.choose(tab.method.menus["teacher"], "A table…")
    rest(user)
    assert "only one class" in tab.summary.text()


def test_a_spread_is_shown_and_cancel_keeps_it(user, folder, monkeypatch):
    monkeypatch.setattr("msnn_gui.context_pipeline.FIRST_SPREAD", 9)
    refining = context_pipeline.refining

    def stuck_after_the_first(collection, cache, progress, descriptor):
        yield next(refining(collection, cache, progress, descriptor))
        monkeypatch.setattr(context_pipeline, "refining", refining)
        while True:
            progress.check()
            time.sleep(0.01)

    monkeypatch.setattr(context_pipeline, "refining", stuck_after_the_first)
    tab = user.browser.page("Contexts")
    user.wait_for(lambda: titles(tab) and tab.progress.isVisible())
    click(user, tab.progress.cancel_button)
    assert "sample of 9 images" in tab.summary.text() and titles(tab)
    click(user, tab.resume)
    assert len(tab.model.found.regions.covered) == 37 and not tab.resume.isVisible()


def test_a_question_follows_a_refresh_and_export_writes_names(user, tab, folder, tmp_path, monkeypatch):
    tab.model.ask("sheep")
    (folder / "beach" / "00.png").unlink()
    (folder / "meadow" / "00.png").unlink()
    user.session.refresh()
    user.wait_for(lambda: tab.model.found and len(tab.model.found.regions.covered) == 35)
    rest(user)
    assert len(user.session.matches.images) == 11 and listed(user, tab) == ["meadow"]
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    tab.export.menu().actions()[0].trigger()
    rest(user)
    assert "sheep" in {
        each["name"] for each in json.loads((tmp_path / "contexts/contexts.json").read_bytes())["features"]
    }


def test_a_clusters_inspector_lists_the_parts_that_set_it_apart(user, folder):
    panel = user.window.findChild(TellingParts)
    user.session.select_groups(user.session.arrangement.groups_of(0)[:1])
    user.wait_for(panel.start.isVisible)
    click(user, panel.start)
    assert {bar.title for bar in panel.bars.bars} == {"sand", "umbrella"}
