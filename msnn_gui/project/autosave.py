"""The file in the data folder that keeps one image folder's project."""

import itertools
import os
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from msnn_gui.atomic import write_atomically
from msnn_gui.clustering.result import Indices
from msnn_gui.errors import UserError
from msnn_gui.paths import data_folder
from msnn_gui.project import storage, upgrade
from msnn_gui.project.edits import NO_IMAGES, Edits, replay
from msnn_gui.project.image_identity import Roster
from msnn_gui.project.inheritance import Gathered, inherit, newest_first
from msnn_gui.project.settings import Settings
from msnn_gui.project.storage import SUFFIX, Saved

LOCK_SECONDS = 3


@dataclass(frozen=True)
class State:
    edits: Edits
    settings: Settings

    def with_change(self, before: "State", after: "State") -> "State":
        if self == before:
            return after
        settings = self.settings.with_change(before.settings, after.settings)
        return State(replay(before.edits, after.edits, self.edits), settings)


class Autosave:
    """Reads the folder's project when made. A file that cannot be read is listed in `refusals` and never written."""

    def __init__(self, roster: Roster) -> None:
        from filelock import FileLock

        self._roster = roster
        self.home = data_folder() / "projects"
        self._key = upgrade.folder_key(roster.folder)
        self._lock = FileLock(self.home / f"{self._key}.lock", timeout=LOCK_SECONDS)
        self._path: Path | None = None  # of format 2, once there is one
        self._content = b""  # as this instance last read or wrote it
        self.refusals: list[str] = []

        gathered, own = Gathered(roster), None
        if found := self._own_file():
            own = found[0]
            gathered.continue_from(*found)
        in_file = gathered.edits, gathered.settings
        self._written = self._state_of(gathered)
        inherit(gathered, self.home, own)
        if gathered.settings is None and not any(self.home.glob(f"{self._key}-*{SUFFIX}")):
            gathered.settings = upgrade.choices_kept_elsewhere(roster.folder)
        inherited = (gathered.edits, gathered.settings or Settings()) != (in_file[0], in_file[1] or Settings())
        self.state = self._state_of(gathered) if inherited else self._written
        self.unseen, self._history, self._agreed = gathered.unseen, gathered.history, gathered.agreed
        if not self._path:
            self._written = self.state
        # Each change to the files is noted at once, so that a rename now and a retouch later can both be followed.
        files = roster.entries[: roster.present]
        if inherited or (own and (own.format == 1 or own.listing.entries[: own.listing.present] != files)):
            with suppress(OSError):
                self.save(self.state, self.state)

    def save(self, before: State, after: State, seen: bool = False) -> None:
        """Write a change, joined with any that another instance has saved meanwhile. `state` is then the outcome."""
        self.home.mkdir(parents=True, exist_ok=True)
        with self._lock:
            self.refresh()
            state = self.state.with_change(before, after)
            history = self._history if state == self._written else replace(self._history, revision=storage.new_token())
            unseen = NO_IMAGES if seen else self.unseen
            names = (self.home / f"{self._key}-{number}{SUFFIX}" for number in itertools.count(1))
            path = self._path or next(name for name in names if not os.path.lexists(name))
            content = storage.encode(state.edits, self._roster, state.settings, history, unseen)
            write_atomically(path, content)
            self._path, self._content, self._history, self.unseen = path, content, history, unseen
            self.state = self._written = state
        with suppress(OSError):  # without them, the same changes are taken once more
            for path, content in self._agreed.items():
                path.parent.mkdir(exist_ok=True)
                write_atomically(path, content)
            self._agreed = {}

    def refresh(self) -> None:
        """Take into `state` what another instance has saved."""
        if found := self._own_file(only_news=True):
            theirs = Gathered(self._roster)
            theirs.continue_from(*found)
            news = self._state_of(theirs)
            self.state, self._written = news.with_change(self._written, self.state), news
            self._history = theirs.history

    def back_up(self, state: State) -> None:
        if state.edits:
            self.home.mkdir(parents=True, exist_ok=True)
            path = (self._path or self.home / self._key).with_suffix(".backup")
            write_atomically(path, storage.encode(state.edits, self._roster, state.settings))

    def _state_of(self, gathered: Gathered) -> State:
        return State(gathered.edits.parted(self._roster.present), gathered.settings or Settings())

    def _own_file(self, only_news: bool = False) -> tuple[Saved, Indices] | None:
        """The latest project of this place that knows any of these images: other photos may have been here before."""
        paths = newest_first(self.home.glob(f"{self._key}-*{SUFFIX}"))
        mine, earlier = self._path, None
        for path in sorted(paths, key=lambda path: path != mine):
            try:
                content = storage.content_of(path)
                if path == mine and content == self._content:
                    return None
                saved = storage.decode(content, path, self._roster)
            except UserError as error:
                self.refusals += [str(error)] * (str(error) not in self.refusals)
                self._path = None if path == self._path else self._path
                continue
            if saved.format == 1 and (only_news or earlier):
                continue
            table = saved.match(self._roster)
            if path == mine or np.any(table >= 0) or self._roster.share_present(saved.landmarks):
                if saved.format > 1:
                    self._path, self._content = path, content
                    return saved, table
                earlier = saved, table
        return earlier
