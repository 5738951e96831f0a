"""What a caption means, as a sentence embedding."""

from msnn_gui.collection.model import Collection
from msnn_gui.models.minilm import is_readable
from msnn_gui.sources.extractor import Embedding


class Meaning(Embedding):
    reads_captions = True
    stage = "Working out what the captions mean"

    def applies(self, collection: Collection) -> bool:
        return any(is_readable(picture.caption) for picture in collection.pictures)


EXTRACTOR = Meaning("meaning", 1, model="meaning")
