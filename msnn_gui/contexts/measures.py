"""How good contexts are: the CS index (section 4.2 of the paper), and precision, recall and F (section 4.3)."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from msnn_gui.contexts.grouping import Contexts, cluster_features
from msnn_gui.contexts.kmeans import Floats, Indices, nearest, tally
from msnn_gui.contexts.regions import Regions
from msnn_gui.contexts.scenes import Scenes
from msnn_gui.contexts.settings import CURVE_DIMENSIONS, Settings
from msnn_gui.progress import Progress

SEEDS = 5


class Agreement(NamedTuple):
    precision: float
    recall: float
    f: float


def cs_index(vectors: Floats, centres: Floats) -> float:
    """Mean variance within clusters over mean squared distance between their means. Lower is better; NaN for one."""
    groups = np.unique(nearest(vectors, centres), return_inverse=True)[1]
    sizes = np.bincount(groups)
    if len(sizes) < 2:
        return float("nan")
    means = tally(groups, np.arange(len(groups)), 1 / sizes[groups]) @ vectors
    compactness = np.mean(np.bincount(groups, ((vectors - means[groups]) ** 2).sum(axis=1)) / sizes)
    separation = 2 * means.var(axis=0, ddof=1).sum()  # equal to the mean over all pairs
    return float(compactness / separation)


def cs_curve(
    regions: Regions, scenes: Scenes | None, settings: Settings, progress: Progress, parts: Indices | None = None
) -> dict[int, float]:
    """The CS index for each d from 100 to 600, averaged over five seeds."""
    curve = {}
    for done, dimensions in enumerate(CURVE_DIMENSIONS):
        progress.report("Measuring CS", done, len(CURVE_DIMENSIONS))
        trials = (replace(settings, dimensions=dimensions, seed=settings.seed + turn) for turn in range(SEEDS))
        indices = [cs_index(*cluster_features(regions, scenes, trial, progress, parts)) for trial in trials]
        curve[dimensions] = float(np.mean(indices))
    return curve


def agreement(regions: Regions, contexts: Contexts, truth: Indices) -> Agreement:
    """Compare the classes in which each feature occurs with those after which its regions' contexts are named.

    `truth` has each image's class. Images with -1 are left out.
    """
    known, true, named = _classes(regions, contexts, truth)
    features = np.unique(regions.features[known], return_inverse=True)[1]
    shape = (int(features.max()) + 1, int(true.max()) + 1)
    occurs, assigned = (tally(features, classes, None, shape) > 0 for classes in (true, named))
    correct = occurs.multiply(assigned).sum(axis=1)
    precision, recall = (float(np.mean(correct / table.sum(axis=1))) for table in (assigned, occurs))
    return Agreement(precision, recall, 2 * precision * recall / (precision + recall))


def context_accuracy(regions: Regions, contexts: Contexts, truth: Indices, counted: np.ndarray) -> float:
    """The share of the `counted` images' area that lies in a context named after its image's class."""
    known, true, named = _classes(regions, contexts, truth)
    return float(np.average(true == named, weights=(regions.areas * counted[regions.images])[known]))


def _classes(regions: Regions, contexts: Contexts, truth: Indices) -> tuple[np.ndarray, Indices, Indices]:
    """Which regions have a class; that class; and the commonest class in the region's context."""
    known = truth[regions.images] >= 0
    true, context = truth[regions.images[known]], contexts.of_regions[known]
    return known, true, tally(context, true).toarray().argmax(axis=1)[context]
