"""How a source turns a collection into vectors, and remembers them."""

import hashlib
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.view import Floats, Metric, View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.collection.model import Collection
from msnn_gui.models.weights import MODELS
from msnn_gui.progress import Progress, parallel_map, spans

Pixels = NDArray[np.uint8]

STORED = np.float16
SAVE_EVERY = 64  # items, so that Cancel or a crash loses little
READ_AT_ONCE = 4096


def measure_of(name: str) -> "Measure":
    return import_module(f"msnn_gui.sources.{name}").MEASURE


def fingerprint(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:32]


class Measure:
    """A source that needs the whole collection at once. Raise `version` whenever its vectors change."""

    reads_captions = False

    def __init__(self, name: str, version: int, metric: Metric = "cosine", model: str | None = None) -> None:
        self.metric, self.model = metric, model
        self.kind = f"{name}/{version}/{MODELS[model].revision[:12] if model else ''}"

    def applies(self, collection: Collection) -> bool:
        return True

    def keys(self, collection: Collection) -> list[str]:
        """For each image, all that its vector depends on."""
        return [picture.caption if self.reads_captions else picture.digest for picture in collection.pictures]

    def outstanding(self, collection: Collection, cache: Cache) -> int:
        """How many images still need slow work."""
        return 0

    def view(self, collection: Collection, cache: Cache, progress: Progress) -> View:
        raise NotImplementedError

    def query(self, collection: Collection, progress: Progress, pixels: Pixels | None, text: str) -> View | None:
        """One row for an image or a text from outside the collection, if this source can compare it."""
        return None


class ItemMeasure(Measure):
    """A source that describes each image, or each caption, on its own."""

    def __init__(
        self,
        name: str,
        version: int,
        describe: Callable[..., NDArray[Any]],
        metric: Metric = "cosine",
        model: str | None = None,
        load: Callable[[Progress], Any] | None = None,
    ) -> None:
        """`describe` takes the pixels or the caption; with `load`, it first takes what that returned."""
        super().__init__(name, version, metric, model)
        self._describe, self._load = describe, load

    def describer(self, progress: Progress) -> Callable[[Any], NDArray[Any]]:
        loaded = (self._load(progress),) if self._load else ()
        return lambda item: self._describe(*loaded, item).astype(STORED)

    def cache_keys(self, collection: Collection) -> list[str]:
        keys = self.keys(collection)
        return [fingerprint([key]) for key in keys] if self.reads_captions else keys

    def outstanding(self, collection: Collection, cache: Cache) -> int:
        keys = list(set(self.cache_keys(collection)))
        step = 1 + len(keys) // 2000
        return step * cache.get_many(self.kind, keys[::step]).count(None) if self.model else 0

    def view(self, collection: Collection, cache: Cache, progress: Progress) -> View:
        stage = "Working out what the captions mean" if self.reads_captions else "Seeing what the pictures show"
        return item_views([self], collection, cache, progress, stage)[0]

    def query(self, collection: Collection, progress: Progress, pixels: Pixels | None, text: str) -> View | None:
        item = (text or None) if self.reads_captions else pixels
        return None if item is None else View(self.describer(progress)(item)[None].astype(np.float32), self.metric)


def item_views(
    measures: Sequence[ItemMeasure], collection: Collection, cache: Cache, progress: Progress, stage: str
) -> list[View]:
    """The views of measures that read the same thing, which is then decoded once for all of them."""
    keys = measures[0].cache_keys(collection)
    pictures = dict(zip(keys, collection.pictures, strict=True))
    known = [dict(zip(pictures, cache.get_many(one.kind, list(pictures)), strict=True)) for one in measures]
    missing = [key for key in pictures if any(values[key] is None for values in known)]
    if missing:
        describers = [measure.describer(progress) for measure in measures]
        thumbnails = Thumbnails(collection.folder, cache)

        def describe(key: str) -> list[bytes]:
            item = pictures[key].caption if measures[0].reads_captions else thumbnails.pixels(pictures[key])
            return [values[key] or one(item).tobytes() for values, one in zip(known, describers, strict=True)]

        unsaved: list[tuple[str, list[bytes]]] = []

        def save() -> None:
            for position, measure in enumerate(measures):
                pairs = [(key, vectors[position]) for key, vectors in unsaved]
                known[position].update(pairs)
                cache.put_many(measure.kind, pairs)
            unsaved.clear()

        try:
            for key, vectors in zip(missing, parallel_map(describe, missing, progress, stage), strict=True):
                unsaved.append((key, vectors))
                if len(unsaved) == SAVE_EVERY:
                    save()
        finally:
            save()
    return [View(_stacked(values, keys), measure.metric) for measure, values in zip(measures, known, strict=True)]


def _stacked(values: dict[str, Any], keys: list[str]) -> Floats:
    matrix = np.empty((len(keys), len(values[keys[0]]) // STORED().itemsize), dtype=np.float32)
    for start, stop in spans(len(keys), READ_AT_ONCE):
        joined = b"".join([values[key] for key in keys[start:stop]])
        matrix[start:stop] = np.frombuffer(joined, dtype=STORED).reshape(stop - start, -1)
    return matrix
