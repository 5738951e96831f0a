"""The slow part of clustering a collection, and what it caches."""

from collections.abc import Sequence

import numpy as np

from msnn_gui.clustering.neighbours.depth import depth_for
from msnn_gui.clustering.paper.scores import PaperScores
from msnn_gui.clustering.refined.candidates import Candidates
from msnn_gui.clustering.refined.constants import FITTED, Constants
from msnn_gui.clustering.refined.scores import RefinedScores
from msnn_gui.clustering.refined.source import Hints, Source
from msnn_gui.clustering.refined.structure import find_structure
from msnn_gui.clustering.result import Indices, Scored
from msnn_gui.clustering.subset import Subset
from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.errors import UserError
from msnn_gui.pipeline.store import SourceStore
from msnn_gui.progress import Progress
from msnn_gui.sources.catalogue import DEFAULT_SOURCES, describe
from msnn_gui.sources.extractor import fingerprint

STRUCTURES = "structure/12"
CAPTIONS_LEFT_OUT = "The captions do not follow the pictures, so they were left out. To see them, group by words alone."
DISAGREES = "“{}” was left out: it repeats another source, or does not follow them. To see it, group by it alone."
EMPTY = "“{}” was left out: it finds no two images alike."


class Scores(Subset):
    """The slow part of clustering, done. A cluster's `sources` are positions in this object's."""

    def __init__(
        self, scored: Scored, images: Indices, total: int, sources: tuple[str, ...], method: str, note: str = ""
    ) -> None:
        super().__init__(scored, images, total)
        self.sources, self.method = sources, method
        self.note = note  # a sentence for the user, if the clusters are not what the choice of sources suggests


def score_sources(
    store: SourceStore,
    names: tuple[str, ...],
    cache: Cache,
    progress: Progress,
    method: str,
    within: Indices | None,
    k_max: int | None,
) -> Scores:
    if not names:
        raise UserError("Choose at least one source.")
    images = store.order if within is None else store.order[np.isin(store.order, within)]
    depth = depth_for(method, len(images), len(names), k_max)
    if within is None:
        lists = [store.lists(name, depth, progress) for name in names]
    else:
        lists = [store.lists_within(name, images, depth, progress) for name in names]
    if method == "paper":
        return Scores(PaperScores(lists, progress), images, len(store.order), names, method)
    key = fingerprint([*map(store.key, names), repr(FITTED)])
    if within is None and (stored := cache.get_large(STRUCTURES, key)):
        found = Candidates.from_bytes(stored)
    else:
        views = [_in_order(store.view(name, progress), images) for name in names]
        found = find_structure(list(map(Source, lists, views, map(hints_for, names, views))), progress)
        if within is None:
            cache.put_large(STRUCTURES, key, found.to_bytes())
    note = _left_out(names, lists, found.used.tolist()) if within is None else ""
    return Scores(RefinedScores(lists, found), images, len(store.order), names, method, note)


def hints_for(name: str, view: View, constants: Constants = FITTED) -> Hints:
    """What the refined method should know about a source. One that the person adds weighs as much as a learned one."""
    modality = describe(name).modality
    match modality:
        case "subject":
            return Hints(1, modality, "content", constants.related if name == "subject" else None)
        case "text":
            return Hints(constants.text_weight, modality, "description")
        case "colour":
            return Hints(constants.colour_weight, modality, "appearance")
        case "shape" | "texture":
            return Hints(constants.outline_weight, modality, "appearance")
        case "time" | "place":
            return Hints(1, modality, modality)
        case "field" if view.is_sparse:
            return Hints(role="category")
    return Hints()


class _Reordered:
    """Rows of an array in another order, read only when asked for: the array may be a large file."""

    def __init__(self, array: np.ndarray, order: Indices) -> None:
        self._array, self._order, self.shape = array, order, (len(order), array.shape[1])

    def __getitem__(self, rows: Indices) -> np.ndarray:
        return self._array[self._order[rows]]


def _in_order(view: View, images: Indices) -> View:
    is_wide = isinstance(view.vectors, np.ndarray) and view.vectors.shape[1] > 3
    return View(_Reordered(view.vectors, images), view.metric) if is_wide else view.take(images)


def _left_out(names: Sequence[str], lists: Sequence[Indices], used: list[bool]) -> str:
    """A sentence about the captions, and one about each added source, that had no say."""
    heard = {describe(name).modality for name, counts in zip(names, used, strict=True) if counts}
    sentences = []
    for name, ranked, counts in zip(names, lists, used, strict=True):
        source, knows = describe(name), bool((ranked[:, 1] >= 0).any())
        if source.modality == "text":
            sentences += [CAPTIONS_LEFT_OUT] * (knows and "text" not in heard)
        elif not counts and name not in DEFAULT_SOURCES:
            sentences.append((DISAGREES if knows else EMPTY).format(source.title))
    return " ".join(dict.fromkeys(sentences))
