import sys

import pytest

from msnn_gui.errors import UserError
from msnn_gui.qt.platform import system_libraries

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="other systems have all that Qt needs")


def test_a_missing_library_is_named_by_its_package_where_it_is_needed(monkeypatch):
    monkeypatch.setattr(system_libraries, "FOR_X11", {"libnot-here.so.0": "libnot-here0", "libc.so.6": "libc6"})
    monkeypatch.setenv("QT_QPA_PLATFORM", "offscreen")
    system_libraries.check()
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    with pytest.raises(UserError, match="apt-get install libnot-here0$"):
        system_libraries.check()


def test_having_no_display_is_explained(monkeypatch):
    monkeypatch.setattr(system_libraries, "FOR_X11", {})
    for name in ("QT_QPA_PLATFORM", "DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(UserError, match="no display"):
        system_libraries.check()
