"""The index of the captions' words, and their TF-IDF."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, count

import numpy as np
from scipy.sparse import csr_array

from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.progress import Progress, in_order
from msnn_gui.sources.extractor import Extractor, Pixels
from msnn_gui.sources.terms import STOP_WORDS, key_of, terms, words


class CaptionIndex:
    """Which captions have which words. Forms of a word that have the same key share a column."""

    def __init__(self, captions: Sequence[str]) -> None:
        numbers: dict[str, int] = defaultdict(count().__next__)
        rows = {caption: list(map(numbers.__getitem__, words(caption))) for caption in dict.fromkeys(captions)}
        numbered = np.fromiter(chain.from_iterable(rows[caption] for caption in captions), np.int32)
        keys = [key_of(word) for word in numbers]
        self.keys = in_order(list(dict.fromkeys(keys)))
        self.columns = {key: column for column, key in enumerate(self.keys)}
        columns = [self.columns[key] for key in keys]
        # All the captions' words end to end: the column of each, and its image.
        self.stream = np.array(columns, np.int32)[numbered]
        self.images = np.repeat(np.arange(len(captions), dtype=np.int32), [len(rows[each]) for each in captions])
        shape = len(captions), max(len(self.keys), 1)
        self.counts = csr_array((np.ones(len(numbered), np.float32), (self.images, self.stream)), shape)

        self.forms = [""] * shape[1]  # the commonest way to write each; with a capital only if it always has one
        commonest = [(0, "")] * shape[1]
        for uses, word, column in zip(np.bincount(numbered).tolist(), numbers, columns, strict=True):
            if (uses, word) > commonest[column]:
                commonest[column], self.forms[column] = (uses, word), word.lower() if word.lower() in numbers else word
        self._postings = self.counts.tocsc()
        self.frequencies = np.diff(self._postings.indptr)  # how many captions have each
        self.captioned = np.diff(self.counts.indptr) > 0

    def having(self, word: str, prefix: bool = False) -> tuple[Indices, np.ndarray]:
        """The images whose captions have the word, and how often. With `prefix`, an unknown word may be unfinished."""
        key = key_of(word)
        first = bisect_left(self.keys, key)
        last = first + 1 if key in self.columns else bisect_left(self.keys, key + "\uffff") if prefix else first
        span = slice(self._postings.indptr[first], self._postings.indptr[last])
        return self._postings.indices[span], self._postings.data[span]

    def weights(self, counts: csr_array) -> csr_array:
        """TF-IDF, without the English stop words."""
        rarity = np.log((1 + self.captioned.sum()) / np.maximum(self.frequencies, 1))
        rarity[[self.columns[key] for key in map(key_of, STOP_WORDS) if key in self.columns]] = 0
        values = ((1 + np.log(counts.data)) * rarity[counts.indices]).astype(np.float32)
        return csr_array((values, counts.indices, counts.indptr), counts.shape)

    def counted(self, text: str) -> csr_array:
        known = np.array([self.columns[term] for term in terms(text) if term in self.columns], np.intp)
        return csr_array(np.bincount(known, minlength=self.counts.shape[1])[None])


@lru_cache(maxsize=1)
def index_of(collection: Collection) -> CaptionIndex:
    """This source, names, evidence and search share one index. Making it takes a second for 100,000 captions."""
    return CaptionIndex([picture.caption for picture in collection.pictures])


class Words(Extractor):
    reads_captions = True

    def applies(self, collection: Collection) -> bool:
        return any(terms(picture.caption) for picture in collection.pictures if picture.caption)

    def view(self, collection: Collection, cache: Cache, progress: Progress) -> View:
        progress.report("Reading captions")
        index = index_of(collection)
        return View(index.weights(index.counts), "cosine")

    def query(self, collection: Collection, progress: Progress, pixels: Pixels | None, text: str) -> View | None:
        index = index_of(collection)
        return View(index.weights(index.counted(text)), "cosine") if text else None


EXTRACTOR = Words("words", 2)
