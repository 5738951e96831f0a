"""Take the pictures in docs/images from the real window, on the sample. Needs the models, and no display.

python scripts/screenshots.py
"""

import os
import tempfile
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QEventLoop, QTimer

from msnn_gui.project.edits import NO_IMAGES
from msnn_gui.qt import theme
from msnn_gui.qt.app import make_application
from msnn_gui.qt.features.tags.commands import TagCommands
from msnn_gui.qt.features.tags.suggestions import Suggestions
from msnn_gui.qt.grid.geometry import Place
from msnn_gui.qt.jobs import Job, stop_all
from msnn_gui.qt.window import MainWindow
from msnn_gui.workspace.filter import Filter
from msnn_gui.workspace.terms.tags import Suggested

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
SIZE = (1280, 800)
SCALE = "1.5"
TAGS = "Animals/Birds, Animals/Insects, Food/Fruit, Food/Drinks, Flowers"


def settle(window):
    """Until nothing has been at work for a second."""
    quiet = 0
    while quiet < 10:
        loop = QEventLoop()
        QTimer.singleShot(100, loop.quit)
        loop.exec()
        quiet = 0 if any(job.busy for job in window.findChildren(Job)) else quiet + 1


def shoot(window, name):
    settle(window)
    window.grab()  # asks for the thumbnails in view
    settle(window)
    path = IMAGES / f"{name}.png"
    window.grab().save(str(path))
    Image.open(path).convert("RGB").save(path, optimize=True)
    print(path)


def group_about(session, word):
    """The cluster with the most captions that have the word."""
    pictures = session.collection.pictures
    groups = session.arrangement.groups
    return max(groups, key=lambda group: sum(word in pictures[image].caption.lower() for image in group.members))


def take_all(window):
    session, browser = window.session, window.browser
    window.files.open_sample()
    browser.grid.set_zoom(76)
    settle(window)
    session.select_groups([window.listing.sections[1].group])
    shoot(window, "main")

    session.select_groups([])
    browser.search.setText("something to drink")
    browser.search.returnPressed.emit()
    settle(window)
    window.listing.pick(Place(0, 0))
    shoot(window, "search")
    session.set_filter(Filter())

    browser.page("Map")
    session.select_groups([group_about(session, "flower")])
    shoot(window, "map")
    session.select_images(group_about(session, "flower").members[:1])
    browser.page("Contexts")
    shoot(window, "contexts")

    theme.apply("dark")
    browser.page("Clusters")
    window.findChild(TagCommands).give_typed(TAGS, NO_IMAGES)
    settle(window)
    window.findChild(Suggestions).show(Suggested())
    settle(window)
    window.listing.pick(Place(0, 0))
    session.notified.emit("")
    shoot(window, "tags")


def main():
    IMAGES.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as data:
        os.environ.update(MSNN_DATA_DIR=data, QT_QPA_PLATFORM="offscreen", QT_SCALE_FACTOR=SCALE)
        _application = make_application()
        window = MainWindow()
        window.showNormal()
        window.resize(*SIZE)
        take_all(window)
        window.close()
        stop_all()


if __name__ == "__main__":
    main()
