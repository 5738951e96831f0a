import configparser
import subprocess
import sys
from pathlib import Path

import pytest

from msnn_gui.qt import app
from msnn_gui.qt.platform import desktop_entry


def run(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)


def test_the_welcome_screen_needs_no_heavy_library():
    result = run("""
import sys
from PySide6.QtWidgets import QApplication
from msnn_gui.qt import app
QApplication.exec = lambda *_: print([w.windowTitle() for w in QApplication.topLevelWidgets() if w.isVisible()]) or 0
app.main([])
print(sorted({"numba", "scipy", "sklearn", "cv2", "onnxruntime", "PIL"} & set(sys.modules)))
""")
    assert result.stdout.splitlines() == ["['msnn-gui']", "[]"], result.stderr


def test_an_exception_in_an_overridden_method_does_not_kill_the_process():
    result = run("""
from PySide6.QtWidgets import QWidget
from msnn_gui.qt.app import make_application
application = make_application()
class Faulty(QWidget):
    def paintEvent(self, event):
        [][0]
Faulty().grab()
""")
    assert result.returncode in (0, 1) and "IndexError" in result.stderr


@pytest.mark.parametrize("arguments", [["--captions", "a.csv"], ["photos", "--sample"]])
def test_arguments_that_make_no_sense_are_refused(arguments):
    with pytest.raises(SystemExit, match="2"):
        app.main(arguments)


@pytest.mark.skipif(not desktop_entry.APPLIES, reason="only for freedesktop.org desktops")
def test_the_desktop_entry_points_at_this_copy(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    desktop_entry.install()
    entry = configparser.ConfigParser(interpolation=None)
    entry.read(tmp_path / "applications" / "msnn-gui.desktop")
    assert sys.executable in entry["Desktop Entry"]["Exec"] and Path(entry["Desktop Entry"]["Icon"]).exists()
