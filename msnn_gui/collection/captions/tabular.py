"""Captions from tables: the one that the user chose, or those that lie in the folder."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msnn_gui.collection.captions.columns import caption_columns, caption_in, says_captions
from msnn_gui.collection.model import CaptionChoice, Unmatched
from msnn_gui.collection.tables.keyed import KeyedTable, column_named
from msnn_gui.collection.tables.matching import NameMatcher
from msnn_gui.collection.tables.reading import read_table
from msnn_gui.collection.text import BadFile
from msnn_gui.progress import Progress


@dataclass
class TableCaptions:
    name: str
    path: Path
    captions: dict[int, str] = field(default_factory=dict)
    unmatched: list[Unmatched] = field(default_factory=list)
    question: str = ""


def read_captions(
    table: KeyedTable, name: str, choice: CaptionChoice, progress: Progress, was_chosen: bool = True
) -> TableCaptions:
    """Raises `BadFile` if the table has no captions."""
    columns = [column_named(table.path, table.headings, heading) for heading in choice.caption_columns]
    if not columns:
        columns, candidates = caption_columns(table, was_chosen)
        if candidates:
            headings = _either(table.headings[n] for n in candidates)
            return TableCaptions(name, table.path, question=f"The captions in {name} could be in column {headings}.")
    if not columns:
        raise BadFile(table.path, f"none of its columns ({', '.join(table.headings)}) holds captions")
    rows_of, unmatched = table.by_image(name, progress)
    captions = {image: caption for image, rows in rows_of.items() if (caption := caption_in(table, rows, columns))}
    return TableCaptions(name, table.path, captions, unmatched)


def keyed_table(
    path: Path, folder: Path, files: Sequence[str], choice: CaptionChoice, progress: Progress
) -> KeyedTable:
    return KeyedTable.of(path, read_table(path, progress), NameMatcher(folder, files, path.parent), choice.file_column)


def caption_tables(
    found: dict[str, KeyedTable], choice: CaptionChoice, progress: Progress, may_guess: bool
) -> tuple[list[TableCaptions], list[Unmatched]]:
    """Those of the tables that hold captions, and what is wrong with any that were evidently meant to.

    A table that only looks like captions counts if `may_guess`, and if no other says that it holds them.
    """
    tables: list[TableCaptions] = []
    lookalikes: list[TableCaptions] = []
    problems = []
    for name, table in found.items():
        try:
            captions = read_captions(table, name, choice, progress, was_chosen=False)
            (tables if says_captions(table) or choice.caption_columns else lookalikes).append(captions)
        except BadFile as error:
            if "caption" in table.path.name.lower():
                problems.append(Unmatched(name, 0, "", error.reason))
    return tables or (lookalikes if may_guess else []), problems


def without_conflicts(tables: list[TableCaptions]) -> tuple[list[TableCaptions], str]:
    """Tables may share the images out among them, or agree. Those that disagree are left out, with a question."""
    first: dict[int, TableCaptions] = {}
    rivals = set()
    for table in tables:
        for image, caption in table.captions.items():
            if first.setdefault(image, table).captions[image] != caption:
                rivals |= {table.name, first[image].name}
    usable = [table for table in tables if table.captions and table.name not in rivals]
    if rivals:
        return usable, f"The captions could come from {_either(sorted(rivals))}."
    # A table of unclear columns is only worth a question if nothing clearer was found.
    return usable, "" if usable else next((table.question for table in tables if table.question), "")


def _either(names: Iterable[str]) -> str:
    *first, last = names
    return f"{', '.join(first[:12])} or {last}"
