"""The Linux libraries that Qt needs and its wheel does not carry. Without one, Qt aborts with no useful message.

Only the standard library is used here, because start.py reads this before anything is installed.
"""

import ctypes
import os
import sys

from msnn_gui.errors import UserError

# Each library, and its package in Debian and Ubuntu.
FOR_ANY_PLATFORM = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11.so.6": "libx11-6",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libfreetype.so.6": "libfreetype6",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libzstd.so.1": "libzstd1",
}
FOR_X11 = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-render.so.0": "libxcb-render0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-shm.so.0": "libxcb-shm0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-util.so.1": "libxcb-util1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxcb-xkb.so.1": "libxcb-xkb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def missing_packages(for_x11: bool = True) -> list[str]:
    if sys.platform != "linux":
        return []
    libraries = FOR_ANY_PLATFORM | FOR_X11 if for_x11 else FOR_ANY_PLATFORM
    return [package for library, package in libraries.items() if not _loads(library)]


def check() -> None:
    """Raise `UserError` where Qt would abort. Call before importing PySide6.QtGui."""
    platform = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    uses_x11 = sys.platform == "linux" and platform.startswith("xcb")
    if packages := missing_packages(uses_x11):
        install = f"sudo apt-get install {' '.join(packages)}"
        raise UserError(f"The window needs system libraries that are missing. On Debian or Ubuntu, run: {install}")
    if uses_x11 and not os.environ.get("DISPLAY"):
        raise UserError("There is no display to open a window on (DISPLAY is not set). The msnn command needs none.")


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
