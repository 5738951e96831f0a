"""An opened folder."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from msnn_gui.collection.fields.table import FieldTable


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


def os_reason(error: OSError) -> str:
    return "no longer there" if isinstance(error, FileNotFoundError) else (error.strerror or str(error)).lower()


@dataclass(frozen=True)
class CaptionChoice:
    """What the user has said about captions. Whatever is left out is worked out from the files."""

    file: Path | None = None
    file_column: str | None = None
    caption_columns: tuple[str, ...] = ()
    use_names: bool = False  # add the words of file and folder names
    ignore_tables: bool = False  # read only what is beside or inside each image
    is_recalled: bool = False  # from an earlier run, so a table that no longer works must not keep the folder shut


@dataclass(frozen=True, slots=True)
class Unmatched:
    """A caption that reached no image."""

    source: str  # the file that holds it
    row: int  # from 1; 0 for the file as a whole
    name: str  # the image as it is written there
    reason: str

    @property
    def place(self) -> str:
        return f"{self.source}, row {self.row}" if self.row else self.source

    @property
    def problem(self) -> str:
        return f"{self.reason} ({self.name})" if self.name else self.reason

    def __str__(self) -> str:
        return f"{self.place}: {self.problem}"


@dataclass(frozen=True)
class CaptionReport:
    origins: tuple[tuple[str, int], ...] = ()  # where captions came from, and for how many images
    unmatched: tuple[Unmatched, ...] = ()  # the first few thousand
    unmatched_count: int = 0
    question: str = ""  # set if a file or column could not be chosen; names the candidates
    tables: tuple[Path, ...] = ()  # the files that hold captions, or might

    def summary(self, image_count: int) -> str:
        if not self.origins:
            return f"No captions ({self.unmatched_count:,} not used)" if self.unmatched_count else "No captions"
        origins = [origin if len(self.origins) == 1 else f"{origin} ({count:,})" for origin, count in self.origins]
        captioned = sum(count for _, count in self.origins)
        return f"Captions for {captioned:,} of {image_count:,} images, from {', '.join(origins)}"


@dataclass(frozen=True, eq=False)
class Collection:
    folder: Path
    pictures: tuple[Picture, ...]  # sorted by file; an image's index is its position here
    skipped: tuple[Skipped, ...] = ()
    captions: CaptionReport = CaptionReport()
    choice: CaptionChoice = CaptionChoice()
    raw_twins: dict[str, str] = field(default_factory=dict)  # the RAW file that an image stands for
    fields: FieldTable = field(default_factory=FieldTable)
    attached: Mapping[str, list[str]] = field(default_factory=dict)  # by an image's file: its companions
    fingerprint: int = 0  # of the folder's listing when it was opened

    def companions(self, image: int) -> list[str]:
        """Its sidecars, RAW file and live-photo video, relative to the folder. Two images may share one."""
        return self.attached.get(self.pictures[image].file, [])

    def unread_values(self, most: int) -> list[tuple[str, str]]:
        """A file and a sentence for the first values that could not be read in full."""
        flaws = ((image, field.name, flaw) for field in self.fields.flawed for image, flaw in field.flaws.items())
        return [
            (self.pictures[image].file, f"{name} “{flaw.written[:80]}”: {flaw.reason}")
            for image, name, flaw in islice(flaws, most)
        ]

    def with_captions(self, captions: Mapping[int, str]) -> "Collection":
        if not captions:
            return self
        pictures = list(self.pictures)
        for image, caption in captions.items():
            pictures[image] = replace(pictures[image], caption=caption)
        return replace(self, pictures=tuple(pictures))
