"""Both methods as a scikit-learn estimator."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import check_array, check_is_fitted

from msnn_gui.clustering.methods import METHODS
from msnn_gui.clustering.neighbours.depth import depth_for
from msnn_gui.clustering.neighbours.given_lists import checked_lists
from msnn_gui.clustering.neighbours.search import nearest
from msnn_gui.clustering.paper.scores import PaperScores
from msnn_gui.clustering.refined.joining import alone
from msnn_gui.clustering.refined.scores import RefinedScores
from msnn_gui.clustering.refined.source import Hints, Source
from msnn_gui.clustering.refined.structure import find_structure
from msnn_gui.clustering.result import Clustering, Scored, check_controls, chosen_controls
from msnn_gui.clustering.view import Metric, View
from msnn_gui.errors import UserError
from msnn_gui.progress import Progress

PRECOMPUTED = "precomputed_neighbors"
METRICS: dict[str, Metric] = {
    "cosine": "cosine",
    "l1": "l1",
    "manhattan": "l1",
    "cityblock": "l1",
    "l2": "l2",
    "euclidean": "l2",
}
MOST_SOURCES = 255
MANY_ITEMS = 5000  # above it, shorter lists say as surely which sources agree and which hold a cluster


class MultiSourceSNN(ClusterMixin, BaseEstimator):
    """Shared-nearest-neighbour clustering in which each cluster selects its own sources.

    Parameters
    ----------
    method : "refined" or "paper"
        "paper" is the method of Hamzaoui, Joly and Boujemaa (2010).
    metric : str, or a list with one for each view
        "cosine", "euclidean", "manhattan", or "precomputed_neighbors" for an integer array (items × depth) of ranked
        neighbours, the item itself first, padded with -1.
    theta : float from 0 to 1, optional
        Higher gives more clusters. The default is 0.1 for "refined" and 0.02 for "paper".
    k_min, k_max : int, optional
        The sizes that a cluster may have. The defaults fit the method and the number of items.
    source_weights : list of float, optional
        What you expect of each view beforehand, for "refined". The default is all alike.

    Attributes
    ----------
    labels_ : array of shape (items,)
        Each item's best cluster, or -1.
    clusters_ : list
        Best first, each with `members` (most typical first), `sources` (positions among the views), `score`
        and `node`.
    tree_ : Tree, or None for "paper"
        `parents` has each node's parent and `leaves` each item's lowest node, or -1. See `members` and `children`.
    """

    def __init__(
        self,
        method: str = "refined",
        metric: str | Sequence[str] = "cosine",
        theta: float | None = None,
        k_min: int | None = None,
        k_max: int | None = None,
        source_weights: Sequence[float] | None = None,
    ) -> None:
        self.method = method
        self.metric = metric
        self.theta = theta
        self.k_min = k_min
        self.k_max = k_max
        self.source_weights = source_weights

    def fit(self, X: Any, y: Any = None) -> Self:
        """`X` is a list of views with the same rows, or one view. A row of NaN means that a view lacks that item."""
        if self.method not in METHODS:
            raise UserError(f"method must be one of {', '.join(map(repr, METHODS))}, not {self.method!r}.")
        check_controls(self.theta, self.k_min, self.k_max)
        views = _views(X)
        metrics = [self.metric] * len(views) if isinstance(self.metric, str) else list(self.metric)
        weights = [1.0] * len(views) if self.source_weights is None else list(self.source_weights)
        if len(metrics) != len(views) or len(weights) != len(views) or not all(0 < one < np.inf for one in weights):
            raise UserError(f"metric and source_weights must fit the {len(views)} views, and weights must be positive.")
        items = views[0].shape[0]
        depth = depth_for(self.method, items, len(views), max(self.k_min or 0, self.k_max or 0))
        if self.method == "refined" and items > MANY_ITEMS:
            depth //= 2
        spaces = list(map(_view, views, metrics))
        if self.method == "refined" and len(views) == 1 and spaces[0] is not None:
            sources = [alone(spaces[0])]
        else:
            lists = (
                nearest(space, depth) if space else checked_lists(one) for space, one in zip(spaces, views, strict=True)
            )
            sources = list(map(Source, lists, spaces, map(Hints, weights)))
        if self.method == "paper":
            self._scored: Scored = PaperScores([one.lists[:, :depth] for one in sources], Progress())
        else:
            self._scored = RefinedScores([one.lists for one in sources], find_structure(sources, Progress()))
        clustering = self.select(self.theta, self.k_min, self.k_max)
        self.labels_, self.clusters_ = clustering.labels.astype(np.intp), list(clustering.clusters)
        self.tree_ = clustering.tree
        self.n_features_in_ = sum(view.shape[1] for view in views)
        return self

    def select(
        self,
        theta: float | None = None,
        k_min: int | None = None,
        k_max: int | None = None,
        branches: Mapping[int, int] | None = None,
    ) -> Clustering:
        """`clusters` and `labels` at other settings, without fitting again.

        `branches` makes single nodes of `tree_` so many steps finer, or coarser if negative.
        """
        check_is_fitted(self, "_scored")
        check_controls(theta, k_min, k_max)
        controls = chosen_controls(self._scored.defaults, theta, k_min, k_max)
        found = self._scored.select(replace(controls, branches=tuple((branches or {}).items())))
        # Copies, because the methods go on using their arrays, and a caller may well sort one.
        return replace(found, clusters=tuple(replace(one, members=one.members.copy()) for one in found.clusters))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _views(given: Any) -> list[Any]:
    several = isinstance(given, list | tuple) and (not given or sparse.issparse(given[0]) or np.ndim(given[0]) == 2)
    views = [
        check_array(one, accept_sparse="csr", ensure_all_finite="allow-nan") for one in (given if several else [given])
    ]
    if not 0 < len(views) <= MOST_SOURCES:
        raise UserError(f"Give from 1 to {MOST_SOURCES} views, not {len(views)}.")
    if len({view.shape[0] for view in views}) > 1:
        raise UserError(f"Every view needs one row for each item, but they have {[v.shape[0] for v in views]} rows.")
    return views


def _view(view: Any, metric: str) -> View | None:
    if metric == PRECOMPUTED:
        return None
    if metric not in METRICS:
        raise UserError(f"metric must be one of {', '.join(map(repr, [*METRICS, PRECOMPUTED]))}, not {metric!r}.")
    gaps = np.isnan(view.data if sparse.issparse(view) else view)
    if gaps.any() and (sparse.issparse(view) or (gaps.any(axis=1) != gaps.all(axis=1)).any()):
        raise UserError("A view contains NaN. To leave an item out of a dense view, make its whole row NaN.")
    if METRICS[metric] != "cosine" and not sparse.issparse(view) and not gaps.all():
        view = view - np.nanmean(view, axis=0)  # far from the origin, differences would not fit in 32 bits
    return View(view, METRICS[metric])
