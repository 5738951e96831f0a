"""The paper's scene parser: a kernel classifier, for the spatial pyramid."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from msnn_gui.contexts.kmeans import Floats, Indices, turns
from msnn_gui.progress import Progress, spans

Kernel = Callable[[NDArray[Any], NDArray[Any]], Floats]

MOST_EXAMPLES = 3000  # training costs their cube, and generalising their number
_RIDGE = 0.05


@dataclass(frozen=True, eq=False)
class SceneParser:
    """A least-squares kernel classifier, each category against the rest."""

    kernel: Kernel
    examples: NDArray[Any]
    weights: Floats  # (examples, categories)

    @classmethod
    def train(cls, kernel: Kernel, scenes: NDArray[Any], categories: Indices, progress: Progress) -> "SceneParser":
        """Learn from the rows of `scenes` whose category is not -1."""
        chosen = _in_turns(categories)[:MOST_EXAMPLES]
        examples = scenes[chosen]
        similarities = np.zeros((len(chosen), len(chosen)))
        for start, stop in spans(len(chosen), 128):
            progress.report("Training the scene parser", start, len(chosen))
            similarities[start:stop] = kernel(examples[start:stop], examples)
        targets = categories[chosen, None] == np.arange(categories.max() + 1)
        weights = np.linalg.solve(similarities + _RIDGE * np.eye(len(chosen)), targets)
        return cls(kernel, examples, weights.astype(np.float32))

    def parse(self, scenes: NDArray[Any], progress: Progress) -> Indices:
        """The category of each row."""
        categories = np.empty(len(scenes), np.int32)
        for start, stop in spans(len(scenes), 256):
            progress.report("Parsing scenes", start, len(scenes))
            categories[start:stop] = (self.kernel(scenes[start:stop], self.examples) @ self.weights).argmax(axis=1)
        return categories


def _in_turns(categories: Indices) -> NDArray[np.intp]:
    """The labelled images, taking one of each category in turn, so that a limit falls on the large categories."""
    labelled = np.random.default_rng(0).permutation(np.flatnonzero(categories >= 0))
    return labelled[np.argsort(turns(categories[labelled]), kind="stable")]
