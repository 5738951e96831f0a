"""An unexpected error goes to a log file and to a dialog, and the app carries on."""

import faulthandler
import platform
import sys
import threading
import time
import traceback
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, Qt, Signal, qVersion
from PySide6.QtGui import QFontDatabase, QGuiApplication
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from msnn_gui.paths import data_folder
from msnn_gui.qt.widgets.basic import button, column, explained, label, row

LARGEST_LOG = 1_000_000  # bytes; one older log is kept
MOST_ERRORS_SHOWN = 20


def log_file() -> Path:
    return data_folder() / "errors.log"


def install() -> "Reporter":
    """Call once the application exists."""
    reporter = Reporter(QApplication.instance())
    sys.excepthook = reporter.report
    threading.excepthook = lambda failure: reporter.report(failure.exc_type, failure.exc_value, failure.exc_traceback)
    with suppress(OSError):
        log_file().parent.mkdir(parents=True, exist_ok=True)
        if log_file().exists() and log_file().stat().st_size > LARGEST_LOG:
            log_file().replace(log_file().with_suffix(".old.log"))
        if not faulthandler.is_enabled():
            faulthandler.enable(log_file().open("a"))  # for crashes inside compiled libraries
    return reporter


class Reporter(QObject):
    _reported = Signal(str, bool)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.dialog: CrashDialog | None = None
        self._seen: set[str] = set()
        # Queued, because the error may come from another thread or from the middle of painting.
        self._reported.connect(self._show, Qt.ConnectionType.QueuedConnection)

    def report(self, kind: type[BaseException], error: BaseException | None, trace: TracebackType | None) -> None:
        if issubclass(kind, KeyboardInterrupt):
            QApplication.exit(130)
            return
        details = "".join(traceback.format_exception(kind, error, trace))
        if details in self._seen:  # an error in painting comes back with every frame
            return
        self._seen.add(details)
        system = f"msnn-gui {version('msnn-gui')}, Python {platform.python_version()}, Qt {qVersion()}"
        details = f"{time.strftime('%Y-%m-%d %H:%M:%S')}  {system}, {platform.platform()}\n{details}"
        if sys.stderr:
            print(details, file=sys.stderr)
        if len(self._seen) <= MOST_ERRORS_SHOWN:
            self._reported.emit(details, _logged(details))

    def _show(self, details: str, is_logged: bool) -> None:
        if self.dialog is None:
            self.dialog = CrashDialog(is_logged)
        self.dialog.details.appendPlainText(details)
        self.dialog.show()
        self.dialog.raise_()


def _logged(details: str) -> bool:
    try:
        with log_file().open("a", encoding="utf-8", errors="backslashreplace") as log:
            print(details, file=log)
    except OSError:
        return False
    return True


class CrashDialog(QDialog):
    def __init__(self, is_logged: bool, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setWindowTitle("Unexpected error")
        self.setModal(True)  # or it could not be closed while another dialog is open
        self.details = explained(QPlainTextEdit(readOnly=True), "Error details", "What went wrong, for a bug report")
        self.details.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.copy_button = button("Copy details", "Copy the details, to paste into a bug report", self._copy)
        carry_on = button("Continue", "Close this and go on working", self.accept, "primary")
        carry_on.setDefault(True)
        advice = "The last action may not have finished, but you can go on working. Your images are untouched."
        self.setLayout(
            column(
                label("Something went wrong", "title"),
                label(advice, "muted", wrap=True),
                self.details,
                label(
                    f"Also written to {log_file()}" if is_logged else "The log cannot be written.", "hint", wrap=True
                ),
                row(self.copy_button, None, carry_on),
                spacing=10,
                margins=(20, 18, 20, 16),
            )
        )
        self.resize(680, 440)

    def _copy(self) -> None:
        QGuiApplication.clipboard().setText(self.details.toPlainText())
