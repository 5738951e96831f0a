"""Gaussian mixtures with full covariances, fitted by EM and chosen by minimum description length.

Points are the columns of a (dimensions, count) array, so that the inner loops run over memory in order.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from msnn_gui.compiled import kernel

Floats = NDArray[np.float32]


class Mixture(NamedTuple):
    weights: NDArray[np.float64]  # (components,)
    means: NDArray[np.float64]  # (components, dimensions)
    covariances: NDArray[np.float64]  # (components, dimensions, dimensions)


def best_mixture(points: Floats, sizes: Iterable[int], floor: NDArray[np.float64], iterations: int = 10) -> Mixture:
    """Fit a mixture of each size and keep the one that describes the points most briefly.

    `floor` is added to each variance, so that no component collapses onto a patch of one exact colour.
    """
    dimensions, count = points.shape
    parameters = 1 + dimensions + dimensions * (dimensions + 1) // 2
    fits = []
    for size in sizes:
        mixture, likelihood = fit_mixture(points, _first_guess(points, size), floor, iterations)
        fits.append(((size * parameters - 1) / 2 * np.log(count) - likelihood, mixture))
    return min(fits, key=lambda fit: fit[0])[1]


def fit_mixture(points: Floats, shares: Floats, floor: NDArray[np.float64], iterations: int) -> tuple[Mixture, float]:
    """Run EM from `shares`, each component's share of each point. Return the mixture and its log likelihood."""
    for _ in range(iterations):
        mixture = Mixture(*_maximise(points, shares, floor))
        shares, likelihood = posteriors(points, mixture)
    return mixture, likelihood


def posteriors(points: Floats, mixture: Mixture) -> tuple[Floats, float]:
    """Each component's share of each point, (components, count), and the log likelihood of the points."""
    whiteners = np.linalg.inv(np.linalg.cholesky(mixture.covariances))
    scores = _log_densities(points, mixture.weights, mixture.means, whiteners)
    top = scores.max(axis=0)
    shares = np.exp(np.maximum(scores - top, -30))  # smaller shares would be denormal numbers, which are slow
    total = shares.sum(axis=0)
    return shares / total, float((top + np.log(total)).sum(dtype=np.float64))


def _first_guess(points: Floats, size: int) -> Floats:
    """Split the widest group across its main axis until there are enough: no chance, so no need for restarts."""
    group = np.zeros(points.shape[1], np.int64)
    for new in range(1, size):
        axes = [_main_axis(points[:, group == old]) for old in range(new)]
        widest = max(range(new), key=lambda old: axes[old][0])
        group[np.flatnonzero(group == widest)[axes[widest][1] > 0]] = new
    return (group == np.arange(size)[:, None]).astype(np.float32)


def _main_axis(points: Floats) -> tuple[float, Floats]:
    """The scatter along the points' main axis, and their positions on it."""
    centred = points - points.sum(axis=1, keepdims=True) / max(1, points.shape[1])
    scatter, axes = np.linalg.eigh(centred @ centred.T)
    return scatter[-1], axes[:, -1] @ centred


@kernel
def _maximise(
    points: Floats, shares: Floats, floor: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    dimensions, count = points.shape
    size = len(shares)
    weights = np.empty(size)
    means = np.empty((size, dimensions))
    covariances = np.empty((size, dimensions, dimensions))
    centred = np.empty((dimensions, count), np.float32)
    for component in range(size):
        share = shares[component]
        mass = 1e-6 + share.sum()
        weights[component] = mass / count
        for a in range(dimensions):
            total = np.float32(0)
            for n in range(count):
                total += share[n] * points[a, n]
            mean = np.float32(total / mass)
            means[component, a] = mean
            for n in range(count):
                centred[a, n] = points[a, n] - mean
            for b in range(a + 1):
                total = np.float32(0)
                for n in range(count):
                    total += share[n] * centred[a, n] * centred[b, n]
                covariances[component, a, b] = covariances[component, b, a] = total / mass
            covariances[component, a, a] += floor[a]
    return weights, means, covariances


@kernel
def _log_densities(
    points: Floats, weights: NDArray[np.float64], means: NDArray[np.float64], whiteners: NDArray[np.float64]
) -> Floats:
    dimensions, count = points.shape
    scores = np.empty((len(weights), count), np.float32)
    white = np.empty(count, np.float32)
    for component in range(len(weights)):
        whitener = whiteners[component]
        constant = np.log(weights[component]) - 0.5 * dimensions * np.log(2 * np.pi)
        for a in range(dimensions):
            constant += np.log(whitener[a, a])
        scores[component] = constant
        for a in range(dimensions):
            white[:] = 0
            for b in range(a + 1):
                factor, mean = np.float32(whitener[a, b]), np.float32(means[component, b])
                for n in range(count):
                    white[n] += factor * (points[b, n] - mean)
            for n in range(count):
                scores[component, n] -= np.float32(0.5) * white[n] * white[n]
    return scores
