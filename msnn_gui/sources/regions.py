"""The parts that a picture is made of, and what those parts go with."""

from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.contexts.grouping import image_vectors
from msnn_gui.contexts.regions import find_regions
from msnn_gui.contexts.store import KINDS, VERSION
from msnn_gui.progress import Progress
from msnn_gui.sources.measure import Measure

DESCRIPTOR = "look"


class RegionContexts(Measure):
    def outstanding(self, collection: Collection, cache: Cache) -> int:
        step = 1 + len(collection.pictures) // 2000
        return step * cache.get_many(KINDS[DESCRIPTOR], self.keys(collection)[::step]).count(None)

    def view(self, collection: Collection, cache: Cache, progress: Progress) -> View:
        return View(image_vectors(find_regions(collection, cache, progress, DESCRIPTOR)), "cosine")


MEASURE = RegionContexts("regions", VERSION)
