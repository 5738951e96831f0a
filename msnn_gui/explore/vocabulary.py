"""The everyday words that name pictures, with a text vector for each. vocabulary.txt is the list."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np
from scipy.sparse import csr_array
from xxhash import xxh3_64_hexdigest

from msnn_gui.clustering.view import Floats, View

WORDS_FILE = Path(__file__).with_suffix(".txt")
VECTORS_FILE = Path(__file__).with_suffix(".npz")
SUBJECT = "subject"

_ENTRY = re.compile(r"(?P<marks>[~=]*)(?P<word>[^/(]+?)(?:/(?P<plural>.+?))?(?P<sense> \(.*\))?")


@dataclass(frozen=True, slots=True)
class Word:
    singular: str
    plural: str  # outside the subjects, a template such as "{} at night"
    prompt: str  # what the text model is given
    facet: str  # "subject", "colour", "setting", "kind" or "number"
    broader: int = -1
    is_shown: bool = True  # else it only counts towards its broader word


class Vocabulary:
    def __init__(self, words: Sequence[Word]) -> None:
        self.words = words

    @cached_property
    def vectors(self) -> Floats:
        """Words × features, of unit length."""
        stored = stored_vectors()
        return View(np.array([stored[word.prompt] for word in self.words]), "cosine").rows

    @cached_property
    def fingerprint(self) -> str:
        return xxh3_64_hexdigest(self.vectors.tobytes())

    @cached_property
    def facets(self) -> dict[str, slice]:
        names = [word.facet for word in self.words]
        return {name: slice(names.index(name), names.index(name) + names.count(name)) for name in dict.fromkeys(names)}

    @cached_property
    def lineages(self) -> list[tuple[int, ...]]:
        """For each word: itself, then ever broader ones."""
        found: list[tuple[int, ...]] = []
        for number, word in enumerate(self.words):
            found.append((number, *(found[word.broader] if word.broader >= 0 else ())))
        return found

    @cached_property
    def broadening(self) -> csr_array:
        """Words × words: multiplying shares by it adds each to those of its broader words."""
        rows, columns = zip(*((lineage[0], word) for lineage in self.lineages for word in lineage), strict=True)
        return csr_array((np.ones(len(rows), np.float32), (rows, columns)))

    def number_of(self, singular: str) -> int:
        return [word.singular for word in self.words].index(singular)


@cache
def vocabulary() -> Vocabulary:
    return Vocabulary(parse(WORDS_FILE.read_text(encoding="utf-8")))


def parse(text: str) -> list[Word]:
    words: list[Word] = []
    numbers: dict[str, int] = {}
    facet = SUBJECT
    for line in text.splitlines():
        if line.startswith("["):
            facet = line.strip("[]")
        elif not line or line.startswith("#"):
            continue
        elif facet != SUBJECT:
            shown, asked = line.split(" = ")
            words.append(Word(shown, shown, asked, facet))
        else:
            head, entries = line.split(": ")
            if head not in numbers:
                words.append(_subject(head, -1))
                numbers[words[-1].singular] = len(words) - 1
                head = words[-1].singular
            broader = numbers[head]
            for entry in entries.split(", "):
                words.append(_subject(entry, broader))
                numbers.setdefault(words[-1].singular, len(words) - 1)
    return words


def _subject(entry: str, broader: int) -> Word:
    match = _ENTRY.fullmatch(entry)
    assert match, entry
    marks, word = match["marks"], match["word"]
    is_counted = not marks
    article = ("an " if re.match("[aeio]|u(?!ni|k)|hour", word.lower()) else "a ") if is_counted else ""
    plural = match["plural"] or (_plural(word) if is_counted else word)
    # No "a photo of": after it the model reads "mustard" or "tweed" as the name of a pet.
    prompt = article + word + (match["sense"] or "")
    return Word(word, plural, prompt, SUBJECT, broader, "=" not in marks)


def _plural(word: str) -> str:
    if re.search("[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if re.search("(s|x|z|ch|sh)$", word) else "s")


def stored_vectors() -> dict[str, Floats]:
    """By prompt. They are kept as 8-bit differences from their mean, which is most of each."""
    with np.load(VECTORS_FILE) as stored:
        vectors = stored["mean"] + stored["steps"] * stored["scales"][:, None]
        return dict(zip(stored["prompts"].tolist(), vectors, strict=True))
