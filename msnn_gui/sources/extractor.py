"""How a source turns a collection into vectors, and remembers them."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from importlib import import_module
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.view import Metric, View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.collection.model import Collection, Picture
from msnn_gui.models.inference import BATCH, encode_images, encode_texts
from msnn_gui.models.weights import MODELS
from msnn_gui.progress import Progress, parallel_map, spans

Pixels = NDArray[np.uint8]

STORED = np.float16


def extractor_of(name: str) -> "Extractor":
    """A source's module defines `EXTRACTOR`, or for names such as "field:price" a function `extractor("price")`."""
    module_name, _, argument = name.partition(":")
    module = import_module(f"msnn_gui.sources.{module_name}")
    return module.extractor(argument) if argument else module.EXTRACTOR


def fingerprint(parts: Iterable[str]) -> str:
    return hashlib.sha256("\0".join(parts).encode(errors="surrogatepass")).hexdigest()[:32]


class Extractor:
    """A source that needs the whole collection at once. Raise `version` whenever its vectors change."""

    reads_captions = False
    guide: str | None = None  # a quicker source, from which vectors are predicted until their turn comes

    def __init__(self, name: str, version: int, metric: Metric = "cosine", model: str | None = None) -> None:
        self.metric, self.model = metric, model
        self.kind = f"{name}/{version}/{MODELS[model].revision[:12] if model else ''}"

    def applies(self, collection: Collection) -> bool:
        return True

    def choices(self, collection: Collection) -> Sequence["Extractor"]:
        """The ways to describe this collection, best first. The next is tried when a model cannot be had."""
        return [self] if self.applies(collection) else []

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


class ItemExtractor(Extractor):
    """A source that describes each image, or each caption, on its own. Each vector is computed once."""

    stage = "Measuring colour, shape and texture"

    def vectors(self, items: Sequence[Any], read: Callable[[Any], Any], progress: Progress) -> Iterable[NDArray[Any]]:
        """A vector for each `read(item)`, which is the pixels or the caption."""
        raise NotImplementedError

    def cache_key(self, picture: Picture) -> str:
        return fingerprint([picture.caption]) if self.reads_captions else picture.digest

    def stored(
        self,
        collection: Collection,
        images: Sequence[int],
        cache: Cache,
        progress: Progress,
        pixels: Callable[[Picture], Pixels] | None = None,
    ) -> Iterator[NDArray[STORED]]:
        """The vectors of these images, a batch at a time."""
        pixels = pixels or Thumbnails(collection.folder, cache).pixels
        keys = [self.cache_key(collection.pictures[image]) for image in images]

        def compute(missing: list[int]) -> Iterator[bytes]:
            pictures = [collection.pictures[images[place]] for place in missing]
            vectors = self.vectors(pictures, (lambda one: one.caption) if self.reads_captions else pixels, progress)
            return (vector.astype(STORED).tobytes() for vector in vectors)

        for values in cache.computed(self.kind, keys, compute, progress, self.stage):
            yield np.frombuffer(b"".join(values), STORED).reshape(len(values), -1)

    def query(self, collection: Collection, progress: Progress, pixels: Pixels | None, text: str) -> View | None:
        item = (text or None) if self.reads_captions else pixels
        if item is None:
            return None
        return View(np.array([*self.vectors([item], lambda same: same, progress)], STORED).astype("f4"), self.metric)


class PixelFunction(ItemExtractor):
    """A quick function of a thumbnail's pixels."""

    def __init__(
        self, name: str, version: int, describe: Callable[[Pixels], NDArray[Any]], metric: Metric = "cosine"
    ) -> None:
        super().__init__(name, version, metric)
        self.describe = describe

    def vectors(self, items: Sequence[Any], read: Callable[[Any], Any], progress: Progress) -> Iterable[NDArray[Any]]:
        return parallel_map(lambda item: self.describe(read(item)), items, progress)


class Embedding(ItemExtractor):
    """The output of a network."""

    model: str
    stage = "Seeing what the pictures show"

    def vectors(self, items: Sequence[Any], read: Callable[[Any], Any], progress: Progress) -> Iterable[NDArray[Any]]:
        encode: Callable[..., NDArray[np.float32]] = encode_texts if self.reads_captions else encode_images
        for start, stop in spans(len(items), BATCH):
            yield from encode(self.model, [*parallel_map(read, items[start:stop], progress)], progress)

    def outstanding(self, collection: Collection, cache: Cache) -> int:
        keys = list(set(map(self.cache_key, collection.pictures)))
        step = 1 + len(keys) // 20_000
        return step * cache.get_many(self.kind, keys[::step]).count(None)
