"""What a person has decided, as an immutable value laid over whatever the clusterer finds.

Images are indices into a `Roster`: the collection's own first, then those of files that are missing for now. Tags and
notes name only the former, as those of missing files wait in `Edits.absent`.
"""

import secrets
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from msnn_gui.clustering.result import Indices, flatten

NO_IMAGES: Indices = np.zeros(0, np.int32)
ROLES = ("found", "shared", "placed")
LOWEST_ID = 1 << 48  # far above any automatic cluster's id
# Topics of notes. An image that came after some cluster was kept has the number of its batch in ARRIVED.
STARS, CAPTION, ARRIVED = "stars", "caption", "arrived"

Key = TypeVar("Key")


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
    name_only: bool = False  # it holds on to no image, and only names the automatic cluster that is like it
    batch: int = 0  # the last batch of images that had arrived when it was kept

    @property
    def members(self) -> Indices:
        return np.concatenate([self.found, self.shared, self.placed])

    def with_images(self, change: Callable[[Indices], Indices]) -> "Kept":
        found, shared, placed = change(self.found), change(self.shared), change(self.placed)
        if found is self.found and shared is self.shared and placed is self.placed:
            return self
        return replace(self, found=found, shared=shared, placed=placed)


@dataclass(frozen=True, eq=False)
class Tag:
    images: Indices = field(default_factory=lambda: NO_IMAGES)
    rejected: Indices = field(default_factory=lambda: NO_IMAGES)  # never to be suggested for it again
    exclusive: bool = False  # an image has at most one of the sibling tags that are marked so
    key: int = 0  # the number key that gives it, or 0

    def with_images(self, change: Callable[[Indices], Indices]) -> "Tag":
        return replace(self, images=change(self.images), rejected=change(self.rejected))


@dataclass(frozen=True, eq=False)
class Edits:
    kept: tuple[Kept, ...] = ()
    removed: Indices = field(default_factory=lambda: NO_IMAGES)  # images that stay out of every cluster
    tags: Mapping[str, Tag] = field(default_factory=dict)  # by path, such as "Animals/Horses"
    notes: Mapping[str, Mapping[int, Any]] = field(default_factory=dict)  # topic, then image, then a JSON value
    values: Mapping[str, Any] = field(default_factory=dict)  # JSON, for decisions about no single image
    absent: "Edits | None" = None  # the tags and notes of files that are missing for now

    def __bool__(self) -> bool:
        return bool(self.kept or len(self.removed) or self.tags or self.notes or self.values or self.absent)

    @cached_property
    def by_id(self) -> dict[int, Kept]:
        return {kept.id: kept for kept in self.kept}

    @property
    def last_batch(self) -> int:
        return max([0, *self.notes.get(ARRIVED, {}).values(), *(kept.batch for kept in self.kept)])

    def tags_of(self, image: int) -> list[str]:
        """The paths given to the image, sorted, without the parents that they imply."""
        paths, images, owners = self._taggings
        return [
            paths[owner]
            for owner in owners[slice(*images.searchsorted(np.array([image, image + 1], np.int32)))].tolist()
        ]

    def tagged(self, path: str) -> Indices:
        """The images that have this tag, or one below it."""
        return united(*(tag.images for other, tag in self.tags.items() if f"{other}/".startswith(f"{path}/")))

    @cached_property
    def _taggings(self) -> tuple[list[str], Indices, Indices]:
        paths = sorted(self.tags)
        images, owners = flatten([self.tags[path].images for path in paths])
        order = np.argsort(images, kind="stable")
        return paths, images[order].astype(np.int32), owners[order]

    def with_notes(self, topic: str, notes: Mapping[int, Any]) -> "Edits":
        """None takes an image's note away."""
        changed = _updated(self.notes.get(topic, {}), {int(image): note for image, note in notes.items()})
        return replace(self, notes=_updated(self.notes, {topic: changed or None}))

    def with_value(self, key: str, value: Any) -> "Edits":
        """None takes the value away."""
        return replace(self, values=_updated(self.values, {key: value}))

    def with_tags(self, tags: Mapping[str, Tag | None]) -> "Edits":
        return replace(self, tags=_updated(self.tags, tags))

    def with_clusters(self, *clusters: Kept) -> "Edits":
        return replace(self, kept=tuple((self.by_id | {kept.id: kept for kept in clusters}).values()))

    def without_clusters(self, *cluster_ids: int) -> "Edits":
        leaving = set(cluster_ids)
        return replace(self, kept=tuple(kept for kept in self.kept if kept.id not in leaving))

    def without_images(self, images: Indices) -> "Edits":
        """Forget which clusters these images were put in or kept out of. A cluster left empty goes."""
        if not len(images):
            return self
        leaving = np.zeros(images.max() + 2, bool)  # the last entry stands for every higher index

        def staying(members: Indices) -> Indices:
            lost = leaving.take(members, mode="clip")
            return members[~lost] if lost.any() else members

        leaving[images] = True
        return self.with_members(staying)

    def with_members(self, change: Callable[[Indices], Indices]) -> "Edits":
        """Change the images of every cluster, and those set aside."""
        changed = (kept.with_images(change) for kept in self.kept)
        return replace(self, kept=tuple(kept for kept in changed if len(kept.members)), removed=change(self.removed))

    def renumbered(self, table: Indices) -> "Edits":
        """Image i becomes `table[i]`, or is forgotten if that is -1. The result has nothing in `absent`."""

        def change(images: Indices) -> Indices:
            images = table[images]
            return images[images >= 0]

        whole, numbers = self.joined(), table.tolist()
        notes = {
            topic: {numbers[image]: note for image, note in each.items() if numbers[image] >= 0}
            for topic, each in whole.notes.items()
        }
        tags = {path: tag.with_images(change) for path, tag in whole.tags.items()}
        return replace(whole.with_members(change), tags=tags, notes={t: each for t, each in notes.items() if each})

    def joined(self) -> "Edits":
        """With the tags and notes of missing files among the others."""
        if self.absent is None:
            return self
        tags, notes = dict(self.tags), dict(self.notes)
        for path, waiting in self.absent.tags.items():
            tag = tags.get(path, Tag())
            images, rejected = united(tag.images, waiting.images), united(tag.rejected, waiting.rejected)
            tags[path] = replace(tag, images=images, rejected=rejected)
        for topic, each in self.absent.notes.items():
            notes[topic] = {**notes.get(topic, {}), **each}
        return replace(self, tags=tags, notes=notes, absent=None)

    def parted(self, count: int) -> "Edits":
        """The reverse of `joined`, for a collection of `count` images."""
        here, away = self._part(lambda images: images < count), self._part(lambda images: images >= count)
        return replace(self, tags=here.tags, notes=here.notes, absent=away.about_images() or None)

    def about_images(self) -> "Edits":
        """Only what is said of some image."""
        tags = {path: tag for path, tag in self.tags.items() if len(tag.images) or len(tag.rejected)}
        return replace(self, tags=tags, values={})

    def _part(self, holds: Callable[[Any], Any]) -> "Edits":
        tags = {path: tag.with_images(lambda images: images[holds(images)]) for path, tag in self.tags.items()}
        notes = {topic: {i: note for i, note in each.items() if holds(i)} for topic, each in self.notes.items()}
        return Edits(tags=tags, notes={topic: each for topic, each in notes.items() if each})


def _updated(mapping: Mapping[Key, Any], changes: Mapping[Key, Any]) -> dict[Key, Any]:
    result = {**mapping, **changes}
    for key, value in changes.items():
        if value is None:
            del result[key]
    return result


def replay(before: Edits, after: Edits, onto: Edits) -> Edits:
    """Make the change that led from `before` to `after` on `onto`, which may hold someone else's changes too."""
    if onto is before or after is before:
        return after if onto is before else onto
    old, new, result = before.by_id, after.by_id, dict(onto.by_id)
    for cluster_id in old | new:
        was, now = old.get(cluster_id), new.get(cluster_id)
        if was is not None and now is not None and _same(was, now):
            continue
        theirs = result.get(cluster_id)
        if now is None:
            if was is not None and theirs is not None and _same(was, theirs):  # one that they changed is theirs to keep
                del result[cluster_id]
        elif theirs is None:
            result[cluster_id] = now
        else:
            result[cluster_id] = _replay_cluster(was or Kept(), now, theirs)
    kept = tuple(cluster for cluster in result.values() if len(cluster.members))
    removed = _replay_images(before.removed, after.removed, onto.removed)
    tags = {
        path: _replay_tag(before.tags.get(path), after.tags.get(path), onto.tags.get(path))
        for path in {**before.tags, **after.tags}
    }
    notes = {
        topic: replay_mapping(*(edits.notes.get(topic, {}) for edits in (before, after, onto))) or None
        for topic in {**before.notes, **after.notes}
    }
    absent = [edits.absent or _NOTHING for edits in (before, after, onto)]
    return Edits(
        kept,
        without(removed, np.concatenate([NO_IMAGES, *(each.members for each in kept if not each.name_only)])),
        _updated(onto.tags, tags),
        _updated(onto.notes, notes),
        replay_mapping(before.values, after.values, onto.values),
        replay(*absent) or None,
    )


def replay_mapping(was: Mapping[Key, Any], now: Mapping[Key, Any], theirs: Mapping[Key, Any]) -> Mapping[Key, Any]:
    if was is now or was is theirs:
        return theirs if was is now else now
    return _updated(theirs, {key: now.get(key) for key in {**was, **now} if was.get(key) != now.get(key)})


def _replay_tag(was: Tag | None, now: Tag | None, theirs: Tag | None) -> Tag | None:
    if was is now or was is theirs:
        return theirs if was is now else now
    old, new, other = was or Tag(), now or Tag(), theirs or Tag()
    images = _replay_images(old.images, new.images, other.images)
    images = without(images, without(new.rejected, old.rejected))
    rejected = without(_replay_images(old.rejected, new.rejected, other.rejected), images)
    if was is not None and None in (now, theirs) and not len(images):  # one side deleted it; the other added nothing
        return None
    exclusive = new.exclusive if new.exclusive != old.exclusive else other.exclusive
    return Tag(images, rejected, exclusive, new.key if new.key != old.key else other.key)


def _same(one: Kept, other: Kept) -> bool:
    return one is other or all(np.array_equal(value, getattr(other, name)) for name, value in vars(one).items())


def _replay_cluster(was: Kept, now: Kept, theirs: Kept) -> Kept:
    found, shared, placed = (_replay_images(*(getattr(kept, role) for kept in (was, now, theirs))) for role in ROLES)
    shared = without(shared, placed)
    changed = {name: value for name, value in vars(now).items() if name not in ROLES and value != getattr(was, name)}
    return replace(theirs, **changed, found=without(without(found, placed), shared), shared=shared, placed=placed)


def _replay_images(was: Indices, now: Indices, theirs: Indices) -> Indices:
    return united(without(theirs, without(was, now)), without(now, was))


_NOTHING = Edits()
