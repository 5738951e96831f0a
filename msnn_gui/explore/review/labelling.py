"""Each image's class and split, from its folder or from a field."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from msnn_gui.collection.fields.table import Field
from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError

CORRECTED = "label:"  # with a field's name, the topic of the notes that correct it
FEWEST_IN_CLASS = 4

_SPLITS = {"train": "train(ing)?", "validation": "val(id|idation|idate)?|dev", "test": "test(ing)?|eval|holdout"}
_SPLIT_NAMES = {
    split: re.compile(rf"(\w+[-_ ])?({words})[-_ ]?(\d*|set|data|images)", re.IGNORECASE)
    for split, words in _SPLITS.items()
}
_LABEL_HEADING = re.compile(r"(label|class|category|species|breed|target)s?([-_ ]?(name|id))?", re.IGNORECASE)
_SPLIT_HEADING = re.compile(r"(data[-_ ]?)?(split|set|subset|partition|fold|usage)", re.IGNORECASE)
_NOT_A_CLASS = re.compile(r"(^|/)((19|20)\d\d([-_. /]|$)|DCIM($|/)|\d{3}[A-Z_]{5}$)")  # dates, and cameras' own


@dataclass(frozen=True, eq=False)
class Labelling:
    field: str
    values: tuple[str, ...]  # for each image; "" for none
    guessed: bool = False  # nobody said that these are classes
    from_tags: bool = False


def labels_of(
    collection: Collection,
    field: str | None = None,
    notes: Mapping[str, Mapping[int, Any]] = {},
    splits_from: str | None = None,
) -> Labelling | None:
    """With the corrections in `notes`. Without `field`: a column headed like a label, or else likely subfolders.

    The class of `train/horse/1.jpg` is `horse`.
    """
    fields = collection.fields
    headed = [name for name in fields.columns if name in fields and _LABEL_HEADING.fullmatch(name)]
    for name in [fields[field].name] if field else [*headed, "folder"]:
        if name == "folder":
            values = [rest for _, rest in _folders(collection, (splits_from or "").casefold() == "folder")]
        else:
            values = _texts(fields[name])
        if field or _may_be_classes(values):
            for image, label in notes.get(CORRECTED + name, {}).items():
                values[image] = str(label)
            return Labelling(name, tuple(values), guessed=not field)
    return None


def splits_of(collection: Collection, field: str | None = None) -> Labelling | None:
    """Without `field`: a column headed like a split, or folders with names such as `train` and `val`."""
    fields = collection.fields
    headed = [name for name in fields.columns if name in fields and _SPLIT_HEADING.fullmatch(name)]
    for name in [fields[field].name] if field else [*headed, "folder"]:
        values = [split for split, _ in _folders(collection, bool(field))] if name == "folder" else _texts(fields[name])
        standard = {value: split_named(value) for value in set(values)}
        if field or len(set(standard.values()) - {""}) > 1:
            return Labelling(name, tuple(standard[value] or value for value in values), guessed=not field)
    return None


def split_named(text: str) -> str:
    """`train`, `validation` or `test`, if that is what it means; or else empty."""
    return next((split for split, pattern in _SPLIT_NAMES.items() if pattern.fullmatch(text)), "")


def _folders(collection: Collection, are_split: bool) -> list[tuple[str, str]]:
    """Each image's folder as its split and the rest. If they `are_split` under unusual names, the top level does it."""
    folders = [picture.file.rpartition("/")[0] for picture in collection.pictures]
    paths = {folder: folder.split("/") for folder in set(folders)}
    named = {folder: [at for at, part in enumerate(parts) if split_named(part)] for folder, parts in paths.items()}
    levels = {folder: places[0] for folder, places in named.items() if places}
    # One folder called `train` among `bus` and `car` is a class.
    if len({split_named(paths[folder][level]) for folder, level in levels.items()}) < 2:
        levels = dict.fromkeys(paths, 0) if are_split else {}
    parted = {
        folder: (paths[folder][level], "/".join(paths[folder][:level] + paths[folder][level + 1 :]))
        for folder, level in levels.items()
    }
    return [parted.get(folder, ("", folder)) for folder in folders]


def _texts(field: Field) -> list[str]:
    """An image with several values has no one class."""
    if field.kind == "date":
        raise UserError(f"The field {field.name} holds dates, so it gives neither labels nor splits.")
    texts = [f"{value:.15g}" if isinstance(value, float) else str(value) for value in field.values]
    values, counts = [""] * field.size, Counter(field.images.tolist())
    for image, code in zip(field.images.tolist(), field.codes.tolist(), strict=True):
        values[image] = texts[code] if counts[image] == 1 else ""
    return values


def _may_be_classes(values: list[str]) -> bool:
    sizes = [
        size
        for value, size in Counter(values).items()
        if value and size >= FEWEST_IN_CLASS and not _NOT_A_CLASS.search(value)
    ]
    return len(sizes) > 1 and sum(sizes) >= 0.5 * len(values)
