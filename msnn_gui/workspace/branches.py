"""Branches of the tree that the person made finer or coarser. Each is kept as its images, since nodes do not last."""

import secrets
from collections.abc import Mapping
from typing import Any

import numpy as np

from msnn_gui.clustering.result import Indices, Tree
from msnn_gui.project.edits import Edits

TOPIC = "detail:"
LEAST_F1 = 0.5  # for a node to be the branch that was meant


def with_detail(edits: Edits, images: Indices, steps: int) -> Edits:
    """Positive steps are finer."""
    return edits.with_notes(TOPIC + secrets.token_hex(4), dict.fromkeys(images.tolist(), steps))


def without_detail(edits: Edits) -> Edits:
    for topic, images in details(edits).items():
        edits = edits.with_notes(topic, dict.fromkeys(images))
    return edits


def details(edits: Edits) -> dict[str, Mapping[int, Any]]:
    return {topic: steps for topic, steps in edits.notes.items() if topic.startswith(TOPIC) and steps}


def branches_in(tree: Tree, edits: Edits) -> tuple[tuple[int, int], ...]:
    """The steps for each node, as `Controls.branches` takes them."""
    totals: dict[int, int] = {}
    for steps in details(edits).values() if len(tree.parents) else ():
        images = np.fromiter(steps, np.int64)
        before = np.cumsum(np.bincount(tree.leaves[images] + 1, minlength=len(tree.parents) + 1))
        f1 = 2 * (before[tree.ends] - before[:-1]) / np.maximum(tree.sizes + len(images), 1)
        if f1[node := int(f1.argmax())] >= LEAST_F1:
            totals[node] = totals.get(node, 0) + next(iter(steps.values()))
    return tuple(sorted((node, steps) for node, steps in totals.items() if steps))
