"""A table with one row for each image."""

import csv
import re
from collections.abc import Callable, Container, Iterable
from functools import partial
from pathlib import Path

from msnn_gui.collection.fields.table import Field
from msnn_gui.progress import Progress
from msnn_gui.project.arrangement import Group
from msnn_gui.project.exports.model import Contents, Format, Output
from msnn_gui.sources.catalogue import MODALITIES, describe

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[-+]\d+(\.\d+)?([eE][-+]?\d+)?", re.ASCII)

Columns = dict[str, Callable[[int], object]]  # the cell for each image, under a heading


def plan(contents: Contents, destination: Path, progress: Progress) -> list[Output]:
    homes, groups = contents.homes, contents.groups

    def of_best(cell: Callable[[Group], str]) -> Callable[[int], str]:
        return lambda image: cell(groups[homes[image][0]]) if homes[image] else ""

    columns: Columns = {
        "file": lambda image: inert(contents.collection.pictures[image].file, "./"),
        "cluster": lambda image: next(iter(homes[image]), ""),
        "name": of_best(lambda group: group.name),
        "score": of_best(lambda group: f"{group.score:.2f}"),
        "sources": of_best(lambda group: "; ".join(describe(name).title for name in group.sources)),
        "other_clusters": lambda image: "; ".join(groups[position].name for position in homes[image][1:]),
        "caption": lambda image: contents.collection.pictures[image].caption,
        "modalities": of_best(lambda group: "; ".join(MODALITIES[name].title for name in group.modalities)),
        "set_aside": lambda image: "yes" if image in contents.set_aside else "",
    }
    if contents.options.nest:
        above = ["/".join(heading.name for heading in headings[:-1]) for headings in contents.headings]
        columns["parents"] = lambda image: above[homes[image][0]] if homes[image] else ""
    columns = with_details(columns, contents, _fields(contents))
    return [Output(destination, partial(write_table, columns, homes))]


def with_details(columns: Columns, contents: Contents, names: Container[str]) -> Columns:
    """The person's decisions, where there are any, and these fields. A field whose name is taken is marked."""
    columns = dict(columns)
    if contents.tags:
        columns["tags"] = lambda image: "; ".join(contents.tags.get(image, ()))
    if contents.stars:
        columns["stars"] = lambda image: contents.stars_of(image) or ""
    for name in contents.corrected_labels:
        columns[f"{name} (corrected)"] = contents.labels(name).__getitem__
    for name, field in _fields(contents).items():
        cell = partial(_cell, field)
        is_repeat = name.casefold() == "caption" and all(cell(i) == columns["caption"](i) for i in contents.homes)
        if name not in names or is_repeat:
            continue
        heading = name
        while heading.casefold() in map(str.casefold, columns):
            heading += " (original)"
        columns[heading] = cell
    return columns


def _fields(contents: Contents) -> dict[str, Field]:
    """Also those of which no value could be read."""
    return {field.name: field for field in (*contents.collection.fields, *contents.collection.fields.flawed)}


def _cell(field: Field, image: int) -> object:
    if image in field.flaws:
        return field.flaws[image].written
    value = field.value(image)
    return "; ".join(map(str, value)) if isinstance(value, list) else "" if value is None else value


def write_table(columns: Columns, images: Iterable[int], path: Path, progress: Progress) -> None:
    # Excel reads UTF-8 only after a byte order mark.
    with path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        table = csv.writer(file)
        table.writerow(map(inert, columns))
        for image in images:
            progress.check()
            table.writerow([inert(str(cell(image))) for cell in columns.values()])


def inert(text: str, prefix: str = "'") -> str:
    """A spreadsheet would run some texts as formulas."""
    return prefix + text if text.lstrip(" ").startswith(FORMULA_STARTS) and not _NUMBER.fullmatch(text) else text


CSV = Format(
    "csv",
    "Table (CSV)",
    "A row for each image, with its cluster, caption, tags and every field.",
    ".csv",
    plan,
    ("nest", "best_only"),
)
