"""A collection's vectors and neighbour lists: read from the cache, updated from the last visit's, or computed."""

import copy
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray
from xxhash import xxh3_64_intdigest, xxh3_128_hexdigest

from msnn_gui.clustering.methods import SEARCH_DEPTH
from msnn_gui.clustering.neighbours.search import nearest, updated
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import COMPUTED_AT_ONCE, Cache
from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.collection.model import Collection, Picture
from msnn_gui.progress import Progress
from msnn_gui.sources.catalogue import describe
from msnn_gui.sources.extractor import STORED, Extractor, ItemExtractor, PixelFunction, Pixels, fingerprint

Ids = NDArray[np.uint64]  # for each row of a table, a hash of all that it depends on

LISTS = "neighbours/3"


class Table:
    """An array in the cache with a row for each image. A folder's new table replaces its last one."""

    def __init__(self, cache: Cache, collection: Collection, kind: str, ids: Ids) -> None:
        self._cache, self._kind, self._ids = cache, kind, ids
        self._key, self._pointer = xxh3_128_hexdigest(ids.data), f"last of {collection.folder}"

    def read(self) -> NDArray[Any] | None:
        table = self._cache.get_array(self._kind, self._key)
        if table is not None:  # what `earlier` will need must count as used too
            self._cache.get_array(self._kind, f"{self._key}/ids")
            if self._last_key() != self._key:
                self._cache.put(self._kind, self._pointer, self._key.encode())
        return table

    def earlier(self) -> tuple[NDArray[Any] | None, Indices]:
        """The folder's last table, and each image's row in it or -1."""
        key = self._last_key()
        table, ids = self._cache.get_array(self._kind, key), self._cache.get_array(self._kind, f"{key}/ids")
        rows = np.full(len(self._ids), -1, np.int32)
        if table is None or ids is None:
            return None, rows
        _, now, before = np.intersect1d(_distinct(self._ids), _distinct(ids), return_indices=True)
        rows[now] = before
        return table, rows

    def write(self, table: NDArray[Any]) -> NDArray[Any]:
        """Returns it mapped from the disk, if it fitted there."""
        last = self._last_key()
        self._cache.put_array(self._kind, f"{self._key}/ids", self._ids)
        kept = self._cache.put_array(self._kind, self._key, table)
        self._cache.put(self._kind, self._pointer, self._key.encode())
        for key in (last, f"{last}/ids") if last != self._key else ():
            self._cache.drop_array(self._kind, key)
        return kept

    def _last_key(self) -> str:
        return (self._cache.get(self._kind, self._pointer) or b"").decode()


class SourceStore:
    """Lists number the images by their place in `order`, which depends on content alone: names change no cluster."""

    def __init__(self, collection: Collection, cache: Cache, extractors: dict[str, Extractor]) -> None:
        self.collection, self.extractors, self.cache = collection, extractors, cache
        self._captions = _hashes(picture.caption for picture in collection.pictures)
        self._digests = _hashes(picture.digest for picture in collection.pictures)
        self.order = np.lexsort([self._captions, self._digests]).astype(np.int32)
        self._views: dict[str, View] = {}
        self._lists: dict[str, Indices] = {}
        self._ids: dict[str, Ids] = {}
        self._locks = {name: threading.Lock() for name in extractors}
        for extractor in extractors.values():
            if extractor.model:
                cache.spare(extractor.kind)

    def replacing(self, name: str, extractor: Extractor) -> "SourceStore":
        """A store like this one, but in which a source is described in another way."""
        other = copy.copy(self)
        other.extractors = self.extractors | {name: extractor}
        other._views, other._lists, other._ids = self._views.copy(), self._lists.copy(), self._ids.copy()
        for known in (other._views, other._lists, other._ids):
            known.pop(name, None)
        other._locks = self._locks | {name: threading.Lock()}
        return other

    def key(self, name: str) -> str:
        """Changes whenever the source's lists would."""
        return fingerprint([self.extractors[name].kind, xxh3_128_hexdigest(self._ids_of(name)[self.order].data)])

    def ids_under(self, names: Sequence[str]) -> Ids:
        """For each image, a hash of its content and of all that these sources know about it."""
        ids = self._digests
        for name in names:
            ids = ids * np.uint64(1_000_003) + self._ids_of(name)
        return ids

    def is_done(self, name: str) -> bool:
        """Whether its lists are at hand, and also its vectors if they come from a model."""
        return self._known_lists(name, SEARCH_DEPTH) is not None and (
            not self.extractors[name].model or self._known_view(name) is not None
        )

    def view(self, name: str, progress: Progress) -> View:
        with self._locks[name]:
            if isinstance(extractor := self.extractors[name], ItemExtractor):
                for _ in self.filling(name, progress):
                    pass
            elif name not in self._views:
                self._views[name] = extractor.view(self.collection, self.cache, progress)
            return self._views[name]

    def filling(
        self,
        name: str,
        progress: Progress,
        arrange: Callable[[Indices], Indices] = lambda missing: missing,
        pixels: Callable[[Picture], Pixels] | None = None,
    ) -> Iterator[tuple[NDArray[Any], NDArray[np.bool_]]]:
        """Compute the vectors that are missing, in the order that `arrange` gives them.

        Yields all the vectors, and which of them are there yet, whenever there are more.
        """
        extractor = self.extractors[name]
        if self._known_view(name) is not None or not isinstance(extractor, ItemExtractor):
            return
        table = self._vectors(name)
        earlier, rows = table.earlier()
        known, done = rows >= 0, 0
        vectors = None if earlier is None else earlier[rows]
        missing = arrange(np.flatnonzero(~known).astype(np.int32))
        if vectors is not None:
            yield vectors, known.copy()
        for batch in extractor.stored(self.collection, missing.tolist(), self.cache, progress, pixels):
            vectors = np.zeros((len(rows), batch.shape[1]), STORED) if vectors is None else vectors
            images = missing[done : (done := done + len(batch))]
            vectors[images], known[images] = batch, True
            yield vectors, known.copy()
        assert vectors is not None
        self._views[name] = View(table.write(vectors), extractor.metric)

    def describe_together(self, names: Sequence[str], progress: Progress) -> None:
        """The quick visual sources among `names` go through the images in step, to decode each thumbnail once."""
        pixels = lru_cache(COMPUTED_AT_ONCE)(Thumbnails(self.collection.folder, self.cache).pixels)
        quick = [name for name in names if isinstance(self.extractors[name], PixelFunction)]
        each = [self.filling(name, progress if name == quick[0] else progress.quiet(), pixels=pixels) for name in quick]
        for _ in zip_longest(*each):
            pass

    def lists(self, name: str, depth: int, progress: Progress) -> Indices:
        if (lists := self._known_lists(name, depth)) is not None:
            return lists
        table = self._neighbours(name, depth)
        # Only where an image's vector does not depend on the other images.
        earlier, rows = table.earlier() if isinstance(self.extractors[name], ItemExtractor) else (None, self.order)
        if earlier is None:
            lists = self.lists_within(name, self.order, depth, progress)
        else:
            lists = updated(self.view(name, progress).take(self.order), earlier, rows, progress, _stage(name))
        lists = table.write(lists)
        if depth == SEARCH_DEPTH:
            self._lists[name] = lists
        return lists

    def lists_within(self, name: str, images: Indices, depth: int, progress: Progress) -> Indices:
        return nearest(self.view(name, progress).take(images), depth, progress, _stage(name))

    def _known_view(self, name: str) -> View | None:
        if name not in self._views and (vectors := self._vectors(name).read()) is not None:
            self._views[name] = View(vectors, self.extractors[name].metric)
        return self._views.get(name)

    def _known_lists(self, name: str, depth: int) -> Indices | None:
        if depth != SEARCH_DEPTH:
            return self._neighbours(name, depth).read()
        if name not in self._lists and (lists := self._neighbours(name, depth).read()) is not None:
            self._lists[name] = lists
        return self._lists.get(name)

    def _vectors(self, name: str) -> Table:
        return Table(self.cache, self.collection, self.extractors[name].kind, self._ids_of(name))

    def _neighbours(self, name: str, depth: int) -> Table:
        kind = f"{LISTS}/{depth}/{name}/{self.extractors[name].kind}"
        return Table(self.cache, self.collection, kind, self._ids_of(name)[self.order])

    def _ids_of(self, name: str) -> Ids:
        if isinstance(extractor := self.extractors[name], ItemExtractor):
            return self._captions if extractor.reads_captions else self._digests
        if name not in self._ids:
            self._ids[name] = _hashes(extractor.keys(self.collection))
        return self._ids[name]


def _stage(name: str) -> str:
    return f"Finding neighbours by {describe(name).title.lower()}"


def _hashes(keys: Iterable[str]) -> Ids:
    return np.array([xxh3_64_intdigest(key.encode(errors="surrogatepass")) for key in keys], np.uint64)


def _distinct(ids: Ids) -> Ids:
    """Equal ids are counted up, so that each of several copies gets a row of its own."""
    order = np.argsort(ids, kind="stable")
    distinct = ids.copy()
    distinct[order] += (np.arange(len(ids)) - np.searchsorted(ids[order], ids[order])).astype(np.uint64)
    return distinct
