"""Sorting all the images into a few categories at once, as `msnn sort` does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from msnn_gui.errors import UserError
from msnn_gui.progress import Progress

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis


@dataclass(frozen=True)
class Sorted:
    file: str
    best: str  # always a category
    confidence: float  # from 0 to 1
    category: str | None  # the best, or None if it is doubtful


def sort(analysis: "Analysis", examples: Mapping[str, Sequence[int]], progress: Progress) -> list[Sorted]:
    """One for each image. A category may have no examples, and is then known by its name."""
    from msnn_gui.clustering.classifier.learning import SURE, Examples
    from msnn_gui.project.tags.suggestions import suggester_of

    names = list(examples)
    if not any(map(len, examples.values())) and not {"concept", "words"} & set(analysis.sources):
        raise UserError("Sorting by names alone needs the Concept source, or captions. Give some examples instead.")
    classes = [Examples(np.array(images, np.int32)) for images in examples.values()]
    leaves = [name.rstrip("/").rpartition("/")[2] for name in names]
    best, confidence = suggester_of(analysis, progress).learn(leaves, classes, progress).best()
    return [
        Sorted(picture.file, names[position], round(chance, 4), names[position] if chance >= SURE else None)
        for picture, position, chance in zip(analysis.collection.pictures, best, confidence.tolist(), strict=True)
    ]
