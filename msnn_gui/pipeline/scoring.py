"""The slow part of clustering a collection, and what it caches."""

import numpy as np

from msnn_gui.clustering.neighbours.depth import depth_for
from msnn_gui.clustering.paper.scores import PaperScores
from msnn_gui.clustering.refined.scores import RefinedScores
from msnn_gui.clustering.refined.structure import Structure, find_structure
from msnn_gui.clustering.refined.trust import Prior
from msnn_gui.clustering.result import Indices, Scored
from msnn_gui.clustering.subset import Subset
from msnn_gui.collection.cache import Cache
from msnn_gui.errors import UserError
from msnn_gui.pipeline.analysis import SourceStore
from msnn_gui.progress import Progress
from msnn_gui.sources.catalogue import SOURCES
from msnn_gui.sources.extractor import Extractor, fingerprint

STRUCTURES = "structure/9"
CAPTIONS_IGNORED = "The captions do not follow the pictures, so they were left out. To see them, group by words alone."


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
    priors = [_prior(name, store.extractors[name]) for name in names]
    key = fingerprint([*map(store.key, names), repr(priors)])
    stored = cache.get_large(STRUCTURES, key) if within is None else None
    structure = Structure.from_bytes(stored) if stored else find_structure(lists, priors, progress)
    if not stored and within is None:
        cache.put_large(STRUCTURES, key, structure.to_bytes())
    text = np.array([store.extractors[name].reads_captions for name in names])
    varied = any((one[:, 1] >= 0).any() for one, is_text in zip(lists, text, strict=True) if is_text)
    ignored = varied and within is None and structure.used.any() and not structure.used[text].any()
    note = CAPTIONS_IGNORED if ignored else ""
    return Scores(RefinedScores(lists, structure), images, len(store.order), names, method, note)


def _prior(name: str, extractor: Extractor) -> Prior:
    if name not in SOURCES:
        return Prior()
    return Prior(SOURCES[name].prior, SOURCES[name].modality, intrinsic=not extractor.reads_captions)
