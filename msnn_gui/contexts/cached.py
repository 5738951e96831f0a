"""Something computed from each image, streamed through the cache."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.model import Picture
from msnn_gui.progress import Progress, parallel_map, spans

BATCH = 256


def remembered(
    kind: str,
    pictures: Sequence[Picture],
    prepare: Callable[[], Callable[[Picture], bytes]],
    cache: Cache,
    progress: Progress,
    stage: str,
) -> Iterator[list[bytes]]:
    """Yield the pictures' values in order, a batch at a time. Cancelling keeps what was computed.

    `prepare` gives the function that computes a value. It is called only if one is missing, as it may load a model.
    """
    for start, stop in spans(len(pictures), BATCH):
        progress.report(stage, start, len(pictures))
        batch = {picture.digest: picture for picture in pictures[start:stop]}
        values = {key: value for key, value in zip(batch, cache.get_many(kind, batch), strict=True) if value}
        known = len(values)
        missing = [picture for picture in batch.values() if picture.digest not in values]
        if missing:
            try:
                for picture, value in zip(missing, parallel_map(prepare(), missing, progress), strict=True):
                    values[picture.digest] = value
                    progress.report(stage, start + len(values), len(pictures))
            finally:
                cache.put_many(kind, islice(values.items(), known, None))
        yield [values[picture.digest] for picture in pictures[start:stop]]


def by_content(pictures: Sequence[Picture]) -> list[int]:
    """The images' positions in an order that is as good as random, and that renaming the files does not change."""
    return sorted(range(len(pictures)), key=lambda image: pictures[image].digest)
