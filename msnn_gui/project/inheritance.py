"""What a folder takes from the projects of other folders: its earlier place, its original, its parents and children."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.errors import UserError
from msnn_gui.project import storage, upgrade
from msnn_gui.project.edits import ARRIVED, NO_IMAGES, Edits, replay
from msnn_gui.project.image_identity import Roster, landmarks_of
from msnn_gui.project.settings import Settings
from msnn_gui.project.storage import SUFFIX, Head, History, Saved

RECOGNISED = 0.5  # the share of a sample of images that two folders must have in common
NEARLY_ALL = 0.95  # likewise, for a parent or a subfolder to be the same folder, one level up or down
FILES_CHECKED = 5  # at a project's old place, to tell a move from a copy


@dataclass(eq=False)
class Gathered:
    """All that a folder has been given so far. The edits are joined: see `Edits.joined`."""

    roster: Roster
    edits: Edits = field(default_factory=Edits)
    settings: Settings | None = None
    history: History = field(default_factory=History)
    unseen: Indices = field(default_factory=lambda: NO_IMAGES)
    known: set[str] = field(default_factory=set)  # the digests of images that are spoken for
    agreed: dict[Path, bytes] = field(default_factory=dict)  # to be written once the edits have been

    def continue_from(self, saved: Saved, table: Indices) -> None:
        """Carry on from a project of this same folder."""
        roster = self.roster
        self.edits = saved.edits.renumbered(roster.with_missing(saved.listing, table))
        self.settings = upgrade.settings_of(saved, roster)
        self.known = {digest for _, digest in saved.listing.entries} | {roster.entries[i][1] for i in table[table >= 0]}
        self.history = saved.history
        if self.edits.kept:
            new = np.setdiff1d(np.arange(roster.present), table).tolist()
            if saved.format == 1:  # which lists only the images that were edited
                new = [i for i in new if not storage.is_older(saved.folder / roster.entries[i][0], saved.path)]
                new = new if saved.folder == roster.folder else []
            self.edits = self.edits.with_notes(ARRIVED, dict.fromkeys(new, self.edits.last_batch + 1))
        if saved.format > 1:
            self.unseen = np.setdiff1d(np.arange(roster.present), np.delete(table, saved.unseen)).astype(np.int32)
        if saved.format == 1 or (saved.folder != roster.folder and _has_left(saved)):
            self.history = History(saved.history.id, follows=(*saved.history.follows, saved.history.revision))
        elif saved.folder != roster.folder:
            self.history = History()


def inherit(gathered: Gathered, home: Path, own: Saved | None) -> None:
    """Add what the other project files in `home` say about its images. None of them is changed."""
    roster, heads = gathered.roster, list(_heads(home))
    replaced = {revision for head in heads for revision in head.history.follows}
    others = [head for head in heads if head.history.revision not in replaced and (not own or head.path != own.path)]
    for head in others:
        if own and own.history.revision in head.history.follows:  # the folder has come back from where it was moved to
            with suppress(UserError):
                saved = storage.read(head.path)
                gathered.continue_from(saved, saved.match(roster))
                others.remove(head)
                break
    nested = [head for head in others if _is_nested(head.folder, roster.folder)]
    for head in others:
        with suppress(UserError):
            _take_for_new_images(gathered, head, head in nested)
    for head in nested:
        with suppress(UserError):
            _take_changes(gathered, storage.read(head.path), home / "agreed")


def _heads(home: Path) -> Iterator[Head]:
    for path in newest_first(home.glob(f"*{SUFFIX}")):
        with suppress(UserError):
            yield storage.read_head(path)


def newest_first(paths: Iterator[Path]) -> list[Path]:
    times = {}
    with suppress(OSError):
        for path in paths:
            times[path] = path.lstat().st_mtime_ns
    return sorted(times, key=times.__getitem__, reverse=True)


def _is_nested(one: Path, other: Path) -> bool:
    return one != other and (one.is_relative_to(other) or other.is_relative_to(one))


def _has_left(saved: Saved) -> bool:
    """Whether the project's images are gone from where they were, though others may have taken their names."""
    from msnn_gui.collection.images.thumbnails import digest_of

    present = saved.listing.entries[: saved.listing.present]
    for file, digest in present[:: len(present) // FILES_CHECKED + 1]:
        with suppress(OSError, ValueError):
            if (saved.folder / file).is_file() and digest_of((saved.folder / file).read_bytes()) == digest:
                return False
    return bool(present) or not saved.folder.exists()


def _take_for_new_images(gathered: Gathered, head: Head, is_nested: bool) -> None:
    """Images that were moved or copied here bring along what was decided about them."""
    roster = gathered.roster
    new = roster.by_digest.keys() - gathered.known
    if not new:
        return
    sample, content = landmarks_of(new), storage.content_of(head.path)
    needed = NEARLY_ALL if is_nested else RECOGNISED
    came_whole = sum(digest in new for digest in head.landmarks) >= needed * max(len(head.landmarks), 1)
    came_from = sum(f'"{digest}"'.encode() in content for digest in sample) >= needed * len(sample)
    if not (came_whole and came_from if is_nested else came_whole or came_from):
        return
    saved = storage.decode(content, head.path)
    if not saved.edits and saved.settings == Settings():
        return
    table = saved.match(roster)
    if came_whole and gathered.settings is None and not gathered.known:
        gathered.continue_from(saved, table)
        return
    is_new = np.array([digest in new for _, digest in roster.entries[: roster.present]] + [False])
    brought = saved.edits.renumbered(np.where(is_new[table], table, -1)).about_images()
    gathered.edits = replay(Edits(), brought, gathered.edits)
    gathered.known |= {roster.entries[index][1] for index in table[table >= 0]}


def _take_changes(gathered: Gathered, saved: Saved, folder: Path) -> None:
    """A folder and its subfolder show each other's edits. What they last agreed on is kept, to tell what is new."""
    roster, table = gathered.roster, saved.match(gathered.roster)
    pair = "+".join(sorted([gathered.history.id, saved.history.id]))
    path = folder / f"{upgrade.folder_key(Path(pair))}{SUFFIX}"
    theirs, before = saved.edits.renumbered(table).about_images(), Edits()
    with suppress(UserError):
        agreed = storage.read(path)
        earlier = agreed.match(roster)
        before = agreed.edits.renumbered(np.where(np.isin(earlier, table), earlier, -1)).about_images()
    if theirs or before:
        gathered.edits = replay(before, theirs, gathered.edits)
        gathered.agreed[path] = storage.encode(theirs, roster, Settings())
