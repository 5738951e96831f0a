"""The corrections that a person can make. Each takes the arrangement that they were looking at, and gives new edits."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from msnn_gui.clustering.result import Indices
from msnn_gui.errors import UserError
from msnn_gui.project.arrangement import Arrangement, Group
from msnn_gui.project.edits import Edits, Kept, united, without

LONGEST_NAME = 200


def rename(arrangement: Arrangement, group: Group, name: str) -> Edits:
    """An empty name brings the automatic one back."""
    edits, kept = _keep(arrangement, arrangement.edits, [group])
    return edits.with_cluster(replace(kept, name=_tidy(name), edited=True))


def pin(arrangement: Arrangement, groups: Sequence[Group]) -> Edits:
    """Fix each group's members exactly as they are."""
    edits = arrangement.edits
    for group in groups:
        edits, kept = _keep(arrangement, edits, [group])
        edits = edits.with_cluster(replace(kept, pinned=True))
    return edits


def unpin(arrangement: Arrangement, groups: Sequence[Group]) -> Edits:
    """A group that was only pinned becomes automatic again. One that was edited keeps its edits."""
    edits = arrangement.edits
    for group in groups:
        if kept := edits.get(group.id):
            edits = edits.with_cluster(replace(kept, pinned=False)) if kept.edited else edits.without_clusters(kept.id)
    return edits


def release(arrangement: Arrangement, groups: Sequence[Group]) -> Edits:
    """Forget the groups' names, pins and corrections, and leave their images to the clusterer."""
    return arrangement.edits.without_clusters(*(group.id for group in groups))


def merge(arrangement: Arrangement, groups: Sequence[Group]) -> Edits:
    """The result has the first name that a person typed, if there is one."""
    if len(groups) < 2:
        raise UserError("Choose at least two clusters to merge.")
    edits, kept = _keep(arrangement, arrangement.edits, groups)
    return edits.with_cluster(replace(kept, edited=True))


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
    old = arrangement.edits.get(group.id) or Kept()
    unseen = without(old.members, group.members)
    edits = arrangement.edits.without_images(group.members)
    edits = edits.with_cluster(Kept(old.id, old.name, placed=united(pieces[0], unseen), pinned=old.pinned, edited=True))
    return replace(edits, kept=(*edits.kept, *(Kept(placed=piece, edited=True) for piece in pieces[1:])))


def move(arrangement: Arrangement, images: ArrayLike, target: Group) -> Edits:
    """Put the images in `target`, and in no other cluster."""
    moving = _indices(images)
    edits, kept = _keep(arrangement, arrangement.edits, [target])
    return edits.without_images(moving).with_cluster(_place(kept, moving))


def create(arrangement: Arrangement, images: ArrayLike, name: str = "") -> Edits:
    """Make a cluster of exactly these images, which leave the clusters that they were in."""
    chosen = _indices(images)
    if not len(chosen):
        raise UserError("Select some images to make a cluster from.")
    return arrangement.edits.without_images(chosen).with_cluster(Kept(name=_tidy(name), placed=chosen, edited=True))


def remove(arrangement: Arrangement, images: ArrayLike, group: Group | None = None) -> Edits:
    """Take the images out of `group`, or out of every cluster. One that is in no other cluster stays unclustered."""
    leaving = _indices(images)
    edits, homes = arrangement.edits, []
    if group is not None:
        leaving = leaving[np.isin(leaving, group.members)]
        members, owners = arrangement.memberships
        for position in np.unique(owners[np.isin(members, leaving, kind="table")]):
            other = arrangement.groups[position]
            if other.id != group.id:
                edits, kept = _keep(arrangement, edits, [other])
                homes.append(_place(kept, leaving[np.isin(leaving, other.members)]))
    edits = edits.without_images(leaving)
    for home in homes:
        edits = edits.with_cluster(home)
        leaving = without(leaving, home.placed)
    return replace(edits, removed=united(edits.removed, leaving))


def restore(arrangement: Arrangement, images: ArrayLike) -> Edits:
    """Let the clusterer place images that were removed."""
    return replace(arrangement.edits, removed=without(arrangement.edits.removed, _indices(images)))


def _keep(arrangement: Arrangement, edits: Edits, groups: Sequence[Group]) -> tuple[Edits, Kept]:
    """One kept cluster with all the members that the groups show now, and the edits that it should be added to."""
    earlier = [kept for group in groups if (kept := edits.get(group.id))]
    shown = united(*(group.members for group in groups))
    placed = united(*(kept.placed for kept in earlier))
    if arrangement.focused:
        # A part of a cluster must neither stay in the whole, nor draw the rest of the whole in.
        edits, placed = edits.without_images(shown), united(shown, placed)
    members, owners = arrangement.memberships
    ids = {group.id for group in groups}
    elsewhere = members[np.array([group.id not in ids for group in arrangement.groups])[owners]]
    automatic = without(united(shown, *(kept.members for kept in earlier)), placed)
    found = without(automatic, elsewhere)
    kept = Kept(
        name=next((kept.name for kept in earlier if kept.name), ""),
        found=found,
        shared=without(automatic, found),
        placed=placed,
        pinned=any(kept.pinned for kept in earlier),
        edited=any(kept.edited for kept in earlier),
    )
    if earlier:
        kept = replace(kept, id=earlier[0].id)
    return edits.without_clusters(*(old.id for old in earlier[1:])), kept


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
