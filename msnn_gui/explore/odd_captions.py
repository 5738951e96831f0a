"""Captions that may belong to another picture."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from msnn_gui.clustering.result import Indices
from msnn_gui.clustering.view import Floats
from msnn_gui.collection.cache import Cache
from msnn_gui.explore.naming.picture_words import described_by
from msnn_gui.models.siglip import LOGIT_SCALE
from msnn_gui.models.weights import Unavailable
from msnn_gui.progress import Progress, spans
from msnn_gui.sources.catalogue import describe
from msnn_gui.sources.extractor import fingerprint

if TYPE_CHECKING:
    from msnn_gui.pipeline import Analysis

LOOKALIKES = 10
AGREEING = 3  # a caption is judged by the few look-alikes that it agrees with most
MOST = 300
MOST_READ = 500  # captions compared with their own pictures, at a tenth of a second each
OTHERS = 2000  # pictures that its own is compared with
SHORTFALL = 7.0  # in logits


def odd_captions(analysis: "Analysis", progress: Progress, cache: Cache) -> list[Indices]:
    """Images whose captions do not fit them, the most doubtful first. Each comes before a few of its look-alikes.

    The captions least like those of their look-alikes are compared with their own pictures, if a source can do that.
    """
    text, subject = (
        [name for name in analysis.sources if describe(name).modality == modality] for modality in ("text", "subject")
    )
    if not text or not subject:
        return []
    view = analysis.view(text[-1])
    lookalikes = analysis.neighbours(subject[0])[:, 1 : LOOKALIKES + 1]
    usable = (lookalikes >= 0) & view.present[lookalikes] & view.present[:, None]
    agreement = np.zeros(lookalikes.shape, np.float32)
    for start, stop in spans(len(lookalikes), 2000):
        progress.report("Checking captions", start, len(lookalikes))
        for rank, others in enumerate(lookalikes[start:stop].T):
            agreement[start:stop, rank] = (view.rows[start:stop] * view.rows[others]).sum(axis=1)
    support = np.sort(np.where(usable, agreement, 0), axis=1)[:, -AGREEING:].mean(axis=1)
    # Where the look-alikes disagree among themselves too, the picture is unusual rather than the caption wrong.
    expected = (support[lookalikes] * usable).sum(axis=1) / np.maximum(usable.sum(axis=1), 1)
    suspects = np.argsort(2 * support - expected, kind="stable")
    suspects = suspects[view.present[suspects]]
    try:
        misfit = _misfit(analysis, suspects[:MOST_READ], progress, cache)
        images = suspects[np.argsort(-misfit, kind="stable")[: (misfit > 0).sum()]]
    except Unavailable:
        images = suspects[((support < 0.6 * expected) & (usable.sum(axis=1) >= AGREEING))[suspects]]
    return [np.array([image, *lookalikes[image][usable[image]][:AGREEING]], np.int32) for image in images[:MOST]]


def _misfit(analysis: "Analysis", images: NDArray[np.intp], progress: Progress, cache: Cache) -> Floats:
    """Above 0 where a caption fits some other picture far better than its own, even for captions of this kind."""
    source = described_by(analysis)
    if source is None or source in analysis.estimated or not len(images):
        raise Unavailable("no source compares text with pictures")
    captions = [analysis.collection.pictures[image].caption for image in images]

    def encode(places: list[int]) -> Iterator[bytes]:
        for place in places:
            if (asked := analysis.query(source, text=captions[place], progress=progress)) is None:
                raise Unavailable("its model has been removed")
            yield asked.rows.astype(np.float16).tobytes()

    kind, keys = f"captions/{analysis.store.extractors[source].kind}", [fingerprint([each]) for each in captions]
    stored = b"".join(map(b"".join, cache.computed(kind, keys, encode, progress, "Comparing captions with pictures")))
    texts = LOGIT_SCALE * np.frombuffer(stored, np.float16).reshape(len(images), -1).astype(np.float32)
    rows = analysis.view(source).rows
    own, others = (texts * rows[images]).sum(axis=1), texts @ rows[:: len(rows) // OTHERS + 1].T
    shortfall = others.max(axis=1) - own
    return shortfall - np.median(shortfall) - SHORTFALL
