"""The stages between an opened folder and its clusters, run alike by the window and the command."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np

from msnn_gui.clustering.methods import DEFAULT_METHOD, SEARCH_DEPTH
from msnn_gui.clustering.neighbours.depth import depth_for
from msnn_gui.clustering.paper.scores import PaperScores
from msnn_gui.clustering.refined.scores import RefinedScores
from msnn_gui.clustering.refined.structure import Structure, find_structure
from msnn_gui.clustering.refined.trust import Prior
from msnn_gui.clustering.result import Indices, Scored
from msnn_gui.clustering.subset import Subset
from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError
from msnn_gui.models.weights import MODELS, Unavailable, is_ready
from msnn_gui.pipeline.analysis import Analysis as Analysis
from msnn_gui.pipeline.analysis import SourceStore
from msnn_gui.progress import Progress
from msnn_gui.sources.catalogue import DEFAULT_SOURCES, SOURCES, describe
from msnn_gui.sources.measure import Measure, Pixels, fingerprint, measure_of

STRUCTURES = "structure/9"
CAPTIONS_IGNORED = "The captions do not follow the pictures, so they were left out. To see them, group by words alone."
WORTH_A_PREVIEW = 150  # images waiting for a slow source; fewer are done before anyone has looked at a preview


class Scores(Subset):
    """The slow part of clustering, done. A cluster's `sources` are positions in this object's."""

    def __init__(
        self, scored: Scored, images: Indices, total: int, sources: tuple[str, ...], method: str, note: str = ""
    ) -> None:
        super().__init__(scored, images, total)
        self.sources, self.method = sources, method
        self.note = note  # a sentence for the user, if the clusters are not what the choice of sources suggests


def analyse(
    collection: Collection,
    cache: Cache,
    progress: Progress,
    sources: Sequence[str] = DEFAULT_SOURCES,
    vector_files: Sequence[Path] = (),
) -> Iterator[Analysis]:
    """Rank every image's neighbours under each source that applies. If some are slow, the quick ones come first."""
    store = SourceStore(collection, cache, _measures(collection, sources, vector_files))
    wanted = [name for name in store.measures if store.remembered(name) is None]
    waiting = {name: store.measures[name].outstanding(collection, cache) for name in wanted}
    slow = [name for name in wanted if waiting[name] > WORTH_A_PREVIEW or (waiting[name] and _must_fetch(store, name))]
    store.describe_together(wanted, progress)
    missing: dict[str, str] = {}

    def rank(names: Sequence[str]) -> None:
        for name in names:
            try:
                if missing and _must_fetch(store, name):  # do not wait for the same dead network twice
                    raise Unavailable(f"{MODELS[store.measures[name].model or name].title} is not on this computer")
                store.lists(name, SEARCH_DEPTH, progress)
            except Unavailable as error:
                missing[name] = str(error)

    rank([name for name in wanted if name not in slow])
    quick = tuple(name for name in store.measures if name not in slow and name not in missing)
    if slow and quick:
        yield Analysis(store, quick, complete=False)
    rank(slow)
    ready = tuple(name for name in store.measures if name not in missing)
    notes = tuple(f"Grouped without {describe(name).title}: {cause}." for name, cause in missing.items())
    if not ready:
        raise UserError(f"No source can be used: {next(iter(missing.values()), 'these images have no captions')}.")
    yield Analysis(store, ready, True, notes, tuple(store.measures[name].model or name for name in missing))


def score(
    analysis: Analysis,
    cache: Cache,
    progress: Progress,
    method: str = DEFAULT_METHOD,
    sources: Sequence[str] | None = None,
    within: Indices | None = None,
    k_max: int | None = None,
) -> Scores:
    """Score candidates among all images, or only those `within`. The paper's method must know a `k_max` over 200."""
    store = analysis.store
    names = tuple(name for name in analysis.sources if sources is None or name in sources)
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
    priors = [_prior(name, store.measures[name]) for name in names]
    key = fingerprint([*map(store.key, names), repr(priors)])
    stored = cache.get_large(STRUCTURES, key) if within is None else None
    structure = Structure.from_bytes(stored) if stored else find_structure(lists, priors, progress)
    if not stored and within is None:
        cache.put_large(STRUCTURES, key, structure.to_bytes())
    text = np.array([store.measures[name].reads_captions for name in names])
    varied = any((one[:, 1] >= 0).any() for one, is_text in zip(lists, text, strict=True) if is_text)
    ignored = varied and within is None and structure.used.any() and not structure.used[text].any()
    note = CAPTIONS_IGNORED if ignored else ""
    return Scores(RefinedScores(lists, structure), images, len(store.order), names, method, note)


def query_views(
    analysis: Analysis, progress: Progress, pixels: Pixels | None = None, text: str = ""
) -> dict[str, View]:
    """One-row views of an image or a text from outside the collection, under each source that can compare it."""
    views = {}
    for name in analysis.sources:
        try:
            view = analysis.store.measures[name].query(analysis.collection, progress, pixels, text)
        except Unavailable:  # its vectors came from the cache, and its model has since been removed
            continue
        if view is not None:
            views[name] = view
    return views


def _measures(collection: Collection, sources: Sequence[str], vector_files: Sequence[Path]) -> dict[str, Measure]:
    for name in sources:
        if name not in SOURCES:
            raise UserError(f"There is no source called {name!r}. Choose from {', '.join(SOURCES)}.")
    measures = {name: measure_of(name) for name in SOURCES if name in sources}
    measures = {name: measure for name, measure in measures.items() if measure.applies(collection)}
    for path in map(Path, vector_files):
        from msnn_gui.sources.custom import OwnVectors

        name = path.stem
        while name in SOURCES or name in measures:
            name += "+"
        measures[name] = OwnVectors(path, collection)
    return measures


def _prior(name: str, measure: Measure) -> Prior:
    if name not in SOURCES:
        return Prior()
    return Prior(SOURCES[name].prior, SOURCES[name].modality, intrinsic=not measure.reads_captions)


def _must_fetch(store: SourceStore, name: str) -> bool:
    model = store.measures[name].model
    return model is not None and not is_ready(model)
