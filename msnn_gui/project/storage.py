"""The project file, as docs/projects.md describes it. Format 2 is written, and formats 1 and 2 are read."""

import json
import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from msnn_gui.clustering.result import Indices, check_controls
from msnn_gui.collection.model import CaptionChoice
from msnn_gui.errors import UserError
from msnn_gui.project.edits import (
    ARRIVED,
    CAPTION,
    LOWEST_ID,
    NO_IMAGES,
    ROLES,
    STARS,
    Edits,
    Kept,
    Tag,
    united,
    without,
)
from msnn_gui.project.image_identity import Entry, Listing, Roster, as_json
from msnn_gui.project.settings import Settings

FORMAT = 2
KIND = "msnn-gui project"
SUFFIX = ".msnn"
LARGEST_BYTES = 500_000_000  # a million images take about 100 MB
_IMAGES = b',\n"images": '

Value = TypeVar("Value")


def new_token() -> str:
    return secrets.token_hex(8)


@dataclass(frozen=True)
class History:
    """Tells a project that was moved from one that was copied."""

    id: str = field(default_factory=new_token)  # lasts through moves
    revision: str = field(default_factory=new_token)  # new with each decision
    follows: tuple[str, ...] = ()  # revisions left behind by a move or an upgrade, which this one replaces


@dataclass(frozen=True, eq=False)
class Head:
    """What the first line of a file says."""

    path: Path
    format: int
    folder: Path
    landmarks: list[str]
    history: History


@dataclass(frozen=True, eq=False)
class Saved(Head):
    """A project file's content. Its images are positions in `listing`."""

    listing: Listing
    edits: Edits
    settings: Settings
    unseen: Indices

    def match(self, roster: Roster) -> Indices:
        """For each image here, its index in the roster's collection, or -1."""
        listing, removed = self.listing, self.edits.removed.tolist()
        if self.format == 1:
            listing = replace(listing, entries=[*listing.entries, *self._unlisted_twins(roster, removed)])
        return roster.match(listing, set(removed))[: len(self.listing.entries)]

    def _unlisted_twins(self, roster: Roster, removed: list[int]) -> Iterator[Entry]:
        """Format 1 lists only edited images. A twin that is older than the project is not a set-aside file renamed."""
        listed = set(self.listing.entries)
        for digest in {self.listing.entries[position][1] for position in removed}:
            for entry in (roster.entries[index] for index in roster.by_digest.get(digest, ())):
                if self.folder == roster.folder and entry not in listed and is_older(self.folder / entry[0], self.path):
                    yield entry


def is_older(file: Path, project: Path) -> bool:
    """Whether the file has been neither made nor renamed since the project was saved."""
    try:
        return file.stat().st_ctime_ns <= project.stat().st_mtime_ns
    except OSError:
        return False


def read(path: Path) -> Saved:
    return decode(content_of(path), path)


def read_head(path: Path) -> Head:
    """Quick, for the files of the automatic save."""
    with _refusing(path), path.open("rb") as file:
        line = file.readline(1 << 20).rstrip()
        return _head(json.loads(line[:-1] + b"}"), path)


def content_of(path: Path) -> bytes:
    with _refusing(path):
        if not path.is_file() or path.stat().st_size > LARGEST_BYTES:
            raise UserError(f"{path} is not a project file." if path.exists() else f"{path} does not exist.")
        return path.read_bytes()


def decode(content: bytes, path: Path, roster: Roster | None = None) -> Saved:
    """If the file lists just the images of `roster`, that long list is not parsed."""
    present, start = None, content.find(_IMAGES) + len(_IMAGES)
    if roster and start >= len(_IMAGES) and content.startswith(roster.present_as_json, start):
        present = roster.entries[: roster.present]
        content = content[:start] + b"[]" + content[start + len(roster.present_as_json) :]
    with _refusing(path):
        data = json.loads(content, object_hook=lambda each: each)  # Python code lets the window's thread have a turn
        head = _head(data, path)
        return _saved(_upgraded(data) if head.format == 1 else data, head, present)


def encode(
    edits: Edits,
    roster: Roster,
    settings: Settings,
    history: History | None = None,
    unseen: Indices = NO_IMAGES,
    portable_to: Path | None = None,
) -> bytes:
    """A portable file also says where the images are, as seen from itself."""
    edits, folder = edits.joined(), roster.folder
    head: dict[str, Any] = {"format": FORMAT, "kind": KIND, "folder": str(folder)}
    if portable_to and portable_to.resolve().anchor == folder.anchor:
        head["relative_folder"] = Path(os.path.relpath(folder, portable_to.resolve().parent)).as_posix()
    head |= asdict(history or History()) | {"landmarks": roster.landmarks}
    inside = relocated(settings, folder, Path())
    chosen = {key: value for key, value in asdict(inside).items() if value != asdict(Settings())[key]}
    chosen.get("captions", {}).pop("is_recalled", None)
    body = {
        "settings": chosen,
        "clusters": [vars(kept) for kept in edits.kept],
        "removed": edits.removed,
        "tags": {path: vars(tag) for path, tag in edits.tags.items()},
        "notes": edits.notes,
        "values": edits.values,
        "unseen": unseen,
    }
    missing = as_json(roster.entries[roster.present :] if edits else [])
    lines = [json.dumps(head)[:-1], *(f'"{key}": {json.dumps(value, default=_plain)}' for key, value in body.items())]
    parts = ",\n".join(lines).encode("ascii"), _IMAGES, roster.present_as_json, b',\n"missing": ', missing, b"}\n"
    return b"".join(parts)


def _plain(value: Any) -> Any:
    return value.as_posix() if isinstance(value, Path) else value.tolist()


def relocated(settings: Settings, old: Path, new: Path) -> Settings:
    """Files that were inside the folder `old` are looked for inside `new`. So are those given by a relative path."""

    def change(file: Path) -> Path:
        return new / (file.relative_to(old) if file.is_relative_to(old) else file)

    captions = replace(settings.captions, file=settings.captions.file and change(settings.captions.file))
    return replace(settings, captions=captions, vector_files=tuple(map(change, settings.vector_files)))


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    try:
        yield
    except UserError:
        raise
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise UserError(f"{path} is damaged or is not a project file. It was left as it is.") from error


def _head(data: dict[str, Any], path: Path) -> Head:
    number = _typed(data["format"], int)
    if data["kind"] != KIND or number < 1:
        raise ValueError
    if number > FORMAT:
        raise UserError(f"{path} was saved by a newer version of this app (format {number}). It was left as it is.")
    history = History(path.stem, path.stem)
    if number > 1:
        history = History(_typed(data["id"], str), _typed(data["revision"], str), tuple(_texts(data["follows"])))
    return Head(path, number, Path(_typed(data["folder"], str)), _texts(data["landmarks"]), history)


def _upgraded(data: dict[str, Any]) -> dict[str, Any]:
    """Format 1 spells each image out where it is used."""
    numbers: dict[Entry, int] = {}

    def numbered(pairs: Any) -> list[int]:
        return [numbers.setdefault(entry, len(numbers)) for entry in _entries(pairs)]

    clusters = [each | {role: numbered(each[role]) for role in ROLES} for each in _typed(data["clusters"], list)]
    added: dict[str, Any] = {"settings": {}, "tags": {}, "notes": {}, "values": {}, "unseen": [], "missing": []}
    return added | data | {"clusters": clusters, "removed": numbered(data["removed"]), "images": [*map(list, numbers)]}


def _saved(data: dict[str, Any], head: Head, present: list[Entry] | None) -> Saved:
    present, folder = present or _entries(data["images"]), head.folder
    entries = present + _entries(data["missing"])
    if "relative_folder" in data and (nearby := (head.path.parent / data["relative_folder"]).resolve()).is_dir():
        # A project file that was moved alone has some unrelated folder at the same relative place.
        found = not folder.is_dir() or any((nearby / file).exists() for file, _ in present)
        folder = nearby if found else folder

    def images(value: Any) -> Indices:
        if any(type(number) is not int or not 0 <= number < len(entries) for number in _typed(value, list)):
            raise ValueError
        return united(np.array(value, np.int32))

    def cluster(each: dict[str, Any]) -> Kept:
        found, shared, placed = (images(each[role]) for role in ROLES)
        members = without(found, united(shared, placed)), without(shared, placed), placed
        marks = _typed(each["pinned"], bool), _typed(each["edited"], bool), _typed(each.get("name_only", False), bool)
        batch = _typed(each.get("batch", 0), int)
        return Kept(_typed(each["id"], int), _typed(each["name"], str), *members, *marks, batch)

    def tag(each: dict[str, Any]) -> Tag:
        marks = _typed(each["exclusive"], bool), _typed(each["key"], int)
        return Tag(images(each["images"]), images(each["rejected"]), *marks)

    def notes(topic: str, each: dict[str, Any]) -> dict[int, Any]:
        kind = {STARS: int, ARRIVED: int, CAPTION: str}.get(topic)
        numbers = images([*map(int, _typed(each, dict))]).tolist()
        return dict(zip(numbers, (_typed(note, kind) if kind else note for note in each.values()), strict=True))

    edits = Edits(
        tuple(map(cluster, _typed(data["clusters"], list))),
        images(data["removed"]),
        {path: tag(each) for path, each in _typed(data["tags"], dict).items()},
        {topic: notes(topic, each) for topic, each in _typed(data["notes"], dict).items()},
        _typed(data["values"], dict),
    )
    if len({kept.id for kept in edits.kept if LOWEST_ID <= kept.id < 1 << 53}) < len(edits.kept):
        raise ValueError
    listing, settings = Listing(folder, entries, len(present)), settings_from(data["settings"])
    return Saved(
        head.path, head.format, folder, head.landmarks, head.history, listing, edits, settings, images(data["unseen"])
    )


def settings_from(data: Any) -> Settings:
    """Raises TypeError, KeyError or ValueError if it is not the JSON of settings."""

    def optional(within: Any, key: str, kind: type[Value]) -> Value | None:
        return None if _typed(within, dict).get(key) is None else _typed(within[key], kind)

    given = optional(data, "captions", dict) or {}
    file = optional(given, "file", str)
    captions = CaptionChoice(
        Path(file) if file else None,
        optional(given, "file_column", str),
        tuple(_texts(given.get("caption_columns", []))),
        bool(optional(given, "use_names", bool)),
        bool(optional(given, "ignore_tables", bool)),
    )
    theta = None if data.get("theta") is None else float(data["theta"])
    controls = theta, optional(data, "k_min", int), optional(data, "k_max", int)
    try:
        check_controls(*controls)
    except UserError as error:
        raise ValueError(error) from error
    return Settings(
        replace(captions, is_recalled=captions != CaptionChoice()),
        None if data.get("sources") is None else tuple(_texts(data["sources"])),
        tuple(map(Path, _texts(data.get("vector_files", [])))),
        optional(data, "method", str),
        *controls,
        extra=optional(data, "extra", dict) or {},
    )


def _entries(value: Any) -> list[Entry]:
    return [(_typed(file, str), _typed(digest, str)) for file, digest in _typed(value, list)]


def _texts(value: Any) -> list[str]:
    return [_typed(text, str) for text in _typed(value, list)]


def _typed(value: Any, kind: type[Value]) -> Value:
    if type(value) is not kind:
        raise TypeError
    return value
