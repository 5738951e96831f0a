"""Where each picture was taken, as a point on the globe in kilometres."""

from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.fields.table import Field
from msnn_gui.collection.fields.towns import on_sphere
from msnn_gui.collection.model import Collection
from msnn_gui.progress import Progress
from msnn_gui.sources.field import FieldExtractor


class Place(FieldExtractor):
    def fields(self, collection: Collection) -> list[Field]:
        return [collection.fields["latitude"], collection.fields["longitude"]]

    def applies(self, collection: Collection) -> bool:
        return "latitude" in collection.fields and "longitude" in collection.fields

    def view(self, collection: Collection, cache: Cache, progress: Progress) -> View:
        return View(on_sphere(*(field.numbers for field in self.fields(collection))), "l2")


EXTRACTOR = Place("coordinates")
