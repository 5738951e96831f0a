"""The words of the captions: which images have a word, and which words set some images apart."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.sparse import csr_array

from msnn_gui.clustering.result import Indices, flatten
from msnn_gui.collection.model import Collection
from msnn_gui.sources.terms import STOP_WORDS, stem, words

SAMPLE = 48  # members that stand for a cluster
LEAST_SHARE = 0.2  # of a cluster's captions, for a word to describe it
LEAST_LIFT = 1.1  # how much commoner than among all images the word must be there
# Words that may well set a cluster apart, and still say nothing as its name.
_FILLER = STOP_WORDS.union(
    """image images photo photos photograph picture pictures jpg jpeg png img dsc view close closeup shot background
    foreground front next near behind beside around through along across above below against inside outside side top
    between seen one two three four five several many other another each both all no not i my we our you your me us so
    than then can will what where when how about also just like large small big little looking looks sitting sits
    standing stands holding holds wearing wears riding rides posing poses laying lying parked
    der die das den dem ein eine einem einer und mit auf im von le la les un une des du de et en sur dans avec el los
    las una y con del il di e da che um uma em com het een van met op""".split()  # noqa: SIM905
)
_SINGULARS = {
    "men": "man", "women": "woman", "children": "child", "mice": "mouse", "geese": "goose", "feet": "foot",
    "teeth": "tooth", "oxen": "ox", "leaves": "leaf", "wolves": "wolf", "calves": "calf", "knives": "knife",
    "shelves": "shelf", "loaves": "loaf", "cacti": "cactus",
}  # fmt: skip


@dataclass(frozen=True)
class Term:
    word: str
    inside: float  # the share of the set's captions that have it
    outside: float  # the share of all captions
    weight: float


@lru_cache(maxsize=1 << 16)
def key_of(word: str) -> str:
    """The same for a word with or without its Latin accents and its English plural."""
    return stem(_SINGULARS.get(word) or re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word)))


@lru_cache(maxsize=1)
def index_of(collection: Collection) -> "CaptionIndex":
    """Names, evidence and search share one index. The first call takes a second for 100,000 captions."""
    return CaptionIndex([picture.caption for picture in collection.pictures])


class CaptionIndex:
    def __init__(self, captions: Sequence[str]) -> None:
        forms: Counter[str] = Counter()
        numbers: dict[str, int] = defaultdict(lambda: len(numbers))
        rows = []
        for caption in captions:
            forms.update(written := words(caption))
            rows.append(np.array([numbers[word] for word in written], np.int32))
        self._keys = sorted({key_of(word) for word in forms})
        self._column = {key: column for column, key in enumerate(self._keys)}
        self._words = [""] * len(self._keys)
        for word in sorted(forms, key=forms.__getitem__):  # the commonest form is set last
            self._words[self._column[key_of(word)]] = word
        numbered, images = flatten(rows)
        stream = np.array([self._column[key_of(word)] for word in numbers], np.int32)[numbered]
        counts = csr_array((np.ones(len(stream), np.float32), (images, stream)), (len(rows), len(self._keys)))

        self.captioned = np.diff(counts.indptr) > 0
        self._postings = counts.tocsc()
        self._share = np.diff(self._postings.indptr) / max(self.captioned.sum(), 1)
        telling = np.array([_is_telling(word) for word in self._words], bool)
        # In lists of keywords, which have no small words, standing together means nothing.
        is_prose = 20 * sum(forms[word] for word in _FILLER) > len(stream) or 2 * sum(map(str.isascii, forms)) < len(
            forms
        )
        self._phrases = _phrases(stream, images, telling) if is_prose else set()
        self._counts = csr_array(counts.multiply(telling[None]))
        self._counts.eliminate_zeros()
        self._mean = self._counts.sum(axis=0) / max(self.captioned.sum(), 1)

    def having(self, word: str, prefix: bool = False) -> tuple[Indices, np.ndarray]:
        """The images whose captions have the word, and how often. With `prefix`, an unknown word may be unfinished."""
        key = key_of(word)
        first = bisect_left(self._keys, key)
        last = first + 1 if key in self._column else bisect_left(self._keys, key + "\uffff") if prefix else first
        span = slice(self._postings.indptr[first], self._postings.indptr[last])
        return self._postings.indices[span], self._postings.data[span]

    def is_phrase(self, first: str, second: str) -> bool:
        """Whether the words usually stand together in this order, like "polar bear"."""
        return (self._column.get(key_of(first)), self._column.get(key_of(second))) in self._phrases

    def distinguishing(self, sets: Sequence[Indices], most: int) -> list[list[Term]]:
        """For each set, best first, the words that are common in its captions and rarer elsewhere."""
        members, owners = flatten([sample(members) for members in sets])
        sizes = np.maximum(np.bincount(owners, self.captioned[members], len(sets)), 2)
        rows = self._counts[members]
        # One product gives both sums: how many captions have the word (real part), and how often it occurs.
        packed = csr_array((1 + 1j * rows.data, rows.indices, rows.indptr), rows.shape)
        gather = csr_array((np.ones(len(owners)), (owners, np.arange(len(owners)))), (len(sets), len(owners)))
        sums = (gather @ packed).tocoo()
        common = sums.data.real >= np.maximum(LEAST_SHARE * sizes[sums.row], 2)
        common &= sums.data.imag > LEAST_LIFT * sizes[sums.row] * self._mean[sums.col] * self.captioned.mean()
        owner, column, totals = sums.row[common], sums.col[common], sums.data[common]
        inside, rate = totals.real / sizes[owner], totals.imag / sizes[owner]
        # Being common inside counts for more than being rare outside, or "foals" would beat "horses".
        weight = np.sqrt(inside * rate) * np.log1p(np.log(np.maximum(rate / self._mean[column], 1.02)))
        order = np.lexsort((column, -weight, owner))
        order = order[np.arange(len(order)) - np.searchsorted(owner[order], owner[order]) < 2 * most]
        found: list[list[Term]] = [[] for _ in sets]
        columns = (owner, column, inside, self._share[column], weight)
        for position, term, *figures in zip(*(values[order].tolist() for values in columns), strict=True):
            found[position].append(Term(self._words[term], *figures))
        return [_stitched(terms)[:most] for terms in found]


def _is_telling(word: str) -> bool:
    return (len(word) > 1 or not word.isascii()) and len(word) <= 30 and not word.isdigit() and word not in _FILLER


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


def _phrases(stream: Indices, images: np.ndarray, telling: np.ndarray) -> set[tuple[int, int]]:
    adjacent = (images[:-1] == images[1:]) & telling[stream[:-1]] & telling[stream[1:]]
    keys, counts = np.unique((stream[:-1].astype(np.int64) * len(telling) + stream[1:])[adjacent], return_counts=True)
    first, second = np.divmod(keys, max(len(telling), 1))
    totals = np.bincount(stream, minlength=len(telling))
    usual = counts >= np.maximum(0.4 * np.minimum(totals[first], totals[second]), 2)
    return set(zip(first[usual].tolist(), second[usual].tolist(), strict=True))
