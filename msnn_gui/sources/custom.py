"""A source of the user's own: a file with a vector for each image."""

import zipfile
from pathlib import Path

import numpy as np
from xxhash import xxh3_128_hexdigest

from msnn_gui.clustering.view import Floats, View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection, os_reason
from msnn_gui.collection.tables.keyed import KeyedTable, cell
from msnn_gui.collection.tables.matching import NameMatcher
from msnn_gui.collection.tables.reading import read_table
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.sources.extractor import Extractor

ARRAY_SUFFIXES = (".npy", ".npz")
FEWEST_FOR_COSINE = 16  # shorter vectors are positions, such as a place or a date, and not directions


class OwnVectors(Extractor):
    def __init__(self, path: Path, collection: Collection) -> None:
        self._vectors = read_vectors(path, collection)
        super().__init__("own", 1, "cosine" if self._vectors.shape[1] >= FEWEST_FOR_COSINE else "l2")

    def keys(self, collection: Collection) -> list[str]:
        return [xxh3_128_hexdigest(row.tobytes()) for row in self._vectors]

    def view(self, collection: Collection, cache: Cache, progress: Progress) -> View:
        return View(self._vectors, self.metric)


def read_vectors(path: Path, collection: Collection) -> Floats:
    """Images × features. An image that the file does not name gets a row of NaN."""
    count = len(collection.pictures)
    try:
        images, values = (_from_arrays if path.suffix.lower() in ARRAY_SUFFIXES else _from_table)(path, collection)
    except UserError:
        raise
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        cause = os_reason(error) if isinstance(error, OSError) else error
        raise UserError(f"Cannot read vectors from {path}: {str(cause).rstrip('.')}.") from error
    values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2 or (values > 1e18).any() or (values < -1e18).any():
        raise UserError(f"{path} must hold one row of finite numbers for each image.")
    usable = (images >= 0) & ~np.isnan(values).any(axis=1)
    if not (usable.any() and values.size):
        raise UserError(f"{path} has no vector for any image in {collection.folder}.")
    if values.shape[1] < FEWEST_FOR_COSINE:
        values = values - np.median(values[usable], axis=0)  # a timestamp's last digits do not fit in 32 bits
    if usable.all() and np.array_equal(images, np.arange(count)):  # saves two copies of a large array
        return np.ascontiguousarray(values, np.float32)
    vectors = np.full((count, values.shape[1]), np.nan, dtype=np.float32)
    vectors[images[usable]] = values[usable]
    return vectors


def _matcher(path: Path, collection: Collection) -> NameMatcher:
    return NameMatcher(collection.folder, [picture.file for picture in collection.pictures], base=path.parent)


def _from_arrays(path: Path, collection: Collection) -> tuple[np.ndarray, np.ndarray]:
    loaded = np.load(path, allow_pickle=False)
    if isinstance(loaded, np.ndarray):
        arrays = [loaded[field] for field in loaded.dtype.names] if loaded.dtype.names else [loaded]
    else:
        with loaded:
            arrays = list(loaded.values())
    names = [np.char.decode(a, "utf-8") if a.dtype.kind == "S" else a for a in arrays if a.dtype.kind in "US"]
    numbers = [array for array in arrays if array.dtype.kind in "fiub"]
    if len(names) > 1 or len(numbers) != 1:
        raise ValueError("it must hold one array of vectors, and at most one of file names")
    images = [*map(_matcher(path, collection).find, map(str, names[0]))] if names else range(len(collection.pictures))
    if len(numbers[0]) != len(images):
        raise ValueError(
            f"it has {len(numbers[0]):,} rows for {len(images):,} images. Give one row for each image, "
            "in order of file name, or a table that names the files"
        )
    values = numbers[0].astype(np.promote_types(numbers[0].dtype, np.float32), copy=False)
    return np.array([-1 if image is None else image for image in images], dtype=int), values


def _from_table(path: Path, collection: Collection) -> tuple[np.ndarray, np.ndarray]:
    table = KeyedTable.of(path, read_table(path), _matcher(path, collection))
    rows, _ = table.by_image(path.name, Progress())
    width = max((len(row) for row, *_ in rows.values()), default=0)
    row_numbers = table.has_header and not table.rows[table.start - 1][0]  # as pandas and R write them
    columns = [column for column in range(row_numbers, width) if column != table.file_column]
    values = np.empty((len(rows), len(columns)))
    for place, (row, *_) in enumerate(rows.values()):
        try:
            values[place] = [float(cell(row, column).replace(",", ".") or "nan") for column in columns]
        except ValueError as error:
            raise ValueError(f"the row for {row[table.file_column]} holds something other than numbers") from error
    return np.array(list(rows), dtype=int), values
