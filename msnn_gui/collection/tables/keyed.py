"""A table whose rows are about images: which row is the header, and which column names the files."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path, PureWindowsPath

from msnn_gui.collection.images.formats import looks_like_image_name
from msnn_gui.collection.model import Unmatched
from msnn_gui.collection.tables.headings import is_file_heading
from msnn_gui.collection.tables.loose_matching import loose_matches, series_matches
from msnn_gui.collection.tables.matching import NameMatcher, names_in
from msnn_gui.collection.text import BadFile
from msnn_gui.progress import Progress

_MOST_COLUMNS = 200
_EVIDENCE = 200  # matches that settle which column names the files


def cell(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


@dataclass(frozen=True)
class KeyedTable:
    path: Path
    rows: list[list[str]]
    matcher: NameMatcher
    headings: list[str]  # "Column 2" where the table gives none
    has_header: bool
    file_column: int
    start: int  # the first row below the header
    _matched: dict[str, tuple[dict[int, list[list[str]]], list[Unmatched]]] = field(default_factory=dict)

    @classmethod
    def of(
        cls, path: Path, rows: list[list[str]], matcher: NameMatcher, file_heading: str | None = None
    ) -> "KeyedTable":
        """Raises `BadFile` if no column names any of the images."""
        column = _file_column(rows, matcher)
        if column is None:
            matcher = matcher.with_aliases(_loose_names(rows, matcher))
            column = _file_column(rows, matcher)
        if column is None:
            example = next((text for row in rows[:50] for text in row if looks_like_image_name(text)), "")
            raise BadFile(path, "no row names an image in this folder" + f" (one has {example[:80]!r})" * bool(example))
        header = _header_row(rows, column, matcher)
        start = 0 if header is None else header + 1
        given = [] if header is None else rows[header]
        # With no header, rows of many lengths mean that the last column has separators in it.
        width = max(len(given) or min((len(row) for row in _entries(rows, column, matcher)), default=0), column + 1)
        headings = [" ".join(cell(given, n).split()) or f"Column {n + 1}" for n in range(min(width, _MOST_COLUMNS))]
        headings = [f"{name} {n + 1}" if name in headings[:n] else name for n, name in enumerate(headings)]
        if file_heading:
            column = column_named(path, headings, file_heading)
        return cls(path, rows, matcher, headings, header is not None, column, start)

    def values(self, column: int) -> list[str]:
        """The first cells of a column that are not empty."""
        cells = (cell(row, column) for row in islice(self.rows, self.start, None) if cell(row, self.file_column))
        return list(islice(filter(None, cells), _EVIDENCE))

    @property
    def names_files(self) -> bool:
        """Whether its key is surely about images, and not numbers or labels that match some by chance."""
        names = self.values(self.file_column)
        if any(map(looks_like_image_name, names)):
            return True
        found = {self.matcher.find(name) for name in names} - {None}
        is_most = 2 * len(found) >= min(len(set(names)), len(self.matcher.files))
        return is_file_heading(self.headings[self.file_column]) or is_most

    def by_image(self, source: str, progress: Progress) -> tuple[dict[int, list[list[str]]], list[Unmatched]]:
        """Each image's rows, and the rows that reach none."""
        if source not in self._matched:
            self._matched[source] = self._match(source, progress)
        return self._matched[source]

    def _match(self, source: str, progress: Progress) -> tuple[dict[int, list[list[str]]], list[Unmatched]]:
        found: dict[int, list[tuple[float, int]]] = {}
        missed = []
        for number, row in self._body():
            if number % 2000 == 0:
                progress.check()
            for name in names_in(cell(row, self.file_column), self.matcher):
                matches = self.matcher.matches(name)
                for match in matches:
                    if match.image is not None:
                        found.setdefault(match.image, []).append((match.closeness, number))
                    else:
                        missed.append((number, name, match.is_ambiguous))
        series = series_matches({name for _, name, _ in missed}, self.matcher.files, found) if missed else {}
        unmatched = []
        for number, name, is_ambiguous in missed:
            for image in series.get(name, ()):
                found.setdefault(image, []).append((math.inf, number))
            if name not in series:
                reason = "several images have this name" if is_ambiguous else "no such image"
                unmatched.append(Unmatched(source, number + 1, name[:300], reason if name else "no file name"))
        # With train/a.jpg and val/a.jpg in the table and val/ open, no row under train/ is about an image here.
        elsewhere = set()
        for candidates in found.values():
            closest = max(candidates)[0]
            elsewhere |= {self._folder_in(number) for closeness, number in candidates if closeness < closest}
        rows_of: dict[int, list[list[str]]] = {}
        for image, candidates in found.items():
            for closeness, number in candidates:
                if elsewhere and closeness < math.inf and self._folder_in(number) in elsewhere:
                    unmatched.append(
                        Unmatched(source, number + 1, self.rows[number][self.file_column], "no such image")
                    )
                else:
                    rows_of.setdefault(image, []).append(self.rows[number])
        return rows_of, sorted(unmatched, key=lambda row: row.row)

    def _folder_in(self, number: int) -> PureWindowsPath:
        return PureWindowsPath(self.rows[number][self.file_column]).parent  # which takes either slash

    def _body(self) -> Iterator[tuple[int, list[str]]]:
        header = self.rows[self.start - 1] if self.has_header else None  # repeated where files were concatenated
        return ((n, row) for n, row in enumerate(self.rows) if n >= self.start and row and row != header)


def column_named(path: Path, headings: Sequence[str], wanted: str) -> int:
    """By its heading, or by its number from 1."""
    for names in (headings, [name.casefold() for name in headings], [str(n + 1) for n in range(len(headings))]):
        for spelling in (wanted, wanted.strip().casefold()):
            if spelling in names:
                return names.index(spelling)
    raise BadFile(path, f"it has no column {wanted!r}, only {', '.join(headings)}")


def _file_column(rows: list[list[str]], matcher: NameMatcher) -> int | None:
    """Whole file names count for more than stems, which a column of numbers or labels may match by chance."""
    top = [list(enumerate(row[:_MOST_COLUMNS])) for row in rows[: 5 * _EVIDENCE]]
    headed = {column for row in top[:20] for column, text in row if is_file_heading(text)}
    likely = headed | {column for row in top for column, text in row if looks_like_image_name(text)}
    scores: dict[int, float] = {}
    for number, row in enumerate(rows):
        # A table may cover far more images than this folder, so its likely columns are followed to the end.
        for column, text in top[number] if number < len(top) else [(n, cell(row, n)) for n in likely]:
            if matcher.find(text) is not None:
                weight = 1 if looks_like_image_name(text) else 0.1 if column in headed else 0.01
                scores[column] = scores.get(column, 0) + weight
        if max(scores.values(), default=0) >= _EVIDENCE or (number >= len(top) and (scores or not likely)):
            break
    return max(scores, key=lambda column: (scores[column], column in headed, -column), default=None)


def _loose_names(rows: list[list[str]], matcher: NameMatcher) -> dict[str, list[int]]:
    """For a table that names no image outright: the best that a column of names or ids can do."""
    top = [(n, text) for row in rows[:20] for n, text in enumerate(row[:_MOST_COLUMNS])]
    likely = sorted({n for n, text in top if is_file_heading(text) or looks_like_image_name(text)})
    return max(
        (
            loose_matches({name for row in rows for name in names_in(cell(row, n), matcher)}, matcher.files)
            for n in likely
        ),
        key=len,
        default={},
    )


def _header_row(rows: list[list[str]], column: int, matcher: NameMatcher) -> int | None:
    """Titles and notes may stand above the header, and rows for missing images below it."""
    named, others = None, []
    for number, row in enumerate(rows):
        name = cell(row, column)
        is_image = matcher.find(name) is not None
        if is_file_heading(name) and len(row) > 1 and not (is_image and named is not None):
            named = number
        elif is_image or looks_like_image_name(name):
            break
        elif len(row) > 1 and not name.isdigit():
            others.append(number)
    if named is not None:
        return named
    return max(others, key=lambda number: (sum(map(bool, rows[number])), number), default=None)


def _entries(rows: list[list[str]], column: int, matcher: NameMatcher) -> Iterator[list[str]]:
    """The first rows that name an image and say something else."""
    return islice((row for row in rows if len(row) > 1 and matcher.find(cell(row, column)) is not None), _EVIDENCE)
