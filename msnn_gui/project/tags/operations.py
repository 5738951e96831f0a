"""What can be done with tags. Each takes edits, and gives new ones."""

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from msnn_gui.clustering.result import Indices
from msnn_gui.errors import UserError
from msnn_gui.project.edits import Edits, Tag, united, without
from msnn_gui.project.tags.paths import Spelling, in_order, is_within, lineage, parent_of, tidy, title_of

KEYS = range(1, 10)


def add(edits: Edits, tagged: Mapping[str, ArrayLike]) -> Edits:
    """Give each tag to its images. A tag that is new is made, and takes a free number key if there are enough."""
    spelling, tags = Spelling(edits.tags), dict(edits.tags)
    wanted = [(spelling(written), united(np.asarray(images, np.int32))) for written, images in tagged.items()]
    new = list(dict.fromkeys(path for path, _ in wanted if path not in tags))
    free = sorted(set(KEYS) - {tag.key for tag in tags.values()})
    keys = dict(zip(new, free, strict=False)) if len(new) <= len(free) else {}
    exclusive = {parent_of(path) for path, tag in tags.items() if tag.exclusive}
    for path, images in wanted:
        for step in lineage(path):
            tag = tags.get(step) or Tag(exclusive=parent_of(step) in exclusive, key=keys.get(step, 0))
            given = united(tag.images, images) if step == path else tag.images
            if step not in tags or given is not tag.images or len(tag.rejected):
                tags[step] = replace(tag, images=given, rejected=without(tag.rejected, images))
            for other in tags if tag.exclusive else ():
                is_rival = is_within(other, parent_of(step)) and other != parent_of(step) and not is_within(other, step)
                if is_rival and (left := without(tags[other].images, images)) is not tags[other].images:
                    tags[other] = replace(tags[other], images=left)
    return replace(edits, tags=tags)


def remove(edits: Edits, path: str, images: ArrayLike) -> Edits:
    """Take the tag, and those below it, from the images."""
    leaving = np.asarray(images, np.int32)
    branch = {other: tag for other, tag in edits.tags.items() if is_within(other, path)}
    return edits.with_tags({other: replace(tag, images=without(tag.images, leaving)) for other, tag in branch.items()})


def reject(edits: Edits, path: str, images: ArrayLike) -> Edits:
    """These images do not have the tag, and it is never suggested for them again."""
    edits = remove(edits, path, images)
    tag = edits.tags.get(path, Tag())
    return edits.with_tags({path: replace(tag, rejected=united(tag.rejected, np.asarray(images, np.int32)))})


def rename(edits: Edits, path: str, new_path: str) -> Edits:
    """Rename or move a tag, with those below it. If there is a tag at the new path, they merge."""
    _check_exists(edits, path)
    others = [other for other in edits.tags if not is_within(other, path)]
    target = Spelling(others)(new_path)
    if is_within(target.casefold(), path.casefold()) and target.casefold() != path.casefold():
        raise UserError(f"“{title_of(path)}” cannot go inside itself.")
    spelling, moves = Spelling([*others, target]), {}
    for other in in_order(each for each in edits.tags if is_within(each, path)):
        if is_within(other, path):
            moves[other] = spelling(tidy(target + other[len(path) :]))
    edits = _everywhere(edits, lambda each: _moved(each, moves))
    parents = {step: Tag() for step in lineage(target) if step not in edits.tags}
    edits = edits.with_tags(parents)
    for step in lineage(target):  # a newcomer follows its new siblings, unless the images then break their rule
        siblings = [each for each in children(edits, parent_of(step)) if each in others]
        if step not in others and parent_of(step) == parent_of(path) and step == target:
            continue
        is_exclusive = any(edits.tags[each].exclusive for each in siblings)
        edits = _marked(edits, parent_of(step), is_exclusive and not _shared(edits, parent_of(step)))
    return edits


def delete(edits: Edits, path: str) -> Edits:
    """With the tags below it."""
    _check_exists(edits, path)
    return _everywhere(edits, lambda each: each.with_tags({p: None for p in each.tags if is_within(p, path)}))


def set_exclusive(edits: Edits, parent: str, exclusive: bool) -> Edits:
    """Whether an image may have only one of the tags directly under `parent`, which is "" for the top."""
    if exclusive and (count := _shared(edits, parent)):
        raise UserError(f"{count:,} of the images have more than one of these tags. Leave each with one first.")
    return _marked(edits, parent, exclusive)


def set_key(edits: Edits, path: str, key: int) -> Edits:
    """A tag that had the key loses it. The key 0 is none."""
    freed = {other: replace(tag, key=0) for other, tag in edits.tags.items() if key and tag.key == key}
    return edits.with_tags(freed | {path: replace(edits.tags.get(path, Tag()), key=key)})


def children(edits: Edits, parent: str) -> list[str]:
    return [path for path in in_order(edits.tags) if parent_of(path) == parent]


def members(edits: Edits) -> dict[str, Indices]:
    """`Edits.tagged` for every tag and parent at once, in order."""
    parts: dict[str, list[Indices]] = {path: [] for path in in_order(edits.tags)}
    for path, tag in edits.tags.items():
        for step in lineage(path):
            parts[step].append(tag.images)
    return {path: each[0] if len(each) == 1 else united(*each) for path, each in parts.items()}


def _check_exists(edits: Edits, path: str) -> None:
    if not path or not any(is_within(other, path) for other in edits.tags):
        raise UserError(f"There is no tag “{title_of(path)}”.")


def _everywhere(edits: Edits, change: Callable[[Edits], Edits]) -> Edits:
    """Files that are missing for now must find the tag where it has gone."""
    return replace(change(edits), absent=(edits.absent and change(edits.absent)) or None)


def _moved(edits: Edits, moves: Mapping[str, str]) -> Edits:
    tags = {path: tag for path, tag in edits.tags.items() if path not in moves}
    for old, new in moves.items():
        if (tag := edits.tags.get(old)) and (there := tags.get(new)):
            images = united(there.images, tag.images)
            rejected = without(united(there.rejected, tag.rejected), images)
            tags[new] = replace(there, images=images, rejected=rejected, key=there.key or tag.key)
        elif tag:
            tags[new] = tag
    return replace(edits, tags=tags)


def _marked(edits: Edits, parent: str, exclusive: bool) -> Edits:
    siblings = {path: edits.tags.get(path, Tag()) for path in children(edits, parent)}
    return edits.with_tags(
        {p: replace(t, exclusive=exclusive) for p, t in siblings.items() if t.exclusive != exclusive}
    )


def _shared(edits: Edits, parent: str) -> int:
    """How many images have several of the tags directly under `parent`."""
    images = [each for path, each in members(edits).items() if parent_of(path) == parent]
    return int((np.bincount(np.concatenate([united(), *images])) > 1).sum())
