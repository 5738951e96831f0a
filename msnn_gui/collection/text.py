"""From bytes and JSON values to clean text."""

import stat
import unicodedata
from collections.abc import Iterable
from pathlib import Path

import chardet

from msnn_gui.collection.limits import MAX_CAPTION_CHARACTERS
from msnn_gui.collection.model import os_reason
from msnn_gui.errors import UserError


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
    text = data.decode("utf-8-sig", "replace")
    # UTF-8 is the usual case, and far quicker than detection. A stray byte or two does not make it anything else.
    if "\0" not in text and 3 * text.count("\ufffd") <= len(text) - len(text.encode("ascii", "ignore")):
        return text
    encoding = chardet.detect(data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(data))["encoding"]
    return data.decode(encoding, "replace").removeprefix("\ufeff") if encoding else ""


def tidy(caption: str) -> str:
    """One spelling for what editors and systems write differently, within the limit on length."""
    caption = caption.replace("\0", "").strip()[:MAX_CAPTION_CHARACTERS].replace("\r\n", "\n").replace("\r", "\n")
    if caption.isascii():
        return caption
    return unicodedata.normalize("NFC", caption.encode(errors="replace").decode()).replace("\xa0", " ")


def joined(parts: Iterable[str]) -> str:
    """Several texts about one image as one caption: a line each, and none twice."""
    return "\n".join(dict.fromkeys(filter(None, map(tidy, parts))))[:MAX_CAPTION_CHARACTERS]
