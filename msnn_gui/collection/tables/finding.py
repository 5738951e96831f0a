"""The tables that lie in a folder and are about its images."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from msnn_gui.collection.images.formats import extension, looks_like_image_name
from msnn_gui.collection.limits import MAX_TABLE_BYTES
from msnn_gui.collection.model import Unmatched
from msnn_gui.collection.tables.headings import is_text_heading, plain_heading
from msnn_gui.collection.tables.keyed import KeyedTable, cell
from msnn_gui.collection.tables.matching import NameMatcher
from msnn_gui.collection.tables.reading import read_table
from msnn_gui.collection.text import BadFile
from msnn_gui.errors import Cancelled
from msnn_gui.progress import Progress

MEANT_AS_CAPTIONS = re.compile(r"caption|^metadata\.(csv|jsonl|parquet)|\.token", re.IGNORECASE)
_OWN_RESULT = re.compile(rb'\{\s*"format": \d+,|(\xef\xbb\xbf)?file,cluster[_,]')
_MOST_MISSES = 200  # among text and JSON files with other names, of which a folder may have thousands
_LARGEST_UNLIKELY = 50_000_000
_KEY = re.compile(r"(.* )?(id|no|nr|number|key|code|uuid|ref|sku|identifier)|\w+id")

Rows = list[list[str]]


@dataclass
class FoundTables:
    keyed: dict[str, KeyedTable] = field(default_factory=dict)  # by file
    joined: dict[str, KeyedTable] = field(default_factory=dict)  # those that reach the images through another table
    problems: list[Unmatched] = field(default_factory=list)  # with those that were evidently meant as captions


def find_tables(
    texts: Iterable[str],
    folder: Path,
    matcher: NameMatcher,
    file_heading: str | None,
    known: dict[str, KeyedTable],
    progress: Progress,
) -> FoundTables:
    found = FoundTables(dict(known))
    matcher_at = cache(matcher.at)
    unkeyed: dict[str, tuple[Rows, str]] = {}
    misses = 0
    for name in sorted(texts, key=lambda name: (name.count("/"), len(name), name)):
        path = folder / name
        is_meant = bool(MEANT_AS_CAPTIONS.search(path.name))
        is_unlikely = extension(name) in ("txt", "js", "json", "parquet") and not is_meant
        if extension(name) in ("xmp", "caption") or (is_unlikely and misses > _MOST_MISSES) or is_own_result(path):
            continue
        progress.report("Reading tables")
        rows: Rows = []
        try:
            rows = read_table(path, progress, _LARGEST_UNLIKELY if is_unlikely else MAX_TABLE_BYTES)
            found.keyed[name] = KeyedTable.of(path, rows, matcher_at(path.parent), file_heading)
        except Cancelled:
            raise
        except Exception as error:  # no fault in one file may stop the folder
            misses += is_unlikely
            reason = error.reason if isinstance(error, BadFile) else f"it could not be read ({error!r})"
            unkeyed[name] = rows, reason if is_meant or _seems_captions(rows) else ""
    # A column of plain numbers may name images by chance, so an id that another table shares comes first.
    doubtful = {name: table.rows for name, table in found.keyed.items() if name not in known and not _is_sure(table)}
    _join(found, doubtful, [table for name, table in found.keyed.items() if name not in doubtful], folder)
    _join(found, {name: rows for name, (rows, _) in unkeyed.items()}, [*found.keyed.values()], folder)
    found.problems = [Unmatched(n, 0, "", why) for n, (_, why) in unkeyed.items() if why and n not in found.joined]
    return found


def _is_sure(table: KeyedTable) -> bool:
    return any(map(looks_like_image_name, table.values(table.file_column)))


def _seems_captions(rows: Rows) -> bool:
    top = [text for row in rows[:5] for text in row]
    is_worded = any(is_text_heading(text) or text.count(" ") > 3 for text in top)
    return (is_worded and any(map(looks_like_image_name, top))) or "caption" in map(plain_heading, top)


def is_own_result(path: Path) -> bool:
    """An export saved among the images repeats their captions, and would hide later edits to them."""
    with suppress(OSError), path.open("rb") as file:
        return bool(_OWN_RESULT.match(file.read(100)))
    return False


def _join(found: FoundTables, others: dict[str, Rows], keyed: list[KeyedTable], folder: Path) -> None:
    for name, rows in others.items():
        joins = (_joined(folder / name, rows, table) for table in keyed[:20] if table.has_header)
        if joined := next(filter(None, joins), None):
            found.joined[name] = joined
            found.keyed.pop(name, None)


def _joined(path: Path, rows: Rows, table: KeyedTable) -> KeyedTable | None:
    """The rows, each under the images that have its id in `table`."""
    ours = {plain_heading(heading).replace(" ", ""): n for n, heading in enumerate(table.headings)}
    thing = plain_heading(path.stem).replace(" ", "").removesuffix("s")
    for start, header in enumerate(rows[:10], 1):
        for theirs, heading in enumerate(map(plain_heading, header)):
            key = heading.replace(" ", "")
            column = ours.get(thing + key, ours.get(key))  # `id` in objects.csv is `object_id` elsewhere
            if column is None or not _KEY.fullmatch(heading) or len(header) < 2:
                continue
            files: dict[str, list[str]] = {}
            for row in table.rows[table.start :]:
                files.setdefault(cell(row, column).lstrip("0") or cell(row, column), []).append(
                    cell(row, table.file_column)
                )
            body = [(cell(row, theirs), row) for row in rows[start:] if cell(row, theirs)]
            if linked := [[file, *row] for key, row in body for file in files.get(key.lstrip("0") or key, ())]:
                headings = ["", *(name or f"Column {n + 1}" for n, name in enumerate(header))]
                headings[theirs + 1] = table.headings[column]
                return KeyedTable(path, [headings, *linked], table.matcher, headings, True, 0, 1)
    return None
