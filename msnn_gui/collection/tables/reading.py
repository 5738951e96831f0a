"""Read any table that a user brings as rows of text."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

from msnn_gui.collection.limits import MAX_TABLE_BYTES, MAX_TABLE_ROWS
from msnn_gui.collection.tables.delimited import split_rows, tableness, trimmed
from msnn_gui.collection.tables.records import json_rows, record_rows
from msnn_gui.collection.text import BadFile, read_limited, to_text
from msnn_gui.progress import Progress

warnings.filterwarnings("ignore", module=r"openpyxl\.")  # about styles and extensions, which are not read

_TOO_MANY_ROWS = f"it has more than the limit of {MAX_TABLE_ROWS:,} rows"
_JSON_START = re.compile(r'\s*(\{\s*["}]|\[\s*[\[{\]"])')


def read_table(path: Path, progress: Progress | None = None, most_bytes: int = MAX_TABLE_BYTES) -> list[list[str]]:
    """The rows of a delimited text, xlsx, Parquet, JSON or JSON Lines file, told apart by content.

    Titles and the header are rows like any other, and an empty row is `[]`. Cells are stripped.
    """
    rows: list[list[str]] = []
    try:
        source = _rows(read_limited(path, most_bytes), path)
        while batch := list(islice(source, 5000)):
            rows += batch
            if len(rows) > MAX_TABLE_ROWS:
                raise BadFile(path, _TOO_MANY_ROWS)
            if progress:
                progress.check()
    except MemoryError:
        rows.clear()
        raise BadFile(path, "it is too large for the memory that is free") from None
    if not any(rows):
        raise BadFile(path, "it is empty")
    return rows


def _rows(data: bytes, path: Path) -> Iterator[list[str]]:
    if data.startswith(b"PK\x03\x04"):
        yield from _workbook_rows(data, path)
        return
    if data.startswith(b"PAR1"):
        yield from _parquet_rows(data, path)
        return
    if max(data.count(b"\n"), data.count(b"\r")) > MAX_TABLE_ROWS:
        raise BadFile(path, _TOO_MANY_ROWS)
    text = to_text(data)
    if not text and len(data) > 4:
        raise BadFile(path, "it is not a table in a known format; save it as CSV or xlsx")
    if path.suffix.lower() == ".js":  # data for a web page, as in `var posts = [...];`
        text = text.partition("=")[2].strip().removesuffix(";")
    if _JSON_START.match(text) or path.suffix.lower() in (".js", ".json", ".jsonl", ".ndjson"):
        try:
            yield from json_rows(text)
        except ValueError as error:
            raise BadFile(path, str(error)) from None
    else:
        yield from split_rows(text)


def _parquet_rows(data: bytes, path: Path) -> Iterator[list[str]]:
    from arro3.io import read_parquet

    records: list[dict[str, Any]] = []
    try:
        for batch in read_parquet(io.BytesIO(data)):
            columns = [column.to_pylist() for column in batch.columns]
            records += [dict(zip(batch.column_names, row, strict=True)) for row in zip(*columns, strict=True)]
            if len(records) > MAX_TABLE_ROWS:
                break
    except Exception as error:
        raise BadFile(path, "it is not a readable Parquet file") from error
    return record_rows(records)


def _workbook_rows(data: bytes, path: Path) -> Iterator[list[str]]:
    """The sheet that looks most like a table about images, then any other that starts with the same row."""
    import openpyxl  # a fifth of a second, which most folders do not need

    try:
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(data)).infolist()) > MAX_TABLE_BYTES:
            raise BadFile(path, f"unpacked, it is larger than the limit of {MAX_TABLE_BYTES // 10**6} MB")
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        best = max(sheets, key=lambda sheet: tableness(_sheet_rows(sheet))[0])
        yield from _sheet_rows(best)
        for sheet in sheets:
            rows = _sheet_rows(sheet)
            if sheet is not best and next(filter(None, rows), None) == next(filter(None, _sheet_rows(best)), None):
                yield from rows
    except (BadFile, MemoryError):
        raise
    except Exception as error:  # zipfile, the XML parser and openpyxl each have their own types
        raise BadFile(path, "it is not a readable xlsx workbook; save it as CSV or xlsx") from error


def _sheet_rows(sheet: Any) -> Iterator[list[str]]:
    sheet.reset_dimensions()  # some programs state them wrongly
    for values in sheet.iter_rows(values_only=True):
        yield trimmed(list(map(_cell_text, values)))


def _cell_text(value: object) -> str:
    if isinstance(value, datetime):  # a workbook has no dates without a time
        return value.isoformat().removesuffix("T00:00:00")
    return "" if value is None else str(value).replace("_x000D_", "")
