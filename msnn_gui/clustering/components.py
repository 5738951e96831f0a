"""Principal axes of dense or sparse rows."""

from typing import Any

import numpy as np
from scipy import sparse

from msnn_gui.clustering.view import Floats

SAMPLE = 3000  # rows; ten times as many if they are sparse


def principal_axes(sample: Any, count: int, rounds: int) -> tuple[Floats, Floats, Floats]:
    """Features × at most `count` axes, and the mean and the variance along each. More `rounds` find truer axes."""
    is_sparse = sparse.issparse(sample)
    mean = np.asarray(sample.mean(axis=0, dtype=np.float64), dtype=np.float32)
    sample, shift = (sample, mean) if is_sparse else (sample - mean, np.zeros_like(mean))
    width = min(count + 8, sample.shape[0])
    if sample.shape[1] <= 2 * width:
        basis = np.eye(sample.shape[1], dtype=np.float32)
    else:
        basis = np.random.default_rng(0).standard_normal((sample.shape[1], width), np.float32)
        for _ in range(rounds):
            basis = _orthonormal(sample.T @ (sample @ basis - shift @ basis))
    projected = sample @ basis - shift @ basis
    variances, axes = np.linalg.eigh((projected.T @ projected).astype(np.float64) / len(projected))
    basis = basis @ axes[:, : -count - 1 : -1].astype(np.float32)
    return basis, mean @ basis, np.maximum(variances[: -count - 1 : -1], 0).astype(np.float32)


def _orthonormal(basis: Floats) -> Floats:
    """Several times as fast as QR. Axes without length stay so."""
    wide = basis.astype(np.float64)
    squares, axes = np.linalg.eigh(wide.T @ wide)
    return (wide @ (axes / np.sqrt(np.abs(squares) + 1e-12 * squares[-1] + 1e-300))).astype(np.float32)
