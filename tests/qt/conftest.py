import csv
import gc
import shutil
import threading

import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QEvent, QPointF, Qt, QTimer
from PySide6.QtGui import QDragEnterEvent, QDragMoveEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QPushButton

from msnn_gui.qt import jobs, theme
from msnn_gui.qt.app import make_application
from msnn_gui.qt.grid.geometry import Place

APPLICATION = make_application()  # as shipped, and like there before any widget's class is defined
THEMES = {"apple": (205, 40, 40), "forest": (30, 150, 60), "ocean": (30, 70, 210), "lemon": (235, 215, 40)}
EACH = 24
PATIENCE = 120_000  # milliseconds; the first run compiles the kernels
LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier


@pytest.fixture(scope="session")
def qapp():
    return APPLICATION


@pytest.fixture
def qtbot(qtbot, monkeypatch):
    """Keeps its widgets, as a window does. Otherwise the collector can delete one in the middle of its own event."""
    kept, add = [], qtbot.addWidget
    monkeypatch.setattr(qtbot, "addWidget", lambda widget, **options: (kept.append(widget), add(widget, **options)))
    yield qtbot
    kept.clear()


@pytest.fixture(autouse=True)
def no_thread_outlives_a_test(qapp):
    theme.apply("light")
    before = set(threading.enumerate())
    yield
    assert jobs.stop_all(), "a job ignored Cancel"
    for thread in set(threading.enumerate()) - before:
        thread.join(5)  # the project's last save
    assert set(threading.enumerate()) <= before
    gc.collect(1)


@pytest.fixture(scope="session")
def originals(tmp_path_factory):
    """Four themes, each with a colour, a direction of stripes and a word of its own."""
    folder, random = tmp_path_factory.mktemp("originals"), np.random.default_rng(0)
    y, x = np.mgrid[:48, :64]
    rows = [("file", "caption")]
    for turn, (word, colour) in enumerate(THEMES.items()):
        for number in range(EACH):
            angle = turn * np.pi / 4 + random.normal(0, 0.03)
            stripes = 0.8 + 0.2 * np.sin((x * np.cos(angle) + y * np.sin(angle)) * 0.8 + random.uniform(0, 6))
            pixels = stripes[..., None] * (colour + random.normal(0, 6, 3)) + random.normal(0, 4, (48, 64, 3))
            Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(folder / f"{word[0]}{number:02}.png")
            rows.append((f"{word[0]}{number:02}.png", f"{word} {''.join(random.choice(list('bcdfghjklm'), 8))}"))
    with (folder / "captions.csv").open("w", newline="") as table:
        csv.writer(table).writerows(rows)
    return folder


@pytest.fixture
def photos(originals, tmp_path):
    return shutil.copytree(originals, tmp_path / "photos")


@pytest.fixture
def user(qtbot):
    """Someone at the welcome screen, on a computer that uses no learned source."""
    person = User(qtbot)
    yield person
    person.quit()


@pytest.fixture
def browsing(user, photos):
    user.open(photos)
    assert len(user.groups) >= len(THEMES)
    return user


class User:
    """Drives the real window with the mouse and the keys."""

    def __init__(self, qtbot):
        self.qtbot = qtbot
        self.start()

    def start(self):
        from msnn_gui.qt.window import MainWindow

        self.window = window = MainWindow()
        window.showNormal()
        window.resize(1280, 720)
        self.session, self.browser, self.editor = window.session, window.browser, window.editor
        self.grid, self.listing = window.browser.grid, window.listing
        self.session.runner.default_sources = ("hsv", "edges", "words")
        self.activate()

    def activate(self):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)

    def quit(self):
        self.window.close()
        assert jobs.stop_all()
        self.qtbot.waitUntil(
            lambda: not any(timer.isActive() and not timer.isSingleShot() for timer in self.window.findChildren(QTimer))
        )
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def restart(self):
        self.quit()
        self.start()

    def open(self, path):
        self.window.files.open(path)
        self.settle()

    def wait_for(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def settle(self):
        self.wait_for(lambda: not (self.session.busy or self.editor.splitting.busy))
        QApplication.processEvents()

    @property
    def groups(self):
        return self.session.arrangement.groups

    @property
    def names(self):
        return [group.name for group in self.groups]

    def files(self, images):
        return [self.session.collection.pictures[image].file for image in images]

    def named(self, name):
        return next(group for group in self.groups if group.name == name)

    def image_at(self, section, position):
        return int(self.listing.sections[section].members[position])

    def click(self, widget):
        assert widget.isVisible() and widget.isEnabled()
        self.qtbot.mouseClick(widget, LEFT, pos=QPointF(min(8, widget.width() / 2), widget.height() / 2).toPoint())
        self.settle()

    def choose(self, box, text):
        """An item of a drop-down list."""
        assert box.isVisible() and box.model().item(position := box.findText(text)).isEnabled()
        box.setCurrentIndex(position)
        box.activated.emit(position)
        self.settle()

    def search(self, words):
        self.press("Ctrl+F")
        self.type(words)
        self.press("Return")

    @property
    def listed(self):
        """The images in the main grid, in order."""
        return [image for section in self.listing.sections for image in section.members.tolist()]

    def click_at(self, point, modifier=PLAIN):
        self.grid.setFocus()
        self.qtbot.mouseClick(self.grid.viewport(), LEFT, modifier, point)
        self.settle()

    def click_image(self, section, position, modifier=PLAIN):
        self.grid.bring_into_view(Place(section, position))
        self.click_at(self.grid.box(Place(section, position)).center(), modifier)

    def header_point(self, section, kind):
        self.grid.bring_into_view(Place(section))
        return next(part.box for part in self.grid.header(section).parts if part.kind == kind).center()

    def click_header(self, section, kind="title", modifier=PLAIN):
        self.click_at(self.header_point(section, kind), modifier)

    def press(self, *keys):
        for key in keys:
            self.qtbot.keySequence(QApplication.focusWidget() or self.window, key)
            self.settle()

    def type(self, text):
        self.qtbot.keyClicks(QApplication.focusWidget(), text)

    def drag_handle(self, slider, handle, share):
        start = slider.handle_centre(handle).toPoint()
        end = QPointF(share * slider.width(), start.y()).toPoint()
        self.qtbot.mousePress(slider, LEFT, pos=start)
        self.qtbot.mouseMove(slider, (start + end) / 2)
        self.qtbot.mouseMove(slider, end)
        self.settle()
        self.qtbot.mouseRelease(slider, LEFT, pos=end)

    def drop(self, widget, point, data=None):
        """The events of a drag, which needs a real pointer to start. Returns whether the drop was welcome."""
        from msnn_gui.qt.grid import dragging

        data = data or dragging.selection_marker(self.session)
        actions = Qt.DropAction.MoveAction | Qt.DropAction.CopyAction
        for kind in (QDragEnterEvent, QDragMoveEvent):
            QApplication.sendEvent(widget, event := kind(QPointF(point), actions, data, LEFT, PLAIN))
        welcome = event.isAccepted()
        QApplication.sendEvent(widget, QDropEvent(QPointF(point), actions, data, LEFT, PLAIN))
        self.settle()
        return welcome

    def take_offer(self, text):
        def offers():
            return [each for each in self.browser.notices.findChildren(QPushButton) if each.text() == text]

        self.wait_for(lambda: any(offer.isVisible() for offer in offers()))
        self.click(offers()[-1])

    def dialog(self):
        self.wait_for(QApplication.activeModalWidget)
        dialog = QApplication.activeModalWidget()
        dialog.activateWindow()
        self.qtbot.waitUntil(dialog.isActiveWindow)
        return dialog
