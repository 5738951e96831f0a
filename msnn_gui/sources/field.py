"""Any field as a source: images are near if they share a value, or have close numbers or dates."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.fields.table import Field
from msnn_gui.collection.model import Collection
from msnn_gui.progress import Progress
from msnn_gui.sources.extractor import Extractor

HOUR = 3600


class FieldExtractor(Extractor):
    def __init__(self, name: str) -> None:
        super().__init__(f"field:{name}", 1, "l2")
        self._name = name

    def fields(self, collection: Collection) -> list[Field]:
        return [collection.fields[self._name]]

    def applies(self, collection: Collection) -> bool:
        return self._name.casefold() in map(str.casefold, collection.fields.names)

    def keys(self, collection: Collection) -> list[str]:
        fields = self.fields(collection)
        return [repr([field.value(image) for field in fields]) for image in range(len(collection.pictures))]

    def view(self, collection: Collection, cache: Cache, progress: Progress) -> View:
        (field,) = self.fields(collection)
        if field.is_ordered:
            return View(_centred(field.numbers / (HOUR if field.kind == "date" else 1)), "l2")
        rarity = np.log((1 + field.size) / field.totals).astype(np.float32)
        shape = (field.size, len(field.values))
        return View(sparse.csr_array((rarity[field.codes], (field.images, field.codes)), shape=shape), "cosine")


def _centred(numbers: NDArray[np.float64]) -> NDArray[np.float64]:
    """A timestamp's last digits do not fit in the 32 bits in which distances are taken."""
    return np.clip(numbers - np.nanmedian(numbers), -1e18, 1e18)[:, None]


def extractor(name: str) -> Extractor:
    return FieldExtractor(name)
