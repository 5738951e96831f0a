"""Labels that the pictures contradict.

Each image is classified by a kernel ridge regression that has not seen its label, which has a closed form. Bayes's rule
then weighs that against the label, given how many labels seem to be wrong.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy import linalg, optimize, sparse, special

from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats
from msnn_gui.explore.review.labelling import FEWEST_IN_CLASS
from msnn_gui.progress import Progress, spans

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis

LEARNED = {"subject": 1, "concept": 1}  # with their weights
HISTOGRAMS = {"hsv": 3, "rgb": 3, "hough": 1, "edges": 1, "fourier": 1}
WEIGHTS = LEARNED | HISTOGRAMS
LANDMARKS = 1200  # images that the kernel is measured against, so that time grows in line with the rest
SHARP = 2.0  # how quickly the kernel falls with distance
RIDGE = 0.5
LISTED = 0.4  # the least chance of being wrong
TWIN_COSINE = 0.98
LEARNABLE = 0.6  # the share of an average class that its pictures must give away
LOOK_ALIKES = 4


@dataclass(frozen=True, eq=False)
class WrongLabel:
    image: int
    label: str
    suggested: str
    doubt: float  # the chance that the label is wrong
    look_alikes: Indices  # those with the suggested label first


def wrong_labels(
    analysis: "Analysis", labels: Sequence[str], progress: Progress, only_if_learnable: bool = False
) -> list[WrongLabel] | None:
    """The surest first. An image with the label "" is passed over, as are classes too small to learn.

    None if the labels cannot be checked.
    """
    sources = _sources(analysis)
    texts = np.array(labels, object)
    names, classes, sizes = np.unique(texts, return_inverse=True, return_counts=True)
    order = analysis.store.order  # by content, so that file names change nothing
    images = order[((sizes >= FEWEST_IN_CLASS) & (names != ""))[classes[order]]]
    names, classes = np.unique(texts[images], return_inverse=True)
    if len(names) < 2 or not sources:
        return None
    vectors, neighbours = picture_vectors(analysis, images), analysis.neighbours(sources[0])
    doubts, suggestions, agreed = label_doubts(vectors, classes, progress, _twins(vectors, images, neighbours))
    if only_if_learnable and np.mean(np.bincount(classes, agreed) / np.bincount(classes)) < LEARNABLE:
        return None
    found = []
    for at in np.argsort(-doubts, kind="stable")[: np.count_nonzero(doubts > LISTED)]:
        image, suggested = int(images[at]), names[suggestions[at]]
        near = neighbours[image, 1:30][neighbours[image, 1:30] >= 0]
        near = near[np.argsort(texts[near] != suggested, kind="stable")][:LOOK_ALIKES]
        found.append(WrongLabel(image, labels[image], suggested, float(doubts[at]), near))
    return found


def picture_vectors(analysis: "Analysis", images: Indices | slice = slice(None)) -> Floats:
    """What the pictures show, by the learned sources or else by the histograms."""
    names = _sources(analysis)
    return joined([analysis.view(name).rows[images] for name in names], [WEIGHTS[name] for name in names])


def _sources(analysis: "Analysis") -> list[str]:
    ready = {*analysis.sources} - {*analysis.estimated}
    learned, simple = ([name for name in names if name in ready] for names in (LEARNED, HISTOGRAMS))
    return learned or simple


def joined(blocks: Sequence[Floats], weights: Sequence[float]) -> Floats:
    """Centred, and of unit length."""
    parts = []
    for block, weight in zip(blocks, weights, strict=True):
        centred = np.nan_to_num(block - np.nanmean(block, axis=0), copy=False)
        centred *= (weight / sum(weights)) ** 0.5 / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-9)
        parts.append(centred)
    return np.hstack(parts)


def _twins(vectors: Floats, images: Indices, neighbours: Indices) -> np.ndarray:
    """For each item, the first that is all but the same as it, which may be itself."""
    items, twins = np.full(len(neighbours) + 1, -1), np.arange(len(images))
    items[images] = twins
    for others in items[neighbours[images, 1:4]].T:
        for start, stop in spans(len(images), 4096):
            rows, other = slice(start, stop), others[start:stop]
            same = (other >= 0) & (np.einsum("ij,ij->i", vectors[rows], vectors[other]) > TWIN_COSINE)
            twins[rows] = np.where(same, np.minimum(twins[rows], other), twins[rows])
    return np.where(twins[twins] == twins, twins, np.arange(len(images)))


def label_doubts(
    vectors: Floats, classes: np.ndarray, progress: Progress, twins: np.ndarray | None = None
) -> tuple[np.ndarray, ...]:
    """For each item: the chance that its class is wrong, the likeliest other, and whether its own is likelier.

    Of `twins` only the first is learned from, or each would vouch for the other, or accuse it.
    """
    learned, stand_ins = np.unique(np.arange(len(classes)) if twins is None else twins, return_inverse=True)
    model, count = _LeaveOneOut(vectors, learned, progress), int(classes.max()) + 1
    taught, sample = classes[learned], slice(None, None, 1 + len(classes) // 4000)
    doubts, suggestions, agreed = (np.empty(len(classes), kind) for kind in (float, np.intp, bool))
    for _ in range(2):  # the second time, with the doubted labels put right
        progress.check()
        weights = model.fit(taught, count)
        scale, noise = _calibration(model.scores(weights, taught, stand_ins[sample]), classes[sample])
        for start, stop in spans(len(classes), 4096):
            rows = slice(start, stop)
            chances = special.softmax(scale * model.scores(weights, taught, stand_ins[rows]), axis=1)
            own = np.arange(stop - start), classes[rows]
            right, wrong = (1 - noise) * chances[own], noise * (1 - chances[own]) / (count - 1)
            agreed[rows] = chances.argmax(axis=1) == classes[rows]
            chances[own] = -1
            doubts[rows], suggestions[rows] = wrong / (right + wrong), chances.argmax(axis=1)
        taught = np.where(doubts > 0.5, suggestions, classes)[learned]
    return doubts, suggestions, agreed


class _LeaveOneOut:
    def __init__(self, vectors: Floats, items: np.ndarray, progress: Progress) -> None:
        landmarks = vectors[items[:: -(-len(items) // LANDMARKS)]]
        among = _kernel(landmarks, landmarks).astype(np.float64) + 1e-4 * np.eye(len(landmarks))
        whitening = linalg.lapack.dtrtri(linalg.cholesky(among))[0].astype(np.float32)
        self._features = features = np.empty((len(items), len(landmarks)), np.float32)
        for start, stop in spans(len(items), 2048):
            progress.report("Checking labels", start, len(items))
            features[start:stop] = _kernel(vectors[items[start:stop]], landmarks) @ whitening
        gram = (features.T @ features).astype(np.float64) + RIDGE * np.eye(len(landmarks))
        whitening = linalg.lapack.dtrtri(linalg.cholesky(gram))[0].astype(np.float32)
        for start, stop in spans(len(items), 2048):
            progress.check()
            features[start:stop] = features[start:stop] @ whitening
        self._leverage = np.einsum("ij,ij->i", features, features)

    def fit(self, classes: np.ndarray, count: int) -> Floats:
        items = np.arange(len(classes))
        return (
            sparse.csr_array((np.ones(len(items), np.float32), (classes, items)), (count, len(items))) @ self._features
        ).T

    def scores(self, weights: Floats, classes: np.ndarray, rows: np.ndarray) -> Floats:
        """Items × classes, each row as if its item had been left out."""
        scores, leverage = self._features[rows] @ weights, self._leverage[rows]
        scores[np.arange(len(scores)), classes[rows]] -= leverage
        return scores / (1 - leverage[:, None])


def _kernel(rows: Floats, columns: Floats) -> Floats:
    return np.exp(SHARP * (rows @ columns.T - 1))


def _calibration(scores: Floats, classes: np.ndarray) -> tuple[float, float]:
    """The softmax's scale and the share of wrong labels that together best explain the labels."""
    gaps = scores - scores[np.arange(len(scores)), classes, None]

    def surprise(values: np.ndarray) -> float:
        own, noise = 1 / np.exp(np.minimum(np.exp(values[0]) * gaps, 60)).sum(axis=1), special.expit(values[1])
        # For folders too small to tell: about one label in thirty is wrong, and the scale is about 12.
        prior = np.log(noise) + 30 * np.log1p(-noise) - (values[0] - 2.5) ** 2
        return float(-np.log((1 - noise) * own + noise * (1 - own) / (scores.shape[1] - 1)).sum() - prior)

    best = optimize.minimize(surprise, (2.3, -3), method="L-BFGS-B", bounds=((0, 3.7), (-7, -0.5))).x
    return float(np.exp(best[0])), float(special.expit(best[1]))
