"""Captions that may belong to another picture."""

from typing import TYPE_CHECKING

import numpy as np

from msnn_gui.clustering.result import Indices
from msnn_gui.progress import Progress, spans

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis

LOOKALIKES = 10
AGREEING = 3  # a caption is judged by the few look-alikes that it agrees with most
MOST = 300


def odd_captions(analysis: "Analysis", progress: Progress) -> list[Indices]:
    """Images whose captions are unlike those of the pictures that resemble them, the most doubtful first.

    Each comes at the head of a few of its look-alikes. It takes the subject source and a text source.
    """
    text = next((name for name in ("meaning", "words") if name in analysis.sources), None)
    if text is None or "subject" not in analysis.sources:
        return []
    view = analysis.view(text)
    lookalikes = analysis.neighbours("subject")[:, 1 : LOOKALIKES + 1]
    usable = (lookalikes >= 0) & view.present[lookalikes] & view.present[:, None]
    judged = np.flatnonzero(usable.sum(axis=1) >= AGREEING)
    if not len(judged):
        return []
    agreement = np.zeros(lookalikes.shape, np.float32)
    for start, stop in spans(len(lookalikes), 2000):
        progress.report("Checking captions", start, len(lookalikes))
        for rank, others in enumerate(lookalikes[start:stop].T):
            agreement[start:stop, rank] = (view.rows[start:stop] * view.rows[others]).sum(axis=1)
    support = np.sort(np.where(usable, agreement, -1), axis=1)[:, -AGREEING:].mean(axis=1)
    # Where the look-alikes disagree among themselves too, the picture is unusual rather than the caption wrong.
    expected = (support[lookalikes] * usable).sum(axis=1) / np.maximum(usable.sum(axis=1), 1)
    doubt = (expected - 2 * support)[judged]
    doubtful = (support < 0.6 * expected)[judged]
    images = judged[doubtful][np.argsort(-doubt[doubtful], kind="stable")][:MOST]
    return [np.array([image, *lookalikes[image][usable[image]][:AGREEING]], np.int32) for image in images]
