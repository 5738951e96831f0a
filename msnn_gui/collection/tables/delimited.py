"""Split delimited text into rows, as spreadsheets write it and as people type it."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from msnn_gui.collection.images.formats import IMAGE_EXTENSIONS, looks_like_image_name
from msnn_gui.collection.limits import MAX_SIDECAR_BYTES

csv.field_size_limit(MAX_SIDECAR_BYTES)

_SAMPLE_ROWS = 300
_ESCAPED_FORMULA = ("'=", "'+", "'-", "'@")  # how a spreadsheet is told that a cell is text
_AFTER_NAME = " "  # stands for a line that is a file name, then spaces or a colon, then anything
_NAME_THEN_TEXT = re.compile(rf"(.{{1,300}}?\.(?:{'|'.join(IMAGE_EXTENSIONS)})(?:#\d+)?)[\s:=]+(?:- )?(.*)", re.I)


def split_rows(text: str) -> Iterator[list[str]]:
    """Cells are stripped, and those that are empty at the end of a row are dropped."""
    lines = list(io.StringIO(text, newline=None))
    if lines and (declared := re.fullmatch(r'"?sep=([^\w"\n])"?\s*', lines[0], re.I)):  # Excel's convention
        return _rows(["", *lines[1:]], declared[1])
    # csv.Sniffer is misled by titles and by commas in prose; a column of file names is better evidence.
    sample = [line[:5000] for line in lines[: 3 * _SAMPLE_ROWS]]
    return _rows(lines, max("\t|;," + _AFTER_NAME, key=lambda separator: tableness(_rows(sample, separator))))


def tableness(rows: Iterator[list[str]]) -> tuple[int, int]:
    """Higher the more the first rows look like a table about images."""
    split = [row for row in islice(rows, _SAMPLE_ROWS) if len(row) > 1]
    alike = max(Counter(map(len, split)).values(), default=0)
    naming = sum(any(map(looks_like_image_name, row)) for row in split)
    return 2 * naming + 2 * len(split) + alike, -sum(len(row[0]) for row in split)


def trimmed(cells: list[str]) -> list[str]:
    row = [cell.strip() for cell in cells]
    row = [cell[1:] if cell.startswith(_ESCAPED_FORMULA) else cell for cell in row]
    while row and not row[-1]:
        row.pop()
    return row


def _rows(lines: list[str], separator: str) -> Iterator[list[str]]:
    if separator == _AFTER_NAME:
        for line in lines:
            parts = _NAME_THEN_TEXT.match(line)
            yield trimmed(list(parts.groups()) if parts else [line])
        return
    position = 0
    while position < len(lines):
        start = position
        rest = map(lines.__getitem__, range(start, len(lines)))
        reader = csv.reader(rest, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for cells in reader:
                position = start + reader.line_num
                yield trimmed(cells)
        except csv.Error:  # a stray quotation mark, which must not swallow the rows below it
            yield trimmed(_loose_cells(lines[position].rstrip("\n"), re.escape(separator)))
            position += 1


def _loose_cells(line: str, separator: str) -> list[str]:
    cell = rf'(?:^|(?<={separator}))(?: *+"((?:\\"|""|[^"])*+)" *+|([^{separator}]*))(?:{separator}|$)'
    return [plain or re.sub(r'\\"|""', '"', quoted) for quoted, plain in re.findall(cell, line)]
