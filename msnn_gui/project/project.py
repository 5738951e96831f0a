"""One folder's edits, with undo and redo, saved as they are made."""

from collections import deque
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from msnn_gui.atomic import write_atomically
from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError
from msnn_gui.project import storage
from msnn_gui.project.autosave import RECOGNISED, Autosave
from msnn_gui.project.edits import Edits, replay
from msnn_gui.project.image_identity import Roster
from msnn_gui.project.storage import Settings

__all__ = ["Project", "Settings", "read_project"]

UNDO_STEPS = 200


@dataclass(frozen=True)
class Step:
    label: str
    before: Edits
    after: Edits


class Project:
    """Make it in a worker. A change is on disk by the time that its call returns, or `problem` says why not."""

    def __init__(self, collection: Collection) -> None:
        self._roster = Roster(collection)
        self._autosave = Autosave(self._roster)
        self._done: deque[Step] = deque(maxlen=UNDO_STEPS)
        self._undone: list[Step] = []
        self.edits = self._autosave.edits
        self.settings = self._autosave.settings
        self.problem = " ".join(self._autosave.refusals)  # for the user; empty when all is well

    @property
    def undo_label(self) -> str:
        return self._done[-1].label if self._done else ""

    @property
    def redo_label(self) -> str:
        return self._undone[-1].label if self._undone else ""

    def apply(self, label: str, edits: Edits) -> None:
        self._done.append(Step(label, self.edits, edits))
        self._undone.clear()
        self._save(edits)

    def undo(self) -> None:
        if self._done:
            self._undone.append(step := self._done.pop())
            self._save(replay(step.after, step.before, self.edits))

    def redo(self) -> None:
        if self._undone:
            self._done.append(step := self._undone.pop())
            self._save(replay(step.before, step.after, self.edits))

    def carry_on_from(self, earlier: "Project") -> None:
        """After the folder was read again: take over what can be undone, and any edits that could not be saved."""
        if earlier._roster.folder != self._roster.folder:
            return
        unsaved = Step("", earlier._autosave.edits, earlier.edits)
        steps = _renumbered([*earlier._done, *earlier._undone, unsaved], earlier._roster, self._roster)
        self._done.extend(steps[: len(earlier._done)])
        self._undone = steps[len(earlier._done) : -1]
        if unsaved.before is not unsaved.after:
            self._save(replay(steps[-1].before, steps[-1].after, self.edits))

    def remember(self, settings: Settings) -> None:
        if settings != self.settings:
            self.settings = settings
            self._save(self.edits)

    def save_as(self, path: Path) -> None:
        """Write a portable copy of the project as it is now."""
        try:
            write_atomically(path, storage.encode(self.edits, self._roster, self.settings, portable_to=path))
        except OSError as error:
            raise UserError(f"{path} cannot be written: {error.strerror}.") from error

    def load(self, path: Path) -> None:
        """Replace the edits and settings with those of a project file, as one step that can be undone."""
        edits, settings = read_project(path, self._roster)
        try:
            self._autosave.back_up()
        except OSError as error:
            raise UserError(f"The present edits cannot be backed up ({error.strerror}), so they stay.") from error
        self.settings = settings or self.settings
        self.apply("Open project", edits)

    def _save(self, edits: Edits) -> None:
        self.edits, refused = edits, self._autosave.refusals
        try:
            self.edits = self._autosave.save(edits, self.settings)
            self.problem = " ".join(refusal for refusal in self._autosave.refusals if refusal not in refused)
        except OSError as error:
            self.problem = (
                f"Your edits cannot be saved in {self._autosave.path.parent} ({error.strerror or 'it is locked'}). "
                "They will be saved with the next edit, or you can save the project elsewhere."
            )


def _renumbered(steps: list[Step], old: Roster, new: Roster) -> list[Step]:
    """Steps share most of their clusters, and go on sharing them."""
    states = {edits for step in steps for edits in (step.before, step.after)}
    clusters = {kept for edits in states for kept in edits.kept}
    mentioned = [*(kept.members for kept in clusters), *(edits.removed for edits in states)]
    table = new.renumbering(old, np.concatenate(mentioned))
    heirs = {kept: kept.with_images(table.take) for kept in clusters}
    now = {edits: Edits(tuple(heirs[kept] for kept in edits.kept), table[edits.removed]) for edits in states}
    return [Step(step.label, now[step.before], now[step.after]) for step in steps]


def read_project(path: Path, roster: Roster) -> tuple[Edits, Settings | None]:
    """A project file's edits and settings, if it is about these images."""
    saved = storage.read(path)
    edits = saved.edits(roster)
    present = edits.with_images(lambda images: images[images < roster.present])
    if not present and roster.share_present(saved.landmarks) < RECOGNISED:
        raise UserError(f"{path} is a project of other images, which were in {saved.folder}.")
    return edits, saved.settings
