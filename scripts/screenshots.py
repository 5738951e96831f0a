"""Take the pictures in docs/images from the real window, on the sample. Needs the models, and no display.

python scripts/screenshots.py
"""

import os
import tempfile
from pathlib import Path

from PIL import Image
from PySide6.QtCore import QEventLoop, QTimer

from msnn_gui.qt import theme
from msnn_gui.qt.app import make_application
from msnn_gui.qt.jobs import Job, stop_all
from msnn_gui.qt.window import MainWindow

IMAGES = Path(__file__).resolve().parent.parent / "docs" / "images"
SIZE = (1280, 800)
SCALE = "1.5"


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
    session, browser, session = window.session, window.browser, window.session
    window.files.open_sample()
    browser.grid.set_zoom(76)
    settle(window)
    session.select_groups([session.arrangement.groups[1]])
    shoot(window, "main")

    browser.search.setText("something to drink")
    session.finder.search(browser.search.text())
    settle(window)
    session.select_images(session.listing.results.images[:1])
    shoot(window, "search")
    session.finder.clear()

    theme.apply("dark")
    session.editor.rename(group_about(session, "bird"), "Birds for the poster")
    settle(window)
    session.reveal_group(birds := group_about(session, "bird"))
    session.select_images(birds.members[2:5], group=birds)
    shoot(window, "editing")
    session.editor.undo()
    session.notified.emit("")
    theme.apply("light")

    browser.page("Map")
    session.select_groups([group_about(session, "flower")])
    shoot(window, "map")
    session.select_images(group_about(session, "flower").members[:1])
    browser.page("Contexts")
    shoot(window, "contexts")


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
