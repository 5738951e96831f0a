"""Names for what some pictures show, from the shares that the vocabulary's words have of them."""

from collections.abc import Iterator
from functools import cache

import numpy as np

from msnn_gui.explore.naming.picture_words import Shares
from msnn_gui.explore.vocabulary import SUBJECT, vocabulary
from msnn_gui.sources.terms import terms

BROAD = 0.35  # the least share for the broadest word of a name
NARROWEST = 0.22  # and for the narrowest
NARROWER = 0.6  # of a word's share, for a narrower one to replace it
DOUBTED = 0.35  # or only so much, if it fits throughout
LEAD = 1.5  # and is this far ahead of the next
PAIR = 0.25  # of a word's share, for each of two narrower ones that replace it together
ALONE = 0.5  # the least share for a setting, a kind of picture or a number of people to be the whole name
DETAIL = 0.25  # the least share for a word that tells a set from another of the same name
CONTRAST = 0.12  # and how much more that must be than in the other
SOME_PEOPLE = 0.12  # a share of people that forbids colours, and any word that could be an insult


@cache
def _number(singular: str) -> int:
    return vocabulary().number_of(singular)


def subjects(shares: Shares, usual: np.ndarray) -> list[int]:
    """The narrowest word, or pair of words, that covers most of the pictures. None if they have nothing in common."""
    words, person = vocabulary().words, _number("person")
    narrower: dict[int, list[int]] = {}
    for word in shares:
        if words[word].facet == SUBJECT and words[word].is_shown:
            narrower.setdefault(words[word].broader, []).append(word)

    def narrowed(word: int) -> list[int]:
        first, second, third, *_ = *narrower.get(word, []), -1, -1, -1
        # A word that fits nearly every picture a little is the model's doubt. One that fits a few well is a mixture.
        is_doubt = first in shares.throughout and shares[first] >= LEAD * shares.get(second, 0)
        if shares.get(first, 0) >= max((DOUBTED if is_doubt else NARROWER) * shares[word], NARROWEST):
            return narrowed(first)
        if shares.get(second, 0) >= max(PAIR * shares[word], LEAD * shares.get(third, 0)) and not is_people(word):
            return pair(first, second)
        return [word]

    def pair(first: int, second: int) -> list[int]:
        found = narrowed(first) + narrowed(second)
        return [first, second] if len(found) > 2 or first in found or second in found else found

    def alone(*facets: str) -> list[int]:
        return [word for word, share in shares.items() if share >= ALONE and words[word].facet in facets]

    first, second, *_ = *narrower.get(-1, []), -1, -1
    if shares.get(first, 0) >= BROAD:
        found = narrowed(first)
    elif shares.get(second, 0) >= PAIR:
        found = narrowed(person) if person in (first, second) else pair(first, second)
    else:
        return [word for word in alone("kind", "setting") if usual[word] < ALONE - CONTRAST][:1]
    if found == [person] or not all(_is_safe(word, shares) for word in found):
        return alone("number")[:1] or [person]
    return found


def is_people(word: int) -> bool:
    return vocabulary().lineages[word][-1] == _number("person") or vocabulary().words[word].facet == "number"


def shows_people(chosen: list[int], said: bool) -> bool:
    """`said` is whether the captions tell of people, which decides where the pictures have no subject."""
    has_subject = chosen and vocabulary().words[chosen[0]].facet in (SUBJECT, "number")
    return is_people(chosen[0]) if has_subject else said


def name_of(chosen: list[int]) -> str:
    plurals = (vocabulary().words[word].plural for word in chosen)
    return " and ".join(plurals).removesuffix(" of {}").format("pictures")


def qualified(chosen: list[int], shares: Shares, other: Shares, usual: np.ndarray) -> Iterator[str]:
    """Names that tell these pictures from others of the same name, whose shares are `other`. The best comes first."""
    words, lineages, name = vocabulary().words, vocabulary().lineages, name_of(chosen)
    people, main = is_people(chosen[0]), chosen[0]
    contrasts = {word: share - other.get(word, 0) for word, share in shares.items() if share >= DETAIL}
    leaders = {words[word].facet: word for word in reversed(shares)}
    for word in sorted(contrasts, key=lambda word: (main not in lineages[word], -contrasts[word])):
        facet, plural = words[word].facet, words[word].plural
        if contrasts[word] < CONTRAST or not words[word].is_shown or not _is_safe(word, shares):
            continue
        if facet == "number":
            if main == _number("person"):
                yield plural
        elif facet != SUBJECT:
            is_new = facet != words[main].facet and set(terms(plural)).isdisjoint(terms(name))
            if is_new and leaders[facet] == word and shares[word] > usual[word] + CONTRAST:
                yield plural.format(name)
        elif len(chosen) == 1 and main in lineages[word][1:]:
            yield plural
        elif len(chosen) == 1 and not (people or is_people(word) or word in lineages[main] or words[word].broader < 0):
            yield name_of([main, word])
    if (broader := words[main].broader) >= 0 and shares[main] < (1 - PAIR) * shares[broader]:
        yield words[broader].plural


def _is_safe(word: int, shares: Shares) -> bool:
    """People are never given a colour, nor mistaken for what the model finds most like them."""
    if shares.get(_number("person"), 0) < SOME_PEOPLE:
        return True
    lineage = vocabulary().lineages[word]
    mistakes = map(_number, ("ape", "monkey", "fantasy figure", "anatomy", "bones"))
    return vocabulary().words[word].facet != "colour" and not any(mistake in lineage for mistake in mistakes)
