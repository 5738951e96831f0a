"""A short, distinct name for each cluster: from its captions if they describe it, else from what it shows."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.explore.fields import name_by_fields
from msnn_gui.explore.naming import from_captions, from_pictures
from msnn_gui.explore.naming.caption_words import Term, caption_words, sample
from msnn_gui.explore.naming.from_colours import ColourNames
from msnn_gui.explore.naming.picture_words import Shares, picture_words
from msnn_gui.sources.catalogue import PIXELS, describe
from msnn_gui.sources.terms import key_of, words

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis

DESCRIBING = 2 / 3  # of a cluster's images, for a word of their captions to be a better name than the pictures give
REMEMBERED = 50_000


@dataclass(frozen=True, slots=True)
class _Options:
    worded: list[str]  # from the captions, best first
    describes: bool  # whether they describe most of the set
    subjects: list[int]  # the vocabulary's words for the pictures
    shares: Shares
    people: bool


class Namer:
    """Make it and call it in a worker. A call takes milliseconds, and its result depends on its arguments alone."""

    def __init__(self, analysis: "Analysis", cache: Cache) -> None:
        self._analysis = analysis
        self._captions = caption_words(analysis.collection)
        self._pictures = picture_words(analysis, cache)
        self._known: dict[tuple[int, bytes], _Options] = {}

    def __call__(
        self, sets: Sequence[Indices], taken: Sequence[str] = (), sources: Sequence[Sequence[str]] | None = None
    ) -> list[str]:
        """A name for each set of members, unlike the others and `taken`, or "" where nothing true can be said.

        `sources` has the names of those that hold each set together. Earlier sets get the shorter names.
        """
        holders = dict.fromkeys(map(_gist, taken), Shares())
        repeats: dict[str, int] = {}
        names = []
        for members, options, held_by in zip(sets, self._options(sets), sources or [()] * len(sets), strict=True):
            first = ""
            for name in self._candidates(members, options, tuple(held_by), holders):
                first = first or name
                if _gist(name) not in holders:
                    break
            else:
                name = first
                while name and _gist(name) in holders:
                    repeats[first] = repeats.get(first, 1) + 1
                    name = f"{first} {repeats[first]}"
            if name:
                holders[_gist(name)] = options.shares
            names.append(name[:1].upper() + name[1:])
        return names

    def unknown(self, sets: Sequence[Indices]) -> list[Indices]:
        """Those that it has not seen yet, and so will take longest to name."""
        return [members for members in sets if _key(members) not in self._known]

    def _candidates(
        self, members: Indices, options: _Options, sources: tuple[str, ...], holders: dict[frozenset[str], Shares]
    ) -> Iterator[str]:
        if event := name_by_fields(self._analysis.collection.fields, members, sources):
            yield event
            event += ": "
        for name in self._descriptions(members, options, _modalities(sources), holders):
            yield event + name

    def _descriptions(
        self, members: Indices, options: _Options, modalities: frozenset[str], holders: dict[frozenset[str], Shares]
    ) -> Iterator[str]:
        is_looks = "colour" in modalities and modalities <= {"colour", "shape", "texture"}
        name = from_pictures.name_of(options.subjects)
        if options.worded and _gist(options.worded[0].partition(", ")[0]) <= _gist(name):
            yield name  # they agree, and "Planes" reads better than "Plane, flying"
        if options.describes or modalities == {"text"} or not (options.subjects or is_looks):
            yield from options.worded
        if options.subjects and self._pictures:
            yield name
            other = holders.get(_gist(name), Shares())
            yield from from_pictures.qualified(options.subjects, options.shares, other, self._pictures.usual)
        elif options.people:
            yield "people"
        elif is_looks and self._colours:
            yield from self._colours([members])[0]

    @cached_property
    def _colours(self) -> ColourNames | None:
        sources = map(describe, self._analysis.sources)
        names = [source.name for source in sources if source.modality == "colour" and PIXELS in source.asked_by]
        return ColourNames(self._analysis, names[0]) if names else None

    def _options(self, sets: Sequence[Indices]) -> list[_Options]:
        known = self._known = self._known if len(self._known) < REMEMBERED else {}
        keys = list(map(_key, sets))
        new = {key: members for key, members in zip(keys, sets, strict=True) if key not in known}
        if new:
            unknown = list(new.values())
            terms = self._captions.distinguishing(unknown, 6)
            shares = self._pictures.shares(unknown) if self._pictures else [Shares()] * len(new)
            known.update(zip(new, map(self._weighed, unknown, terms, shares), strict=True))
        return [known[key] for key in keys]

    def _weighed(self, members: Indices, terms: list[Term], shares: Shares) -> _Options:
        subjects = from_pictures.subjects(shares, self._pictures.usual) if self._pictures else []
        people = from_pictures.shows_people(subjects, from_captions.tell_of_people(terms))
        terms = from_captions.neutral(terms) if people else terms
        worded, share = from_captions.worded(terms, len(members), self._captions)
        captioned = self._captions.captioned[sample(members)].mean() if worded else 0
        return _Options(worded if 3 * captioned >= 1 else [], share * captioned >= DESCRIBING, subjects, shares, people)


def _key(members: Indices) -> tuple[int, bytes]:
    return len(members), sample(members).tobytes()


@lru_cache(maxsize=1024)
def _modalities(sources: tuple[str, ...]) -> frozenset[str]:
    return frozenset(describe(name).modality for name in sources)


@lru_cache(maxsize=REMEMBERED)
def _gist(name: str) -> frozenset[str]:
    """The same for "Plane, sky" and "Sky, planes", which a reader could not tell apart."""
    return frozenset(map(key_of, words(name))) or frozenset([name])
