"""Categories that the files already have, as tags: keywords, subfolders, any other field, or a table of labels."""

from collections.abc import Iterable
from pathlib import Path

from msnn_gui.collection.fields.table import Field
from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError
from msnn_gui.project.tags.paths import DEEPEST, LONGEST_NAME

KEYWORDS, KEYWORD_PATHS = "keywords", "keyword paths"
MOST_TAGS = 5000

Tagged = dict[str, list[int]]  # images by path


def offered(collection: Collection) -> list[Field]:
    """The fields that look like categories, keywords and subfolders first."""
    usable = [
        field
        for field in collection.fields
        if field.kind in ("text", "list", "place") and field.name != KEYWORD_PATHS and any(field.values)
        if field.name in (KEYWORDS, "folder") or 1 < len(field.values) <= min(len(field.images) / 2, MOST_TAGS)
    ]
    return sorted(usable, key=lambda field: (field.name != KEYWORDS, field.name != "folder"))


def from_field(collection: Collection, name: str, under: str = "") -> Tagged:
    field = collection.fields[name]
    pairs = [(image, label) for image, label in _pairs(field) if label]
    if field.name == KEYWORDS and KEYWORD_PATHS in collection.fields:
        # Programs write each level of a path as a plain keyword too.
        paths = _pairs(collection.fields[KEYWORD_PATHS])
        covered = {(image, level.casefold()) for image, path in paths for level in path.split("|")}
        pairs = paths + [(image, word) for image, word in pairs if (image, word.casefold()) not in covered]
    return _tagged(pairs, under, nests="/" if field.name != KEYWORDS else "")


def from_table(collection: Collection, path: Path, under: str = "") -> Tagged:
    """A `file,label` table. An image may have several rows."""
    from msnn_gui.collection.tables.labels import read_all_labels

    labels = read_all_labels(path, collection)
    return _tagged(((image, label) for image, each in enumerate(labels) for label in each), under, nests="/")


def _pairs(field: Field) -> list[tuple[int, str]]:
    labels = [value if isinstance(value, str) else field.label(code) for code, value in enumerate(field.values)]
    return [(image, labels[code]) for image, code in zip(field.images.tolist(), field.codes.tolist(), strict=True)]


def _tagged(pairs: Iterable[tuple[int, str]], under: str, nests: str) -> Tagged:
    """A bar always parts levels. A slash does if it `nests`, and otherwise stays in the name, as in "AC∕DC"."""
    by_label: Tagged = {}
    for image, label in pairs:
        by_label.setdefault(label, []).append(image)
    tagged: Tagged = {}
    for label, images in by_label.items():
        levels = (name.strip()[:LONGEST_NAME] for name in label.replace("/", nests or "∕").replace("|", "/").split("/"))
        if names := [*filter(None, levels)][: DEEPEST - 1 - under.count("/")]:
            tagged.setdefault("/".join([under, *names]).lstrip("/"), []).extend(images)
    if not 0 < len(tagged) <= MOST_TAGS:
        raise UserError(f"That would make {len(tagged):,} tags." + f" The most is {MOST_TAGS:,}." * bool(tagged))
    return tagged
