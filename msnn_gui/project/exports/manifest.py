"""A record, kept in an export's folder, of what was written there: the next export may remove that and nothing else."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import xxhash

from msnn_gui.atomic import write_atomically
from msnn_gui.collection.model import Collection
from msnn_gui.progress import Progress

NAME = ".msnn-export"


class Entry(NamedTuple):
    file: str  # within the export
    state: str  # changes when the file does
    digest: str  # of the image that it is, or goes with; empty if none


class Manifest:
    """One line of JSON is appended for each file, so that even an export that was killed is on record."""

    def __init__(self, folder: Path, collection: Collection) -> None:
        self._folder, self._collection = folder, collection
        self._entries: dict[str, Entry] = {}
        with suppress(OSError):
            for line in (folder / NAME).read_bytes().splitlines():
                with suppress(ValueError, TypeError):
                    entry = Entry(*map(str, json.loads(line)))
                    self._entries[entry.file] = entry

    def add(self, path: Path, digest: str) -> None:
        entry = Entry(path.relative_to(self._folder).as_posix(), _state(path), digest)
        self._entries[entry.file] = entry
        with (self._folder / NAME).open("ab") as file:
            file.write(_line(entry))

    def stale(self, wanted: set[Path], progress: Progress) -> tuple[list[Path], list[Path]]:
        """What was written earlier and is not wanted now: the files that can go, and those that must stay.

        A file stays if it was changed, or if its image has left the collection: it may be the last copy.
        """
        present = {picture.digest for picture in self._collection.pictures}
        root = self._folder.resolve()
        removable, kept, lists = [], [], []
        for done, entry in enumerate(self._entries.values()):
            progress.report("Checking the earlier export", done, len(self._entries))
            path = self._folder / entry.file
            if path in wanted or not os.path.lexists(path) or not path.parent.resolve().is_relative_to(root):
                continue
            if not self.is_unchanged(path):
                kept.append(path)
            elif not entry.digest:
                lists.append(path)
            elif entry.digest in present or path.is_symlink():
                removable.append(path)
            else:
                kept.append(path)
        occupied = {path.parent for path in kept}
        return removable + [path for path in lists if path.parent not in occupied], kept

    def is_unchanged(self, path: Path) -> bool:
        with suppress(OSError):
            return _state(path) == self._entries[path.relative_to(self._folder).as_posix()].state
        return False

    def remove(self, path: Path) -> None:
        """The folders that this leaves empty go too."""
        path.unlink()
        with suppress(OSError):
            for parent in path.relative_to(self._folder).parents[:-1]:
                (self._folder / parent).rmdir()

    def compact(self) -> None:
        entries = [entry for entry in self._entries.values() if os.path.lexists(self._folder / entry.file)]
        write_atomically(self._folder / NAME, b"".join(map(_line, entries)))


def _line(entry: Entry) -> bytes:
    return json.dumps(entry).encode() + b"\n"


def _state(path: Path) -> str:
    if path.is_symlink():
        return str(path.readlink())
    status = path.stat()
    if status.st_nlink > 1:  # a hard link changes with its original, and removing it loses nothing
        return "hard link"
    with path.open("rb") as file:
        return hashlib.file_digest(file, xxhash.xxh3_128).hexdigest()
