"""Teaching by example: from the tags that images have, and from the tags' names, to suggestions for the rest."""

import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

import numpy as np

from msnn_gui.clustering.classifier.features import Features
from msnn_gui.clustering.classifier.learning import Classifier, Examples
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats
from msnn_gui.models.siglip import LOGIT_SCALE
from msnn_gui.progress import Progress
from msnn_gui.project.edits import NO_IMAGES, Edits, Tag
from msnn_gui.project.tags.operations import members
from msnn_gui.project.tags.paths import in_order, name_of, parent_of
from msnn_gui.sources.catalogue import describe

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis

ENOUGH_EXAMPLES = 20  # with these, a tag's name has little to add
MOST_NAMES = 200  # looked up for one family, emptiest tags first
ANYTHING, ANYTHING_LEAD = "a photo", 1.5  # a name must fit an image better than this does, by so many logits
IN_CAPTION, UNSEEN = 4.0, -2.0  # logits for a name in a caption, and for any name when pictures cannot be asked
SHOWN_SHARE = 0.2  # of the sources' weight, for a modality to be named


@dataclass(frozen=True, eq=False)
class Suggestion:
    images: Indices  # surest first
    confidence: Floats
    modalities: tuple[str, ...]  # those that it rests on, strongest first


@dataclass(frozen=True, eq=False)
class Family:
    """Sibling tags, which are learnt together."""

    paths: list[str]
    examples: list[Examples]
    exclusive: bool
    classifier: Classifier
    suggestions: dict[str, Suggestion]


class Suggester:
    """Slow to make, then quick. Keep it: it learns again only the families whose tags changed. Safe from any thread."""

    def __init__(self, analysis: "Analysis", progress: Progress) -> None:
        self._analysis = analysis
        # Examples from one trip are told apart best by when and where, which would then fit no later photo.
        self._sources = [name for name in analysis.sources if name not in ("time", "place")] or analysis.sources
        self._features = Features([analysis.view(name) for name in self._sources], progress)
        self._logits: dict[str, Floats] = {}
        self._families: dict[str, Family] = {}
        self._lock = threading.Lock()

    def learn(self, names: Sequence[str], examples: Sequence[Examples], progress: Progress) -> Classifier:
        wanting = sorted(range(len(names)), key=lambda position: len(examples[position].members))[:MOST_NAMES]
        wanting = [position for position in wanting if len(examples[position].members) < ENOUGH_EXAMPLES]
        hints = dict(zip(wanting, self._hints([names[position] for position in wanting], progress), strict=True))
        hinted = [Examples(each.members, each.rejected, hints.get(at)) for at, each in enumerate(examples)]
        return Classifier(self._features, hinted)

    def suggest(self, edits: Edits, progress: Progress, parents: Sequence[str] | None = None) -> dict[str, Suggestion]:
        """For each tag, or for those directly under `parents`. Images that were set aside get none."""
        containers = {parent_of(path) for path in in_order(edits.tags)}
        # A parent that only holds other tags is not one to suggest, though it is one to tell others from.
        wanted = {path for path, tag in edits.tags.items() if path not in containers or len(tag.images)}
        taught = {parent_of(path) for path in wanted}
        suggestions = {}
        for family in self._learnt(edits, taught if parents is None else taught & set(parents), progress):
            for path, each in family.suggestions.items():
                if path in wanted:
                    free = ~np.isin(each.images, edits.removed)
                    suggestions[path] = Suggestion(each.images[free], each.confidence[free], each.modalities)
        return suggestions

    def questions(
        self, edits: Edits, parent: str, count: int, progress: Progress, among: Indices | None = None
    ) -> tuple[Indices, list[str]]:
        """The images whose tags under `parent` would teach the most, and the best guess for each."""
        for family in self._learnt(edits, {parent}, progress):
            among = np.setdiff1d(np.arange(len(self._features)) if among is None else among, edits.removed)
            images = family.classifier.questions(count, among.astype(np.int32))
            return images, [family.paths[guess] for guess in family.classifier.scores(images)[1].argmax(axis=1)]
        return NO_IMAGES, []

    def _learnt(self, edits: Edits, parents: set[str], progress: Progress) -> Iterator[Family]:
        tagged = members(edits)
        siblings: dict[str, list[str]] = {}
        for path in tagged:
            siblings.setdefault(parent_of(path), []).append(path)
        for parent in sorted(parents & siblings.keys()):
            progress.check()
            paths = siblings[parent]
            tags = [edits.tags.get(path, Tag()) for path in paths]
            examples = [Examples(tagged[path], tag.rejected) for path, tag in zip(paths, tags, strict=True)]
            with self._lock:
                family = self._family(parent, paths, examples, any(tag.exclusive for tag in tags), progress)
            yield family

    def _family(
        self, parent: str, paths: list[str], examples: list[Examples], exclusive: bool, progress: Progress
    ) -> Family:
        known = self._families.get(parent)
        if known and (known.paths, known.exclusive) == (paths, exclusive) and all(map(_same, known.examples, examples)):
            return known
        classifier = self.learn([name_of(path) for path in paths], examples, progress)
        modalities, suggestions = self._modalities(classifier), {}
        for path, (images, confidence) in zip(paths, classifier.proposals(exclusive), strict=True):
            suggestions[path] = Suggestion(images, confidence, modalities)
        self._families[parent] = Family(paths, examples, exclusive, classifier, suggestions)
        return self._families[parent]

    def _modalities(self, classifier: Classifier) -> tuple[str, ...]:
        shares: dict[str, float] = {}
        for name, weight in zip(self._sources, classifier.weights, strict=True):
            shares[describe(name).modality] = shares.get(describe(name).modality, 0) + weight
        ordered = sorted(shares, key=shares.__getitem__, reverse=True)
        return (ordered[0], *(modality for modality in ordered[1:] if shares[modality] >= SHOWN_SHARE))

    def _hints(self, names: Sequence[str], progress: Progress) -> Sequence[Floats]:
        """For each name, the chance that it is each image's, and not another of these or none at all."""
        if not names:
            return []
        self._logits = dict(list(self._logits.items())[-2 * MOST_NAMES :])
        for done, name in enumerate(names):
            if name not in self._logits:
                progress.report("Looking for the tags' names", done, len(names))
                self._logits[name] = self._fit_of(name.replace("_", " "), progress)
        odds = np.exp(np.clip([self._logits[name] for name in names], -30, 30))
        return list(odds / (1 + odds.sum(axis=0)))

    def _fit_of(self, name: str, progress: Progress) -> Floats:
        analysis, logits = self._analysis, np.full(len(self._features), UNSEEN, np.float32)
        if "concept" in analysis.sources and (asked := analysis.query("concept", None, name, progress)):
            anything = _anything(analysis)
            logits = LOGIT_SCALE * (analysis.view("concept").rows @ (asked.rows[0] - anything)) - ANYTHING_LEAD
        if "words" in analysis.sources and (asked := analysis.query("words", None, name, progress)):
            similarity = np.maximum(analysis.view("words").similarity(asked), 0)
            logits = logits + IN_CAPTION * (similarity > 0)
        return logits.astype(np.float32)


@lru_cache(maxsize=1)
def _anything(analysis: "Analysis") -> Floats:
    asked = analysis.query("concept", None, ANYTHING)
    assert asked
    return asked.rows[0]


def _same(one: Examples, other: Examples) -> bool:
    return np.array_equal(one.members, other.members) and np.array_equal(one.rejected, other.rejected)


_making = threading.Lock()
_latest: dict["Analysis", Suggester] = {}


def suggester_of(analysis: "Analysis", progress: Progress) -> Suggester:
    """Shared by all who ask about the latest analysis."""
    with _making:
        if analysis not in _latest:
            _latest.clear()
            _latest[analysis] = Suggester(analysis, progress)
        return _latest[analysis]
