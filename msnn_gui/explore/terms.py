"""The words of the captions: which images have a word, and which words set some images apart."""

import re
import unicodedata
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.model import Collection

SAMPLE = 48  # members that stand for a cluster
LEAST_SHARE = 0.2  # of a cluster's captions, for a word to describe it
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_MARKS = "\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff"
_TOKEN = re.compile(f"(?=([{_UNSPACED}]{{2}}))|((?:(?![{_UNSPACED}])[^\\W_]|[{_MARKS}])+|[,;.|\n])")
_IRREGULAR = {"men": "man", "women": "woman", "children": "child", "buses": "bus", "busses": "bus", "leaves": "leaf"}
_FILLER = {"image", "photo", "photograph", "picture", "jpg", "jpeg", "png", "img", "dsc"}


@dataclass(frozen=True)
class Term:
    word: str
    inside: float  # the share of the set's captions that have it
    outside: float  # the share of all captions
    weight: float


@lru_cache(maxsize=1 << 16)
def stem(word: str) -> str:
    """One key for a word with or without its Latin accents and its English plural."""
    word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word.casefold()))
    word = _IRREGULAR.get(word, word)
    if len(word) > 4 and word.endswith("ies"):
        return word[:-3] + "y"
    if word.endswith(("ches", "shes", "sses", "xes")):
        return word[:-2]
    return word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us", "is")) else word


def tokens(text: str) -> list[str]:
    """Words and the punctuation between phrases. A script without spaces gives every pair of characters."""
    return [pair or word for pair, word in _TOKEN.findall(unicodedata.normalize("NFKC", text).lower())]


@lru_cache(maxsize=1)
def terms_of(collection: Collection) -> "Terms":
    """Names, evidence and search share one index. The first call takes a second for 100,000 captions."""
    return Terms([picture.caption for picture in collection.pictures])


class Terms:
    def __init__(self, captions: Sequence[str]) -> None:
        from scipy.sparse import csr_array
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        forms: Counter[str] = Counter()
        numbers: dict[str, int] = defaultdict(lambda: len(numbers))
        rows = []
        for caption in captions:
            forms.update(words := tokens(caption))
            rows.append(np.array([numbers[word] for word in words], np.int32))
        self._stems = sorted({stem(word) for word in forms})
        self._column = {key: column for column, key in enumerate(self._stems)}
        self._words = [""] * len(self._stems)
        for word in sorted(forms, key=forms.__getitem__):  # the commonest form is set last
            self._words[self._column[stem(word)]] = word
        stream = np.array([self._column[stem(word)] for word in numbers], np.int32)[np.concatenate(rows)]
        images = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        counts = csr_array((np.ones(len(stream), np.float32), (images, stream)), (len(rows), len(self._stems)))

        self.captioned = np.diff(counts.indptr) > 0
        self.stop_words = (ENGLISH_STOP_WORDS - {"fire", "bill", "mill", "system"}) | _FILLER
        self._postings = counts.tocsc()
        self._share = np.diff(self._postings.indptr) / max(self.captioned.sum(), 1)
        telling = np.array([self._is_telling(word) for word in self._words], bool)
        self._phrases = _phrases(stream, images, telling)
        self._counts = csr_array(counts.multiply(telling[None]))
        self._counts.eliminate_zeros()
        self._mean = self._counts.sum(axis=0) / max(self.captioned.sum(), 1)

    def having(self, word: str, prefix: bool = False) -> tuple[Indices, np.ndarray]:
        """The images whose captions have the word, and how often. With `prefix`, an unknown word may be unfinished."""
        key = stem(word)
        first = bisect_left(self._stems, key)
        last = first + 1 if key in self._column else bisect_left(self._stems, key + "\uffff") if prefix else first
        span = slice(self._postings.indptr[first], self._postings.indptr[last])
        return self._postings.indices[span], self._postings.data[span]

    def is_phrase(self, first: str, second: str) -> bool:
        """Whether the words usually stand together in this order, like "polar bear"."""
        return (self._column[stem(first)], self._column[stem(second)]) in self._phrases

    def distinguishing(self, sets: Sequence[Indices], most: int) -> list[list[Term]]:
        """For each set, best first, the words that are common in its captions and rarer elsewhere."""
        from scipy.sparse import csr_array

        samples = [sample(members) for members in sets]
        members = np.concatenate([np.zeros(0, np.int32), *samples])
        owners = np.repeat(np.arange(len(sets)), [len(chosen) for chosen in samples])
        sizes = np.maximum(np.bincount(owners, self.captioned[members], len(sets)), 2)
        rows = self._counts[members]
        # One product gives both sums: how many captions have the word (real part), and how often it occurs.
        packed = csr_array((1 + 1j * rows.data, rows.indices, rows.indptr), rows.shape)
        gather = csr_array((np.ones(len(owners)), (owners, np.arange(len(owners)))), (len(sets), len(owners)))
        sums = (gather @ packed).tocoo()
        common = sums.data.real >= np.maximum(LEAST_SHARE * sizes[sums.row], 2)
        owner, column, totals = sums.row[common], sums.col[common], sums.data[common]
        inside, rate = totals.real / sizes[owner], totals.imag / sizes[owner]
        weight = np.sqrt(inside * rate) * np.log(rate / self._mean[column] + 0.1)
        order = np.lexsort((column, -weight, owner))
        order = order[np.arange(len(order)) - np.searchsorted(owner[order], owner[order]) < most]
        order = order[weight[order] > 0]
        found: list[list[Term]] = [[] for _ in sets]
        columns = (owner, column, inside, self._share[column], weight)
        for position, term, *figures in zip(*(values[order].tolist() for values in columns), strict=True):
            found[position].append(Term(self._words[term], *figures))
        return found

    def _is_telling(self, word: str) -> bool:
        return 1 < len(word) <= 30 and not word.isdigit() and not {word, stem(word)} & self.stop_words


def sample(members: Indices) -> Indices:
    return members[:: len(members) // SAMPLE + 1]


def _phrases(stream: Indices, images: np.ndarray, telling: np.ndarray) -> set[tuple[int, int]]:
    adjacent = (images[:-1] == images[1:]) & telling[stream[:-1]] & telling[stream[1:]]
    keys, counts = np.unique((stream[:-1].astype(np.int64) * len(telling) + stream[1:])[adjacent], return_counts=True)
    first, second = np.divmod(keys, max(len(telling), 1))
    totals = np.bincount(stream, minlength=len(telling))
    usual = counts >= np.maximum(0.4 * np.minimum(totals[first], totals[second]), 2)
    return set(zip(first[usual].tolist(), second[usual].tolist(), strict=True))
