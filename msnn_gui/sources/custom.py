"""A source of the user's own: a file with a vector for each image."""

import zipfile
from pathlib import Path

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from xxhash import xxh3_128_hexdigest

from msnn_gui.clustering.view import Floats, View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.matching import NameMatcher
from msnn_gui.collection.model import Collection
from msnn_gui.collection.tables import read_table
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress
from msnn_gui.sources.measure import Measure

FEWEST_FOR_COSINE = 16  # shorter vectors are positions, such as a place or a date, and not directions


class OwnVectors(Measure):
    def __init__(self, path: Path, collection: Collection) -> None:
        self._vectors = read_vectors(path, collection)
        metric = "cosine" if self._vectors.shape[1] >= FEWEST_FOR_COSINE else "l2"
        super().__init__("own", 1, metric)

    def keys(self, collection: Collection) -> list[str]:
        return [xxh3_128_hexdigest(row.tobytes()) for row in self._vectors]

    def view(self, collection: Collection, cache: Cache, progress: Progress) -> View:
        return View(self._vectors, self.metric)


def read_vectors(path: Path, collection: Collection) -> Floats:
    """Images × features. An image that the file does not name gets a row of NaN."""
    files = [picture.file for picture in collection.pictures]
    try:
        names, values = _arrays(path) if path.suffix.lower() in (".npy", ".npz") else _table(path)
        values = np.asarray(values, dtype=np.float64)
    except UserError:
        raise
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise UserError(f"Cannot read vectors from {path}: {getattr(error, 'strerror', None) or error}") from error
    values = values[:, None] if values.ndim == 1 else values
    if values.ndim != 2 or not values.size or np.isinf(values).any():
        raise UserError(f"{path} must hold one row of finite numbers for each image.")
    if len(values) != len(files if names is None else names):
        raise UserError(
            f"{path} has {len(values):,} rows for {len(files if names is None else names):,} images. "
            "Give one row for each image, in order of file name, or a table whose first column names the files."
        )
    matcher = NameMatcher(collection.folder, files, base=path.parent)
    images = range(len(files)) if names is None else [matcher.find(name) for name in names]
    if values.shape[1] < FEWEST_FOR_COSINE:
        values = values - np.nanmedian(values, axis=0)  # a timestamp's last digits do not fit in 32 bits
    vectors = np.full((len(files), values.shape[1]), np.nan, dtype=np.float32)
    for image, row in zip(images, values, strict=True):
        if image is not None and not np.isnan(row).any():
            vectors[image] = row
    if np.isnan(vectors).all():
        raise UserError(f"{path} has no vector for any image in {collection.folder}.")
    return vectors


def _arrays(path: Path) -> tuple[list[str] | None, np.ndarray]:
    loaded = np.load(path, allow_pickle=False)
    if isinstance(loaded, np.ndarray) and not loaded.dtype.names:
        return None, loaded
    arrays = {name: loaded[name] for name in (loaded.dtype.names if isinstance(loaded, np.ndarray) else loaded.files)}
    texts = [array for array in arrays.values() if array.dtype.kind in "US"]
    numbers = [name for name, array in arrays.items() if array.dtype.kind in "fiub"]
    if len(texts) > 1 or not numbers or (len(numbers) > 1 and not isinstance(loaded, np.ndarray)):
        raise ValueError("it must hold one array of file names and one of vectors")
    values = arrays[numbers[0]] if len(numbers) == 1 else structured_to_unstructured(loaded[numbers])
    return (
        np.char.decode(texts[0], "utf-8") if texts[0].dtype.kind == "S" else texts[0]
    ).tolist() if texts else None, values


def _table(path: Path) -> tuple[list[str], list[list[float]]]:
    rows = [(number, row) for number, row in enumerate(read_table(path), 1) if len(row) > 1]
    names: list[str] = []
    values: list[list[float]] = []
    width = max((len(row) for _, row in rows), default=0)
    for number, row in rows:
        try:
            numbers = [float(cell.replace(",", ".") or "nan") for cell in row[1:]]
        except ValueError as error:
            if names:
                raise ValueError(f"row {number} has text after its first column") from error
            continue  # a header
        names.append(row[0])
        values.append(numbers + [np.nan] * (width - len(row)))
    return names, values
