"""Which columns of a table hold the captions."""

import re

from msnn_gui.collection.captions.description import SPLIT, is_no_caption
from msnn_gui.collection.captions.prompts import without_json
from msnn_gui.collection.tables.headings import (
    BLANKS,
    CAPTION_HEADINGS,
    CAPTION_LIKE,
    is_about_other,
    is_file_heading,
    plain_heading,
)
from msnn_gui.collection.tables.keyed import KeyedTable, cell
from msnn_gui.collection.text import joined

_OTHER_FACTS = re.compile(
    r"\b(labels?|class(es)?|category|cluster|group|split|id|url|date|time|author|artist|photographer|creator|credit"
    r"|licen[cs]e|copyright|source|camera|lens|model|location|status|reason|hash)\b"
)
_CAPTION_FILE = re.compile(r"caption|token|descri|prompt", re.IGNORECASE)
_PROSE = re.compile(r"[^\W\d]\W? [^\W\d]|[\u0e00-\u0eff\u3040-\u9fff]{3}")  # two words, or a script without spaces


def caption_columns(table: KeyedTable, was_chosen: bool) -> tuple[list[int], list[int]]:
    """The columns to use, or else the candidates that the user must choose among. Both are empty if there are none.

    A table that nobody chose has to look like captions, so that a file of class labels is not taken for them.
    """
    values = {n: table.values(n) for n in range(len(table.headings)) if n != table.file_column}
    if not was_chosen and (table.path.name, *table.headings[:2]) == ("metadata.csv", "file", "caption"):
        return [1] * bool(values.get(1)), []  # as a folder export writes it: its other columns are not captions
    texts = {n: plain_heading(table.headings[n]) for n in values if any(map(_is_text, values[n]))}
    for pattern in CAPTION_HEADINGS:
        if named := [n for n, heading in texts.items() if pattern.fullmatch(heading)]:
            return named, []
    candidates = [n for n, heading in texts.items() if CAPTION_LIKE.search(heading)]
    candidates = [n for n in candidates if not is_about_other(table.headings[n])]
    if not candidates:
        candidates = [n for n, name in texts.items() if not _OTHER_FACTS.search(name) and not is_file_heading(name)]
        candidates = [n for n in candidates if not is_about_other(table.headings[n])]
        if was_chosen:
            candidates = candidates or list(texts)
        elif not _CAPTION_FILE.search(table.path.name):
            is_labels = _OTHER_FACTS.search(plain_heading(table.path.stem))
            candidates = [n for n in candidates if not is_labels and _is_prose(values[n])]
    if candidates and not table.has_header:
        return list(texts), []
    return (candidates, []) if len(candidates) == 1 else ([], candidates)


def says_captions(table: KeyedTable) -> bool:
    """Whether its name or a heading says so, and not just the look of its text."""
    headings = map(plain_heading, table.headings)
    named = (CAPTION_LIKE.search(text) or any(known.fullmatch(text) for known in CAPTION_HEADINGS) for text in headings)
    return bool(_CAPTION_FILE.search(table.path.name)) or any(named)


def caption_in(table: KeyedTable, rows: list[list[str]], columns: list[int]) -> str:
    """Cells beyond the last column are the rest of a caption whose commas were not quoted."""
    last = len(table.headings) - 1
    cells = [", ".join(filter(None, row[n:])) if n == last else cell(row, n) for row in rows for n in columns]
    # A row that lacks a separator has its caption after the number in the cell before.
    if columns == [last] and not all(cells) and cell(table.rows[table.start], last - 1).isdigit():
        cells = [text or _after_number(row, last) for text, row in zip(cells, rows, strict=True)]
    texts = (without_json(text) for text in cells if text not in BLANKS)
    return joined(text for text in texts if not is_no_caption(text))


def _after_number(row: list[str], last: int) -> str:
    found = re.fullmatch(r"\d+\s+(\D.* .*)", row[-1]) if len(row) == last > 1 else None
    return found[1] if found else ""


def _is_text(value: str) -> bool:
    parts = [part.strip(" '\"[]") for part in re.split("[,\n]", value[:1000])]
    is_reference = all(is_no_caption(part) or SPLIT.fullmatch(part) for part in parts)
    return not is_reference and not re.fullmatch(r"[\d\s.,:/eET%+-]*\d[\d\s.,:/%Z]*", value[:100])


def _is_prose(values: list[str]) -> bool:
    """Varied phrases, unlike the few names of a set of classes."""
    return 2 * sum(bool(_PROSE.search(value)) for value in set(values)) > len(values)
