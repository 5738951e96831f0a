"""A short, distinct name for each cluster: from its captions, else from what it shows, else from its colours."""

from collections.abc import Sequence
from itertools import permutations
from typing import TYPE_CHECKING

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.explore.caption_index import Term, index_of, sample
from msnn_gui.explore.sights import Sights
from msnn_gui.models.weights import MODELS, Unavailable
from msnn_gui.progress import Progress

if TYPE_CHECKING:
    from msnn_gui.models.imagenet import Classifier
    from msnn_gui.pipeline import Analysis

SECOND_WORD = 0.5  # of the first word's weight, for a second to be part of the name
PHRASE_SHARE = 0.7  # of the captions with the first word, for another to make a phrase with it
REMEMBERED = 50_000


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
        used = {name.casefold() for name in taken}
        repeats: dict[str, int] = {}
        names = []
        for members, options in zip(sets, self._caption_options(sets), strict=True):
            options = options or self._sight_options(members)
            name = next((option for option in options if option.casefold() not in used), None)
            while name is None or name.casefold() in used:
                repeats[options[0]] = repeats.get(options[0], 1) + 1
                name = f"{options[0]} {repeats[options[0]]}"
            used.add(name.casefold())
            names.append(name[0].upper() + name[1:])
        return names

    def study(self, sets: Sequence[Indices], progress: Progress, classify: bool = True) -> bool:
        """Look at the pictures of the sets that captions do not name. Returns whether names may have changed.

        Colours take a few milliseconds for each set, and the classifier a tenth of a second.
        """
        nameless = [members for members, options in zip(sets, self._caption_options(sets), strict=True) if not options]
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
            for key, terms in zip(new, self._index.distinguishing(list(new.values()), 4), strict=True):
                enough = 3 * self._index.captioned[new[key]].sum() >= len(new[key])
                known[key] = self._worded(terms) if terms and enough else []
        return [known[key] for key in keys]

    def _worded(self, terms: list[Term]) -> list[str]:
        """The name, then others to fall back on if it is taken."""
        best, *rest = terms
        name = best.word
        for term in rest:
            phrases = [pair for pair in permutations((best.word, term.word)) if self._index.is_phrase(*pair)]
            if phrases and term.inside >= PHRASE_SHARE * best.inside:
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
                options = [" and ".join(colours) or "cluster"]
            known = self._from_sights[key] = version, options
        return known[1]


def _load_classifier(progress: Progress) -> "Classifier":
    from msnn_gui.models.imagenet import load_classifier

    return load_classifier(progress)
