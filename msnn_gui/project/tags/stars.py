"""Stars: those that the person set, over the ratings in the files."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from msnn_gui.collection.fields.table import FieldTable
from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError
from msnn_gui.project.edits import STARS, Edits

MOST_STARS = 5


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


@lru_cache(maxsize=1)
def _in_files(fields: FieldTable, count: int) -> NDArray[np.int8]:
    """A table's column of that name may be on any other scale, and is then not stars."""
    ratings = np.nan_to_num(fields["rating"].numbers) if "rating" in fields and fields["rating"].kind == "number" else 0
    return (np.zeros(count) + np.round(ratings) * (np.max(ratings) <= MOST_STARS)).clip(0).astype(np.int8)
