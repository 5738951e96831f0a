"""The stages between an opened folder and its clusters, run alike by the window and the command."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from msnn_gui.clustering.methods import DEFAULT_METHOD, SEARCH_DEPTH
from msnn_gui.clustering.result import Indices
from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Collection
from msnn_gui.errors import UserError
from msnn_gui.models.weights import MODELS, Unavailable, is_ready, is_skipped, is_withheld
from msnn_gui.pipeline.analysis import Analysis as Analysis
from msnn_gui.pipeline.estimates import with_estimates
from msnn_gui.pipeline.scoring import Scores as Scores
from msnn_gui.pipeline.scoring import score_sources
from msnn_gui.pipeline.store import SourceStore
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
    """Rank every image's neighbours under each source that applies, yielding ever better analyses if some are slow."""
    choices = _choices(collection, sources, vector_files)
    withheld = tuple(one.model or "" for ways in choices.values() for one in ways if is_withheld(one.model))
    store = SourceStore(collection, cache, {name: ways[0] for name, ways in choices.items()})
    wanted = [name for name in choices if not store.is_done(name)]
    waiting = {name: store.extractors[name].outstanding(collection, cache) for name in wanted}
    slow = [name for name in wanted if waiting[name] > WORTH_A_PREVIEW or (waiting[name] and _must_fetch(store, name))]
    slow.sort(key=lambda name: store.extractors[name].guide is not None)
    store.describe_together(wanted, progress)
    ready, shown = set(choices) - set(wanted), set[str]()
    failed: dict[str, tuple[str, str]] = {}  # by model: its source, and the cause

    def in_order(names: set[str]) -> tuple[str, ...]:
        return tuple(name for name in choices if name in names)

    for name in [*(name for name in wanted if name not in slow), *slow]:
        for extractor in choices[name]:
            store = store if extractor is store.extractors[name] else store.replacing(name, extractor)
            if extractor.model in withheld and extractor.outstanding(collection, cache):
                continue
            if name in slow and ready != shown and (not shown or extractor.guide):
                yield Analysis(store, in_order(shown := set(ready)), complete=False, withheld=withheld)
            try:
                if failed and name in slow and _must_fetch(store, name):  # do not wait for a dead network twice
                    raise Unavailable(f"{MODELS[extractor.model or name].title} is not on this computer")
                if name in slow and extractor.guide and extractor.guide in ready:
                    for estimate in with_estimates(store, name, extractor.guide, progress):
                        yield Analysis(estimate, in_order(ready | {name}), False, estimated=(name,), withheld=withheld)
                if extractor.model:
                    store.view(name, progress)
                store.lists(name, SEARCH_DEPTH, progress)
                ready.add(name)
                break
            except Unavailable as error:
                failed[extractor.model or name] = name, str(error)

    absent = [(name, "no image has it") for name in sources if not describe(name).default and name not in choices]
    causes = [*failed.values(), *absent]
    if not ready:
        lacking = (
            f"no image has a {absent[0][0].removeprefix(FIELD_PREFIX)}" if absent else "these images have no captions"
        )
        cause = causes[0][1] if failed else lacking if sources else "none was chosen"
        raise UserError(f"No source can be used: {cause}.")
    notes = tuple(
        f"{describe(name).title} is less exact: {cause}."
        if name in ready
        else f"Grouped without {describe(name).title}: {cause}."
        for name, cause in causes
    )
    yield Analysis(store, in_order(ready), True, notes, tuple(failed), withheld=withheld)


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


def _choices(collection: Collection, sources: Sequence[str], files: Sequence[Path]) -> dict[str, list[Extractor]]:
    """For each source that applies, the ways to compute it."""
    fields = [name for name in sources if name.startswith(FIELD_PREFIX)]
    for name in sources:
        if name not in SOURCES and name not in fields:
            raise UserError(f"There is no source called {name!r}. Choose from {', '.join(SOURCES)}.")
    choices = {
        name: ways
        for name in (*SOURCES, *fields)
        if name in sources
        if (ways := [one for one in extractor_of(name).choices(collection) if not is_skipped(one.model)])
    }
    for name, path in zip(own_names(files), files, strict=True):
        from msnn_gui.sources.custom import OwnVectors

        choices[name] = [OwnVectors(Path(path), collection)]
    return choices


def _must_fetch(store: SourceStore, name: str) -> bool:
    model = store.extractors[name].model
    return model is not None and not is_ready(model)
