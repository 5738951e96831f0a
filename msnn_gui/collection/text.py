"""From bytes and JSON values to clean text."""

import re
import stat
import unicodedata
from collections.abc import Iterable
from html.parser import HTMLParser
from pathlib import Path

import chardet

from msnn_gui.collection.limits import MAX_CAPTION_CHARACTERS
from msnn_gui.collection.model import os_reason
from msnn_gui.errors import UserError

# A few accented letters fit many code pages equally well, so only encodings with a telling structure compete.
_EVIDENT = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "cp932", "gb18030", "cp949")
_ENOUGH_TO_GUESS = 10
_ERA = chardet.EncodingEra.MODERN_WEB
_ASCII = bytes(range(128))
_TWICE_ENCODED = re.compile("[Â-ô][\x80-¿Œ-˜–-™]")
_BLOCKS = "p br div li ul ol tr td table blockquote hr h1 h2 h3 h4 h5 h6".split()  # noqa: SIM905
_INLINE = "a b i u s em strong span font sub sup small big cite code abbr bdi time img html body".split()  # noqa: SIM905
_HTML = re.compile(rf"</({'|'.join(_BLOCKS + _INLINE)})>|<br ?/?>|&(#x?[\da-f]+|[a-z]{{2,8}});", re.IGNORECASE)


class BadFile(UserError):
    """A caption file or table that cannot be used."""

    def __init__(self, path: Path, reason: str) -> None:
        super().__init__(f"Cannot use {path}: {reason}.")
        self.reason = reason


def check_file(path: Path, most_bytes: int) -> None:
    try:
        status = path.stat()
    except OSError as error:
        raise BadFile(path, "it does not exist" if isinstance(error, FileNotFoundError) else os_reason(error)) from None
    if not stat.S_ISREG(status.st_mode):
        raise BadFile(path, "it is a folder" if stat.S_ISDIR(status.st_mode) else "it is not a regular file")
    if status.st_size > most_bytes:
        raise BadFile(path, f"it is larger than the limit of {most_bytes // 10**6} MB")


def read_limited(path: Path, most_bytes: int) -> bytes:
    check_file(path, most_bytes)
    try:
        return path.read_bytes()
    except OSError as error:
        raise BadFile(path, os_reason(error)) from error


def to_text(data: bytes) -> str:
    """Empty for bytes that are not text."""
    candidates = _EVIDENT if len(data.translate(None, _ASCII)) < _ENOUGH_TO_GUESS else None
    found = chardet.detect(data, encoding_era=_ERA, include_encodings=candidates, max_bytes=len(data) or 1)
    return data.decode(found["encoding"], "replace").removeprefix("\ufeff") if found["encoding"] else ""


def plain(text: str) -> str:
    """Tidy, and without the HTML, the entities and the twice-encoded UTF-8 that exports from web sites leave in."""
    if not text.isascii() and _TWICE_ENCODED.search(text):
        import ftfy

        text = ftfy.fix_encoding(text)
    if ("<" in text or "&" in text) and _HTML.search(text):
        parser = _TextOfHtml()
        parser.feed(text)
        parser.close()
        text = "\n".join(filter(None, (" ".join(line.split()) for line in "".join(parser.parts).splitlines())))
    return tidy(text)


class _TextOfHtml(HTMLParser):
    """What only looks like a tag, such as a generator's `<lora:name:1>`, stays."""

    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []

    def handle_data(self, data: str) -> None:
        self.parts.append(data)

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.parts.append("\n" if tag in _BLOCKS else "" if tag in _INLINE else self.get_starttag_text() or "")

    def handle_endtag(self, tag: str) -> None:
        self.parts.append("\n" if tag in _BLOCKS else "" if tag in _INLINE else f"</{tag}>")


def tidy(caption: str) -> str:
    """One spelling for what editors and systems write differently, within the limit on length."""
    caption = caption.replace("\0", "").strip()[:MAX_CAPTION_CHARACTERS].replace("\r\n", "\n").replace("\r", "\n")
    if caption.isascii():
        return caption
    return unicodedata.normalize("NFC", caption.encode(errors="replace").decode()).replace("\xa0", " ")


def joined(parts: Iterable[str]) -> str:
    """Several texts about one image as one caption: a line each, and none twice."""
    return "\n".join(dict.fromkeys(filter(None, map(plain, parts))))[:MAX_CAPTION_CHARACTERS]
