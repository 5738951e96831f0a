"""How well each word of the vocabulary fits each picture."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse import csr_array

from msnn_gui.clustering.result import Indices, flatten
from msnn_gui.clustering.view import Floats
from msnn_gui.collection.cache import Cache
from msnn_gui.explore.naming.caption_words import sample
from msnn_gui.explore.vocabulary import SUBJECT, vocabulary
from msnn_gui.models.siglip import LOGIT_SCALE
from msnn_gui.progress import Progress, parallel_map, spans
from msnn_gui.sources.catalogue import PIXELS, TEXT, describe

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis

KEPT = 10  # subjects for each picture; of each other facet, a third as many
FAINTEST = 0.01  # of one picture, for a word to fit it at all
LEAST_SHARE = 0.08
THROUGHOUT = 0.75


class Shares(dict[int, float]):
    """Largest first, each word's mean share of some pictures, with those of its narrower words."""

    def __init__(self) -> None:
        self.throughout: set[int] = set()  # the words that fit most of the pictures, if only as a second guess


class PictureWords:
    def __init__(self, fits: Floats) -> None:
        """`fits` are rows made by `fit`."""
        numbers, shares = np.split(fits, 2, axis=1)
        starts = np.arange(len(fits) + 1) * shares.shape[1]
        shape = len(fits), len(vocabulary().words)
        broad = csr_array((shares.ravel(), numbers.ravel().astype(np.int32), starts), shape) @ vocabulary().broadening
        broad.data[broad.data < FAINTEST] = 0
        broad.eliminate_zeros()
        self.usual = broad.mean(axis=0)  # each word's share of all the pictures
        self._packed = csr_array((broad.data + np.complex64(1j), broad.indices, broad.indptr), shape)

    def share_of(self, word: int) -> Floats:
        """For each picture, the share of a word and its narrower ones."""
        return self._packed[:, [word]].toarray().ravel().real

    def shares(self, sets: Sequence[Indices]) -> list[Shares]:
        members, owners = flatten([sample(members) for members in sets])
        weights = (1 / np.bincount(owners)[owners]).astype(np.float32)
        # One product gives the mean share (real part), and the share of the pictures that have the word at all.
        totals = (csr_array((weights, (owners, members)), (len(sets), self._packed.shape[0])) @ self._packed).tocoo()
        large = np.flatnonzero(totals.data.real >= LEAST_SHARE)
        large = large[np.lexsort((totals.col[large], -totals.data.real[large]))]
        found = [Shares() for _ in sets]
        for owner, word, mean in zip(*(each[large].tolist() for each in (*totals.coords, totals.data)), strict=True):
            found[owner][word] = mean.real
            if mean.imag >= THROUGHOUT:
                found[owner].throughout.add(word)
        return found


def fit(vectors: Floats) -> Floats:
    """For each image vector: the numbers of its best words in each facet, and their softmax shares."""
    words = vocabulary()
    logits = (LOGIT_SCALE * vectors) @ words.vectors.T
    numbers, shares = [], []
    for facet, span in words.facets.items():
        kept = KEPT if facet == SUBJECT else KEPT // 3
        best = np.argpartition(logits[:, span], -kept, axis=1)[:, -kept:] + span.start
        numbers.append(best)
        odds = np.exp(np.take_along_axis(logits, best, axis=1))
        # Some subject always fits, but a picture need have no main colour or setting.
        shares.append(odds / (odds if facet == SUBJECT else np.exp(logits[:, span])).sum(axis=1, keepdims=True))
    return np.hstack([*numbers, *shares], dtype=np.float32)


def described_by(analysis: "Analysis") -> str | None:
    """The source that has pictures and text in one space, if it is ready."""
    return next((name for name in analysis.sources if {PIXELS, TEXT} <= set(describe(name).asked_by)), None)


@lru_cache(maxsize=1)
def picture_words(analysis: "Analysis", cache: Cache) -> PictureWords | None:
    """Names and search share this. Each picture is compared with the vocabulary once, and that is cached."""
    from msnn_gui.pipeline.store import Table

    if not (source := described_by(analysis)):
        return None
    view = analysis.view(source)

    def compute(images: Sequence[int]) -> Iterator[Floats]:
        parts = (np.array(images[start:stop]) for start, stop in spans(len(images), 128))
        return chain.from_iterable(parallel_map(lambda part: fit(view.take(part).rows), parts))

    if source in analysis.estimated:
        return PictureWords(np.array(list(compute(range(len(view))))))
    kind = f"picture words/1/{vocabulary().fingerprint}/{analysis.store.extractors[source].kind}"
    table = Table(cache, analysis.collection, kind, analysis.store.ids_under([source]))
    if (fits := table.read()) is None:
        digests = [picture.digest for picture in analysis.collection.pictures]
        batches = cache.computed(kind, digests, lambda images: map(np.ndarray.tobytes, compute(images)), Progress(), "")
        fits = table.write(np.frombuffer(b"".join(chain.from_iterable(batches)), np.float32).reshape(len(view), -1))
    return PictureWords(fits)
