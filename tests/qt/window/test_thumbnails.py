import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QWidget

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.progress import Progress
from msnn_gui.qt import thumbnails
from msnn_gui.qt.session import Session
from msnn_gui.workspace.result import Result


@pytest.fixture
def load(qtbot):
    session, view = Session(), QWidget()

    def load(folder, image, side):
        if session.collection is None:
            session.show(Result(open_collection(folder, cache := Cache(), Progress()), cache, None, session.edits))
        store, picture = session.thumbnails, session.collection.pictures[image]
        for _ in ("quick", "sharp"):
            store.pixmap(view, picture, side)
            qtbot.waitUntil(lambda: not store.busy)
        return store.pixmap(view, picture, side)

    load.session, load.view = session, view
    return load


def test_a_tile_larger_than_the_thumbnail_comes_from_the_file(load, tmp_path):
    stripes = np.tile(np.array([0, 255], np.uint8), (600, 300))
    Image.fromarray(stripes).save(tmp_path / "fine.png")
    image = load(tmp_path, 0, 600).toImage()
    assert [image.pixelColor(x, 300).red() for x in (300, 301)] == [0, 255]


def test_the_store_keeps_within_its_budget(load, photos, monkeypatch):
    monkeypatch.setattr(thumbnails, "BUDGET_BYTES", 3 * 4 * 40**2)
    assert all(load(photos, image, 40).width() == 40 for image in range(5))
    store, pictures = load.session.thumbnails, load.session.collection.pictures
    assert [store.pixmap(load.view, picture, 40) is not None for picture in pictures[:5]] == [
        False,
        False,
        True,
        True,
        True,
    ]


def test_only_a_widget_that_lacked_a_picture_is_repainted(load, photos, qtbot):
    load(photos, 0, 40)
    store, pictures = load.session.thumbnails, load.session.collection.pictures

    class Frame(QWidget):
        def __init__(self, picture):
            super().__init__()
            self.picture, self.had_it = picture, []
            qtbot.addWidget(self)
            self.show()

        def paintEvent(self, event):
            self.had_it.append(store.pixmap(self, self.picture, 40) is not None)

    served = Frame(pictures[0])
    qtbot.waitUntil(lambda: bool(served.had_it))
    qtbot.wait(50)
    served.had_it.clear()
    lacking = Frame(pictures[1])
    qtbot.waitUntil(lambda: True in lacking.had_it)
    assert not lacking.had_it[0] and not served.had_it
