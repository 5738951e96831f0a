"""What the window remembers between runs."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote_to_bytes

from PySide6.QtCore import QSettings

from msnn_gui.paths import data_folder

MOST_RECENT = 8


class Preferences:
    def __init__(self) -> None:
        self._store = QSettings(str(data_folder() / "window.ini"), QSettings.Format.IniFormat)

    def get(self, key: str, default: Any) -> Any:
        """The value, as the default's type."""
        return self._store.value(key, default, type(default))

    def set(self, key: str, value: object) -> None:
        self._store.setValue(key, value)
        self._store.sync()

    def recent_folders(self) -> list[Path]:
        return self._paths("recent")

    def note_opened(self, folder: Path) -> None:
        self._set_paths(
            "recent", [folder, *(other for other in self.recent_folders() if other != folder)][:MOST_RECENT]
        )

    def forget_recent(self) -> None:
        self._set_paths("recent", [])

    # A path is bytes that need not be text, so it is kept percent-encoded.
    def _paths(self, key: str) -> list[Path]:
        return [Path(os.fsdecode(unquote_to_bytes(word))) for word in self.get(key, "").split()]

    def _set_paths(self, key: str, paths: list[Path]) -> None:
        self.set(key, " ".join(quote(os.fsencode(path)) for path in paths))
