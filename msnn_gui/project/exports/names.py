"""Names for exported files and folders that every system accepts and tells apart."""

import itertools
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

LONGEST_FOLDER = 80  # bytes, which leaves room within Windows' 260 characters for a path
LONGEST_STEM = 200
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*\ud800-\udfff]')
_RESERVED = re.compile(r"(con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]) *(\.|$)", re.IGNORECASE)


def safe_name(name: str, longest: int = LONGEST_FOLDER) -> str:
    """One visible path component that Linux, macOS and Windows all accept."""
    name = _FORBIDDEN.sub("_", name).strip(". ").encode()[:longest].decode(errors="ignore").rstrip(". ")
    return f"_{name}" if not name or _RESERVED.match(name) else name


def safe_ending(ending: str) -> str:
    return _FORBIDDEN.sub("_", ending)[:44]


class Names:
    """Hands out paths that differ even where the file system ignores case and Unicode form."""

    def __init__(self, root: Path) -> None:
        self._folders: dict[tuple[str, ...], Path] = {(): root}
        self._taken: set[str] = set()
        self._stems: dict[str, bool] = {}  # whether no other image may have it
        self._numbers: dict[str, itertools.count[int]] = defaultdict(lambda: itertools.count(2))

    def new_folder(self, names: Sequence[str]) -> Path:
        """The last name gets a folder of its own. The folders above it are shared."""
        above = tuple(names[:-1])
        if above not in self._folders:
            self.new_folder(above)
        folder = self._folders[above] / self.stem(self._folders[above], safe_name(names[-1]), [""])
        self._folders.setdefault(tuple(names), folder)
        return folder

    def stem(self, folder: Path, wanted: str, endings: Sequence[str], alone: bool = False) -> str:
        """A stem that is free with each ending. One with sidecars is `alone`, or another image would take them."""
        stem = wanted
        while True:
            key = _folded(f"{folder}/{stem}")
            files = {key + _folded(ending) for ending in endings}
            if self._taken.isdisjoint(files) and not (key in self._stems and (alone or self._stems[key])):
                self._taken |= files
                self._stems[key] = alone
                return stem
            stem = f"{wanted} ({next(self._numbers[_folded(f'{folder}/{wanted}')])})"


def _folded(name: str) -> str:
    return unicodedata.normalize("NFD", name).casefold()
