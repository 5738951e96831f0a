"""The file in the data folder that keeps one image folder's edits."""

import hashlib
import itertools
import os
from contextlib import suppress
from pathlib import Path

from msnn_gui.atomic import write_atomically
from msnn_gui.errors import UserError
from msnn_gui.paths import data_folder
from msnn_gui.project import storage
from msnn_gui.project.edits import Edits, replay
from msnn_gui.project.image_identity import Roster
from msnn_gui.project.storage import SUFFIX, Saved, Settings

LOCK_SECONDS = 3
RECOGNISED = 0.5  # the share of a project's landmarks that a folder must hold to be the same folder


class Autosave:
    """Reads the folder's edits when made. A file that cannot be read is listed in `refusals` and never written."""

    def __init__(self, roster: Roster) -> None:
        from filelock import FileLock

        self._roster = roster
        self._home = data_folder() / "projects"
        self._key = hashlib.sha256(os.fsencode(roster.folder)).hexdigest()[:16]
        self._lock = FileLock(self._home / f"{self._key}.lock", timeout=LOCK_SECONDS)
        self._content = b""  # as this instance last read or wrote it
        self.edits = Edits()
        self.refusals: list[str] = []
        self.path, self._content, saved = self._own_file()
        if saved is None and not self.refusals:
            saved = self._inherit()
        self.settings = saved.settings if saved else None
        if saved:
            self.edits = saved.edits(roster)

    def save(self, edits: Edits, settings: Settings | None) -> Edits:
        """Write the edits, joined with any that another instance has saved meanwhile, and return what was written."""
        self._home.mkdir(parents=True, exist_ok=True)
        with self._lock:
            self.path, _, theirs = self._own_file()
            if theirs:
                edits = replay(self.edits, edits, theirs.edits(self._roster))
            content = storage.encode(edits, self._roster, settings)
            write_atomically(self.path, content)
        self._content, self.edits, self.settings = content, edits, settings
        return edits

    def back_up(self) -> None:
        if self.edits:
            write_atomically(self.path.with_suffix(".backup"), storage.encode(self.edits, self._roster, self.settings))

    def _own_file(self) -> tuple[Path, bytes, Saved | None]:
        """The first of this folder's files that is not refused, its content, and what it says if that is news."""
        self.refusals = []
        for number in itertools.count(1):
            path = self._home / f"{self._key}-{number}{SUFFIX}"
            if not os.path.lexists(path):
                break
            try:
                content = storage.content_of(path)
                is_news = not content or content != self._content
                return path, content, storage.decode(content, path) if is_news else None
            except UserError as error:
                self.refusals.append(str(error))
        return path, b"", None

    def _inherit(self) -> Saved | None:
        """The latest project of the same images in another place. If they were moved, its file follows them."""
        matches = []
        for path in self._home.glob(f"*{SUFFIX}"):
            with suppress(UserError, OSError):
                saved = storage.read(path)
                if self._roster.share_present(saved.landmarks) >= RECOGNISED:
                    moved = not os.path.lexists(saved.folder)
                    matches.append((bool(saved.clusters or saved.removed), moved, path.stat().st_mtime, path, saved))
        if not matches:
            return None
        _, moved, _, path, saved = max(matches, key=lambda match: match[:3])
        # A folder that only contains the old one takes a copy: the old one may be on a drive that comes back.
        if moved and len(set(saved.landmarks) & set(self._roster.landmarks)) >= RECOGNISED * len(saved.landmarks):
            with suppress(OSError), self._lock:
                if not self.path.exists():
                    write_atomically(self.path, storage.encode(saved.edits(self._roster), self._roster, saved.settings))
                    path.unlink()
        return saved
