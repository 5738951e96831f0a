"""One space, and one neighbour graph, for the sources that agree."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from msnn_gui.clustering.components import SAMPLE, principal_axes
from msnn_gui.clustering.fusion import OFFSET, by_rank, links_of, normalised, votes
from msnn_gui.clustering.neighbours.search import search
from msnn_gui.clustering.refined.constants import FITTED, Constants
from msnn_gui.clustering.refined.source import Source
from msnn_gui.clustering.view import Floats, View
from msnn_gui.progress import Progress, parallel_map, spans

WIDEST = 128  # coordinates for one source
WIDTH = 384  # for all of them
NARROW = 32  # features; among so few, the distance from the centre matters as much as the direction
FULLY_BORNE_OUT = 0.55  # a correlation
FAINTEST = 1e-4
NEAR = 10  # neighbours that speak for an item


@dataclass(frozen=True, eq=False)
class Joined:
    links: csr_array  # from each item to its nearest
    points: Floats | None  # none unless every source has vectors


def join(sources: Sequence[Source], constants: Constants, progress: Progress) -> Joined:
    """Sources with vectors are set side by side and searched together. The others vote by rank."""
    count = _link_count(len(sources[0].lists), constants)
    spatial = [one for one in sources if one.view is not None and one.hints.role not in ("time", "place", "category")]
    ranked = [one for one in sources if one not in spatial]
    if not spatial:
        return Joined(linked_by_rank(ranked, count, constants.consensus), None)
    lists, (space, similarities) = sources[0].lists, sources[0].searched or (None, None)
    if space is None or similarities is None:
        space = joined_space(spatial, constants, progress)
        lists, similarities = search(space, count + 1, progress, "Linking neighbours")
    lists, similarities = lists[:, : count + 1], similarities[:, : count + 1]
    distances = 2 - 2 * similarities[:, 1:] if space.metric == "cosine" else -similarities[:, 1:]
    weights = _nearness(distances, constants.sharpness) * by_rank(np.arange(count, dtype=np.float32))
    links = normalised(links_of(lists[:, 1:], weights, len(lists)))
    if not ranked:
        return Joined(links, np.nan_to_num(space.rows, copy=False))
    share = sum(one.hints.weight for one in ranked) / sum(one.hints.weight for one in spatial)
    return Joined(normalised(links + np.float32(share) * linked_by_rank(ranked, count)), None)


def alone(view: View, constants: Constants = FITTED) -> Source:
    """A source that is clustered by itself needs one search: its lists can be those that its links come from."""
    space = joined_space([Source(np.tile(np.where(view.present, 0, -1)[:, None], 2), view)], constants, Progress())
    lists, similarities = search(space, max(_link_count(len(view), constants), constants.links) + 1)
    return Source(lists, view, searched=(space, similarities))


def _link_count(items: int, constants: Constants) -> int:
    return int(np.clip(items // 6, 3, constants.links))


def linked_by_rank(sources: Sequence[Source], count: int, consensus: float = 1) -> csr_array:
    """With a `consensus` above 1, a neighbour under several sources outweighs as many under one each."""
    rankings = [source.lists[:, 1 : count + 1] for source in sources]
    links = votes(rankings, [source.hints.weight for source in sources], len(rankings[0]), OFFSET * consensus**2)
    links.data **= np.float32(consensus)
    return normalised(links)


def _nearness(distances: Floats, sharpness: float) -> Floats:
    """A link weighs less the more items would be nearer if they lay as densely as the first three do.

    So a small class with a gap around it is closed. The density has a ceiling, or a few copies of one picture would be
    cut off from everything else.
    """
    known = np.isfinite(distances[:, -1]) & (distances[:, -1] > 1e-6)
    if not known.any():
        return np.where(distances > 1e-6, np.float32(FAINTEST), np.float32(1))
    ranks = np.minimum([3, 10, distances.shape[1]], distances.shape[1])
    third, tenth, last = np.median(distances[known][:, ranks - 1], axis=0) + 1e-6
    power = np.clip(np.log(ranks[1] / 3) / np.log(tenth / third + 1e-3), 1, 12)  # half the intrinsic dimension
    scales = np.maximum(np.where(known, distances[:, 2], 0), max(third, 0.4 * last))[:, None]
    return np.maximum((scales / np.maximum(distances, scales)) ** (sharpness * power), FAINTEST)


def joined_space(sources: Sequence[Source], constants: Constants, progress: Progress) -> View:
    scales = np.sqrt([source.hints.weight for source in sources], dtype=np.float32)
    widths = np.clip(WIDTH * scales / scales.sum(), 16, WIDEST).astype(int)
    views = [source.view for source in sources if source.view is not None]
    known = [source.lists[:, 1] >= 0 for source in sources]
    content = [source for source in sources if source.hints.role == "content"]
    witnesses = content or [source for source in sources if source.hints.role == "appearance"]

    def block(number: int) -> Floats:
        source, present = sources[number], known[number]
        points = coordinates(views[number], present, int(widths[number]), constants.whitening)
        if witnesses and source.hints.role == "description" and constants.caption_filter:
            averaging = _averaging(witnesses, present)
            points = _borne_out(points, present, averaging, constants.caption_filter, strict=bool(content))
        if not present.all() and len(sources) > 1:  # or the items that lack it would be a cluster
            points[~present] = _averaging(sources, present)[~present] @ points
        points *= scales[number] / scales.max()
        return points

    points = np.hstack(list(parallel_map(block, range(len(sources)), progress))) if len(sources) > 1 else block(0)
    points[~np.any(known, axis=0)] = np.nan
    return View(points, "cosine" if any(map(_is_wide, views)) else "l2")


def coordinates(view: View, present: np.ndarray, width: int, whitening: float) -> Floats:
    """Centred, with a mean square length of 1, and 0 for an item that is not present. Reads a block at a time."""
    items = np.flatnonzero(present)
    if not len(items):
        return np.zeros((len(view), 1), dtype=np.float32)
    if view.metric == "cosine" and view.vectors.shape[1] == 2 and not view.is_sparse:
        view = _angles(view)
    sample = view.take(items[:: 1 + len(items) // (SAMPLE * (10 if view.is_sparse else 1))])
    axes, mean, variances = principal_axes(sample.rows, width, rounds=2)
    total = max(float(variances.sum()), 1e-30)
    scales = (variances / total + 1 / NARROW) ** (-whitening / 2 if _is_wide(view) else 0) / total**0.5
    points = np.zeros((len(view), len(mean)), dtype=np.float32)
    for start, stop in spans(len(items), 4096):
        block = (view.take(items[start:stop]).rows @ axes - mean) * scales
        if _is_wide(view):
            block /= np.maximum(np.linalg.norm(block, axis=1, keepdims=True), 1e-3)
        points[items[start:stop]] = block
    return points


def _angles(view: View) -> View:
    """A circle cut open at its widest gap. Seen from any side, an even circle would have two modes."""
    angles = np.arctan2(view.rows[:, 1], view.rows[:, 0])
    known = np.sort(angles[view.present])
    first = known[np.diff(known, prepend=known[-1] - 2 * np.pi).argmax()]
    return View(((angles - first) % (2 * np.pi))[:, None], "l2")


def _is_wide(view: View) -> bool:
    return view.metric != "l2" and view.vectors.shape[1] > NARROW


def _averaging(sources: Sequence[Source], present: np.ndarray) -> csr_array:
    """Multiplying by this gives each item the mean of its nearest neighbours among those present."""
    known = np.append(present, False)
    nearest = [one.lists[:, 1 : NEAR + 1 if present.all() else None] for one in sources]
    rankings = [np.where(known[one], one, -1) for one in nearest]
    rankings = [np.where(np.cumsum(one >= 0, axis=1, dtype=np.int16) <= NEAR, one, -1) for one in rankings]
    return normalised(votes(rankings, [one.hints.weight for one in sources], len(present)))


def _borne_out(points: Floats, present: np.ndarray, averaging: csr_array, power: float, strict: bool) -> Floats:
    """Shrink each direction by its correlation between neighbours under other sources, which a credit lacks.

    Unless `strict`, those sources may be blind to the content, and count only as far as they bear the whole out.
    """
    sample = np.flatnonzero(present)[:: 1 + np.count_nonzero(present) // 20_000]
    own, around = points[sample], averaging[sample] @ points
    spread, shared = (own.T @ own).astype(np.float64), (own.T @ around).astype(np.float64)
    variances, axes = np.linalg.eigh(spread)
    roots = np.sqrt(variances + 0.3 * variances.mean() + 1e-12)  # a ridge, against directions that fit by luck
    correlations, directions = np.linalg.eigh((axes / roots).T @ (shared + shared.T) @ (axes / roots) / 2)
    overall = shared.trace() / (spread.trace() + 1e-12)
    kept = np.maximum(correlations, 0 if strict else max(1 - (overall / FULLY_BORNE_OUT) ** 4, 0)) ** power
    shrinking = (axes / roots) @ (directions * kept) @ directions.T @ (axes * roots).T
    return points @ shrinking.astype(np.float32)
