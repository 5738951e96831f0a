"""The folders or headings of an export: its clusters, the person's tags, or the values of a field."""

from typing import NamedTuple

from msnn_gui.collection.fields.dates import moment
from msnn_gui.errors import UserError
from msnn_gui.project.arrangement import Group
from msnn_gui.project.exports.model import Contents
from msnn_gui.project.exports.options import CLUSTERS, TAGS
from msnn_gui.project.tags.stars import RATING, rated_fields

SET_ASIDE = "Set aside"


class Section(NamedTuple):
    path: tuple[str, ...]
    images: list[int]
    group: Group | None = None


def classes(contents: Contents, by: str) -> list[Section]:
    """Each parent's sections come together. What was set aside is in none."""
    if by == CLUSTERS:
        paths = [tuple(heading.name for heading in headings) for headings in contents.headings]
        first = {path[:end]: rank for rank, path in reversed(list(enumerate(paths))) for end in range(len(path))}
        order = [[*(first[path[:end]] for end in range(len(path))), rank] for rank, path in enumerate(paths)]
        ranks = sorted(range(len(paths)), key=order.__getitem__)
        return [Section(paths[rank], contents.groups[rank].members.tolist(), contents.groups[rank]) for rank in ranks]
    found: dict[tuple[str, ...], list[int]] = {}
    paths_of = _tag_paths(contents, by) if by.partition("/")[0] == TAGS else _value_paths(contents, by)
    for image in contents.homes:
        for path in () if image in contents.set_aside else paths_of.get(image, ()):
            found.setdefault(path, []).append(image)
    return [Section(path, found[path]) for path in sorted(found, key=lambda path: [part.casefold() for part in path])]


def sections(contents: Contents) -> list[Section]:
    """The classes, then the images that are in none, then those that were set aside."""
    by = contents.options.by or CLUSTERS
    found = classes(contents, by)
    placed = contents.set_aside.union(*(section.images for section in found))
    title = {CLUSTERS: "Unclustered", TAGS: "Untagged"}.get(by.partition("/")[0], f"No {by}")
    found.append(Section((title,), [image for image in contents.homes if image not in placed]))
    found.append(Section((SET_ASIDE,), [image for image in contents.homes if image in contents.set_aside]))
    return [section for section in found if section.images]


def _tag_paths(contents: Contents, by: str) -> dict[int, list[tuple[str, ...]]]:
    """An image with both Animals and Animals/Horses goes with the horses."""
    branch = by.removeprefix(TAGS).removeprefix("/")
    inside = f"{branch}/" if branch else ""
    paths = {
        image: [
            tuple(tag.removeprefix(inside).split("/"))
            for tag in tags
            if tag.startswith(inside) and not any(other.startswith(f"{tag}/") for other in tags)
        ]
        for image, tags in contents.tags.items()
    }
    if not any(paths.values()):
        raise UserError(f"No image has a tag under “{branch}”." if branch else "No image has a tag yet.")
    return paths


def _value_paths(contents: Contents, name: str) -> dict[int, list[tuple[str, ...]]]:
    """Labels as corrected. Subfolders nest, a list puts an image under each entry, and dates go by year."""
    field = rated_fields(contents.collection, contents.edits)[name]
    if field.name == RATING and field.kind == "number":
        return {image: [(field.text(image),)] for image in field.images.tolist()}
    if field.kind == "date":
        return {image: [(str(moment(field.numbers[image]).year),)] for image in field.images.tolist()}
    paths: dict[int, list[tuple[str, ...]]] = {}
    for image, code in zip(field.images.tolist(), field.codes.tolist(), strict=True) if field.kind == "list" else ():
        paths.setdefault(image, []).append((field.label(code),))
    for image, label in enumerate(contents.labels(field.name)):
        if label:
            paths[image] = [tuple(label.split("/")) if field.name == "folder" else (label,)]
    return paths
