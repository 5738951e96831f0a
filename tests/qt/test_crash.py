import sys
import threading

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QPushButton

from msnn_gui.qt.dialogs import crash


@pytest.mark.qt_no_exception_capture
def test_an_unexpected_error_is_shown_and_logged_once_and_the_app_goes_on(qtbot, monkeypatch):
    for module in (sys, threading):  # so that the hooks are put back afterwards
        monkeypatch.setattr(module, "excepthook", module.excepthook)
    reporter, button = crash.install(), QPushButton()
    qtbot.addWidget(button)
    button.clicked.connect(lambda: 1 / 0)
    for _ in range(3):
        button.click()
    worker = threading.Thread(target=lambda: {}["in a thread"])
    worker.start()
    worker.join()
    qtbot.waitUntil(lambda: bool(reporter.dialog) and "in a thread" in reporter.dialog.details.toPlainText())
    qtbot.mouseClick(reporter.dialog.copy_button, Qt.MouseButton.LeftButton)
    for text in (QGuiApplication.clipboard().text(), crash.log_file().read_text()):
        assert text.count("ZeroDivisionError") == text.count("KeyError") == 1
    qtbot.keyClick(reporter.dialog, Qt.Key.Key_Return)
    assert not reporter.dialog.isVisible()
