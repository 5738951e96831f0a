"""Captions from tables: the one that the user chose, or those that lie in the folder."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from msnn_gui.collection.captions.columns import caption_columns, caption_in, says_captions
from msnn_gui.collection.images.formats import extension
from msnn_gui.collection.limits import MAX_TABLE_BYTES
from msnn_gui.collection.model import CaptionChoice, Unmatched
from msnn_gui.collection.tables.keyed import KeyedTable, column_named
from msnn_gui.collection.tables.matching import NameMatcher
from msnn_gui.collection.tables.reading import read_table
from msnn_gui.collection.text import BadFile
from msnn_gui.progress import Progress

MEANT_AS_CAPTIONS = re.compile(r"caption|^metadata\.(csv|jsonl)|\.token", re.IGNORECASE)
_OWN_RESULT = re.compile(rb'\{\s*"format": \d+,|(\xef\xbb\xbf)?file,cluster[_,]')
_MOST_UNLIKELY = 200  # among text and JSON files with other names, of which a folder may have thousands
_LARGEST_UNLIKELY = 50_000_000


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


def found_tables(
    texts: Iterable[str], folder: Path, files: Sequence[str], choice: CaptionChoice, progress: Progress, may_guess: bool
) -> tuple[list[TableCaptions], list[Unmatched]]:
    """Those of `texts` that are tables of captions, and what is wrong with any that were evidently meant to be.

    A table that only looks like captions counts if `may_guess`, and if no other says that it holds them.
    """
    matcher_at = cache(lambda base: NameMatcher(folder, files, base))
    tables: list[TableCaptions] = []
    lookalikes: list[TableCaptions] = []
    problems = []
    unlikely = 0
    for name in sorted(texts, key=lambda name: (name.count("/"), len(name), name)):
        path = folder / name
        is_meant = bool(MEANT_AS_CAPTIONS.search(name.rpartition("/")[2]))
        is_unlikely = extension(name) in ("txt", "json") and not is_meant
        unlikely += is_unlikely
        if extension(name) in ("xmp", "caption") or (is_unlikely and unlikely > _MOST_UNLIKELY):
            continue
        progress.report("Reading captions")
        try:
            if _is_own_result(path):
                continue
            rows = read_table(path, progress, _LARGEST_UNLIKELY if is_unlikely else MAX_TABLE_BYTES)
            table = KeyedTable.of(path, rows, matcher_at(path.parent), choice.file_column)
            found = read_captions(table, name, choice, progress, was_chosen=False)
            (tables if says_captions(table) or choice.caption_columns else lookalikes).append(found)
        except BadFile as error:
            if is_meant:
                problems.append(Unmatched(name, 0, "", error.reason))
    return tables or (lookalikes if may_guess else []), problems


def _is_own_result(path: Path) -> bool:
    """An export saved among the images repeats their captions, and would hide later edits to them."""
    with suppress(OSError), path.open("rb") as file:
        return bool(_OWN_RESULT.match(file.read(100)))
    return False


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
