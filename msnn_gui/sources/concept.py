"""What a picture would be called: SigLIP 2 puts images and text in one space."""

from msnn_gui.clustering.view import View
from msnn_gui.collection.model import Collection
from msnn_gui.models.inference import encode_texts
from msnn_gui.progress import Progress
from msnn_gui.sources.extractor import Embedding, Pixels


class Concept(Embedding):
    guide = "subject"
    stage = "Learning to search the pictures by description"

    def query(self, collection: Collection, progress: Progress, pixels: Pixels | None, text: str) -> View | None:
        if text and pixels is None:
            return View(encode_texts(self.model, [text], progress), self.metric)
        return super().query(collection, progress, pixels, text)


EXTRACTOR = Concept("concept", 1, model="concept")
