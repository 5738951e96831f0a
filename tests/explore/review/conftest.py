from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.explore.review.repeats import find_repeats
from msnn_gui.pipeline import analyse
from msnn_gui.progress import Progress


@pytest.fixture
def scene():
    """Like a photo, it has detail at every scale."""

    def make(seed, size=(400, 300)):
        random = np.random.default_rng(seed)
        total = np.zeros((size[1], size[0], 3)) + random.uniform(100, 150, 3)
        for cell, strength, channels in ((60, 32, 3), (20, 18, 1), (7, 13, 1), (2, 8, 1)):
            for channel in range(channels):
                noise = random.normal(0, strength, (size[1] // cell + 1, size[0] // cell + 1)).astype(np.float32)
                layer = np.asarray(Image.fromarray(noise).resize(size, Image.Resampling.BICUBIC))
                total[..., channel::channels] += layer[..., None]
        return Image.fromarray(total.clip(0, 255).astype(np.uint8))

    return make


@pytest.fixture
def found(tmp_path):
    """The repeats in `tmp_path`, by file name, with no learned model."""

    def find():
        collection = open_collection(tmp_path, cache := Cache(), Progress())
        *_, analysis = analyse(collection, cache, Progress(), ("hsv",))
        repeats = find_repeats(collection, analysis, cache, Progress())
        cache.close()
        files = [picture.file for picture in collection.pictures]
        kinds = ("copies", "variants", "bursts", "related")
        sets = {kind: [[files[image] for image in each] for each in getattr(repeats, kind)] for kind in kinds}
        return SimpleNamespace(**sets, changes={files[image]: text for image, text in repeats.changes.items()})

    return find
