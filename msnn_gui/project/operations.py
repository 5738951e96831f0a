"""The corrections that a person can make. Each takes the arrangement that they were looking at, and gives new edits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from msnn_gui.clustering.result import Indices
from msnn_gui.errors import UserError
from msnn_gui.project.arrangement import Arrangement, Group, given_names
from msnn_gui.project.edits import NO_IMAGES, Edits, Kept, new_id, united, without

LONGEST_NAME = 200


def rename(arrangement: Arrangement, group: Group, name: str) -> Edits:
    """An empty name brings the automatic one back."""
    earlier = arrangement.edits.by_id.get(group.id)
    if arrangement.focused and (earlier is None or earlier.name_only):
        return name_part(arrangement.edits.without_clusters(group.id), group.members, name)
    if earlier is not None and earlier.name_only and not _tidy(name):
        return arrangement.edits.without_clusters(group.id)
    kept = replace(_keep(arrangement, [group]), name=_tidy(name), edited=True)
    return arrangement.edits.with_clusters(kept)


def name_part(edits: Edits, members: Indices, name: str) -> Edits:
    """Name a part or a parent of other clusters, wherever it appears. No image changes its cluster."""
    earlier = given_names(edits, [members])[0]
    edits = edits.without_clusters(earlier.id) if earlier else edits
    part = Kept(name=_tidy(name), shared=members, edited=True, name_only=True, batch=edits.last_batch)
    return edits.with_clusters(part) if part.name else edits


def pin(arrangement: Arrangement, groups: Sequence[Group]) -> Edits:
    """Fix each group's members exactly as they are."""
    pinned = (replace(_keep(arrangement, [group]), pinned=True) for group in groups)
    return _ready_for(arrangement, groups).with_clusters(*pinned)


def unpin(arrangement: Arrangement, groups: Sequence[Group]) -> Edits:
    """A group that was only pinned becomes automatic again. One that was edited keeps its edits."""
    unpinned = [replace(kept, pinned=False) for kept in _earlier(arrangement, groups)]
    return arrangement.edits.with_clusters(*unpinned).without_clusters(*(k.id for k in unpinned if not k.edited))


def release(arrangement: Arrangement, groups: Sequence[Group]) -> Edits:
    """Forget the groups' names, pins and corrections, and leave tfirst images to the clusterer."""
    return arrangement.edits.without_clusters(*(group.id for group in groups))


def merge(arrangement: Arrangement, groups: Sequence[Group]) -> Edits:
    """The result has the first name that a person typed, if there is one."""
    if len(groups) < 2:
        raise UserError("Choose at least two clusters to merge.")
    merged = replace(_keep(arrangement, groups), edited=True)
    return _ready_for(arrangement, groups).without_clusters(*(group.id for group in groups)).with_clusters(merged)


def split(arrangement: Arrangement, group: Group, parts: Sequence[ArrayLike]) -> Edits:
    """Each part becomes a cluster. The members in no part, or else the first part, carry on the group's name."""
    rest = group.members
    pieces = []
    for part in parts:
        left = without(rest, _indices(part))
        pieces.append(without(rest, left))
        rest = left
    pieces = [piece for piece in [rest, *pieces] if len(piece)]
    if len(pieces) < 2:
        raise UserError(f"“{group.name}” cannot be split that way: all its images would stay together.")
    old = arrangement.edits.by_id.get(group.id) or Kept()
    unseen = NO_IMAGES if old.name_only else without(old.members, group.members)
    first = Kept(old.id, old.name, placed=united(pieces[0], unseen), pinned=old.pinned, edited=True)
    others = (Kept(placed=piece, edited=True) for piece in pieces[1:])
    return arrangement.edits.without_images(group.members).with_clusters(first, *others)


def move(arrangement: Arrangement, images: ArrayLike, target: Group) -> Edits:
    """Put the images in `target`, and in no other cluster."""
    moving = _indices(images)
    home = _place(_keep(arrangement, [target]), moving)
    return _ready_for(arrangement, [target]).without_images(moving).with_clusters(home)


def create(arrangement: Arrangement, images: ArrayLike, name: str = "") -> Edits:
    """Make a cluster of exactly these images, which leave the clusters that they were in."""
    chosen = _indices(images)
    if not len(chosen):
        raise UserError("Select some images to make a cluster from.")
    return arrangement.edits.without_images(chosen).with_clusters(Kept(name=_tidy(name), placed=chosen, edited=True))


def remove(arrangement: Arrangement, images: ArrayLike, group: Group | None = None) -> Edits:
    """Take the images out of `group`, or out of every cluster. One that is in no other cluster stays unclustered."""
    leaving = _indices(images)
    others = []
    if group is not None:
        leaving = leaving[np.isin(leaving, group.members)]
        members, owners = arrangement.memberships
        holders = (arrangement.groups[position] for position in np.unique(owners[np.isin(members, leaving)]))
        others = [other for other in holders if other.id != group.id]
    homes = [_place(_keep(arrangement, [other]), leaving[np.isin(leaving, other.members)]) for other in others]
    edits = _ready_for(arrangement, others).without_images(leaving).with_clusters(*homes)
    return replace(edits, removed=united(edits.removed, without(leaving, united(*(home.placed for home in homes)))))


def restore(arrangement: Arrangement, images: ArrayLike) -> Edits:
    """Let the clusterer place images that were removed."""
    return replace(arrangement.edits, removed=without(arrangement.edits.removed, _indices(images)))


def _earlier(arrangement: Arrangement, groups: Sequence[Group]) -> list[Kept]:
    return [kept for group in groups if (kept := arrangement.edits.by_id.get(group.id))]


def _keep(arrangement: Arrangement, groups: Sequence[Group]) -> Kept:
    """One kept cluster with all the members that the groups show now."""
    earlier = _earlier(arrangement, groups)
    shown = np.concatenate([group.members for group in groups])
    # Under a focus the groups are parts of a larger cluster, whose other members must not be drawn in.
    placed = united(shown if arrangement.focused else NO_IMAGES, *(kept.placed for kept in earlier))
    automatic = without(united(shown, *(kept.members for kept in earlier if not kept.name_only)), placed)
    images, times = np.unique(shown, return_counts=True)
    found = without(automatic, images[arrangement.group_counts[images] > times])
    return Kept(
        earlier[0].id if earlier else new_id(),
        next((kept.name for kept in earlier if kept.name), ""),
        found,
        without(automatic, found),
        placed,
        any(kept.pinned for kept in earlier),
        any(kept.edited for kept in earlier),
        batch=arrangement.edits.last_batch,
    )


def _ready_for(arrangement: Arrangement, groups: Sequence[Group]) -> Edits:
    """The edits to add the kept groups to. A part that is kept under a focus leaves the whole that it came from."""
    parts = [group.members for group in groups if arrangement.focused]
    return arrangement.edits.without_images(united(*parts))


def _place(kept: Kept, images: Indices) -> Kept:
    kept = kept.with_images(lambda members: without(members, images))
    return replace(kept, placed=united(kept.placed, images), edited=True)


def _indices(images: ArrayLike) -> Indices:
    return united(np.asarray(images, np.int32))


def _tidy(name: str) -> str:
    name = " ".join(name.split())
    if len(name) > LONGEST_NAME:
        raise UserError(f"A cluster's name can have at most {LONGEST_NAME} characters.")
    return name
