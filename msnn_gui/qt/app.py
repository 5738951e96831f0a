"""The `msnn-gui` command."""

import argparse
import gc
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from msnn_gui.errors import UserError
from msnn_gui.qt.platform import system_libraries

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

SECONDS_TO_STOP = 0.3


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="msnn-gui", description="Sort a folder of images into named groups.")
    parser.add_argument("folder", nargs="?", type=Path, metavar="FOLDER", help="a folder of images, or a saved project")
    parser.add_argument("--captions", type=Path, metavar="FILE", help="a table of captions for the folder")
    parser.add_argument("--sample", action="store_true", help="open the collection that comes with the app")
    options = parser.parse_args(arguments)
    if options.sample and options.folder:
        parser.error("give either a folder or --sample")
    if options.captions and not (options.folder or options.sample):
        parser.error("--captions needs a folder")
    try:
        system_libraries.check()
    except UserError as error:
        print(f"msnn-gui: {error}", file=sys.stderr)
        return 2
    application = make_application()

    from PySide6.QtCore import QTimer

    from msnn_gui.qt import jobs
    from msnn_gui.qt.dialogs import crash
    from msnn_gui.qt.window import MainWindow
    from msnn_gui.resources import sample_folder

    crash.install()
    window = MainWindow()
    window.show()
    if folder := sample_folder() if options.sample else options.folder:
        QTimer.singleShot(0, lambda: window.files.open(folder, options.captions))
    status = application.exec()
    # Edits and the cache are on disk at every moment, so a worker inside one long library call can be left behind.
    if not jobs.stop_all(SECONDS_TO_STOP):
        os._exit(status)
    return status


def make_application() -> "QApplication":
    """Also sets up the interpreter so that busy workers do not hold up the window."""
    import signal

    from PySide6.QtCore import Qt
    from PySide6.QtWidgets import QApplication

    from msnn_gui.qt.platform.pyside_workaround import guard_overrides

    guard_overrides()
    # Painting takes the interpreter's lock back many times a frame, and by default waits 5 ms for it each time.
    sys.setswitchinterval(0.0002)
    # A full garbage collection stops every thread for over 100 ms, so it waits until the user is looking elsewhere.
    gc.set_threshold(10_000, 4, 1 << 30)
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    application = QApplication(["msnn-gui"])
    application.setApplicationName("msnn-gui")
    application.setDesktopFileName("msnn-gui")
    application.applicationStateChanged.connect(
        lambda state: state == Qt.ApplicationState.ApplicationActive or gc.collect()
    )
    return application
