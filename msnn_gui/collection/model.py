"""An opened folder."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True, slots=True)
class Picture:
    file: str  # relative to the folder, with forward slashes
    digest: str  # of the file's bytes: the key to everything cached about it
    width: int  # upright, at full size
    height: int
    caption: str = ""


@dataclass(frozen=True, slots=True)
class Skipped:
    file: str
    reason: str


@dataclass(frozen=True, eq=False)
class Collection:
    folder: Path
    pictures: tuple[Picture, ...]  # sorted by file; an image's index is its position here
    skipped: tuple[Skipped, ...] = ()
