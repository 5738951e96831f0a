"""Finding images by a description, and by likeness to examples.

Each kind of evidence adds to one score for each image, in logits. An image is relevant if its score is above 0.
"""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import regex
from numpy.typing import ArrayLike, NDArray

from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats
from msnn_gui.errors import UserError
from msnn_gui.explore.fields import images_with_values
from msnn_gui.explore.likeness import likeness
from msnn_gui.explore.naming.picture_words import described_by, picture_words
from msnn_gui.explore.vocabulary import vocabulary
from msnn_gui.models.siglip import LOGIT_SCALE
from msnn_gui.progress import Progress
from msnn_gui.sources.catalogue import TEXT, describe
from msnn_gui.sources.terms import STOP_WORDS, key_of, terms, words
from msnn_gui.sources.words import CaptionIndex, index_of

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis

LONGEST_QUERY = 500
MOST_EXCLUDED = 5
MOST_EXAMPLES = 200

_EXCLUDED = regex.compile(r'(?<!\S)-(?:["“„]([^"“”]+)["“”]?|(\p{L}\S*))')
_CODE = regex.compile(r"\P{L}*|\S*(?:\d{3}|[_/\\]|\.\w{3,4}\b)\S*")
_SEAMS = regex.compile(r"(?<=\p{Ll})(?=\p{Lu})|(?<=\p{L})(?=\d)|(?<=\d)(?=\p{L})")

PRESENT = 11.5  # what some image must reach with all its evidence, or what is described is not there
WEAKEST = 9.0  # the scaled cosine of the least relevant picture
BELOW_BEST = 4.0  # and how far it may be below that of the fifth best
KINDS_GAIN = 4.0  # for being a kind of what is asked for
WORDS_GAIN = 2.0  # for having all the words; for some of them, by the square of their share
MEANING_GAIN = 6.0  # for each unit of cosine above UNRELATED
UNRELATED = 0.3
PARAPHRASE = 0.75
NO_PICTURE = -0.9  # stands in for the picture's evidence, so that a caption's meaning must pass a cosine of 0.45
ALIKE = 0.5  # the likeness at which Find similar ends
REORDERING = 4  # examples change the order more than they change what is relevant
EXAMPLE_GAIN = 4.0  # for each unit of likeness above that


@dataclass(frozen=True, eq=False)
class Found:
    scores: Floats  # for each image; -inf if it is ruled out
    improving: bool = False  # the pictures are still being read

    @cached_property
    def images(self) -> Indices:
        """The relevant ones, best first."""
        return self.best(int((self.scores > 0).sum()))

    def best(self, count: int) -> Indices:
        """The best so many, relevant or not."""
        count = min(count, int(np.isfinite(self.scores).sum()))
        if count <= 0:
            return np.zeros(0, np.int32)
        top = np.flatnonzero(self.scores >= np.partition(self.scores, -count)[-count])
        return top[np.argsort(-self.scores[top], kind="stable")[:count]].astype(np.int32)

    def led_by(self, images: Indices) -> "Found":
        """With these first, in their order."""
        scores = self.scores.copy()
        scores[images] = max(scores.max(), 0) + np.linspace(2, 1, len(images))
        return Found(scores, self.improving)

    def among(self, images: Indices) -> "Found":
        scores = np.full_like(self.scores, -np.inf)
        scores[images] = self.scores[images]
        return Found(scores, self.improving)


class Searcher:
    """Make it and call it in a worker."""

    def __init__(self, analysis: "Analysis") -> None:
        self._analysis = analysis
        self._count = len(analysis.collection.pictures)
        self._pictures = described_by(analysis)
        self._query = lru_cache(256)(lambda name, text: analysis.query(name, text=text))

    @property
    def sees_pictures(self) -> bool:
        """Whether descriptions are compared with the pictures themselves."""
        return self._pictures is not None

    def warm_up(self) -> None:
        """Load what the first search would wait for."""
        self.text("picture 1", Progress())

    def text(self, query: str, progress: Progress, more: Sequence[int] = (), less: Sequence[int] = ()) -> Found:
        """`-word` or `-"some words"` rules images out. `more` and `less` are images that were, or were not, meant."""
        query = query[:LONGEST_QUERY]
        excluded = ["".join(forms) for forms in _EXCLUDED.findall(query)][:MOST_EXCLUDED]
        wanted = " ".join(_EXCLUDED.sub("", query).split())
        scores = self._scores(wanted) if wanted else np.full(self._count, 1 if excluded else -np.inf, np.float32)
        for word in excluded:
            progress.check()
            scores[self._has(word, wanted)] = -np.inf
        progress.check()
        improving = self._pictures in self._analysis.estimated or not (self._pictures or self._analysis.complete)
        return Found(self._refined(scores, more, less), improving)

    def similar(self, images: ArrayLike, sources: Sequence[str] | None = None, less: Sequence[int] = ()) -> Found:
        """The images themselves, then those like them under these sources."""
        chosen = np.asarray(images, np.int32)
        if not len(chosen):
            return Found(np.full(self._count, -np.inf, np.float32))
        scores = self._refined(EXAMPLE_GAIN * (self._likeness(chosen, sources) - ALIKE), (), less)
        return Found(scores).led_by(chosen)

    def like_file(
        self,
        path: Path,
        progress: Progress,
        sources: Sequence[str] | None = None,
        more: Sequence[int] = (),
        less: Sequence[int] = (),
    ) -> Found:
        """Images like one that need not be in the collection."""
        from msnn_gui.collection.images.thumbnails import thumbnail_of

        pixels = thumbnail_of(path)
        views = {name: self._analysis.query(name, pixels=pixels, progress=progress) for name in self._among(sources)}
        if not (examples := {name: view for name, view in views.items() if view is not None}):
            raise UserError("None of the chosen sources can compare a picture from outside. Tick a visual source.")
        return Found(self._refined(EXAMPLE_GAIN * (likeness(self._analysis, examples) - ALIKE), more, less))

    def _scores(self, text: str) -> Floats:
        share = self._share_of_words(text)
        # The models find something in any text, so they are not asked about a file's name or a number.
        is_code = _CODE.fullmatch(text)
        logits = None if is_code else self._logits(text)
        meant = np.zeros(self._count) if is_code else self._meant(text)
        scores = (MEANING_GAIN * np.maximum(meant - UNRELATED, 0) + WORDS_GAIN * share**2).astype(np.float32)
        if logits is None:
            scores += NO_PICTURE
        else:
            scores += logits + KINDS_GAIN * self._kinds_of(text)
            scores -= _bar(logits) if scores.max() >= PRESENT else PRESENT
        # What says the very thing is always relevant, and the other evidence only orders it.
        said = (share == 1) | (meant > PARAPHRASE)
        scores[said] = np.logaddexp(scores[said], 0) + 1e-3
        unfinished = self._begun(text)
        scores[unfinished] = np.maximum(scores[unfinished], 1e-4)
        return scores

    def _logits(self, text: str) -> Floats | None:
        asked = self._query(self._pictures, text) if self._pictures else None
        return None if asked is None else LOGIT_SCALE * self._analysis.view(self._pictures or "").similarity(asked)

    def _kinds_of(self, text: str) -> Floats | float:
        """A picture of a cow is not very near to "animals", but the vocabulary knows that it shows one."""
        word = _broad_words().get(tuple(terms(text)))
        known = None if word is None else picture_words(self._analysis, self._analysis.store.cache)
        return known.share_of(word) if known and word is not None else 0.0

    def _meant(self, text: str) -> Floats:
        """The cosine between what the text and each caption mean."""
        nearest = np.zeros(self._count, np.float32)
        for name in self._analysis.sources:
            is_embedding = describe(name).asked_by == (TEXT,) and not self._analysis.view(name).is_sparse
            if is_embedding and (asked := self._query(name, text)):
                nearest = np.maximum(nearest, self._analysis.view(name).similarity(asked))
        return nearest

    def _share_of_words(self, text: str) -> Floats:
        """The share of the text's words that are in each image's caption, path or fields."""
        collection, asked = self._analysis.collection, set(_asked(text))
        found = np.zeros((max(len(asked), 1), self._count), bool)
        for has, word in zip(found, asked, strict=False):
            has[index_of(collection).having(word)[0]] = has[self._paths.having(word)[0]] = True
            has[images_with_values(collection.fields, word)] = True
        if len(asked) > 1:  # a date has several words
            found[:, images_with_values(collection.fields, text)] = True
        if not text.replace(" ", "").isalpha():  # such as "IMG_20" or "trip/5"
            found[:, self._in_path(text)] = True
        return found.mean(axis=0, dtype=np.float32)

    def _begun(self, text: str) -> NDArray[np.bool_]:
        """The images that would match if the last word were finished. "car" is finished, so it finds no "Carolina"."""
        index, asked = index_of(self._analysis.collection), _asked(text)
        begun = np.zeros(self._count, bool)
        if asked and key_of(asked[-1]) not in index.columns and key_of(asked[-1]) not in _everyday_keys():
            begun[index.having(asked[-1], prefix=True)[0]] = True
            if len(asked) > 1 and begun.any():
                begun &= self._share_of_words(" ".join(asked[:-1])) == 1
            begun[self._in_path(text)] = True
        return begun

    def _has(self, word: str, wanted: str) -> NDArray[np.bool_]:
        """Among pictures of what is wanted, those that the word describes better still: "red bus" against "bus"."""
        plain, with_word = (self._logits(wanted), self._logits(f"{word} {wanted}")) if wanted else (None, None)
        if plain is None or with_word is None:
            return (self._share_of_words(word) == 1) if wanted else self._scores(word) > 0
        return (self._share_of_words(word) == 1) | (with_word > plain)

    def _refined(self, scores: Floats, more: Sequence[int], less: Sequence[int]) -> Floats:
        """Raise what is like `more`, and lower what is more like one of `less` than like the other best results."""
        if not len(more) and not len(less):
            return scores
        sources = [name for name in self._analysis.sources if describe(name).modality == "subject"] or None
        scores[list(less)] = -np.inf
        if len(more):
            raised = EXAMPLE_GAIN * np.maximum(self._likeness(more, sources) - ALIKE, 0)
            scores += raised * np.where(scores + raised > 0, REORDERING, 1)
            scores[list(more)] = max(scores.max(), 0) + 1
        if len(less) and len(best := Found(scores).best(10)):
            unwanted = np.max([self._likeness([image], sources) for image in less[-20:]], axis=0)
            lowered = 3 * EXAMPLE_GAIN * np.maximum(unwanted - np.maximum(self._likeness(best, sources), ALIKE / 2), 0)
            lowered[list(more)] = 0
            scores -= lowered
        return scores

    def _likeness(self, images: Sequence[int] | Indices, sources: Sequence[str] | None) -> Floats:
        some = np.asarray(images)[:: len(images) // MOST_EXAMPLES + 1]
        return likeness(self._analysis, {name: self._analysis.view(name).take(some) for name in self._among(sources)})

    def _among(self, sources: Sequence[str] | None) -> list[str]:
        return [name for name in self._analysis.sources if sources is None or name in sources]

    def _in_path(self, text: str) -> list[int]:
        needle = _folded(text)
        return [image for image, file in enumerate(self._files) if needle in file]

    @cached_property
    def _files(self) -> list[str]:
        return [_folded(picture.file) for picture in self._analysis.collection.pictures]

    @cached_property
    def _paths(self) -> CaptionIndex:
        return CaptionIndex([_SEAMS.sub(" ", picture.file) for picture in self._analysis.collection.pictures])


def is_named(name: str, query: str) -> bool:
    """Whether a name has all the words of a query, of which the last may be unfinished."""
    keys, asked = list(map(key_of, words(name))), list(map(key_of, _asked(query[:LONGEST_QUERY])))
    return bool(asked) and set(asked[:-1]) <= set(keys) and any(key.startswith(asked[-1]) for key in keys)


def _bar(logits: Floats) -> float:
    """Where relevance ends. It follows the fifth best, as one picture of the written word can be far above the rest."""
    rank = min(5, len(logits))
    return max(WEAKEST, np.partition(logits, -rank)[-rank] - BELOW_BEST)


@cache
def _broad_words() -> dict[tuple[str, ...], int]:
    words = vocabulary().words
    broad = sorted({word.broader for word in words if word.is_shown} - {-1})
    return {tuple(terms(form)): number for number in broad for form in (words[number].singular, words[number].plural)}


@cache
def _everyday_keys() -> frozenset[str]:
    return frozenset(key_of(word.singular) for word in vocabulary().words)


def _asked(query: str) -> list[str]:
    return [word for word in words(query) if word.lower() not in STOP_WORDS] or words(query)


def _folded(text: str) -> str:
    return unicodedata.normalize("NFC", text).casefold()
