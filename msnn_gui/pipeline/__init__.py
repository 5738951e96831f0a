"""The stages between an opened folder and its clusters, run alike by the window and the command."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msnn_gui.clustering.methods import DEFAULT_METHOD, SEARCH_DEPTH
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import View
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError
from msnn_gui.models.weights import MODELS, Unavailable, is_ready
from msnn_gui.pipeline.analysis import Analysis as Analysis
from msnn_gui.pipeline.analysis import SourceStore
from msnn_gui.pipeline.scoring import Scores as Scores
from msnn_gui.pipeline.scoring import score_sources
from msnn_gui.progress import Progress
from msnn_gui.sources.catalogue import DEFAULT_SOURCES, SOURCES, describe
from msnn_gui.sources.measure import Measure, Pixels, measure_of

WORTH_A_PREVIEW = 150  # images waiting for a slow source; fewer are done before anyone has looked at a preview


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
    names = tuple(name for name in analysis.sources if sources is None or name in sources)
    return score_sources(analysis.store, names, cache, progress, method, within, k_max)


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


def _must_fetch(store: SourceStore, name: str) -> bool:
    model = store.measures[name].model
    return model is not None and not is_ready(model)
