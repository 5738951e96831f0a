"""The slow part of classifying, done once: a few dense columns for each source."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from msnn_gui.clustering.neighbours.search import nearest
from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats, View
from msnn_gui.progress import Progress, spans

STAGE = "Preparing to learn"
SAMPLE = 3000  # items that stand for the whole collection
WIDE, NARROW = 112, 20  # columns for an embedding, and for a histogram
LANDMARKS = 256
NEIGHBOURS = 7
PRIORS = {"cosine": 1.0, "words": 0.5, "l2": 0.3, "l1": 0.1}  # a source's weight before any example, by its kind
SMOOTHING, SMOOTHING_STEPS = 0.6, 3


class Features:
    """Each source's principal components, of unit length. Embeddings are averaged with those of neighbours."""

    def __init__(self, views: Sequence[View], progress: Progress | None = None) -> None:
        progress, count = progress or Progress(), len(views[0])
        self.priors = np.array([PRIORS["words" if view.is_sparse else view.metric] for view in views])
        self.priors /= self.priors.sum()
        self.sample: Indices = np.random.default_rng(0).permutation(count)[:SAMPLE].astype(np.int32)
        blocks = []
        for position, view in enumerate(views):
            progress.report(STAGE, position, len(views))
            blocks.append(_components(view, self.sample))
        self.widths = [block.shape[1] for block in blocks]
        ends = np.cumsum(self.widths).tolist()
        self.columns = [slice(end - width, end) for end, width in zip(ends, self.widths, strict=True)]
        self.rows: Floats = np.hstack(blocks)
        del blocks
        if count > 4 * NEIGHBOURS:
            walk = _random_walk(View(self.rows * self.scale(self.priors), "cosine"), progress)
            for view, columns in zip(views, self.columns, strict=True):
                progress.report(STAGE)
                if view.metric == "cosine":
                    smooth = own = np.ascontiguousarray(self.rows[:, columns])
                    for _ in range(SMOOTHING_STEPS):
                        smooth = (1 - SMOOTHING) * own + SMOOTHING * (walk @ smooth)
                    self.rows[:, columns] = _unit(smooth)

    def __len__(self) -> int:
        return len(self.rows)

    def scale(self, weights: NDArray[np.float64]) -> Floats:
        """For each column, the factor that gives the sources these weights in a dot product."""
        return np.repeat(np.sqrt(weights), self.widths).astype(np.float32)

    @cached_property
    def sample_rows(self) -> Floats:
        return self.rows[self.sample]

    @cached_property
    def sample_scatter(self) -> Floats:
        return self.sample_rows.T @ self.sample_rows


def _components(view: View, sample: Indices) -> Floats:
    from sklearn.utils.extmath import randomized_svd

    if view.present[sample].sum() < len(sample) / 4:
        sample = np.flatnonzero(view.present)[:SAMPLE].astype(np.int32)
    sample = sample[view.present[sample]]
    if not len(sample):
        return np.zeros((len(view), 1), np.float32)
    rows = _linear(view, sample)
    width = min(NARROW if view.metric == "l1" else WIDE, len(sample), rows.shape[1])
    mean = np.asarray(rows[sample].mean(axis=0)).ravel()
    axes = randomized_svd(rows[sample] if view.is_sparse else rows[sample] - mean, width, n_iter=2, random_state=0)[2].T
    components = np.asarray(rows @ axes - mean @ axes, np.float32)
    components[~view.present] = 0
    return _unit(components)


def _linear(view: View, sample: Indices) -> Any:
    """Rows whose dot products follow the view's own measure of nearness."""
    if view.metric == "cosine":
        return view.rows
    if view.metric == "l1" and np.nanmin(view.rows) >= 0:
        return np.sqrt(np.nan_to_num(view.rows))
    landmarks = View(view.rows[sample[:LANDMARKS]], view.metric)
    nearness = np.vstack([landmarks.similarities(view.rows[a:b]) for a, b in spans(len(view), 4096)])
    distances = -np.nan_to_num(nearness, nan=-np.inf)
    apart = distances[sample][distances[sample] > 0]
    return np.exp(-np.sqrt(distances / (np.quantile(apart, 0.1) if len(apart) else 1))).astype(np.float32)


def _random_walk(view: View, progress: Progress) -> Any:
    lists = nearest(view, NEIGHBOURS + 1, progress, STAGE)[:, 1:]
    items, places = np.nonzero(lists >= 0)
    links = sparse.csr_array((np.ones(len(items), np.float32), (items, lists[items, places])), (len(view),) * 2)
    links = links + links.T
    return sparse.diags_array(1 / np.maximum(links.sum(axis=1), 1)) @ links


def _unit(rows: Floats) -> Floats:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), np.float32(1e-6))
