"""Finding images by their words, by meaning, and by likeness to other images."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from msnn_gui.clustering.result import Indices
from msnn_gui.errors import UserError
from msnn_gui.explore.caption_index import index_of, key_of
from msnn_gui.models.weights import is_ready
from msnn_gui.progress import Progress
from msnn_gui.sources.catalogue import describe
from msnn_gui.sources.terms import STOP_WORDS, words

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis

MOST_SIMILAR = 200
MOST_BY_MEANING = 500
LONGEST_QUERY = 500
RELATED = 0.3  # the least cosine between a query and a caption that is about the same thing
RANK_OFFSET = 20  # in rank fusion: how little the very first places count above the next ones
WEIGHTS = {"subject": 6.0, "text": 1.5, "custom": 2.0}  # by modality; the histograms count 1 each


@dataclass(frozen=True, eq=False)
class Found:
    images: Indices  # best first
    exact: int = 0  # how many at the front hold the very words, in their caption or their file name


class Searcher:
    """Make it and call it in a worker."""

    def __init__(self, analysis: "Analysis") -> None:
        self._analysis = analysis
        self._index = index_of(analysis.collection)
        self._files = [_folded(picture.file) for picture in analysis.collection.pictures]

    def warm_up(self, progress: Progress) -> None:
        """Load what the first searches would wait for. Nothing is downloaded."""
        for name in self._analysis.sources:
            progress.check()
            self._analysis.neighbours(name)
        if "meaning" in self._analysis.sources and is_ready("meaning"):
            self._nearness("picture", progress)

    def text(self, query: str, progress: Progress) -> Found:
        """Images with all the words, then those with the text in their path, then those of like meaning."""
        query = query.strip()[:LONGEST_QUERY]
        if not query:
            return Found(np.zeros(0, np.int32))
        hits, nearness = self._word_hits(query), self._nearness(query, progress)
        worded = np.flatnonzero(hits)
        worded = worded[np.argsort(-(np.log(hits[worded]) / 10 + nearness[worded]), kind="stable")]
        needle = _folded(query)
        named = np.array([image for image, file in enumerate(self._files) if needle in file], np.int32)
        exact = np.concatenate([worded, named[hits[named] == 0]])
        least = max(RELATED, 0.6 * float(nearness.max()))
        nearness[exact] = 0
        related = _best(nearness, MOST_BY_MEANING)
        return Found(np.concatenate([exact, related[nearness[related] >= least]]).astype(np.int32), len(exact))

    def similar(self, images: ArrayLike, sources: Sequence[str] | None = None) -> Found:
        """The images themselves, then those high in their neighbour lists under these sources."""
        chosen = np.asarray(images, np.int32)
        asking = chosen[:: len(chosen) // 200 + 1]
        votes = self._votes({name: self._analysis.neighbours(name)[asking, 1:] for name in self._among(sources)})
        votes[chosen] = 0
        return Found(np.concatenate([chosen, _best(votes, MOST_SIMILAR)]))

    def like_file(self, path: Path, progress: Progress, sources: Sequence[str] | None = None) -> Found:
        """Images like one that need not be in the collection."""
        from msnn_gui.collection.images.thumbnails import thumbnail_of

        pixels = thumbnail_of(path)
        views = {name: view for name in self._analysis.sources if (view := self._analysis.query(name, pixels))}
        names = [name for name in self._among(sources) if name in views]
        if not names:
            raise UserError("None of the chosen sources can compare a picture from outside. Tick a visual source.")
        rankings = {}
        for name in names:
            similarity = self._analysis.view(name).similarity(views[name])
            rankings[name] = _best(similarity, MOST_SIMILAR, above=-np.inf)[None]
        return Found(_best(self._votes(rankings), MOST_SIMILAR))

    def _among(self, sources: Sequence[str] | None) -> list[str]:
        return [name for name in self._analysis.sources if sources is None or name in sources]

    def _votes(self, rankings: dict[str, Indices]) -> NDArray[np.float64]:
        """Reciprocal rank fusion, as the sources' similarities are on scales that cannot be compared."""
        votes = np.zeros(len(self._files))
        for name, ranked in rankings.items():
            rows, ranks = np.nonzero(ranked >= 0)
            weights = WEIGHTS.get(describe(name).modality, 1.0) / (RANK_OFFSET + ranks)
            votes += np.bincount(ranked[rows, ranks], weights, len(votes))
        return votes

    def _word_hits(self, query: str) -> NDArray[np.float64]:
        """For each image, how often its caption has the query's rarest word: 0 unless it has them all."""
        asked = _asked(query)
        if not asked:
            return np.zeros(len(self._files))
        counts = (self._index.having(word, prefix=word == asked[-1]) for word in set(asked))
        return np.array([np.bincount(images, times, len(self._files)) for images, times in counts], float).min(axis=0)

    def _nearness(self, query: str, progress: Progress) -> NDArray[np.float32]:
        if "meaning" in self._analysis.sources:
            meaning = self._analysis.query("meaning", text=query, progress=progress)
            if meaning is not None and meaning.present.all():
                return np.maximum(self._analysis.view("meaning").similarity(meaning), 0)
        return np.zeros(len(self._files), np.float32)


def is_named(name: str, query: str) -> bool:
    """Whether a cluster's name has all the words of a query, of which the last may be unfinished."""
    keys, asked = [key_of(word) for word in words(name)], [key_of(word) for word in _asked(query[:LONGEST_QUERY])]
    return bool(asked) and set(asked[:-1]) <= set(keys) and any(key.startswith(asked[-1]) for key in keys)


def _asked(query: str) -> list[str]:
    return [word for word in words(query) if word not in STOP_WORDS] or words(query)


def _best(values: np.ndarray, most: int, above: float = 0) -> Indices:
    top = np.flatnonzero(values > above)
    if len(top) > most:
        top = np.sort(top[np.argpartition(-values[top], most)[:most]])
    return top[np.argsort(-values[top], kind="stable")].astype(np.int32)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
