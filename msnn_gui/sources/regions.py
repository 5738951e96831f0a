"""The parts that a picture is made of, and what those parts go with."""

from functools import lru_cache

from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.contexts.grouping import image_vectors
from msnn_gui.contexts.regions import find_regions
from msnn_gui.contexts.store import KINDS, VERSION, RegionStore, descriptor_at_hand
from msnn_gui.progress import Progress
from msnn_gui.sources.extractor import Extractor


@lru_cache(maxsize=1)
def _descriptor(collection: Collection) -> str:
    """Fixed while a folder is open, so that a download cannot come between a cache key and its vectors."""
    return descriptor_at_hand()


class RegionContexts(Extractor):
    def keys(self, collection: Collection) -> list[str]:
        kind = KINDS[_descriptor(collection)]
        return [f"{kind}/{picture.digest}" for picture in collection.pictures]

    def outstanding(self, collection: Collection, cache: Cache) -> int:
        return RegionStore(collection, cache).outstanding(_descriptor(collection))

    def view(self, collection: Collection, cache: Cache, progress: Progress) -> View:
        return View(image_vectors(find_regions(collection, cache, progress, _descriptor(collection))), "cosine")


EXTRACTOR = RegionContexts("regions", VERSION)
