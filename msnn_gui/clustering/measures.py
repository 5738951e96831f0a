"""The paper's two measures of a clustering against known categories (section 5.1)."""

from collections.abc import Sequence

import numpy as np

from msnn_gui.clustering.result import Indices


def dominant_category(members: Indices, labels: Indices) -> int:
    return int(np.bincount(labels[members]).argmax())


def average_purity(clusters: Sequence[Indices], labels: Indices) -> float:
    purities = [np.bincount(labels[members]).max() / len(members) for members in clusters]
    return float(np.mean(purities)) if purities else 0.0


def f1(clusters: Sequence[Indices], labels: Indices) -> float:
    """Precision and recall both count the categories that dominate some cluster."""
    found = len({dominant_category(members, labels) for members in clusters})
    return 2 * found / (len(clusters) + len(np.unique(labels)))
