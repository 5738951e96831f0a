"""Find the image that a name in a table means."""

import math
import posixpath
import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote

from msnn_gui.collection.images.formats import RAW_EXTENSIONS, extension, without_extension

_SEVERAL = -1
_SAME_EXTENSION = {"jpeg": "jpg", "tiff": "tif"}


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
        self._files = files
        self._root = folder.resolve().as_posix().rstrip("/") + "/"
        self._base = (base or folder).resolve().as_posix().rstrip("/") + "/"
        # A table among the images of one subfolder does not speak of their namesakes elsewhere.
        inner = self._base.removeprefix(self._root)
        self._scope = inner if self._base.startswith(self._root) and any(f.startswith(inner) for f in files) else ""
        self._exact = {file: index for index, file in enumerate(files)}

    def find(self, written: str) -> int | None:
        return self.match(written).image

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
                above = folded(self._root + self._files[image]).split("/")[-2::-1]
                shared = [mine == theirs for mine, theirs in zip(above, parts[-2::-1], strict=False)]
                return self._match_of(image, [*shared, False].index(False))
        return Match(None)

    @staticmethod
    def _match_of(image: int, closeness: float) -> Match:
        return Match(None, is_ambiguous=True) if image == _SEVERAL else Match(image, closeness)

    @cached_property
    def _whole(self) -> dict[str, int]:
        keys = [(_key(file), image) for image, file in enumerate(self._files)]
        return _index([(_key(without_extension(key)), image) for key, image in keys]) | _index(keys)

    @cached_property
    def _endings(self) -> dict[str, int]:
        keys = []
        for image, file in enumerate(self._files):
            if file.startswith(self._scope):
                parts = _key(file).split("/")
                keys += [("/".join(parts[start:]), image) for start in range(1, len(parts))]
        return _index([(_key(without_extension(key)), image) for key, image in keys]) | _index(keys)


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
