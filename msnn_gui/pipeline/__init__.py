"""The stages between an opened folder and its clusters, run alike by the window and the command."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msnn_gui.clustering.methods import DEFAULT_METHOD, SEARCH_DEPTH
from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError
from msnn_gui.models.weights import MODELS, Unavailable, is_ready, is_skipped
from msnn_gui.pipeline.analysis import Analysis as Analysis
from msnn_gui.pipeline.analysis import SourceStore
from msnn_gui.pipeline.scoring import Scores as Scores
from msnn_gui.pipeline.scoring import score_sources
from msnn_gui.progress import Progress
from msnn_gui.sources.catalogue import DEFAULT_SOURCES, FIELD_PREFIX, SOURCES, describe, own_names
from msnn_gui.sources.extractor import Extractor, extractor_of

WORTH_A_PREVIEW = 150  # images waiting for a slow source; fewer are done before anyone has looked at a preview


def analyse(
    collection: Collection,
    cache: Cache,
    progress: Progress,
    sources: Sequence[str] = DEFAULT_SOURCES,
    vector_files: Sequence[Path] = (),
) -> Iterator[Analysis]:
    """Rank every image's neighbours under each source that applies. If some are slow, the quick ones come first."""
    store = SourceStore(collection, cache, _extractors(collection, sources, vector_files))
    wanted = [name for name in store.extractors if store.remembered(name) is None]
    waiting = {name: store.extractors[name].outstanding(collection, cache) for name in wanted}
    slow = [name for name in wanted if waiting[name] > WORTH_A_PREVIEW or (waiting[name] and _must_fetch(store, name))]
    store.describe_together(wanted, progress)
    missing: dict[str, str] = {}

    def rank(names: Sequence[str]) -> None:
        for name in names:
            try:
                if missing and _must_fetch(store, name):  # do not wait for the same dead network twice
                    raise Unavailable(f"{MODELS[store.extractors[name].model or name].title} is not on this computer")
                store.lists(name, SEARCH_DEPTH, progress)
            except Unavailable as error:
                missing[name] = str(error)

    rank([name for name in wanted if name not in slow])
    quick = tuple(name for name in store.extractors if name not in slow and name not in missing)
    if slow and quick:
        yield Analysis(store, quick, complete=False)
    rank(slow)
    ready = tuple(name for name in store.extractors if name not in missing)
    absent = {
        name: "no image has it" for name in sources if not describe(name).default and name not in store.extractors
    }
    notes = tuple(f"Grouped without {describe(name).title}: {cause}." for name, cause in (missing | absent).items())
    if not ready:
        raise UserError(
            f"No source can be used: {next(iter((missing | absent).values()), 'these images have no captions')}."
        )
    yield Analysis(store, ready, True, notes, tuple(store.extractors[name].model or name for name in missing))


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


def _extractors(collection: Collection, sources: Sequence[str], vector_files: Sequence[Path]) -> dict[str, Extractor]:
    fields = [name for name in sources if name.startswith(FIELD_PREFIX)]
    for name in sources:
        if name not in SOURCES and name not in fields:
            raise UserError(f"There is no source called {name!r}. Choose from {', '.join(SOURCES)}.")
    extractors = {name: extractor_of(name) for name in (*SOURCES, *fields) if name in sources}
    extractors = {
        name: one for name, one in extractors.items() if one.applies(collection) and not is_skipped(one.model)
    }
    for name, path in zip(own_names(vector_files), vector_files, strict=True):
        from msnn_gui.sources.custom import OwnVectors

        extractors[name] = OwnVectors(Path(path), collection)
    return extractors


def _must_fetch(store: SourceStore, name: str) -> bool:
    model = store.extractors[name].model
    return model is not None and not is_ready(model)
