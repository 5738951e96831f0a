"""Why a cluster holds together, and why an image is in it, in terms that a person can check."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.images.thumbnails import Thumbnails
from msnn_gui.errors import UserError
from msnn_gui.explore.colours import Swatch, palette
from msnn_gui.explore.naming.caption_words import Term, caption_words, sample
from msnn_gui.progress import Progress
from msnn_gui.sources.catalogue import describe

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis, Scores

NEAREST = 20
CHANCE = 3  # standard deviations that chance easily reaches
STRENGTHS = ((0.7, "very strong"), (0.45, "strong"), (0.2, "moderate"), (-np.inf, "weak"))  # by cohesion


@dataclass(frozen=True)
class Verdict:
    source: str
    significance: float
    cohesion: float  # what its bar and its `strength` both show; 0 if chance explains it
    selected: bool

    @property
    def strength(self) -> str:
        if self.significance < CHANCE:
            return "like chance"
        return next(words for least, words in STRENGTHS if self.cohesion >= least)

    @property
    def sentence(self) -> str:
        if self.significance < CHANCE:
            finding = "These images are no nearer to each other than any others would be."
        else:
            finding = (
                f"{self.cohesion:.0%} of these images' nearest neighbours are in the cluster, beyond what chance gives "
                f"({self.significance:,.0f} standard deviations above it)."
            )
        choice = "The cluster selected this source." if self.selected else "The cluster did not select this source."
        return f"{describe(self.source).description}.\n{finding}\n{choice}"


@dataclass(frozen=True, eq=False)
class ClusterStory:
    verdicts: list[Verdict]  # the selected sources first
    size: int
    sizes: Indices
    curve: NDArray[np.float64]  # the score at each of `sizes`
    palette: list[Swatch]
    terms: list[Term]

    @property
    def summary(self) -> str:
        ways = {"text": "their captions", "subject": "what they show", "custom": "your own vectors"}
        ways |= {"time": "when they were taken", "place": "where they were taken", "field": "a field"}
        modalities = dict.fromkeys(describe(verdict.source).modality for verdict in self.verdicts if verdict.selected)
        *others, last = [ways.get(modality, modality) for modality in modalities] or [""]
        if not last:
            return "No source holds these images together more than chance would."
        return f"These images are held together by {', '.join(others)}{' and ' if others else ''}{last}."


@dataclass(frozen=True, eq=False)
class Neighbours:
    source: str
    images: Indices  # nearest first; empty if the source has nothing to go on, such as a caption
    inside: NDArray[np.bool_]  # whether each is a member of the cluster


def verdicts(scores: "Scores", members: Indices, selected: Sequence[str]) -> list[Verdict]:
    """One for each of the scores' sources, in their order."""
    evidence = scores.evidence(members)
    figures = zip(scores.sources, evidence.significance.tolist(), evidence.cohesion.tolist(), strict=True)
    return [
        Verdict(name, significance, max(cohesion, 0) if significance >= CHANCE else 0, name in selected)
        for name, significance, cohesion in figures
    ]


def explain_cluster(
    analysis: "Analysis", scores: "Scores", cache: Cache, members: Indices, selected: Sequence[str], progress: Progress
) -> ClusterStory:
    collection = analysis.collection
    thumbnails, pixels = Thumbnails(collection.folder, cache), []
    for image in sample(members)[::2]:
        progress.check()
        with suppress(UserError):  # the file has gone
            pixels.append(thumbnails.pixels(collection.pictures[image]))
    ranked = sorted(verdicts(scores, members, selected), key=lambda v: (not v.selected, -v.cohesion))
    terms = caption_words(collection).distinguishing([members], 6)[0]
    colours = palette(pixels)
    progress.check()
    return ClusterStory(ranked, len(members), *scores.profile(members), colours, terms)


def explain_image(analysis: "Analysis", image: int, sources: Sequence[str], members: Indices) -> list[Neighbours]:
    lists = (analysis.neighbours(name, slice(image, image + 1))[0, 1 : NEAREST + 1] for name in sources)
    nearest = [ranked[ranked >= 0] for ranked in lists]
    return [Neighbours(name, images, np.isin(images, members)) for name, images in zip(sources, nearest, strict=True)]
