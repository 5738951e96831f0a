from types import SimpleNamespace

import pytest

from msnn_gui.collection.cache import Cache
from msnn_gui.collection.opening import open_collection
from msnn_gui.explore.review.repeats import find_repeats
from msnn_gui.pipeline import analyse
from msnn_gui.progress import Progress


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
