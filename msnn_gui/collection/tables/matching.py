"""Find the image that a name in a table means."""

import copy
import math
import posixpath
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote

from msnn_gui.collection.images.formats import (
    IMAGE_EXTENSIONS,
    RAW_EXTENSIONS,
    extension,
    looks_like_image_name,
    without_extension,
)
from msnn_gui.collection.tables.records import Listed

_SEVERAL = -1
_SAME_EXTENSION = {"jpeg": "jpg", "tiff": "tif"}
_BETWEEN_NAMES = re.compile(rf"(\.(?:{'|'.join(IMAGE_EXTENSIONS)}))['\"]?(?:\s*[,;|]\s*|\s+)", re.IGNORECASE)


class Match(NamedTuple):
    image: int | None
    closeness: float = 0  # of several rows that reach one image, only the closest mean it
    is_ambiguous: bool = False


def folded(name: str) -> str:
    """The same for names that a Windows or macOS disk takes to be the same."""
    return name.lower() if name.isascii() else unicodedata.normalize("NFC", name).casefold()


class NameMatcher:
    """Names may be absolute, URLs, from another machine, with backslashes, in another case or without the extension.

    `files` are relative to `folder`. `base` is the folder of the table, from which its relative paths are tried first.
    A name that fits several images matches none.
    """

    def __init__(self, folder: Path, files: Sequence[str], base: Path | None = None) -> None:
        self.files = files
        self._root = folder.resolve().as_posix().rstrip("/") + "/"
        self._exact = {file: index for index, file in enumerate(files)}
        self._aliases: dict[str, list[int]] = {}
        self._move_to(base or folder)

    def at(self, base: Path) -> "NameMatcher":
        """For a table in another folder. What does not depend on the folder is shared."""
        self._whole  # noqa: B018
        moved = copy.copy(self)
        moved._move_to(base)
        return moved

    def with_aliases(self, aliases: dict[str, list[int]]) -> "NameMatcher":
        extended = copy.copy(self)
        extended._aliases = aliases
        return extended

    def _move_to(self, base: Path) -> None:
        self._base = base.resolve().as_posix().rstrip("/") + "/"
        # A table among the images of one subfolder does not speak of their namesakes elsewhere.
        inner = self._base.removeprefix(self._root)
        self._scope = (
            inner if self._base.startswith(self._root) and any(f.startswith(inner) for f in self.files) else ""
        )
        self.__dict__.pop("_endings", None)

    def find(self, written: str) -> int | None:
        """The first image that a cell names."""
        images = (match.image for name in names_in(written, self) for match in self.matches(name))
        return next((image for image in images if image is not None), None)

    def matches(self, name: str) -> list[Match]:
        if name in self._aliases:
            return [Match(image, math.inf) for image in self._aliases[name]]
        return [self.match(name)]

    def match(self, written: str) -> Match:
        if (image := self._exact.get(self._scope + written)) is not None:
            return Match(image, math.inf)
        if not written or len(written) > 4096:
            return Match(None)
        for spelling in self._spellings(written):
            if (match := self._match_path(spelling)).image is not None or match.is_ambiguous:
                return match
        return Match(None)

    @staticmethod
    def _spellings(written: str) -> list[str]:
        path = written.strip().replace("\\", "/")
        bare = re.sub(r"#\d+$|(?<=\w)\?\w+=.*", "", path.strip("'\""))  # Flickr8k's #0, or a URL's query
        spellings = [path, bare, unquote(bare)]
        if "?" in path:
            spellings += [value for _, value in parse_qsl(path.partition("?")[2]) if looks_like_image_name(value)]
        if extension(bare) in RAW_EXTENSIONS:  # its JPEG twin stands for it
            spellings.append(without_extension(bare))
        return list(dict.fromkeys(spellings))

    def _match_path(self, path: str) -> Match:
        located = posixpath.normpath(posixpath.join(self._base, path))
        if located.startswith(self._root):
            file = located.removeprefix(self._root)
            image = self._exact.get(file, self._whole.get(_key(file)))
            if image is not None:
                return self._match_of(image, math.inf)
        parts = [part for part in _key(path).split("/") if part not in ("", ".", "..")]
        # Either what is written is the end of a file's path, or a file's path is the end of what is written.
        for index in (self._whole, self._endings) if len(parts) > 1 or not self._scope else (self._endings,):
            if (image := index.get("/".join(parts))) is not None:
                return self._match_of(image, math.inf)
        for start in range(1, len(parts)):
            ending = "/".join(parts[start:])
            if (image := self._whole.get(folded(self._scope) + ending, self._whole.get(ending))) is not None:
                above = folded(self._root + self.files[image]).split("/")[-2::-1]
                shared = [mine == theirs for mine, theirs in zip(above, parts[-2::-1], strict=False)]
                return self._match_of(image, [*shared, False].index(False))
        return Match(None)

    @staticmethod
    def _match_of(image: int, closeness: float) -> Match:
        return Match(None, is_ambiguous=True) if image == _SEVERAL else Match(image, closeness)

    @cached_property
    def _whole(self) -> dict[str, int]:
        keys = [(_key(file), image) for image, file in enumerate(self.files)]
        return _index([(_key(without_extension(key)), image) for key, image in keys]) | _index(keys)

    @cached_property
    def _endings(self) -> dict[str, int]:
        keys = []
        for image, file in enumerate(self.files):
            if file.startswith(self._scope):
                parts = _key(file).split("/")
                keys += [("/".join(parts[start:]), image) for start in range(1, len(parts))]
        return _index([(_key(without_extension(key)), image) for key, image in keys]) | _index(keys)


def names_in(cell: str, matcher: NameMatcher) -> list[str]:
    """A cell may list several files."""
    if isinstance(cell, Listed):
        return cell.split("\n")
    if not _BETWEEN_NAMES.search(cell):
        return [cell]
    names = _BETWEEN_NAMES.sub("\\1\n", cell).strip("[]").split("\n")
    is_list = all(looks_like_image_name(name.strip("'\"")) for name in names if name)
    return list(filter(None, names)) if is_list and cell not in matcher._exact else [cell]


def _key(path: str) -> str:
    path = folded(path)
    head, slash, name = path.rpartition("/")
    if name.isdigit():  # a spreadsheet drops the zeros of 000123
        return head + slash + (name.lstrip("0") or "0")
    if same := _SAME_EXTENSION.get(extension(name)):
        return f"{without_extension(path)}.{same}"
    return path


def _index(keys: list[tuple[str, int]]) -> dict[str, int]:
    index: dict[str, int] = {}
    for key, image in keys:
        if index.setdefault(key, image) != image:
            index[key] = _SEVERAL
    return index
