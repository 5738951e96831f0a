"""A `file,label` table for some of a collection's images."""

from pathlib import Path

from msnn_gui.collection.model import Collection
from msnn_gui.collection.tables.headings import plain_heading
from msnn_gui.collection.tables.keyed import KeyedTable, cell
from msnn_gui.collection.tables.matching import NameMatcher
from msnn_gui.collection.tables.reading import read_table
from msnn_gui.collection.text import BadFile, tidy
from msnn_gui.progress import Progress

_HEADINGS = ("label", "labels", "class", "class name", "category", "scene", "cluster name", "cluster", "group")


def read_labels(path: Path, collection: Collection) -> list[str]:
    """A label for each image, empty where the table gives none."""
    labels = read_all_labels(path, collection)
    for picture, given in zip(collection.pictures, labels, strict=True):
        if len(given) > 1:
            raise BadFile(path, f"{picture.file} is labelled both {given[0]!r} and {given[1]!r}")
    return ["".join(given) for given in labels]


def read_all_labels(path: Path, collection: Collection) -> list[list[str]]:
    """An image may have several rows. Labels that differ only in case are one label."""
    files = [picture.file for picture in collection.pictures]
    table = KeyedTable.of(path, read_table(path), NameMatcher(collection.folder, files, path.parent))
    column = _label_column(table)
    labels: list[list[str]] = [[] for _ in files]
    spellings: dict[str, str] = {}
    for image, rows in table.by_image(path.name, Progress())[0].items():
        written = [tidy(cell(row, column)) for row in rows]
        labels[image] = sorted({spellings.setdefault(label.casefold(), label) for label in written if label})
    return labels


def _label_column(table: KeyedTable) -> int:
    others = [n for n in range(len(table.headings)) if n != table.file_column and table.values(n)]
    by_heading = {plain_heading(table.headings[n]): n for n in others}
    named = [by_heading[heading] for heading in _HEADINGS if heading in by_heading]
    if named or len(others) == 1:
        return (named or others)[0]
    candidates = ", ".join(table.headings[n] for n in others)
    raise BadFile(table.path, f"name one of its columns ({candidates}) 'label'" if others else "it has no labels")
