"""Stars: those that the person set, over the ratings in the files."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from msnn_gui.collection.fields.table import Field, FieldTable
from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError
from msnn_gui.project.edits import STARS, Edits

MOST_STARS = 5
RATING = "rating"


def stars_of(collection: Collection, edits: Edits) -> NDArray[np.int8]:
    stars, notes = _in_files(collection.fields, len(collection.pictures)).copy(), edits.notes.get(STARS, {})
    stars[list(notes)] = np.clip(list(notes.values()), 0, MOST_STARS)
    return stars


def stars_at(collection: Collection, edits: Edits, image: int) -> int:
    stars = edits.notes.get(STARS, {}).get(image, _in_files(collection.fields, len(collection.pictures))[image])
    return int(min(max(stars, 0), MOST_STARS))


def set_stars(edits: Edits, images: ArrayLike, stars: int | None) -> Edits:
    """None brings back the file's own rating."""
    if stars is not None and stars not in range(MOST_STARS + 1):
        raise UserError(f"Stars go from 0 to {MOST_STARS}, not {stars}.")
    return edits.with_notes(STARS, dict.fromkeys(np.asarray(images).tolist(), stars if stars is None else int(stars)))


def rated_fields(collection: Collection, edits: Edits) -> FieldTable:
    """With the person's stars in the field `rating`. The same table comes back until they change."""
    notes = edits.notes.get(STARS)
    return _rated(collection.fields, len(collection.pictures), tuple(notes.items())) if notes else collection.fields


@lru_cache(maxsize=1)
def _rated(fields: FieldTable, count: int, stars: tuple[tuple[int, int], ...]) -> FieldTable:
    given: dict[int, object] = {}
    if RATING in map(str.casefold, fields.names):
        if not _holds_stars(fields):
            return fields
        rated = fields[RATING]
        given = {image: rated.values[code] for image, code in zip(rated.images.tolist(), rated.codes, strict=True)}
    rating = Field.of(RATING, "number", count, given | dict(stars))
    return FieldTable(({field.name: field for field in fields} | {RATING: rating}).values(), fields.columns)


def _holds_stars(fields: FieldTable) -> bool:
    """A table's column of that name may be on any other scale, and is then not stars."""
    return RATING in fields and fields[RATING].kind == "number" and fields[RATING].bounds.max() <= MOST_STARS


@lru_cache(maxsize=1)
def _in_files(fields: FieldTable, count: int) -> NDArray[np.int8]:
    ratings = np.nan_to_num(fields[RATING].numbers) if _holds_stars(fields) else np.zeros(count)
    return np.round(ratings).clip(0).astype(np.int8)
