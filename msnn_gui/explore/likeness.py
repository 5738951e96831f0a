"""How like some examples each image is, under several sources at once."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from msnn_gui.clustering.view import Floats, View
from msnn_gui.sources.catalogue import describe

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis

WEIGHTS = {"subject": 1.0, "text": 0.4, "custom": 1.0}  # by modality
OTHER_WEIGHT = 0.05
NEAR = 6  # the image at this rank sets the scale, so that a few copies of an example do not


def likeness(analysis: "Analysis", examples: Mapping[str, View]) -> Floats:
    """0 for an average image and 1 for the nearest few. `examples` has their rows under each source to be heard."""
    total = np.zeros(len(analysis.collection.pictures), np.float32)
    for name, rows in examples.items():
        view = analysis.view(name)
        similarity = view.similarity(rows)
        known = similarity[np.isfinite(similarity)]
        if len(known) and (spread := known.std()):
            # Similarities are on scales that cannot be compared; standard scores can.
            scores = np.nan_to_num((similarity - known.mean()) / spread, neginf=0)
            total += WEIGHTS.get(describe(name).modality, OTHER_WEIGHT) * scores
    rank = min(NEAR + max(map(len, examples.values()), default=0), len(total) // 4 + 1)
    return total / max(np.partition(total, -rank)[-rank], 1e-6)
