"""A collection's sources: their vectors and neighbour lists, read from the cache or computed when first needed."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from xxhash import xxh3_64_intdigest

from msnn_gui.clustering.methods import SEARCH_DEPTH
from msnn_gui.clustering.neighbours.search import nearest
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.models.weights import Unavailable
from msnn_gui.progress import Progress
from msnn_gui.sources.catalogue import describe
from msnn_gui.sources.extractor import Extractor, PixelFunction, Pixels, fingerprint, item_views

LISTS = "neighbours/2"


class SourceStore:
    """Lists number the images by their place in `order`, which depends on content alone: names change no cluster."""

    def __init__(self, collection: Collection, cache: Cache, extractors: dict[str, Extractor]) -> None:
        self.collection, self.extractors, self._cache = collection, extractors, cache
        self.measures = extractors
        captions = [xxh3_64_intdigest(one.caption.encode(errors="surrogatepass")) for one in collection.pictures]
        digests = [xxh3_64_intdigest(one.digest.encode()) for one in collection.pictures]
        self.order = np.lexsort(np.array([captions, digests], dtype=np.uint64)).astype(np.int32)
        self._views: dict[str, View] = {}
        self._lists: dict[str, Indices] = {}
        self._keys: dict[str, str] = {}
        self._locks = {name: threading.Lock() for name in extractors}

    def key(self, name: str) -> str:
        """Changes whenever the source's lists would."""
        if name not in self._keys:
            keys = self.extractors[name].keys(self.collection)
            self._keys[name] = fingerprint([self.extractors[name].kind, *map(keys.__getitem__, self.order.tolist())])
        return self._keys[name]

    def view(self, name: str, progress: Progress) -> View:
        with self._locks[name]:
            if name not in self._views:
                self._views[name] = self.extractors[name].view(self.collection, self._cache, progress)
            return self._views[name]

    def describe_together(self, names: Sequence[str], progress: Progress) -> None:
        """Decode each thumbnail once for all the quick visual sources among `names`."""
        visual = {name: extractor for name in names if isinstance(extractor := self.extractors[name], PixelFunction)}
        if visual:
            views = item_views(list(visual.values()), self.collection, self._cache, progress)
            self._views.update(zip(visual, views, strict=True))

    def remembered(self, name: str, depth: int = SEARCH_DEPTH) -> Indices | None:
        if depth == SEARCH_DEPTH and name in self._lists:
            return self._lists[name]
        stored = self._cache.get_large(LISTS, f"{self.key(name)}/{depth}")
        return None if stored is None else self._keep(name, np.frombuffer(stored, np.int32).reshape(-1, depth).copy())

    def lists(self, name: str, depth: int, progress: Progress) -> Indices:
        lists = self.remembered(name, depth)
        if lists is None:
            lists = self._keep(name, self.lists_within(name, self.order, depth, progress))
            self._cache.put_large(LISTS, f"{self.key(name)}/{depth}", lists.tobytes())
        return lists

    def lists_within(self, name: str, images: Indices, depth: int, progress: Progress) -> Indices:
        view = self.view(name, progress).take(images)
        return nearest(view, depth, progress, f"Finding neighbours by {describe(name).title.lower()}")

    def _keep(self, name: str, lists: Indices) -> Indices:
        if lists.shape[1] == SEARCH_DEPTH:
            self._lists[name] = lists
        return lists


@dataclass(frozen=True, eq=False)
class Analysis:
    store: SourceStore
    sources: tuple[str, ...]  # those that are ready
    complete: bool = True  # false while slower sources are on their way
    notes: tuple[str, ...] = ()  # sentences for the user
    missing_models: tuple[str, ...] = ()
    estimated: tuple[str, ...] = ()  # sources whose vectors are still partly predicted from another's
    _neighbours: dict[str, Indices] = field(default_factory=dict)

    @property
    def collection(self) -> Collection:
        return self.store.collection

    def view(self, name: str) -> View:
        """May read the cache, so not for the window's thread."""
        return self.store.view(name, Progress())

    def query(
        self, name: str, pixels: Pixels | None = None, text: str = "", progress: Progress | None = None
    ) -> View | None:
        """One row for an image or a text from outside the collection, or None if this source cannot compare it."""
        try:
            return self.store.extractors[name].query(self.collection, progress or Progress(), pixels, text)
        except Unavailable:  # its vectors came from the cache, and its model has since been removed
            return None

    def neighbours(self, name: str) -> Indices:
        """Images × depth: each image, then its nearest, padded with -1."""
        if name not in self._neighbours:
            lists, order = self.store.lists(name, SEARCH_DEPTH, Progress()), self.store.order
            renumbered = np.empty_like(lists)
            renumbered[order] = np.append(order, -1)[lists]
            self._neighbours[name] = renumbered
        return self._neighbours[name]
