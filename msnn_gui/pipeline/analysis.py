"""What is known about a collection under each of its sources."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from msnn_gui.clustering.methods import SEARCH_DEPTH
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import View
from msnn_gui.collection.model import Collection
from msnn_gui.models.weights import Unavailable
from msnn_gui.pipeline.store import SourceStore
from msnn_gui.progress import Progress
from msnn_gui.sources.extractor import Pixels


@dataclass(frozen=True, eq=False)
class Analysis:
    store: SourceStore
    sources: tuple[str, ...]  # those that are ready
    complete: bool = True  # false while slower sources are on their way
    notes: tuple[str, ...] = ()  # sentences for the user
    missing_models: tuple[str, ...] = ()
    estimated: tuple[str, ...] = ()  # sources whose vectors are still partly predicted from another's
    withheld: tuple[str, ...] = ()  # large models that would be used, if the person agreed to their download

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

    def neighbours(self, name: str, images: Indices | slice = slice(None), depth: int | None = None) -> Indices:
        """Images × depth: each image, then its nearest, padded with -1."""
        places, numbers = self._numbering
        return numbers[self.store.lists(name, SEARCH_DEPTH, Progress())[places[images], :depth]]

    @cached_property
    def _numbering(self) -> tuple[Indices, Indices]:
        """From images to rows of the stored lists, and back."""
        order = self.store.order
        return np.argsort(order).astype(np.int32), np.append(order, np.int32(-1))
