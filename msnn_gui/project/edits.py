"""What a person has decided, as an immutable value laid over whatever the clusterer finds.

Images are indices into a `Roster`: the collection's own first, then those of files that are missing for now.
"""

import secrets
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from msnn_gui.clustering.result import Indices

NO_IMAGES: Indices = np.zeros(0, np.int32)
ROLES = ("found", "shared", "placed")
LOWEST_ID = 1 << 48  # far above any automatic cluster's id


def without(images: Indices, others: Indices) -> Indices:
    """`images` in their order, less `others`. The same array comes back if nothing is lost."""
    if not len(images) or not len(others):
        return images
    lost = np.isin(images, others)
    return images[~lost] if lost.any() else images


def united(*sets: Indices | list[int]) -> Indices:
    """Each image once, in order of first appearance."""
    images = np.concatenate([NO_IMAGES, *sets]).astype(np.int32)
    return images[np.sort(np.unique(images, return_index=True)[1])]


def new_id() -> int:
    """Random, so that two instances never pick the same."""
    return LOWEST_ID + secrets.randbits(48)


@dataclass(frozen=True, eq=False)
class Kept:
    """A cluster that a person has touched. It keeps these members whatever the settings."""

    id: int = field(default_factory=new_id)
    name: str = ""  # as typed; empty for an automatic name
    found: Indices = field(default_factory=lambda: NO_IMAGES)  # put here by the clusterer
    shared: Indices = field(default_factory=lambda: NO_IMAGES)  # likewise, and free to be in other clusters too
    placed: Indices = field(default_factory=lambda: NO_IMAGES)  # put here by the person
    pinned: bool = False  # nothing joins it on its own
    edited: bool = False  # more was done than pinning, so unpinning does not release it

    @property
    def members(self) -> Indices:
        return np.concatenate([self.found, self.shared, self.placed])

    def with_images(self, change: Callable[[Indices], Indices]) -> "Kept":
        found, shared, placed = change(self.found), change(self.shared), change(self.placed)
        if found is self.found and shared is self.shared and placed is self.placed:
            return self
        return replace(self, found=found, shared=shared, placed=placed)


@dataclass(frozen=True, eq=False)
class Edits:
    kept: tuple[Kept, ...] = ()
    removed: Indices = field(default_factory=lambda: NO_IMAGES)  # images that stay out of every cluster

    def __bool__(self) -> bool:
        return bool(self.kept or len(self.removed))

    @cached_property
    def by_id(self) -> dict[int, Kept]:
        return {kept.id: kept for kept in self.kept}

    def with_clusters(self, *clusters: Kept) -> "Edits":
        return replace(self, kept=tuple((self.by_id | {kept.id: kept for kept in clusters}).values()))

    def without_clusters(self, *cluster_ids: int) -> "Edits":
        leaving = set(cluster_ids)
        return replace(self, kept=tuple(kept for kept in self.kept if kept.id not in leaving))

    def without_images(self, images: Indices) -> "Edits":
        """Forget all that was decided about these images. A cluster left empty goes."""
        if not len(images):
            return self
        leaving = np.zeros(images.max() + 2, bool)  # the last entry stands for every higher index

        def staying(members: Indices) -> Indices:
            lost = leaving.take(members, mode="clip")
            return members[~lost] if lost.any() else members

        leaving[images] = True
        return self.with_images(staying)

    def with_images(self, change: Callable[[Indices], Indices]) -> "Edits":
        changed = (kept.with_images(change) for kept in self.kept)
        return Edits(tuple(kept for kept in changed if len(kept.members)), change(self.removed))


def replay(before: Edits, after: Edits, onto: Edits) -> Edits:
    """Make the change that led from `before` to `after` on `onto`, which may hold someone else's changes too."""
    if onto is before:
        return after
    old, new, result = before.by_id, after.by_id, dict(onto.by_id)
    for cluster_id in old | new:
        was, now = old.get(cluster_id), new.get(cluster_id)
        if was is not None and now is not None and _same(was, now):
            continue
        theirs = result.get(cluster_id)
        if now is None:
            if was is not None and theirs is not None and _same(was, theirs):  # one that they changed is theirs to keep
                del result[cluster_id]
        elif was is None or theirs is None:
            result[cluster_id] = now
        else:
            result[cluster_id] = _replay_cluster(was, now, theirs)
    kept = tuple(cluster for cluster in result.values() if len(cluster.members))
    removed = _replay_images(before.removed, after.removed, onto.removed)
    return Edits(kept, without(removed, np.concatenate([NO_IMAGES, *(cluster.members for cluster in kept)])))


def _same(one: Kept, other: Kept) -> bool:
    fields = ("name", "pinned", "edited", *ROLES)
    return one is other or all(np.array_equal(getattr(one, name), getattr(other, name)) for name in fields)


def _replay_cluster(was: Kept, now: Kept, theirs: Kept) -> Kept:
    found, shared, placed = (_replay_images(*(getattr(kept, role) for kept in (was, now, theirs))) for role in ROLES)
    shared = without(shared, placed)
    return Kept(
        theirs.id,
        now.name if now.name != was.name else theirs.name,
        without(without(found, placed), shared),
        shared,
        placed,
        now.pinned if now.pinned != was.pinned else theirs.pinned,
        now.edited if now.edited != was.edited else theirs.edited,
    )


def _replay_images(was: Indices, now: Indices, theirs: Indices) -> Indices:
    return united(without(theirs, without(was, now)), without(now, was))
