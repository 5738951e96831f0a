"""The project file, format 1, as docs/projects.md describes it."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, TypeVar

from msnn_gui.clustering.result import Controls
from msnn_gui.errors import UserError
from msnn_gui.project.edits import LOWEST_ID, ROLES, Edits, Kept, without
from msnn_gui.project.image_identity import Roster

FORMAT = 1
KIND = "msnn-gui project"
SUFFIX = ".msnn"
LARGEST_BYTES = 500_000_000  # a million edited images take about 100 MB

Value = TypeVar("Value")


@dataclass(frozen=True)
class Settings:
    """What the clusters were last viewed with."""

    method: str
    sources: tuple[str, ...]
    controls: Controls


@dataclass(frozen=True, eq=False)
class Saved:
    """A project file's content, not yet matched to a collection."""

    folder: Path
    landmarks: list[str]
    settings: Settings | None
    clusters: list[dict[str, Any]]
    removed: list[list[str]]

    def edits(self, roster: Roster) -> Edits:
        lists = [self.removed, *(cluster[role] for cluster in self.clusters for role in ROLES)]
        removed, *located = roster.locate(lists)
        kept = []
        for position, cluster in enumerate(self.clusters):
            found, shared, placed = located[3 * position : 3 * position + 3]
            shared = without(shared, placed)
            found = without(without(found, placed), shared)
            kept.append(
                Kept(cluster["id"], cluster["name"], found, shared, placed, cluster["pinned"], cluster["edited"])
            )
        return Edits(tuple(kept), removed)


def read(path: Path) -> Saved:
    return decode(content_of(path), path)


def content_of(path: Path) -> bytes:
    try:
        if not path.is_file() or path.stat().st_size > LARGEST_BYTES:
            raise UserError(f"{path} is not a project file." if path.exists() else f"{path} does not exist.")
        return path.read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from error


def decode(content: bytes, path: Path) -> Saved:
    try:
        data = json.loads(content, object_hook=lambda each: each)  # Python code lets the window's thread have a turn
        if data["kind"] != KIND or _typed(data["format"], int) < 1:
            raise ValueError
        if data["format"] <= FORMAT:
            return _saved(data, path)
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError) as error:
        raise UserError(f"{path} is damaged or is not a project file. It was left as it is.") from error
    raise UserError(f"{path} was saved by a newer version of this app (format {data['format']}). It was left as it is.")


def encode(edits: Edits, roster: Roster, settings: Settings | None, portable_to: Path | None = None) -> bytes:
    """A portable file also says where the images are, as seen from itself."""
    head: dict[str, Any] = {"format": FORMAT, "kind": KIND, "folder": str(roster.folder)}
    if portable_to and portable_to.resolve().anchor == roster.folder.anchor:
        head["relative_folder"] = Path(os.path.relpath(roster.folder, portable_to.resolve().parent)).as_posix()
    if settings:
        head["settings"] = {"method": settings.method, "sources": settings.sources, **asdict(settings.controls)}
    head["landmarks"] = roster.landmarks
    # The lists of images are joined from ready-made pieces, as an edit must be saved within a frame or two.
    clusters = [
        _object(
            {"id": kept.id, "name": kept.name, "pinned": kept.pinned, "edited": kept.edited},
            [(role, roster.as_json(getattr(kept, role))) for role in ROLES],
        )
        for kept in edits.kept
    ]
    lists = [("clusters", "[\n" + ",\n".join(clusters) + "]"), ("removed", roster.as_json(edits.removed))]
    return (_object(head, lists) + "\n").encode("ascii")


def _object(plain: dict[str, Any], encoded: Sequence[tuple[str, str]]) -> str:
    opening = json.dumps(plain, default=lambda number: number.item())[:-1]
    return "".join([opening, *(f',\n"{key}": {value}' for key, value in encoded), "}"])


def _saved(data: dict[str, Any], path: Path) -> Saved:
    folder = Path(_typed(data["folder"], str))
    if "relative_folder" in data and (nearby := (path.parent / data["relative_folder"]).resolve()).is_dir():
        # A project file that was moved alone has some unrelated folder at the same relative place.
        listed = (pair[0] for cluster in data["clusters"] for role in ROLES for pair in cluster[role])
        if not folder.is_dir() or any((nearby / file).exists() for file in listed):
            folder = nearby
    clusters = _typed(data["clusters"], list)
    for cluster in clusters:
        for key, kind in (("id", int), ("name", str), ("pinned", bool), ("edited", bool)):
            _typed(cluster[key], kind)
        for role in ROLES:
            _pairs(cluster[role])
    if len({cluster["id"] for cluster in clusters if LOWEST_ID <= cluster["id"] < 1 << 53}) < len(clusters):
        raise ValueError
    settings = _settings(data["settings"]) if "settings" in data else None
    return Saved(folder, _texts(data["landmarks"]), settings, clusters, _pairs(data["removed"]))


def _settings(data: dict[str, Any]) -> Settings:
    controls = Controls(float(data["theta"]), _typed(data["k_min"], int), _typed(data["k_max"], int))
    if not math.isfinite(controls.theta):
        raise ValueError
    return Settings(_typed(data["method"], str), tuple(_texts(data["sources"])), controls)


def _pairs(value: Any) -> list[list[str]]:
    if any(len(_texts(pair)) != 2 for pair in _typed(value, list)):
        raise ValueError
    return value


def _texts(value: Any) -> list[str]:
    return [_typed(text, str) for text in _typed(value, list)]


def _typed(value: Any, kind: type[Value]) -> Value:
    if type(value) is not kind:
        raise TypeError
    return value
