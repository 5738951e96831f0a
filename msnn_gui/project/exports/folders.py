"""A folder for each cluster, holding copies of its images or links to them."""

import itertools
import os
import re
import shutil
import unicodedata
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.project.exports.model import Contents, Format, Output

LONGEST_FOLDER = 80  # bytes, which leaves room within Windows' 260 characters for a path
LONGEST_STEM = 200
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]')
_RESERVED = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$)", re.IGNORECASE)

Place = Callable[[Path, Path], object]


def safe_name(name: str, longest: int = LONGEST_FOLDER) -> str:
    """One visible path component that Linux, macOS and Windows all accept."""
    name = _FORBIDDEN.sub("_", name).strip(". ").encode()[:longest].decode(errors="ignore").rstrip(". ")
    return f"_{name}" if not name or _RESERVED.match(name) else name


class _Names:
    """Hands out names that differ even where the file system ignores case and Unicode form."""

    def __init__(self) -> None:
        self._taken: set[str] = set()
        self._numbers: dict[str, itertools.count[int]] = {}

    def claim(self, stem: str, suffixes: Sequence[str] = ("",)) -> str:
        numbers = self._numbers.setdefault(stem, itertools.count(2))
        free = stem
        while self._taken & (keys := {unicodedata.normalize("NFD", free + end).casefold() for end in suffixes}):
            free = f"{stem} ({next(numbers)})"
        self._taken |= keys
        return free


def plan(place: Place, contents: Contents, destination: Path) -> list[Output]:
    collection = contents.collection
    outputs, folders = [], _Names()
    for name, members in [*((g.name, g.members) for g in contents.groups), *contents.leftovers.items()]:
        folder, files = destination / folders.claim(safe_name(name)), _Names()
        for image in sorted(members.tolist()):
            file = collection.pictures[image].file
            originals = [collection.folder / each for each in (file, collection.raw_twins.get(file)) if each]
            suffixes = [_FORBIDDEN.sub("_", original.suffix)[:30] for original in originals]
            stem = files.claim(safe_name(originals[0].stem, LONGEST_STEM), suffixes)
            for original, suffix in zip(originals, suffixes, strict=True):
                outputs.append(Output(folder / (stem + suffix), partial(_write, place, original)))
    return outputs


def _write(place: Place, original: Path, path: Path, progress: Progress) -> None:
    if not os.access(original, os.R_OK):
        raise UserError(f"{original} has gone or cannot be read.")
    place(original, path)


def _hard_link(original: Path, path: Path) -> None:
    path.hardlink_to(original.resolve())


COPIES = Format(
    "folders",
    "Folders of copies",
    "A folder for each cluster. Your originals stay where they are.",
    "",
    partial(plan, shutil.copy2),
)
LINKS = Format(
    "links",
    "Folders of links",
    "Symbolic links take no space, but break if the originals move."
    + (" Windows allows them only in Developer Mode." if os.name == "nt" else ""),
    "",
    partial(plan, os.symlink),
)
HARD_LINKS = Format(
    "hardlinks",
    "Folders of hard links",
    "They take no space and act as ordinary files, on the same drive only.",
    "",
    partial(plan, _hard_link),
)
