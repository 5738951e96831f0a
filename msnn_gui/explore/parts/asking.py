"""Questions such as "horse + water" and "sky without buildings"."""

import re
from difflib import get_close_matches
from typing import NamedTuple

import numpy as np

from msnn_gui.contexts.kmeans import Indices
from msnn_gui.errors import UserError
from msnn_gui.explore.parts.folding import Parts
from msnn_gui.explore.parts.words import broad_words, part_words

_JOINTS = {**dict.fromkeys(("+", "with", "but"), True), **dict.fromkeys(("-", "−", "without", "no", "not"), False)}
_FILLERS = (",", "·", "&", "and", "or", "a", "an", "the", "on", "in")


class Question(NamedTuple):
    wanted: tuple[str, ...] = ()  # names of parts
    unwanted: tuple[str, ...] = ()

    def __str__(self) -> str:
        return " without ".join([" + ".join(self.wanted), *self.unwanted]).strip()

    def also(self, name: str, wanted: bool) -> "Question":
        having, lacking = (tuple(other for other in names if other != name) for names in self)
        return Question((*having, name), lacking) if wanted else Question(having, (*lacking, name))


def read_question(text: str, parts: Parts) -> Question:
    """A part goes by its name, its name before renaming, or any of its words, in the singular or the plural."""
    meanings = {word: name for name, words in part_words().items() for word in words} | {w: w for w in broad_words()}
    shown = dict(zip(parts.naming.names, (parts.names[part] for part in parts.of_features), strict=True))
    meanings = {word: shown.get(name, name) for word, name in meanings.items()} | shown
    meanings |= {name.casefold(): name for name in parts.names}
    known = "|".join(map(re.escape, sorted(meanings, key=len, reverse=True)))
    question, wanted = Question(), True
    for word, other in re.findall(rf"({known})(?:e?s)?(?!\w)|(\w+|\S)", " ".join(text.casefold().split())):
        if word:
            question = question.also(meanings[word], wanted)
        elif other in _JOINTS:
            wanted = _JOINTS[other]
        elif other not in _FILLERS:
            near = get_close_matches(other, parts.names, 1) or parts.names[:3]
            raise UserError(f"No part is called “{other}”. Try {' or '.join(f'“{name}”' for name in near)}.")
    if question == Question():
        raise UserError("Name some parts, such as “horse + water” or “sky without buildings”.")
    return question


def answer(question: Question, parts: Parts) -> Indices:
    """The images that have every wanted part and no unwanted one, those that show the wanted most clearly first."""
    images, scores = parts.regions.covered, np.ones(len(parts.regions.covered))
    for names, wanted in zip(question, (True, False), strict=True):
        for name in names:
            strengths = (parts.strengths @ _meant(name, parts))[images]
            scores *= strengths if wanted else strengths == 0
    return images[np.argsort(-scores, kind="stable")[: np.count_nonzero(scores)]]


def _meant(name: str, parts: Parts) -> np.ndarray:
    """A mask over the parts: the one of this name, and those that it takes in, as "person" does "face"."""
    meant = np.array(parts.names) == name
    given = parts.given_names(int(meant.argmax())) if meant.any() else {name}
    narrower = [each for word in given for each in broad_words().get(word, ())]
    meant[parts.of_features[np.isin(parts.naming.names, narrower)]] = True
    return meant
