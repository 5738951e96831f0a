"""Settings from the time of format 1, which saved defaults as if chosen, and kept some choices in other files."""

import configparser
import hashlib
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import unquote_to_bytes

from xxhash import xxh3_64_hexdigest

from msnn_gui.paths import data_folder
from msnn_gui.project import storage
from msnn_gui.project.image_identity import Roster
from msnn_gui.project.settings import Settings
from msnn_gui.sources.catalogue import own_names

# The defaults of that time.
SOURCES = {"hsv", "rgb", "hough", "edges", "fourier", "words", "meaning", "subject"}
THETA = {"refined": 0.1, "paper": 0.02}


def folder_key(folder: Path) -> str:
    return hashlib.sha256(os.fsencode(folder)).hexdigest()[:16]


def choices_kept_elsewhere(folder: Path) -> Settings:
    """The captions, vector files and Contexts choices that were kept by the folder's path."""
    settings = Settings()
    with suppress(OSError, ValueError, TypeError, KeyError):
        path = data_folder() / "captions" / f"{xxh3_64_hexdigest(os.fsencode(folder))}.json"
        settings = storage.settings_from({"captions": json.loads(path.read_bytes())})
    window = configparser.ConfigParser(interpolation=None, strict=False)
    with suppress(configparser.Error, ValueError):
        window.read(data_folder() / "window.ini", "utf-8")
    vectors, contexts = (
        re.sub(r'\\(.)|"', r"\1", window.get(section, folder_key(folder), fallback=""))  # undoes QSettings' quoting
        for section in ("vectors", "contexts")
    )
    with suppress(ValueError):
        settings = settings.with_extra("contexts", json.loads(contexts))
    return replace(settings, vector_files=tuple(Path(os.fsdecode(unquote_to_bytes(word))) for word in vectors.split()))


def settings_of(saved: storage.Saved, roster: Roster) -> Settings:
    """A project's settings, for the roster's folder. Of format 1's, only those that differ from its defaults."""
    if saved.format > 1:
        return storage.relocated(saved.settings, saved.folder, roster.folder)
    old, elsewhere = saved.settings, choices_kept_elsewhere(roster.folder)
    if elsewhere == Settings():
        elsewhere = storage.relocated(choices_kept_elsewhere(saved.folder), saved.folder, roster.folder)
    then = sum(storage.is_older(roster.folder / file, saved.path) for file, _ in roster.entries[: roster.present])
    defaults = [_default_range(old.method, count) for count in (roster.present, then) if count]
    sources = meaning_own(old.sources, elsewhere.vector_files)
    return replace(
        elsewhere,
        sources=None if set(sources or ()) == SOURCES | set(own_names(elsewhere.vector_files)) else sources,
        method=None if old.method == "refined" else old.method,
        theta=None if old.theta == THETA.get(old.method or "") else old.theta,
        k_min=None if any(old.k_min == low for low, _ in defaults) else old.k_min,
        k_max=None if any(old.k_max == high for _, high in defaults) else old.k_max,
    )


def meaning_own(sources: tuple[str, ...] | None, files: Sequence[Path]) -> tuple[str, ...] | None:
    """With `place.npy`, `place` means that file, unless `place+` is named too. Likewise for each name taken since."""
    if sources is None:
        return None
    named = reversed([*zip((file.stem for file in files), own_names(files), strict=True)])
    own = {stem: name for stem, name in named if stem not in (*SOURCES, "regions")}
    return tuple(name if own.get(name) in sources else own.get(name, name) for name in sources)


def _default_range(method: str | None, count: int) -> tuple[int, int]:
    if method == "paper":
        k_max = max(min(200, count // 2), 2)
        return max(min(10, k_max // 3), 2), k_max
    return min(max(count // 10, 2), 5), max(count, 2)
