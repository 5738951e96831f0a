"""What kind of values a column of text holds."""

import re
from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from msnn_gui.collection.fields.dates import (
    DAY,
    AmbiguousDate,
    BadDate,
    Date,
    is_day_first,
    moment,
    parse_date,
    timestamp_in,
)
from msnn_gui.collection.fields.numbers import decimal_mark, parse_degrees, parse_number
from msnn_gui.collection.fields.table import Field, Flaw, Kind
from msnn_gui.collection.tables.headings import plain_heading

Cells = Mapping[int, str | list[str]]  # by image
Reader = Callable[[str], Any]  # gives None, or raises ValueError with a reason, for what it cannot read

_MOST = 0.75  # of a column must be numbers, or dates, for the rest to count as mistakes
_SAMPLE = 300
_SPREADSHEET_1970 = 25_569
_DATE_HEADING = re.compile(
    r"\b(date[ds]?|datetime|timestamp|time|years?|taken|created|when|datum|jahr|année|fecha|año|anno|jaar)\b|\w at$"
)
_CODE_HEADING = re.compile(r"\b(id|zip|postcode|phone|isbn|sku|barcode|accession|version)\b")
_CODE = re.compile(r"0\d+|\d{16,}")
_LIST_HEADING = re.compile(r"\b(tags|keywords|labels|subjects|categories|classes|people|albums|genres|colou?rs)$")
_PYTHON_LIST = re.compile(r"""\[\s*(['"].*['"],?\s*)?\]""")
_NO_VALUE = re.compile(r"n\. ?d\.?|s\. ?d\.?|o\. ?j\.?|undated|unknown|no date|none|nat|[0:/T .-]{8,}|[-–—]+", re.I)


def inferred(name: str, size: int, cells: Cells, usual_mark: str | None = None) -> Field:
    """A column is dates or numbers if most of it is. Otherwise it is text, which loses nothing.

    `usual_mark` is the decimal mark of the other columns.
    """
    heading = plain_heading(name)
    texts = {image: cell for image, cell in cells.items() if isinstance(cell, str)}
    if (
        len(texts) < len(cells)
        or _LIST_HEADING.search(heading)
        or _PYTHON_LIST.fullmatch(next(iter(texts.values()), ""))
    ):
        lists = {image: _entries(cell, heading) for image, cell in cells.items()}
        if any(len(entries) > 1 for entries in lists.values()):
            return Field.of(name, "list", size, lists)
        texts = {image: entries[0] for image, entries in lists.items() if entries}
    counts = Counter(text for text in texts.values() if not _NO_VALUE.fullmatch(text))
    sample = list(counts)[:: len(counts) // _SAMPLE + 1]

    def share(read: Reader) -> float:
        return sum(counts[text] for text in sample if _looks_like(read, text)) / max(1, sum(map(counts.get, sample)))  # type: ignore[arg-type]

    is_dated = bool(_DATE_HEADING.search(heading))
    if not _CODE_HEADING.search(heading):
        read = date_reader(list(counts), in_days="date" in heading or "datum" in heading)
        if is_dated and share(read) > 0.5 and share(_short_number) < 0.5:
            return typed(name, "date", size, texts, read)
        mark = decimal_mark(counts) or usual_mark or (None if any("," in text for text in counts) else ".")
        if share(lambda text: parse_number(text, mark or ".")) >= _MOST and not any(map(_CODE.fullmatch, counts)):
            if mark:
                return typed(name, "number", size, texts, lambda text: parse_number(text, mark))
            reason = "the comma could mark thousands or decimals, so the column is kept as text"
            return Field.of(name, "text", size, texts, {i: Flaw(t, reason) for i, t in texts.items() if "," in t})
        if share(parse_date) >= _MOST and share(parse_number) < _MOST:
            return typed(name, "date", size, texts, read)
    return Field.of(name, "text", size, texts)


def typed(name: str, kind: Kind, size: int, texts: Mapping[int, str], read: Reader) -> Field:
    """What `read` refuses is left empty, with the reason."""
    values: dict[str, Any] = {}
    flaws: dict[str, Flaw] = {}
    for text in set(texts.values()):
        try:
            if (value := read(text)) is None:
                raise ValueError(f"it is not a {kind}, unlike the rest of the field")
            values[text] = value
        except AmbiguousDate as error:
            values[text], flaws[text] = error.year._replace(text=text), Flaw(text, str(error))
        except ValueError as error:
            if not _NO_VALUE.fullmatch(text):
                flaws[text] = Flaw(text, str(error))
    given = {image: values[text] for image, text in texts.items() if text in values}
    return Field.of(name, kind, size, given, {image: flaws[text] for image, text in texts.items() if text in flaws})


def date_reader(column: list[str], in_days: bool = True) -> Reader:
    """For a column that is known to hold dates, where a long number is a Unix time or a spreadsheet's count of days."""
    day_first = is_day_first(column)

    def read(text: str) -> Date | None:
        text = text.removesuffix(".0")  # pandas writes a column of years with gaps as 1938.0
        if in_days and re.fullmatch(r"[1-5]\d{4}(\.\d+)?", text):
            at = moment(round((float(text) - _SPREADSHEET_1970) * DAY))
            text = at.isoformat() if "." in text else at.date().isoformat()
        return timestamp_in(text) or parse_date(text, day_first)

    return read


def degree_reader(limit: int) -> Reader:
    return lambda text: parse_degrees(text, limit)


def _short_number(text: str) -> bool | None:
    """Under a heading such as `time`, these are durations."""
    return (len(text) < 4 and text.isdigit()) or None


def _looks_like(read: Reader, text: str) -> bool:
    try:
        return read(text) is not None
    except BadDate:
        return True


def _entries(cell: str | list[str], heading: str) -> list[str]:
    if isinstance(cell, list):
        return list(dict.fromkeys(entry for part in cell for entry in _entries(part, heading)))
    if _PYTHON_LIST.fullmatch(cell):
        entries = [entry for _, entry in re.findall(r"""(['"])(.*?)\1\s*[,\]]""", cell)]
    elif _LIST_HEADING.search(heading):
        entries = cell.split(next((mark for mark in "\n|;" if mark in cell), ","))
    else:
        entries = [cell]
    return list(dict.fromkeys(filter(None, map(str.strip, entries))))
