"""What a caption means, as a sentence embedding."""

import numpy as np

from msnn_gui.clustering.view import Floats
from msnn_gui.collection.model import Collection
from msnn_gui.models.minilm import WIDTH, MiniLM, is_readable, load_minilm
from msnn_gui.sources.measure import ItemMeasure


class Meaning(ItemMeasure):
    reads_captions = True

    def applies(self, collection: Collection) -> bool:
        return any(is_readable(picture.caption) for picture in collection.pictures)


def embedding(model: MiniLM, caption: str) -> Floats:
    return model.encode(caption) if is_readable(caption) else np.zeros(WIDTH, dtype=np.float32)


MEASURE = Meaning("meaning", 1, embedding, model="meaning", load=load_minilm)
