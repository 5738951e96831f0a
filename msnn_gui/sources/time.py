"""When each picture was taken, in hours."""

from msnn_gui.collection.fields.table import Field
from msnn_gui.collection.model import Collection
from msnn_gui.sources.field import FieldExtractor


class Time(FieldExtractor):
    def fields(self, collection: Collection) -> list[Field]:
        return [collection.fields.date] if collection.fields.date else []

    def applies(self, collection: Collection) -> bool:
        return collection.fields.date is not None


EXTRACTOR = Time("time")
