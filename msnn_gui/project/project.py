"""One folder's edits and settings, with undo and redo, saved as they are made."""

import atexit
import sys
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from msnn_gui.atomic import write_atomically
from msnn_gui.collection.cache import Cache
from msnn_gui.errors import UserError
from msnn_gui.project import storage, upgrade
from msnn_gui.project.autosave import Autosave, State
from msnn_gui.project.edits import Edits, replay, united
from msnn_gui.project.image_identity import Roster, Scanned
from msnn_gui.project.inheritance import RECOGNISED
from msnn_gui.project.settings import Settings

UNDO_STEPS = 200


@dataclass(frozen=True)
class Step:
    label: str
    before: Edits
    after: Edits


class Project:
    """Make it in a worker, then use it from one thread. A change is saved at once, on a thread that exit waits for."""

    def __init__(self, collection: Scanned, cache: Cache | None = None) -> None:
        self._roster = Roster(collection, cache)
        self._autosave = Autosave(self._roster)
        self._done: deque[Step] = deque(maxlen=UNDO_STEPS)
        self._undone: list[Step] = []
        self._state = self._saved = self._autosave.state  # now, and when last saved
        self._guard = threading.Lock()
        self._saver: threading.Thread | None = None
        self._must_save = self._seen = False
        self.new_images = self._autosave.unseen  # those that were not there at the last `mark_seen`
        self.problem = " ".join(self._autosave.refusals)  # for the user; empty when all is well
        self.on_saved: Callable[[], object] | None = None  # called on the saving thread, after a failure too

    @property
    def edits(self) -> Edits:
        return self._state.edits

    @property
    def settings(self) -> Settings:
        return self._state.settings

    @property
    def undo_label(self) -> str:
        return self._done[-1].label if self._done else ""

    @property
    def redo_label(self) -> str:
        return self._undone[-1].label if self._undone else ""

    def apply(self, label: str, edits: Edits) -> None:
        self._done.append(Step(label, self.edits, edits))
        self._undone.clear()
        self._change(edits, self.settings)

    def undo(self) -> None:
        if self._done:
            self._undone.append(step := self._done.pop())
            self._change(replay(step.after, step.before, self.edits), self.settings)

    def redo(self) -> None:
        if self._undone:
            self._done.append(step := self._undone.pop())
            self._change(replay(step.before, step.after, self.edits), self.settings)

    def remember(self, settings: Settings) -> None:
        if settings != self.settings:
            self._change(self.edits, settings)

    def mark_seen(self) -> None:
        """The person has been shown these images, so that at the next visit only others are new."""
        self._seen = True
        self._start_saving()

    def catch_up(self) -> bool:
        """Take in what the last save found that another window had changed. Returns whether there was anything."""
        with self._guard:
            if self._saver or self._autosave.state == self._saved:
                return False
            self._state = self._autosave.state.with_change(self._saved, self._state)
            self._saved = self._autosave.state
            return True

    def flush(self) -> bool:
        """Wait for the save, and try again if it failed. Returns whether every change is on disk."""
        self._wait()
        if self._state != self._saved:
            self._start_saving()
            self._wait()
        self.catch_up()
        return self._state == self._saved

    def carry_on_from(self, earlier: "Project") -> None:
        """After the folder was read again: take over what can be undone, and changes that were not yet saved."""
        if earlier._roster.folder != self._roster.folder:
            return
        earlier._wait()
        self._wait()
        listing = earlier._roster.listing
        table = self._roster.match(listing, set(earlier.edits.removed.tolist()))
        if not np.any(table >= 0):
            return
        new = table[earlier.new_images]
        self.new_images = np.sort(united(self.new_images, new[new >= 0]))
        unmoved = listing.present == self._roster.present and np.array_equal(
            table[: listing.present], np.arange(listing.present)
        )
        table = self._roster.with_missing(listing, table)
        unmoved = unmoved and np.array_equal(table, np.arange(len(table)))

        @cache
        def here(edits: Edits) -> Edits:
            return edits if unmoved else edits.renumbered(table).parted(self._roster.present)

        self._done.extend(Step(step.label, here(step.before), here(step.after)) for step in list(earlier._done))
        self._undone = [Step(step.label, here(step.before), here(step.after)) for step in list(earlier._undone)]
        self._autosave.refresh()  # the earlier one may have saved since this one was made
        self.catch_up()
        before, after = (State(here(state.edits), state.settings) for state in (earlier._saved, earlier._state))
        if before != after:
            state = self._state.with_change(before, after)
            atexit.unregister(earlier._last_try)
            self._change(state.edits, state.settings)

    def save_as(self, path: Path) -> None:
        """Write a portable copy of the project as it is now."""
        self._wait()
        try:
            write_atomically(path, storage.encode(self.edits, self._roster, self.settings, portable_to=path))
        except OSError as error:
            raise UserError(f"{path} cannot be written: {error.strerror}.") from error

    def load(self, path: Path) -> None:
        """Replace the edits and settings with those of a project file, as one step that can be undone."""
        self._wait()
        edits, settings = read_project(path, self._roster)
        try:
            self._autosave.back_up(self._state)
        except OSError as error:
            raise UserError(f"The present edits cannot be backed up ({error.strerror}), so they stay.") from error
        self.apply("Open project", edits)
        self.remember(settings)

    def _change(self, edits: Edits, settings: Settings) -> None:
        self._state = State(edits, settings)
        self._start_saving()

    def _start_saving(self) -> None:
        with self._guard:
            self._must_save = True
            if self._saver is None:
                self._saver = threading.Thread(target=self._keep_saving, name="Saving the project", daemon=False)
                self._saver.start()

    def _wait(self) -> None:
        if (saver := self._saver) and saver is not threading.current_thread():
            saver.join()

    def _keep_saving(self) -> None:
        try:
            while True:
                with self._guard:
                    if not self._must_save:
                        self._saver = None
                        break
                    self._must_save, state = False, self._state
                self._save(state)
        except BaseException:
            self._saver, self.problem = None, "Your edits cannot be saved, through a fault in this app."
            raise
        finally:
            if self.on_saved:
                self.on_saved()

    def _save(self, state: State) -> None:
        refused = len(self._autosave.refusals)
        atexit.unregister(self._last_try)
        try:
            self._autosave.save(self._saved, state, self._seen)
            self._saved, self.problem = state, " ".join(self._autosave.refusals[refused:])
        except OSError as error:
            if state != self._saved:
                atexit.register(self._last_try)
                self.problem = (
                    f"Your edits cannot be saved in {self._autosave.home} ({error.strerror or 'it is locked'}). "
                    "They will be saved with the next edit, or you can save the project elsewhere."
                )

    def _last_try(self) -> None:
        """At exit, when no thread can be started."""
        try:
            self._autosave.save(self._saved, self._state)
        except OSError as error:
            print(f"The edits to {self._roster.folder} were not saved: {error}", file=sys.stderr)


def read_project(path: Path, collection: Scanned | Roster) -> tuple[Edits, Settings]:
    """A project file's edits and settings, if it is about these images."""
    saved, roster = storage.read(path), collection if isinstance(collection, Roster) else Roster(collection)
    table = saved.match(roster)
    if not saved.edits.renumbered(table).about_images() and roster.share_present(saved.landmarks) < RECOGNISED:
        raise UserError(f"{path} is a project of other images, which were in {saved.folder}.")
    edits = saved.edits.renumbered(roster.with_missing(saved.listing, table))
    return edits.parted(roster.present), upgrade.settings_of(saved, roster)
