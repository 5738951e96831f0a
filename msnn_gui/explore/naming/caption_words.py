"""The words of the captions that set some images apart from the rest."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from msnn_gui.clustering.result import Indices, flatten
from msnn_gui.collection.model import Collection
from msnn_gui.explore.naming.small_words import small_words
from msnn_gui.sources.terms import key_of, words
from msnn_gui.sources.words import index_of

SAMPLE = 48  # members that stand for a cluster
LEAST_SHARE = 0.2  # of a cluster's captions, for a word to describe it
LEAST_LIFT = 1.25  # how much commoner than among all images the word must be there
LEAST_SIGNIFICANCE = 3.0  # and by how many standard deviations
# Every credit has a colon or one of these, which spares most captions the slow search.
_CREDIT_WORDS = "© c copyright rights rechte droits courtesy under cc by von par por credit".split()  # noqa: SIM905
_CREDIT = re.compile(
    r"(?:©|\(c\)|\b(?:copyright|all rights reserved|alle rechte|tous droits|courtesy of|licen[cs]ed? under|cc[ -]by)\b"
    r"|\b(?:photo|foto|image|picture)\w* (?:by|von|par|por|credit)\b|\b(?:photo|foto|bild|cr[eé]dit|source)\w* ?:)"
    r"(?:\b\w\.|\.\w|[^.;|)\n])*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Term:
    word: str
    inside: float  # the share of the set's captions that have it
    outside: float  # the share of all captions
    weight: float


@lru_cache(maxsize=1)
def caption_words(collection: Collection) -> "CaptionWords":
    return CaptionWords(collection)


class CaptionWords:
    def __init__(self, collection: Collection) -> None:
        self._index = index = index_of(collection)
        self.captioned = index.captioned
        totals = index.counts.sum(axis=0)
        small = small_words(dict(zip(index.keys, totals.tolist(), strict=False)))
        is_small = np.array([key in small for key in index.keys or [""]], bool)
        telling = np.array(list(map(_is_word, index.forms)), bool) & ~is_small
        marked = np.array([":" in picture.caption for picture in collection.pictures], bool)
        for word in _CREDIT_WORDS:
            marked[index.having(word)[0]] = True
        credits = _CREDIT.findall("\n".join(collection.pictures[image].caption for image in np.flatnonzero(marked)))
        for key, count in Counter(map(key_of, words(" ".join(credits)))).items():
            if key in index.columns and 2 * count > totals[index.columns[key]]:
                telling[index.columns[key]] = False
        # In lists of keywords, which have no small words, standing together means little.
        self._usually = 0.4 if 20 * totals[is_small].sum() > totals.sum() else 0.9
        self._pairs, self._pictures = _pairs(index.stream, index.images, telling), collection.pictures
        self._counts = csr_array(index.counts.multiply(telling[None]))
        self._counts.eliminate_zeros()
        self._rate = totals / max(self.captioned.sum(), 1)

    def phrase(self, first: Term, second: Term, size: int) -> str:
        """The words as they are written, like "polar bear", if they stand so usually or in a set of this size."""
        keys = key_of(first.word), key_of(second.word)
        count, share, image = self._pairs.get(tuple(map(self._index.columns.get, keys)), (0, 0, 0))
        if share < self._usually and count < 0.8 * size * max(first.inside, second.inside):
            return ""
        return _as_written(self._pictures[image].caption, keys)

    def distinguishing(self, sets: Sequence[Indices], most: int) -> list[list[Term]]:
        """For each set, best first, the words that are common in its captions and clearly rarer elsewhere."""
        members, owners = flatten([sample(members) for members in sets])
        rows = self._counts[members]
        # One product gives both sums: how many captions have the word (real part), and how often it occurs.
        packed = csr_array((1 + 1j * rows.data, rows.indices, rows.indptr), rows.shape)
        gather = csr_array((np.ones(len(owners)), (owners, np.arange(len(owners)))), (len(sets), len(owners)))
        sums = (gather @ packed).tocoo()
        sizes = np.bincount(owners, self.captioned[members], len(sets))
        common = sums.data.real >= np.maximum(LEAST_SHARE * sizes[sums.row], 2)
        owner, column, totals = sums.row[common], sums.col[common], sums.data[common]

        # Against drawing as many images at random, with or without captions.
        count, drawn = len(self.captioned), np.bincount(owners, minlength=len(sets))[owner]
        chance = self._index.frequencies[column] / count
        spread = np.sqrt(drawn * chance * (1 - chance) * (1 - drawn / count))
        apart = totals.real > np.maximum(LEAST_LIFT * drawn * chance, drawn * chance + LEAST_SIGNIFICANCE * spread)
        owner, column, totals = owner[apart], column[apart], totals[apart]

        inside, rate = totals.real / sizes[owner], totals.imag / sizes[owner]
        # Being common inside counts for more than being rare outside, or "foals" would beat "horses".
        weight = np.sqrt(inside * rate) * np.log1p(np.log(np.maximum(rate / self._rate[column], 1.02)))
        order = np.lexsort((column, -weight, owner))
        order = order[np.arange(len(order)) - np.searchsorted(owner[order], owner[order]) < 2 * most]
        found: list[list[Term]] = [[] for _ in sets]
        columns = (owner, column, inside, self._index.frequencies[column] / self.captioned.sum(), weight)
        for position, term, *figures in zip(*(values[order].tolist() for values in columns), strict=True):
            found[position].append(Term(self._index.forms[term], *figures))
        return [_stitched(terms)[:most] for terms in found]


@lru_cache(maxsize=1 << 14)
def _as_written(caption: str, keys: tuple[str, str]) -> str:
    for before, after in pairwise(words(caption)):
        if (key_of(before), key_of(after)) == keys:
            written = re.search(rf"(?:\b\w+-)?{re.escape(before)}[ -]{re.escape(after)}", caption)
            if written:  # a capital that the second word lacks only began a sentence
                return written[0] if after.istitle() else written[0].lower()
    return ""


def _is_word(word: str) -> bool:
    return (len(word) > 1 or not word.isascii()) and len(word) <= 30 and not word.isdigit()


def _stitched(terms: list[Term]) -> list[Term]:
    """Scripts without spaces are indexed by characters and their pairs. Join those that overlap into words again."""
    joined: list[Term] = []
    for term in terms:
        piece = term.word
        unspaced = len(piece) <= 2 and piece.upper() == piece.lower()
        for position, earlier in enumerate(joined if unspaced else ()):
            word = earlier.word
            if piece in word:
                break
            if word[-1] == piece[0] or word[0] == piece[-1]:
                longer = word + piece[1:] if word[-1] == piece[0] else piece[:-1] + word
                joined[position] = replace(earlier, word=longer)
                break
        else:
            joined.append(term)
    return [term for term in joined if len(term.word) > 1 or sum(term.word in other.word for other in joined) == 1]


def sample(members: Indices) -> Indices:
    return members[:: len(members) // SAMPLE + 1]


def _pairs(stream: Indices, images: Indices, telling: np.ndarray) -> dict[tuple, tuple[int, float, int]]:
    """For words that stand together: how often, the share of the rarer one's uses, and an image that has them."""
    places = np.flatnonzero((images[:-1] == images[1:]) & telling[stream[:-1]] & telling[stream[1:]])
    pairs = stream[places].astype(np.int64) * len(telling) + stream[places + 1]
    _, examples, counts = np.unique(pairs, return_index=True, return_counts=True)
    places, totals = places[examples], np.bincount(stream, minlength=len(telling))
    shares = counts / np.minimum(totals[stream[places]], totals[stream[places + 1]])
    kept = (counts >= 2) & (shares >= 0.05)
    columns = (each[kept].tolist() for each in (stream[places], stream[places + 1], counts, shares, images[places]))
    return {(first, second): (count, share, image) for first, second, count, share, image in zip(*columns, strict=True)}
