"""A short, distinct name for each cluster: from its captions, else from what it shows, else from its colours."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import permutations
from typing import TYPE_CHECKING

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.explore.caption_index import Term, index_of, key_of, sample
from msnn_gui.explore.colours import COLOURS
from msnn_gui.explore.sights import Sights
from msnn_gui.models.weights import MODELS, Unavailable
from msnn_gui.progress import Progress
from msnn_gui.sources.terms import words

if TYPE_CHECKING:
    from msnn_gui.models.imagenet import Classifier
    from msnn_gui.pipeline import Analysis

SECOND_WORD = 0.5  # of the first word's weight, for a second to be part of the name
PHRASE_SHARE = 0.7  # of the captions with the first word, for another to make a phrase with it
REMEMBERED = 50_000
_SYNONYMS = """plane airplane aeroplane aircraft airliner jet; bicycle bike; motorcycle motorbike bike; sofa couch;
tv television; car automobile; boat ship; cow cattle; child kid; person people; sea ocean; woman lady; man guy;
train locomotive; baby infant; road street; rock stone; shop store; forest wood"""
SYNONYMS = [set(map(key_of, entry.split())) for entry in _SYNONYMS.split(";")]


class Namer:
    """Make it in a worker. Calling it takes milliseconds: it uses only the captions and what `study` has found."""

    def __init__(self, analysis: "Analysis", cache: Cache) -> None:
        self._index = index_of(analysis.collection)
        self._sights = Sights(analysis.collection, cache)
        # Without the subject source the user is offline, or has chosen to do without networks.
        self._may_classify = "subject" in analysis.sources
        self._from_captions: dict[bytes, list[str]] = {}
        self._from_sights: dict[bytes, tuple[int, list[str]]] = {}

    def __call__(self, sets: Sequence[Indices], taken: Sequence[str] = ()) -> list[str]:
        """One name for each set of members, unlike each other and `taken`. Earlier sets get the shorter names."""
        used = set(map(_gist, taken))
        repeats: dict[str, int] = {}
        names = []
        for members, options in zip(sets, self._caption_options(sets), strict=True):
            name = _unused(options, used)
            if not options:
                options = self._sight_options(members) or ["cluster"]
                name = _unused(options, used)
            elif name is None:
                name = _unused([f"{options[0]}, {sight}" for sight in self._sight_options(members)], used)
            while name is None or _gist(name) in used:
                repeats[options[0]] = repeats.get(options[0], 1) + 1
                name = f"{options[0]} {repeats[options[0]]}"
            used.add(_gist(name))
            names.append(name[0].upper() + name[1:])
        return names

    def study(self, sets: Sequence[Indices], progress: Progress, classify: bool = True) -> bool:
        """Look at the pictures of the sets that captions do not tell apart. Returns whether names may have changed.

        Colours take a few milliseconds for each set, and the classifier a tenth of a second.
        """
        nameless = []
        used: set[frozenset[str]] = set()
        for members, options in zip(sets, self._caption_options(sets), strict=True):
            if name := _unused(options, used):
                used.add(_gist(name))
            else:
                nameless.append(members)
        before = self._sights.version
        self._sights.look_at_colours(nameless, progress)
        if classify and self._may_classify:
            try:
                self._sights.look_at_objects(nameless, _load_classifier, MODELS["names"].revision, progress)
            except Unavailable:
                self._may_classify = False
        return self._sights.version != before

    def _caption_options(self, sets: Sequence[Indices]) -> list[list[str]]:
        if len(self._from_captions) > REMEMBERED:
            self._from_captions = {}
        known = self._from_captions
        keys = [sample(members).tobytes() for members in sets]
        new = {key: members for key, members in zip(keys, sets, strict=True) if key not in known}
        if new:
            for key, terms in zip(new, self._index.distinguishing(list(new.values()), 5), strict=True):
                enough = 3 * self._index.captioned[new[key]].sum() >= len(new[key])
                known[key] = self._worded(terms) if terms and enough else []
        return [known[key] for key in keys]

    def _worded(self, terms: list[Term]) -> list[str]:
        """The name, then others to fall back on if it is taken."""
        distinct = []
        said: set[int] = set()
        for term in terms:
            if said.isdisjoint(senses := _senses(term.word)):
                distinct.append(term)
            said |= senses
        best, *rest = distinct
        if best.word in COLOURS and (thing := next((term for term in rest if term.word not in COLOURS), None)):
            best, rest = thing, [term for term in distinct if term is not thing]
        name = best.word
        for term in rest:
            phrases = [pair for pair in permutations((best.word, term.word)) if self._index.is_phrase(*pair)]
            is_second = term is rest[0] and term.weight >= SECOND_WORD * best.weight
            if phrases and (is_second or term.inside >= PHRASE_SHARE * best.inside):
                name = " ".join(phrases[0])
                rest.remove(term)
                break
        else:
            if rest and rest[0].weight >= SECOND_WORD * best.weight:
                name = f"{name}, {rest.pop(0).word}"
        return [name, *(f"{name}, {term.word}" for term in rest)]

    def _sight_options(self, members: Indices) -> list[str]:
        if len(self._from_sights) > REMEMBERED:
            self._from_sights = {}
        key, version = sample(members).tobytes(), self._sights.version
        known = self._from_sights.get(key)
        if known is None or known[0] != version:
            objects, colours = self._sights.objects(members), self._sights.colours(members)
            if objects:
                options = [objects[0], *(f"{objects[0]}, {detail}" for detail in objects[1:] + colours[:2])]
            elif len(colours) > 2:
                options = [" and ".join(colours[:2]), "{}, {} and {}".format(*colours)]
            else:
                options = [" and ".join(colours)] if colours else []
            known = self._from_sights[key] = version, options
        return known[1]


@lru_cache(maxsize=REMEMBERED)
def _gist(name: str) -> frozenset[str]:
    """The same for "Plane, sky" and "Sky, planes", which a reader could not tell apart."""
    return frozenset(map(key_of, words(name))) or frozenset([name])


def _unused(options: list[str], used: set[frozenset[str]]) -> str | None:
    for option in options:
        if _gist(option) not in used:
            return option
    return None


@lru_cache(maxsize=REMEMBERED)
def _senses(word: str) -> frozenset[int]:
    """The sets of synonyms that have the word."""
    return frozenset(number for number, synonyms in enumerate(SYNONYMS) if key_of(word) in synonyms)


def _load_classifier(progress: Progress) -> "Classifier":
    from msnn_gui.models.imagenet import load_classifier

    return load_classifier(progress)
