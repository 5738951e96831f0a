"""Gaussian mixtures with full covariances, fitted by EM and chosen by minimum description length.

Points are the columns of a (dimensions, count) array, so that the inner loops run over memory in order.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from msnn_gui.compiled import kernel

Floats = NDArray[np.float32]


class Mixture(NamedTuple):
    weights: NDArray[np.float64]  # (components,)
    means: NDArray[np.float64]  # (components, dimensions)
    covariances: NDArray[np.float64]  # (components, dimensions, dimensions)


def best_mixture(points: Floats, sizes: range, floor: NDArray[np.float64], iterations: int = 10) -> Mixture:
    """Fit a mixture of each size and keep the one that describes the points most briefly.

    `floor` is added to each variance, so that no component collapses onto a patch of one exact colour.
    """
    dimensions, count = points.shape
    parameters = 1 + dimensions + dimensions * (dimensions + 1) // 2
    fits = []
    for size, shares in zip(range(1, sizes.stop), _first_guesses(points), strict=False):
        if size in sizes:
            mixture, likelihood = fit_mixture(points, shares, floor, iterations)
            fits.append(((size * parameters - 1) / 2 * np.log(count) - likelihood, mixture))
    return min(fits, key=lambda fit: fit[0])[1]


@kernel
def fit_mixture(points: Floats, shares: Floats, floor: NDArray[np.float64], iterations: int) -> tuple[Mixture, float]:
    """Run EM from `shares`, each component's share of each point. Return the mixture and its log likelihood."""
    for _ in range(iterations):
        mixture = _maximise(points, shares, floor)
        shares, peaks, totals = _expect(points, mixture)
    return mixture, peaks.astype(np.float64).sum() + np.log(totals).astype(np.float64).sum()


def posteriors(points: Floats, mixture: Mixture) -> Floats:
    """Each component's share of each point: (components, count)."""
    return _expect(points, mixture)[0]


def _first_guesses(points: Floats) -> Iterator[Floats]:
    """Shares for 1, 2, 3... groups, each time splitting the widest across its main axis. No chance, so no restarts."""
    group = np.zeros(points.shape[1], np.int64)
    axes = {0: _main_axis(points)}
    while True:
        yield (group == np.arange(len(axes))[:, None]).astype(np.float32)
        widest, new = max(axes, key=lambda old: axes[old][0]), len(axes)
        group[np.flatnonzero(group == widest)[axes[widest][1] > 0]] = new
        axes.update({part: _main_axis(points[:, group == part]) for part in (widest, new)})


def _main_axis(points: Floats) -> tuple[float, np.ndarray]:
    """The scatter along the points' main axis, and their positions on it."""
    centred = points - points.sum(axis=1, keepdims=True) / max(1, points.shape[1])
    scatter, axes = np.linalg.eigh(centred @ centred.T)
    return scatter[-1], axes[:, -1] @ centred


@kernel
def _maximise(points: Floats, shares: Floats, floor: NDArray[np.float64]) -> Mixture:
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
    return Mixture(weights, means, covariances)


@kernel
def _expect(points: Floats, mixture: Mixture) -> tuple[Floats, Floats, Floats]:
    """The shares, and two parts of each point's density, which is exp(peak) x total."""
    shares = _log_densities(points, mixture)
    size, count = shares.shape
    peaks, totals = shares[0].copy(), np.zeros(count, np.float32)
    for component in range(1, size):
        for n in range(count):
            peaks[n] = max(peaks[n], shares[component, n])
    for component in range(size):
        for n in range(count):
            # exp(x) as exp(x / 32) ** 32, by its series: unlike the library's, this runs many to an instruction.
            x = max(shares[component, n] - peaks[n], np.float32(-24)) * np.float32(1 / 32)
            value = np.float32(1)
            for term in (1 / 6, 1 / 5, 1 / 4, 1 / 3, 1 / 2, 1.0):
                value = np.float32(1) + value * x * np.float32(term)
            for _ in range(5):
                value *= value
            shares[component, n] = value
            totals[n] += value
    for component in range(size):
        for n in range(count):
            shares[component, n] /= totals[n]
    return shares, peaks, totals


@kernel
def _log_densities(points: Floats, mixture: Mixture) -> Floats:
    dimensions, count = points.shape
    scores = np.empty((len(mixture.weights), count), np.float32)
    white = np.empty((dimensions, count), np.float32)  # the points where the component is a unit Gaussian
    for component in range(len(scores)):
        root = np.linalg.cholesky(mixture.covariances[component])
        constant = np.log(mixture.weights[component]) - 0.5 * dimensions * np.log(2 * np.pi)
        for a in range(dimensions):
            constant -= np.log(root[a, a])
        scores[component] = constant
        for a in range(dimensions):
            mean, scale = np.float32(mixture.means[component, a]), np.float32(1 / root[a, a])
            for n in range(count):
                white[a, n] = points[a, n] - mean
            for b in range(a):
                factor = np.float32(root[a, b])
                for n in range(count):
                    white[a, n] -= factor * white[b, n]
            for n in range(count):
                white[a, n] *= scale
                scores[component, n] -= np.float32(0.5) * white[a, n] * white[a, n]
    return scores
