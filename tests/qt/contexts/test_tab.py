import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QComboBox, QFileDialog, QSlider, QWidget

from msnn_gui.project.arrangement import Arrangement, Group
from msnn_gui.project.edits import NO_IMAGES, Edits
from msnn_gui.qt.grid.geometry import Place
from msnn_gui.qt.jobs import Job
from msnn_gui.qt.session import Session
from msnn_gui.qt.tabs.contexts.tab import ContextsTab
from tests.contexts.scenery import EACH, SCENES, count_segmentations, make_folder, opened, use_model

LEFT = Qt.MouseButton.LeftButton


class Driver:
    def __init__(self, qtbot, folder):
        self.qtbot, self.session = qtbot, Session()
        self.session.set_collection(*opened(folder))
        self.tab = ContextsTab(self.session)
        self.state, self.inspector = self.tab.state, self.tab.inspector
        qtbot.addWidget(self.tab)
        self.tab.resize(1280, 600)

    def show(self):
        self.tab.show()
        return self.settle()

    def settle(self):
        self.qtbot.waitUntil(lambda: not any(job.busy for job in self.tab.findChildren(Job)), timeout=120_000)
        self.tab.grab()
        return self

    def give_clusters(self, *names):
        labels = np.arange(3 * EACH, dtype=np.int32) // EACH
        groups = tuple(Group(n, name, np.flatnonzero(labels == n), (), 1) for n, name in enumerate(names))
        self.session.set_clusters(None, None, Arrangement(groups, labels, NO_IMAGES, Edits()))

    def click(self, gallery, *place):
        self.qtbot.mouseClick(gallery.viewport(), LEFT, pos=gallery.box(Place(*place)).center())
        self.settle()

    def choose(self, box, key):
        box.setCurrentIndex(box.findData(key))
        box.activated.emit(box.currentIndex())
        self.settle()

    @property
    def titles(self):
        return {shelf.title for shelf in self.tab.gallery.shelves}


@pytest.fixture
def drive(qtbot, tmp_path, monkeypatch):
    use_model(monkeypatch)
    return lambda subfolders=True: Driver(qtbot, make_folder(tmp_path / "photos", subfolders))


def test_from_a_context_to_a_region_to_its_feature_and_back_to_the_clusters(drive, qtbot):
    app = drive().show()
    exhibit, inspector = app.state.exhibit, app.inspector
    assert app.titles == set(SCENES) and app.tab.sidebar.agreement.text().startswith("Precision")

    app.click(app.tab.gallery, 1, 2)
    assert app.state.region == app.tab.gallery.shelves[1].regions[2]
    image = exhibit.image(app.state.region)
    assert inspector.file.text() == app.session.collection.pictures[image].file
    qtbot.mouseClick(inspector.image, LEFT, pos=inspector.image.middle_of(1).toPoint())
    assert app.state.region == exhibit.regions.of(image)[1]
    qtbot.keyClick(inspector.image, Qt.Key.Key_Left)
    assert app.settle().state.region == exhibit.regions.of(image)[0]

    alike, company = inspector.matches.shelves
    assert float(alike.badge(0)) > 0.5 and image not in map(exhibit.image, alike.regions)
    app.click(inspector.matches, 1, 0)
    feature = exhibit.feature(company.regions[0])
    assert inspector.appearances.isVisible()
    assert sum(entry.regions for entry in inspector.appearances.entries) == (exhibit.regions.features == feature).sum()

    with qtbot.waitSignal(app.session.reveal_requested):
        qtbot.mouseClick(inspector.jump, LEFT)
    assert app.session.current_image == exhibit.image(company.regions[0])


def test_browsing_by_keyboard_and_by_image(drive, qtbot):
    app = drive().show()
    gallery, exhibit = app.tab.gallery, app.state.exhibit
    qtbot.mouseClick(app.tab.view.buttons["Images"], LEFT)
    assert {exhibit.image(region) for shelf in gallery.shelves for region in shelf.regions} == set(range(3 * EACH))
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Right, Qt.Key.Key_Return):
        qtbot.keyClick(gallery, key)
    assert app.settle().state.region == gallery.shelves[0].regions[1]
    qtbot.mouseClick(app.tab.view.buttons["Features"], LEFT)
    shelf = app.settle().tab.gallery.shelves[0]
    assert sum(int(shelf.badge(at)[1:]) for at in range(len(shelf.regions))) == len(exhibit.shelves["region"][0])
    qtbot.keyClick(app.tab.sidebar.contexts, Qt.Key.Key_End)
    assert gallery.viewport().rect().intersects(gallery.box(Place(2)))


def test_sliders_regroup_without_segmenting_or_parsing(drive, qtbot, monkeypatch):
    app = drive().show()
    before, curve, calls, sidebar = (
        app.state.exhibit.found,
        app.state.curve,
        count_segmentations(monkeypatch),
        app.tab.sidebar,
    )
    qtbot.keyClick(sidebar.sliders["dimensions"], Qt.Key.Key_Home)
    assert app.settle().state.exhibit.found.contexts.vectors.shape[1] == 100 and app.state.curve is curve
    qtbot.keyClick(sidebar.sliders["nonzeros"], Qt.Key.Key_Right)
    qtbot.keyClick(sidebar.sliders["contexts"], Qt.Key.Key_Left)
    after = app.settle().state.exhibit.found
    assert (len(after.contexts), after.settings.nonzeros) == (2, 12) and after.scenes is before.scenes
    assert list(app.state.curve) == list(curve) and app.state.curve != curve
    qtbot.mouseClick(sidebar.reset, LEFT)
    app.choose(app.tab.toolbar.descriptor, "look")
    assert app.state.exhibit.regions.descriptor == "look" and app.titles == set(SCENES) and not calls
    assert app.tab.toolbar.parser.currentData() == "pyramid"


def test_teachers(drive, tmp_path, monkeypatch):
    app = drive(subfolders=False).show()
    assert app.tab.empty.title.text() == "Waiting for the clusters"
    app.give_clusters("<b>One</b>", "Two", "Three")
    assert app.settle().titles == {"<b>One</b>", "Two", "Three"} and not app.tab.sidebar.agreement.isVisible()

    table = tmp_path / "labels.csv"
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(table), ""))
    table.write_text("file,label\nbeach-00.png,sand\n")
    app.choose(app.tab.toolbar.teacher, "table")
    assert "only one class" in app.tab.warning.text() and app.tab.toolbar.teacher.currentData() == "clusters"
    table.write_text("file,label\nbeach-00.png,sand\nmeadow-00.png,grass\nstreet-00.png,tar\n")
    app.choose(app.tab.toolbar.teacher, "table")
    assert app.titles == {"sand", "grass", "tar"} and not app.tab.warning.isVisible()

    (tmp_path / "photos" / "beach-05.png").unlink()
    app.session.set_collection(*opened(tmp_path / "photos"))
    assert app.settle().titles == {"sand", "grass", "tar"} and len(app.state.exhibit.regions.starts) == 3 * EACH
    app.session.set_collection(None)
    assert app.settle().tab.empty.title.text() == "No folder is open"


def test_choices_outlast_a_restart_and_stay_with_their_folder(drive, qtbot, tmp_path):
    app, table = drive().show(), tmp_path / "labels.csv"
    files = [picture.file for picture in app.session.collection.pictures]
    table.write_text(f"file,label\n{files[0]},sand\n{files[-1]},tar\n")
    app.state.choose_table(table)
    app.choose(app.tab.toolbar.descriptor, "look")
    qtbot.keyClick(app.tab.sidebar.sliders["dimensions"], Qt.Key.Key_Home)
    app.settle()

    again = Driver(qtbot, tmp_path / "photos").show()
    assert again.titles == {"sand", "tar"} and again.state.exhibit.regions.descriptor == "look"
    assert again.state.exhibit.found.settings.dimensions == 100
    again.session.set_collection(*opened(make_folder(tmp_path / "others", True)))
    assert again.settle().titles == set(SCENES) and again.state.settings.dimensions == 300

    table.unlink()
    without_table = Driver(qtbot, tmp_path / "photos").show()
    assert without_table.titles == set(SCENES) and "labels.csv" in without_table.tab.warning.text()


def test_it_waits_for_other_work_and_can_be_cancelled(drive, qtbot, monkeypatch):
    calls, app, release = count_segmentations(monkeypatch), drive(), threading.Event()
    assert not app.state.finding.busy  # not before it is shown
    clustering = Job(app.session)
    clustering.start(lambda progress: release.wait(30), lambda _: None)
    with qtbot.waitSignal(app.state.finding.progressed, check_params_cb=lambda stage, *_: stage.startswith("Waiting")):
        app.tab.show()
    qtbot.mouseClick(app.tab.progress.cancel_button, LEFT)
    assert not calls and app.tab.empty.title.text() == "Stopped"
    release.set()
    app.tab.show_image(20)
    qtbot.mouseClick(app.tab.resume, LEFT)
    assert app.settle().state.exhibit.image(app.state.region) == 20


def test_it_follows_the_image_selected_elsewhere(drive):
    app = drive().show()
    app.tab.hide()
    app.session.select_images([30])
    assert app.show().state.exhibit.image(app.state.region) == 30


def test_offline_it_uses_the_look_and_says_why_subject_cannot_be_had(drive, monkeypatch):
    use_model(monkeypatch, available=False)
    app = drive().show()
    assert app.titles == set(SCENES) and not app.tab.warning.isVisible()
    app.choose(app.tab.toolbar.descriptor, "subject")
    assert "DINOv2" in app.tab.warning.text() and app.tab.toolbar.descriptor.currentData() == "look"


def test_export(drive, qtbot, tmp_path, monkeypatch):
    app = drive().show()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    with qtbot.waitSignal(app.session.notified, timeout=60_000) as told:
        app.tab.toolbar.export.menu().actions()[1].trigger()
    assert "38 files" in told.args[0] and len(list(tmp_path.glob("contexts/masks/*/*.png"))) == 3 * EACH


def test_every_control_explains_itself(drive):
    tab = drive().show().tab
    stock = [each for each in tab.findChildren(QWidget) if isinstance(each, QAbstractButton | QComboBox | QSlider)]
    painted = [tab.gallery, tab.sidebar.contexts, tab.sidebar.plot, tab.inspector.image, tab.inspector.matches]
    assert len(stock) > 12 and all(each.toolTip() and each.accessibleName() for each in stock + painted)
