"""Names for what some pictures show, from the shares that the vocabulary's words have of them."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from msnn_gui.explore.naming.picture_words import Shares
from msnn_gui.explore.vocabulary import SUBJECT, vocabulary

BROAD = 0.35  # the least share for the broadest word of a name
NARROWER = 0.6  # of a word's share, for a narrower one to replace it
DOUBTED = 0.35  # or only so much, if it fits throughout
LEAD = 1.5  # and is this far ahead of the next
PAIR = 0.25  # of a word's share, for each of two narrower ones that replace it together
DETAIL = 0.3  # the least share for a word that tells a set from another of the same name
CONTRAST = 0.2  # and how much more that must be than in the other
SOME_PEOPLE = 0.12  # a share of people that forbids colours, and any word that could be an insult


@cache
def _number(singular: str) -> int:
    return vocabulary().number_of(singular)


def people_share(shares: Shares) -> float:
    return shares.get(_number("person"), 0)


def subjects(shares: Shares) -> list[int]:
    """The narrowest word, or pair of words, that covers most of the pictures. None if they have nothing in common."""
    words, person = vocabulary().words, _number("person")
    narrower: dict[int, list[int]] = {}
    for word in shares:
        if words[word].facet == SUBJECT and words[word].is_shown:
            narrower.setdefault(words[word].broader, []).append(word)

    def narrowed(word: int) -> list[int]:
        first, second, *_ = *narrower.get(word, ()), -1, -1
        # A word that fits nearly every picture a little is the model's doubt. One that fits a few well is a mixture.
        is_doubt = first in shares.throughout and shares[first] >= LEAD * shares.get(second, 0)
        if shares.get(first, 0) >= (DOUBTED if is_doubt else NARROWER) * shares[word]:
            return narrowed(first)
        if shares.get(second, 0) >= PAIR * shares[word] and not is_people(word):
            return [narrowed(first)[0], narrowed(second)[0]]
        return [word]

    first, second, *_ = *narrower.get(-1, ()), -1, -1
    if shares.get(first, 0) >= BROAD:
        found = narrowed(first)
    elif shares.get(second, 0) >= PAIR:
        found = [narrowed(person)[0]] if person in (first, second) else [narrowed(first)[0], narrowed(second)[0]]
    else:
        return []
    return found if all(_is_safe(word, shares) for word in found) else [person]


def is_people(word: int) -> bool:
    return vocabulary().lineages[word][-1] == _number("person")


def name_of(chosen: list[int]) -> str:
    return " and ".join(vocabulary().words[word].plural for word in chosen)


def qualified(chosen: list[int], shares: Shares, other: Shares, usual: np.ndarray) -> Iterator[str]:
    """Names that tell these pictures from others of the same name, whose shares are `other`. The best comes first."""
    words, lineages, name = vocabulary().words, vocabulary().lineages, name_of(chosen)
    contrasts = {word: share - other.get(word, 0) for word, share in shares.items() if share >= DETAIL}
    people = is_people(chosen[0])
    for word in sorted(contrasts, key=lambda word: (words[word].facet != SUBJECT, -contrasts[word])):
        if contrasts[word] < CONTRAST:
            continue
        if words[word].facet != SUBJECT:
            if shares[word] > usual[word] + CONTRAST and _is_safe(word, shares):
                yield words[word].plural.format(name)
        elif words[word].is_shown and len(chosen) == 1 and word not in lineages[chosen[0]] and _is_safe(word, shares):
            if chosen[0] in lineages[word]:
                yield words[word].plural
            elif not people and not is_people(word):
                yield name_of([*chosen, word])
    if (broader := words[chosen[0]].broader) >= 0 and shares[chosen[0]] < (1 - PAIR) * shares[broader]:
        yield words[broader].plural


def _is_safe(word: int, shares: Shares) -> bool:
    """People are never given a colour, nor mistaken for what the model finds most like them."""
    if people_share(shares) < SOME_PEOPLE:
        return True
    lineage = vocabulary().lineages[word]
    mistakes = map(_number, ("ape", "monkey", "fantasy figure", "anatomy", "bones"))
    return vocabulary().words[word].facet != "colour" and not any(mistake in lineage for mistake in mistakes)
