"""Bring together the fields from files, their metadata and the folder's tables."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from msnn_gui.collection.captions.description import Metadata
from msnn_gui.collection.fields.inference import date_reader, degree_reader, inferred, typed
from msnn_gui.collection.fields.numbers import decimal_mark
from msnn_gui.collection.fields.table import Field, FieldTable, Flaw
from msnn_gui.collection.images.formats import extension
from msnn_gui.collection.model import Picture
from msnn_gui.collection.tables.headings import BLANKS, meaning_of
from msnn_gui.collection.tables.keyed import KeyedTable, cell
from msnn_gui.collection.tables.records import Listed
from msnn_gui.collection.text import plain
from msnn_gui.collection.walk import Listing
from msnn_gui.progress import Progress

Column = dict[int, str | list[str]]  # by image

_CAPTION_PARTS = ("caption", "title", "description", "note", "comment", "make")
_TEXTS = ("camera", "lens", "creator", "rights")
_LISTS = ("keywords", "keyword paths", "people")
_FIRST = ("folder", "taken", "place", "country")
_LIMITS = {"latitude": 90, "longitude": 180}
_TYPES = {"JPG": "JPEG", "JPE": "JPEG", "JFIF": "JPEG", "TIF": "TIFF", "HEIF": "HEIC", "HIF": "HEIC"}
_MOST_FROM_METADATA = 60


def gathered_fields(
    listing: Listing,
    pictures: Sequence[Picture],
    metadata: Sequence[Metadata],
    tables: dict[str, KeyedTable],
    progress: Progress,
) -> FieldTable:
    """Where a table and a file both speak of one field, the table wins."""
    size = len(pictures)
    own = _own_fields(listing, pictures)
    columns = _table_columns(tables, {field.name for field in own}, progress)
    said = _metadata_columns(metadata)
    dated, towns = said.pop("dated", {}), said.pop("city", {})
    if dated:
        said["taken"] = dated | said.get("taken", {})
    for heading, column in columns.items():
        _add_standard(said, meaning_of(heading), column)
    said = {name: said.get(name, {}) | columns.get(name, {}) for name in [*columns, *said]}
    fields = {field.name: field for field in own}
    mark = decimal_mark(str(text) for column in columns.values() for text in islice(column.values(), 100))
    for name, column in said.items():
        progress.report("Reading fields")
        fields.setdefault(name, _field(name, size, column, mark if name in columns else "."))
    _pair_coordinates(fields)
    _add_places(fields, towns, said.get("country", {}), columns, size)
    order = dict.fromkeys([*_FIRST, *said, *fields])
    return FieldTable([fields[name] for name in order if name in fields], list(columns))


def _field(name: str, size: int, column: Column, decimal: str | None) -> Field:
    texts = {image: value if isinstance(value, str) else "; ".join(value) for image, value in column.items()}
    if name == "taken":
        return typed(name, "date", size, texts, date_reader(list(set(texts.values()))))
    if name in _LIMITS:
        return typed(name, "number", size, texts, degree_reader(_LIMITS[name]))
    if name in _LISTS and all(isinstance(value, list) for value in column.values()):
        return Field.of(name, "list", size, column)
    return Field.of(name, "text", size, texts) if name in _TEXTS else inferred(name, size, column, decimal)


def _own_fields(listing: Listing, pictures: Sequence[Picture]) -> list[Field]:
    size, types = len(pictures), [extension(p.file).upper() or "none" for p in pictures]
    return [
        Field.of("folder", "text", size, {n: p.file.rpartition("/")[0] for n, p in enumerate(pictures)}),
        Field.of("file type", "text", size, {n: _TYPES.get(kind, kind) for n, kind in enumerate(types)}),
        Field.of("file size", "number", size, {n: listing.size_of(p.file) for n, p in enumerate(pictures)}),
        Field.of("megapixels", "number", size, {n: _megapixels(p) for n, p in enumerate(pictures)}),
    ]


def _megapixels(picture: Picture) -> float:
    return float(f"{picture.width * picture.height / 1e6:.3g}")


def _metadata_columns(metadata: Sequence[Metadata]) -> dict[str, Column]:
    columns: dict[str, Column] = {}
    for image, said in enumerate(metadata):
        for name, value in said.items():
            if name not in _CAPTION_PARTS:
                columns.setdefault(name, {})[image] = value
    kept = Counter({name: len(column) + len(metadata) * bool(meaning_of(name)) for name, column in columns.items()})
    return {name: columns[name] for name in sorted(dict(kept.most_common(_MOST_FROM_METADATA)), key=str.casefold)}


def _table_columns(tables: dict[str, KeyedTable], reserved: set[str], progress: Progress) -> dict[str, Column]:
    """Tables that share the images out, or agree, share a field. Otherwise the later one's has its file in its name."""
    columns: dict[str, Column] = {}
    for name, table in tables.items():
        if not table.names_files:
            continue
        rows_of = table.by_image(name, progress)[0]
        for number, heading in enumerate(table.headings):
            progress.check()
            if number == table.file_column:
                continue
            column = {image: value for image, rows in rows_of.items() if (value := _value(rows, number))}
            if not table.has_header:
                heading = table.path.stem + f" {number + 1}" * (len(table.headings) > 2)
            known = columns.get(heading, {})
            if heading in reserved or any(known.get(image, value) != value for image, value in column.items()):
                heading = f"{heading} ({name})"
            if column:
                columns.setdefault(heading, {}).update(column)
    return columns


def _value(rows: list[list[str]], column: int) -> str | list[str]:
    if len(rows) == 1 and not isinstance(text := cell(rows[0], column), Listed):
        return "" if text in BLANKS else plain(text)
    cells = [cell(row, column) for row in rows]
    entries = [entry for text in cells for entry in (text.split("\n") if isinstance(text, Listed) else [text])]
    values = list(dict.fromkeys(plain(entry) for entry in entries if entry not in BLANKS))
    return values[0] if len(values) == 1 else values


def _add_standard(said: dict[str, Column], meaning: str | None, column: Column) -> None:
    """A column such as `Lat` or `Date taken` keeps its heading, and also fills the standard field."""
    if meaning == "position":
        pairs = {n: re.split(r"[,;] *| +(?=[-\d.]+$)", str(text).strip("()")) for n, text in column.items()}
        for part, name in enumerate(_LIMITS):
            said.setdefault(name, {}).update({image: pair[part] for image, pair in pairs.items() if len(pair) == 2})
    elif meaning in ("taken", *_LIMITS):
        said.setdefault(meaning, {}).update(column)


def _pair_coordinates(fields: dict[str, Field]) -> None:
    """Half a position is none, and 0, 0 is what programs write for none."""
    if not fields.keys() >= _LIMITS.keys():
        return
    north, east = (fields[name].numbers for name in _LIMITS)
    is_whole = np.isfinite(north + east) & ((north != 0) | (east != 0))
    for name, numbers in zip(_LIMITS, (north, east), strict=True):
        field = fields[name]
        if not is_whole[field.images].all():
            halves = np.flatnonzero(np.isfinite(numbers) & np.isnan(north + east)).tolist()
            flaws = {image: Flaw(field.text(image), "the other coordinate is missing or wrong") for image in halves}
            given = {image: field.value(image) for image in np.flatnonzero(is_whole).tolist()}
            fields[name] = Field.of(name, "number", field.size, given, flaws | dict(field.flaws))


def _add_places(
    fields: dict[str, Field], towns: Column, countries: Column, columns: dict[str, Column], size: int
) -> None:
    """From coordinates where there are any, else as the metadata names them. A table's own column is left as it is."""
    places = {
        image: ", ".join(filter(None, (str(town), str(countries.get(image, ""))))) for image, town in towns.items()
    }
    countries = dict(countries)
    if fields.keys() >= _LIMITS.keys() and len(located := fields["latitude"].images):
        from msnn_gui.collection.fields.towns import nearest_towns

        named = nearest_towns(*(fields[name].numbers[located] for name in _LIMITS))
        for image, (town, country) in zip(located.tolist(), named, strict=True):
            if country:
                places[image], countries[image] = ", ".join(filter(None, (town, country))), country
    for name, found in (("place", places), ("country", countries)):
        if found:
            fields[name] = Field.of(name, "text", size, {n: str(v) for n, v in (found | columns.get(name, {})).items()})
    if "place" in fields and fields["place"].kind == "text":
        fields["place"] = replace(fields["place"], kind="place")
