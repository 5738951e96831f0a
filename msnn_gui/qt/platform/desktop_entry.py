"""The launcher for desktops that follow freedesktop.org."""

import re
import sys

import platformdirs

from msnn_gui.qt.theme import ICONS

APPLIES = sys.platform not in ("darwin", "win32")
NAME = "msnn-gui"


def install() -> str:
    """Write the entry for this user and this copy of the app. Returns a sentence on how that went."""
    path = platformdirs.user_data_path() / "applications" / f"{NAME}.desktop"
    program = re.sub(r'(["`$\\])', r"\\\1", sys.executable).replace("\\", "\\\\").replace("%", "%%")
    lines = [
        "[Desktop Entry]",
        "Type=Application",
        f"Name={NAME}",
        "GenericName=Image sorter",
        "Comment=Sort a folder of images into named groups",
        f'Exec="{program}" -m msnn_gui.qt %f',
        f"Icon={ICONS / 'app.svg'}",
        "Categories=Graphics;Photography;",
        f"StartupWMClass={NAME}",
    ]
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    except OSError as error:
        return f"{path} cannot be written: {error.strerror}."
    return f"{NAME} is now in your applications menu."
