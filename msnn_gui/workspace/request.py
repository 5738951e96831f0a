"""Everything that is asked of a folder, as one immutable value."""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from msnn_gui.clustering.methods import DEFAULT_METHOD
from msnn_gui.project.settings import Settings
from msnn_gui.sources.catalogue import own_names
from msnn_gui.workspace.filter import Filter


@dataclass(frozen=True)
class Request:
    folder: Path
    settings: Settings = field(default_factory=Settings)  # captions, sources, method and controls
    filter: Filter = Filter()
    saved: bool = True  # use the folder's edits, and its saved settings for whatever `settings` leaves open
    project_file: Path | None = None  # whose edits and settings replace the folder's; unless `saved`, only for now


def with_saved(given: Settings, saved: Settings) -> Settings:
    """What was given, and else what was saved. Saved controls go with their method, and the k range goes as a whole."""
    default = Settings()
    chosen = {each.name: getattr(given, each.name) for each in fields(given)}
    chosen = {name: value for name, value in chosen.items() if value != getattr(default, name)}
    if given.method and given.method != (saved.method or DEFAULT_METHOD):
        saved = replace(saved, theta=None, k_min=None, k_max=None)
    if given.k_min or given.k_max:
        saved = replace(saved, k_min=None, k_max=None)
    chosen.pop("vector_files", None)
    return with_own(replace(saved, **chosen), given.vector_files)


def with_own(settings: Settings, files: Sequence[Path]) -> Settings:
    """Add files of vectors, and choose them as sources."""
    every = tuple(dict.fromkeys([*settings.vector_files, *files]))
    names = [name for name, path in zip(own_names(every), every, strict=True) if path in files]
    sources = None if settings.sources is None else tuple(dict.fromkeys([*settings.sources, *names]))
    return replace(settings, vector_files=every, sources=sources)
